//! The files of git's index or of a commit, from one sorted listing.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::git::{self, Blobs};
use super::{FileType, outside};

const MAX_LINKS: usize = 16;

pub struct Snapshot {
    root: PathBuf,
    listing: Vec<u8>,
    entries: Vec<Entry>,
    blobs: Mutex<Option<Blobs>>,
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
        Self { root: root.to_owned(), entries: entries.collect(), listing, blobs: Mutex::new(None) }
    }

    fn path_of(&self, entry: &Entry) -> &[u8] {
        &self.listing[entry.path.clone()]
    }

    fn kind_of(&self, entry: &Entry) -> FileType {
        match &self.listing[entry.start..] {
            [b'1', b'0', ..] => FileType::File,
            [b'1', b'2', ..] => FileType::Link,
            _ => FileType::Other,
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

    /// What lies in a submodule or beyond a link out of the tree cannot be seen, and is taken to exist.
    pub fn exists(&self, path: &Path) -> bool {
        self.lists(path)
            || self.resolve(path).map_or(true, |real| {
                self.lists(&real)
                    || real
                        .ancestors()
                        .any(|above| self.entry(above).is_some_and(|e| self.kind_of(e) == FileType::Other))
            })
    }

    pub fn list(&self, folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
        let (mut rest, prefix) = self.below(&self.resolve(folder)?);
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
        match self.entry(&real) {
            Some(entry) if self.kind_of(entry) == FileType::File => self.content(entry),
            _ if self.lists(&real) => Err(io::Error::other("it is a folder, not a file")),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn content(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let fields: Vec<_> = self.listing[entry.start..entry.path.start - 1].split(|&byte| byte == b' ').collect();
        let ([_, b"blob", id] | [_, id, b"0"]) = fields[..] else {
            return Err(io::Error::other("it has an unresolved merge conflict"));
        };
        let mut slot = self.blobs.lock().unwrap_or_else(PoisonError::into_inner);
        let mut blobs = slot.take().map_or_else(|| Blobs::start(&self.root), Ok)?;
        let content = blobs.read(id)?;
        *slot = Some(blobs);
        Ok(content)
    }

    pub fn release(&self) {
        *self.blobs.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

fn to_git(path: &Path) -> Vec<u8> {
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
