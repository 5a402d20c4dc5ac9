//! A folder, git's index or a commit. Each answers the same questions, lazily.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::snapshot::Snapshot;
use super::{Buffers, MAX_FILE_SIZE, folder, git, ignore, is_absent, outside};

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
pub enum FileType {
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
    buffers: Buffers,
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
    fn new(root: &Path, is_repository: bool, store: Store, buffers: Buffers) -> Self {
        Self { root: root.to_owned(), is_repository, store, buffers, ignore_files: Default::default() }
    }

    pub fn folder(root: &Path, is_repository: bool, buffers: &Buffers) -> Self {
        Self::new(root, is_repository, Store::Folder { index: OnceLock::new() }, buffers.clone())
    }

    pub fn home(root: &Path, buffers: &Buffers) -> Self {
        Self::new(root, false, Store::Home, buffers.clone())
    }

    /// Buffers stand in for files of the working tree only.
    pub fn repository(root: &Path, origin: &Origin, buffers: &Buffers) -> io::Result<Self> {
        let snapshot = match origin {
            Origin::WorkingTree => return Ok(Self::folder(root, true, buffers)),
            Origin::Index => Snapshot::of_index(root)?,
            Origin::Commit(revision) => Snapshot::of_commit(root, revision)?,
        };
        Ok(Self::new(root, true, Store::Git(snapshot), Buffers::default()))
    }

    /// Whether the last commit has this file with other contents. It costs one short run of git.
    pub fn differs_from_head(&self, path: &Path) -> bool {
        let name = self.relative(path).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let committed = git::output(&self.root, &["cat-file", "blob", &format!("HEAD:{name}")]);
        committed.is_ok_and(|committed| self.read(path).is_ok_and(|own| own != committed))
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
        if let Some(unsaved) = self.buffers.read(path) {
            return Ok(unsaved);
        }
        match &self.store {
            Store::Home => folder::read_file(path, MAX_USER_FILE_SIZE),
            Store::Folder { .. } => {
                let real = self.resolve(path)?;
                self.buffers.read(&real).map_or_else(|| folder::read_file(&real, MAX_FILE_SIZE), Ok)
            }
            Store::Git(snapshot) => snapshot.read(self.relative(path).ok_or_else(outside)?),
        }
    }

    /// As [`Tree::read`], for what a listing has shown to be a regular file with no link on the way.
    pub fn read_plain(&self, path: &Path) -> io::Result<Vec<u8>> {
        match &self.store {
            Store::Folder { .. } if !self.buffers.has(path) => folder::read_plain_file(path, MAX_FILE_SIZE),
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
            _ => self.buffers.has(path) || !matches!(path.symlink_metadata(), Err(error) if is_absent(&error)),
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

    pub fn list(&self, folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
        match &self.store {
            Store::Git(snapshot) => snapshot.list(self.relative(folder).ok_or_else(outside)?, each),
            _ => self.buffers.list(folder, each),
        }
    }
}
