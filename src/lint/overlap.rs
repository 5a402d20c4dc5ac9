//! One fault gives one finding: where a value has a deeper fault, its consequences are left out.
//!
//! This runs after severity and exceptions, so a finding is hidden only by one that is shown and is at least as grave.
//! Errors and the findings of binding rules are never hidden.

use std::collections::BTreeMap;

use super::{Depth, Finding};
use crate::analysis::Project;
use crate::model::Severity;
use crate::syntax::Span;

/// The findings of one server must be next to each other.
pub fn resolve(project: &Project, findings: &mut Vec<Finding>) {
    let of_one_server = |a: &Finding, b: &Finding| a.server == b.server && a.at.is_in(&b.at.source);
    let mut is_hidden = Vec::with_capacity(findings.len());
    for group in findings.chunk_by(of_one_server) {
        let causes = if group.len() > 1 { Causes::among(project, group) } else { Causes::default() };
        is_hidden.extend(group.iter().map(|finding| causes.explain(finding)));
    }
    let mut is_hidden = is_hidden.into_iter();
    findings.retain(|_| is_hidden.next() == Some(false));
}

/// The text that findings of each depth and severity are about, in order and without overlaps.
#[derive(Default)]
struct Causes(BTreeMap<(Depth, Severity), Vec<Span>>);

impl Causes {
    fn among(project: &Project, findings: &[Finding]) -> Self {
        let mut causes = Self::default();
        for finding in findings {
            let Some(depth) = finding.rule.depth else { continue };
            let spans = causes.0.entry((depth, finding.severity)).or_default();
            // What is misspelt or unfinished anywhere leaves the whole of its string in doubt.
            let strings = if depth >= Depth::Spelling { strings_around(project, finding) } else { Vec::new() };
            spans.extend(finding.faulty_spans().map(|span| overlapping(&strings, span).unwrap_or(span)));
        }
        for spans in causes.0.values_mut() {
            spans.sort_unstable();
            spans.dedup_by(|next, kept| {
                let is_joined = next.start < kept.end;
                kept.end = if is_joined { kept.end.max(next.end) } else { kept.end };
                is_joined
            });
        }
        causes
    }

    fn explain(&self, finding: &Finding) -> bool {
        let may_yield = finding.severity < Severity::Error && !finding.rule.is_binding();
        let Some(own_depth) = finding.rule.depth.filter(|_| may_yield) else { return false };
        finding.faulty_spans().all(|span| {
            self.0.iter().any(|(&(depth, severity), spans)| {
                depth > own_depth && severity >= finding.severity && overlapping(spans, span).is_some()
            })
        })
    }
}

/// The strings of the finding's server, in order.
fn strings_around(project: &Project, finding: &Finding) -> Vec<Span> {
    let server = project.file_at(&finding.at.source.path).and_then(|file| file.server_at(finding.at.span));
    let mut strings: Vec<_> = server.iter().flat_map(|server| server.values()).map(|(_, text)| text.span()).collect();
    strings.sort_unstable();
    strings
}

fn overlapping(sorted: &[Span], span: Span) -> Option<Span> {
    sorted.get(sorted.partition_point(|other| other.end <= span.start)).copied().filter(|other| other.overlaps(span))
}
