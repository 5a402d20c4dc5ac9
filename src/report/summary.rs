//! The lines that close a report.

use crate::analysis::Unread;
use crate::base::prose::{self, count};
use crate::base::safe;
use crate::lint::{Report, Safety};
use crate::model::Severity;

pub fn unread_lines(unread: &[Unread]) -> impl Iterator<Item = String> {
    unread.iter().map(|Unread { path, reason }| safe::line(&format!("could not read {path}: {reason}")).into_owned())
}

/// One line: the counts, the policy that was used, and what can be fixed.
pub fn line(report: &Report) -> String {
    let severities = [Severity::Error, Severity::Warning, Severity::Note];
    let counts = severities.map(|severity| (report.count(severity), severity.name()));
    let found =
        prose::list(counts.iter().filter(|(number, _)| *number > 0).map(|(number, name)| count(*number, name)), 3);
    let files = count(report.files.len(), "file");
    let new = if report.since.is_some() { "new " } else { "" };
    let mut sentences = vec![match (found.is_empty(), report.files.is_empty(), report.unread.len()) {
        (true, true, 0) => "No MCP configuration found".to_owned(),
        (true, _, 0) => format!("No {new}problems in {files}"),
        (true, _, _) => format!("Incomplete: checked {files}"),
        (false, ..) => format!("{found} in {files}"),
    }];
    let mut add = |number: usize, sentence: String| sentences.extend((number > 0).then_some(sentence));
    add(report.unread.len(), format!("{} could not be read", count(report.unread.len(), "path")));
    add(report.fixed, format!("Fixed {}", report.fixed));
    add(report.waived, format!("{} excepted", report.waived));
    if let Some(since) = &report.since {
        let were = if since.known == 1 { "was" } else { "were" };
        add(since.known, format!("{} {were} already in {}", count(since.known, "finding"), since.revision));
    }
    let fixable = |safety| {
        report.findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safety == safety)).count()
    };
    let (safe, risky) = (fixable(Safety::Safe), fixable(Safety::Unsafe));
    add(safe + risky, format!("Fixes: {safe} safe (--fix), {risky} unsafe (--fix --unsafe-fixes)"));
    sentences.push(match report.policies.len() {
        0 => "No policy".to_owned(),
        _ => format!("Policy: {}", prose::list(&report.policies, 3)),
    });
    safe::line(&(sentences.join(". ") + ".")).into_owned()
}

pub fn closing(report: &Report) -> String {
    let notices = report.notices.iter().map(|notice| safe::line(notice).into_owned());
    unread_lines(&report.unread).chain(notices).chain([line(report)]).map(|line| line + "\n").collect()
}
