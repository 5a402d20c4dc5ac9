//! What a change does to the policy and the lock, as lines of text.

use std::fmt::Write;

use crate::base::safe;
use crate::lint::{Item, Report};

/// More than this would bury the findings. The Markdown report has them all.
const MOST_LINES: usize = 30;
const LONGEST_LINE: usize = 300;

pub fn render(report: &Report) -> String {
    let changes = report.since.as_ref().map_or(&[][..], |since| &since.changes);
    let mut out = String::new();
    for (item, title) in [(Item::Policy, "The policy"), (Item::Verdict, "The new policy"), (Item::Lock, "The lock")] {
        let own: Vec<_> = changes.iter().filter(|change| change.item == item).collect();
        let Some(width) = own.iter().map(|change| change.verb.len()).max() else { continue };
        let is_one_file = own.iter().all(|change| change.file == own[0].file) && item != Item::Verdict;
        let _ = writeln!(
            out,
            "{title}{}:",
            if is_one_file { format!(" ({})", safe::line(&own[0].file)) } else { String::new() }
        );
        for change in own.iter().take(MOST_LINES) {
            let place = if is_one_file { String::new() } else { format!(" in {}", change.file) };
            let detail = change.after.as_ref().map(|after| format!(": {after}")).unwrap_or_default();
            let line = format!("{:width$}  {}{place}{detail}", change.verb, change.name);
            let _ = writeln!(out, "  {}", safe::line(&safe::clip(&line, LONGEST_LINE)));
        }
        if own.len() > MOST_LINES {
            let _ = writeln!(out, "  and {} more, in `--format markdown`", own.len() - MOST_LINES);
        }
        out.push('\n');
    }
    out
}
