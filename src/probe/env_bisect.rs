//! Finds the variables that make a server work in the editor and not in the CLI, by starting it with some of them.

use std::ffi::OsString;
use std::time::Duration;

use super::wire::Deadline;
use crate::model::Surfaces;
use crate::model::observed::{Destination, Difference, Invocation, Probed, Program, Visit};
use crate::secrets;

/// A trial that takes this much longer than the editor's run did has hung.
const SLACK: Duration = Duration::from_secs(2);

impl Difference {
    pub(super) fn find(probed: &Probed, timeout: Duration) -> Option<Self> {
        let on = |surface| probed.attempts().find(|(invocation, _)| invocation.surface == surface);
        let ((editor, worked), (cli, failed)) = (on(Surfaces::EDITOR)?, on(Surfaces::CLI)?);
        let (full, short) = (editor.program()?, cli.program()?);
        if tool_count(worked) <= tool_count(failed) {
            return None;
        }
        let deadline = Deadline::after(timeout);
        let works_with = |names: &[&OsString]| {
            let added = names.iter().map(|&name| (name.clone(), full.env[name].clone()));
            let program = Program { env: short.env.clone().into_iter().chain(added).collect(), ..short.clone() };
            let patience = deadline.remaining().ok()?.min(worked.elapsed * 3 + SLACK);
            let trial = Visit::to(&Destination::Program(program), &editor.redactor, None, patience);
            let works = tool_count(&trial) >= tool_count(worked);
            // A trial that the deadline cut short proves nothing.
            (works || deadline.remaining().is_ok()).then_some(works)
        };
        let mut suspects = suspects(editor, full, short, failed);
        let shown = |names: &[&OsString]| names.iter().map(|name| secrets::masked(&name.to_string_lossy())).collect();
        Some(match works_with(&suspects) {
            Some(false) => Self::Elsewhere,
            _ => match narrow(&mut suspects, works_with) {
                // It worked with nothing added, so the first failure was chance.
                Some(needed) if needed.is_empty() => return None,
                Some(needed) => Self::Variables(shown(&needed)),
                None => Self::Suspects(shown(&suspects)),
            },
        })
    }
}

/// Any list is better than none.
fn tool_count(visit: &Visit) -> Option<usize> {
    visit.tools.as_ref().map(Vec::len)
}

/// The variables that differ, likeliest first: those that the server complained of, then those of `envFile`.
fn suspects<'p>(editor: &Invocation, full: &'p Program, short: &Program, failed: &Visit) -> Vec<&'p OsString> {
    let differing = full.env.iter().filter(|(name, value)| short.env.get(*name) != Some(value));
    let mut names: Vec<_> = differing.map(|(name, _)| name).collect();
    names.sort_by_cached_key(|name| {
        let name = name.to_string_lossy();
        (!failed.output.mentions(&name), !editor.from_env_file.iter().any(|listed| *listed == name))
    });
    names
}

/// A part of `suspects` that works and has nothing to spare, or `None` if `works` stops answering. Each round finds
/// the shortest start of the list that is enough, whose last item is therefore needed.
fn narrow<T: Copy>(suspects: &mut Vec<T>, works: impl Fn(&[T]) -> Option<bool>) -> Option<Vec<T>> {
    let mut found = 0;
    while !works(&suspects[..found])? {
        let (mut too_few, mut enough) = (found, suspects.len());
        if enough == found {
            return None;
        }
        while enough - too_few > 1 {
            // The likeliest come first, so the steps start small.
            let length = too_few.midpoint(enough).min(2 * too_few - found + 1);
            *(if works(&suspects[..length])? { &mut enough } else { &mut too_few }) = length;
            suspects.truncate(enough);
        }
        suspects[found..].rotate_right(1);
        found += 1;
    }
    Some(suspects[..found].to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_what_is_needed_wherever_it_stands() {
        for subset in 0..1 << 7 {
            let needed: Vec<u8> = (0..7).filter(|item| subset & 1 << item != 0).collect();
            let works = |given: &[u8]| Some(needed.iter().all(|item| given.contains(item)));
            let mut found = narrow(&mut (0..7).collect(), works).unwrap();
            found.sort_unstable();
            assert_eq!(found, needed);
        }
    }

    #[test]
    fn gives_up_on_a_server_that_never_works_again() {
        assert_eq!(narrow(&mut vec![1, 2, 3], |_| Some(false)), None);
    }
}
