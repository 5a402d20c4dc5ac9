//! Reads a broken file the way Cursor does: it skips what it cannot use and starts the servers that remain.

use std::iter::Peekable;
use std::sync::Arc;

use super::json_tokens::{Kind, Token, tokens};
use super::{Member, Node, Source, Span, Text, Value};

/// The strict parser's limit too.
const MAX_DEPTH: usize = 512;

pub fn recover(source: &Arc<Source>) -> Option<Node> {
    let meaningful = tokens(&source.text).filter(|token| match token.kind {
        Kind::Comment | Kind::OddSpace => false,
        Kind::Word => keyword_or_number(&source.text[token.span.range()]).is_some(),
        _ => true,
    });
    let from_first_object = meaningful.skip_while(|token| token.kind != Kind::OpenObject);
    Recovery { source, tokens: from_first_object.peekable() }.value(0)
}

fn keyword_or_number(word: &str) -> Option<Value> {
    match word {
        "null" => Some(Value::Null),
        "true" | "false" => Some(Value::Bool(word == "true")),
        _ => word.parse::<serde_json::Number>().ok().map(|_| Value::Number),
    }
}

struct Recovery<'s, I: Iterator> {
    source: &'s Arc<Source>,
    tokens: Peekable<I>,
}

impl<I: Iterator<Item = Token>> Recovery<'_, I> {
    fn value(&mut self, depth: usize) -> Option<Node> {
        let is_punctuation = |kind| matches!(kind, Kind::CloseObject | Kind::CloseArray | Kind::Colon | Kind::Comma);
        let token = self.tokens.next_if(|token| !is_punctuation(token.kind))?;
        let value = match token.kind {
            Kind::OpenObject if depth < MAX_DEPTH => self.object(depth + 1),
            Kind::OpenArray if depth < MAX_DEPTH => self.array(depth + 1),
            Kind::String | Kind::OpenString => Value::String(self.string(token)),
            _ => keyword_or_number(&self.source.text[token.span.range()])?,
        };
        Some(Node { at: self.source.at(token.span), value })
    }

    fn object(&mut self, depth: usize) -> Value {
        let mut members = Vec::new();
        while let Some(token) = self.tokens.next().filter(|token| token.kind != Kind::CloseObject) {
            if token.kind == Kind::String && self.tokens.next_if(|next| next.kind == Kind::Colon).is_some() {
                let key = self.string(token);
                members.extend(self.value(depth).map(|value| Member { key, value }));
            }
        }
        Value::object(members, &mut Vec::new())
    }

    fn array(&mut self, depth: usize) -> Value {
        let mut items = Vec::new();
        while let Some(kind) = self.tokens.peek().map(|token| token.kind) {
            if matches!(kind, Kind::CloseArray | Kind::CloseObject | Kind::Colon | Kind::Comma) {
                self.tokens.next();
            } else {
                items.extend(self.value(depth));
            }
            if kind == Kind::CloseArray {
                break;
            }
        }
        Value::Array(items.into())
    }

    fn string(&self, token: Token) -> Text {
        let content: Span = token.content();
        match serde_json::from_str::<String>(&self.source.text[token.span.range()]) {
            Ok(value) => Text::unescaped(self.source, content, &value),
            Err(_) => Text::verbatim(self.source, content),
        }
    }
}
