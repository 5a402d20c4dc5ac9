//! What a rule says of itself.

use super::{FileContext, PolicyContext, RULES, ServerContext, Sink, machine, probed};
use crate::analysis::{Obstacle, Project};

pub struct Rule {
    pub id: &'static str,
    /// Markdown: the `explain` text, SARIF's help, and a test.
    pub page: &'static str,
    pub category: Category,
    /// The obstacles of a [`crate::analysis::Decision`] whose cause and cure its findings give.
    pub explains: &'static [Obstacle],
    /// A server with this fault may start without something that it needs.
    pub puts_at_risk: bool,
    /// It holds whatever the client does, and so applies to files that are not modelled.
    pub needs_no_model: bool,
    /// Its fix lets the client read entries that it passed over.
    pub uncovers_entries: bool,
    /// `None` for a rule whose findings neither hide others nor are hidden.
    pub depth: Option<Depth>,
    pub(super) project: Option<fn(&Project, &mut Sink)>,
    pub(super) file: Option<fn(&FileContext, &mut Sink)>,
    pub(super) server: Option<fn(&ServerContext, &mut Sink)>,
    pub(super) policy: Option<fn(&PolicyContext, &mut Sink)>,
    pub(super) probe: Option<probed::Hook>,
    pub(super) machine: Option<machine::Hook>,
}

/// All but `Lint` are binding: they apply to broken files, to clients that the team does not lint, and to servers that
/// only another reader of a file loads. Their findings never give way to others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Category {
    Lint,
    /// The file cannot be read as it is, and so could hide anything.
    Legibility,
    /// With a score from 0 to 10, by which GitHub ranks alerts.
    Security(f32),
    Policy,
}

/// How near a fault is to the root of a value's trouble, from the least. A deeper one explains those above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The value works, and could be better.
    Advice,
    /// What it names is missing or unfit.
    Target,
    /// It leads to different places on different machines.
    Location,
    /// It does not reach the server as it was meant.
    Spelling,
    /// It was never filled in.
    Unfinished,
}

impl Rule {
    pub(crate) const fn new(id: &'static str, page: &'static str) -> Self {
        Self {
            id,
            page,
            category: Category::Lint,
            explains: &[],
            puts_at_risk: false,
            needs_no_model: false,
            uncovers_entries: false,
            depth: None,
            project: None,
            file: None,
            server: None,
            policy: None,
            probe: None,
            machine: None,
        }
    }

    pub(super) const fn on_project(self, check: fn(&Project, &mut Sink)) -> Self {
        Self { project: Some(check), ..self }
    }

    pub(super) const fn on_file(self, check: fn(&FileContext, &mut Sink)) -> Self {
        Self { file: Some(check), ..self }
    }

    pub(super) const fn on_server(self, check: fn(&ServerContext, &mut Sink)) -> Self {
        Self { server: Some(check), ..self }
    }

    pub(super) const fn on_policy(self, check: fn(&PolicyContext, &mut Sink)) -> Self {
        Self { policy: Some(check), ..self }
    }

    pub(super) const fn category(self, category: Category) -> Self {
        Self { category, ..self }
    }

    pub(super) const fn explains(self, explains: &'static [Obstacle]) -> Self {
        Self { explains, ..self }
    }

    pub(super) const fn at_risk(self) -> Self {
        Self { puts_at_risk: true, ..self }
    }

    pub(super) const fn for_any_client(self) -> Self {
        Self { needs_no_model: true, ..self }
    }

    pub(super) const fn uncovers_entries(self) -> Self {
        Self { uncovers_entries: true, ..self }
    }

    pub(super) const fn depth(self, depth: Depth) -> Self {
        Self { depth: Some(depth), ..self }
    }

    pub fn is_binding(&self) -> bool {
        self.category != Category::Lint
    }

    pub fn named(id: &str) -> Option<&'static Self> {
        RULES.iter().find(|rule| rule.id == id)
    }

    pub fn names() -> Vec<&'static str> {
        RULES.iter().map(|rule| rule.id).collect()
    }

    /// The page's first paragraph, on one line.
    pub fn summary(&self) -> String {
        let lines = self.page.lines().skip(2).take_while(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }

    /// Whether it looks at the policy's own text.
    pub fn reads_policy(&self) -> bool {
        self.policy.is_some()
    }

    /// The command that reports it, for the index of rules.
    pub fn command(&self) -> &'static str {
        match self.machine {
            _ if self.is_static() => "check",
            Some(_) => "doctor",
            None => "probe",
        }
    }

    /// Whether `check` can report it; the others need a running server or a developer's machine.
    pub fn is_static(&self) -> bool {
        self.project.is_some() || self.file.is_some() || self.server.is_some() || self.policy.is_some()
    }
}
