//! TOML, with spans.

use std::ops::Range;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::{Member, Node, Parsed, Source, Span, SyntaxFault, Text, Value};

pub fn parse(source: &Arc<Source>) -> Parsed {
    let (table, errors) = DeTable::parse_recoverable(&source.text);
    let fault = errors.iter().min_by_key(|error| error.span().map(|span| span.start)).map(|error| {
        let range = error.span().unwrap_or_default();
        let span = Span::new(source.text.floor_char_boundary(range.start), source.text.ceil_char_boundary(range.end));
        SyntaxFault {
            span,
            cause: pasted_text(&source.text, span)
                .map_or_else(|| error.message().trim().replace('\n', "; "), str::to_owned),
            cure: "Write `key = \"value\"` with straight quotes. Use 'single quotes' around text with backslashes.",
        }
    });
    let root = Node { at: source.at(Span::default()), value: object(source, table.get_ref()) };
    Parsed { root: Some(root), fault, comments: comments(&source.text), ..Parsed::default() }
}

/// The parser's words for what came from a web page or a word processor do not say so.
fn pasted_text(text: &str, fault: Span) -> Option<&'static str> {
    let start = text[..fault.start as usize].rfind('\n').map_or(0, |end| end + 1);
    match text[start..].lines().next()? {
        line if line.starts_with("```") => Some("a Markdown code fence was pasted with the TOML"),
        line if line.starts_with("<<<<<<<") => Some("a merge conflict is unresolved"),
        line if line.contains('\u{a0}') => Some("this line has a no-break space (U+00A0) in place of a plain one"),
        line if line.contains(['“', '”', '‘', '’']) => Some("curly quotes are not TOML"),
        _ => None,
    }
}

/// A `#` inside a string gives a needless entry, which costs only a second look for secrets.
fn comments(text: &str) -> Vec<Span> {
    let mut offset = 0;
    let mut comments = Vec::new();
    for line in text.split_inclusive('\n') {
        comments.extend(line.find('#').map(|start| Span::new(offset + start, offset + line.trim_end().len())));
        offset += line.len();
    }
    comments
}

fn object(source: &Arc<Source>, table: &DeTable) -> Value {
    let members = table.iter().map(|(key, value)| Member {
        key: string(source, key.span(), key.get_ref()),
        value: convert(source, value.span(), value.get_ref()),
    });
    Value::Object(members.collect())
}

fn convert(source: &Arc<Source>, range: Range<usize>, value: &DeValue) -> Node {
    let value = match value {
        DeValue::String(value) => Value::String(string(source, range.clone(), value)),
        DeValue::Integer(_) | DeValue::Float(_) => Value::Number,
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(items) => {
            Value::Array(items.iter().map(|item| convert(source, item.span(), item.get_ref())).collect())
        }
        DeValue::Table(table) => object(source, table),
    };
    Node { at: source.at(range.into()), value }
}

fn string(source: &Arc<Source>, range: Range<usize>, value: &str) -> Text {
    let written = Text::verbatim(source, range.into());
    let between = |quote| written.raw().strip_prefix(quote)?.strip_suffix(quote);
    let content = match between("\"\"\"").or_else(|| between("'''")) {
        Some(lines) => lines.strip_prefix("\r\n").or_else(|| lines.strip_prefix('\n')).unwrap_or(lines),
        None => between("\"").or_else(|| between("'")).unwrap_or(written.raw()),
    };
    let content = written.part(content);
    let has_plain_quotes = content.raw().len() + 2 == written.raw().len();
    let text = if written.raw().starts_with('"') { Text::unescaped(source, content.span(), value) } else { content };
    text.in_quotes(u8::from(has_plain_quotes))
}
