//! A list of Command and URL entries: a policy's, or lines copied from the dashboard.

use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;
use serde::Serialize;

use crate::base::encoding::{self, Encoding};
use crate::base::prose;
use crate::commands::Failure;
use crate::model::document::Document;
use crate::policy::{self, Authority, Entries, Entry, Policy, RuleNames, Subject, SubjectKind};
use crate::secrets;
use crate::syntax::{Format, Source, Text};
use crate::values::path;

pub struct List {
    pub entries: Entries,
    /// What was left out of a policy, since the dashboard has no such thing.
    pub remarks: Vec<String>,
    /// Cursor takes an empty list to allow everything.
    pub is_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Blocked,
    Uncertain,
    Admitted,
}

impl List {
    pub fn parse(path: &Path, name: String, bytes: &[u8], today: Date, rules: RuleNames) -> Result<Self, Failure> {
        let (text, encoding) = encoding::decode(bytes);
        let is_table = |line: &str| {
            policy::SECTIONS.iter().any(|(section, _)| line.trim().trim_matches(['[', ']']) == *section)
                && line.contains('[')
        };
        if path.extension().is_some_and(|extension| extension == "toml") || text.lines().any(is_table) {
            let policy = Policy::parse(
                &Document::open(path.to_owned(), name, bytes, Format::Toml),
                Authority::Repository,
                rules,
            )?;
            return Ok(Self::of_policy(policy, today));
        } else if encoding == Encoding::Unknown || text.contains('\0') {
            return Err(Failure::new(format!(
                "{name} is not UTF-8, or UTF-16 with a byte order mark; save it as UTF-8"
            )));
        } else if text.trim_start().starts_with(['{', '[']) {
            return Err(Failure::new(format!(
                "{name} is not a list of entries; give the list first, then the projects or inventories"
            )));
        }
        let source = Source::new(path.to_owned(), name, text.replace("\r\n", "\n").replace('\r', "\n"));
        secrets::conceal_lines(&source);
        Ok(Self::of_lines(&source))
    }

    pub fn of_lines(source: &Arc<Source>) -> Self {
        let whole = Text::verbatim(source, source.whole());
        let lines = whole.raw().lines().map(|line| line.split(" # ").next().unwrap_or(line).trim());
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let entries = lines.flat_map(|line| kinds(line).iter().map(|kind| Entry::of_kind(*kind, &whole.part(line))));
        let entries: Entries = entries.map(Arc::new).collect();
        Self { is_empty: entries.is_empty(), entries, remarks: Vec::new() }
    }

    fn of_policy(policy: Policy, today: Date) -> Self {
        let is_empty = policy.allow.is_empty();
        let (entries, packages): (Vec<_>, Vec<_>) =
            policy.allow.iter().cloned().partition(|entry| entry.kind().is_some());
        let (entries, expired): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.limits.expired(today).is_none());
        let limited = entries.iter().filter(|entry| entry.limits.is_limited()).count();
        let remarks = [
            (packages.len(), "package entry", "left out: the dashboard has only Command and URL entries"),
            (policy.deny.len(), "deny entry", "left out: the dashboard's list only allows"),
            (expired.len(), "expired entry", "left out"),
            (limited, "entry", "with `paths` or `repos` applied everywhere, as the dashboard would"),
        ];
        let remarks = remarks.into_iter().filter(|(number, ..)| *number > 0);
        Self {
            is_empty,
            entries: entries.into_iter().collect(),
            remarks: remarks.map(|(number, noun, why)| format!("{} {why}.", prose::count(number, noun))).collect(),
        }
    }

    /// The verdict, the entry behind it, and any reason for doubt.
    pub fn judge(&self, subject: &Subject) -> (Verdict, Option<&Entry>, Option<&'static str>) {
        match self.entries.first_match(subject, |_| true) {
            _ if self.is_empty => (Verdict::Admitted, None, None),
            policy::Match::Admitted(entry) => (Verdict::Admitted, Some(entry), None),
            policy::Match::Uncertain(entry, why) => (Verdict::Uncertain, Some(entry), Some(why)),
            policy::Match::Blocked => (Verdict::Blocked, None, None),
        }
    }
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
