//! The same servers, each distinct one once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::record::HOME;
use super::{Place, Record};
use crate::analysis::State;
use crate::base::prose;

pub struct Usage<'i> {
    pub identity: &'i str,
    /// For a project's or a person's own code, whose it is.
    pub owner: Option<String>,
    /// Those in use, and those that a plugin offers.
    pub records: Vec<&'i Record>,
    pub users: Users<'i>,
    /// Where a client or a policy stops it on a developer's machine.
    pub blocked: Users<'i>,
    pub versions: BTreeMap<&'i str, Users<'i>>,
}

#[derive(Default)]
pub struct Users<'i> {
    pub repositories: BTreeSet<&'i str>,
    pub people: BTreeSet<&'i str>,
}

impl<'i> Users<'i> {
    pub fn add(&mut self, place: &'i Place) {
        if place.is_personal() {
            self.people.insert(place.person.as_deref().unwrap_or(HOME));
        } else {
            self.repositories.insert(&place.repository);
            self.people.extend(place.person.as_deref());
        }
    }

    pub fn count(&self) -> usize {
        self.repositories.len() + self.people.len()
    }

    /// "in api and web; by ada", naming at most `most` of each.
    pub fn describe(&self, most: usize) -> String {
        let groups = [("in", &self.repositories), ("by", &self.people)].into_iter().filter(|(_, all)| !all.is_empty());
        groups.map(|(word, all)| format!("{word} {}", prose::list(all, most))).collect::<Vec<_>>().join("; ")
    }
}

impl<'i> Usage<'i> {
    fn of(records: Vec<&'i Record>, owner: Option<(&str, &str)>) -> Self {
        let first = records[0];
        let owner = owner.map(|owner| match owner {
            (HOME, person) if !person.is_empty() => person.to_owned(),
            (repository, "") => repository.to_owned(),
            (repository, folder) => format!("{repository}/{folder}"),
        });
        let (mut users, mut blocked) = (Users::default(), Users::default());
        let mut versions = BTreeMap::<_, Users>::new();
        for record in &records {
            if let Some(version) = &record.package_version {
                versions.entry(&**version).or_default().add(&record.place);
            }
            if !record.is_on_offer() {
                users.add(&record.place);
                if record.state_in_use() >= Some(State::Blocked) {
                    blocked.add(&record.place);
                }
            }
        }
        Self { identity: &first.identity, owner, records, users, blocked, versions }
    }

    /// The identity, with its owner where it has one.
    pub fn title(&self) -> String {
        match &self.owner {
            Some(owner) => format!("{owner}: {}", self.identity),
            None => self.identity.to_owned(),
        }
    }

    pub fn is_only_on_offer(&self) -> bool {
        self.users.count() == 0
    }

    /// "1.4.2 (2) and 1.5.0 (1)".
    pub fn describe_versions(&self, most: usize) -> String {
        let described = self.versions.iter().map(|(version, users)| match self.versions.len() {
            1 => (*version).to_owned(),
            _ => format!("{version} ({})", users.count()),
        });
        prose::list(described, most)
    }
}

/// The most widely used first.
pub fn by_server(records: &[Record]) -> Vec<Usage<'_>> {
    group(records.iter(), |record| {
        let (repository, folder) = record.is_own_code.then(|| record.place.project_key())?;
        // Each plugin has a folder of its own.
        Some((repository, if record.is_on_offer() { record.place.file() } else { folder }))
    })
}

/// As [`by_server`], but scripts of one name go together, as they do under an allowlist's entry.
pub fn by_identity<'i>(records: impl Iterator<Item = &'i Record>) -> Vec<Usage<'i>> {
    group(records, |_| None)
}

fn group<'i>(records: impl Iterator<Item = &'i Record>, owner: fn(&Record) -> Option<(&str, &str)>) -> Vec<Usage<'i>> {
    let mut groups = foldhash::HashMap::<_, Vec<_>>::default();
    for record in records.filter(|record| !record.identity.is_empty()) {
        groups.entry((&record.identity, owner(record))).or_default().push(record);
    }
    let mut groups: Vec<_> = groups.into_iter().map(|((_, owner), records)| Usage::of(records, owner)).collect();
    groups.sort_by_cached_key(|usage| (Reverse(usage.users.count()), usage.identity, usage.owner.clone()));
    groups
}
