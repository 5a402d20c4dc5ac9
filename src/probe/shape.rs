//! What the official TypeScript client demands of an answer. `.ci/probe` compares this with the client itself.

use serde_json::Value;

use self::Shape::{Flag, Id, List, Map, NotPlain, Object, OneOf, Text};
use crate::model::observed::Flaw;

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Flag,
    /// A string or a whole number.
    Id,
    /// An object, though the client's test lets a list through too.
    NotPlain,
    /// The words, and how a message lists them.
    OneOf(&'static [&'static str], &'static str),
    List(&'static Shape),
    Map(&'static Shape),
    /// Any other key is allowed.
    Object(&'static [Key]),
}

#[derive(Clone, Copy)]
pub struct Key {
    name: &'static str,
    shape: Shape,
    is_required: bool,
}

const fn required(name: &'static str, shape: Shape) -> Key {
    Key { name, shape, is_required: true }
}

const fn optional(name: &'static str, shape: Shape) -> Key {
    Key { name, shape, is_required: false }
}

const META: Key = optional(
    "_meta",
    Object(&[
        optional("progressToken", Id),
        optional("io.modelcontextprotocol/related-task", Object(&[required("taskId", Text)])),
    ]),
);

const ICONS: Key = optional(
    "icons",
    List(&Object(&[
        required("src", Text),
        optional("mimeType", Text),
        optional("sizes", List(&Text)),
        optional("theme", OneOf(&["light", "dark"], "\"light\" or \"dark\"")),
    ])),
);

const SERVER_INFO: Shape = Object(&[
    required("name", Text),
    required("version", Text),
    optional("title", Text),
    optional("description", Text),
    optional("websiteUrl", Text),
    ICONS,
]);

const TASKS: Shape = Object(&[
    optional("list", NotPlain),
    optional("cancel", NotPlain),
    optional("requests", Object(&[optional("tools", Object(&[optional("call", NotPlain)]))])),
]);

const CAPABILITIES: Shape = Object(&[
    optional("tools", Object(&[optional("listChanged", Flag)])),
    optional("prompts", Object(&[optional("listChanged", Flag)])),
    optional("resources", Object(&[optional("listChanged", Flag), optional("subscribe", Flag)])),
    optional("logging", NotPlain),
    optional("completions", NotPlain),
    optional("tasks", TASKS),
    optional("experimental", Map(&NotPlain)),
    optional("extensions", Map(&NotPlain)),
]);

pub const HANDSHAKE: Shape = Object(&[
    required("capabilities", CAPABILITIES),
    required("serverInfo", SERVER_INFO),
    optional("instructions", Text),
    META,
]);

/// A page of a list, apart from its items.
pub const PAGE: Shape = Object(&[optional("nextCursor", Text), META]);

/// A tool, apart from its schemas.
pub const TOOL: Shape = Object(&[
    required("name", Text),
    optional("title", Text),
    optional("description", Text),
    optional("annotations", ANNOTATIONS),
    optional("execution", Object(&[optional("taskSupport", TASK_SUPPORT)])),
    optional("_meta", Object(&[])),
    ICONS,
]);

const TASK_SUPPORT: Shape =
    OneOf(&["required", "optional", "forbidden"], "\"required\", \"optional\" or \"forbidden\"");

const ANNOTATIONS: Shape = Object(&[
    optional("title", Text),
    optional("readOnlyHint", Flag),
    optional("destructiveHint", Flag),
    optional("idempotentHint", Flag),
    optional("openWorldHint", Flag),
]);

/// The top of a tool's schema.
pub const SCHEMA: Shape = Object(&[
    required("type", OneOf(&["object"], "\"object\"")),
    optional("properties", Map(&NotPlain)),
    optional("required", List(&Text)),
]);

/// The same in the modern revision, where `true` is a schema like any other.
pub const MODERN_SCHEMA: Shape = Object(&[
    required("type", OneOf(&["object"], "\"object\"")),
    optional("properties", Object(&[])),
    optional("required", List(&Text)),
]);

impl Shape {
    /// The first place where `value`, which stands at `path`, does not fit.
    pub fn flaw(self, value: &Value, path: &str) -> Option<Flaw> {
        let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        match (self, value) {
            (Text | Id, Value::String(_)) | (Flag, Value::Bool(_)) => None,
            (NotPlain, Value::Object(_) | Value::Array(_)) => None,
            (Id, Value::Number(number)) if !number.is_f64() => None,
            (OneOf(words, _), Value::String(word)) if words.contains(&word.as_str()) => None,
            (List(shape), Value::Array(items)) => {
                items.iter().enumerate().find_map(|(index, item)| shape.flaw(item, &format!("{path}[{index}]")))
            }
            (Map(shape), Value::Object(members)) => members.iter().find_map(|(key, it)| shape.flaw(it, &below(key))),
            (Object(keys), Value::Object(members)) => keys.iter().find_map(|key| {
                let inner = members.get(key.name).or(key.is_required.then_some(&Value::Null))?;
                key.shape.flaw(inner, &below(key.name))
            }),
            _ => Some(Flaw { path: path.to_owned(), expected: self.expected(), is_fatal: true }),
        }
    }

    fn expected(self) -> &'static str {
        match self {
            Text => "a string",
            Flag => "true or false",
            Id => "a string or a whole number",
            OneOf(_, words) => words,
            List(_) => "a list",
            NotPlain | Map(_) | Object(_) => "an object",
        }
    }
}
