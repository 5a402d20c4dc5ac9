//! Threads, started only when there is enough work to repay them.

use rayon::prelude::*;

const WORTH_THREADS: usize = 8;
const PER_TASK: usize = 128;

pub fn map<'i, T: Sync, R: Send>(items: &'i [T], each: impl Fn(&'i T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < WORTH_THREADS { items.iter().map(each).collect() } else { items.par_iter().map(each).collect() }
}

/// Whether [`map_many`] would use threads.
pub fn are_many<T>(items: &[T]) -> bool {
    items.len() >= WORTH_THREADS * PER_TASK
}

/// As [`map`], for items that each take only microseconds.
pub fn map_many<'i, T: Sync, R: Send>(items: &'i [T], each: impl Fn(&'i T) -> R + Sync + Send) -> Vec<R> {
    if !are_many(items) {
        return items.iter().map(each).collect();
    }
    items.par_iter().with_min_len(PER_TASK).map(each).collect()
}

pub fn join_if<A: Send, B: Send>(
    is_worth_it: bool,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if is_worth_it { rayon::join(a, b) } else { (a(), b()) }
}
