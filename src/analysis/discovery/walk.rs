//! Searches a tree for projects. A folder's listing shows whether it is one, so nothing else is asked of most.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::plugins::{self, Plugin};
use super::routes::MARKERS;
use super::site::{Found, POLICY_FILE, Scope, Site, is_policy_name};
use crate::system::{FileType, Origin, System, Tree, is_absent};

const NEVER_SEARCHED: &[&str] = &[".git", ".hg", ".svn"];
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

/// A folder that is yet to be listed.
#[derive(Clone)]
pub(super) struct Pending {
    folder: PathBuf,
    search: Arc<Search>,
    policy: Option<Arc<Path>>,
    outer: Option<Arc<Outer>>,
    is_dependency: bool,
    is_in_submodule: bool,
}

/// The search of one tree.
struct Search {
    tree: Arc<Tree>,
    start: PathBuf,
    listed: AtomicUsize,
}

/// What a site has settled about the folders below it.
struct Outer {
    root: PathBuf,
    /// Its files. `.cursor/mcp.json` is not also the `mcp.json` of a project named `.cursor`.
    taken: HashSet<PathBuf>,
    plugins: HashMap<PathBuf, Vec<Plugin>>,
    next: Option<Arc<Outer>>,
}

#[derive(Default)]
struct Listing {
    subfolders: Vec<PathBuf>,
    markers: Vec<(OsString, FileType)>,
    policies: Vec<OsString>,
    has_git: bool,
    /// How many of `HEAD`, `objects` and `refs` there are.
    bare_signs: usize,
}

impl Drop for Search {
    /// Reading a manifest from git starts a process, and a fleet would keep one for each repository.
    fn drop(&mut self) {
        self.tree.release();
    }
}

impl Pending {
    fn at_root(tree: Arc<Tree>, start: &Path) -> Self {
        let folder = tree.root.clone();
        let search = Arc::new(Search { tree, start: start.to_owned(), listed: AtomicUsize::new(0) });
        Self { folder, search, policy: None, outer: None, is_dependency: false, is_in_submodule: false }
    }

    fn step(&self, folder: PathBuf) -> Self {
        let (search, policy, outer) = (Arc::clone(&self.search), self.policy.clone(), self.outer.clone());
        Self { folder, search, policy, outer, ..*self }
    }

    pub fn policy(&self) -> Option<Arc<Path>> {
        self.policy.clone()
    }

    /// The folder of the site above that has this file.
    pub fn owner_of(&self, path: &Path) -> Option<&Path> {
        self.outer_sites().find(|outer| outer.taken.contains(path)).map(|outer| &*outer.root)
    }

    /// For a folder that has a `.git`. What the outer repository tracks stays its own. So does a submodule that its
    /// policy governs, or that is a client's folder.
    pub fn belongs_to_outer_repository(&self) -> bool {
        let tree = &self.search.tree;
        match tree.has_submodule(&self.folder) {
            true => self.policy.is_some() || self.folder.file_name().is_some_and(|name| MARKERS.has(name)),
            false => tree.is_repository && tree.tracks(&self.folder),
        }
    }

    fn is_listed_plugin(&self) -> bool {
        self.outer_sites().any(|outer| !outer.plugins.is_empty() && outer.plugins.contains_key(&self.folder))
    }

    fn outer_sites(&self) -> impl Iterator<Item = &Outer> {
        std::iter::successors(self.outer.as_deref(), |outer| outer.next.as_deref())
    }

    /// Ignored, with nothing in it tracked. A folder that was asked for by name is never passed over.
    fn is_private(&self) -> bool {
        let Search { tree, start, .. } = &*self.search;
        self.folder != *start && !tree.is_shared(&self.folder, true) && !tree.is_ignored(start, true)
    }

    fn site(&self) -> Site {
        Site::new(&self.search.tree, &self.folder, Scope::Project, self.policy.clone())
    }

    /// What the listing shows to be here. It also takes note of what that means for the folders below.
    fn survey(&mut self, listing: &Listing) -> Site {
        let mut stray_policies: Vec<_> = listing.policies.iter().map(|name| self.folder.join(name)).collect();
        stray_policies.retain(|path| self.owner_of(path).is_none());
        if self.policy.is_none() {
            // macOS and Windows would open it in any case.
            let is_policy =
                |path: &PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(POLICY_FILE));
            let exact = stray_policies.iter().position(|path| path.ends_with(POLICY_FILE));
            let found = exact.or_else(|| stray_policies.iter().position(is_policy));
            self.policy = found.map(|index| stray_policies.remove(index).into());
        }
        let mut site = self.site();
        site.stray_policies = stray_policies;
        listing.markers.iter().for_each(|(name, entry)| site.add_marked(name, *entry));
        site.files.retain(|found| self.owner_of(&found.path).is_none());
        let listed = self.outer_sites().filter_map(|outer| outer.plugins.get(&self.folder)).flatten();
        let mut plugins = HashMap::<_, Vec<_>>::default();
        for plugin in plugins::resolve(&mut site, listed) {
            plugins.entry(plugin.folder.clone()).or_default().push(plugin);
        }
        let files = site.files.iter().map(|found| &found.path);
        let paths =
            files.chain(&site.stray_policies).chain(&site.passed_over).chain(site.failures.iter().map(|it| &it.0));
        let taken: HashSet<_> = paths.cloned().collect();
        if !taken.is_empty() || !plugins.is_empty() {
            self.outer = Some(Arc::new(Outer { root: self.folder.clone(), taken, plugins, next: self.outer.take() }));
        }
        // A submodule's own policy is for its own checkouts.
        site.stray_policies.retain(|_| !self.is_in_submodule);
        site
    }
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
        let listing = match list(tree, &visit.folder) {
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

fn list(tree: &Tree, folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::default();
    let (on_disk, markers) = (tree.is_on_disk(), &*MARKERS);
    tree.list(folder, &mut |name: &OsStr, entry| {
        if markers.has(name) {
            listing.markers.push((name.to_owned(), entry));
        }
        match name.as_encoded_bytes() {
            b".git" => listing.has_git = on_disk,
            b"HEAD" | b"objects" | b"refs" if on_disk => listing.bare_signs += 1,
            [.., b'l' | b'L' | b't'] if is_policy_name(name) => listing.policies.push(name.to_owned()),
            _ => {}
        }
        if entry == FileType::Folder && !NEVER_SEARCHED.iter().any(|skipped| name == *skipped) {
            listing.subfolders.push(folder.join(name));
        }
    })?;
    Ok(listing)
}
