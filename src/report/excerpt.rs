//! The few lines that miette is allowed to see: masked, made safe, and clipped around their labels.

use std::collections::BTreeMap;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::base::safe;
use crate::syntax::{Position, Source, Span};

/// A label may run past the edge, rather than say less than this.
const SHORTEST_LABEL: usize = 24;

pub struct Excerpt {
    name: String,
    text: String,
    /// Each line's number in the file, and where it starts in `text`.
    lines: Vec<(usize, usize)>,
    pub labels: Vec<LabeledSpan>,
    /// The true position of each label, since clipping and masks move it.
    positions: Vec<(usize, Position)>,
}

impl Excerpt {
    /// The first label is the primary one. `width` is the room for a line of source.
    pub fn new(source: &Source, labels: &[(Span, &str)], width: usize) -> Self {
        let mut by_line = BTreeMap::<usize, Vec<usize>>::new();
        for (index, (span, _)) in labels.iter().enumerate() {
            let line = source.position(span.start).line;
            by_line.entry(line).or_default().push(index);
            by_line.entry(line + 1).or_default();
            by_line.entry(line - 1).or_default();
        }
        let name = safe::line(&source.name).into_owned();
        let mut excerpt =
            Self { name, text: String::new(), lines: Vec::new(), labels: Vec::new(), positions: Vec::new() };
        for (number, mut indices) in by_line {
            let is_past_the_end = |line: &Span| indices.is_empty() && line.start as usize == source.text.len();
            let Some(line) = source.line(number).filter(|line| !is_past_the_end(line)) else { continue };
            indices.sort_by_key(|&index| labels[index].0);
            excerpt.lines.push((number, excerpt.text.len()));
            excerpt.add_line(source, line, indices.iter().map(|&index| (index == 0, labels[index])), width);
        }
        excerpt
    }

    fn add_line<'l>(
        &mut self,
        source: &Source,
        line: Span,
        labels: impl ExactSizeIterator<Item = (bool, (Span, &'l str))>,
        width: usize,
    ) {
        let line_start = self.text.len();
        let used = |text: &str| text[line_start..].chars().count();
        let length = |span| fit(source, span, width, 0).chars().count();
        let (mut next, count) = (line.start, labels.len());
        let label_width = width;
        // A line that fits is shown whole.
        let width = if length(line) <= width { usize::from(u16::MAX) } else { width };
        for (is_primary, (span, message)) in labels {
            let start = span.start.clamp(next, line.end);
            let span = Span { start, end: span.end.clamp(start, line.end) };
            // What is underlined gets all the room but a little for the key before it.
            let for_key = length(Span { start: next, end: start }).min(width / 4) + 4;
            let share = (width / count).saturating_sub(for_key).max(width / 8);
            let marked = fit(source, span, share - share / 4, share / 4);
            // The text just before a label, usually its key, matters more than the text after.
            let room = width.saturating_sub(used(&self.text) + marked.chars().count() + 4).max(width / 8);
            self.text.push_str(&fit(source, Span { start: next, end: start }, 0, room));
            let room_for_label = label_width.saturating_sub(used(&self.text) + marked.chars().count() / 2 + 5);
            let message = safe::line(&safe::clip(message, room_for_label.max(SHORTEST_LABEL))).into_owned();
            let (message, place) = ((!message.is_empty()).then_some(message), (self.text.len(), marked.len()));
            self.labels.push(match is_primary {
                true => LabeledSpan::new_primary_with_span(message, place),
                false => LabeledSpan::new_with_span(message, place),
            });
            self.positions.push((self.text.len(), source.position(span.start)));
            self.text.push_str(&marked);
            next = span.end;
        }
        let room = width.saturating_sub(used(&self.text) + 1).max(3);
        self.text.push_str(&fit(source, Span { start: next, end: line.end }, room, 0));
        self.text.push('\n');
    }
}

/// The masked text of `span`, or only its first `head` and last `tail` characters.
fn fit(source: &Source, span: Span, head: usize, tail: usize) -> String {
    // Masking a whole megabyte for each finding on its line would be quadratic.
    const WINDOW: usize = 2048;
    let (range, text) = (span.range(), &source.text);
    let shown = |start, end| safe::line(&source.masked(Span::new(start, end)).replace('\t', "  ")).into_owned();
    let start = shown(range.start, text.floor_char_boundary(range.end.min(range.start + WINDOW)));
    if range.len() <= WINDOW && start.chars().count() <= head + tail + 1 {
        return start;
    }
    let end = shown(text.ceil_char_boundary(range.start.max(range.end.saturating_sub(WINDOW))), range.end);
    let skipped = end.chars().count().saturating_sub(tail);
    let (kept_start, kept_end): (String, String) =
        (start.chars().take(head).collect(), end.chars().skip(skipped).collect());
    let is_only_indentation = head == 0 && range.len() <= WINDOW && end.chars().take(skipped).all(|c| c == ' ');
    if is_only_indentation { kept_end } else { format!("{kept_start}…{kept_end}") }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let line_at = |offset| self.lines.partition_point(|(_, start)| *start <= offset).saturating_sub(1);
        let (first, last) = (line_at(span.offset()), line_at(span.offset() + span.len()));
        let (first, last) = (first.saturating_sub(before), (last + after).min(self.lines.len() - 1));
        let (number, start) = self.lines[first];
        let end = self.lines.get(last + 1).map_or(self.text.len(), |(_, next)| *next);
        // miette asks without context for the position to put in the header.
        let label = self.positions.iter().find(|(offset, _)| before == 0 && *offset == span.offset());
        let column = label.map_or(0, |(_, position)| position.column - 1);
        let (data, place) = (&self.text.as_bytes()[start..end], (start, end - start).into());
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            data,
            place,
            number - 1,
            column,
            last - first + 1,
        )))
    }
}
