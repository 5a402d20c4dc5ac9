//! Tells the findings that a commit already had from those that a change brings.

use std::ffi::OsStr;

use foldhash::HashMap;

use super::Past;
use crate::lint::Finding;
use crate::model::{Severity, Surfaces};
use crate::syntax::Source;

/// What must be the same for two findings to be one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key<'f> {
    rule: &'static str,
    file: File<'f>,
    server: Option<&'f str>,
    subject: &'f str,
    launch: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum File<'f> {
    At(&'f str),
    /// It is on one side only, so it is known by its client and its own name, whatever folder it is in.
    Moved(Option<&'static str>, Option<&'f OsStr>),
}

/// How much of one piece of evidence the commit had.
struct Credit {
    left: usize,
    severity: Severity,
    active_on: Surfaces,
}

pub fn identity(finding: &Finding) -> Key<'_> {
    Key {
        rule: finding.rule.id,
        file: File::At(&finding.at.source.name),
        server: finding.server.as_deref(),
        subject: &finding.identity.subject,
        launch: finding.identity.launch,
    }
}

/// Removes the findings that `old` has, and counts them. Each piece of old evidence excuses one new piece.
pub fn subtract(findings: &mut Vec<Finding>, old: &[Finding], past: &Past) -> usize {
    let mut credits = HashMap::default();
    for (key, finding) in keyed(old, |source| past.is_removed(&source.path)) {
        for evidence in &finding.identity.evidence {
            let credit = Credit { left: 0, severity: finding.severity, active_on: finding.identity.active_on };
            credits.entry((key, *evidence)).or_insert(credit).left += 1;
        }
    }
    let mut is_old = Vec::new();
    for (key, finding) in keyed(findings, |source| past.is_added(&source.path)) {
        let identity = &finding.identity;
        let is_excused = |evidence: &u64| {
            let Some(credit) = credits.get_mut(&(key, *evidence)).filter(|credit| credit.left > 0) else {
                return false;
            };
            credit.left -= 1;
            let is_no_worse = finding.severity <= credit.severity || identity.rests_on_ignored_file;
            is_no_worse && credit.active_on.contains(identity.active_on)
        };
        is_old.push(!identity.is_never_old && identity.evidence.iter().all(is_excused));
    }
    let mut verdicts = is_old.iter();
    findings.retain(|_| verdicts.next() == Some(&false));
    is_old.len() - findings.len()
}

/// The findings must be in order of their files.
fn keyed(findings: &[Finding], has_moved: impl Fn(&Source) -> bool) -> impl Iterator<Item = (Key<'_>, &Finding)> {
    findings.chunk_by(|a, b| a.at.is_in(&b.at.source)).flat_map(move |in_file| {
        let has_moved = has_moved(&in_file[0].at.source);
        in_file.iter().map(move |finding| {
            let moved = File::Moved(finding.client.map(|client| client.id), finding.at.source.path.file_name());
            let key = identity(finding);
            (if has_moved { Key { file: moved, ..key } } else { key }, finding)
        })
    })
}
