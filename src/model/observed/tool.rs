//! One tool, as a server listed it.

use serde_json::Value;

use super::passage::Passage;

#[derive(Clone)]
pub struct Tool {
    /// Fit to be shown or recorded.
    pub name: String,
    /// What the model reads, without the values that the server was given.
    pub passages: Vec<Passage>,
    /// As the server gave it, secrets included.
    pub definition: Value,
    pub hash: String,
    /// In bytes of compact JSON.
    pub size: usize,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// As in `inputSchema.required`.
    pub path: String,
    pub expected: &'static str,
    /// The official client rejects the whole list for it.
    pub is_fatal: bool,
}

impl Tool {
    /// For matching only.
    pub fn raw_name(&self) -> Option<&str> {
        self.definition["name"].as_str()
    }
}
