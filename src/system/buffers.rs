//! Text that stands in for files on disk: an editor's unsaved buffers, or fixes that are not written yet.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileType, folder, is_absent};

/// By absolute path. Neither the file nor its folder need exist. Clones are cheap, and independent.
#[derive(Clone, Default)]
pub struct Buffers(Arc<BTreeMap<PathBuf, Arc<str>>>);

impl Buffers {
    pub fn insert(&mut self, path: PathBuf, text: &str) {
        Arc::make_mut(&mut self.0).insert(path, text.into());
    }

    pub(super) fn read(&self, path: &Path) -> Option<Vec<u8>> {
        self.0.get(path).map(|text| text.as_bytes().to_vec())
    }

    /// Whether `path` is a buffer, or a folder above one.
    pub(super) fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path) || self.has_folder(path)
    }

    pub(super) fn has_folder(&self, folder: &Path) -> bool {
        self.below(folder).next().is_some()
    }

    /// Lists a folder on disk, with the files and folders that only the buffers have.
    pub(super) fn list(&self, folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
        let mut unsaved = BTreeMap::new();
        for mut parts in self.below(folder).map(Path::iter) {
            let name = parts.next().unwrap_or_default();
            unsaved.insert(name, if parts.next().is_some() { FileType::Folder } else { FileType::File });
        }
        if unsaved.is_empty() {
            return folder::list(folder, each);
        }
        let on_disk = folder::list(folder, &mut |name, kind| {
            unsaved.retain(|other, _| *other != name);
            each(name, kind);
        });
        unsaved.into_iter().for_each(|(name, kind)| each(name, kind));
        on_disk.or_else(|error| if is_absent(&error) { Ok(()) } else { Err(error) })
    }

    /// The paths of the buffers in `folder`, from there.
    fn below<'b>(&'b self, folder: &'b Path) -> impl Iterator<Item = &'b Path> {
        let following = self.0.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        following.map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}
