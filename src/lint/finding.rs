//! What a rule reports.

use std::fmt::Display;
use std::hash::Hash;

use super::{Fix, Rule, Safety};
use crate::analysis::Obstacle;
use crate::base::hash;
use crate::clients::Client;
use crate::model::{Severity, Surfaces, Targets};
use crate::policy::{Authority, Charge};
use crate::syntax::edit::Edit;
use crate::syntax::{Location, Span, Text};

/// Every string in it is masked already: rules quote a file only through [`crate::syntax::Text`].
#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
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
    pub identity: Identity,
    pub depends_on_user_file: bool,
    /// No level, exception or base commit sets it aside. This is for known malware.
    pub is_inexcusable: bool,
    /// The policy whose entry is the cause.
    pub demanded_by: Option<Authority>,
    pub fix: Option<Fix>,
}

/// With the rule, the file and the server, what tells whether another run has the same finding.
#[derive(Clone)]
pub struct Identity {
    /// What it is about, free of line numbers and secrets.
    pub subject: String,
    /// A hash of each faulty piece of text, secrets included. The finding is old only if the base has every one.
    pub evidence: Vec<u64>,
    /// A hash of the server's command line or URL. When that changes, all of the server's findings are new.
    pub launch: u64,
    /// Its severity depends on a file that no commit has, so a base cannot be compared on that.
    pub rests_on_ignored_file: bool,
    /// Where the server is on. A change that turns it on elsewhere makes the finding new.
    pub active_on: Surfaces,
    /// It fails even when the base had it.
    pub is_never_old: bool,
}

#[derive(Clone)]
pub struct Label {
    pub at: Location,
    pub message: String,
    /// The place has the fault too, and does not merely explain it.
    pub is_faulty: bool,
}

impl Finding {
    /// The subject starts as the text at `at`.
    pub fn new(rule: &'static Rule, severity: Severity, at: Location, message: String) -> Self {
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
            identity: Identity {
                subject: at.source.masked(Span { end: at.span.end.min(subject_end), ..at.span }),
                evidence: vec![hash(at.raw())],
                launch: 0,
                rests_on_ignored_file: false,
                active_on: Surfaces::empty(),
                is_never_old: false,
            },
            depends_on_user_file: false,
            is_inexcusable: false,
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
        self.related.push(Label { at: at.into(), message: message.into(), is_faulty: false });
        self
    }

    /// Another place that has the same fault.
    pub fn also(&mut self, at: impl Into<Location>, message: impl Into<String>) -> &mut Self {
        let at = at.into();
        self.identity.evidence.push(hash(at.raw()));
        self.related.push(Label { at, message: message.into(), is_faulty: true });
        self
    }

    /// Moves it to the entry with this name, if it lies in an entry that the client merges beneath that one.
    pub(super) fn lift_to(&mut self, name: &Text) {
        if !self.at.is_in(name.source()) {
            let beneath = std::mem::replace(&mut self.at, name.location());
            self.see(beneath, "merged with this").fix = None;
        }
    }

    pub fn breaks(&mut self, targets: impl Into<Targets>) -> &mut Self {
        self.breaks = targets.into();
        self
    }

    pub fn about(&mut self, subject: impl Display) -> &mut Self {
        self.identity.subject = subject.to_string();
        self
    }

    /// Replaces the evidence: the finding is new whenever this has changed.
    pub fn rests_on(&mut self, evidence: impl Hash) -> &mut Self {
        self.identity.evidence = vec![hash(evidence)];
        self
    }

    pub fn fix(&mut self, safety: Safety, edits: impl IntoIterator<Item = Edit>) -> &mut Self {
        self.fix = Fix::new(safety, edits.into_iter().collect());
        self
    }

    /// Names the fix, where its edits would not explain it.
    pub fn titled(&mut self, title: &'static str) -> &mut Self {
        self.fix.iter_mut().for_each(|fix| fix.title = Some(title));
        self
    }

    /// What the user must do after the fix, as in "export TOKEN".
    pub fn leaves_to_do(&mut self, task: impl Display) -> &mut Self {
        self.fix.iter_mut().for_each(|fix| fix.leaves = Some(task.to_string()));
        self
    }

    pub fn fix_title(&self) -> Option<String> {
        self.fix.as_ref().map(|fix| fix.title(&self.at.source))
    }

    /// The surfaces that it concerns. A client with only one runtime has none.
    pub fn surfaces(&self) -> impl Iterator<Item = &'static str> + use<> {
        let has_several = self.client.is_none_or(|client| client.runtimes.len() > 1);
        self.breaks.surfaces.names().filter(move |_| has_several)
    }

    /// Where in its own file the fault stands.
    pub fn faulty_spans(&self) -> impl Iterator<Item = Span> {
        let others = self.related.iter().filter(|label| label.is_faulty && label.at.is_in(&self.at.source));
        std::iter::once(self.at.span).chain(others.map(|label| label.at.span))
    }

    /// Whether this gives the cause and the cure of that obstacle.
    pub fn explains(&self, obstacle: Obstacle) -> bool {
        // One rule reports both malware and mere vulnerabilities.
        self.rule.explains.contains(&obstacle) && (obstacle != Obstacle::Malware || self.is_inexcusable)
    }

    pub fn charge(&self) -> Charge<'_> {
        let Self { severity, breaks, demanded_by, .. } = *self;
        Charge { rule: self.rule.id, server: self.server.as_deref(), severity, breaks, demanded_by }
    }
}
