//! One server's record, and whether it is still about that server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::hash;
use crate::model::observed::{Instructions, Tool, passage};
use crate::model::{Field, Server};
use crate::secrets;
use crate::syntax::{MASK, Text};

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// The hash of the server's entry, which tells whether the record is still about the same server.
    pub entry: String,
    /// It was written as version 1, so it has hashes and no text.
    #[serde(rename = "migrated", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_migrated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<LockedInstructions>,
    pub tools: BTreeMap<String, LockedTool>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LockedTool {
    /// What the model reads, by its place in the definition.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub text: BTreeMap<String, Lines>,
    /// Of the whole definition.
    pub hash: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LockedInstructions {
    pub text: Lines,
    pub hash: String,
}

/// Text that is stored as a list if it has several lines, so that a diff shows the one that changed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Lines(pub String);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    One(String),
    Several(Vec<String>),
}

/// Why a record no longer stands for its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staleness {
    EntryChanged,
    /// Version 1 hashed the entry as it was masked, so the entry may or may not have changed.
    EntryUnverifiable,
    /// Version 1 masked the names of some tools.
    NamesLost,
}

impl Record {
    pub fn new(entry: String, instructions: Option<&Instructions>, tools: &[Tool]) -> Self {
        let mut tools: Vec<_> = tools.iter().collect();
        tools.sort_unstable_by_key(|tool| (&tool.name, &tool.hash));
        let namesakes = tools.chunk_by(|a, b| a.name == b.name);
        let tools = namesakes.map(|same| (same[0].name.clone(), LockedTool::new(same))).collect();
        let instructions =
            instructions.map(|it| LockedInstructions { text: Lines(it.text.clone()), hash: it.hash.clone() });
        Self { entry, is_migrated: false, instructions, tools }
    }

    pub fn staleness(&self, server: &Server) -> Option<Staleness> {
        let is_same_entry = self.entry == entry_hash(server);
        if !self.is_migrated {
            return (!is_same_entry).then_some(Staleness::EntryChanged);
        }
        // A hash of masked text is no proof that the text is the same.
        match is_same_entry {
            false => Some(Staleness::EntryUnverifiable),
            true => self.tools.keys().any(|name| name.contains(MASK)).then_some(Staleness::NamesLost),
        }
    }

    /// Anyone may have edited the file, and the names are quoted in messages.
    pub(super) fn drop_credentials_from_names(&mut self) {
        let tools = std::mem::take(&mut self.tools).into_iter();
        self.tools = tools.map(|(name, tool)| (secrets::without_credentials(&name), tool)).collect();
    }
}

impl LockedTool {
    /// Tools that share a name share an entry, with the text of them all.
    fn new(namesakes: &[&Tool]) -> Self {
        let texts = passage::by_place(namesakes.iter().flat_map(|tool| &tool.passages));
        let text = texts.into_iter().map(|(place, text)| (place, Lines(text))).collect();
        Self { text, hash: joint_hash(namesakes.iter().map(|tool| tool.hash.as_str()).collect()) }
    }
}

pub(super) fn joint_hash(mut hashes: Vec<&str>) -> String {
    hashes.sort_unstable();
    match hashes[..] {
        [only] => only.to_owned(),
        _ => hash(&hashes.concat()),
    }
}

/// Covers every value as it is written, masked or not, except credentials: none can be guessed from the hash, and a new
/// one keeps the record. What the entry inherits is left out, since that differs from one developer to the next.
pub fn entry_hash(server: &Server) -> String {
    let written = || server.values().chain(server.args_without_command().map(|arg| (Field::Argument, arg)));
    let has_masked = written().any(|(_, value)| value.holds_secret());
    let credentials = if has_masked { secrets::credentials_in(&server.entry) } else { Vec::new() };
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for (field, value) in written() {
        let (place, is_credential) = match field {
            Field::Env(name) | Field::Header(name) => (name.raw().to_owned(), secrets::is_credential_name(name.raw())),
            _ => (field.to_string(), false),
        };
        values.entry(place).or_default().push(if is_credential {
            value.to_string()
        } else {
            without(value, &credentials)
        });
    }
    hash(&serde_json::json!(values).to_string())
}

fn without(value: &Text, credentials: &[secrets::Secret]) -> String {
    let is_credential = |&(at, character): &(usize, char)| {
        let span = value.span_of(at..at + character.len_utf8());
        credentials.iter().any(|secret| secret.value.span().overlaps(span))
    };
    let characters: Vec<_> = value.raw().char_indices().map(|it| (is_credential(&it), it.1)).collect();
    let runs = characters.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| if run[0].0 { MASK.to_owned() } else { run.iter().map(|(_, character)| character).collect() })
        .collect()
}

impl From<Stored> for Lines {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::One(line) => Self(line),
            Stored::Several(lines) => Self(lines.join("\n")),
        }
    }
}

impl From<Lines> for Stored {
    fn from(Lines(text): Lines) -> Self {
        if text.contains('\n') { Self::Several(text.split('\n').map(str::to_owned).collect()) } else { Self::One(text) }
    }
}
