//! All the servers that were probed, and what each said.

use std::time::Duration;

use super::{Call, Invocation, Tool, Visit};
use crate::model::Server;
use crate::model::lock::Record;
use crate::syntax::Text;

pub struct Options {
    /// The id of the client whose servers are probed.
    pub client: &'static str,
    /// For each server on each surface, from its start to its last answer.
    pub timeout: Duration,
    pub call: Option<Call>,
    /// The tools will be recorded, so a difference from the old record is no fault.
    pub is_locking: bool,
}

pub struct Survey {
    pub options: Options,
    pub servers: Vec<Probed>,
}

pub struct Probed {
    pub plan: Planned,
    /// One for each of the plan's invocations.
    pub visits: Vec<Visit>,
    /// Why the editor gets tools that the CLI does not.
    pub difference: Option<Difference>,
}

pub struct Planned {
    pub name: Text,
    pub is_users: bool,
    /// Why it must not be started.
    pub refusal: Option<&'static str>,
    pub lock_key: String,
    pub entry_hash: String,
    /// What will be run or sent, for the user to agree to.
    pub description: String,
    /// One for each surface, and none if the server is refused.
    pub invocations: Vec<Invocation>,
}

pub enum Difference {
    /// With these variables added, the CLI gets the editor's tools.
    Variables(Vec<String>),
    /// The time ran out; some of these variables are needed.
    Suspects(Vec<String>),
    /// The editor's whole environment does not help, so the cause is the folder or an argument.
    Elsewhere,
}

impl Survey {
    pub fn of(&self, server: &Server) -> Option<&Probed> {
        self.servers.iter().find(|probed| probed.plan.is_for(server))
    }

    /// A record for each of the project's servers that listed its tools, by the name that the lock has for it.
    pub fn records(&self) -> impl Iterator<Item = (String, Record)> {
        let own = self.servers.iter().filter(|probed| !probed.plan.is_users);
        own.filter_map(|probed| Some((probed.plan.lock_key.clone(), probed.record()?)))
    }
}

impl Probed {
    pub fn attempts(&self) -> impl Iterator<Item = (&Invocation, &Visit)> {
        self.plan.invocations.iter().zip(&self.visits)
    }

    /// The visit that got the most tools.
    pub fn fullest(&self) -> Option<&Visit> {
        let listed = self.visits.iter().filter(|visit| visit.tools.is_some());
        listed.max_by_key(|visit| visit.tools.as_ref().map(Vec::len))
    }

    /// The longest tool list that any surface got.
    pub fn tools(&self) -> Option<&[Tool]> {
        self.fullest()?.tools.as_deref()
    }

    /// The server's words, fit to be shown whichever surface heard them.
    pub fn quote(&self, text: &str) -> String {
        self.plan.invocations.iter().fold(text.to_owned(), |text, invocation| invocation.redactor.quote(&text))
    }

    /// There is none for a server that should have tools and lists none: that says more about this machine's variables.
    pub fn record(&self) -> Option<Record> {
        let (visit, tools) = self.fullest().zip(self.tools())?;
        let is_telling = !tools.is_empty() || !visit.declares_tools;
        is_telling.then(|| Record::new(self.plan.entry_hash.clone(), visit.instructions.as_ref(), tools))
    }
}

impl Planned {
    pub fn is_for(&self, server: &Server) -> bool {
        self.name == *server.name.raw() && self.name.source().path == server.name.source().path
    }
}
