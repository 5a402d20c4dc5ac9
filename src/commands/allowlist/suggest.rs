//! `allowlist suggest`: a tight list for today's servers, with what an admin should know of each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;

use super::Fleet;
use super::fleet::is_under_dashboard;
use super::list::as_line;
use crate::base::{parallel, prose, safe};
use crate::clients::CURSOR;
use crate::commands::init::Draft;
use crate::commands::servers::usage::{self, Usage, Users};
use crate::commands::servers::{Record, RiskNote};
use crate::policy::advice::{suggest, too_broad};
use crate::policy::{Entries, Entry, Subject, SubjectKind};
use crate::values::{path, placeholder};

const NAMES_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DraftFormat {
    /// One entry a line, for Cursor's dashboard
    Text,
    /// [[allow]] entries for every client's servers
    #[value(alias = "toml")]
    Policy,
}

pub struct Suggestion {
    groups: Vec<Group>,
}

/// The lines for one distinct server.
#[derive(Default)]
struct Group {
    comments: Vec<String>,
    lines: Vec<Arc<Entry>>,
    /// The text of its [[allow]] tables.
    tables: String,
    /// For each reason, the command lines or URLs that get no entry, and their places.
    held_back: BTreeMap<String, BTreeMap<String, BTreeSet<String>>>,
}

impl Suggestion {
    pub fn of(fleet: &Fleet, format: DraftFormat, any_path: bool) -> Self {
        let records = fleet.records.iter().filter(|record| format == DraftFormat::Policy || is_under_dashboard(record));
        let mut groups = parallel::map(&usage::by_identity(records), |usage| Group::of(usage, format, any_path));
        let all: Entries = groups.iter().flat_map(|group| &group.lines).cloned().collect();
        let (mut lines_seen, mut tables_seen) = (HashSet::default(), HashSet::default());
        for group in &mut groups {
            let had_entries = !group.lines.is_empty() || !group.tables.is_empty();
            group.lines.retain(|line| {
                !all.covering(line).any(|wider| !line.covers(wider)) && lines_seen.insert(line.text.to_string())
            });
            if !tables_seen.insert(group.tables.clone()) {
                group.tables.clear();
            }
            if had_entries && group.lines.is_empty() && group.tables.is_empty() {
                group.comments.push("Another server's entry admits it too.".to_owned());
            }
        }
        Self { groups }
    }

    pub fn is_complete(&self) -> bool {
        self.groups.iter().all(|group| group.held_back.is_empty())
    }

    pub fn render(&self) -> String {
        let groups = self.groups.iter().map(|group| {
            let held_back = group.held_back.iter().flat_map(|(why, servers)| {
                let servers = servers.keys().map(|shown| format!("  {shown}"));
                std::iter::once(format!("Held back, since {why}:")).chain(servers)
            });
            let comments = group.comments.iter().cloned().chain(held_back);
            let mut out: String = comments.map(|comment| format!("# {}\n", safe::line(&comment))).collect();
            out.extend(group.lines.iter().map(|line| format!("{}\n", line.text)));
            out + &group.tables
        });
        groups.collect::<Vec<_>>().join("\n")
    }

    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for (why, servers) in self.groups.iter().flat_map(|group| &group.held_back) {
            for (shown, places) in servers {
                remarks.push(format!("Not covered: {shown} (in {}): {why}", prose::list(places, NAMES_SHOWN)));
            }
        }
        remarks
    }
}

impl Group {
    fn of(usage: &Usage, format: DraftFormat, any_path: bool) -> Self {
        let mut group = Self { comments: comments(usage), ..Self::default() };
        let mut draft = Draft::default();
        let mut alike = foldhash::HashMap::<_, Vec<&Record>>::default();
        usage
            .records
            .iter()
            .for_each(|record| alike.entry((&record.client, &record.definition)).or_default().push(record));
        for records in alike.values() {
            let added = match (reason_to_hold_back(records, format), format) {
                (Some(why), _) => Err(why),
                (None, DraftFormat::Text) => {
                    line_for(records[0], any_path).map(|line| group.lines.push(line)).map_err(str::to_owned)
                }
                (None, DraftFormat::Policy) => add_table(&mut draft, records[0]).map_err(str::to_owned),
            };
            if let Err(why) = added {
                let places = group.held_back.entry(why).or_default().entry(records[0].target.clone()).or_default();
                places.extend(records.iter().map(|record| record.place.label()));
            }
        }
        group.lines.sort_by(|a, b| a.text.raw().cmp(b.text.raw()));
        group.tables = draft.tables().collect();
        group
    }
}

