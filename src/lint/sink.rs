//! Collects findings, and fills in what the rule, file and server already say.

use super::{Finding, Rule};
use crate::analysis::ConfigFile;
use crate::clients::Client;
use crate::model::{Server, Severity, Surfaces};
use crate::syntax::{Location, Text};

pub struct Sink<'s> {
    pub findings: Vec<Finding>,
    rule: &'static Rule,
    client: Option<&'static Client>,
    server: Option<&'s Text>,
}

impl Default for Sink<'_> {
    fn default() -> Self {
        const NO_RULE: &Rule = &Rule::new("", "");
        Self { findings: Vec::new(), rule: NO_RULE, client: None, server: None }
    }
}

impl<'s> Sink<'s> {
    pub fn for_rule(
        &mut self,
        rule: &'static Rule,
        file: Option<&ConfigFile>,
        server: Option<&'s Server>,
    ) -> &mut Self {
        self.rule = rule;
        self.client = file.map(ConfigFile::client);
        self.server = server.map(|server| &server.name);
        self
    }

    pub fn report(&mut self, severity: Severity, at: impl Into<Location>, message: impl Into<String>) -> &mut Finding {
        self.findings.push_mut(Finding {
            client: self.client,
            server: self.server.map(Text::to_string),
            ..Finding::new(self.rule, severity, at.into(), message.into())
        })
    }

    pub fn error(&mut self, at: impl Into<Location>, message: impl Into<String>) -> &mut Finding {
        self.report(Severity::Error, at, message)
    }

    pub fn warning(&mut self, at: impl Into<Location>, message: impl Into<String>) -> &mut Finding {
        self.report(Severity::Warning, at, message)
    }

    pub fn note(&mut self, at: impl Into<Location>, message: impl Into<String>) -> &mut Finding {
        self.report(Severity::Note, at, message)
    }

    /// One finding with a label on each place that has the fault, or none if there is no such place.
    pub fn each(
        &mut self,
        severity: Severity,
        places: impl IntoIterator<Item = (impl Into<Location>, impl Into<String>)>,
        message: impl FnOnce(usize) -> String,
    ) -> Option<&mut Finding> {
        let mut places: Vec<(Location, String)> =
            places.into_iter().map(|(at, label)| (at.into(), label.into())).collect();
        places.sort_by_key(|(at, _)| at.span);
        places.dedup_by_key(|(at, _)| at.span);
        let count = places.len();
        let mut places = places.into_iter();
        let (at, label) = places.next()?;
        let finding = self.report(severity, at, message(count)).label(label).about("");
        for (at, label) in places {
            finding.also(at, label);
        }
        Some(finding)
    }

    /// Says of every finding from this index on that it concerns only these surfaces.
    pub fn narrow_since(&mut self, start: usize, surfaces: Surfaces) {
        self.findings[start..].iter_mut().for_each(|finding| finding.breaks = surfaces.into());
    }
}
