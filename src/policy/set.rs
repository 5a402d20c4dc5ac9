//! The organisation's policy and the repository's, binding together.

use std::path::Path;
use std::sync::Arc;

use super::parse::ALWAYS_ON;
use super::{Authority, Exception, Occasion, Policy};
use crate::clients::Client;
use crate::model::{Severity, Targets};
use crate::system::Tree;
use crate::values::wildcard::Wildcard;

#[derive(Clone, Default)]
pub struct Policies {
    pub organisation: Option<Arc<Policy>>,
    pub repository: Option<Arc<Policy>>,
}

/// A finding, as far as a policy needs to know it.
#[derive(Clone, Copy)]
pub struct Charge<'c> {
    pub rule: &'c str,
    pub server: Option<&'c str>,
    /// What it would be if no policy spoke of it.
    pub severity: Severity,
    pub breaks: Targets,
    /// The policy whose entry is the cause.
    pub demanded_by: Option<Authority>,
}

/// What one policy says of a finding.
#[derive(Clone, Copy)]
enum Opinion {
    Silent,
    Waive,
    Set(Severity),
}

impl Policies {
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Policy>> {
        self.organisation.iter().chain(&self.repository)
    }

    pub fn targets(&self) -> Targets {
        self.iter().fold(Targets::default(), |targets, policy| targets.union(policy.targets))
    }

    /// A repository cannot leave out a client for which the organisation sets rules.
    pub fn lints(&self, client: &Client) -> bool {
        let lists = |policy: &Arc<Policy>| policy.clients.iter().any(|listed| listed.id == client.id);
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
    pub fn insists_on(&self, charge: Charge) -> bool {
        self.organisation.as_ref().is_some_and(|policy| {
            let is_its_own =
                charge.demanded_by == Some(policy.authority) || policy.level(charge.rule).flatten().is_some();
            is_its_own && policy.targets.touched_by(charge.breaks)
        })
    }

    /// Whether this rule's findings fail under `--since` even when the base had them.
    pub fn is_never_old(&self, rule: &str) -> bool {
        self.iter().any(|policy| policy.never_old.contains(&rule))
    }

    pub fn turns_off(&self, rule: &str) -> bool {
        let mut levels = self.iter().filter_map(|policy| policy.level(rule)).peekable();
        levels.peek().is_some()
            && levels.all(|level| level.is_none())
            && self.organisation.as_ref().is_none_or(|policy| policy.level(rule).is_some())
    }

    /// The exceptions, in either policy, that cover this finding.
    pub fn exceptions<'p>(&'p self, charge: Charge<'p>, occasion: Occasion<'p>) -> impl Iterator<Item = &'p Exception> {
        self.iter().flat_map(move |policy| exceptions(policy, charge, occasion))
    }

    /// The finding's final severity, or `None` if it is off or excepted.
    pub fn severity(&self, charge: Charge, occasion: Occasion) -> Option<Severity> {
        let opinion =
            |policy: &Option<Arc<Policy>>| policy.as_ref().map_or(Opinion::Silent, |it| opinion(it, charge, occasion));
        match (opinion(&self.organisation), opinion(&self.repository)) {
            (Opinion::Set(floor), Opinion::Set(level)) => Some(floor.max(level)),
            (Opinion::Set(level), _) | (_, Opinion::Set(level)) => Some(level),
            (Opinion::Waive, _) | (_, Opinion::Waive) => None,
            (Opinion::Silent, Opinion::Silent) => Some(charge.severity),
        }
    }
}

fn excludes(policy: &Policy, path: Option<&Path>) -> bool {
    path.is_some_and(|path| policy.exclude.matches(path))
}

fn exceptions<'p>(
    policy: &'p Policy,
    charge: Charge<'p>,
    occasion: Occasion<'p>,
) -> impl Iterator<Item = &'p Exception> {
    policy.exceptions.iter().filter(move |exception| {
        let names_server = |name: &Wildcard| charge.server.is_some_and(|server| name.matches(server));
        exception.rule == charge.rule
            && exception.server.as_ref().is_none_or(names_server)
            && exception.limits.covers(occasion)
    })
}

fn opinion(policy: &Policy, charge: Charge, occasion: Occasion) -> Opinion {
    let is_excepted = exceptions(policy, charge, occasion).next().is_some();
    // A file that does not parse may hide anything that the policy is about.
    let is_its_own = ALWAYS_ON.contains(&charge.rule)
        || charge.demanded_by == Some(policy.authority)
        || (charge.severity > Severity::Note && policy.targets.declares_one_of(charge.breaks));
    match policy.level(charge.rule) {
        _ if is_excepted || excludes(policy, occasion.path) => Opinion::Waive,
        Some(None) => Opinion::Waive,
        Some(Some(level)) => Opinion::Set(level),
        None if is_its_own => Opinion::Set(charge.severity),
        None => Opinion::Silent,
    }
}
