//! A file from bytes to a parsed tree with its secrets masked. Every configuration file comes through here.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use crate::secrets::{self, Secret};
use crate::syntax::{self, Format, Location, Node, Parsed, Source, Span};

pub struct Document {
    pub source: Arc<Source>,
    pub encoding: Encoding,
    pub parsed: Parsed,
    pub secrets: Vec<Secret>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Some bytes are not UTF-8.
    Unknown,
}

impl Encoding {
    pub fn is_utf8(self) -> bool {
        matches!(self, Self::Utf8 | Self::Utf8WithBom)
    }
}

pub const BOM: &str = "\u{feff}";

/// The text, without any byte order mark, and the encoding that it turned out to be in.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Encoding) {
    let (text, encoding, had_errors) = encoding_rs::UTF_8.decode(bytes);
    let encoding = match (encoding == encoding_rs::UTF_8, had_errors) {
        (false, _) => Encoding::Utf16,
        (true, true) => Encoding::Unknown,
        (true, false) if bytes.starts_with(BOM.as_bytes()) => Encoding::Utf8WithBom,
        (true, false) => Encoding::Utf8,
    };
    (text, encoding)
}

impl Document {
    pub fn open(path: PathBuf, name: String, bytes: &[u8], format: Format) -> Self {
        let (text, encoding) = decode(bytes);
        let source = Source::new(path, name, text.into_owned());
        let parsed = syntax::parse(&source, format);
        let secrets = secrets::conceal(&source, format, &parsed);
        Self { source, encoding, parsed, secrets }
    }

    pub fn root(&self) -> Option<&Node> {
        self.parsed.root.as_ref()
    }

    pub fn is_broken(&self) -> bool {
        self.parsed.fault.is_some()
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
