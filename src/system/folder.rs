//! Files on disk.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::{FileType, too_large};

/// Where Cursor keeps credentials: files by the start of their names, which may follow a dot, and its folders.
const TOKEN_FILES: [&str; 4] = ["auth.json", "mcp-auth.json", "mcp-inline-auth.json", "state.vscdb"];
const TOKEN_FOLDERS: [&str; 2] = ["agent-serve", "molten"];
const SETTINGS_FOLDERS: [&str; 5] = [".config", ".cursor", "cursor", "Application Support", "AppData"];

/// Whether this is one of a client's stores of tokens, which are never opened.
pub fn is_token_store(path: &Path) -> bool {
    let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default().trim_start_matches('.');
    let is_named = |store: &&str| name.strip_prefix(store).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let folders = || path.parent().into_iter().flatten().filter_map(OsStr::to_str);
    // A project may have a folder of such a name too, so they count only among a user's settings.
    let mut in_settings =
        folders().skip_while(|folder| !SETTINGS_FOLDERS.iter().any(|it| folder.eq_ignore_ascii_case(it)));
    TOKEN_FILES.iter().any(is_named)
        || in_settings.any(|folder| TOKEN_FOLDERS.contains(&folder))
        || folders().any(|folder| folder.starts_with(".cursor-agents"))
}

/// Looks before it opens: opening a FIFO would wait for ever.
pub fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        found if found.is_dir() => Err(io::Error::other("it is a folder, not a file")),
        found if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        found if found.len() > limit => Err(too_large(limit)),
        _ if is_token_store(&dunce::canonicalize(path)?) => {
            Err(io::Error::other("it is a store of tokens, which mcpolicy never opens"))
        }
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

/// Unlike the standard library, this allocates nothing for each name, which is a sixth of the time on a large tree.
#[cfg(target_os = "linux")]
pub fn list(folder: &Path, each: &mut dyn FnMut(&OsStr, FileType)) -> io::Result<()> {
    use std::mem::MaybeUninit;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{AtFlags, FileType as Kind, Mode, OFlags, RawDir};

    let opened = rustix::fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut buffer = [MaybeUninit::uninit(); 16 << 10];
    let mut entries = RawDir::new(&opened, &mut buffer);
    while let Some(entry) = entries.next().transpose()? {
        let name = entry.file_name();
        let kind = match entry.file_type() {
            _ if matches!(name.to_bytes(), b"." | b"..") => continue,
            // Some network file systems do not say.
            Kind::Unknown => Kind::from_raw_mode(rustix::fs::statat(&opened, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode),
            kind => kind,
        };
        let kind = match kind {
            Kind::RegularFile => FileType::File,
            Kind::Directory => FileType::Folder,
            Kind::Symlink => FileType::Link,
            _ => FileType::Other,
        };
        each(OsStr::from_bytes(name.to_bytes()), kind);
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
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
