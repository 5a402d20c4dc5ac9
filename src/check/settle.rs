//! The one pass after the rules: targets, severity, exceptions, and which fixes may be offered.

use super::{Check, UserFiles};
use crate::document::Encoding;
use crate::finding::{Finding, Severity};
use crate::project::ConfigFile;
use crate::report::Report;
use crate::rules::Context;

impl Check<'_> {
    pub(super) fn settle(&self, cx: &Context, findings: Vec<Finding>) -> Report {
        let (project, workspace) = (cx.project, self.workspace);
        let is_context = self.settings.user_files != UserFiles::Check;
        let is_background = project.is_users() && is_context;
        let is_reported = |path: &std::path::Path| {
            workspace.is_named(path) || (!is_background && workspace.is_asked_about(path, project.site))
        };
        let mut report = Report::default();
        let files = project.files.iter().map(ConfigFile::source).filter(|source| is_reported(&source.path));
        report.files = files.map(|source| source.name.clone()).collect();
        if !is_background
            || workspace.named.iter().any(|named| project.site.files.iter().any(|found| found.path.starts_with(named)))
        {
            report.unread.clone_from(&project.unread);
        }
        for mut finding in findings {
            let touches_named = || finding.related.iter().any(|label| workspace.is_named(&label.at.source.path));
            let is_on_target = cx.targets.touched_by(finding.breaks) || cx.policies.insists_on(&finding);
            let is_wanted = is_reported(&finding.at.source.path) || touches_named();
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
            if finding.fix.is_some()
                && !project.files.iter().any(|file| finding.at.is_in(file.source()) && self.may_edit(cx, file))
            {
                finding.fix = None;
            }
            report.findings.push(finding);
        }
        report
    }

    fn may_edit(&self, cx: &Context, file: &ConfigFile) -> bool {
        let is_intact =
            !file.document.is_broken() && matches!(file.document.encoding, Encoding::Utf8 | Encoding::Utf8WithBom);
        is_intact && !file.has_other_reader && (!cx.project.is_users() || self.workspace.is_named(&file.source().path))
    }
}
