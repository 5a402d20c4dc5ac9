//! What the rules about a developer's machine may look at, and the loop that runs them.

mod reason;

use super::{Finding, RULES, Rule, Sink};
use crate::analysis::{Decided, Project, State};
use crate::clients::{CURSOR, Client, Runtime};
use crate::model::lock::Lock;
use crate::model::machine::{Evidence, History, Machine};
use crate::model::{Server, Surfaces};
use crate::syntax::Text;
pub use reason::{Health, Reason};

/// The order in which to cure a server's faults. Approval comes late, since an edit or a new variable undoes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Switch,
    Launcher,
    Variables,
    Approval,
    Connection,
    Tools,
}

#[derive(Clone, Copy)]
pub(super) struct Hook {
    step: Step,
    check: Check,
}

#[derive(Clone, Copy)]
enum Check {
    Evidence(fn(&MachineContext, &mut Sink)),
    /// This runs for the servers of plugins and extensions too, which have no entry in our files.
    History(fn(&HistoryContext, &mut Sink)),
}

/// One server, on one runtime of this machine.
pub(super) struct MachineContext<'c> {
    pub client: &'static Client,
    pub server: &'c Server,
    pub evidence: &'c Evidence,
}

pub(super) struct HistoryContext<'c> {
    pub name: &'c Text,
    pub history: &'c History,
    /// The lock, and the entry to look up in it.
    pub locked: Option<(&'c Lock, &'static Client, &'c Server)>,
}

impl Rule {
    pub(super) const fn on_machine(self, step: Step, check: fn(&MachineContext, &mut Sink)) -> Self {
        Self { machine: Some(Hook { step, check: Check::Evidence(check) }), ..self }
    }

    pub(super) const fn on_history(self, step: Step, check: fn(&HistoryContext, &mut Sink)) -> Self {
        Self { machine: Some(Hook { step, check: Check::History(check) }), ..self }
    }
}

fn hooks() -> impl Iterator<Item = (&'static Rule, Hook)> {
    RULES.iter().filter_map(|rule| Some((rule, rule.machine?)))
}

/// What the machine holds against one server, given its evidence for each runtime.
pub fn check_server(decided: Decided, evidence: &[&Evidence], lock: Option<&Lock>) -> Vec<Finding> {
    let (server, client) = (decided.server, decided.file.client());
    let mut out = Sink::default();
    for (evidence, runtime) in evidence.iter().filter_map(|it| Some((*it, it.runtime(client)?))) {
        let (start, obstacle) = (out.findings.len(), decided.decision.obstacle(runtime));
        for (rule, Hook { step, check }) in hooks() {
            // Nobody should be helped to start a server that is refused, or be told about one that never loads.
            if obstacle.is_some_and(|obstacle| (obstacle.state(), step) != (State::Off, Step::Switch)) {
                continue;
            }
            let out = out.for_rule(rule, Some(decided.file), Some(server));
            match check {
                Check::Evidence(check) => check(&MachineContext { client, server: decided.running(), evidence }, out),
                Check::History(check) => {
                    let locked = lock.map(|lock| (lock, client, server));
                    check(&HistoryContext { name: &server.name, history: &evidence.history, locked }, out);
                }
            }
        }
        out.narrow_since(start, runtime.surfaces);
    }
    let mut findings = Vec::<Finding>::new();
    for mut finding in out.findings {
        if decided.decision.merged.is_some() {
            finding.lift_to(&server.name);
        }
        match findings.iter_mut().find(|kept| kept.message == finding.message && kept.help == finding.help) {
            Some(kept) => kept.breaks = kept.breaks.union(finding.breaks),
            None => findings.push(finding),
        }
    }
    findings
}

/// What the editor's logs and cache hold against the servers of plugins and extensions.
pub fn check_unlisted(machine: &Machine) -> Vec<Finding> {
    let mut findings = Vec::new();
    for unlisted in &machine.unlisted {
        let mut out = Sink::default();
        for (rule, hook) in hooks() {
            let Check::History(check) = hook.check else { continue };
            let cx = HistoryContext { name: &unlisted.name, history: &unlisted.history, locked: None };
            check(&cx, out.for_rule(rule, None, None));
        }
        findings.extend(out.findings.into_iter().map(|finding| Finding {
            server: Some(unlisted.name.to_string()),
            client: Some(&CURSOR),
            breaks: Surfaces::EDITOR.into(),
            ..finding
        }));
    }
    findings
}

/// The findings about files from which no server was read. They are why a server that someone wrote is not listed.
pub fn check_barren_files(project: &Project) -> Vec<Finding> {
    let is_barren = |finding: &Finding| {
        let file = project.file_at(&finding.at.source.path);
        file.is_some_and(|file| file.servers.is_empty() && file.approvals.is_empty())
    };
    super::findings(project).into_iter().filter(is_barren).collect()
}

impl Evidence {
    pub fn runtime(&self, client: &Client) -> Option<&'static Runtime> {
        client.runtimes_on(self.surfaces).next()
    }
}
