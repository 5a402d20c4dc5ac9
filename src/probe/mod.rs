//! Starts or contacts servers, and records what each says. The rules then judge that record.
//!
//! `plan` chooses the servers, `invocation` fills in each entry as a surface would, and `visit` holds one
//! conversation, through a `session` on a `wire`.

mod env_bisect;
mod invocation;
pub mod lookup;
mod output_schema;
mod param_headers;
pub mod plan;
mod schema;
mod session;
mod shape;
mod tool;
mod visit;
mod wire;

use rayon::prelude::*;

use crate::base::Error;
use crate::model::observed::{Difference, Options, Planned, Probed, Survey, Visit};
pub use invocation::{EXPORTED, Situation};
use wire::process::Supervisor;

/// Servers mostly wait, so this is a limit on memory and not on cores.
const MOST_AT_ONCE: usize = 32;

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
}

impl Probed {
    /// One surface after the other: two copies of a server may compete for a port or a file.
    fn new(plan: Planned, options: &Options) -> Self {
        let mut visits = Vec::<Visit>::new();
        for invocation in &plan.invocations {
            let twin =
                plan.invocations.iter().zip(&visits).find(|(other, _)| other.destination == invocation.destination);
            visits.push(match twin {
                Some((_, visit)) => visit.clone(),
                None => {
                    Visit::to(&invocation.destination, &invocation.redactor, options.call.as_ref(), options.timeout)
                }
            });
        }
        let mut probed = Self { plan, visits, difference: None };
        probed.difference = Difference::find(&probed, options.timeout);
        probed
    }
}
