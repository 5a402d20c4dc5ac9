//! Searches a tree for projects. A folder's listing shows whether it is one, so nothing else is asked of most.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::routes::MARKERS;
use super::site::{POLICY_FILE, STRAY_POLICY_FILES, Scope, Site};
use crate::system::{FileType, Origin, System, Tree, is_absent};

const NEVER_SEARCHED: &[&str] = &[
    ".git", ".hg", ".svn", "node_modules", "bower_components", "jspm_packages", ".yarn", ".pnpm-store", ".venv",
    "site-packages", "__pycache__", ".tox",
];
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
pub(super) struct Pending {
    folder: PathBuf,
    search: Arc<Search>,
    policy: Option<Arc<Path>>,
}

/// The search of one tree.
struct Search {
    tree: Arc<Tree>,
    start: PathBuf,
    listed: AtomicUsize,
}

#[derive(Default)]
struct Listing {
    subfolders: Vec<PathBuf>,
    markers: Vec<(OsString, FileType)>,
    policies: Vec<&'static str>,
    has_git: bool,
    /// How many of `HEAD`, `objects` and `refs` there are.
    bare_signs: usize,
}

impl Pending {
    pub fn start(tree: Arc<Tree>, folder: &Path, policy: Option<Arc<Path>>) -> Self {
        let search = Search { tree, start: folder.to_owned(), listed: AtomicUsize::new(0) };
        Self { folder: folder.to_owned(), search: Arc::new(search), policy }
    }

    /// Ignored, with nothing in it tracked. A folder that was asked for by name is never passed over.
    fn is_private(&self) -> bool {
        let Search { tree, start, .. } = &*self.search;
        self.folder != *start && !tree.is_shared(&self.folder, true) && !tree.is_ignored(start, true)
    }

    fn site(&self) -> Site {
        Site::new(&self.search.tree, &self.folder, Scope::Project, self.policy.clone())
    }
}

impl Walker<'_> {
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
        if (listing.has_git || is_bare) && !(tree.is_repository && visit.folder == tree.root) {
            return self.enter_repository(&visit, is_bare);
        }
        let has_policy = listing.policies.contains(&POLICY_FILE);
        let is_topmost_policy = has_policy && visit.policy.is_none();
        if is_topmost_policy {
            visit.policy = Some(visit.folder.join(POLICY_FILE).into());
        }
        let is_in_scope = tree.is_repository || *self.origin == Origin::WorkingTree;
        if is_in_scope && (visit.folder == search.start || !listing.markers.is_empty() || !listing.policies.is_empty())
        {
            self.record_project(&visit, &listing, is_topmost_policy);
        }
        // Go, Composer and Bundler keep dependencies in `vendor`, which may also be one application's name.
        let is_vendored = visit.folder != search.start && visit.folder.ends_with("vendor");
        let subfolders = listing.subfolders.into_iter().filter(|_| descends && !is_vendored);
        subfolders.map(|folder| Pending { folder, search: Arc::clone(&search), policy: visit.policy.clone() }).collect()
    }

    fn record_project(&self, visit: &Pending, listing: &Listing, has_topmost_policy: bool) {
        let mut site = visit.site();
        let strays = listing.policies.iter().filter(|name| **name != POLICY_FILE || !has_topmost_policy);
        site.stray_policies = strays.map(|name| visit.folder.join(name)).collect();
        listing.markers.iter().for_each(|(name, entry)| site.add_marked(name, *entry));
        // In the home folder, most of these are the user's files.
        if self.system.home.as_ref() == Some(&visit.folder) {
            site.files.retain(|found| found.kind.spec.user.is_none() && !found.kind.is_stray());
        }
        site.sort();
        if !(site.tree.is_repository && visit.is_private()) {
            self.record(site);
        }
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
        let next = self.visit(Pending::start(Arc::clone(&tree), &visit.folder, None), true);
        tree.release();
        next
    }

    fn fail(&self, visit: &Pending, error: io::Error) -> Vec<Pending> {
        if !visit.is_private() {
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
            return listing.markers.push((name.to_owned(), entry));
        }
        match name.as_encoded_bytes() {
            b".git" => listing.has_git = on_disk,
            b"HEAD" | b"objects" | b"refs" if on_disk => listing.bare_signs += 1,
            bytes if bytes.ends_with(b".toml") => {
                listing.policies.extend(STRAY_POLICY_FILES.into_iter().chain([POLICY_FILE]).find(|p| name == *p))
            }
            _ => {}
        }
        if entry == FileType::Folder && !NEVER_SEARCHED.iter().any(|skipped| name == *skipped) {
            listing.subfolders.push(folder.join(name));
        }
    })?;
    Ok(listing)
}
