//! Replaces a file in one step, so that a full disk or a kill leaves the old one whole.

use std::fs::Metadata;
use std::io::{self, Write};
use std::path::Path;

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
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
