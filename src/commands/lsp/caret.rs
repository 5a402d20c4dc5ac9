//! Where the caret stands among a file's keys. It reads tokens and not the tree, since the text is half typed.

use toml_parser::lexer::TokenKind as Toml;

use crate::syntax::json_tokens::{self, Kind as Json};
use crate::syntax::{Format, Span};

#[derive(Debug, PartialEq)]
pub struct Caret {
    pub offset: usize,
    /// The keys that lead to the caret. For a value, its own key is the last.
    pub path: Vec<String>,
    pub slot: Slot,
    /// The word or string at the caret, with any quotes. It is empty between words.
    pub span: Span,
    /// That word without its quotes. It may be a secret.
    pub word: String,
    /// The keys that the object around the caret has values for.
    pub siblings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Key {
        has_value: bool,
    },
    /// A key between the brackets of a TOML header, with how many of them are open.
    Header {
        brackets: usize,
    },
    Value,
    Item,
}

/// The tokens that JSON and TOML have in common.
#[derive(Clone, Copy, PartialEq)]
enum Token {
    OpenObject,
    OpenList,
    Close,
    Assign,
    Separator,
    Dot,
    Word,
    Comment,
}

#[derive(Default)]
struct Level {
    is_list: bool,
    /// The key that is being read, in several parts if it is dotted.
    key: Vec<String>,
    awaits_value: bool,
    assigned: Vec<String>,
}

#[derive(Default)]
struct Reader {
    is_toml: bool,
    table: Vec<String>,
    header_brackets: usize,
    follows_dot: bool,
    current: Level,
    outer: Vec<Level>,
}

impl Caret {
    /// `None` in a comment.
    pub fn at(text: &str, format: Format, offset: usize) -> Option<Self> {
        let tokens = tokens(text, format);
        let is_passed = |&(token, span): &(Token, Span)| match token {
            Token::Word | Token::Comment => (span.end as usize) < offset,
            _ => span.end as usize <= offset,
        };
        let (before, mut after) = tokens.split_at(tokens.partition_point(is_passed));
        let is_toml = format == Format::Toml;
        let mut reader =
            Reader { is_toml, current: Level { is_list: !is_toml, ..Level::default() }, ..Reader::default() };
        before.iter().for_each(|&(token, span)| reader.read(token, &text[span.range()]));

        let mut span = Span::new(offset, offset);
        match after.first().filter(|(_, next)| next.start as usize <= offset) {
            Some((Token::Comment, _)) => return None,
            Some(&(Token::Word, word)) => (span, after) = (word, &after[1..]),
            _ => {}
        }
        let word = unquoted(&text[span.range()]).to_owned();
        let slot = reader.slot(after.first().is_some_and(|(next, _)| matches!(next, Token::Assign | Token::Dot)));
        let path = reader.path();
        Some(Self { offset, path, slot, span, word, siblings: reader.siblings(text, after) })
    }

    pub fn is_on_key(&self) -> bool {
        matches!(self.slot, Slot::Key { .. } | Slot::Header { .. })
    }
}

impl Reader {
    fn read(&mut self, token: Token, written: &str) {
        let is_header = self.is_toml && self.outer.is_empty() && !self.current.awaits_value;
        match token {
            Token::OpenList if is_header => {
                (self.table, self.current) = Default::default();
                self.header_brackets += 1;
            }
            Token::Close | Token::Separator if self.header_brackets > 0 => {
                (self.table, self.header_brackets) = (std::mem::take(&mut self.current.key), 0);
            }
            Token::OpenObject | Token::OpenList => {
                let inner = Level { is_list: token == Token::OpenList, ..Level::default() };
                self.outer.push(std::mem::replace(&mut self.current, inner));
            }
            Token::Close => {
                self.outer.pop().into_iter().for_each(|outer| self.current = outer);
                self.end_member();
            }
            Token::Assign => {
                self.current.assigned.extend(self.current.key.first().cloned());
                self.current.awaits_value = true;
            }
            Token::Word if !self.current.awaits_value && !self.current.is_list => {
                self.current.key.retain(|_| self.follows_dot);
                self.current.key.push(unquoted(written).to_owned());
            }
            Token::Word | Token::Separator => self.end_member(),
            Token::Dot | Token::Comment => {}
        }
        self.follows_dot = token == Token::Dot;
    }

    fn end_member(&mut self) {
        self.current.key.clear();
        self.current.awaits_value = false;
    }

