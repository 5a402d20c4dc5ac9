//! Analyses a workspace one repository at a time, so that a fleet of any size fits in memory.

use std::sync::Arc;

use foldhash::HashSet;

use super::discovery::{Site, Workspace};
use super::folder::Folder;
use super::{Analysis, PolicyStore, Project, ServerNames, Surroundings};
use crate::base::parallel;
use crate::clients::Client;
use crate::model::Targets;
use crate::policy::Policies;
use crate::syntax::Text;
use crate::system::Tree;

#[derive(Clone, Copy)]
pub struct Scan<'s> {
    pub workspace: &'s Workspace,
    pub policies: &'s PolicyStore,
    /// From `--surface` and `--os`; each replaces the policy's list.
    pub targets: Targets,
}

/// The sites that make one analysis.
struct Batch<'s> {
    sites: &'s [Arc<Site>],
    tree_has_no_servers: bool,
}

/// What the analysis of the user's files needs to know of a repository, once that is gone.
#[derive(Default)]
struct Trace {
    names: Vec<(&'static Client, Text)>,
    projects: Vec<Arc<Project>>,
}

impl<'s> Scan<'s> {
    /// Every repository, and then the home folder.
    pub fn analyse(self) -> Vec<Analysis> {
        self.stream(|analysis| analysis)
    }

    /// As [`Scan::analyse`], but hands over each analysis as it is made, on several threads, and keeps only the answers.
    pub fn stream<T: Send>(self, each: impl Fn(Analysis) -> T + Sync) -> Vec<T> {
        let user =
            self.workspace.user.as_ref().map(|site| (site, Folder::read(site, &self.workspace.system, |_| false)));
        let has_approvals = user.iter().flat_map(|(_, folder)| &folder.files).any(|file| !file.approvals.is_empty());
        let keeps_projects = user.is_some() && self.workspace.repository_count() <= 1;
        let counterpart = user.as_ref().filter(|(_, folder)| !folder.files.is_empty());
        let counterpart =
            counterpart.map(|(site, folder)| self.project(site, folder, Policies::default(), Surroundings::default()));
        let other_servers = Arc::new(counterpart.iter().flat_map(|user| ServerNames::in_project(user)).collect());
        let around_projects = Surroundings { counterpart, other_servers, ..Surroundings::default() };

        let batches = self.batches();
        let answered = parallel::map(&batches, |batch| {
            let analysis = self.repository(batch, &around_projects);
            let mut trace = Trace::default();
            if has_approvals {
                trace.names.extend(analysis.projects.iter().flat_map(|project| ServerNames::in_project(project)));
            }
            if keeps_projects {
                trace.projects.clone_from(&analysis.projects);
            }
            let answer = each(analysis);
            batch.sites[0].tree.release();
            (answer, trace)
        });
        let (mut answers, traces): (Vec<_>, Vec<_>) = answered.into_iter().unzip();
        answers.extend(user.map(|(site, folder)| each(self.home(site, &folder, traces))));
        answers
    }

    /// Outside git, each project stands alone.
    fn batches(self) -> Vec<Batch<'s>> {
        let batches = self.workspace.trees().flat_map(|sites| {
            let tree_has_no_servers = !sites.iter().any(|site| site.has_servers());
            let size = if sites[0].tree.is_repository { sites.len() } else { 1 };
            sites.chunks(size).map(move |sites| Batch { sites, tree_has_no_servers })
        });
        batches.collect()
    }

    fn repository(self, batch: &Batch, around: &Surroundings) -> Analysis {
        let projects = parallel::map(batch.sites, |site| {
            let policies = self.policies.for_site(site);
            // Few clones have their submodules. Only a policy makes it matter what those might hold.
            let is_skipped = site.is_absent_submodule() && !policies.have_entries();
            let is_excluded = |path: &_| is_skipped || policies.excludes(&site.tree, path);
            let folder = Folder::read(site, &self.workspace.system, is_excluded);
            let repository = Some(Arc::clone(&site.tree));
            let around = Surroundings { repository, tree_has_no_servers: batch.tree_has_no_servers, ..around.clone() };
            self.project(site, &folder, policies, around)
        });
        Analysis { projects }
    }

    fn home(self, site: &Arc<Site>, folder: &Arc<Folder>, traces: Vec<Trace>) -> Analysis {
        let around = Surroundings {
            counterpart: only_project(&traces),
            other_servers: Arc::new(traces.into_iter().flat_map(|trace| trace.names).collect()),
            roots: Arc::new(self.workspace.trees().map(|sites| sites[0].tree.root.clone()).collect()),
            ..Surroundings::default()
        };
        let mut in_use = self.policies_in_use();
        // With no files, there is nothing for a second policy to judge.
        in_use.truncate(if folder.files.is_empty() { 1 } else { usize::MAX });
        let projects = parallel::map(&in_use, |(policies, tree)| {
            self.project(site, folder, policies.clone(), Surroundings { repository: tree.cloned(), ..around.clone() })
        });
        Analysis { projects }
    }

    /// Each policy that governs a project, with the first repository that it governs. Never empty.
    pub fn policies_in_use(self) -> Vec<(Policies, Option<&'s Arc<Tree>>)> {
        let mut seen = HashSet::default();
        let by_site = self.workspace.sites.iter().map(|site| (self.policies.for_site(site), Some(&site.tree)));
        let mut in_use: Vec<_> = by_site
            .filter(|(policies, _)| policies.repository.as_ref().is_some_and(|own| seen.insert(Arc::as_ptr(own))))
            .collect();
        if in_use.is_empty() {
            in_use.push((self.policies.named.clone(), self.workspace.sites.first().map(|site| &site.tree)));
        }
        in_use
    }

    fn project(self, site: &Arc<Site>, folder: &Arc<Folder>, policies: Policies, around: Surroundings) -> Arc<Project> {
        let around = Surroundings { advisories: self.policies.advisories, ..around };
        Project::new(site, Arc::clone(folder), policies, self.targets, self.workspace.system.today, around)
    }
}

/// The one project that defines servers or, where none does, the one that has any files.
fn only_project(traces: &[Trace]) -> Option<Arc<Project>> {
    let with_files = traces.iter().flat_map(|trace| &trace.projects).filter(|project| !project.files().is_empty());
    let (with_servers, without): (Vec<_>, Vec<_>) = with_files.partition(|project| project.servers().next().is_some());
    match (&with_servers[..], &without[..]) {
        ([only], _) | ([], [only]) => Some(Arc::clone(only)),
        _ => None,
    }
}
