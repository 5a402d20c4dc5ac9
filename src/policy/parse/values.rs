//! Strings, lists and choices, each with a mistake for the wrong kind of value.

use super::Reader;
use crate::base::prose;
use crate::policy::Globs;
use crate::syntax::{Node, Text};

impl Reader<'_> {
    pub(super) fn text(&mut self, table: &Node, key: &str) -> Option<Text> {
        let value = table.get(key)?;
        let text = value.text().filter(|text| !text.raw().trim().is_empty());
        if text.is_none() {
            let found = if value.text().is_some() { "empty" } else { value.kind() };
            self.mistake(
                value,
                format!("`{key}` must be a string, and is {found}"),
                format!("Write `{key} = \"...\"`."),
            );
        }
        text.cloned()
    }

    pub(super) fn texts(&mut self, table: &Node, key: &str) -> Vec<Text> {
        let Some(value) = table.get(key) else { return Vec::new() };
        if !value.is_array() || value.items().iter().any(|item| item.text().is_none_or(Text::is_empty)) {
            self.mistake(value, format!("`{key}` must be a list of strings"), format!("Write `{key} = [\"...\"]`."));
        }
        table.texts_at(key).cloned().collect()
    }

    /// As `texts`, for a key where an empty list would read as "none" and mean "all".
    pub(super) fn some_texts(&mut self, table: &Node, key: &str) -> Vec<Text> {
        if let Some(empty) = table.get(key).filter(|value| value.is_array() && value.is_blank()) {
            self.mistake(empty, format!("`{key}` is empty"), "List at least one, or remove the line to mean all.");
        }
        self.texts(table, key)
    }

    pub(super) fn choice<T>(
        &mut self,
        text: &Text,
        what: &str,
        known: &[&str],
        find: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let found = find(text.raw());
        if found.is_none() {
            self.mistake(text, format!("unknown {what} `{text}`"), prose::suggest(text.raw(), known));
        }
        found
    }

    pub(super) fn one_of(&mut self, text: &Text, what: &str, known: &[&'static str]) -> Option<&'static str> {
        self.choice(text, what, known, |name| known.iter().copied().find(|known| *known == name))
    }

    pub(super) fn globs(&mut self, table: &Node, key: &str) -> Globs {
        let mut globs = Globs::default();
        for pattern in if key == "paths" { self.some_texts(table, key) } else { self.texts(table, key) } {
            if let Err(error) = globs.add(pattern.raw()) {
                self.mistake(
                    &pattern,
                    format!("this is not a glob: {}", error.kind()),
                    "Write it like `apps/*/legacy/**`.",
                );
            }
        }
        globs
    }
}
