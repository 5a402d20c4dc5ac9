//! The whole check of a workspace: every project, and then the policies themselves.

use std::path::Path;
use std::sync::Arc;

use super::{PolicyContext, Report, rules, run};
use crate::analysis::{Analysis, Scan};
use crate::base::{parallel, prose};
use crate::model::Targets;
use crate::policy::{Authority, Occasion, Policies};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum UserFiles {
    /// Lint them too
    Check,
    /// Let them inform the check, but never fail it
    Context,
    /// Do not read them
    Ignore,
}

#[derive(Clone, Copy)]
pub struct Check<'c> {
    pub scan: Scan<'c>,
    pub user_files: UserFiles,
    /// `--locked`
    pub requires_lock: bool,
}

impl Check<'_> {
    pub fn report(&self) -> Report {
        let mut report = self.gather(self.scan.stream(|analysis| self.part(&analysis)));
        self.lint_policies(&mut report);
        report.finish()
    }

    /// The settled findings of one repository.
    pub fn part(&self, analysis: &Analysis) -> Report {
        let parts = parallel::map(&analysis.projects, |project| {
            let mut findings = run::findings(project);
            if self.requires_lock {
                rules::require_lock(project, &mut findings);
            }
            self.settle(project, findings)
        });
        parts.into_iter().reduce(Report::joined).unwrap_or_default()
    }

    /// One report from the parts, with the policies that applied.
    pub fn gather(&self, parts: impl IntoIterator<Item = Report>) -> Report {
        let mut report = parts.into_iter().fold(Report::about(self.scan.workspace), Report::joined);
        let in_use = self.scan.policies_in_use();
        if report.ungoverned > 0 && in_use.iter().any(|(policies, _)| policies.repository.is_some()) {
            report.notices.push(format!("No mcpolicy.toml applies to {}.", prose::count(report.ungoverned, "project")));
        }
        let policies = in_use.iter().flat_map(|(policies, _)| policies.iter());
        report.policies = policies.map(|policy| policy.source.name.clone()).collect();
        report
    }

    /// Goes last, when it is known which exceptions were used.
    pub fn lint_policies(&self, report: &mut Report) {
        let Scan { workspace, policies: store, targets } = self.scan;
        let today = workspace.system.today;
        let saw_everything = workspace.named.is_empty() && report.unread.is_empty() && targets == Targets::default();
        for policy in store.all() {
            let path = &policy.source.path;
            if workspace.folders.is_empty() && !workspace.is_named(path) {
                continue;
            }
            let is_own = policy.authority == Authority::Repository;
            let is_complete = saw_everything && is_own && workspace.is_searched(path);
            let used_exceptions = is_complete.then_some(&report.used_exceptions);
            let findings = run::in_policy(&PolicyContext { policy, today, used_exceptions });
            let policies = Policies {
                organisation: store.named.organisation.clone(),
                repository: is_own.then(|| Arc::clone(policy)),
            };
            let occasion = Occasion { repository: "", path: path.file_name().map(Path::new), today };
            for mut finding in findings {
                let Some(severity) = policies.severity(finding.charge(), occasion) else { continue };
                finding.severity = severity;
                finding.identity.is_never_old = policies.is_never_old(finding.rule.id);
                report.findings.push(finding);
            }
        }
    }
}
