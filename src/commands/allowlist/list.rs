//! A list of Command and URL entries: lines copied from the dashboard, or what a policy exports to it.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::export::{AdminList, Export, Judge, Omission};
use super::{Fleet, spreadsheet};
use crate::base::encoding::{self, Encoding};
use crate::base::safe;
use crate::commands::Failure;
use crate::lint::Rule;
use crate::model::document::Document;
use crate::policy::{self, Authority, Entries, Entry, Policy, Subject, SubjectKind};
use crate::secrets;
use crate::syntax::{Format, Source, Text};
use crate::values::path;

/// A list as its file has it.
pub enum Written {
    Lines(Box<Entries>),
    Policy(Box<Policy>),
}

pub struct List {
    /// What the dashboard has.
    pub entries: Entries,
    /// `None` when those are the file's own lines.
    pub exported: Option<Exported>,
    /// Cursor takes an empty list to allow everything.
    pub is_empty: bool,
}

/// How a policy became a list.
pub struct Exported {
    pub policy: Arc<Policy>,
    /// The policy's entry behind each of the list's, by the latter's text.
    pub origins: HashMap<String, Arc<Entry>>,
    /// Why the list leaves a server out, by its command line or URL.
    pub omissions: HashMap<String, Omission>,
    /// The lines of the entries that admit some client's server.
    pub lines_in_use: Vec<usize>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Blocked,
    Uncertain,
    Admitted,
}

impl Written {
    pub fn parse(path: &Path, name: String, bytes: &[u8]) -> Result<Self, Failure> {
        let (text, encoding) = encoding::decode(bytes);
        let is_table = |line: &str| {
            policy::SECTIONS.iter().any(|(section, _)| line.trim().trim_matches(['[', ']']) == *section)
                && line.contains('[')
        };
        let has_extension = |wanted: &[&str]| path::has_extension(&path.to_string_lossy(), wanted);
        if has_extension(&["toml"]) || text.lines().any(is_table) {
            let document = Document::open(path.to_owned(), name, bytes, Format::Toml);
            return Ok(Self::Policy(Box::new(Policy::parse(&document, Authority::Repository, &Rule::names())?)));
        } else if bytes.starts_with(b"PK\x03\x04") {
            return Err(Failure::new(format!("{name} is a spreadsheet's own file; save it as CSV in UTF-8")));
        } else if encoding == Encoding::Unknown || text.contains('\0') {
            return Err(Failure::new(format!(
                "{name} is not UTF-8, or UTF-16 with a byte order mark; save it as UTF-8"
            )));
        } else if text.trim_start().starts_with(['{', '[']) {
            return Err(Failure::new(format!(
                "{name} is not a list of entries; give the list first, then the projects or inventories"
            )));
        }
        let lines =
            spreadsheet::to_lines(&text.replace("\r\n", "\n").replace('\r', "\n"), has_extension(&["csv", "tsv"]));
        let lines = lines.map_err(|cause| Failure::new(format!("cannot read {name}: {cause}")))?;
        let source = Source::new(path.to_owned(), name, lines);
        secrets::conceal_lines(&source);
        Ok(Self::Lines(Box::new(entries_in(&source).collect())))
    }
}

impl List {
    pub fn of(written: Written, fleet: &Fleet) -> Self {
        let policy = match written {
            Written::Lines(entries) => return Self { is_empty: entries.is_empty(), entries: *entries, exported: None },
            Written::Policy(policy) if !policy.has_entries() => {
                return Self { is_empty: true, entries: Entries::default(), exported: None };
            }
            Written::Policy(policy) => *policy,
        };
        let judge = Judge::new(policy, fleet);
        let Export { items, omissions, notes, lines_in_use, .. } = Export::of(&judge, AdminList::Cursor, fleet);
        let entries = items.iter().map(|item| Arc::clone(&item.entry)).collect();
        let origins =
            items.iter().filter_map(|item| Some((item.entry.text.to_string(), item.origin.clone()?))).collect();
        let omissions = omissions.into_iter().map(|omission| (omission.server.clone(), omission)).collect();
        Self {
            entries,
            is_empty: false,
            exported: Some(Exported { policy: judge.policy, origins, omissions, lines_in_use, notes }),
        }
    }

    /// The entries of the list's file.
    pub fn written(&self) -> &Entries {
        self.exported.as_ref().map_or(&self.entries, |exported| &exported.policy.allow)
    }

    /// The verdict, the file's entry behind it, and any reason for doubt.
    pub fn judge(&self, subject: &Subject) -> (Verdict, Option<&Entry>, Option<&'static str>) {
        match self.entries.first_match(subject, |_| true) {
            _ if self.is_empty => (Verdict::Admitted, None, None),
            policy::Match::Admitted(entry) => (Verdict::Admitted, self.origin(entry), None),
            policy::Match::Uncertain(entry, why) => (Verdict::Uncertain, self.origin(entry), Some(why)),
            policy::Match::Blocked => (Verdict::Blocked, None, None),
        }
    }

    fn origin<'l>(&'l self, entry: &'l Entry) -> Option<&'l Entry> {
        match &self.exported {
            Some(exported) => exported.origins.get(entry.text.raw()).map(|origin| &**origin),
            None => Some(entry),
        }
    }
}

fn entries_in(source: &Arc<Source>) -> impl Iterator<Item = Arc<Entry>> {
    let whole = Text::verbatim(source, source.whole());
    let lines = source.text.lines().map(|line| line.split(" # ").next().unwrap_or(line).trim());
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(move |line| whole.part(line));
    lines.flat_map(|line| kinds(line.raw()).iter().map(move |kind| Arc::new(Entry::of_kind(*kind, &line))))
}

/// The entry that `pattern` is, if it can be printed as a line and read back as the same entry.
pub fn as_line(kind: SubjectKind, pattern: &str) -> Option<Arc<Entry>> {
    let printed = safe::without_commands(safe::line(pattern).into_owned());
    let text = Text::detached(&spreadsheet::to_lines(&printed, false).ok()?);
    let entries: Vec<_> = entries_in(text.source()).collect();
    let [entry] = <[_; 1]>::try_from(entries).ok()?;
    (entry.kind() == Some(kind) && entry.text == *pattern).then_some(entry)
}

/// A copied line does not say which kind of entry it was.
fn kinds(line: &str) -> &'static [SubjectKind] {
    let host = line.trim_matches('*').split(['/', ':']).next().unwrap_or_default();
    let is_program = path::names_a_file(host) || path::program_name(host) != host;
    let is_host = host == "localhost"
        || (host.trim_start_matches('.').contains('.') && !is_program && !host.contains(['\\', '@', '$']));
    match line.split_once("://") {
        _ if line == "*" => &[SubjectKind::Command, SubjectKind::Url],
        Some((scheme, _)) if !scheme.contains(' ') => &[SubjectKind::Url],
        None if !line.contains(' ') && (is_host || line.parse::<ipnet::IpNet>().is_ok()) => &[SubjectKind::Url],
        _ => &[SubjectKind::Command],
    }
}
