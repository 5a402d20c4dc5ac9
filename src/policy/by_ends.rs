//! Finds the entries that could match a subject with variables, by the text that is known at its two ends.

use std::sync::Arc;

use super::{Entry, Subject, SubjectKind};

/// Each entry is in one of the lists, according to where its rarest literal stands.
#[derive(Default)]
pub(super) struct ByEnds {
    by_start: Sorted,
    /// By the end of their text, spelt backwards.
    by_end: Sorted,
    /// Those whose rarest literal has a `*` on both sides, by their start.
    by_middle: Sorted,
}

/// Texts in order, each with its entry's place in the list.
#[derive(Default)]
struct Sorted(Vec<(String, usize)>);

impl ByEnds {
    /// `chosen` says which literal of each entry is the rarest.
    pub(super) fn of(entries: &[Arc<Entry>], chosen: &[Option<usize>]) -> Self {
        let mut index = Self::default();
        for (place, entry) in entries.iter().enumerate() {
            let (literals, start) = (entry.literals(), entry.fixed_start().to_owned());
            let (list, text) = match chosen[place].filter(|_| entry.kind() == Some(SubjectKind::Command)) {
                None | Some(0) => (&mut index.by_start, start),
                Some(at) if at + 1 == literals.len() => (&mut index.by_end, backwards(literals[at])),
                Some(_) => (&mut index.by_middle, start),
            };
            list.0.push((text, place));
        }
        for list in [&mut index.by_start, &mut index.by_end, &mut index.by_middle] {
            list.0.sort_unstable();
        }
        index
    }

    /// The places of those entries. A variable that is only a folder cannot supply a literal in the middle, so for such
    /// a subject the caller adds the entries that its text mentions.
    pub(super) fn fitting(&self, subject: &Subject) -> impl Iterator<Item = usize> {
        let start = subject.known_start();
        let middles = subject.has_free_variable.then(|| self.by_middle.fitting(start.to_owned()));
        let ends = self.by_end.fitting(backwards(subject.known_end()));
        self.by_start.fitting(start.to_owned()).chain(ends).chain(middles.into_iter().flatten())
    }
}

impl Sorted {
    /// The places whose text starts with `known`, or with whose text `known` starts.
    fn fitting(&self, known: String) -> impl Iterator<Item = usize> {
        let from = |text: &str| &self.0[self.0.partition_point(|(own, _)| **own < *text)..];
        let equal_to = |head: &str| {
            let rest = from(head);
            &rest[..rest.partition_point(|(own, _)| own == head)]
        };
        let mut runs: Vec<_> = known.char_indices().map(|(end, _)| equal_to(&known[..end])).collect();
        let longer = from(&known);
        runs.push(&longer[..longer.partition_point(|(own, _)| own.starts_with(&known))]);
        runs.into_iter().flatten().map(|(_, place)| *place)
    }
}

fn backwards(text: &str) -> String {
    text.chars().rev().collect()
}
