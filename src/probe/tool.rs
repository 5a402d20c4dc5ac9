//! Takes in a tool from a server's list.

use serde_json::Value;

use super::schema;
use crate::model::lock;
use crate::model::observed::passage::{self, Passage};
use crate::model::observed::{Redactor, Tool};

impl Tool {
    pub fn new(mut definition: Value, is_modern: bool, redactor: &Redactor) -> Self {
        definition.sort_all_objects();
        let json = definition.to_string();
        let recordable =
            |Passage { place, text }| Passage { place: redactor.for_review(&place), text: redactor.for_review(&text) };
        Self {
            name: redactor.name(definition["name"].as_str().unwrap_or_default()),
            passages: passage::of_tool(&definition).into_iter().map(recordable).collect(),
            hash: lock::hash(&redactor.without_credentials(&json)),
            size: json.len(),
            flaw: schema::flaw(&definition, is_modern),
            definition,
        }
    }
}
