//! Replaces a file in one step, so that a full disk or a kill leaves the old one whole.

use std::fs::Metadata;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(20);

/// The new file gets the owner and the permissions of `like`, or else those of any new file. A link at `path` is
/// replaced, not followed.
pub fn replace(path: &Path, bytes: &[u8], like: Option<&Metadata>) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if like.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut draft = builder.prefix(".mcpolicy-").tempfile_in(path.parent().ok_or(io::ErrorKind::NotFound)?)?;
    draft.write_all(bytes)?;
    if let Some(metadata) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and only root needs to.
            let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.as_file().sync_all()?;
    put_in_place(draft, path)
}

/// Windows refuses while any program has the file open, as an editor or a virus scanner often does for a moment.
fn put_in_place(mut draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let start = Instant::now();
    loop {
        let Err(failure) = draft.persist(path) else { return Ok(()) };
        if !cfg!(windows) || start.elapsed() > PATIENCE {
            return Err(failure.error);
        }
        draft = failure.file;
        std::thread::sleep(PAUSE);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_that_is_being_read_is_replaced_once_it_is_free() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mcp.json");
        fs::write(&path, "old").unwrap();
        let reader = fs::File::open(&path).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(PAUSE * 5);
            drop(reader);
        });
        replace(&path, b"new", None).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }
}
