//! One `[[allow]]` or `[[deny]]` entry, or one line of the dashboard's list.

use super::advice::nearest::Signature;
use super::arguments::ArgumentRules;
use super::package::PackagePattern;
use super::url::UrlPattern;
use super::{Limits, Subject, SubjectKind};
use crate::syntax::Text;
use crate::values::wildcard::Wildcard;

pub struct Entry {
    /// Trimmed, as Cursor trims it.
    pub text: Text,
    pub matcher: Matcher,
    pub signature: Signature,
    pub network: Option<Network>,
    /// The variables that may change what runs, in upper case.
    pub env: Vec<Wildcard>,
    pub arguments: ArgumentRules,
    /// For a deny: the URL or the version that a fix writes instead.
    pub replacement: Option<Text>,
    pub reason: Option<Text>,
    pub limits: Limits,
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

impl Entry {
    pub fn new(text: Text, matcher: Matcher) -> Self {
        let signature = Signature::of(&text.to_string());
        Self {
            text,
            matcher,
            signature,
            network: None,
            env: Vec::new(),
            arguments: ArgumentRules::default(),
            replacement: None,
            reason: None,
            limits: Limits::default(),
        }
    }

    pub fn of_kind(kind: SubjectKind, text: &Text) -> Self {
        let text = text.trim();
        let matcher = match kind {
            SubjectKind::Command => Matcher::Command(Wildcard::new(text.raw())),
            SubjectKind::Url => Matcher::Url(Box::new(UrlPattern::new(text.raw()))),
        };
        Self::new(text, matcher)
    }

    /// `None` for a package entry, which the dashboard does not have.
    pub fn kind(&self) -> Option<SubjectKind> {
        match self.matcher {
            Matcher::Command(_) => Some(SubjectKind::Command),
            Matcher::Url(_) => Some(SubjectKind::Url),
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
            (Matcher::Command(pattern), SubjectKind::Command) => pattern.matches(&subject.text),
            (Matcher::Url(pattern), SubjectKind::Url) => pattern.must_match(subject),
            _ => false,
        }
    }

    /// Pieces of text, each of which is in the [`Subject::searchable`] text or the package's name of all that this matches.
    pub(super) fn literals(&self) -> Vec<&str> {
        match &self.matcher {
            Matcher::Command(pattern) => pattern.parts().collect(),
            Matcher::Url(pattern) => pattern.literals(),
            Matcher::Package(pattern) => pattern.name.parts().collect(),
        }
    }

    /// As [`Entry::literals`], for all that this matches as a deny.
    pub(super) fn literals_as_deny(&self) -> Vec<&str> {
        match &self.matcher {
            // A name in another script has two spellings.
            Matcher::Url(_) if !self.text.raw().is_ascii() => Vec::new(),
            Matcher::Url(pattern) => pattern.literals_of_host(),
            _ => self.literals(),
        }
    }

    /// How a subject with variables must start, for some value of them, if this is to match it.
    pub(super) fn fixed_start(&self) -> &str {
        match &self.matcher {
            Matcher::Command(pattern) => pattern.prefix(),
            Matcher::Url(pattern) => {
                Some(pattern.whole.prefix()).filter(|start| start.contains("://")).unwrap_or_default()
            }
            // No subject starts with this.
            Matcher::Package(_) => "\0",
        }
    }

    pub(super) fn uncertainty(&self, subject: &Subject) -> Option<&'static str> {
        const VARIABLE: &str = "it depends on the value of a variable or a secret";
        match (&self.matcher, subject.kind) {
            (Matcher::Command(pattern), SubjectKind::Command) => {
                (subject.has_unknown() && subject.may_match(pattern)).then_some(VARIABLE)
            }
            (Matcher::Url(pattern), SubjectKind::Url) if subject.has_unknown() => {
                let may_match = subject.may_match(&pattern.whole)
                    || (!pattern.whole.prefix().contains("://") && pattern.may_reach(subject));
                may_match.then_some(VARIABLE)
            }
            (Matcher::Url(pattern), SubjectKind::Url) => pattern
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
}
