//! Byte offsets to the protocol's positions, and back.

use super::protocol::{Position, Range};
use crate::syntax::Span;

pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
    /// The end of each character outside ASCII, with how many more bytes than UTF-16 units the text has up to there.
    surplus: Vec<(usize, usize)>,
    /// The editor counts a byte order mark in front of `text`.
    follows_bom: bool,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str, follows_bom: bool) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\r', b'\n', bytes).filter(|&end| !bytes[end..].starts_with(b"\r\n"));
        let wide = if text.is_ascii() { "" } else { text }.char_indices().filter(|(_, it)| !it.is_ascii());
        let surplus = wide.scan(0, |total, (start, character)| {
            *total += character.len_utf8() - character.len_utf16();
            Some((start + character.len_utf8(), *total))
        });
        let starts = std::iter::once(0).chain(ends.map(|end| end + 1)).collect();
        Self { text, starts, surplus: surplus.collect(), follows_bom }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start as usize), end: self.position(span.end as usize) }
    }

    pub fn span(&self, range: Range) -> Span {
        let start = self.offset(range.start);
        Span::new(start, self.offset(range.end).max(start))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let wanted = (character as usize).saturating_sub(self.hidden_units(line as usize));
        let mut units = 0;
        let end = self.text[start..].find(|character: char| {
            units += character.len_utf16();
            units > wanted || matches!(character, '\r' | '\n')
        });
        end.map_or(self.text.len(), |end| start + end)
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let character = self.units_before(offset) - self.units_before(self.starts[line]) + self.hidden_units(line);
        Position { line: line as u32, character: character as u32 }
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - passed.last().map_or(0, |&(_, total)| total)
    }

    fn hidden_units(&self, line: usize) -> usize {
        usize::from(self.follows_bom && line == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_after_any_line_end() {
        let text = "é😀a\r\nb\rc\n字d";
        let lines = Lines::new(text, false);
        for (letter, line, character) in [('a', 0, 3), ('b', 1, 0), ('c', 2, 0), ('d', 3, 1)] {
            let (offset, position) = (text.find(letter).unwrap(), Position { line, character });
            assert_eq!((lines.position(offset), lines.offset(position)), (position, offset));
        }
        assert_eq!(lines.offset(Position { line: 0, character: 2 }), text.find('😀').unwrap());
        assert_eq!(lines.offset(Position { line: 0, character: 99 }), text.find('\r').unwrap());
        assert_eq!(lines.offset(Position { line: 99, character: 0 }), text.len());
        assert_eq!(Lines::new(text, true).position(0), Position { line: 0, character: 1 });
    }
}
