//! A folder, git's index or a commit. Each answers the same questions, lazily.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::index::Index;
use super::snapshot::Snapshot;
use super::{Buffers, MAX_FILE_SIZE, folder, git, ignore, is_absent, not_checked_out, outside, repository};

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
    /// A FIFO, a socket or a device.
    Other,
}

/// A repository, or outside git a folder. Paths given to it are absolute.
pub struct Tree {
    pub root: PathBuf,
    pub is_repository: bool,
    name: OnceLock<String>,
    store: Store,
    buffers: Buffers,
    ignore_files: ignore::IgnoreFiles,
}

enum Store {
    Folder {
        /// Read only if someone asks what git tracks.
        index: OnceLock<io::Result<Index>>,
        /// What a sparse checkout leaves out. It is read from git, so that the verdict is a whole checkout's.
        skipped: Option<Snapshot>,
    },
    /// As `Folder`, but a link may lead anywhere: dotfiles often do.
    Home,
    Git(Snapshot),
}

impl Tree {
    fn new(root: &Path, is_repository: bool, store: Store, buffers: Buffers) -> Self {
        Self {
            root: root.to_owned(),
            is_repository,
            name: OnceLock::new(),
            store,
            buffers,
            ignore_files: Default::default(),
        }
    }

    pub fn folder(root: &Path, is_repository: bool, buffers: &Buffers) -> Self {
        Self::new(root, is_repository, Store::Folder { index: OnceLock::new(), skipped: None }, buffers.clone())
    }

    pub fn home(root: &Path, buffers: &Buffers) -> Self {
        Self::new(root, false, Store::Home, buffers.clone())
    }

    /// Buffers stand in for files of the working tree only.
    pub fn repository(root: &Path, origin: &Origin, buffers: &Buffers) -> io::Result<Self> {
        let snapshot = match origin {
            Origin::WorkingTree if Index::is_sparse(root) => {
                let store = Store::Folder { index: OnceLock::new(), skipped: Some(Snapshot::of_skipped(root)?) };
                return Ok(Self::new(root, true, store, buffers.clone()));
            }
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

    /// The repository's name, as `repos` in a policy means it.
    pub fn name(&self) -> &str {
        self.name.get_or_init(|| repository::name(&self.root))
    }

    pub fn relative<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(&self.root).ok()
    }

    /// This folder, then each one above it as far as the root.
    pub fn upwards_from<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        folder.ancestors().take_while(|above| above.starts_with(&self.root))
    }

    /// Follows links, but never out of the tree.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(unsaved) = self.buffers.read(path) {
            return Ok(unsaved);
        } else if let Some((skipped, path)) = self.left_out(path) {
            return skipped.read(path);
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
            Store::Folder { skipped: None, .. } if !self.buffers.has(path) => {
                folder::read_plain_file(path, MAX_FILE_SIZE)
            }
            _ => self.read(path),
        }
    }

    /// The path with its links followed.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        if let Some((skipped, path)) = self.left_out(path) {
            return Ok(self.root.join(skipped.resolve(path)?));
        }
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
            _ => self.buffers.has(path) || is_on_disk(path) || self.left_out(path).is_some(),
        }
    }

    /// Where git has a path that a sparse checkout leaves out.
    fn left_out<'p>(&self, path: &'p Path) -> Option<(&Snapshot, &'p Path)> {
        let Store::Folder { skipped: Some(skipped), .. } = &self.store else { return None };
        let relative = self.relative(path)?;
        let is_skipped = || skipped.resolve(relative).is_ok_and(|real| skipped.lists(&real) || real != relative);
        (!is_on_disk(path) && is_skipped()).then_some((skipped, relative))
    }

    fn index(&self) -> Option<&io::Result<Index>> {
        match &self.store {
            Store::Folder { index, .. } if self.is_repository => Some(index.get_or_init(|| Index::read(&self.root))),
            _ => None,
        }
    }

    /// Whether git has this file, or any file in this folder. Where the index cannot be read, it may have anything.
    pub fn tracks(&self, path: &Path) -> bool {
        match (self.index(), self.relative(path)) {
            (Some(Ok(index)), Some(path)) => index.tracks(path),
            (index, _) => index.is_some() || !self.is_on_disk(),
        }
    }

    /// Whether git has a link here. Where it cannot make one, as often on Windows, it writes the target into a file.
    pub fn tracks_link(&self, path: &Path) -> bool {
        matches!((self.index(), self.relative(path)), (Some(Ok(index)), Some(path)) if index.is_link(path))
    }

    pub fn has_submodule(&self, folder: &Path) -> bool {
        self.relative(folder).is_some_and(|folder| match &self.store {
            Store::Git(snapshot) => snapshot.is_submodule(folder),
            _ => matches!(self.index(), Some(Ok(index)) if index.is_submodule(folder)),
        })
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
            Store::Folder { .. } => !self.is_ignored(path, is_folder) || self.tracks(path),
        }
    }

    /// Ends any process that reads for this tree, so that a scan of many keeps few alive.
    pub fn release(&self) {
        if let Store::Git(snapshot) | Store::Folder { skipped: Some(snapshot), .. } = &self.store {
            snapshot.release();
        }
    }

    /// Whether it is a folder with anything in it, as a virtual environment named `.env` is.
    pub fn has_entries(&self, path: &Path) -> bool {
        let mut has_any = false;
        self.list(path, &mut |_, _| has_any = true).is_ok() && has_any
    }

    pub fn is_on_disk(&self) -> bool {
        !matches!(self.store, Store::Git(_))
    }

    pub fn list(&self, folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
        match &self.store {
            Store::Git(snapshot) => snapshot.list(self.relative(folder).ok_or_else(outside)?, each),
            Store::Home => self.buffers.list(folder, each),
            Store::Folder { skipped: None, .. } => self.list_checkout(folder, each),
            Store::Folder { skipped: Some(skipped), .. } => {
                let mut seen = foldhash::HashSet::default();
                let on_disk = self.list_checkout(folder, &mut |name, kind| {
                    seen.insert(name.to_owned());
                    each(name, kind);
                });
                on_disk.or_else(|error| if is_absent(&error) { Ok(()) } else { Err(error) })?;
                skipped.list(self.relative(folder).ok_or_else(outside)?, &mut |name, kind| {
                    if !seen.contains(name) {
                        each(name, kind);
                    }
                })
            }
        }
    }

    /// Git leaves an empty folder in place of a submodule that is not checked out.
    fn list_checkout(&self, folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
        let mut is_empty = true;
        self.buffers.list(folder, &mut |name, kind| {
            is_empty = false;
            each(name, kind);
        })?;
        let is_submodule = || self.is_repository && self.resolve(folder).is_ok_and(|real| self.has_submodule(&real));
        if is_empty && is_submodule() { Err(not_checked_out()) } else { Ok(()) }
    }
}

fn is_on_disk(path: &Path) -> bool {
    !matches!(path.symlink_metadata(), Err(error) if is_absent(&error))
}
