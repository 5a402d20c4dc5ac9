//! The team's policy: `mcpolicy.toml`, and the matchers behind its entries.

pub mod advice;
mod allow;
mod arguments;
mod by_ends;
mod decide;
mod deny;
mod entries;
mod entry;
mod injection;
mod limits;
pub mod package;
mod parse;
mod set;
mod subject;
mod url;

use std::sync::Arc;

use jiff::civil::Date;

use crate::clients::Client;
use crate::model::{Severity, Targets, ToolPattern};
use crate::syntax::{Location, Node, Source, Text, edit};
use crate::values::wildcard::Wildcard;
pub use allow::Allowance;
pub use arguments::{ArgumentRules, Breach};
pub use decide::{Admission, Candidate, Objection, Ruling};
pub use deny::Denial;
pub use entries::{Entries, Match};
pub use entry::{Entry, Matcher, Network};
pub use injection::Injection;
pub use limits::{Globs, Limits, Occasion};
pub use parse::{InvalidPolicy, Mistake, RuleNames, SECTIONS, can_be_excepted};
pub use set::{Charge, Policies};
pub use subject::{Subject, SubjectKind};
pub use url::UrlPattern;

/// Whose policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authority {
    Organisation,
    Repository,
}

pub struct Policy {
    pub source: Arc<Source>,
    pub authority: Authority,
    pub targets: Targets,
    /// The clients to lint; all of them when empty.
    pub clients: Vec<&'static Client>,
    pub exclude: Globs,
    pub require: Vec<Text>,
    pub allow: Entries,
    pub deny: Entries,
    pub denied_tools: Vec<(Text, ToolPattern)>,
    /// `None` is `off`.
    pub levels: Vec<(&'static str, Option<Severity>)>,
    pub exceptions: Vec<Exception>,
    /// The rules whose findings fail under `--since` even when the base had them.
    pub never_old: Vec<&'static str>,
    /// The file as it was parsed.
    pub root: Option<Node>,
}

pub struct Exception {
    pub at: Location,
    pub rule: &'static str,
    pub server: Option<Wildcard>,
    pub limits: Limits,
}

/// The last day on which an entry or exception holds.
#[derive(Clone)]
pub struct Expiry {
    pub date: Date,
    pub at: Location,
}

/// The lines that except a rule for one server.
pub fn exception_template(rule: &str, server: &str) -> String {
    format!("[[exceptions]]\nrule = \"{rule}\"\nserver = {}\nreason = \"...\"\n", edit::quote(server))
}

impl Policy {
    /// The entries of `entries` that hold for this file today.
    pub fn in_force<'p>(
        entries: &'p [Arc<Entry>],
        occasion: Occasion<'p>,
    ) -> impl Iterator<Item = &'p Arc<Entry>> + Clone {
        entries.iter().filter(move |entry| entry.limits.covers(occasion))
    }

    pub fn has_entries(&self) -> bool {
        !self.allow.is_empty() || !self.deny.is_empty()
    }

    pub fn level(&self, rule: &str) -> Option<Option<Severity>> {
        self.levels.iter().find(|(name, _)| *name == rule).map(|(_, level)| *level)
    }
}
