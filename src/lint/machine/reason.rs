//! The first reason why a server does not work here: its decision's, or else the earliest that the machine shows.

use serde::Serialize;

use super::Step;
use crate::analysis::State;
use crate::lint::{Depth, Finding, Status};
use crate::model::machine::History;
use crate::model::{Severity, Surfaces};

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    Fails,
    AtRisk,
    /// Nothing speaks against it, and nothing shows that it works.
    Unknown,
    /// A log shows that it connected.
    Works,
    /// Its entry turns it off, or another entry takes its place.
    Unused,
}

pub struct Reason<'r> {
    pub health: Health,
    /// `None` where there is nothing against the server.
    pub message: Option<&'r str>,
    pub finding: Option<&'r Finding>,
}

impl<'r> Reason<'r> {
    /// `status` is `None` for a server that none of our files defines. `findings` are the machine's, of this server.
    pub fn first(status: Option<&Status<'r>>, surfaces: Surfaces, history: &History, findings: &[&'r Finding]) -> Self {
        let faults = findings.iter().copied().filter(|it| it.severity > Severity::Note);
        let faults = faults.filter(|it| it.breaks.surfaces.intersects(surfaces));
        let earliest = faults.filter_map(|it| Some((it.rule.machine?.step, it))).min_by_key(|(step, _)| *step);
        let of_status = |health, status: &Status<'r>| Self { health, message: status.reason, finding: status.finding };
        let has_worked = history.success().is_some();
        // A value that is misspelt or unfinished is the cause of whatever the machine then makes of it.
        let is_root_cause = |status: &Status| status.finding.is_some_and(|it| it.rule.depth >= Some(Depth::Spelling));

        match (status.map(|status| (status.state, status)), earliest) {
            (Some((State::Blocked | State::Dropped, status)), _) => of_status(Health::Fails, status),
            (Some((State::Off | State::Shadowed, status)), None) => of_status(Health::Unused, status),
            (Some((State::AtRisk, status)), Some((step, _))) if step > Step::Switch && is_root_cause(status) => {
                of_status(Health::Fails, status)
            }
            (_, Some((step, finding))) => {
                // A server can connect without a variable or with old tools, and still be of some use.
                let is_certain = finding.severity == Severity::Error || !(has_worked || step == Step::Tools);
                let health = if is_certain { Health::Fails } else { Health::AtRisk };
                Self { health, message: Some(&finding.message), finding: Some(finding) }
            }
            // That it started settles the doubts about its paths, but not those about what it was given.
            (Some((State::AtRisk, status)), None) if !has_worked || is_root_cause(status) => {
                of_status(Health::AtRisk, status)
            }
            _ => {
                Self { health: if has_worked { Health::Works } else { Health::Unknown }, message: None, finding: None }
            }
        }
    }
}