    fn slot(&self, has_value: bool) -> Slot {
        match self.current {
            _ if self.header_brackets > 0 => Slot::Header { brackets: self.header_brackets },
            Level { is_list: true, .. } => Slot::Item,
            Level { awaits_value: true, .. } => Slot::Value,
            _ => Slot::Key { has_value },
        }
    }

    fn path(&self) -> Vec<String> {
        let own = self.current.key.iter().filter(|_| self.current.awaits_value || self.follows_dot);
        self.table.iter().chain(self.outer.iter().flat_map(|level| &level.key)).chain(own).cloned().collect()
    }

    /// Reads on to the end of the current object or table.
    fn siblings(mut self, text: &str, rest: &[(Token, Span)]) -> Vec<String> {
        let depth = self.outer.len();
        self.current.key.clear();
        for &(token, span) in rest {
            let starts_table = token == Token::OpenList && depth == 0 && !self.current.awaits_value;
            if self.outer.len() <= depth && (token == Token::Close || starts_table) {
                break;
            }
            self.read(token, &text[span.range()]);
        }
        self.outer.into_iter().nth(depth).unwrap_or(self.current).assigned
    }
}

fn unquoted(written: &str) -> &str {
    written.trim_matches(['"', '\''])
}

fn tokens(text: &str, format: Format) -> Vec<(Token, Span)> {
    match format {
        Format::Json => json_tokens::tokens(text).filter_map(|it| Some((from_json(it.kind)?, it.span))).collect(),
        Format::Toml => {
            let lexer = toml_parser::Source::new(text).lex();
            lexer
                .filter_map(|it| Some((from_toml(it.kind())?, Span::new(it.span().start(), it.span().end()))))
                .collect()
        }
    }
}

fn from_json(kind: Json) -> Option<Token> {
    Some(match kind {
        Json::OpenObject => Token::OpenObject,
        Json::OpenArray => Token::OpenList,
        Json::CloseObject | Json::CloseArray => Token::Close,
        Json::Colon => Token::Assign,
        Json::Comma => Token::Separator,
        Json::String | Json::OpenString | Json::Word => Token::Word,
        Json::Comment => Token::Comment,
        Json::OddSpace => return None,
    })
}

fn from_toml(kind: Toml) -> Option<Token> {
    Some(match kind {
        Toml::LeftCurlyBracket => Token::OpenObject,
        Toml::LeftSquareBracket => Token::OpenList,
        Toml::RightCurlyBracket | Toml::RightSquareBracket => Token::Close,
        Toml::Equals => Token::Assign,
        Toml::Comma | Toml::Newline => Token::Separator,
        Toml::Dot => Token::Dot,
        Toml::Comment => Token::Comment,
        Toml::Whitespace | Toml::Eof => return None,
        _ => Token::Word,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The path, slot, word and siblings at the `|`.
    fn describe(format: Format, marked: &str) -> String {
        let Some(caret) = Caret::at(&marked.replace('|', ""), format, marked.find('|').unwrap()) else {
            return "nowhere".to_owned();
        };
        format!("{} {:?} `{}` {}", caret.path.join("."), caret.slot, caret.word, caret.siblings.join(","))
    }

    #[test]
    fn the_caret_is_found_in_half_typed_json() {
        for (text, expected) in [
            (r#"{"a": {"x": 1, "co|", "y": {"z": 2}}, "b": 3}"#, "a Key { has_value: false } `co` x,y"),
            (r#"{"a": {"x": "1" |"#, "a Key { has_value: false } `` x"),
            (r#"{"a": {"ty|pe": 1}}"#, "a Key { has_value: true } `type` "),
            (r#"{"a": {"type": |}}"#, "a.type Value `` type"),
            (r#"{"a": ["x", "y|"#, "a Item `y` "),
            ("{ // a|\n}", "nowhere"),
        ] {
            assert_eq!(describe(Format::Json, text), expected, "{text}");
        }
    }

    #[test]
    fn the_caret_is_found_in_half_typed_toml() {
        for (text, expected) in [
            ("[[a]]\nw = 1\n[[a]]\nx = [1]\nre|\ny = 2\n[b]\nz = 3", "a Key { has_value: false } `re` x,y"),
            ("[a]\nx = 1\n[[al|]]", " Header { brackets: 2 } `al` "),
            ("[a.b.|", "a.b Header { brackets: 1 } `` "),
            ("[a]\nb.c = { d = [\n'e', '|'] }", "a.b.c.d Item `` "),
            ("[a]\nb = |\n", "a.b Value `` b"),
            ("# a|", "nowhere"),
        ] {
            assert_eq!(describe(Format::Toml, text), expected, "{text}");
        }
    }
}
