//! GitLab's Code Quality report.

use serde_json::json;

use super::{full_message, summary};
use crate::base::json;
use crate::lint::Report;
use crate::model::Severity;
use crate::system;

pub fn render(report: &Report) -> String {
    let issue = |name: &str, description: String, fingerprint: &str, severity: &str, path: &str, line: usize| {
        json!({
            "check_name": name,
            "description": description,
            "fingerprint": fingerprint,
            "severity": severity,
            "location": { "path": path, "lines": { "begin": line } },
        })
    };
    let findings = report.findings.iter().zip(report.fingerprints()).map(|(finding, fingerprint)| {
        let severity = match finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        };
        let path = report.stable_path(&finding.at.source);
        issue(finding.rule.id, full_message(finding), &fingerprint, severity, &path, finding.at.start().line)
    });
    let unread = report.unread.iter().zip(summary::unread_lines(&report.unread));
    let unread = unread.map(|(unread, line)| {
        let path = report.path_from_root(&system::join(&report.cwd, &unread.path), &unread.path);
        issue("unread", line, &format!("unread:{path}"), "blocker", &path, 1)
    });
    json::to_string(&findings.chain(unread).collect::<Vec<_>>())
}
