//! What matters in one folder's listing. This runs for every name in a tree.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use super::routes::MARKERS;
use super::site::is_policy_name;
use crate::model::lock::LOCK_FILE;
use crate::system::{FileType, Tree};

const NEVER_SEARCHED: &[&str] = &[".git", ".hg", ".svn"];

#[derive(Default)]
pub(super) struct Listing {
    pub subfolders: Vec<PathBuf>,
    pub markers: Vec<(OsString, FileType)>,
    pub policies: Vec<OsString>,
    pub has_git: bool,
    pub has_lock: bool,
    pub has_dotenv: bool,
    /// How many of `HEAD`, `objects` and `refs` there are.
    pub bare_signs: usize,
}

pub(super) fn list(tree: &Tree, folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::default();
    let (on_disk, markers) = (tree.is_on_disk(), &*MARKERS);
    tree.list(folder, &mut |name: &OsStr, entry| {
        if markers.has(name) {
            listing.markers.push((name.to_owned(), entry));
        }
        match name.as_encoded_bytes() {
            b".git" => listing.has_git = on_disk,
            b".env" => listing.has_dotenv = true,
            [.., b'k' | b'K'] => listing.has_lock |= name.eq_ignore_ascii_case(LOCK_FILE),
            b"HEAD" | b"objects" | b"refs" if on_disk => listing.bare_signs += 1,
            [.., b'l' | b'L' | b't'] if is_policy_name(name) => listing.policies.push(name.to_owned()),
            _ => {}
        }
        if entry == FileType::Folder && !NEVER_SEARCHED.iter().any(|skipped| name == *skipped) {
            listing.subfolders.push(folder.join(name));
        }
    })?;
    Ok(listing)
}
