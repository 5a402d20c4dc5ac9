//! A folder that the search has reached, and what the folders above it have settled about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use foldhash::{HashMap, HashSet};

use super::listing::Listing;
use super::plugins::{self, Plugin};
use super::routes::MARKERS;
use super::site::{POLICY_FILE, Scope, Site};
use crate::system::Tree;

/// A folder that is yet to be listed.
#[derive(Clone)]
pub(super) struct Pending {
    pub folder: PathBuf,
    pub search: Arc<Search>,
    pub policy: Option<Arc<Path>>,
    pub outer: Option<Arc<Outer>>,
    pub is_dependency: bool,
    pub is_in_submodule: bool,
}

/// The search of one tree.
pub(super) struct Search {
    pub tree: Arc<Tree>,
    pub start: PathBuf,
    pub listed: AtomicUsize,
}

/// What a site has settled about the folders below it.
pub(super) struct Outer {
    root: PathBuf,
    /// Its files. `.cursor/mcp.json` is not also the `mcp.json` of a project named `.cursor`.
    taken: HashSet<PathBuf>,
    plugins: HashMap<PathBuf, Vec<Plugin>>,
    next: Option<Arc<Outer>>,
}

impl Drop for Search {
    /// Reading a manifest from git starts a process, and a fleet would keep one for each repository.
    fn drop(&mut self) {
        self.tree.release();
    }
}

impl Pending {
    pub fn at_root(tree: Arc<Tree>, start: &Path) -> Self {
        let folder = tree.root.clone();
        let search = Arc::new(Search { tree, start: start.to_owned(), listed: AtomicUsize::new(0) });
        Self { folder, search, policy: None, outer: None, is_dependency: false, is_in_submodule: false }
    }

    pub fn step(&self, folder: PathBuf) -> Self {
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

    pub fn is_listed_plugin(&self) -> bool {
        self.outer_sites().any(|outer| !outer.plugins.is_empty() && outer.plugins.contains_key(&self.folder))
    }

    fn outer_sites(&self) -> impl Iterator<Item = &Outer> {
        std::iter::successors(self.outer.as_deref(), |outer| outer.next.as_deref())
    }

    /// Ignored, with nothing in it tracked. A folder that was asked for by name is never passed over.
    pub fn is_private(&self) -> bool {
        let Search { tree, start, .. } = &*self.search;
        self.folder != *start && !tree.is_shared(&self.folder, true) && !tree.is_ignored(start, true)
    }

    pub fn site(&self) -> Site {
        Site::new(&self.search.tree, &self.folder, Scope::Project, self.policy.clone())
    }

    /// What the listing shows to be here. It also takes note of what that means for the folders below.
    pub fn survey(&mut self, listing: &Listing) -> Site {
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
        (site.may_have_lock, site.may_have_dotenv) = (listing.has_lock, listing.has_dotenv);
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
