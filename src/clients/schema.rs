//! The keys of a server entry, and the check of their values' kinds.

use crate::model::Defect;
use crate::syntax::{Member, Node, Value};

/// What a value is expected to be, as a [`Defect`] says it.
pub const A_STRING: &str = "a string";
pub const A_LIST: &str = "a list of strings";
pub const AN_OBJECT: &str = "an object";

pub struct Schema {
    pub stdio: &'static [Key],
    pub remote: &'static [Key],
    /// Keys that go with either transport.
    pub common: &'static [Key],
    /// The values of `type`. With none listed, the key is not checked.
    pub stdio_types: &'static [&'static str],
    pub remote_types: &'static [&'static str],
    /// The first that is present wins.
    pub url_keys: &'static [&'static str],
    /// Keys whose value is a shell command that the client runs.
    pub helper_keys: &'static [&'static str],
    /// Besides `http` and `https`.
    pub url_schemes: &'static [&'static str],
    pub url_needs_type: bool,
    pub prefers_url: bool,
}

impl Schema {
    pub(super) const USUAL: Self = Self {
        stdio: &[],
        remote: &[],
        common: &[],
        stdio_types: &[],
        remote_types: &[],
        url_keys: &["url"],
        helper_keys: &[],
        url_schemes: &[],
        url_needs_type: false,
        prefers_url: false,
    };

    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.stdio.iter().chain(self.remote).chain(self.common).map(|key| key.0)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.keys().any(|key| key == name)
    }
}

pub struct Key(pub &'static str, pub Shape);

pub enum Shape {
    Any,
    Text,
    Texts,
    TextMap,
    OneOf(&'static [&'static str], &'static str),
    Object { required: Option<&'static str>, keys: &'static [Key] },
}

pub(super) fn check(object: &Node, keys: &[Key], defects: &mut Vec<Defect>) {
    for member in object.members() {
        if let Some(Key(_, shape)) = keys.iter().find(|key| member.key == *key.0) {
            check_member(member, shape, defects);
        }
    }
}

fn check_member(member: &Member, shape: &Shape, defects: &mut Vec<Defect>) {
    let Member { key, value } = member;
    let mut wrong = |key: String, found: &Node, expected| {
        defects.push(Defect::WrongKind { key, found: found.clone(), expected });
    };
    match (shape, &value.value) {
        (Shape::Any, _) | (Shape::Text, Value::String(_)) => {}
        (Shape::Text, _) => wrong(format!("`{key}`"), value, A_STRING),
        (Shape::Texts, Value::Array(items)) => {
            for item in items.iter().filter(|item| item.text().is_none()) {
                wrong(format!("an item of `{key}`"), item, A_STRING);
            }
        }
        (Shape::Texts, _) => wrong(format!("`{key}`"), value, A_LIST),
        (Shape::TextMap, Value::Object(members)) => {
            for inner in members.iter().filter(|inner| inner.value.text().is_none()) {
                wrong(format!("`{key}.{}`", inner.key), &inner.value, A_STRING);
            }
        }
        (Shape::OneOf(choices, _), Value::String(text)) if choices.contains(&text.raw()) => {}
        (Shape::OneOf(_, expected), _) => wrong(format!("`{key}`"), value, expected),
        (Shape::Object { required, keys }, Value::Object(_)) => {
            if let Some(key) = required.filter(|key| value.get(key).is_none()) {
                defects.push(Defect::MissingKey { object: member.clone(), key });
            }
            check(value, keys, defects);
        }
        (Shape::TextMap | Shape::Object { .. }, _) => wrong(format!("`{key}`"), value, AN_OBJECT),
    }
}
