//! The files of git's index or of a commit, from one sorted listing.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::git::{self, Blobs};
use super::{FileType, not_checked_out, outside};

const MAX_LINKS: usize = 16;
const SUBMODULE_MODE: &[u8] = b"160000";

pub struct Snapshot {
    root: PathBuf,
    listing: Vec<u8>,
    entries: Vec<Entry>,
    blobs: Mutex<Option<Blobs>>,
    submodules: Vec<Submodule>,
}

struct Submodule {
    path: PathBuf,
    /// The commit that the listing names, or `None` if the submodule's own checkout lacks it.
    files: OnceLock<Option<Snapshot>>,
}

/// Places in the listing: `MODE ID STAGE` or `MODE TYPE ID`, a tab, and the path.
struct Entry {
    start: usize,
    path: Range<usize>,
}

impl Snapshot {
    pub fn of_index(root: &Path) -> io::Result<Self> {
        Ok(Self::new(root, git::output(root, &["ls-files", "--stage", "-z"])?))
    }

    /// The files of the index that a sparse checkout leaves out.
    pub fn of_skipped(root: &Path) -> io::Result<Self> {
        let tagged = git::output(root, &["ls-files", "--stage", "-t", "-z"])?;
        let skipped = tagged.split_inclusive(|&byte| byte == 0).filter_map(|line| line.strip_prefix(b"S "));
        Ok(Self::new(root, skipped.collect::<Vec<_>>().concat()))
    }

