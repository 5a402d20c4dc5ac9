//! Writes a repaired file, unless it has changed since it was read.

use std::fs;
use std::io;
use std::path::Path;

use super::Rewrite;
use crate::base::atomic;
use crate::base::encoding::{self, BOM, Encoding};

impl Rewrite {
    pub fn write(&self) -> io::Result<()> {
        // Through a link, the file is replaced and the link stays.
        let path = dunce::canonicalize(&self.original.path)?;
        let (metadata, bytes) = (fs::metadata(&path)?, fs::read(&path)?);
        let (current, encoding) = encoding::decode(&bytes);
        if current == self.text {
            return Ok(());
        } else if current != self.original.text || !encoding.is_utf8() {
            return Err(io::Error::other("it changed while it was being checked"));
        } else if metadata.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        } else if count_names(&path)? > 1 {
            // Replacing it would cut the link, and writing in place could leave half a file.
            return Err(io::Error::other("it is a hard link, which a fix would cut; `--diff` shows what to change"));
        }
        let mark = if encoding == Encoding::Utf8WithBom { BOM } else { "" };
        atomic::replace(&path, [mark, &self.text].concat().as_bytes(), Some(&metadata))
    }
}

#[cfg(unix)]
fn count_names(path: &Path) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&fs::metadata(path)?))
}

#[cfg(windows)]
fn count_names(path: &Path) -> io::Result<u64> {
    Ok(winapi_util::file::information(fs::File::open(path)?)?.number_of_links())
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
