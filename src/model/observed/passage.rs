//! The text that a model reads in a tool's definition, and the characters in it that a person cannot see.

use std::collections::BTreeMap;

use serde_json::Value;

pub const DESCRIPTION: &str = "description";
pub const INSTRUCTIONS: &str = "instructions";

/// Keys whose values are the protocol's own words, or are not for the model.
const UNREAD: &[&str] = &["type", "required", "$schema", "$ref", "execution", "icons", "_meta"];
/// Tag characters mirror ASCII at this distance, and models read them as such.
const TAGS: u32 = 0xe0000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// `description`, a parameter such as `input.query`, or any other key's path, such as `input.query.default`.
    pub place: String,
    pub text: String,
}

/// Every piece of text in the definition, the tool's description first. Each parameter has one, even if it is empty.
pub fn of_tool(definition: &Value) -> Vec<Passage> {
    let mut passages = Vec::new();
    for (key, value) in definition.as_object().into_iter().flatten() {
        match key.as_str() {
            "name" => {}
            "inputSchema" => collect(value, "input", &mut passages),
            "outputSchema" => collect(value, "output", &mut passages),
            _ if UNREAD.contains(&key.as_str()) => {}
            _ => collect(value, key, &mut passages),
        }
    }
    passages.sort_by_key(|passage| passage.place != DESCRIPTION);
    passages
}

/// Passages that share a place are joined, each on its own line.
pub fn by_place<'p>(passages: impl IntoIterator<Item = &'p Passage>) -> BTreeMap<String, String> {
    let mut texts = BTreeMap::<String, String>::new();
    for Passage { place, text } in passages {
        let joined = texts.entry(place.clone()).or_default();
        joined.extend([if joined.is_empty() { "" } else { "\n" }, text]);
    }
    texts
}

fn collect(value: &Value, place: &str, passages: &mut Vec<Passage>) {
    let mut add = |text: String| passages.push(Passage { place: place.to_owned(), text });
    match value {
        Value::String(text) => add(text.clone()),
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_string) => {
            add(items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, place, passages)),
        Value::Object(members) => members.iter().for_each(|(key, inner)| collect_member(key, inner, place, passages)),
        _ => {}
    }
}

fn collect_member(key: &str, value: &Value, place: &str, passages: &mut Vec<Passage>) {
    // Python's schemas give each parameter its own name as a title.
    let repeats_name =
        |title: &str| place.to_lowercase().ends_with(&format!(".{}", title.to_lowercase().replace(' ', "_")));
    match (key, value) {
        ("properties", Value::Object(parameters)) => {
            for (name, schema) in parameters {
                let place = format!("{place}.{name}");
                let start = passages.len();
                if !schema[DESCRIPTION].is_string() {
                    passages.push(Passage { place: place.clone(), text: String::new() });
                }
                collect(schema, &place, passages);
                passages[start..].sort_by_key(|passage| passage.place != place);
            }
        }
        (DESCRIPTION, _) => collect(value, place, passages),
        ("title", Value::String(title)) if repeats_name(title) => {}
        _ if UNREAD.contains(&key) && is_one_word_each(value) => {}
        _ => collect(value, &format!("{place}.{key}"), passages),
    }
}

/// A schema goes to the model whole, so a sentence under `type` is read too.
fn is_one_word_each(value: &Value) -> bool {
    match value {
        Value::String(text) => text.bytes().all(|byte| byte.is_ascii_graphic()),
        Value::Array(items) => items.iter().all(is_one_word_each),
        other => !other.is_object(),
    }
}

/// Control characters, and those that Unicode says may be drawn as nothing.
pub fn is_invisible(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
            | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
            | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// `text` with `<U+200B>` for each invisible character, and `<hidden: words>` for words in tag characters.
pub fn visible(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let show = |&character: &char| match is_invisible(character) {
        true => format!("<U+{:04X}>", u32::from(character)),
        false => character.to_string(),
    };
    let runs = characters.chunk_by(|&a, &b| untagged(a).is_some() == untagged(b).is_some());
    runs.map(|run| match run.iter().copied().map(untagged).collect::<Option<String>>() {
        Some(words) => format!("<hidden: {words}>"),
        None => run.iter().map(show).collect(),
    })
    .collect()
}

/// The ASCII character that a tag character stands for.
pub fn untagged(character: char) -> Option<char> {
    char::from_u32(u32::from(character).checked_sub(TAGS)?).filter(|plain| matches!(plain, ' '..='~'))
}

/// The same JSON, with each invisible character as an escape that a diff shows.
pub fn escaped_in_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match is_invisible(character) {
            true => escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
            false => escaped.push(character),
        }
    }
    escaped
}
