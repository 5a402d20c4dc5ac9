//! `allowlist diff`: what changes when one list replaces another.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::AnsiColor;
use serde::Serialize;

use super::lines::{detail, heading, paragraphs};
use super::list::Verdict;
use super::{Fleet, List};
use crate::base::{parallel, prose, safe};
use crate::commands::servers::Coverage;
use crate::report::Style;

#[derive(Serialize)]
pub struct ListDiff<'i> {
    version: u32,
    changes: Vec<Change<'i>>,
    /// The entries that only the new list has, and those that only the old one has.
    added: Vec<String>,
    removed: Vec<String>,
    notices: Vec<String>,
    #[serde(flatten)]
    coverage: &'i Coverage,
}

#[derive(Serialize)]
struct Change<'i> {
    server: &'i str,
    repositories: BTreeSet<&'i str>,
    old: Verdict,
    new: Verdict,
    /// The entry that admitted it, or now does.
    entry: Option<String>,
    malware: Option<&'i str>,
}

impl<'i> ListDiff<'i> {
    pub fn of(old: &List, new: &List, fleet: &'i Fleet) -> Self {
        let changes = parallel::map(&fleet.servers, |server| {
            let ((old, old_entry, _), (new, new_entry, _)) = (old.judge(&server.subject), new.judge(&server.subject));
            (old != new).then(|| Change {
                server: &server.shown,
                repositories: server.repositories.iter().map(String::as_str).collect(),
                malware: server.malware.as_deref(),
                old,
                new,
                entry: if new < old { old_entry } else { new_entry }.map(|entry| entry.text.to_string()),
            })
        });
        let mut changes: Vec<_> = changes.into_iter().flatten().collect();
        changes.sort_by_key(|change| (change.new > change.old, change.new));
        let empty = [("old", old), ("new", new)].into_iter().filter(|(_, list)| list.is_empty);
        let empty = empty.map(|(which, _)| format!("The {which} list is empty, which allows everything."));
        Self {
            version: 1,
            changes,
            added: only_in(new, old),
            removed: only_in(old, new),
            notices: empty.chain(new.exported.iter().flat_map(|exported| exported.notes.clone())).collect(),
            coverage: &fleet.coverage,
        }
    }

    /// Whether a server would stop working, or malware would start.
    pub fn does_harm(&self) -> bool {
        self.changes.iter().any(|change| (change.new < change.old) != change.malware.is_some())
    }

    pub fn render(&self, style: Style) -> String {
        let mut out = String::new();
        for change in &self.changes {
            let (verb, colour) = match (change.old, change.new) {
                (old, new) if new > old && change.malware.is_some() => ("malware", AnsiColor::Red),
                (Verdict::Admitted, Verdict::Blocked) => ("stops", AnsiColor::Red),
                (Verdict::Blocked, Verdict::Admitted) => ("starts", AnsiColor::Green),
                (old, new) if new < old => ("may stop", AnsiColor::Yellow),
                _ => ("may start", AnsiColor::Green),
            };
            heading(&mut out, verb, style.paint(colour), change.server, &change.repositories);
            change.entry.iter().for_each(|entry| {
                detail(&mut out, if change.new < change.old { "old entry" } else { "new entry" }, entry)
            });
            change.malware.iter().for_each(|malware| detail(&mut out, "beware", malware));
            out.push('\n');
        }
        let drift = [("removed", AnsiColor::Red, &self.removed), ("added", AnsiColor::Green, &self.added)];
        for (verb, colour, entries) in drift {
            let colour = style.paint(colour);
            out.extend(entries.iter().map(|entry| format!("{colour}{verb:<13}{colour:#}{}\n", safe::line(entry))));
        }
        if !self.added.is_empty() || !self.removed.is_empty() {
            out.push('\n');
        }
        out += &paragraphs(&self.notices, style);
        let worse = self.changes.iter().filter(|change| change.new < change.old).count();
        let _ = writeln!(out, "{} added and {} removed.", prose::count(self.added.len(), "entry"), self.removed.len());
        let better = self.changes.len() - worse;
        let _ = writeln!(out, "{} may stop working, and {better} would start.", prose::count(worse, "server"));
        safe::without_commands(out + &self.coverage.closing(style))
    }
}

fn only_in(list: &List, other: &List) -> Vec<String> {
    let mut seen: foldhash::HashSet<_> = other.entries.iter().map(|entry| entry.text.raw()).collect();
    let own = list.entries.iter().filter(|entry| seen.insert(entry.text.raw()));
    own.map(|entry| entry.text.to_string()).collect()
}
