//! GitHub Actions annotations.

use std::fmt::Write;

use super::{full_message, summary};
use crate::base::safe;
use crate::lint::Report;
use crate::model::Severity;

const LONGEST_MESSAGE: usize = 3000;

pub fn render(report: &Report) -> String {
    let mut out = String::new();
    for finding in &report.findings {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let (start, end) = (finding.at.start(), finding.at.end());
        let columns = if start.line == end.line {
            format!(",col={},endColumn={}", start.column, end.column)
        } else {
            String::new()
        };
        let _ = writeln!(
            out,
            "::{level} file={},line={},endLine={}{columns},title=mcpolicy {}::{}",
            property(&report.stable_path(&finding.at.source)),
            start.line,
            end.line,
            finding.rule.id,
            data(&safe::clip(&full_message(finding), LONGEST_MESSAGE)),
        );
    }
    for line in summary::unread_lines(&report.unread) {
        let _ = writeln!(out, "::error title=mcpolicy::{}", data(&line));
    }
    for notice in &report.notices {
        let _ = writeln!(out, "::notice title=mcpolicy::{}", data(notice));
    }
    out + &summary::line(report) + "\n"
}

fn data(text: &str) -> String {
    safe::line(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
