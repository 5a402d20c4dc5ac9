//! The one pass after the rules: targets, severity, exceptions, and which fixes may be offered.

use super::{Check, Report, UserFiles};
use crate::finding::{Finding, Severity};
use crate::project::ConfigFile;
use crate::rules::Context;

impl Check<'_> {
    pub fn settle(&self, cx: &Context, findings: Vec<Finding>) -> Report {
        let (project, workspace) = (cx.project, self.workspace);
        let is_context = self.settings.user_files != UserFiles::Check;
        let is_background = project.is_users() && is_context;
        let is_reported = |path: &std::path::Path| {
            workspace.is_named(path) || (!is_background && workspace.is_asked_about(path, project.site))
        };
        let touches_named =
            |finding: &Finding| finding.related.iter().any(|label| workspace.is_named(&label.at.source.path));
        let mut report = Report::default();
        let files = project.files.iter().map(ConfigFile::source).filter(|source| is_reported(&source.path));
        report.files = files.map(|source| source.name.clone()).collect();
        if !is_background
            || workspace.named.iter().any(|named| project.site.files.iter().any(|found| found.path.starts_with(named)))
        {
            report.unread.clone_from(&project.unread);
        }
        for mut finding in findings {
            let is_on_target = cx.targets.touched_by(finding.breaks) || cx.policies.insists_on(&finding);
            let is_wanted = is_reported(&finding.at.source.path) || touches_named(&finding);
            if !is_on_target || !is_wanted {
                continue;
            }
            let breaks_declared = finding.severity == Severity::Warning && cx.targets.declares_one_of(finding.breaks);
            let usual = if breaks_declared { Severity::Error } else { finding.severity };
            let Some(severity) = cx.judge(&finding, usual) else {
                report.waived += 1;
                continue;
            };
            finding.severity = if finding.depends_on_user_file && is_context { Severity::Note } else { severity };
            self.withhold_fix(cx, &mut finding);
            if touches_named(&finding) && !is_reported(&finding.at.source.path) {
                report.files.push(finding.at.source.name.clone());
            }
            report.findings.push(finding);
        }
        report
    }

    fn withhold_fix(&self, cx: &Context, finding: &mut Finding) {
        let Some(fix) = finding.fix.take() else { return };
        let Some(file) = cx.project.files.iter().find(|file| finding.at.is_in(file.source())) else { return };
        let (document, source) = (&file.document, file.source());
        let is_intact = !document.is_broken() && document.encoding.is_utf8();
        let is_ours = !cx.project.is_users() || self.workspace.is_named(&source.path);
        // Rewritten text could lose what made it recognisable, and then show in a diff.
        let moves_secret =
            fix.edits.iter().any(|edit| edit.span.start < edit.span.end && !source.hidden_in(edit.span).is_empty());
        if self.workspace.has_two_readers(&source.path) {
            finding.help.push_str(
                " Another client reads this file through a link and may need it as it is: give each its own copy.",
            );
        } else if is_intact && is_ours && !moves_secret {
            finding.fix = Some(fix);
        }
    }
}
