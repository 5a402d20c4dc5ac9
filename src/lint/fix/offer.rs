//! A fix as a rule offers it, and what is said of it to the user.

use crate::base::prose;
use crate::syntax::Source;
use crate::syntax::edit::Edit;
use crate::values::template::{self, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// The meaning is certain, and nothing that worked can break.
    Safe,
    Unsafe,
}

impl Safety {
    pub fn safe_if(is_safe: bool) -> Self {
        if is_safe { Self::Safe } else { Self::Unsafe }
    }
}

/// Edits to the file that the finding is in, made all together or not at all.
#[derive(Clone)]
pub struct Fix {
    pub safety: Safety,
    pub edits: Vec<Edit>,
    /// For a fix whose edits do not speak for themselves.
    pub(in crate::lint) title: Option<&'static str>,
    /// Completes "Still to do: ".
    pub(in crate::lint) leaves: Option<String>,
}

impl Fix {
    /// `None` when there is nothing to edit.
    pub(in crate::lint) fn new(safety: Safety, edits: Vec<Edit>) -> Option<Self> {
        (!edits.is_empty()).then_some(Self { safety, edits, title: None, leaves: None })
    }

    /// A short imperative, for a menu of quick fixes.
    pub fn title(&self, source: &Source) -> String {
        const LONGEST_QUOTE: usize = 40;
        if let Some(title) = self.title {
            return title.to_owned();
        }
        let quote = |text: &str| {
            let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let end = line.floor_char_boundary(LONGEST_QUOTE);
            format!("`{}{}`", &line[..end], if end < line.len() { "…" } else { "" })
        };
        let first = &self.edits[0];
        let change = match (source.masked(first.span).as_str(), first.text.as_str()) {
            ("", "\"") => "Put the value in quotes".to_owned(),
            ("", "[") => "Put the value in a list".to_owned(),
            ("", new) => format!("Add {}", quote(new.trim().trim_matches(','))),
            (old, "") => format!("Remove {}", quote(old)),
            (old, new) => format!("Replace {} with {}", quote(old), quote(new)),
        };
        let is_wrapping = matches!(first.text.as_str(), "\"" | "[");
        match self.edits.len() - 1 {
            more if more == 0 || is_wrapping => change,
            more => format!("{change}, and make {}", prose::count(more, "more edit")),
        }
    }

    /// What the user must do once the edits are made. An unsafe fix always leaves something.
    pub fn still_to_do(&self) -> Option<String> {
        if self.leaves.is_some() || self.safety == Safety::Safe {
            return self.leaves.clone();
        }
        let references = self.edits.iter().flat_map(|edit| template::variables(&edit.text));
        let from_environment = references.filter(|it| matches!(it.form, Form::Env | Form::Braced) && it.name != "HOME");
        let names: std::collections::BTreeSet<_> = from_environment.map(|variable| variable.name).collect();
        Some(match names.is_empty() {
            true => "review the change, which is a guess, and try it in the client".to_owned(),
            false => format!("export {} before the client starts", prose::list(&names, names.len())),
        })
    }
}
