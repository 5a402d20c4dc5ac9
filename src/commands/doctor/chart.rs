//! Each server beside its evidence and its findings, which is what both formats show.

use foldhash::HashMap;

use crate::analysis::{Decided, Project};
use crate::clients::{CURSOR, Client, Runtime};
use crate::lint::machine::{self, Health, Reason};
use crate::lint::{Check, Finding, Report, Status, Statuses};
use crate::model::Surfaces;
use crate::model::machine::{Consent, Evidence, History, Lookup, Machine};
use crate::syntax::Text;

pub struct Chart<'c> {
    pub machine: &'c Machine,
    pub report: &'c Report,
    /// The worst first.
    pub cases: Vec<Case<'c>>,
}

/// One server.
pub struct Case<'c> {
    pub name: &'c Text,
    pub client: &'static Client,
    /// For a server that none of the project's or the user's files shows.
    pub origin: Option<&'c str>,
    pub rows: Vec<Row<'c>>,
    pub findings: Vec<&'c Finding>,
}

/// One server on one runtime.
pub struct Row<'c> {
    pub runtime: &'static Runtime,
    pub reason: Reason<'c>,
    pub history: &'c History,
    /// What its command resolves to.
    pub launcher: Option<&'c str>,
    pub is_consent_known: bool,
}

/// Each server of a project, with its evidence for each runtime.
fn examined<'e>(project: &'e Project, machine: &'e Machine) -> impl Iterator<Item = (Decided<'e>, Vec<&'e Evidence>)> {
    let place = |name: &'e Text| (&name.source().path, name.span());
    let mut by_place = HashMap::<_, Vec<_>>::default();
    machine.evidence.iter().for_each(|evidence| by_place.entry(place(&evidence.name)).or_default().push(evidence));
    project.decided().filter_map(move |decided| Some((decided, by_place.remove(&place(&decided.server.name))?)))
}

/// The machine's findings, and those of `check` that are a server's first reason, settled as `check` settles its own.
pub fn judge(check: Check, projects: &[(&Project, Statuses)], machine: &Machine) -> Report {
    check.gather(projects.iter().map(|(project, statuses)| {
        let mut findings = machine::check_barren_files(project);
        for (decided, evidence) in examined(project, machine) {
            let own = machine::check_server(decided, &evidence, project.lock());
            for evidence in evidence {
                let Some(runtime) = evidence.runtime(decided.file.client()) else { continue };
                let status = statuses.on(decided, runtime);
                let reason = Reason::first(Some(&status), runtime.surfaces, &evidence.history, &[]);
                findings.extend(reason.finding.cloned());
            }
            findings.extend(own);
        }
        if project.is_users() {
            findings.extend(machine::check_unlisted(machine));
        }
        let mut part = check.settle(project, findings);
        // Only `check` applies fixes.
        part.findings.iter_mut().for_each(|finding| finding.fix = None);
        part
    }))
}

impl<'c> Chart<'c> {
    pub fn new(projects: &'c [(&Project, Statuses)], machine: &'c Machine, report: &'c Report) -> Self {
        let mut by_server = HashMap::<_, Vec<_>>::default();
        for finding in &report.findings {
            by_server.entry((&finding.at.source.path, finding.server.clone())).or_default().push(finding);
        }
        let case = |name: &'c Text, client, origin| {
            let findings = by_server.get(&(&name.source().path, Some(name.to_string()))).cloned().unwrap_or_default();
            Case { name, client, origin, rows: Vec::new(), findings }
        };
        let mut cases = Vec::new();
        for (project, statuses) in projects {
            for (decided, evidence) in examined(project, machine) {
                let mut case = case(&decided.server.name, decided.file.client(), None);
                for evidence in evidence {
                    let Some(runtime) = evidence.runtime(case.client) else { continue };
                    case.rows.push(Row::of(runtime, &statuses.on(decided, runtime), evidence, &case.findings));
                }
                cases.push(case);
            }
        }
        for unlisted in &machine.unlisted {
            let (mut case, history) = (case(&unlisted.name, &CURSOR, Some(&unlisted.origin)), &unlisted.history);
            case.rows.extend(CURSOR.runtimes_on(Surfaces::EDITOR).map(|runtime| {
                let reason = Reason::first(None, runtime.surfaces, history, &case.findings);
                Row { runtime, reason, history, launcher: None, is_consent_known: true }
            }));
            cases.push(case);
        }
        cases.sort_by_key(Case::health);
        Self { machine, report, cases }
    }
}

impl Case<'_> {
    /// One runtime that is seen to work outweighs another of which nothing is known.
    pub fn health(&self) -> Health {
        let healths = || self.rows.iter().map(|row| row.reason.health);
        match healths().min().unwrap_or(Health::Unknown) {
            Health::Unknown if healths().any(|health| health == Health::Works) => Health::Works,
            worst => worst,
        }
    }
}

impl<'c> Row<'c> {
    fn of(runtime: &'static Runtime, status: &Status<'c>, evidence: &'c Evidence, findings: &[&'c Finding]) -> Self {
        let launcher = match evidence.launcher.as_ref().map(|launcher| &launcher.lookup) {
            Some(Lookup::Found { path, .. }) => Some(path.as_str()),
            _ => None,
        };
        Self {
            runtime,
            reason: Reason::first(Some(status), runtime.surfaces, &evidence.history, findings),
            history: &evidence.history,
            launcher,
            is_consent_known: !matches!(evidence.consent, Consent::Unknown),
        }
    }
}
