//! The keys of a server entry, and the check of their values' kinds.

use crate::model::{Defect, Server};
use crate::syntax::{Member, Node, Text, Value};

/// What a value is expected to be, as a [`Defect`] says it.
pub const A_STRING: &str = "a string";
pub const A_LIST: &str = "a list of strings";
pub const AN_OBJECT: &str = "an object";
pub const A_BOOLEAN: &str = "true or false";
pub const A_NUMBER: &str = "a positive number";
pub const A_WHOLE_NUMBER: &str = "a positive whole number";

pub(super) const FLAG: Shape = Shape::Is(|node| matches!(node.value, Value::Bool(_)), A_BOOLEAN);
pub(super) const AMOUNT: Shape = Shape::Is(|node| number(node).is_some_and(|it| it >= 0.0), A_NUMBER);
pub(super) const COUNT: Shape =
    Shape::Is(|node| number(node).is_some_and(|it| it >= 0.0 && it.fract() == 0.0), A_WHOLE_NUMBER);

pub struct Schema {
    pub stdio: &'static [Key],
    pub remote: &'static [Key],
    /// Keys that go with either transport.
    pub common: &'static [Key],
    /// The values of `type`, the usual one first. With none listed, the key is not checked.
    pub stdio_types: &'static [&'static str],
    pub remote_types: &'static [&'static str],
    /// The first that is present wins.
    pub url_keys: &'static [&'static str],
    /// The key of a command's variables.
    pub env_key: &'static str,
    /// Keys whose value is a shell command that the client runs.
    pub helper_keys: &'static [&'static str],
    /// Besides `http` and `https`.
    pub url_schemes: &'static [&'static str],
    pub command_needs_type: bool,
    pub url_needs_type: bool,
    pub prefers_url: bool,
    /// Why the client refuses a server of this name, as a clause that follows the client's name.
    pub refuses_name: fn(&str) -> Option<&'static str>,
    /// What the tables cannot say, applied to each entry once it is read.
    pub refine: fn(&mut Server),
}

impl Schema {
    pub(super) const USUAL: Self = Self {
        stdio: &[],
        remote: &[],
        common: &[],
        stdio_types: &[],
        remote_types: &[],
        url_keys: &["url"],
        env_key: "env",
        helper_keys: &[],
        url_schemes: &[],
        command_needs_type: false,
        url_needs_type: false,
        prefers_url: false,
        refuses_name: |_| None,
        refine: |_| {},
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
    List(&'static Shape),
    Map(&'static Shape),
    OneOf(&'static [&'static str], &'static str),
    Object {
        required: Option<&'static str>,
        keys: &'static [Key],
    },
    /// A test, and what it asks for in words.
    Is(fn(&Node) -> bool, &'static str),
    /// This shape, unless the value passes the test.
    Unless(fn(&Node) -> bool, &'static Shape),
    /// This shape, though the client only complains of another value that passes the test.
    Tolerates(fn(&Node) -> bool, &'static Shape),
}

#[derive(Default)]
pub(super) struct Faults {
    pub rejected: Vec<Defect>,
    pub tolerated: Vec<Defect>,
}

/// A value's place in an entry. It is put into words only for a fault.
#[derive(Clone, Copy)]
enum Place<'p> {
    Key(&'p Text),
    Item(&'p Text),
    Inner(&'p Text, &'p Text),
}

pub(super) fn is_filled_text(node: &Node) -> bool {
    node.text().is_some_and(|text| !text.is_empty())
}

pub(super) fn number(node: &Node) -> Option<f64> {
    // TOML may group digits with underscores.
    matches!(node.value, Value::Number).then(|| node.at.raw().replace('_', "").parse().ok())?
}

pub(super) fn check(object: &Node, keys: &[Key], faults: &mut Faults) {
    for member in object.members() {
        if let Some(Key(_, shape)) = keys.iter().find(|key| member.key == *key.0) {
            check_value(Place::Key(&member.key), &member.value, shape, faults);
        }
    }
}

fn check_value(place: Place, value: &Node, shape: &Shape, faults: &mut Faults) {
    let (Place::Key(key) | Place::Item(key) | Place::Inner(_, key)) = place;
    let expected = match (shape, &value.value) {
        (Shape::Any, _) | (Shape::Text, Value::String(_)) => return,
        (Shape::Text, _) => A_STRING,
        (Shape::Texts, _) => return check_value(place, value, &Shape::List(&Shape::Text), faults),
        (Shape::TextMap, _) => return check_value(place, value, &Shape::Map(&Shape::Text), faults),
        (Shape::List(shape), Value::Array(items)) => {
            return items.iter().for_each(|item| check_value(Place::Item(key), item, shape, faults));
        }
        (Shape::List(_), _) => A_LIST,
        (Shape::Map(shape), Value::Object(members)) => {
            return members.iter().for_each(|it| check_value(Place::Inner(key, &it.key), &it.value, shape, faults));
        }
        (Shape::Object { required, keys }, Value::Object(_)) => {
            if let Some(missing) = required.filter(|required| value.get(required).is_none()) {
                let object = Member { key: key.clone(), value: value.clone() };
                faults.rejected.push(Defect::MissingKey { object, key: missing });
            }
            return check(value, keys, faults);
        }
        (Shape::Map(_) | Shape::Object { .. }, _) => AN_OBJECT,
        (Shape::OneOf(choices, _), Value::String(text)) if choices.contains(&text.raw()) => return,
        (Shape::Is(passes, _) | Shape::Unless(passes, _), _) if passes(value) => return,
        (Shape::OneOf(_, expected) | Shape::Is(_, expected), _) => expected,
        (Shape::Tolerates(passes, shape), _) if passes(value) => {
            let known = faults.rejected.len();
            check_value(place, value, shape, faults);
            return faults.tolerated.extend(faults.rejected.drain(known..));
        }
        (Shape::Unless(_, shape) | Shape::Tolerates(_, shape), _) => return check_value(place, value, shape, faults),
    };
    let key = match place {
        Place::Key(key) => format!("`{key}`"),
        Place::Item(key) => format!("an item of `{key}`"),
        Place::Inner(outer, key) => format!("`{outer}.{key}`"),
    };
    faults.rejected.push(Defect::WrongKind { key, found: value.clone(), expected });
}
