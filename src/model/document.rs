//! A file from bytes to a parsed tree with its secrets masked. Every configuration file comes through here.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::encoding::{Encoding, decode};
use crate::secrets::{self, Secret};
use crate::syntax::{self, Format, Location, Node, Parsed, Source, Span};

pub struct Document {
    pub source: Arc<Source>,
    pub format: Format,
    pub encoding: Encoding,
    pub parsed: Parsed,
    pub secrets: Vec<Secret>,
}

impl Document {
    pub fn open(path: PathBuf, name: String, bytes: &[u8], format: Format) -> Self {
        let (text, encoding) = decode(bytes);
        let source = Source::new(path, name, text.into_owned());
        let parsed = syntax::parse(&source, format);
        let secrets = secrets::conceal(&source, format, &parsed);
        Self { source, format, encoding, parsed, secrets }
    }

    pub fn root(&self) -> Option<&Node> {
        self.parsed.root.as_ref()
    }

    pub fn is_broken(&self) -> bool {
        self.parsed.fault.is_some()
    }

    /// Includes UTF-16 without a byte order mark, which shows as a NUL among the first two bytes.
    pub fn is_utf16(&self) -> bool {
        self.encoding == Encoding::Utf16 || (self.is_broken() && self.source.text.bytes().take(2).any(|byte| byte == 0))
    }

    /// Whether a credential that is worth a finding overlaps `span`.
    pub fn reports_secret(&self, span: Span) -> bool {
        let next = self.secrets.partition_point(|secret| secret.value.span().end <= span.start);
        self.secrets.get(next).is_some_and(|secret| secret.value.span().overlaps(span))
    }

    /// Where a finding about the whole file points: its first character.
    pub fn start(&self) -> Location {
        self.source.at(Span::new(0, self.source.text.ceil_char_boundary(1)))
    }
}
