//! The organisation's policy and the repository's, binding together.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::parse::ALWAYS_ON;
use super::{Place, Policy};
use crate::clients::Client;
use crate::finding::{Finding, Severity};
use crate::model::Targets;
use crate::tree::Tree;

#[derive(Clone, Default)]
pub struct Policies {
    pub organisation: Option<Arc<Policy>>,
    pub repository: Option<Arc<Policy>>,
}

/// What one policy says of a finding.
#[derive(Clone, Copy)]
enum Opinion {
    Silent,
    Waive,
    Set(Severity),
}

impl Policies {
    pub fn iter(&self) -> impl Iterator<Item = &Policy> {
        self.organisation.as_deref().into_iter().chain(self.repository.as_deref())
    }

    pub fn targets(&self) -> Targets {
        self.iter().fold(Targets::default(), |targets, policy| targets.union(policy.targets))
    }

    /// A repository cannot leave out a client for which the organisation sets rules.
    pub fn lints(&self, client: &Client) -> bool {
        let lists = |policy: &Policy| policy.clients.contains(&client);
        let organisation_cares = self.organisation.as_ref().is_some_and(|policy| {
            policy.clients.is_empty() && (!policy.levels.is_empty() || policy.targets != Targets::default())
        });
        self.iter().all(|policy| policy.clients.is_empty()) || self.iter().any(lists) || organisation_cares
    }

    /// Whether no policy wants this file read.
    pub fn excludes(&self, tree: &Tree, path: &Path) -> bool {
        self.iter().next().is_some() && self.iter().all(|policy| excludes(policy, tree.relative(path)))
    }

    /// Whether the organisation wants this finding, whatever targets the repository declares.
    pub fn insists_on(&self, finding: &Finding) -> bool {
        self.organisation.as_ref().is_some_and(|policy| {
            let is_its_own =
                finding.demanded_by == Some(policy.authority) || policy.level(finding.rule).flatten().is_some();
            is_its_own && policy.targets.touched_by(finding.breaks)
        })
    }

    /// Whether a policy gives this rule a level, and so wants each of its findings, whatever else is wrong there.
    pub fn asks_for(&self, rule: &str) -> bool {
        self.iter().any(|policy| policy.level(rule).flatten().is_some())
    }

    pub fn turns_off(&self, rule: &str) -> bool {
        let mut levels = self.iter().filter_map(|policy| policy.level(rule)).peekable();
        levels.peek().is_some()
            && levels.all(|level| level.is_none())
            && self.organisation.as_ref().is_none_or(|policy| policy.level(rule).is_some())
    }

    /// The finding's final severity, or `None` if it is off or excepted. `usual` is what it would be with no policy.
    pub fn judge(&self, finding: &Finding, usual: Severity, place: Place) -> Option<Severity> {
        let opinion = |policy: &Option<Arc<Policy>>| {
            policy.as_ref().map_or(Opinion::Silent, |p| opinion(p, finding, usual, place))
        };
        match (opinion(&self.organisation), opinion(&self.repository)) {
            (Opinion::Set(floor), Opinion::Set(level)) => Some(floor.max(level)),
            (Opinion::Set(level), _) | (_, Opinion::Set(level)) => Some(level),
            (Opinion::Waive, _) | (_, Opinion::Waive) => None,
            (Opinion::Silent, Opinion::Silent) => Some(usual),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.repository.as_ref().map(Arc::as_ptr) == other.repository.as_ref().map(Arc::as_ptr)
    }
}

fn excludes(policy: &Policy, path: Option<&Path>) -> bool {
    path.is_some_and(|path| policy.exclude.matches(path))
}

fn opinion(policy: &Policy, finding: &Finding, usual: Severity, place: Place) -> Opinion {
    let mut is_excepted = false;
    for exception in policy.exceptions.iter().filter(|exception| exception.rule == finding.rule) {
        let names_server = exception
            .server
            .as_ref()
            .is_none_or(|name| finding.server.as_ref().is_some_and(|server| name.matches(server)));
        if names_server && exception.scope.covers(place) {
            exception.was_used.store(true, Ordering::Relaxed);
            is_excepted = true;
        }
    }
    // A file that does not parse may hide a server from the policy's entries.
    let guards_entries = ALWAYS_ON.contains(&finding.rule) && !(policy.allow.is_empty() && policy.deny.is_empty());
    let is_its_own = guards_entries
        || finding.demanded_by == Some(policy.authority)
        || (finding.severity > Severity::Note && policy.targets.declares_one_of(finding.breaks));
    match policy.level(finding.rule) {
        _ if is_excepted || excludes(policy, place.path) => Opinion::Waive,
        Some(None) => Opinion::Waive,
        Some(Some(level)) => Opinion::Set(level),
        None if is_its_own => Opinion::Set(usual),
        None => Opinion::Silent,
    }
}
