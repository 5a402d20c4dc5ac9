//! The paths in git's index, read from its file. This needs no process, so it works where git is missing or refuses.
//! The format is that of <https://git-scm.com/docs/index-format>, versions 2 to 4.

use std::io;
use std::ops::Range;
use std::path::Path;

use super::snapshot::to_git;
use super::{git, is_absent, read_file, repository};

const MAX_INDEX_SIZE: u64 = 2 << 30;
/// An entry starts with ten numbers of four bytes from `stat`, of which the mode is the seventh.
const STAT_SIZE: usize = 40;
const MODE: Range<usize> = 24..28;
const SUBMODULE_MODE: u32 = 0o160000;
const LINK_MODE: u32 = 0o120000;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// Among the further flags.
const SKIPS_WORKTREE: u16 = 0x4000;
/// The extension that says that most entries are in another file.
const SPLIT_INDEX: &[u8] = b"link";

#[derive(Default)]
pub struct Index {
    names: Vec<u8>,
    /// Places in `names`, in order of the paths.
    paths: Vec<Range<usize>>,
    submodules: Vec<Vec<u8>>,
    links: Vec<Vec<u8>>,
    has_skipped: bool,
}

impl Index {
    /// Asks git only about a form of the file that is not understood here.
    pub fn read(root: &Path) -> io::Result<Self> {
        let id_size = if repository::uses_sha256(root) { 32 } else { 20 };
        match read_file(&repository::git_folder(root).join("index"), MAX_INDEX_SIZE) {
            Err(error) if is_absent(&error) => Ok(Self::default()),
            bytes => Self::parse(&bytes?, id_size).map_or_else(|| Self::ask_git(root), Ok),
        }
    }

    /// Git keeps the file of patterns when sparseness is turned off, so the index has the last word.
    pub fn is_sparse(root: &Path) -> bool {
        repository::git_folder(root).join("info/sparse-checkout").exists()
            && Self::read(root).map_or(true, |index| index.has_skipped)
    }

    fn parse(bytes: &[u8], id_size: usize) -> Option<Self> {
        let mut rest = bytes.strip_prefix(b"DIRC")?;
        let (version, count) = (u32::from_be_bytes(take(&mut rest)?), u32::from_be_bytes(take(&mut rest)?));
        (2..=4).contains(&version).then_some(())?;
        let mut index = Self::default();
        let mut path = Vec::new();
        for _ in 0..count {
            let entry = rest;
            let mode = u32::from_be_bytes(rest.split_off(..STAT_SIZE + id_size)?[MODE].try_into().ok()?);
            let has_more_flags = u16::from_be_bytes(take(&mut rest)?) & HAS_MORE_FLAGS != 0;
            index.has_skipped |= has_more_flags && u16::from_be_bytes(take(&mut rest)?) & SKIPS_WORKTREE != 0;
            // Version 4 says how much of the previous path to drop. The others pad each entry to eight bytes.
            path.truncate(if version == 4 { path.len().checked_sub(take_varint(&mut rest)?)? } else { 0 });
            path.extend(rest.split_off(..memchr::memchr(0, rest)?)?);
            let padding = if version == 4 { 1 } else { 8 - (entry.len() - rest.len()) % 8 };
            rest = rest.get(padding..)?;
            index.push(&path, mode);
        }
        (!rest.starts_with(SPLIT_INDEX)).then_some(index)
    }

    fn ask_git(root: &Path) -> io::Result<Self> {
        let mut index = Self::default();
        for line in git::output(root, &["ls-files", "--stage", "-t", "-z"])?.split(|&byte| byte == 0) {
            let Some(tab) = memchr::memchr(b'\t', line) else { continue };
            index.has_skipped |= line.starts_with(b"S ");
            let mode = String::from_utf8_lossy(&line[..tab]).split(' ').nth(1).map(|mode| u32::from_str_radix(mode, 8));
            index.push(&line[tab + 1..], mode.and_then(Result::ok).unwrap_or_default());
        }
        Ok(index)
    }

    fn push(&mut self, path: &[u8], mode: u32) {
        self.paths.push(self.names.len()..self.names.len() + path.len());
        self.names.extend(path);
        match mode {
            SUBMODULE_MODE => self.submodules.push(path.to_owned()),
            LINK_MODE => self.links.push(path.to_owned()),
            _ => {}
        }
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.links.binary_search(&to_git(path)).is_ok()
    }

    pub fn is_submodule(&self, path: &Path) -> bool {
        !self.submodules.is_empty() && self.submodules.binary_search(&to_git(path)).is_ok()
    }

    /// Whether it has this file, or anything in this folder. All that lies in a submodule counts.
    pub fn tracks(&self, path: &Path) -> bool {
        let first_from = |start: &[u8]| {
            let place = self.paths.partition_point(|path| &self.names[path.clone()] < start);
            self.paths.get(place).map_or(&[][..], |path| &self.names[path.clone()])
        };
        let file = to_git(path);
        let folder = [&file[..], b"/"].concat();
        first_from(&file) == file
            || first_from(&folder).starts_with(&folder)
            || path.ancestors().any(|above| self.is_submodule(above))
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// Seven bits in each byte, whose top bit says that another follows. Each further byte adds one first.
fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let [byte] = take(bytes)?;
        value = value.checked_mul(0x80)? | usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?;
    }
}
