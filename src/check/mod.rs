//! Runs the rules over a workspace.

mod changes;
mod outcome;
mod settle;
pub mod since;

use std::sync::Arc;

use jiff::civil::Date;

use crate::discovery::{Site, Workspace};
use crate::finding::{Authority, Finding};
use crate::model::Targets;
use crate::policy::{Loaded, Place, Policies};
use crate::project::{Overlay, Project};
use crate::rules::{self, Context, PolicyContext, Rule};
use crate::tree::Tree;
use crate::{parallel, prose};
pub use outcome::{Change, Item, Report, Since};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum UserFiles {
    /// Lint them too
    Check,
    /// Let them inform the check, but never fail it
    Context,
    /// Do not read them
    Ignore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleSet {
    /// Those that the policy has not turned off.
    Enabled,
    All,
    None,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// From `--surface` and `--os`; each replaces the policy's list.
    pub targets: Targets,
    pub user_files: UserFiles,
    pub rules: RuleSet,
    pub today: Date,
}

#[derive(Clone, Copy)]
pub struct Check<'c> {
    pub workspace: &'c Workspace,
    pub policies: &'c Loaded,
    pub settings: Settings,
    pub overlay: &'c Overlay,
}

/// What surrounds a project while it is checked.
#[derive(Clone, Copy)]
struct Surroundings<'c> {
    user: Option<&'c Project<'c>>,
    projects: &'c [Project<'c>],
    trees: &'c [&'c Tree],
    is_alone: bool,
}

struct Checked<'s, T> {
    report: Report,
    seen: T,
    policies: Policies,
    /// Kept only if the user has approvals, which may name any project's servers.
    project: Option<Project<'s>>,
}

impl Check<'_> {
    /// The whole check: every site, then the policies themselves.
    pub fn report(&self) -> Report {
        let (mut report, _) = self.run(|_, _| ());
        self.lint_policies(&mut report);
        report.finish()
    }

    /// Checks the sites. `inspect` sees each with its findings as the rules made them, before any policy's say.
    pub fn run<T: Send>(&self, inspect: impl Fn(&Context, &[Finding]) -> T + Sync) -> (Report, Vec<T>) {
        let workspace = self.workspace;
        let user = workspace.user.as_ref().map(|site| Project::load(site, &workspace.places, self.overlay, |_| false));
        let groups: Vec<_> = workspace.trees().collect();
        let checked = parallel::map(&groups, |sites| self.check_tree(sites, user.as_ref(), &inspect));

        let mut report = Report::about(workspace);
        let (mut inspected, mut projects, mut in_use) = (Vec::new(), Vec::new(), Vec::new());
        let mut ungoverned = 0;
        for site in checked.into_iter().flatten() {
            ungoverned += usize::from(site.policies.repository.is_none() && !site.report.files.is_empty());
            report.absorb(site.report);
            inspected.push(site.seen);
            projects.extend(site.project);
            in_use.extend(site.policies.repository.is_some().then_some(site.policies));
        }
        in_use.dedup_by(|a, b| a.is_same(b));
        if in_use.is_empty() {
            in_use.push(self.policies.named.clone());
        } else if ungoverned > 0 {
            report.notices.push(format!("No mcpolicy.toml applies to {}.", prose::count(ungoverned, "project")));
        }
        report.policies = in_use.iter().flat_map(Policies::iter).map(|policy| policy.source.name.clone()).collect();

        // The user's servers run in every project, so each policy has its say on them.
        let trees: Vec<_> = groups.iter().map(|sites| &*sites[0].tree).collect();
        let around = Surroundings { user: None, projects: &projects, trees: &trees, is_alone: false };
        for (index, (user, policies)) in user.iter().cycle().zip(&in_use).enumerate() {
            let (part, seen) = self.check(user, policies, around, &inspect);
            report.absorb(part);
            inspected.extend((index == 0).then_some(seen));
        }
        (report, inspected)
    }

    fn check_tree<'s, T: Send>(
        &self,
        sites: &'s [Site],
        user: Option<&Project>,
        inspect: &(impl Fn(&Context, &[Finding]) -> T + Sync),
    ) -> Vec<Checked<'s, T>> {
        let trees = [&*sites[0].tree];
        let around =
            Surroundings { user, projects: &[], trees: &trees, is_alone: !sites.iter().any(Site::has_servers) };
        let keeps_projects = user.iter().flat_map(|user| &user.files).any(|file| !file.approvals.is_empty());
        let checked = parallel::map(sites, |site| {
            let policies = self.policies.for_site(site);
            let is_excluded = |path: &std::path::Path| policies.excludes(&site.tree, path);
            let project = Project::load(site, &self.workspace.places, self.overlay, is_excluded);
            let (report, seen) = self.check(&project, &policies, around, inspect);
            Checked { report, seen, policies, project: keeps_projects.then_some(project) }
        });
        trees[0].release();
        checked
    }

    /// Goes last, when it is known which exceptions were used.
    pub fn lint_policies(&self, report: &mut Report) {
        let Self { workspace, settings, .. } = self;
        let saw_everything =
            workspace.named.is_empty() && report.unread.is_empty() && settings.targets == Targets::default();
        for policy in self.policies.all() {
            let path = &policy.source.path;
            let is_searched = workspace.folders.iter().any(|folder| path.starts_with(folder));
            if workspace.folders.is_empty() && !workspace.is_named(path) {
                continue;
            }
            let is_complete_scan = saw_everything && is_searched && policy.authority == Authority::Repository;
            let findings = rules::check_policy(&PolicyContext { policy, today: settings.today, is_complete_scan });
            let mut policies = Policies { organisation: self.policies.named.organisation.clone(), repository: None };
            policies.repository = Some(Arc::clone(policy)).filter(|policy| policy.authority == Authority::Repository);
            let place =
                Place { repository: "", path: path.file_name().map(std::path::Path::new), today: settings.today };
            let judged = findings.into_iter().filter_map(|finding| {
                Some(Finding { severity: policies.judge(&finding, finding.severity, place)?, ..finding })
            });
            report.findings.extend(judged);
        }
    }

    fn check<T>(
        &self,
        project: &Project,
        policies: &Policies,
        around: Surroundings,
        inspect: &impl Fn(&Context, &[Finding]) -> T,
    ) -> (Report, T) {
        let Surroundings { user, projects, trees, is_alone } = around;
        let (given, declared) = (self.settings.targets, policies.targets());
        let targets = Targets {
            surfaces: if given.surfaces.is_empty() { declared.surfaces } else { given.surfaces },
            systems: if given.systems.is_empty() { declared.systems } else { given.systems },
        };
        let cx = Context { project, user, projects, trees, is_alone, policies, targets, today: self.settings.today };
        let is_on = |rule: &Rule| match self.settings.rules {
            RuleSet::Enabled => !policies.turns_off(rule.id),
            RuleSet::All => true,
            RuleSet::None => false,
        };
        let findings = rules::check_project(&cx, is_on);
        let seen = inspect(&cx, &findings);
        (self.settle(&cx, findings), seen)
    }
}
