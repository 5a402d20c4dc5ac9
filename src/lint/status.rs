//! A decision in words: its state on one runtime, with the finding that gives the cause and the cure.

use foldhash::HashMap;

use super::{Finding, run};
use crate::analysis::{Decided, Project, State};
use crate::clients::Runtime;
use crate::model::Severity;

pub struct Status<'s> {
    pub state: State,
    /// For a server that loads, what must still happen first.
    pub reason: Option<&'s str>,
    pub finding: Option<&'s Finding>,
}

/// The findings of one project that bear on loading. No level or exception changes what a client does, so these are as
/// the rules made them.
pub struct Statuses<'p> {
    project: &'p Project,
    by_file: HashMap<String, InFile>,
}

#[derive(Default)]
struct InFile {
    /// Those that cost the file all of its servers.
    dropping: Vec<Finding>,
    of_file: Vec<Finding>,
    by_server: HashMap<String, Vec<Finding>>,
}

impl<'p> Statuses<'p> {
    pub fn of(project: &'p Project) -> Self {
        let mut by_file = HashMap::<_, InFile>::default();
        for finding in run::findings(project).into_iter().filter(|finding| bears_on_loading(project, finding)) {
            let file = by_file.entry(finding.at.source.name.clone()).or_default();
            let may_drop = finding.rule.explains.iter().any(|obstacle| obstacle.state() == State::Dropped);
            let is_repeat = |other: &Finding| other.rule.id == finding.rule.id && other.breaks == finding.breaks;
            if may_drop && finding.severity == Severity::Error && !file.dropping.iter().any(is_repeat) {
                file.dropping.push(finding.clone());
            }
            match &finding.server {
                Some(server) => file.by_server.entry(server.clone()).or_default().push(finding),
                None => file.of_file.push(finding),
            }
        }
        Self { project, by_file }
    }

    /// The state is the decision's, except that a server which nothing stops may still be at risk.
    pub fn on(&self, decided: Decided, runtime: &Runtime) -> Status<'_> {
        let obstacle = decided.decision.obstacle(runtime);
        let finding = self.by_file.get(&decided.file.source().name).and_then(|file| {
            let is_here = |finding: &&Finding| finding.breaks.surfaces.intersects(runtime.surfaces);
            let own = file.by_server.get(&decided.server.name.to_string()).into_iter().flatten();
            let candidates: Vec<_> = match obstacle {
                Some(obstacle) => {
                    let shared = file.dropping.iter().filter(|_| obstacle.state() == State::Dropped);
                    own.chain(shared).filter(|finding| finding.explains(obstacle)).collect()
                }
                None => {
                    let shared = file.of_file.iter().filter(|_| runtime.reads_files);
                    own.chain(shared).filter(|finding| finding.rule.puts_at_risk).collect()
                }
            };
            let rank = |it: &&Finding| (std::cmp::Reverse((it.severity, it.rule.depth)), it.at.span, it.rule.id);
            candidates.into_iter().filter(is_here).min_by_key(rank)
        });
        let proviso = if self.project.is_users() { runtime.user_proviso } else { runtime.project_proviso };
        let (state, plain_reason) = match (obstacle, finding) {
            (Some(obstacle), _) => (obstacle.state(), Some(obstacle.describe())),
            (None, Some(_)) => (State::AtRisk, None),
            (None, None) => (State::Loads, proviso),
        };
        Status { state, reason: finding.map(|finding| &*finding.message).or(plain_reason), finding }
    }
}

fn bears_on_loading(project: &Project, finding: &Finding) -> bool {
    let is_fault = finding.severity > Severity::Note || !finding.breaks.surfaces.is_all();
    // What a policy demands, it can also waive.
    let is_waived = || {
        let occasion = project.occasion(&finding.at.source.path);
        finding.demanded_by.is_some() && project.policies.severity(finding.charge(), occasion).is_none()
    };
    (finding.rule.puts_at_risk || !finding.rule.explains.is_empty())
        && is_fault
        && project.targets.touched_by(finding.breaks)
        && !is_waived()
}