    pub fn of_commit(root: &Path, revision: &str) -> io::Result<Self> {
        let listing = git::output(root, &["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision]);
        Ok(Self::new(root, listing.map_err(|error| git::explain(error, revision))?))
    }

    fn new(root: &Path, listing: Vec<u8>) -> Self {
        let mut next = 0;
        let entries = memchr::memchr_iter(0, &listing).filter_map(|end| {
            let start = std::mem::replace(&mut next, end + 1);
            Some(Entry { start, path: start + memchr::memchr(b'\t', &listing[start..end])? + 1..end })
        });
        let entries: Vec<_> = entries.collect();
        let submodules = entries.iter().filter(|entry| listing[entry.start..].starts_with(SUBMODULE_MODE));
        let submodules = submodules.map(|entry| Submodule {
            path: from_git(&listing[entry.path.clone()]).into_owned().into(),
            files: OnceLock::new(),
        });
        Self { root: root.to_owned(), submodules: submodules.collect(), entries, listing, blobs: Mutex::new(None) }
    }

    pub fn is_submodule(&self, path: &Path) -> bool {
        self.submodules.iter().any(|submodule| submodule.path == path)
    }

    /// The files of the submodule that `path` is or lies in, and the path from there.
    fn in_submodule<'p>(&self, path: &'p Path) -> Option<io::Result<(&Self, &'p Path)>> {
        let (submodule, rest) = self.submodules.iter().find_map(|it| Some((it, path.strip_prefix(&it.path).ok()?)))?;
        let open = || {
            let root = Some(self.root.join(&submodule.path)).filter(|root| root.join(".git").exists())?;
            let id = self.id_of(self.entry(&submodule.path)?).ok()?;
            Self::of_commit(&root, str::from_utf8(id).ok()?).ok()
        };
        Some(submodule.files.get_or_init(open).as_ref().map(|files| (files, rest)).ok_or_else(not_checked_out))
    }

    fn path_of(&self, entry: &Entry) -> &[u8] {
        &self.listing[entry.path.clone()]
    }

    fn kind_of(&self, entry: &Entry) -> FileType {
        match &self.listing[entry.start..] {
            [b'1', b'0', ..] => FileType::File,
            [b'1', b'2', ..] => FileType::Link,
            _ => FileType::Folder,
        }
    }

    fn from(&self, path: &[u8]) -> &[Entry] {
        &self.entries[self.entries.partition_point(|entry| self.path_of(entry) < path)..]
    }

    fn entry(&self, path: &Path) -> Option<&Entry> {
        let path = to_git(path);
        self.from(&path).first().filter(|entry| self.path_of(entry) == path)
    }

    /// The entries below a folder, and the length of the folder's part of their paths.
    fn below(&self, folder: &Path) -> (&[Entry], usize) {
        let mut prefix = to_git(folder);
        prefix.extend((!prefix.is_empty()).then_some(b'/'));
        let rest = self.from(&prefix);
        (&rest[..rest.partition_point(|entry| self.path_of(entry).starts_with(&prefix))], prefix.len())
    }

    /// Whether this very path is a file or folder in the listing.
    pub fn lists(&self, path: &Path) -> bool {
        path.as_os_str().is_empty() || self.entry(path).is_some() || !self.below(path).0.is_empty()
    }

    /// What lies in an absent submodule or beyond a link out of the tree cannot be seen, and is taken to exist.
    pub fn exists(&self, path: &Path) -> bool {
        self.lists(path)
            || self.resolve(path).map_or(true, |real| {
                self.lists(&real)
                    || self
                        .in_submodule(&real)
                        .is_some_and(|inner| inner.map_or(true, |(files, rest)| files.exists(rest)))
            })
    }

    pub fn list(&self, folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
        let real = self.resolve(folder)?;
        if let Some((files, inner)) = self.in_submodule(&real).transpose()? {
            return files.list(inner, each);
        }
        let (mut rest, prefix) = self.below(&real);
        while let Some(entry) = rest.first() {
            let path = self.path_of(entry);
            let (end, kind, skipped) = match memchr::memchr(b'/', &path[prefix..]) {
                Some(slash) => {
                    let inner = &path[..=prefix + slash];
                    (
                        prefix + slash,
                        FileType::Folder,
                        rest.partition_point(|next| self.path_of(next).starts_with(inner)),
                    )
                }
                // A conflicted file is listed once for each side.
                None => {
                    (path.len(), self.kind_of(entry), rest.iter().take_while(|next| self.path_of(next) == path).count())
                }
            };
            each(&from_git(&path[prefix..end]), kind);
            rest = &rest[skipped..];
        }
        Ok(())
    }

    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let mut pending: Vec<OsString> = path.iter().rev().map(OsStr::to_owned).collect();
        let (mut real, mut links) = (PathBuf::new(), 0);
        while let Some(part) = pending.pop() {
            if part == ".." {
                real.pop().then_some(()).ok_or_else(outside)?;
            } else if part != "." {
                real.push(part);
            }
            let Some(link) = self.entry(&real).filter(|entry| self.kind_of(entry) == FileType::Link) else { continue };
            links += 1;
            let target = PathBuf::from(from_git(&self.content(link)?).into_owned());
            if links > MAX_LINKS {
                return Err(io::Error::other("it is a link that leads in a circle"));
            } else if target.has_root() {
                return Err(outside());
            }
            real.pop();
            pending.extend(target.iter().rev().map(OsStr::to_owned));
        }
        Ok(real)
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let real = self.resolve(path)?;
        if let Some((files, inner)) = self.in_submodule(&real).transpose()? {
            return files.read(inner);
        }
        match self.entry(&real) {
            Some(entry) if self.kind_of(entry) == FileType::File => self.content(entry),
            _ if self.lists(&real) => Err(io::Error::other("it is a folder, not a file")),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn id_of(&self, entry: &Entry) -> io::Result<&[u8]> {
        let fields: Vec<_> = self.listing[entry.start..entry.path.start - 1].split(|&byte| byte == b' ').collect();
        match fields[..] {
            [_, b"blob" | b"commit", id] | [_, id, b"0"] => Ok(id),
            _ => Err(io::Error::other("it has an unresolved merge conflict")),
        }
    }

    fn content(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let id = self.id_of(entry)?;
        let mut slot = self.blobs.lock().unwrap_or_else(PoisonError::into_inner);
        let mut blobs = slot.take().map_or_else(|| Blobs::start(&self.root), Ok)?;
        let content = blobs.read(id)?;
        *slot = Some(blobs);
        Ok(content)
    }

    pub fn release(&self) {
        *self.blobs.lock().unwrap_or_else(PoisonError::into_inner) = None;
        self.submodules.iter().filter_map(|submodule| submodule.files.get()?.as_ref()).for_each(Self::release);
    }
}

pub fn to_git(path: &Path) -> Vec<u8> {
    path.iter().map(OsStr::as_encoded_bytes).collect::<Vec<_>>().join(&b'/')
}

#[cfg(unix)]
fn from_git(name: &[u8]) -> Cow<'_, OsStr> {
    Cow::Borrowed(std::os::unix::ffi::OsStrExt::from_bytes(name))
}

#[cfg(not(unix))]
fn from_git(name: &[u8]) -> Cow<'_, OsStr> {
    Cow::Owned(String::from_utf8_lossy(name).into_owned().into())
}
