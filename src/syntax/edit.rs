//! Byte edits that keep a file's layout.

use super::{Location, Member, Node, Span, Text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

/// A string as JSON and TOML both write it.
pub fn quote(value: &str) -> String {
    serde_json::Value::from(value).to_string()
}

/// The inside of a list that has each word as a string of its own.
pub fn items(words: &[Text]) -> String {
    words.iter().map(|word| quote(word.raw())).collect::<Vec<_>>().join(", ")
}

/// Replaces part of a string. There is no edit where `value` needs escapes, since TOML's 'literal' strings have none.
pub fn replace(text: &Text, value: &str) -> Option<Edit> {
    (!value.contains(['"', '\'', '\\']) && !value.contains(char::is_control)).then(|| Edit::new(text.span(), value))
}

/// What separates the item at `at` from the one before: a line end and its indentation, or a space.
pub fn separator(at: &Location) -> &str {
    let before = &at.source.text[..at.span.start as usize];
    let code = before.trim_end_matches([' ', '\t']);
    match code.strip_suffix('\n') {
        Some(rest) => &before[rest.strip_suffix('\r').unwrap_or(rest).len()..],
        None => " ",
    }
}

/// Adds JSON members in front of an existing one.
pub fn insert_before(member: &Member, additions: impl IntoIterator<Item = String>) -> Option<Edit> {
    let key = member.key.source().at(member.key.quoted_span()?);
    let text: String = additions.into_iter().map(|addition| format!("{addition},{}", separator(&key))).collect();
    Some(Edit::new(key.span.before(), text))
}

/// Adds variables to a JSON entry's `env`, which is made if there is none.
pub fn add_to_env(entry: &Node, variables: impl IntoIterator<Item = (String, String)>) -> Option<Edit> {
    let members = variables.into_iter().map(|(name, value)| format!("{}: {}", quote(&name), quote(&value)));
    let Some(env) = entry.get("env") else {
        let env = format!("\"env\": {{ {} }}", members.collect::<Vec<_>>().join(", "));
        return insert_before(entry.members().last()?, [env]);
    };
    match env.members().first() {
        Some(first) => insert_before(first, members),
        None if env.is_object() => {
            let inside = Span { start: env.at.span.start + 1, ..env.at.span }.before();
            Some(Edit::new(inside, format!(" {} ", members.collect::<Vec<_>>().join(", "))))
        }
        None => None,
    }
}
