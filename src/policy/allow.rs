//! Whether a policy's `[[allow]]` entries admit a server, and if not, how close they come.

use std::sync::Arc;

use super::{Breach, Candidate, Entry, Injection, Match, Policy, Subject, package};
use crate::model::launch::Doubt;
use crate::model::{Launch, Package, Transport};

pub enum Allowance {
    Allowed(Arc<Entry>),
    /// The entry names the package, but other code could run.
    Doubtful(Arc<Entry>, Doubt),
    /// The entry names the package, but not every version that could run.
    OtherVersion(Arc<Entry>),
    WrongArguments(Arc<Entry>, Breach),
    /// The entry matches, but its `env` does not list these. There is at least one.
    Injected(Arc<Entry>, Vec<Injection>),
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
        let subject = Subject::of(transport, candidate.client);
        let packages = transport.launch().map_or(&[][..], |launch| &launch.packages);
        let mentioned = self
            .allow
            .mentioned_in(|| packages.iter().fold(subject.searchable(), |text, package| text + "\n" + &package.name));
        let (mut shortfall, mut lapsed) = (None::<Allowance>, None);
        for entry in mentioned {
            let allowance = against(entry, candidate, transport, &subject).map(|allowance| {
                let by_package = transport.launch().filter(|_| allowance.is_allowed() && entry.package().is_some());
                let doubt = by_package.and_then(|launch| self.unlisted_wrapper(candidate, launch));
                doubt.map_or(allowance, |doubt| Allowance::Doubtful(Arc::clone(entry), doubt))
            });
            match allowance {
                None => {}
                Some(_) if !entry.limits.covers(candidate.occasion) => lapsed = lapsed.or(Some(entry)),
                Some(allowed @ Allowance::Allowed(_)) => return allowed,
                // An entry for this very version says more than one for another.
                Some(nearer) if matches!(shortfall, None | Some(Allowance::OtherVersion(_))) => {
                    shortfall = Some(nearer)
                }
                Some(_) => {}
            }
        }
        shortfall.unwrap_or_else(|| {
            match self.allow.first_match(&subject, |entry| entry.limits.covers(candidate.occasion)) {
                Match::Uncertain(entry, why) => Allowance::Uncertain(Arc::clone(entry), why),
                _ => lapsed.cloned().map_or(Allowance::NoMatch, Allowance::Lapsed),
            }
        })
    }

    /// A wrapper that is fetched as a package needs an entry of its own.
    fn unlisted_wrapper(&self, candidate: &Candidate, launch: &Launch) -> Option<Doubt> {
        let is_listed = |wrapper: &Package| {
            let covers =
                |entry: &Entry| entry.package().is_some_and(|it| it.names(wrapper) && it.covers_version(wrapper));
            let mut entries = self.allow.mentioned_in(|| wrapper.name.clone()).into_iter();
            entries.any(|entry| covers(entry) && entry.limits.covers(candidate.occasion))
        };
        let wrapper = launch.wrapper_packages.iter().find(|wrapper| !is_listed(wrapper))?;
        Some(Doubt { at: wrapper.spec.clone(), reason: "also runs a package that no entry allows" })
    }
}

/// What one entry says, or `None` if it is about another server.
fn against(entry: &Arc<Entry>, candidate: &Candidate, transport: &Transport, subject: &Subject) -> Option<Allowance> {
    let own = || Arc::clone(entry);
    let Some(launch) = transport.launch() else { return entry.must_match(subject).then(|| Allowance::Allowed(own())) };
    if let Some(pattern) = entry.package() {
        let package = launch.packages.first().filter(|package| pattern.names(package))?;
        if let Some(doubt) = package::doubt(candidate.server, launch) {
            return Some(Allowance::Doubtful(own(), doubt));
        } else if !pattern.covers_version(package) {
            return Some(Allowance::OtherVersion(own()));
        } else if let Some(breach) = entry.arguments.breach(launch, package, candidate.client) {
            return Some(Allowance::WrongArguments(own(), breach));
        }
    } else if !entry.must_match(subject) {
        return None;
    }
    let on_the_line = launch.assignments.iter().filter_map(Injection::of);
    let on_the_line = on_the_line.filter(|injection| !entry.spells_out(injection.at.raw(), launch));
    let injections = on_the_line.chain(candidate.injections.iter().cloned());
    let unlisted: Vec<_> = injections.filter(|injection| !entry.permits(injection)).collect();
    Some(if unlisted.is_empty() { Allowance::Allowed(own()) } else { Allowance::Injected(own(), unlisted) })
}
