//! The one pass after the rules. In order: targets, severity and exceptions, overlap, and which fixes may be offered.

use std::path::Path;

use super::{Check, ExceptionId, Finding, Report, Unwanted, UserFiles, overlap, withhold};
use crate::analysis::{ConfigFile, Project};
use crate::model::Severity;

impl Check<'_> {
    pub fn settle(&self, project: &Project, mut findings: Vec<Finding>) -> Report {
        let workspace = self.scan.workspace;
        let is_background = project.is_users() && self.user_files != UserFiles::Check;
        let is_reported =
            |path: &Path| workspace.is_named(path) || (!is_background && workspace.is_asked_about(path, &project.site));
        let touches_named =
            |finding: &Finding| finding.related.iter().any(|label| workspace.is_named(&label.at.source.path));

        let mut report = Report::default();
        let files = project.files().iter().map(ConfigFile::source).filter(|source| is_reported(&source.path));
        report.files = files.map(|source| source.name.clone()).collect();
        if !is_background || project.site.files.iter().any(|found| workspace.is_named(&found.path)) {
            report.unread = project.unread().to_vec();
        }
        let is_governed = project.is_users() || project.policies.repository.is_some();
        report.ungoverned = usize::from(!is_governed && !report.files.is_empty());
        report.unwanted = project.decided().filter_map(Unwanted::of).collect();

        findings.retain_mut(|finding| {
            let is_asked_about = is_reported(&finding.at.source.path) || touches_named(finding);
            is_asked_about && self.judge(project, finding, &mut report)
        });
        overlap::resolve(project, &mut findings);
        withhold::fixes(workspace, project, &report.unwanted, &mut findings);
        let beside = findings.iter().map(|finding| &finding.at.source).filter(|source| !is_reported(&source.path));
        report.files.extend(beside.map(|source| source.name.clone()));
        Report { findings, ..report }
    }

    /// Gives the finding its final severity, and returns whether it stands.
    fn judge(&self, project: &Project, finding: &mut Finding, report: &mut Report) -> bool {
        let (policies, targets) = (&project.policies, project.targets);
        finding.identity.is_never_old = finding.is_inexcusable || policies.is_never_old(finding.rule.id);
        if finding.is_inexcusable {
            return true;
        }
        let is_on_target = targets.touched_by(finding.breaks) || policies.insists_on(finding.charge());
        if !is_on_target || policies.turns_off(finding.rule.id) {
            return false;
        }
        if finding.severity == Severity::Warning && targets.declares_one_of(finding.breaks) {
            finding.severity = Severity::Error;
        }
        if policies.iter().next().is_some() {
            let (charge, occasion) = (finding.charge(), project.occasion(&finding.at.source.path));
            let mut exceptions = policies.exceptions(charge, occasion).peekable();
            let is_excepted = exceptions.peek().is_some();
            report.used_exceptions.extend(exceptions.map(ExceptionId::of));
            let Some(severity) = policies.severity(charge, occasion) else {
                report.waived += usize::from(is_excepted);
                return false;
            };
            finding.severity = severity;
        }
        if finding.depends_on_user_file && self.user_files != UserFiles::Check {
            finding.severity = Severity::Note;
        }
        true
    }
}
