//! Where bytes come from: a folder, git's index or a commit. Each answers the same questions, lazily.

mod folder;
mod git;
mod ignore;
mod snapshot;

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

pub use folder::{read_file, read_up_to};
use snapshot::Snapshot;

/// Far above real use: the largest public `mcp.json` that we measured has 5 KB.
pub const MAX_FILE_SIZE: u64 = 8 << 20;
/// `~/.claude.json` also holds a history, and grows.
const MAX_USER_FILE_SIZE: u64 = 64 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    WorkingTree,
    Index,
    Commit(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// A FIFO, a device or a submodule.
    Other,
}

/// A repository, or outside git a folder. Paths given to it are absolute.
pub struct Tree {
    pub root: PathBuf,
    pub is_repository: bool,
    store: Store,
    ignore_files: ignore::IgnoreFiles,
}

enum Store {
    /// The index is read only if someone asks what git tracks.
    Folder {
        index: OnceLock<io::Result<Snapshot>>,
    },
    /// As `Folder`, but a link may lead anywhere: dotfiles often do.
    Home,
    Git(Snapshot),
}

impl Tree {
    fn new(root: &Path, is_repository: bool, store: Store) -> Self {
        Self { root: root.to_owned(), is_repository, store, ignore_files: Default::default() }
    }

    pub fn folder(root: &Path, is_repository: bool) -> Self {
        Self::new(root, is_repository, Store::Folder { index: OnceLock::new() })
    }

    pub fn home(root: &Path) -> Self {
        Self::new(root, false, Store::Home)
    }

    pub fn repository(root: &Path, origin: &Origin) -> io::Result<Self> {
        Ok(match origin {
            Origin::WorkingTree => Self::folder(root, true),
            Origin::Index => Self::new(root, true, Store::Git(Snapshot::of_index(root)?)),
            Origin::Commit(revision) => Self::new(root, true, Store::Git(Snapshot::of_commit(root, revision)?)),
        })
    }

    /// Whether the repository at `root` has no commit yet.
    pub fn is_unborn(root: &Path) -> bool {
        git::output(root, &["symbolic-ref", "-q", "HEAD"]).is_ok()
            && git::output(root, &["rev-parse", "--verify", "-q", "HEAD"]).is_err()
    }

    /// The repository's name, as `repos` in a policy means it: its folder's.
    pub fn name(&self) -> &str {
        let name = self.root.file_name().and_then(OsStr::to_str).unwrap_or_default();
        name.strip_suffix(".git").unwrap_or(name)
    }

    pub fn relative<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(&self.root).ok()
    }

    /// Follows links, but never out of the tree.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match &self.store {
            Store::Home => folder::read_file(path, MAX_USER_FILE_SIZE),
            Store::Folder { .. } => folder::read_file(&self.resolve(path)?, MAX_FILE_SIZE),
            Store::Git(snapshot) => snapshot.read(self.relative(path).ok_or_else(outside)?),
        }
    }

    /// As [`Tree::read`], for what a listing has shown to be a regular file with no link on the way.
    pub fn read_plain(&self, path: &Path) -> io::Result<Vec<u8>> {
        match &self.store {
            Store::Folder { .. } => folder::read_plain_file(path, MAX_FILE_SIZE),
            _ => self.read(path),
        }
    }

    /// The path with its links followed.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        match &self.store {
            Store::Home => dunce::canonicalize(path),
            Store::Folder { .. } => {
                Some(dunce::canonicalize(path)?).filter(|real| real.starts_with(&self.root)).ok_or_else(outside)
            }
            Store::Git(snapshot) => Ok(self.root.join(snapshot.resolve(self.relative(path).ok_or_else(outside)?)?)),
        }
    }

    pub fn exists(&self, path: &Path) -> bool {
        match &self.store {
            Store::Git(snapshot) => self.relative(path).is_some_and(|path| snapshot.exists(path)),
            _ => !matches!(path.symlink_metadata(), Err(error) if is_absent(&error)),
        }
    }

    /// By the repository's own ignore files; a person's global one never changes a verdict.
    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        !matches!(self.store, Store::Home) && self.ignore_files.matches(self, path, is_folder)
    }

    /// Whether git has this file, or any file in this folder, or would add it.
    pub fn is_shared(&self, path: &Path, is_folder: bool) -> bool {
        match &self.store {
            Store::Home => false,
            Store::Git(_) => true,
            Store::Folder { .. } if !self.is_ignored(path, is_folder) => true,
            Store::Folder { .. } if !self.is_repository => false,
            Store::Folder { index } => match index.get_or_init(|| Snapshot::of_index(&self.root)) {
                Ok(index) => self.relative(path).is_some_and(|path| index.lists(path)),
                // Without git's word, an ignored file may still be tracked.
                Err(_) => !is_folder,
            },
        }
    }

    /// Ends any process that reads for this tree, so that a scan of many keeps few alive.
    pub fn release(&self) {
        if let Store::Git(snapshot) = &self.store {
            snapshot.release();
        }
    }

    pub fn is_on_disk(&self) -> bool {
        !matches!(self.store, Store::Git(_))
    }

    pub fn list(&self, folder: &Path, each: &mut dyn FnMut(&OsStr, EntryKind)) -> io::Result<()> {
        match &self.store {
            Store::Git(snapshot) => snapshot.list(self.relative(folder).ok_or_else(outside)?, each),
            _ => folder::list(folder, each),
        }
    }
}

pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// `base` joined with a path from a configuration, whichever slashes it uses, and with `..` worked out.
pub fn join(base: &Path, written: &str) -> PathBuf {
    let mut path = base.to_owned();
    for part in written.split(['/', '\\']) {
        match Path::new(part).components().next() {
            Some(Component::ParentDir) => drop(path.pop()),
            Some(Component::Normal(_)) => path.push(part),
            _ => {}
        }
    }
    path
}

fn outside() -> io::Error {
    io::Error::other("it is a link that leads outside the repository")
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than {} MiB", limit >> 20))
}
