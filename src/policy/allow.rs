//! Whether a policy's `[[allow]]` entries admit a server, and if not, how close they come.

use std::sync::Arc;

use super::{Candidate, Entry, Match, Policy, Subject, first_match, package};
use crate::model::launch::Doubt;
use crate::model::{Package, Transport};

pub enum Allowance {
    Allowed(Arc<Entry>),
    /// The entry names the package, but other code could run.
    Doubtful(Arc<Entry>, Doubt),
    /// The entry names the package, but not every version that could run.
    OtherVersion(Arc<Entry>),
    Uncertain(Arc<Entry>, &'static str),
    /// The entry would match, but has expired or is for other places.
    Lapsed(Arc<Entry>),
    NoMatch,
}

impl Allowance {
    pub fn is_allowed(&self) -> bool {
        matches!(self, Self::Allowed(_))
    }
}

impl Policy {
    pub(super) fn allowance(&self, candidate: &Candidate, transport: &Transport) -> Allowance {
        let entries = Self::in_force(&self.allow, candidate.occasion);
        let subject = Subject::of(transport, candidate.client);
        let matched = first_match(entries.clone(), &subject);
        let run = transport.launch().and_then(|launch| Some((launch, launch.packages.first()?)));
        let names = |entry: &Entry, package: &Package| entry.package().is_some_and(|pattern| pattern.names(package));
        if let Match::Admitted(entry) = matched {
            return Allowance::Allowed(Arc::clone(entry));
        } else if let Some((launch, package)) = run
            && let Some(first) = entries.clone().find(|entry| names(entry, package))
        {
            let mut naming = entries.filter(|entry| names(entry, package));
            let covering = naming.find(|entry| entry.package().is_some_and(|it| it.covers_version(package)));
            return match (package::doubt(candidate.server, launch, &candidate.env_file), covering) {
                (Some(doubt), _) => Allowance::Doubtful(Arc::clone(first), doubt),
                (None, Some(entry)) => Allowance::Allowed(Arc::clone(entry)),
                (None, None) => Allowance::OtherVersion(Arc::clone(first)),
            };
        } else if let Match::Uncertain(entry, why) = matched {
            return Allowance::Uncertain(Arc::clone(entry), why);
        }
        let mut narrowed =
            self.allow.iter().filter(|entry| entry.limits.is_limited() || entry.limits.expires.is_some());
        let lapsed =
            narrowed.find(|entry| entry.must_match(&subject) || run.is_some_and(|(_, package)| names(entry, package)));
        lapsed.cloned().map_or(Allowance::NoMatch, Allowance::Lapsed)
    }
}
