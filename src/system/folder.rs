//! Files on disk.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::{FileType, too_large};

/// Looks before it opens: opening a FIFO would wait for ever.
pub fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        found if found.is_dir() => Err(io::Error::other("it is a folder, not a file")),
        found if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        found if found.len() > limit => Err(too_large(limit)),
        _ => read_plain_file(path, limit),
    }
}

pub fn read_plain_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_up_to(File::open(path)?, limit)
}

pub fn read_up_to(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

pub fn list(folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let kind = match entry.file_type()? {
            kind if kind.is_file() => FileType::File,
            kind if kind.is_dir() => FileType::Folder,
            kind if kind.is_symlink() => FileType::Link,
            _ => FileType::Other,
        };
        each(&entry.file_name(), kind);
    }
    Ok(())
}
