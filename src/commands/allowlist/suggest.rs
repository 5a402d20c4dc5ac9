//! `allowlist suggest`: a short, tight list for today's servers.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::list::Verdict;
use super::{DistinctServer, Fleet, List};
use crate::base::{parallel, prose, safe};
use crate::clients::CURSOR;
use crate::policy::advice::{suggest, too_broad};
use crate::policy::{Entry, SubjectKind};
use crate::syntax::Text;
use crate::values::path;

pub struct Suggestion {
    pub entries: Vec<String>,
    /// Each server that is left out, with the reason.
    pub uncovered: BTreeSet<String>,
}

impl Suggestion {
    pub fn of(fleet: &Fleet, any_path: bool) -> Self {
        let (mut entries, mut uncovered) = (Vec::new(), BTreeSet::new());
        for (server, entry) in
            fleet.servers.iter().zip(parallel::map(&fleet.servers, |server| entry_for(server, any_path)))
        {
            match entry {
                Ok(entry) => entries.push(entry),
                Err(why) => drop(uncovered.insert(format!(
                    "{} (in {}): {why}",
                    server.shown,
                    prose::list(&server.repositories, 3)
                ))),
            }
        }
        entries.sort_by(|a, b| (a.kind(), a.text.raw()).cmp(&(b.kind(), b.text.raw())));
        entries.dedup_by(|a, b| a.text == *b.text.raw());
        let wide: Vec<_> =
            entries.iter().filter(|entry| entry.text.raw().trim_start_matches('*').contains('*')).collect();
        let is_needless = |entry: &&Arc<Entry>| wide.iter().any(|wide| wide.covers(entry) && !entry.covers(wide));
        Self {
            entries: entries.iter().filter(|entry| !is_needless(entry)).map(|entry| entry.text.to_string()).collect(),
            uncovered,
        }
    }

    pub fn remarks(&self) -> String {
        self.uncovered.iter().map(|server| format!("Not covered: {}\n", safe::line(server))).collect()
    }
}

fn entry_for(server: &DistinctServer, any_path: bool) -> Result<Arc<Entry>, &str> {
    if let Some(malware) = &server.malware {
        return Err(malware);
    }
    let mut pattern = suggest::entry_for(server.subject.kind, &server.shown, &CURSOR)?;
    let program = pattern.split(' ').next().unwrap_or_default();
    if any_path
        && server.subject.kind == SubjectKind::Command
        && !program.contains(path::SEPARATORS)
        && !program.starts_with('*')
    {
        pattern.insert(0, '*');
    }
    // Read back as `allowlist check` will read it, so that whatever is listed passes.
    let list = List::of_lines(Text::detached(&safe::without_commands(safe::line(&pattern).into_owned())).source());
    let is_admitted = list.judge(&server.subject).0 == Verdict::Admitted;
    match list.entries.last().cloned().filter(|_| is_admitted) {
        Some(entry) if too_broad::excess(&entry).is_some_and(|excess| excess.is_wide_open) => {
            Err("with a leading `*` it would admit any server")
        }
        Some(entry) => Ok(entry),
        None => Err("a line of plain text cannot express it"),
    }
}
