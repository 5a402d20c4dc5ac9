//! One tool, as a server listed it.

use serde_json::Value;

use super::Redactor;
use super::schema::{self, Flaw};
use crate::lock;

#[derive(Clone)]
pub struct Tool {
    /// Fit to be shown or recorded.
    pub name: String,
    /// As the server gave it, secrets included.
    pub definition: Value,
    pub hash: String,
    /// In bytes of compact JSON.
    pub size: usize,
    pub flaw: Option<Flaw>,
}

impl Tool {
    pub fn new(mut definition: Value, is_modern: bool, redactor: &Redactor) -> Self {
        definition.sort_all_objects();
        let json = definition.to_string();
        Self {
            name: redactor.name(definition["name"].as_str().unwrap_or_default()),
            hash: lock::hash(&redactor.without_credentials(&json)),
            size: json.len(),
            flaw: schema::flaw(&definition, is_modern),
            definition,
        }
    }

    /// For matching only.
    pub fn raw_name(&self) -> Option<&str> {
        self.definition["name"].as_str()
    }
}
