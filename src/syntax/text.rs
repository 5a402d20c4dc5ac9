//! A decoded string that keeps a map back to its bytes.

use std::fmt::{self, Write};
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use super::{Location, MASK, Source, Span};

/// Part of a file's text, cheap to clone and to slice.
///
/// `Display` masks secrets, so a message may quote any `Text`. [`Text::raw`] is for matching only.
#[derive(Clone)]
pub struct Text {
    source: Arc<Source>,
    /// Present when the value differs from its bytes: it had escapes, or was put together from pieces.
    decoded: Option<Arc<Decoded>>,
    range: Span,
    /// For a whole string of the file, the length of the quote at each end; otherwise zero.
    quote: u8,
}

#[derive(Default)]
struct Decoded {
    value: String,
    /// For each byte of `value`, the bytes of the source that spell it.
    origins: Vec<Span>,
}

impl Text {
    pub fn verbatim(source: &Arc<Source>, span: Span) -> Self {
        Self { source: Arc::clone(source), decoded: None, range: span, quote: 0 }
    }

    /// Text from no file, which must be masked already.
    pub fn detached(text: &str) -> Self {
        let source = Source::detached(text);
        source.hide(Vec::new());
        Self::verbatim(&source, source.whole())
    }

    /// The string `value`, which the bytes at `span` spell with JSON's or TOML's backslash escapes.
    pub(super) fn unescaped(source: &Arc<Source>, span: Span, value: &str) -> Self {
        let mut written = &source.text[span.range()];
        if written == value {
            return Self::verbatim(source, span);
        }
        let mut builder = TextBuilder::new(source);
        for character in value.chars() {
            while let Some(joined) = written.strip_prefix('\\').filter(|rest| rest.starts_with(char::is_whitespace)) {
                written = joined.trim_start();
            }
            let length = written.ceil_char_boundary(spelling_length(written, character));
            let start = span.end as usize - written.len();
            builder.push_char(character, Span::new(start, start + length));
            written = &written[length..];
        }
        builder.finish(span)
    }

    pub(super) fn in_quotes(self, length: u8) -> Self {
        Self { quote: length, ..self }
    }

    /// The span with its quotes, if this is a whole string of the file and not a part of one.
    pub fn quoted_span(&self) -> Option<Span> {
        let (Span { start, end }, quote) = (self.span(), u32::from(self.quote));
        (quote > 0).then(|| Span { start: start - quote, end: end + quote })
    }

    /// The value, secrets included.
    pub fn raw(&self) -> &str {
        &self.decoded.as_ref().map_or(&self.source.text, |decoded| &decoded.value)[self.range.range()]
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn span(&self) -> Span {
        self.span_of(0..self.raw().len())
    }

    pub fn location(&self) -> Location {
        self.source.at(self.span())
    }

    /// The bytes of the source that spell this range of the value.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let (start, end) = (self.range.start as usize + range.start, self.range.start as usize + range.end);
        let Some(decoded) = &self.decoded else { return Span::new(start, end) };
        let origins = &decoded.origins;
        if start < end {
            Span { start: origins[start].start, end: origins[end - 1].end.max(origins[start].end) }
        } else {
            origins.get(start).map_or_else(|| origins[start - 1].after(), |origin| origin.before())
        }
    }

    pub fn slice(&self, bounds: impl RangeBounds<usize>) -> Self {
        let start = match bounds.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start + 1,
            Bound::Unbounded => 0,
        };
        let end = match bounds.end_bound() {
            Bound::Included(&end) => end + 1,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.raw().len(),
        };
        let offset = self.range.start as usize;
        let range = Span::new(offset + start, offset + end);
        Self { range, quote: if range == self.range { self.quote } else { 0 }, ..self.clone() }
    }

    /// The `Text` for `part`, which must be a subslice of [`Text::raw`].
    pub fn part(&self, part: &str) -> Self {
        let start = part.as_ptr().addr() - self.raw().as_ptr().addr();
        self.slice(start..start + part.len())
    }

    pub fn split_once(&self, separator: char) -> Option<(Self, Self)> {
        self.raw().split_once(separator).map(|(left, right)| (self.part(left), self.part(right)))
    }

    pub fn trim(&self) -> Self {
        self.part(self.raw().trim())
    }

    pub fn is_empty(&self) -> bool {
        self.range.start == self.range.end
    }

    pub fn holds_secret(&self) -> bool {
        !self.source.hidden_in(self.span()).is_empty()
    }
}

/// How many bytes at the start of `written` spell `character`.
fn spelling_length(written: &str, character: char) -> usize {
    match written.as_bytes() {
        [b'\\', b'u', ..] => 6 * character.len_utf16(),
        [b'\\', b'U', ..] => 10,
        [b'\\', b'x', ..] => 4,
        [b'\\', ..] => 2,
        [b'\r', b'\n', ..] if character == '\n' => 2,
        _ => character.len_utf8(),
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.holds_secret() {
            return out.write_str(self.raw());
        }
        let mut was_hidden = false;
        for (start, character) in self.raw().char_indices() {
            let hidden = !self.source.hidden_in(self.span_of(start..start + character.len_utf8())).is_empty();
            match (hidden, was_hidden) {
                (false, _) => out.write_char(character)?,
                (true, false) => out.write_str(MASK)?,
                (true, true) => {}
            }
            was_hidden = hidden;
        }
        Ok(())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}", self.to_string())
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        // Most comparisons are of keys, and end at the length.
        self.range.range().len() == other.len() && self.raw() == other
    }
}

impl From<&Text> for Location {
    fn from(text: &Text) -> Self {
        text.location()
    }
}

/// Puts a [`Text`] together from pieces of one source, as a shell does when it removes quotes.
pub struct TextBuilder {
    source: Arc<Source>,
    decoded: Decoded,
}

impl TextBuilder {
    pub fn new(source: &Arc<Source>) -> Self {
        Self { source: Arc::clone(source), decoded: Decoded::default() }
    }

    pub fn push_char(&mut self, character: char, origin: Span) {
        self.decoded.value.push(character);
        self.decoded.origins.resize(self.decoded.value.len(), origin);
    }

    pub fn push(&mut self, text: &Text) {
        for (start, character) in text.raw().char_indices() {
            self.push_char(character, text.span_of(start..start + character.len_utf8()));
        }
    }

    /// An empty result stands at the start of `place`.
    pub fn finish(self, place: Span) -> Text {
        match self.decoded.value.len() {
            0 => Text::verbatim(&self.source, place.before()),
            length => Text {
                source: self.source,
                decoded: Some(Arc::new(self.decoded)),
                range: Span::new(0, length),
                quote: 0,
            },
        }
    }
}
