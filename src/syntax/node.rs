//! The tree that JSON and TOML both parse into.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Location, Text};

/// Cheap to clone: children are shared.
#[derive(Clone)]
pub struct Node {
    pub at: Location,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Number,
    Date,
    String(Text),
    Array(Arc<[Node]>),
    /// Keys are unique: see [`Value::object`].
    Object(Arc<[Member]>),
}

#[derive(Clone)]
pub struct Member {
    pub key: Text,
    pub value: Node,
}

pub struct Duplicate {
    pub lost: Member,
    pub kept: Member,
}

impl Value {
    /// Keeps the last of each key, as JavaScript does, and records the others.
    pub(super) fn object(mut members: Vec<Member>, duplicates: &mut Vec<Duplicate>) -> Self {
        const WORTH_HASHING: usize = 12;
        let repeats = |(index, member): (usize, &Member)| members[..index].iter().any(|m| m.key == *member.key.raw());
        if members.len() >= WORTH_HASHING || members.iter().enumerate().any(repeats) {
            let last: HashMap<&str, &Member> = members.iter().map(|member| (member.key.raw(), member)).collect();
            if last.len() < members.len() {
                let mut unique = Vec::new();
                for member in &members {
                    match last[member.key.raw()] {
                        kept if std::ptr::eq(kept, member) => unique.push(member.clone()),
                        kept => duplicates.push(Duplicate { lost: member.clone(), kept: kept.clone() }),
                    }
                }
                members = unique;
            }
        }
        Self::Object(members.into())
    }
}

impl Node {
    /// Empty unless this is an object.
    pub fn members(&self) -> &[Member] {
        match &self.value {
            Value::Object(members) => members,
            _ => &[],
        }
    }

    /// Empty unless this is an array.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::Array(items) => items,
            _ => &[],
        }
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members().iter().find(|member| member.key == *key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.value)
    }

    pub fn text(&self) -> Option<&Text> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// A string's value, or a number or boolean as it is written.
    pub fn scalar(&self) -> Option<Text> {
        match &self.value {
            Value::String(text) => Some(text.clone()),
            Value::Bool(_) | Value::Number | Value::Date => Some(Text::verbatim(&self.at.source, self.at.span)),
            _ => None,
        }
    }

    pub fn text_at(&self, key: &str) -> Option<&Text> {
        self.get(key)?.text()
    }

    /// The strings in the array under `key`.
    pub fn texts_at(&self, key: &str) -> impl Iterator<Item = &Text> + use<'_> {
        self.get(key).map_or(&[][..], Node::items).iter().filter_map(Node::text)
    }

    pub fn members_at(&self, key: &str) -> &[Member] {
        self.get(key).map_or(&[], Node::members)
    }

    pub fn is(&self, flag: bool) -> bool {
        matches!(self.value, Value::Bool(value) if value == flag)
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.value, Value::Array(_))
    }

    /// Null, or a string, list or object with nothing in it.
    pub fn is_blank(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            Value::Bool(_) | Value::Number | Value::Date => false,
        }
    }

    /// The kind of value, for a message.
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number => "a number",
            Value::Date => "a date",
            Value::String(_) => "a string",
            Value::Array(_) => "a list",
            Value::Object(_) => "an object",
        }
    }

    /// Whether the two hold the same data, whatever their layout and key order.
    pub fn same_as(&self, other: &Node) -> bool {
        fn sorted(members: &[Member]) -> Vec<&Member> {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|member| member.key.raw());
            members
        }
        match (&self.value, &other.value) {
            (Value::String(a), Value::String(b)) => *a == *b.raw(),
            (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.same_as(b)),
            (Value::Object(a), Value::Object(b)) => {
                let same = |(a, b): (&Member, &Member)| a.key == *b.key.raw() && a.value.same_as(&b.value);
                a.len() == b.len() && sorted(a).into_iter().zip(sorted(b)).all(same)
            }
            _ => self.at.raw() == other.at.raw(),
        }
    }
}

impl From<&Node> for Location {
    fn from(node: &Node) -> Self {
        node.at.clone()
    }
}
