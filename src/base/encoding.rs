//! Bytes to text.

use std::borrow::Cow;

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
