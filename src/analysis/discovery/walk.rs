//! Searches a tree for projects. A folder's listing shows whether it is one, so nothing else is asked of most.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use super::listing::list;
use super::pending::{Pending, Search};
use super::routes::MARKERS;
use super::site::{Found, POLICY_FILE, STRAY_FOLDER, Site};
use crate::system::{Origin, System, Tree, is_absent};

/// Searched only for what git tracks in them.
const DEPENDENCIES: &[&str] = &[
    "node_modules", "bower_components", "jspm_packages", ".yarn", ".pnpm-store", ".venv", "site-packages",
    "__pycache__", ".tox",
];
/// Go, Composer and Bundler keep dependencies below this, but it may also be one application's name.
const VENDOR: &str = "vendor";
/// Where a client keeps its agents' copies of the project, in its own folder.
const WORKTREES: &str = "worktrees";
/// Threads cost more than they save on fewer folders than this.
const SERIAL_FOLDERS: usize = 64;
/// Compiling ignore rules costs more than listing this many folders, so none is skipped as ignored until then.
const UNPRUNED_FOLDERS: usize = 256;

pub(super) struct Walker<'w> {
    pub origin: &'w Origin,
    pub system: &'w System,
    pub sites: Mutex<Vec<Site>>,
}

impl Walker<'_> {
    /// Goes down from the tree's root, so that a folder means the same wherever a search starts.
    pub fn approach(&self, tree: &Arc<Tree>, folder: &Path) -> Pending {
        let mut visit = Pending::at_root(Arc::clone(tree), folder);
        for name in tree.relative(folder).into_iter().flatten() {
            match list(tree, &visit.folder) {
                Ok(listing) => drop(visit.survey(&listing)),
                // A folder may be open to those who know a name in it.
                Err(_) => {
                    let policy = Some(visit.folder.join(POLICY_FILE)).filter(|policy| tree.exists(policy));
                    visit.policy = visit.policy.or(policy.map(Arc::from));
                }
            }
            visit.folder.push(name);
        }
        visit
    }

    /// The site at this folder, without recording it.
    pub fn preview(&self, visit: &Pending) -> Option<Site> {
        list(&visit.search.tree, &visit.folder).ok().map(|listing| visit.clone().survey(&listing))
    }

    pub fn walk(&self, mut pending: Vec<Pending>) {
        for _ in 0..SERIAL_FOLDERS {
            let Some(visit) = pending.pop() else { return };
            pending.extend(self.visit(visit, true));
            // Each repository of a fleet costs processes, which are worth running side by side.
            if pending.len() > SERIAL_FOLDERS
                || (*self.origin != Origin::WorkingTree && pending.iter().any(|v| !v.search.tree.is_repository))
            {
                break;
            }
        }
        rayon::scope(|scope| self.spawn(scope, pending));
    }

    fn spawn<'s>(&'s self, scope: &rayon::Scope<'s>, visits: Vec<Pending>) {
        for visit in visits {
            scope.spawn(move |scope| self.spawn(scope, self.visit(visit, true)));
        }
    }

    /// Records the folder if it is a site, and returns what to search next.
    pub fn visit(&self, mut visit: Pending, descends: bool) -> Vec<Pending> {
        let search = Arc::clone(&visit.search);
        let tree = &search.tree;
        if tree.is_repository && search.listed.fetch_add(1, Ordering::Relaxed) > UNPRUNED_FOLDERS && visit.is_private()
        {
            return Vec::new();
        }
        let mut listing = match list(tree, &visit.folder) {
            Ok(listing) => listing,
            Err(error) if is_absent(&error) => return Vec::new(),
            Err(error) => return self.fail(&visit, error),
        };
        let is_bare = listing.bare_signs == 3 && !tree.is_repository;
        let is_other = (listing.has_git || is_bare) && !(tree.is_repository && visit.folder == tree.root);
        if is_other && !visit.belongs_to_outer_repository() {
            return self.enter_repository(&visit, is_bare);
        }
        visit.is_in_submodule |=
            (listing.has_git || !tree.is_on_disk()) && visit.policy.is_some() && tree.has_submodule(&visit.folder);
        let is_start = visit.folder == search.start;
        if is_start || !listing.markers.is_empty() || !listing.policies.is_empty() || visit.is_listed_plugin() {
            let site = visit.survey(&listing);
            if site.has_plain_cursor_folder && !visit.step(site.root.join(STRAY_FOLDER)).is_listed_plugin() {
                listing.subfolders.retain(|folder| !folder.ends_with(STRAY_FOLDER));
            }
            let is_in_scope = tree.is_repository || *self.origin == Origin::WorkingTree;
            let is_notable = is_start || !site.is_empty() || !listing.policies.is_empty();
            if is_in_scope && is_notable && !(tree.is_repository && visit.is_private()) {
                self.record_project(site);
            }
        }
        if descends { self.below(&visit, listing.subfolders) } else { Vec::new() }
    }

    fn below(&self, visit: &Pending, subfolders: Vec<PathBuf>) -> Vec<Pending> {
        let Search { tree, start, .. } = &*visit.search;
        let holds_dependencies = visit.is_dependency || (visit.folder.ends_with(VENDOR) && visit.folder != *start);
        // In the home folder, a client's folder holds its caches and installed plugins.
        let is_home = self.system.home.as_ref() == Some(&visit.folder);
        let is_clients = || visit.folder.file_name().is_some_and(|name| MARKERS.has(name));
        let next = subfolders.into_iter().filter_map(|folder| {
            let name = folder.file_name()?;
            let is_copy = (is_home && MARKERS.has(name)) || (name == WORKTREES && is_clients());
            let is_dependency = holds_dependencies || is_copy || DEPENDENCIES.iter().any(|it| name == *it);
            let is_clone = || !tree.is_repository && !is_copy && !holds_dependencies && folder.join(".git").exists();
            (!is_dependency || tree.tracks(&folder) || is_clone())
                .then(|| Pending { is_dependency, ..visit.step(folder) })
        });
        next.collect()
    }

    fn record_project(&self, mut site: Site) {
        // In the home folder most of these are the user's files, unless it is a checkout that has them.
        if self.system.home.as_ref() == Some(&site.root) {
            let is_users = |found: &Found| found.kind.user_paths().next().is_some() || found.kind.is_stray();
            site.files.retain(|found| !is_users(found) || site.tree.tracks(&found.path));
        }
        site.sort();
        self.record(site);
    }

    fn enter_repository(&self, visit: &Pending, is_bare: bool) -> Vec<Pending> {
        if visit.search.tree.is_repository && visit.is_private() {
            return Vec::new();
        }
        if is_bare && !matches!(self.origin, Origin::Commit(_)) {
            return self.fail(visit, io::Error::other("it is a bare repository; read it with `--rev HEAD`"));
        }
        let tree = match Tree::repository(&visit.folder, self.origin, &self.system.buffers) {
            Ok(tree) => Arc::new(tree),
            Err(error) => return self.fail(visit, error),
        };
        let outer = visit.outer.clone();
        let next = self.visit(Pending { outer, ..Pending::at_root(Arc::clone(&tree), &visit.folder) }, true);
        tree.release();
        next
    }

    fn fail(&self, visit: &Pending, error: io::Error) -> Vec<Pending> {
        if !visit.is_private() && visit.owner_of(&visit.folder).is_none() {
            self.record(Site { failures: vec![(visit.folder.clone(), error)], ..visit.site() });
        }
        Vec::new()
    }

    fn record(&self, site: Site) {
        self.sites.lock().unwrap_or_else(PoisonError::into_inner).push(site);
    }
}
