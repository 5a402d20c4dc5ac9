//! The parts of the protocol's messages that the server reads.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Both count from 0, and `character` in UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    pub range: Range,
    pub new_text: String,
}

/// The parameters of every message about one document. Each method has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AboutDocument {
    pub text_document: TextDocument,
    #[serde(default)]
    pub content_changes: Vec<Change>,
    #[serde(default)]
    pub position: Position,
    #[serde(default)]
    pub range: Range,
    #[serde(default)]
    pub context: ActionContext,
}

#[derive(Deserialize)]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    pub text: Option<String>,
}

#[derive(Deserialize)]
pub struct Change {
    /// `None` for the whole text.
    pub range: Option<Range>,
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionContext {
    only: Option<Vec<String>>,
    trigger_kind: Option<u8>,
}

impl ActionContext {
    /// Whether the editor asked for this kind of action by name, or for a kind above it. `None` if it named none.
    pub fn names(&self, kind: &str) -> Option<bool> {
        let covers = |wanted: &String| wanted.is_empty() || format!("{kind}.").starts_with(&format!("{wanted}."));
        Some(self.only.as_ref()?.iter().any(covers))
    }

    /// The editor asks by itself, as on a save, and may apply the answer unseen.
    pub fn is_automatic(&self) -> bool {
        const AUTOMATIC: u8 = 2;
        self.trigger_kind == Some(AUTOMATIC)
    }
}

/// What the editor can do.
#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub watches_files: bool,
    pub watches_outside_folders: bool,
    pub checks_versions: bool,
    pub expands_snippets: bool,
}

impl Abilities {
    pub fn of(capabilities: &Value) -> Self {
        let has = |pointer| capabilities.pointer(pointer).is_some_and(|value| *value == true);
        Self {
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            watches_outside_folders: has("/workspace/didChangeWatchedFiles/relativePatternSupport"),
            checks_versions: has("/workspace/workspaceEdit/documentChanges"),
            expands_snippets: has("/textDocument/completion/completionItem/snippetSupport"),
        }
    }
}

/// The `uri` of each item in a list.
pub fn uris(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(|item| item["uri"].as_str())
}
