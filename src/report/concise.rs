//! `path:line:col`, for editors and `grep`.

use std::fmt::Write;

use super::{Style, summary};
use crate::base::safe;
use crate::lint::{Finding, Report};
use crate::syntax::Position;

const LONGEST_MESSAGE: usize = 400;

pub fn render(report: &Report, style: Style) -> String {
    let mut out = String::new();
    report.findings.iter().for_each(|finding| write_line(&mut out, finding, style));
    safe::without_commands(out + &summary::closing(report))
}

pub fn write_line(out: &mut String, finding: &Finding, style: Style) {
    let Position { line, column } = finding.at.start();
    let (path, colour) = (safe::line(&finding.at.source.name), style.of(finding.severity));
    let (severity, message) = (finding.severity.name(), safe::clip(&finding.message, LONGEST_MESSAGE));
    let _ = writeln!(
        out,
        "{path}:{line}:{column}: {colour}{severity}[{}]{colour:#}: {}",
        finding.rule.id,
        safe::line(&message)
    );
}
