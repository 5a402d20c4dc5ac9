//! SARIF 2.1.0, as GitHub's code scanning wants it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;

use super::{full_message, summary};
use crate::base::json;
use crate::lint::{Category, Finding, RULES, Report, Rule, Safety};
use crate::syntax::Location;

const URI_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [R; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: serde_json::Value,
    column_kind: &'static str,
    invocations: serde_json::Value,
    results: Vec<SarifResult>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: &'static str,
    rule_index: Option<usize>,
    level: &'static str,
    message: Message,
    locations: [Place; 1],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_locations: Vec<Place>,
    partial_fingerprints: Fingerprints,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixes: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct Fingerprints {
    #[serde(rename = "mcpolicy/v1")]
    ours: String,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    physical_location: PhysicalLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

pub fn render(report: &Report) -> String {
    let results = report.findings.iter().zip(report.fingerprints()).map(|(finding, ours)| SarifResult {
        rule_id: finding.rule.id,
        rule_index: RULES.iter().position(|rule| rule.id == finding.rule.id),
        level: finding.severity.name(),
        message: message(&full_message(finding)),
        locations: [place(report, &finding.at)],
        related_locations: (finding.related.iter().enumerate())
            .map(|(id, label)| Place {
                id: Some(id),
                message: (!label.message.is_empty()).then(|| message(&label.message)),
                ..place(report, &label.at)
            })
            .collect(),
        partial_fingerprints: Fingerprints { ours },
        fixes: fixes(report, finding),
    });
    let unread = summary::unread_lines(&report.unread).map(|line| ("error", line));
    let notices = unread.chain(report.notices.iter().map(|notice| ("note", notice.clone())));
    let notices: Vec<_> = notices.map(|(level, text)| json!({ "level": level, "message": message(&text) })).collect();
    let rules: Vec<_> = RULES.iter().map(describe).collect();
    let run = Run {
        tool: json!({ "driver": { "name": "mcpolicy", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
        column_kind: "unicodeCodePoints",
        invocations: json!([{ "executionSuccessful": report.unread.is_empty(), "toolExecutionNotifications": notices }]),
        results: results.collect(),
    };
    json::to_string(&Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] })
}

fn describe(rule: &Rule) -> serde_json::Value {
    let summary = braces(&rule.summary());
    let properties = match rule.category {
        Category::Security(score) => json!({ "tags": ["mcp", "security"], "security-severity": format!("{score:.1}") }),
        _ => json!({ "tags": ["mcp"] }),
    };
    json!({
        "id": rule.id,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": summary },
        "help": { "text": braces(rule.page), "markdown": braces(rule.page) },
        "properties": properties,
    })
}

/// Single braces would be placeholders.
fn braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// Square brackets would make a link.
fn message(text: &str) -> Message {
    Message { text: braces(&text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")) }
}

fn artifact(report: &Report, at: &Location) -> Artifact {
    Artifact { uri: utf8_percent_encode(&report.stable_path(&at.source), URI_ESCAPED).to_string() }
}

fn region(at: &Location) -> Region {
    let (start, end) = (at.start(), at.end());
    Region { start_line: start.line, start_column: start.column, end_line: end.line, end_column: end.column }
}

fn place(report: &Report, at: &Location) -> Place {
    Place {
        id: None,
        physical_location: PhysicalLocation { artifact_location: artifact(report, at), region: region(at) },
        message: None,
    }
}

fn fixes(report: &Report, finding: &Finding) -> Option<serde_json::Value> {
    let (source, fix) = (&finding.at.source, finding.fix.as_ref()?);
    let replacements = fix.edits.iter().map(
        |edit| json!({ "deletedRegion": region(&source.at(edit.span)), "insertedContent": { "text": edit.text } }),
    );
    let description = if fix.safety == Safety::Safe { "Safe fix" } else { "Unsafe fix: review it first" };
    Some(json!([{
        "description": { "text": description },
        "artifactChanges": [{ "artifactLocation": artifact(report, &finding.at), "replacements": replacements.collect::<Vec<_>>() }],
    }]))
}
