//! In text that did not parse, nothing says which value is a secret, so every value is hidden.

use crate::syntax::json_tokens::{Kind, tokens};
use crate::syntax::{Format, Span};

pub fn values(text: &str, format: Format) -> Vec<Span> {
    match format {
        Format::Json => json_values(text),
        Format::Toml => toml_values(text),
    }
}

/// Quotes are kept in view: they are often the fault.
const QUOTES: [char; 8] = ['\'', '`', '“', '”', '‘', '’', '„', '"'];

fn json_values(text: &str) -> Vec<Span> {
    let mut hidden = Vec::new();
    let mut previous = Kind::Comma;
    let mut tokens = tokens(text).peekable();
    while let Some(token) = tokens.next() {
        let written = &text[token.span.range()];
        let content = written.trim_matches(QUOTES);
        let starts_member = match token.kind {
            Kind::String => previous != Kind::Colon && previous != Kind::Word,
            _ => previous == Kind::OpenObject || previous == Kind::Comma,
        };
        let is_key =
            starts_member && tokens.peek().is_some_and(|next| next.kind == Kind::Colon) && is_plain_key(content);
        let is_value = matches!(token.kind, Kind::String | Kind::OpenString | Kind::Word | Kind::Comment);
        if is_value && !is_key && !matches!(written, "true" | "false" | "null" | "#" | "```json") {
            let start = token.span.start as usize + written.len() - written.trim_start_matches(QUOTES).len();
            hidden.push(Span::new(start, start + content.len()));
        }
        previous = token.kind;
    }
    hidden
}

fn toml_values(text: &str) -> Vec<Span> {
    let mut hidden = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_end();
        let is_header = content.trim_start().starts_with('[') && is_plain_key(content.trim_matches(['[', ']', ' ']));
        let value = match content.split_once('=') {
            Some((key, value)) if is_plain_key(key.trim()) => value,
            _ if is_header => "",
            _ => content,
        };
        let value = value.trim_start().trim_start_matches(QUOTES);
        let start = offset + content.len() - value.len();
        hidden.push(Span::new(start, start + value.trim_end_matches(QUOTES).len()));
        offset += line.len();
    }
    hidden
}

fn is_plain_key(key: &str) -> bool {
    key.len() <= 48 && key.chars().all(|c| c.is_alphanumeric() || "_-.$".contains(c)) && !super::looks::is_opaque(key)
}
