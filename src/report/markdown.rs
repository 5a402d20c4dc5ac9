//! A summary for a pull request's reviewers.

use std::fmt::Write;

use super::summary;
use crate::base::safe;
use crate::lint::{Change, Item, Report};
use crate::model::Severity;

/// GitHub refuses a step summary above 1 MiB.
const BYTES_PER_TABLE: usize = 150 << 10;
const LONGEST_CELL: usize = 600;

pub fn render(report: &Report) -> String {
    let mut out = format!("## mcpolicy\n\n{}\n", escape(&summary::line(report)));
    for line in summary::unread_lines(&report.unread).take(50).chain(report.notices.iter().cloned()) {
        let _ = writeln!(out, "\n> {}", escape(&line));
    }
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let rows = findings.iter().map(|finding| {
        let place = format!("{}:{}", report.stable_path(&finding.at.source), finding.at.start().line);
        let severity = if finding.severity == Severity::Error { "**error**" } else { finding.severity.name() };
        vec![severity.to_owned(), code(finding.rule.id), code(&place), escape(&finding.message), escape(&finding.help)]
    });
    table(&mut out, "Findings", &["Severity", "Rule", "Place", "Cause", "Cure"], rows);
    if let Some(since) = &report.since {
        let of = |item| since.changes.iter().filter(move |change| change.item == item).collect::<Vec<_>>().into_iter();
        let side = |text: &Option<String>| text.as_deref().map(code).unwrap_or_default();
        let start = |change: &Change| vec![change.verb.to_owned(), code(&change.name), code(&change.file)];
        let with_sides = |change: &Change| [start(change), vec![side(&change.before), side(&change.after)]].concat();
        let verdicts = of(Item::Verdict).map(|change| [start(change), vec![side(&change.after)]].concat());
        table(&mut out, "The policy", &["Change", "Line", "File"], of(Item::Policy).map(start));
        table(&mut out, "What the new policy does", &["Effect", "Server", "File", "Runs"], verdicts);
        table(&mut out, "The lock", &["Change", "Server", "File", "Before", "After"], of(Item::Lock).map(with_sides));
        table(&mut out, "Servers", &["Change", "Server", "File", "Before", "After"], of(Item::Server).map(with_sides));
        table(&mut out, "Tools that run without asking", &["Change", "Tools", "File"], of(Item::Approval).map(start));
        if since.changes.is_empty() {
            let _ = writeln!(out, "\nNo server, approval, policy or lock has changed since {}.", code(&since.revision));
        }
    }
    out
}

fn table(out: &mut String, title: &str, columns: &[&str], mut rows: impl ExactSizeIterator<Item = Vec<String>>) {
    if rows.len() == 0 {
        return;
    }
    let _ = writeln!(out, "\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
    let limit = out.len() + BYTES_PER_TABLE;
    while out.len() < limit
        && let Some(row) = rows.next()
    {
        let _ = writeln!(out, "| {} |", row.join(" | "));
    }
    if rows.len() > 0 {
        let _ = writeln!(out, "\n{} more are in `--format json`.", rows.len());
    }
}

/// Text in a code span, where nothing is a link, a tag or a mention.
pub fn code(text: &str) -> String {
    let text = safe::line(&safe::clip(text, LONGEST_CELL)).replace('`', "'").replace("\\|", "\\ |").replace('|', "\\|");
    if text.trim().is_empty() { String::new() } else { format!("`{text}`") }
}

/// A sentence of ours that may quote anything. What it has in backticks stays code, and the rest is made inert.
pub fn escape(text: &str) -> String {
    let text = safe::line(&safe::clip(text, LONGEST_CELL)).into_owned();
    let plain = |part: &str| {
        let words = part.split(' ').map(|word| {
            let is_active = word.contains(['<', '>', '[', ']', '@', '#', '&', '*', '_', '~', '|', '\\', '$', '!', '/'])
                || word.contains("www.");
            if is_active { code(word) } else { word.to_owned() }
        });
        words.collect::<Vec<_>>().join(" ")
    };
    let parts = text.split('`').enumerate().map(|(index, part)| if index % 2 == 1 { code(part) } else { plain(part) });
    // Two spans that touch would read as one longer fence, and let their text out.
    parts.collect::<String>().replace("``", "` `")
}
