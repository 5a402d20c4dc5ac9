//! What a rule reports.

use std::fmt::Display;
use std::hash::{BuildHasher, Hash};

use serde::Serialize;

use crate::clients::Client;
use crate::model::Targets;
use crate::syntax::{Location, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Whose policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authority {
    Organisation,
    Repository,
}

/// Every string in it is masked already: rules quote a file only through [`crate::syntax::Text`].
#[derive(Clone)]
pub struct Finding {
    pub rule: &'static str,
    /// The rule's own view, until the policy has had its say.
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub at: Location,
    pub label: String,
    pub related: Vec<Label>,
    pub server: Option<String>,
    pub client: Option<&'static Client>,
    pub breaks: Targets,
    /// What it is about, free of line numbers and secrets. With the rule, file and server, its identity.
    pub subject: String,
    /// Hashes of the faulty text, secrets included, so never printed. A base must have them all for this to be old.
    pub evidence: Vec<u64>,
    /// A hash of the server's command line or URL: when that changes, its findings are new.
    pub runs: u64,
    pub depends_on_user_file: bool,
    /// Its severity depends on a file that no commit has.
    pub rests_on_ignored_file: bool,
    /// The policy whose entry is the cause.
    pub demanded_by: Option<Authority>,
    pub fix: Option<Fix>,
}

#[derive(Clone)]
pub struct Label {
    pub at: Location,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// No targeted surface can behave worse afterwards.
    Safe,
    Unsafe,
}

impl Safety {
    pub fn safe_if(is_safe: bool) -> Self {
        if is_safe { Self::Safe } else { Self::Unsafe }
    }
}

/// Edits to the file that the finding is in, made all together or not at all.
#[derive(Clone)]
pub struct Fix {
    pub safety: Safety,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Finding {
    /// The subject starts as the text at `at`.
    pub fn new(rule: &'static str, severity: Severity, at: Location, message: String) -> Self {
        const LONGEST_SUBJECT: usize = 200;
        let subject_end = at.source.text.floor_char_boundary(at.span.start as usize + LONGEST_SUBJECT) as u32;
        Self {
            rule,
            severity,
            message,
            help: String::new(),
            label: String::new(),
            related: Vec::new(),
            server: None,
            client: None,
            breaks: Targets::ALL,
            subject: at.source.masked(Span { end: at.span.end.min(subject_end), ..at.span }),
            evidence: vec![hash(at.raw())],
            runs: 0,
            depends_on_user_file: false,
            rests_on_ignored_file: false,
            demanded_by: None,
            fix: None,
            at,
        }
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = help.into();
        self
    }

    pub fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.label = label.into();
        self
    }

    /// Another place that explains the fault.
    pub fn see(&mut self, at: impl Into<Location>, message: impl Into<String>) -> &mut Self {
        self.related.push(Label { at: at.into(), message: message.into() });
        self
    }

    /// Another place that has the same fault.
    pub fn also(&mut self, at: impl Into<Location>, message: impl Into<String>) -> &mut Self {
        let at = at.into();
        self.evidence.push(hash(at.raw()));
        self.see(at, message)
    }

    pub fn breaks(&mut self, targets: impl Into<Targets>) -> &mut Self {
        self.breaks = targets.into();
        self
    }

    pub fn about(&mut self, subject: impl Display) -> &mut Self {
        self.subject = subject.to_string();
        self
    }

    /// Replaces the evidence: the finding is new whenever this has changed.
    pub fn rests_on(&mut self, evidence: impl Hash) -> &mut Self {
        self.evidence = vec![hash(evidence)];
        self
    }

    pub fn fix(&mut self, safety: Safety, edits: impl IntoIterator<Item = Edit>) -> &mut Self {
        let edits: Vec<_> = edits.into_iter().collect();
        self.fix = (!edits.is_empty()).then_some(Fix { safety, edits });
        self
    }

    /// The Cursor surfaces that it concerns. Other clients have none.
    pub fn surfaces(&self) -> impl Iterator<Item = &'static str> + use<> {
        let has_surfaces = self.client.is_none_or(|client| client.has_surfaces);
        self.breaks.surfaces.names().filter(move |_| has_surfaces)
    }
}
