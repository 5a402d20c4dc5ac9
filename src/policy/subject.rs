//! The string that an entry is compared with.

use serde::{Deserialize, Serialize};

use crate::clients::Client;
use crate::model::{Endpoint, Transport};
use crate::syntax::{MASK, Text};
use crate::values::template;
use crate::values::wildcard::{UNKNOWN, Wildcard};

/// The two kinds of entry that Cursor's dashboard has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SubjectKind {
    Command,
    Url,
}

impl SubjectKind {
    pub fn of(transport: &Transport) -> Self {
        match transport {
            Transport::Stdio(_) => Self::Command,
            Transport::Remote(_) => Self::Url,
        }
    }

    /// The key of a policy entry.
    pub fn key(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Url => "url",
        }
    }
}

/// A command with its arguments joined by single spaces, or a URL. It may hold secrets, and is never shown.
#[derive(Clone)]
pub struct Subject {
    pub kind: SubjectKind,
    /// With [`UNKNOWN`] where a variable stood.
    pub text: String,
    pub endpoint: Option<Endpoint>,
    /// Everything that the text may turn out to be.
    possible: Wildcard,
    /// Some unknown part could be anything, and not just the name of a folder.
    pub(super) has_free_variable: bool,
}

impl Subject {
    pub fn of(transport: &Transport, client: &Client) -> Self {
        let words: Vec<_> = transport.words().map(Text::raw).collect();
        Self::new(SubjectKind::of(transport), &words.join(" "), client)
    }

    /// A masked secret in `written` is unknown too.
    pub fn new(kind: SubjectKind, written: &str, client: &Client) -> Self {
        let mut has_free_variable = written.contains(MASK) || written.contains(UNKNOWN);
        let unknown = UNKNOWN.to_string();
        let text = template::expand(&written.replace(MASK, &unknown), |variable| {
            client.expands(variable.form).then(|| {
                has_free_variable |= !variable.form.is_location();
                &unknown
            })
        });
        let endpoint = (kind == SubjectKind::Url).then(|| Endpoint::parse(&text).ok()).flatten();
        Self { kind, possible: Wildcard::of_subject(&text), text, endpoint, has_free_variable }
    }

    pub fn has_unknown(&self) -> bool {
        self.possible.literal().is_none()
    }

    /// The text before the first variable.
    pub(super) fn known_start(&self) -> &str {
        self.possible.prefix()
    }

    /// The text after the last variable.
    pub(super) fn known_end(&self) -> &str {
        self.text.rsplit(UNKNOWN).next().unwrap_or_default()
    }

    /// The text and, for a URL, the other spellings in which an entry may match it.
    pub(super) fn searchable(&self) -> String {
        match &self.endpoint {
            Some(Endpoint { host, path, query, .. }) => {
                let (text, query) = (&self.text, query.as_deref().unwrap_or_default());
                format!("{text}\n{}\n{host}{path}?{query}", text.to_lowercase())
            }
            None if self.kind == SubjectKind::Url => format!("{}\n{}", self.text, self.text.to_lowercase()),
            None => self.text.clone(),
        }
    }

    /// Whether `pattern` matches for some value of the variables.
    pub fn may_match(&self, pattern: &Wildcard) -> bool {
        if !self.has_unknown() {
            return pattern.matches(&self.text);
        }
        // Otherwise `*evil*` would match every server under `${workspaceFolder}`, since a folder could have that name.
        let is_plausible = self.has_free_variable || pattern.inner_parts().iter().all(|part| self.text.contains(part));
        let starts_with_folder = !self.has_free_variable && self.text.starts_with(UNKNOWN);
        let is_bare_name = pattern.prefix().starts_with(char::is_alphabetic) && pattern.prefix().find(':') != Some(1);
        is_plausible && !(starts_with_folder && is_bare_name) && pattern.overlaps(&self.possible)
    }
}
