//! Whether a policy's `[[deny]]` entries may match any command or URL inside a server's entry.

use std::sync::Arc;

use super::{Candidate, Entries, Entry, Matcher, Policy, Subject, SubjectKind};
use crate::clients::Client;
use crate::model::launch::Family;
use crate::model::{Launch, Package, Transport};
use crate::syntax::{MASK, Text};
use crate::values::path;

pub struct Denial {
    pub entry: Arc<Entry>,
    /// The server's text that matches.
    pub at: Text,
    /// It matches only for some values of a variable.
    pub is_uncertain: bool,
}

impl Policy {
    pub(super) fn denial(&self, candidate: &Candidate) -> Option<Denial> {
        let transports = candidate.server.transports().filter(|_| !self.deny.is_empty());
        let exposures: Vec<_> = transports.map(|transport| Exposure::of(transport, candidate.client)).collect();
        let matches = exposures.iter().filter_map(|exposure| {
            let near = exposure.near(&self.deny).unwrap_or_else(|| self.deny.iter().collect());
            let mut in_force = near.into_iter().filter(|entry| entry.limits.covers(candidate.occasion));
            in_force.find_map(|entry| Some((entry, exposure.to(entry)?)))
        });
        let (entry, (at, is_uncertain)) = matches.min_by_key(|(entry, _)| self.deny.element_offset(entry))?;
        Some(Denial { entry: Arc::clone(entry), at: at.clone(), is_uncertain })
    }
}

/// What a deny is held against, worked out once for all entries.
struct Exposure<'t> {
    launch: Option<&'t Launch>,
    subjects: Vec<(Text, Subject)>,
}

impl<'t> Exposure<'t> {
    fn of(transport: &'t Transport, client: &Client) -> Self {
        let mut subjects = vec![(transport.head().clone(), Subject::of(transport, client))];
        let launch = transport.launch();
        for step in launch.iter().flat_map(|launch| &launch.steps) {
            let program = step.program.raw();
            for name in [program, &path::program_name(program).to_lowercase()] {
                let words: Vec<_> = std::iter::once(name).chain(step.args.iter().map(Text::raw)).collect();
                subjects.push((step.program.clone(), Subject::new(SubjectKind::Command, &words.join(" "), client)));
            }
            let relayed =
                step.target.iter().filter(|target| step.family == Family::McpRemote && !target.raw().contains("://"));
            subjects.extend(relayed.map(|url| {
                (
                    url.clone(),
                    Subject::new(SubjectKind::Url, if url.raw().contains('$') { MASK } else { url.raw() }, client),
                )
            }));
        }
        let urls = launch.into_iter().flat_map(Launch::urls);
        subjects.extend(urls.map(|url| (url.clone(), Subject::new(SubjectKind::Url, url.raw(), client))));
        subjects.dedup_by(|a, b| a.1.text == b.1.text);
        Self { launch, subjects }
    }

    /// In order, at least the entries that may match. `None` where its text does not narrow them down.
    fn near<'e>(&self, denies: &'e Entries) -> Option<Vec<&'e Arc<Entry>>> {
        let packages = || self.launch.into_iter().flat_map(|launch| launch.packages.iter().chain(&launch.suspects));
        let subjects = || self.subjects.iter().map(|(_, subject)| subject);
        // An IPv6 address may stand for an IPv4 one.
        let is_open_url = |it: &Subject| it.kind == SubjectKind::Url && (it.has_unknown() || it.text.contains('['));
        if self.launch.is_some_and(|launch| launch.exceeds_depth)
            || packages().any(Package::has_variable_name)
            || subjects().any(is_open_url)
        {
            return None;
        }
        let texts = subjects().map(Subject::searchable).chain(packages().map(|package| package.name.clone()));
        let mentioned = denies.mentioned_in(|| texts.collect::<Vec<_>>().join("\n"));
        subjects().filter(|it| it.has_unknown()).try_fold(mentioned, |near, subject| denies.fitting(subject, near))
    }

    /// The text by which `entry` may match, and whether that rests on an unknown value.
    fn to(&self, entry: &Entry) -> Option<(&Text, bool)> {
        if let Matcher::Package(pattern) = &entry.matcher {
            return pattern.may_run(self.launch?).map(|spec| (spec, spec.raw().contains('$')));
        }
        let found = self.subjects.iter().find(|(_, subject)| match (&entry.matcher, subject.kind) {
            (Matcher::Command(pattern), SubjectKind::Command) => subject.may_match(pattern),
            (Matcher::Url(pattern), SubjectKind::Url) => pattern.may_reach(subject),
            _ => false,
        });
        found.map(|(at, subject)| (at, subject.has_unknown() && !entry.must_match(subject)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients::CURSOR;
    use crate::model::{Ecosystem, Remote};
    use crate::policy::package::PackagePattern;
    use crate::values::wildcard::Wildcard;

    const URLS: [&[&str]; 3] = [
        &["https://", "HTTP://u@", ""],
        &["a.test", "B.a.test.", "%61.test", "10.0.0.1", "[::ffff:a00:1]", "c.test:81", "ü.test", "xn--tda.test"],
        &["", "/", "/Mcp", "/m?x=1"],
    ];
    const COMMANDS: [&[&str]; 3] = [
        &["npx -y ", "/bin/NPX ", "uvx ", "node ", "cmd /c npx ", "relay https://"],
        &["a", "Ab", "@b/c", "a_b", "a.test", "node_modules/ab/x.js"],
        &["", "@1", " --x"],
    ];

    fn random(rng: &mut fastrand::Rng, parts: [&[&str]; 3], blank: &str) -> Text {
        Text::detached(&parts.map(|part| if rng.u8(0..12) == 0 { blank } else { rng.choice(part).unwrap() }).concat())
    }

    fn deny(rng: &mut fastrand::Rng) -> Arc<Entry> {
        Arc::new(match rng.u8(0..3) {
            0 => Entry::of_kind(SubjectKind::Url, &random(rng, URLS, "*")),
            1 => Entry::of_kind(SubjectKind::Command, &random(rng, COMMANDS, "*")),
            _ => {
                let name = Wildcard::new(rng.choice(["a", "ab", "@b/*", "a-b", "*b"]).unwrap());
                let pattern = PackagePattern { ecosystem: rng.choice(Ecosystem::ALL).unwrap(), name, versions: None };
                Entry::new(Text::detached("package"), Matcher::Package(Box::new(pattern)))
            }
        })
    }

    #[test]
    fn the_index_leaves_out_no_deny_that_matches() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut matches, mut left_out) = (0, 0);
        for _ in 0..40 {
            let denies = Entries::denying((0..40).map(|_| deny(&mut rng)).collect());
            for _ in 0..60 {
                let variable = if rng.bool() { "${env:A}" } else { "${workspaceFolder}" };
                let transport = match rng.bool() {
                    true => Transport::Remote(Box::new(Remote::new(&random(&mut rng, URLS, variable), None))),
                    false => {
                        Transport::Stdio(Box::new(Launch::new(random(&mut rng, COMMANDS, variable), vec![], true)))
                    }
                };
                let exposure = Exposure::of(&transport, &CURSOR);
                let Some(near) = exposure.near(&denies) else { continue };
                left_out += denies.len().saturating_sub(near.len());
                for entry in denies.iter().filter(|entry| exposure.to(entry).is_some()) {
                    matches += 1;
                    assert!(near.iter().any(|it| Arc::ptr_eq(it, entry)), "{} for {transport}", entry.text);
                }
            }
        }
        assert!(matches > 1000 && left_out > 1000, "{matches} {left_out}");
    }
}
