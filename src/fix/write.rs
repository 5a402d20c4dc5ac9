//! Replaces a file in one step, so that a full disk or a kill leaves the old one whole.

use std::fs;
use std::io::{self, Write};

use super::Rewrite;
use crate::document::{self, BOM, Encoding};

impl Rewrite {
    pub fn write(&self) -> io::Result<()> {
        // Through a link, the file is replaced and the link stays.
        let path = dunce::canonicalize(&self.original.path)?;
        let (metadata, bytes) = (fs::metadata(&path)?, fs::read(&path)?);
        let (current, encoding) = document::decode(&bytes);
        if current == self.text {
            return Ok(());
        } else if current != self.original.text || !encoding.is_utf8() {
            return Err(io::Error::other("it changed while it was being checked"));
        } else if metadata.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
        let mut draft = tempfile::Builder::new().prefix(".mcpolicy-").tempfile_in(folder)?;
        let mark = if encoding == Encoding::Utf8WithBom { BOM } else { "" };
        draft.as_file_mut().write_all([mark, &self.text].concat().as_bytes())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and only root needs to.
            let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        draft.as_file().set_permissions(metadata.permissions())?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Source;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mcp.json");
        fs::write(&path, "[2]").unwrap();
        let original = Source::new(path.clone(), String::new(), "[1,]".to_owned());
        let error = Rewrite { original, text: "[1]".to_owned(), repairs: 1 }.write().unwrap_err();
        assert!(error.to_string().contains("changed"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "[2]");
    }
}
