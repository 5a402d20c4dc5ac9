//! One `[[allow]]` or `[[deny]]` entry, or one line of the dashboard's list.

use super::difference::Signature;
use super::package::{self, PackagePattern};
use super::url::UrlPattern;
use super::{Kind, Scope, Subject};
use crate::clients::Client;
use crate::model::launch::Doubt;
use crate::model::wildcard::Wildcard;
use crate::model::{Launch, Server, Transport, path};
use crate::syntax::Text;

pub struct Entry {
    /// Trimmed, as Cursor trims it.
    pub text: Text,
    pub matcher: Matcher,
    pub signature: Signature,
    pub network: Option<Network>,
    pub reason: Option<Text>,
    pub scope: Scope,
}

pub enum Matcher {
    Command(Wildcard),
    Url(Box<UrlPattern>),
    Package(Box<PackagePattern>),
}

/// The entry's mode under the dashboard's Network Controls.
pub struct Network {
    pub mode: Text,
    pub is_sandboxed: bool,
}

pub enum Verdict<'e> {
    Admitted(&'e Entry),
    /// This entry may match, for the reason given.
    Uncertain(&'e Entry, &'static str),
    Blocked,
}

/// What Cursor's dashboard would say: the first matching entry decides.
pub fn admission<'e>(mut entries: impl Iterator<Item = &'e Entry> + Clone, subject: &Subject) -> Verdict<'e> {
    match entries.clone().find(|entry| entry.must_match(subject)) {
        Some(entry) => Verdict::Admitted(entry),
        None => entries
            .find_map(|entry| Some(Verdict::Uncertain(entry, entry.uncertainty(subject)?)))
            .unwrap_or(Verdict::Blocked),
    }
}

impl Entry {
    pub fn new(text: Text, matcher: Matcher) -> Self {
        let signature = Signature::of(&text.to_string());
        Self { text, matcher, signature, network: None, reason: None, scope: Scope::default() }
    }

    pub fn of_kind(kind: Kind, text: &Text) -> Self {
        let text = text.trim();
        let matcher = match kind {
            Kind::Command => Matcher::Command(Wildcard::new(text.raw())),
            Kind::Url => Matcher::Url(Box::new(UrlPattern::new(text.raw()))),
        };
        Self::new(text, matcher)
    }

    /// `None` for a package entry, which the dashboard does not have.
    pub fn kind(&self) -> Option<Kind> {
        match self.matcher {
            Matcher::Command(_) => Some(Kind::Command),
            Matcher::Url(_) => Some(Kind::Url),
            Matcher::Package(_) => None,
        }
    }

    pub fn package(&self) -> Option<&PackagePattern> {
        match &self.matcher {
            Matcher::Package(pattern) => Some(pattern),
            _ => None,
        }
    }

    pub fn must_match(&self, subject: &Subject) -> bool {
        match (&self.matcher, subject.kind) {
            (Matcher::Command(pattern), Kind::Command) => pattern.matches(&subject.text),
            (Matcher::Url(pattern), Kind::Url) => pattern.must_match(subject),
            _ => false,
        }
    }

    fn uncertainty(&self, subject: &Subject) -> Option<&'static str> {
        const VARIABLE: &str = "it depends on the value of a variable or a secret";
        match (&self.matcher, subject.kind) {
            (Matcher::Command(pattern), Kind::Command) => {
                (subject.has_unknown() && subject.may_match(pattern)).then_some(VARIABLE)
            }
            (Matcher::Url(pattern), Kind::Url) if subject.has_unknown() => {
                let may_match = subject.may_match(&pattern.whole)
                    || (!pattern.whole.prefix().contains("://") && pattern.may_reach(subject));
                may_match.then_some(VARIABLE)
            }
            (Matcher::Url(pattern), Kind::Url) => pattern
                .whole
                .matches(&subject.text)
                .then_some("Cursor's older URL matcher admits it, and its current one does not"),
            _ => None,
        }
    }

    /// Whether this admits everything that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        match (&self.matcher, &other.matcher) {
            (Matcher::Command(wide), Matcher::Command(narrow)) => wide.covers(narrow),
            (Matcher::Url(wide), Matcher::Url(narrow)) => wide.covers(narrow),
            _ => false,
        }
    }

    /// The package entry that names this launch's package, preferring one whose versions fit.
    pub fn naming_package<'e>(entries: impl Iterator<Item = &'e Self>, launch: &Launch) -> Option<(&'e Self, bool)> {
        let package = launch.packages.first()?;
        let naming =
            entries.filter_map(|entry| Some((entry, entry.package().filter(|pattern| pattern.names(package))?)));
        naming.map(|(entry, pattern)| (entry, pattern.covers_version(package))).min_by_key(|(_, fits)| !fits)
    }

    /// Why no package entry can vouch for this launch.
    pub fn package_doubt(server: &Server, launch: &Launch, env_file_names: &[String]) -> Option<Doubt> {
        package::doubt(server, launch, env_file_names)
    }
}

/// Everything in one transport that a deny is held against, worked out once for all entries.
pub struct Exposure<'t> {
    launch: Option<&'t Launch>,
    subjects: Vec<(Text, Subject)>,
}

impl<'t> Exposure<'t> {
    pub fn of(transport: &'t Transport, client: &Client) -> Self {
        let mut subjects = vec![(transport.head().clone(), Subject::of(transport, client))];
        let launch = transport.launch();
        for step in launch.iter().flat_map(|launch| &launch.steps) {
            let program = step.program.raw();
            for name in [program, &path::program_name(program).to_lowercase()] {
                let words: Vec<_> = std::iter::once(name).chain(step.args.iter().map(Text::raw)).collect();
                subjects.push((step.program.clone(), Subject::new(Kind::Command, &words.join(" "), client)));
            }
            let relayed =
                step.target.iter().filter(|target| step.launcher == "mcp-remote" && !target.raw().contains("://"));
            subjects.extend(relayed.map(|url| (url.clone(), Subject::new(Kind::Url, url.raw(), client))));
        }
        let urls = launch.into_iter().flat_map(Launch::urls);
        subjects.extend(urls.map(|url| (url.clone(), Subject::new(Kind::Url, url.raw(), client))));
        subjects.dedup_by(|a, b| a.1.text == b.1.text);
        Self { launch, subjects }
    }

    /// The text by which `entry` may match, and whether that rests on an unknown value.
    pub fn to(&self, entry: &Entry) -> Option<(&Text, bool)> {
        if let Matcher::Package(pattern) = &entry.matcher {
            return pattern.may_run(self.launch?).map(|spec| (spec, spec.raw().contains('$')));
        }
        let found = self.subjects.iter().find(|(_, subject)| match (&entry.matcher, subject.kind) {
            (Matcher::Command(pattern), Kind::Command) => subject.may_match(pattern),
            (Matcher::Url(pattern), Kind::Url) => pattern.may_reach(subject),
            _ => false,
        });
        found.map(|(at, subject)| (at, subject.has_unknown() && !entry.must_match(subject)))
    }
}
