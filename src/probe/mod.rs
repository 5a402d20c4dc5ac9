//! Starts or contacts servers, and records what each says. The rules then judge that record.
//!
//! `plan` chooses the servers, `invocation` fills in each entry as a surface would, and `visit` holds one
//! conversation, through a `session` on a `wire`.

mod call;
mod difference;
mod fault;
mod invocation;
mod mirror;
pub mod overview;
pub mod plan;
mod redactor;
mod schema;
mod session;
mod tool;
mod visit;
mod wire;

use std::time::Duration;

use rayon::prelude::*;

use crate::Error;
use crate::lock::{self, Lock, Record};
use crate::model::Server;
pub use call::{Answer, Call, Outcome};
pub use difference::Difference;
pub use fault::Fault;
pub use invocation::{Invocation, describe, headers};
use plan::Planned;
pub use redactor::Redactor;
pub use session::{LEGACY, MODERN, MOST_PAGES};
pub use tool::Tool;
pub use visit::{Stage, Visit};
pub use wire::MOST_OUTPUT;
use wire::process::Supervisor;

/// Servers mostly wait, so this is a limit on memory and not on cores.
const MOST_AT_ONCE: usize = 32;

pub struct Options {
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
    visits: Vec<Visit>,
    /// Why the editor gets tools that the CLI does not.
    pub difference: Option<Difference>,
}

impl Survey {
    /// Probes the servers side by side, and tells `on_done` of each. No process outlives it.
    pub fn take(plans: Vec<Planned>, options: Options, on_done: impl Fn(&Planned) + Sync) -> Result<Self, Error> {
        let supervisor = Supervisor::start()?;
        let threads = rayon::ThreadPoolBuilder::new().num_threads(plans.len().clamp(1, MOST_AT_ONCE)).build();
        let threads = threads.map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
        let probe = |plan| {
            let probed = Probed::new(plan, &options);
            on_done(&probed.plan);
            probed
        };
        let servers = threads.install(|| plans.into_par_iter().with_max_len(1).map(probe).collect());
        supervisor.finish();
        Ok(Self { options, servers })
    }

    pub fn of(&self, server: &Server) -> Option<&Probed> {
        self.servers.iter().find(|probed| probed.plan.is_for(server))
    }

    /// `lock` with a new record for each of the project's servers that listed its tools.
    pub fn update(&self, mut lock: Lock) -> Lock {
        for probed in self.servers.iter().filter(|probed| !probed.plan.is_users) {
            lock.servers.extend(probed.record().map(|record| (probed.plan.name.to_string(), record)));
        }
        lock
    }
}

impl Probed {
    /// One surface after the other: two copies of a server may compete for a port or a file.
    fn new(plan: Planned, options: &Options) -> Self {
        let mut visits = Vec::<Visit>::new();
        for invocation in &plan.invocations {
            let twin = plan.invocations.iter().zip(&visits).find(|(other, _)| other.target == invocation.target);
            visits.push(match twin {
                Some((_, visit)) => visit.clone(),
                None => Visit::to(&invocation.target, &invocation.redactor, options.call.as_ref(), options.timeout),
            });
        }
        let mut probed = Self { plan, visits, difference: None };
        probed.difference = Difference::find(&probed, options.timeout);
        probed
    }

    pub fn attempts(&self) -> impl Iterator<Item = (&Invocation, &Visit)> {
        self.plan.invocations.iter().zip(&self.visits)
    }

    /// The longest tool list that any surface got.
    pub fn tools(&self) -> Option<&[Tool]> {
        self.visits.iter().filter_map(|visit| visit.tools.as_deref()).max_by_key(|tools| tools.len())
    }

    /// The server's words, fit to be shown whichever surface heard them.
    pub fn quote(&self, text: &str) -> String {
        self.plan.invocations.iter().fold(text.to_owned(), |text, invocation| invocation.redactor.quote(&text))
    }

    /// An empty list says more about this machine's variables than about the server.
    pub fn record(&self) -> Option<Record> {
        let tools =
            self.tools().filter(|tools| !tools.is_empty())?.iter().map(|tool| (tool.name.clone(), tool.hash.clone()));
        Some(Record { entry: self.plan.entry_hash.clone(), tools: lock::by_name(tools) })
    }
}
