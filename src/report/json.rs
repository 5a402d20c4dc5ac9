//! The JSON report. Scripts depend on its names.

use serde::Serialize;

use crate::analysis::Unread;
use crate::lint::{Report, Safety};
use crate::model::Severity;
use crate::syntax::{Location, Position};

#[derive(Serialize)]
pub struct JsonReport<'r> {
    version: u32,
    findings: Vec<Finding<'r>>,
    files: &'r [String],
    unread: &'r [Unread],
    policies: &'r [String],
    notices: &'r [String],
}

#[derive(Serialize)]
struct Finding<'r> {
    rule: &'r str,
    severity: Severity,
    message: &'r str,
    help: &'r str,
    server: Option<&'r str>,
    client: Option<&'r str>,
    surfaces: Vec<&'r str>,
    systems: Vec<&'r str>,
    fingerprint: String,
    fix: Option<&'r str>,
    #[serde(flatten)]
    place: Place<'r>,
    label: &'r str,
    related: Vec<Related<'r>>,
}

#[derive(Serialize)]
struct Related<'r> {
    #[serde(flatten)]
    place: Place<'r>,
    message: &'r str,
}

#[derive(Serialize)]
struct Place<'r> {
    path: &'r str,
    start: Position,
    end: Position,
}

impl<'r> JsonReport<'r> {
    pub fn of(report: &'r Report) -> Self {
        let place = |at: &'r Location| Place { path: &at.source.name, start: at.start(), end: at.end() };
        let findings = report.findings.iter().zip(report.fingerprints()).map(|(finding, fingerprint)| Finding {
            rule: finding.rule.id,
            severity: finding.severity,
            message: &finding.message,
            help: &finding.help,
            server: finding.server.as_deref(),
            client: finding.client.map(|client| client.id),
            surfaces: finding.surfaces().collect(),
            systems: finding.breaks.systems.names().collect(),
            fingerprint,
            fix: finding.fix.as_ref().map(|fix| if fix.safety == Safety::Safe { "safe" } else { "unsafe" }),
            place: place(&finding.at),
            label: &finding.label,
            related: finding
                .related
                .iter()
                .map(|label| Related { place: place(&label.at), message: &label.message })
                .collect(),
        });
        let Report { files, unread, policies, notices, .. } = report;
        Self { version: 1, findings: findings.collect(), files, unread, policies, notices }
    }
}
