//! A file's text, places within it, and the parts of it that must never be shown.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

/// Stands for hidden text. Its length is fixed, so that it gives away no length.
pub const MASK: &str = "••••";

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The empty span just before this one.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    /// The empty span just after this one.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub struct Source {
    pub path: PathBuf,
    /// The path as reports give it.
    pub name: String,
    /// The decoded text, without any byte order mark.
    pub text: String,
    hidden: OnceLock<Vec<Span>>,
    index: OnceLock<Index>,
}

impl Source {
    /// Text from no file.
    pub fn detached(text: &str) -> Arc<Self> {
        Self::new(PathBuf::new(), String::new(), text.to_owned())
    }

    pub fn new(path: PathBuf, name: String, text: String) -> Arc<Self> {
        Arc::new(Self { path, name, text, hidden: OnceLock::new(), index: OnceLock::new() })
    }

    pub fn at(self: &Arc<Self>, span: Span) -> Location {
        Location { source: Arc::clone(self), span }
    }

    /// Settles which bytes are secret. Until this is called, all of them are.
    pub fn hide(&self, mut spans: Vec<Span>) {
        spans.retain(|span| span.start < span.end);
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        self.hidden.get_or_init(|| spans);
    }

    /// The hidden spans that overlap `span`, in order.
    pub fn hidden_in(&self, span: Span) -> &[Span] {
        const EVERYTHING: &[Span] = &[Span { start: 0, end: u32::MAX }];
        let hidden = self.hidden.get().map_or(EVERYTHING, Vec::as_slice);
        let rest = &hidden[hidden.partition_point(|other| other.end <= span.start)..];
        &rest[..rest.partition_point(|other| other.start < span.end)]
    }

    /// The text of `span`, fit to be shown.
    pub fn masked(&self, span: Span) -> String {
        let mut shown = String::new();
        let mut next = span.start;
        for hidden in self.hidden_in(span) {
            shown.push_str(&self.text[next as usize..hidden.start.max(next) as usize]);
            shown.push_str(MASK);
            next = hidden.end.min(span.end);
        }
        shown + &self.text[next as usize..span.end as usize]
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }

    pub fn position(&self, offset: u32) -> Position {
        let index = self.index();
        let line = index.line_starts.partition_point(|&start| start <= offset);
        let start = index.line_starts[line - 1];
        let continuations_before = |offset| index.continuation_bytes.partition_point(|&byte| byte < offset);
        let continuations = continuations_before(offset) - continuations_before(start);
        Position { line, column: (offset - start) as usize - continuations + 1 }
    }

    /// The line with this number, without its line end.
    pub fn line(&self, number: usize) -> Option<Span> {
        let starts = &self.index().line_starts;
        let start = *starts.get(number.checked_sub(1)?)? as usize;
        let end = starts.get(number).map_or(self.text.len(), |&next| next as usize - 1);
        let line = &self.text[start..end];
        Some(Span::new(start, start + line.strip_suffix('\r').unwrap_or(line).len()))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.text))
    }
}

/// Finds a position by binary search, even in a megabyte on one line.
struct Index {
    line_starts: Vec<u32>,
    continuation_bytes: Vec<u32>,
}

impl Index {
    fn of(text: &str) -> Self {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end as u32 + 1);
        let searched = if text.is_ascii() { 0 } else { text.len() as u32 };
        Self {
            line_starts: std::iter::once(0).chain(line_ends).collect(),
            continuation_bytes: (0..searched).filter(|&offset| !text.is_char_boundary(offset as usize)).collect(),
        }
    }
}

#[derive(Clone)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Location {
    pub fn start(&self) -> Position {
        self.source.position(self.span.start)
    }

    pub fn end(&self) -> Position {
        self.source.position(self.span.end)
    }

    /// The bytes as written, secrets included.
    pub fn raw(&self) -> &str {
        &self.source.text[self.span.range()]
    }

    pub fn is_in(&self, source: &Source) -> bool {
        std::ptr::eq(&*self.source, source)
    }
}
