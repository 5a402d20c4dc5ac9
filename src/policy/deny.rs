//! Whether a policy's `[[deny]]` entries may match any command or URL inside a server's entry.

use std::sync::Arc;

use super::{Candidate, Entry, Matcher, Policy, Subject, SubjectKind};
use crate::clients::Client;
use crate::model::launch::Family;
use crate::model::{Launch, Transport};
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
        Self::in_force(&self.deny, candidate.occasion).find_map(|entry| {
            let (at, is_uncertain) = exposures.iter().find_map(|exposure| exposure.to(entry))?;
            Some(Denial { entry: Arc::clone(entry), at: at.clone(), is_uncertain })
        })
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
