//! What a client does with each key, in words for an editor. The keys of an entry come from the client's description,
//! and `data/keys.tsv` adds the words.

use super::schema::{A_BOOLEAN, Shape};
use super::{Client, FileKind, FileRole, Key, Runtime};

const TABLE: &str = include_str!("../../data/keys.tsv");
/// In the table's first column, for a key that means the same in every client that has it.
const ANY_CLIENT: &str = "*";
const BOOLEANS: &str = "true|false";

/// A key that may stand at some place.
pub struct Word {
    pub name: String,
    /// Markdown.
    pub about: String,
    pub holds: Holds,
    /// The values that it, or each of its items, may have. Empty if they are not a fixed set.
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Text,
    List,
    Object,
    /// A list of objects.
    Objects,
    Other,
}

struct Row {
    /// A client's id for a key of an entry, or else a file's path.
    owner: &'static str,
    /// The keys from there, joined by dots.
    key: &'static str,
    values: &'static str,
    about: &'static str,
}

fn rows() -> impl Iterator<Item = Row> {
    TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut cells = line.split('\t');
        Some(Row { owner: cells.next()?, key: cells.next()?, values: cells.next()?, about: cells.next()? })
    })
}

impl Row {
    fn word(&self, name: &str) -> Word {
        let (holds, choices) = match self.values {
            "text" => (Holds::Text, ""),
            "list" => (Holds::List, ""),
            "object" => (Holds::Object, ""),
            "boolean" => (Holds::Other, BOOLEANS),
            "number" | "-" => (Holds::Other, ""),
            choices => (Holds::Text, choices),
        };
        let choices = choices.split_terminator('|').map(str::to_owned).collect();
        Word { name: name.to_owned(), about: self.about.to_owned(), holds, choices }
    }
}

/// The keys of the object at `path` inside a server's entry.
pub fn in_entry(client: &Client, path: &[String]) -> Vec<Word> {
    let schema = &client.schema;
    let groups =
        [(schema.stdio, "a server with a command"), (schema.remote, "a server with a URL"), (schema.common, "")];
    let mut words: Vec<Word> = Vec::new();
    for (keys, only_for) in groups {
        for Key(name, shape) in inside(keys, path) {
            if words.iter().any(|word| word.name == *name) {
                continue;
            }
            let dotted = path.iter().map(String::as_str).chain([*name]).collect::<Vec<_>>().join(".");
            let row_of = |owner| rows().find(|row| row.owner == owner && row.key == dotted);
            let fallback = Row { owner: ANY_CLIENT, key: "", values: "-", about: "" };
            let mut word = row_of(client.id).or_else(|| row_of(ANY_CLIENT)).unwrap_or(fallback).word(name);
            word.fit(shape);
            let is_exclusive = groups.iter().filter(|(keys, _)| keys.iter().any(|key| key.0 == dotted)).count() == 1;
            word.add_remarks(client, &dotted, if is_exclusive { only_for } else { "" });
            words.push(word);
        }
    }
    words
}

/// The keys of the object at `path` in a file, outside its servers' entries.
pub fn in_file(kind: FileKind, path: &[String]) -> Vec<Word> {
    let prefix: String = path.iter().map(|key| format!("{key}.")).collect();
    let own = rows().filter(|row| kind.project_paths().chain(kind.user_paths()).any(|file| file == row.owner));
    let name_of = |row: &Row| row.key.strip_prefix(&prefix).filter(|name| !name.contains('.'));
    let mut words: Vec<_> = own.filter_map(|row| Some(row.word(name_of(&row)?))).collect();
    if let (FileRole::Servers(name), []) = (kind.spec.role, path) {
        let about = format!("The servers that {} loads, each under its name.", kind.client.name);
        words.insert(0, Word { name: name.to_owned(), about, holds: Holds::Object, choices: Vec::new() });
    }
    words
}

/// The keys of the object at `path` below these keys.
fn inside(keys: &'static [Key], path: &[String]) -> &'static [Key] {
    let Some((name, rest)) = path.split_first() else { return keys };
    match (keys.iter().find(|key| key.0 == name).map(|key| &key.1), rest) {
        (Some(Shape::Object { keys, .. }), rest) | (Some(Shape::Map(Shape::Object { keys, .. })), [_, rest @ ..]) => {
            inside(keys, rest)
        }
        _ => &[],
    }
}

impl Word {
    /// The shape in the client's description overrides the row in `keys.tsv`.
    fn fit(&mut self, shape: &Shape) {
        match shape {
            Shape::Text => self.holds = Holds::Text,
            Shape::Texts | Shape::List(_) => self.holds = Holds::List,
            Shape::TextMap | Shape::Map(_) | Shape::Object { .. } => self.holds = Holds::Object,
            Shape::OneOf(choices, _) => self.choose(choices),
            Shape::Is(_, A_BOOLEAN) => {
                (self.holds, self.choices) = (Holds::Other, BOOLEANS.split('|').map(str::to_owned).collect())
            }
            Shape::Unless(_, shape) | Shape::Tolerates(_, shape) => self.fit(shape),
            Shape::Any | Shape::Is(..) => {}
        }
    }

    fn choose(&mut self, choices: &[&str]) {
        if !choices.is_empty() {
            (self.holds, self.choices) = (Holds::Text, choices.iter().map(|&choice| choice.to_owned()).collect());
        }
    }

    /// Adds what the client's description says of the key.
    fn add_remarks(&mut self, client: &Client, key: &str, only_for: &str) {
        let ignores: fn(&Runtime) -> bool = match key {
            "cwd" => |runtime| !runtime.honours_cwd,
            "envFile" => |runtime| !runtime.loads_env_file,
            "type" => |runtime| !runtime.checks_type,
            _ => |_| false,
        };
        if key == "type" {
            self.choose(&[client.schema.stdio_types, client.schema.remote_types].concat());
        }
        let mut sentences = vec![std::mem::take(&mut self.about)];
        sentences.retain(|sentence| !sentence.is_empty());
        if !only_for.is_empty() {
            sentences.push(format!("{} reads it only in {only_for}.", client.name));
        } else if sentences.is_empty() {
            sentences.push(format!("{} reads this key.", client.name));
        }
        let ignoring = client.runtimes.iter().filter(|runtime| ignores(runtime));
        sentences.extend(ignoring.map(|runtime| format!("**It has no effect in {}.**", runtime.name)));
        self.about = sentences.join(" ");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients::CLIENTS;

    #[test]
    fn every_row_is_shown_somewhere() {
        assert_eq!(rows().count(), TABLE.lines().filter(|line| !line.starts_with('#')).count());
        for row in rows() {
            let mut path: Vec<_> = row.key.split('.').map(str::to_owned).collect();
            let name = path.pop().unwrap();
            let in_entries = CLIENTS.iter().flat_map(|client| in_entry(client, &path));
            let mut words = in_entries.chain(FileKind::all().flat_map(|kind| in_file(kind, &path)));
            assert!(words.any(|word| word.name == name && word.about.contains(row.about)), "{} {}", row.owner, row.key);
        }
    }
}
