//! A file that is open in the editor.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::lines::Lines;
use super::protocol::Change;
use crate::base::encoding::{self, BOM, Encoding};
use crate::clients::Client;
use crate::system::System;

#[derive(Default)]
pub struct OpenDocument {
    /// As the editor spells it.
    pub uri: String,
    pub version: Option<i64>,
    /// Without any byte order mark, as in a `Source`.
    pub text: String,
    pub has_bom: bool,
    /// `None` for a file that no client reads. A server may still depend on it, as on an env file.
    pub role: Option<Role>,
    /// The file on disk, unless it is plain UTF-8. An editor sends decoded text, which hides that fault.
    saved: Option<(String, Encoding)>,
}

pub struct Role {
    /// `None` for one of the user's files.
    pub project: Option<PathBuf>,
    /// Given where this client's files in the project and in the home folder are enough to check the file.
    pub client: Option<&'static Client>,
}

impl OpenDocument {
    pub fn lines(&self) -> Lines<'_> {
        Lines::new(&self.text, self.has_bom)
    }

    pub fn apply(&mut self, Change { range, text }: Change) {
        match range {
            Some(range) => self.text.replace_range(self.lines().span(range).range(), &text),
            None => {
                self.has_bom = text.starts_with(BOM);
                self.text = text.strip_prefix(BOM).unwrap_or(&text).to_owned();
            }
        }
    }

    /// `disk` has no buffers.
    pub fn reread(&mut self, path: &Path, disk: &System) {
        let bytes = self.role.as_ref().and_then(|_| disk.read(path).ok()).unwrap_or_default();
        let (text, encoding) = encoding::decode(&bytes);
        self.saved = (encoding != Encoding::Utf8).then(|| (text.into_owned(), encoding));
    }

    /// What a save would write, or `None` where the file on disk is the better witness.
    pub fn stand_in(&self) -> Option<Cow<'_, str>> {
        match &self.saved {
            Some((saved, _)) if saved.lines().eq(self.text.lines()) && !self.is_marked() => None,
            _ if self.is_marked() => Some(format!("{BOM}{}", self.text).into()),
            _ => Some(self.text.as_str().into()),
        }
    }

    fn is_marked(&self) -> bool {
        match self.saved {
            Some((_, encoding)) => encoding == Encoding::Utf8WithBom,
            None => self.has_bom,
        }
    }
}
