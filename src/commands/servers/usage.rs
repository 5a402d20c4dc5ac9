//! The same servers, grouped by package or URL.

use std::collections::{BTreeMap, BTreeSet};

use super::Record;
use crate::analysis::State;

#[derive(Default)]
pub struct Usage<'i> {
    pub identity: &'i str,
    pub repositories: BTreeSet<&'i str>,
    /// Each version, with the repositories that use it.
    pub versions: BTreeMap<&'i str, BTreeSet<&'i str>>,
    /// The repositories in which it is blocked or dropped on some surface.
    pub blocked_in: BTreeSet<&'i str>,
}

/// The most widely used first.
pub fn by_identity(records: &[Record]) -> Vec<Usage<'_>> {
    let mut groups = foldhash::HashMap::<&str, Usage>::default();
    for record in records.iter().filter(|record| !record.identity.is_empty()) {
        let usage =
            groups.entry(&record.identity).or_insert_with(|| Usage { identity: &record.identity, ..Usage::default() });
        usage.repositories.insert(&record.repository);
        if let Some(version) = &record.package_version {
            usage.versions.entry(version).or_default().insert(&record.repository);
        }
        if record.worst() >= Some(State::Blocked) {
            usage.blocked_in.insert(&record.repository);
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_unstable_by_key(|usage| (std::cmp::Reverse(usage.repositories.len()), usage.identity));
    groups
}
