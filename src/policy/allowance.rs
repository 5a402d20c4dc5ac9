//! Whether a policy's `[[allow]]` entries admit a server, and if not, how close they come.

use super::{Entry, Place, Policy, Subject, Verdict, admission, package};
use crate::clients::Client;
use crate::model::launch::Doubt;
use crate::model::{EnvFile, Package, Server, Transport};

pub enum Allowance<'p> {
    Allowed,
    /// The entry names the package, but other code could run.
    Doubtful(&'p Entry, Doubt),
    /// The entry names the package, but not every version that could run.
    OtherVersion(&'p Entry),
    Uncertain(&'p Entry, &'static str),
    /// The entry would match, but has expired or is for other places.
    Lapsed(&'p Entry),
    NoMatch,
}

impl Policy {
    pub fn allowance<'p>(
        &'p self,
        server: &Server,
        transport: &Transport,
        env_file: &EnvFile,
        client: &Client,
        place: Place<'p>,
    ) -> Allowance<'p> {
        let (entries, subject) = (Self::in_force(&self.allow, place), Subject::of(transport, client));
        let verdict = admission(entries.clone(), &subject);
        let run = transport.launch().and_then(|launch| Some((launch, launch.packages.first()?)));
        let names = |entry: &Entry, package: &Package| entry.package().is_some_and(|pattern| pattern.names(package));
        if matches!(verdict, Verdict::Admitted(_)) {
            return Allowance::Allowed;
        } else if let Some((launch, package)) = run
            && let Some(first) = entries.clone().find(|entry| names(entry, package))
        {
            let mut patterns = entries.filter_map(Entry::package);
            return match package::doubt(server, launch, env_file) {
                Some(doubt) => Allowance::Doubtful(first, doubt),
                None if patterns.any(|pattern| pattern.names(package) && pattern.covers_version(package)) => {
                    Allowance::Allowed
                }
                None => Allowance::OtherVersion(first),
            };
        } else if let Verdict::Uncertain(entry, why) = verdict {
            return Allowance::Uncertain(entry, why);
        }
        let mut narrowed = self.allow.iter().filter(|entry| entry.scope.is_limited() || entry.scope.expires.is_some());
        let lapsed =
            narrowed.find(|entry| entry.must_match(&subject) || run.is_some_and(|(_, package)| names(entry, package)));
        lapsed.map_or(Allowance::NoMatch, Allowance::Lapsed)
    }
}
