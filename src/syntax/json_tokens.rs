//! Splits any text into JSON's tokens without ever failing, for files that do not parse.

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    OpenObject,
    CloseObject,
    OpenArray,
    CloseArray,
    Colon,
    Comma,
    String,
    /// A string that its line ends in the middle of.
    OpenString,
    Comment,
    /// White space that JSON does not allow, such as a no-break space.
    OddSpace,
    /// A number, a keyword, or anything else.
    Word,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

impl Token {
    /// The span without a string's quotes.
    pub fn content(self) -> Span {
        match self.kind {
            Kind::String => Span { start: self.span.start + 1, end: self.span.end - 1 },
            Kind::OpenString => Span { start: self.span.start + 1, ..self.span },
            _ => self.span,
        }
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
        let (kind, length) = next_token(rest)?;
        let start = text.len() - rest.len();
        rest = &rest[length..];
        Some(Token { kind, span: Span::new(start, start + length) })
    })
}

fn next_token(text: &str) -> Option<(Kind, usize)> {
    let first = text.chars().next()?;
    Some(match first {
        '{' => (Kind::OpenObject, 1),
        '}' => (Kind::CloseObject, 1),
        '[' => (Kind::OpenArray, 1),
        ']' => (Kind::CloseArray, 1),
        ':' => (Kind::Colon, 1),
        ',' => (Kind::Comma, 1),
        '"' => string(text),
        '/' if text.starts_with("//") => (Kind::Comment, text.find(['\r', '\n']).unwrap_or(text.len())),
        '/' if text.starts_with("/*") => (Kind::Comment, text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        _ if is_space(first) => (Kind::OddSpace, first.len_utf8()),
        _ => {
            let ends_word = |&(_, c): &(usize, char)| is_space(c) || "{}[]:,\"/".contains(c);
            (Kind::Word, text.char_indices().skip(1).find(ends_word).map_or(text.len(), |(end, _)| end))
        }
    })
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

fn string(text: &str) -> (Kind, usize) {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\r' | b'\n' => return (Kind::OpenString, index),
            b'"' if !escaped => return (Kind::String, index + 1),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    (Kind::OpenString, text.len())
}
