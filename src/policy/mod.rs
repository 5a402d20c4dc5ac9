//! The team's policy: `mcpolicy.toml`, and the matchers behind its entries.

mod allowance;
pub mod breadth;
pub mod dead;
pub mod difference;
mod entry;
mod exposure;
pub mod first;
mod load;
mod package;
mod parse;
mod scope;
mod set;
mod subject;
pub mod tight;
mod url;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jiff::civil::Date;

use crate::clients::Client;
use crate::finding::{Authority, Severity};
use crate::model::{Targets, ToolPattern};
use crate::syntax::{Location, Source, Text};
use crate::values::wildcard::Wildcard;
pub use allowance::Allowance;
pub use entry::{Entry, Matcher, Network, Verdict, admission};
pub use exposure::Exposure;
pub use load::{Loaded, PolicyFiles};
pub use parse::{RuleNames, SECTIONS, can_be_excepted};
pub use scope::{Globs, Place, Scope};
pub use set::Policies;
pub use subject::{Kind, Subject};

pub struct Policy {
    pub source: Arc<Source>,
    pub authority: Authority,
    pub targets: Targets,
    /// The clients to lint; all of them when empty.
    pub clients: Vec<&'static Client>,
    pub exclude: Globs,
    pub require: Vec<Text>,
    pub allow: Vec<Entry>,
    pub deny: Vec<Entry>,
    pub denied_tools: Vec<(Text, ToolPattern)>,
    /// `None` is `off`.
    pub levels: Vec<(&'static str, Option<Severity>)>,
    pub exceptions: Vec<Exception>,
}

pub struct Exception {
    pub at: Location,
    pub rule: &'static str,
    pub server: Option<Wildcard>,
    pub scope: Scope,
    pub was_used: AtomicBool,
}

/// The last day on which an entry or exception holds.
#[derive(Clone)]
pub struct Expiry {
    pub date: Date,
    pub at: Location,
}

/// The lines that except a rule for one server.
pub fn exception_template(rule: &str, server: &str) -> String {
    format!("[[exceptions]]\nrule = \"{rule}\"\nserver = {}\nreason = \"...\"\n", serde_json::Value::from(server))
}

impl Policy {
    /// The entries of `entries` that hold for this file today.
    pub fn in_force<'p>(entries: &'p [Entry], place: Place<'p>) -> impl Iterator<Item = &'p Entry> + Clone {
        entries.iter().filter(move |entry| entry.scope.covers(place))
    }

    pub fn level(&self, rule: &str) -> Option<Option<Severity>> {
        self.levels.iter().find(|(name, _)| *name == rule).map(|(_, level)| *level)
    }
}