/// Which server it is, who uses it, and what is wrong with it.
fn comments(usage: &Usage) -> Vec<String> {
    let mut faults = BTreeMap::<_, Users>::new();
    for record in usage.records.iter().filter(|record| record.malware().is_none()) {
        let variables = record.definition.code_variables.iter();
        let risks = record.risks.iter().map(RiskNote::with_fix);
        let found = risks
            .chain(variables.map(|name| format!("it sets {name}, which can change what runs")))
            .chain(record.has_committed_credential.then(|| "its credential is in a file that git shares".to_owned()))
            .chain(record.is_unpinned().then(|| "with no version, it runs whatever is published next".to_owned()));
        found.for_each(|fault| faults.entry(fault).or_default().add(&record.place));
    }
    let mut comments = vec![usage.title(), format!("Used {}.", usage.users.describe(NAMES_SHOWN))];
    if usage.records[0].is_own_code {
        comments.push(
            "Warning: this is each project's or person's own code, and an entry admits it whatever it does.".to_owned(),
        );
    }
    comments.extend(faults.iter().map(|(fault, users)| match users.count() == usage.users.count() {
        true => format!("Warning: {fault}."),
        false => format!("Warning: {fault} ({}).", users.describe(NAMES_SHOWN)),
    }));
    comments
}

fn reason_to_hold_back(records: &[&Record], format: DraftFormat) -> Option<String> {
    if let Some(malware) = records.iter().find_map(|record| record.malware()) {
        return Some(malware.to_owned());
    }
    let Record { definition, kind, .. } = records[0];
    let alternatives = definition.alternatives.iter().filter(|_| format == DraftFormat::Policy);
    let alternatives = alternatives.map(|it| (Some(it.kind), &it.words));
    std::iter::once((*kind, &definition.words)).chain(alternatives).find_map(|(kind, words)| {
        if let Some(found) = words.iter().find_map(|word| Some(&word[placeholder::find(word)?])) {
            return Some(format!("`{found}` is a placeholder"));
        }
        let is_personal = kind == Some(SubjectKind::Command) && path::personal_paths(&words.join(" ")).next().is_some();
        is_personal.then(|| "it has a path on one person's machine".to_owned())
    })
}

fn line_for(record: &Record, any_path: bool) -> Result<Arc<Entry>, &'static str> {
    let kind = record.kind.unwrap_or(SubjectKind::Command);
    let mut pattern = suggest::entry_for(kind, &record.target, &CURSOR)?;
    let program = pattern.split(' ').next().unwrap_or_default();
    if any_path && kind == SubjectKind::Command && !program.contains(path::SEPARATORS) && !program.starts_with('*') {
        pattern.insert(0, '*');
    }
    // Read back as `allowlist check` will read it, so that whatever is listed passes.
    match as_line(kind, &pattern).filter(|entry| entry.must_match(&Subject::new(kind, &record.target, &CURSOR))) {
        Some(entry) if any_path && too_broad::excess(&entry).is_some_and(|excess| excess.is_wide_open) => {
            Err("with a leading `*` it would admit any server")
        }
        Some(entry) => Ok(entry),
        None => Err("a line of plain text cannot express it"),
    }
}

fn add_table(draft: &mut Draft, record: &Record) -> Result<(), &'static str> {
    let rebuilt = record.rebuild().ok_or("its entry is invalid")?;
    // The policy admits a server only with all that it could run, so it gets every entry or none.
    let mut own = Draft::default();
    for transport in rebuilt.server.transports() {
        own.allow(&rebuilt.server, transport, rebuilt.client, rebuilt.injections.clone())?;
    }
    for (lines, injections) in own.entries {
        draft.entries.entry(lines).or_default().extend(injections);
    }
    Ok(())
}
