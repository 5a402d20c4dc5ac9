//! A folder that holds configuration, and which files those are.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::routes::{self, MARKERS, Route};
use crate::clients::{FileKind, FileRole};
use crate::system::{FileType, System, Tree, is_absent};

pub const POLICY_FILE: &str = "mcpolicy.toml";
/// Names under which a policy is saved by mistake.
pub(super) const STRAY_POLICY_FILES: [&str; 2] = ["policy.toml", ".mcpolicy.toml"];

const STRAY_FOLDER: &str = ".cursor";
const MAX_STRAY_DEPTH: usize = 4;
/// A plugin's `mcp.json` is read where it lies.
const NO_STRAYS: [&str; 2] = ["plugins", "node_modules"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
}

impl Scope {
    /// Where a file of this kind may lie, below a project's folder or the home folder.
    pub fn paths_of(self, kind: FileKind) -> impl Iterator<Item = &'static str> {
        let in_project = kind.project_paths().filter(move |_| self == Self::Project);
        in_project.chain(kind.user_paths().filter(move |_| self == Self::User))
    }

    /// A path as reports give it.
    pub fn name(self, path: &Path, system: &System) -> String {
        match self {
            Self::Project => system.name(path),
            Self::User => system.name_in_home(path),
        }
    }
}

pub struct Found {
    pub path: PathBuf,
    pub kind: FileKind,
    /// A regular file, reached through no link.
    pub is_plain: bool,
}

/// A project, the home folder, or the root of a repository.
pub struct Site {
    pub tree: Arc<Tree>,
    pub root: PathBuf,
    pub scope: Scope,
    pub files: Vec<Found>,
    /// The topmost policy between this folder and the tree's root.
    pub policy: Option<Arc<Path>>,
    /// Files here that may be a policy, and are not that one.
    pub stray_policies: Vec<PathBuf>,
    /// Folders and repositories here that could not be read.
    pub failures: Vec<(PathBuf, io::Error)>,
}

impl Site {
    pub fn read(&self, found: &Found) -> io::Result<Vec<u8>> {
        if found.is_plain { self.tree.read_plain(&found.path) } else { self.tree.read(&found.path) }
    }

    pub(super) fn new(tree: &Arc<Tree>, root: &Path, scope: Scope, policy: Option<Arc<Path>>) -> Self {
        let (files, stray_policies, failures) = Default::default();
        Self { tree: Arc::clone(tree), root: root.to_owned(), scope, files, policy, stray_policies, failures }
    }

    pub(super) fn of_home(home: &Path, system: &System) -> Self {
        let mut site = Self::new(&Arc::new(Tree::home(home, &system.buffers)), home, Scope::User, None);
        let (in_cursor, elsewhere): (Vec<_>, Vec<_>) = routes::from_home().partition(|it| it.name == STRAY_FOLDER);
        site.follow(&in_cursor, home.join(STRAY_FOLDER), FileType::Folder, false);
        elsewhere.into_iter().for_each(|route| site.look_up(route, home));
        site.sort();
        site
    }

    /// Lists a folder only for a wildcard, since those of a home folder can be large.
    fn look_up(&mut self, route: Route, folder: &Path) {
        if route.name.starts_with('*') {
            return self.add_folder(&[route], folder, false, 0);
        }
        let path = folder.join(route.name);
        match route.onward() {
            Some(onward) => self.look_up(onward, &path),
            None if self.tree.exists(&path) => self.files.push(Found { path, kind: route.kind, is_plain: false }),
            None => {}
        }
    }

    /// Adds what a marker in this folder's listing leads to.
    pub(super) fn add_marked(&mut self, name: &OsStr, entry: FileType) {
        self.follow(&MARKERS.routes, self.root.join(name), entry, true);
    }

    /// Adds what the routes that take this path's last name lead to. `is_plain` is about the way there.
    fn follow(&mut self, routes: &[Route], path: PathBuf, entry: FileType, is_plain: bool) {
        let name = path.file_name().unwrap_or_default();
        let taken = || routes.iter().filter(|route| route.accepts(name));
        if let Some(kind) = taken().find(|route| route.onward().is_none()).map(|route| route.kind) {
            return self.files.push(Found { path, kind, is_plain: is_plain && entry == FileType::File });
        }
        let onward: Vec<_> = taken().filter_map(Route::onward).collect();
        let stray_depth = match self.scope {
            _ if !name.eq_ignore_ascii_case(STRAY_FOLDER) => 0,
            Scope::Project => MAX_STRAY_DEPTH,
            Scope::User => 1,
        };
        match entry {
            FileType::Folder => self.add_folder(&onward, &path, is_plain, stray_depth),
            FileType::Link => match self.tree.resolve(&path) {
                Err(error) if is_absent(&error) => self.failures.push((path, error)),
                _ => self.add_folder(&onward, &path, false, stray_depth),
            },
            FileType::Other if !self.tree.is_on_disk() => {
                self.failures
                    .push((path, io::Error::other("it is a submodule; check it on its own, and exclude it here")));
            }
            FileType::File | FileType::Other => {}
        }
    }

    /// Whether it has a file whose whole job is to define servers.
    pub fn has_servers(&self) -> bool {
        self.files.iter().any(|found| matches!(found.kind.spec.role, FileRole::Servers(_)) && !found.kind.spec.is_mixed)
    }

    pub(super) fn sort(&mut self) {
        self.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }

    fn add_folder(&mut self, routes: &[Route], folder: &Path, is_plain: bool, stray_depth: usize) {
        if let Err(error) = self.add_entries(routes, folder, is_plain, stray_depth)
            && !is_absent(&error)
        {
            self.failures.push((folder.to_owned(), error));
        }
    }

    fn add_entries(&mut self, routes: &[Route], folder: &Path, is_plain: bool, stray_depth: usize) -> io::Result<()> {
        Arc::clone(&self.tree).list(folder, &mut |name, entry| {
            let is_json = || Path::new(name).extension().is_some_and(|end| end == "json" || end == "jsonc");
            if name == POLICY_FILE && self.scope == Scope::Project {
                self.stray_policies.push(folder.join(name));
            } else if routes.iter().any(|route| route.accepts(name)) {
                self.follow(routes, folder.join(name), entry, is_plain);
            } else if stray_depth > 0 && entry == FileType::File && is_json() {
                self.files.push(Found { path: folder.join(name), kind: FileKind::STRAY, is_plain });
            } else if stray_depth > 1 && entry == FileType::Folder && !NO_STRAYS.iter().any(|other| name == *other) {
                // No client reads these folders, so one that cannot be listed hides nothing that runs.
                let _ = self.add_entries(&[], &folder.join(name), is_plain, stray_depth - 1);
            }
        })
    }
}
