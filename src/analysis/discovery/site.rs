//! A folder that holds configuration, and which files those are.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::clients::{FileKind, FileRole};
use crate::system::{FileType, System, Tree, is_absent, join};

pub const POLICY_FILE: &str = "mcpolicy.toml";
/// Names under which a policy is saved by mistake.
pub(super) const STRAY_POLICY_FILES: [&str; 2] = ["policy.toml", ".mcpolicy.toml"];

const STRAY_FOLDER: &str = ".cursor";
const MAX_STRAY_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
}

impl Scope {
    /// Where a file of this kind may lie, below a project's folder or the home folder.
    pub fn paths_of(self, kind: FileKind) -> impl Iterator<Item = &'static str> {
        let in_project = kind.spec.project.filter(|_| self == Self::Project);
        in_project.into_iter().chain(kind.user_paths().filter(move |_| self == Self::User))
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

/// The first part of each project file's path: `.cursor`, `.mcp.json` and so on.
static MARKERS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut markers: Vec<_> = FileKind::all().filter_map(|kind| kind.spec.project?.split('/').next()).collect();
    markers.sort_unstable();
    markers.dedup();
    markers
});

/// In any case, since macOS and Windows open `.Cursor` for `.cursor`.
pub(super) fn marker(name: &OsStr) -> Option<&'static str> {
    name.as_encoded_bytes()
        .starts_with(b".")
        .then(|| MARKERS.iter().copied().find(|marker| name.eq_ignore_ascii_case(marker)))?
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
        site.add_folder(STRAY_FOLDER, home.join(STRAY_FOLDER), false);
        for kind in FileKind::all() {
            let paths = kind.user_paths().filter(|path| !path.starts_with(STRAY_FOLDER)).map(|path| join(home, path));
            let paths = paths.filter(|path| site.tree.exists(path));
            site.files.extend(paths.map(|path| Found { path, kind, is_plain: false }));
        }
        site.sort();
        site
    }

    /// Adds what a marker in this folder's listing leads to. `name` is its spelling there.
    pub(super) fn add_marked(&mut self, marker: &str, name: &OsStr, entry: FileType) {
        let path = self.root.join(name);
        match (FileKind::in_project(marker), entry) {
            (Some(kind), _) => self.files.push(Found { path, kind, is_plain: entry == FileType::File }),
            (None, FileType::Folder) => self.add_folder(marker, path, true),
            (None, FileType::Link) => match self.tree.resolve(&path) {
                Err(error) if is_absent(&error) => self.failures.push((path, error)),
                _ => self.add_folder(marker, path, false),
            },
            (None, FileType::Other) if !self.tree.is_on_disk() => {
                self.failures
                    .push((path, io::Error::other("it is a submodule; check it on its own, and exclude it here")));
            }
            (None, _) => {}
        }
    }

    /// Whether it has a file whose whole job is to define servers.
    pub fn has_servers(&self) -> bool {
        self.files.iter().any(|found| matches!(found.kind.spec.role, FileRole::Servers(_)) && !found.kind.spec.is_mixed)
    }

    pub(super) fn sort(&mut self) {
        self.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }

    fn add_folder(&mut self, name: &str, folder: PathBuf, is_plain: bool) {
        let scope = self.scope;
        let kind_of = |file: &OsStr| {
            let is_this = |path: &str| {
                path.strip_prefix(name)
                    .and_then(|rest| rest.strip_prefix('/'))
                    .is_some_and(|rest| file.eq_ignore_ascii_case(rest))
            };
            FileKind::all().find(|&kind| scope.paths_of(kind).any(is_this))
        };
        let stray_depth = match scope {
            _ if name != STRAY_FOLDER => 0,
            Scope::Project => MAX_STRAY_DEPTH,
            Scope::User => 1,
        };
        if let Err(error) = self.add_files(&folder, is_plain, &kind_of, stray_depth)
            && !is_absent(&error)
        {
            self.failures.push((folder, error));
        }
    }

    fn add_files(
        &mut self,
        folder: &Path,
        is_plain: bool,
        kind_of: &dyn Fn(&OsStr) -> Option<FileKind>,
        stray_depth: usize,
    ) -> io::Result<()> {
        let mut subfolders = Vec::new();
        self.tree.list(folder, &mut |name, entry| {
            let may_be_stray = stray_depth > 0
                && entry == FileType::File
                && Path::new(name).extension().is_some_and(|end| end == "json" || end == "jsonc");
            if name == POLICY_FILE && self.scope == Scope::Project {
                self.stray_policies.push(folder.join(name));
            }
            match kind_of(name).or(may_be_stray.then_some(FileKind::STRAY)) {
                Some(kind) => self.files.push(Found {
                    path: folder.join(name),
                    kind,
                    is_plain: is_plain && entry == FileType::File,
                }),
                // A plugin's `mcp.json` is read where it lies.
                None if stray_depth > 1 && entry == FileType::Folder && name != "plugins" && name != "node_modules" => {
                    subfolders.push(folder.join(name));
                }
                None => {}
            }
        })?;
        for subfolder in subfolders {
            // No client reads these folders, so one that cannot be listed hides nothing that runs.
            let _ = self.add_files(&subfolder, is_plain, &|_| None, stray_depth - 1);
        }
        Ok(())
    }
}
