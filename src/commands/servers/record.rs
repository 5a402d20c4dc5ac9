//! One server in an inventory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::{Decided, Risk, RiskKind, State};
use crate::lint::Status;
use crate::model::launch::Family;
use crate::model::{Launch, Surfaces, Transport};
use crate::policy::{Subject, SubjectKind};

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub client: String,
    /// `~` for a user's own server.
    pub repository: String,
    pub project: String,
    pub path: String,
    pub line: usize,
    pub kind: Option<SubjectKind>,
    /// The command line or URL, with secrets masked.
    pub target: String,
    /// The package, the URL without its query, or the program.
    pub identity: String,
    pub package_version: Option<String>,
    /// Cursor's three; another client has one, under its own id.
    pub surfaces: BTreeMap<String, SurfaceStatus>,
    pub auto_approved: Vec<String>,
    /// What the advisories say of its packages.
    #[serde(default)]
    pub risks: Vec<RiskNote>,
    /// The unmasked string to match, which never leaves this process.
    #[serde(skip)]
    pub subject: Option<Subject>,
}

#[derive(Serialize, Deserialize)]
pub struct SurfaceStatus {
    pub status: State,
    pub reason: Option<String>,
    /// The rule that explains it.
    pub rule: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RiskNote {
    pub kind: RiskKind,
    pub message: String,
}

impl From<Status<'_>> for SurfaceStatus {
    fn from(Status { state, reason, finding }: Status) -> Self {
        Self { status: state, reason: reason.map(str::to_owned), rule: finding.map(|it| it.rule.id.to_owned()) }
    }
}

impl From<&Risk> for RiskNote {
    fn from(risk: &Risk) -> Self {
        Self { kind: risk.kind, message: risk.to_string() }
    }
}

impl Record {
    pub(super) fn new(Decided { file, server, decision }: Decided, repository: &str, project: &str) -> Self {
        let (identity, package_version) = match &server.transport {
            Some(Transport::Remote(remote)) => (without_query(&remote.url.to_string()), None),
            Some(Transport::Stdio(launch)) => identify(launch),
            None => Default::default(),
        };
        Self {
            name: server.name.to_string(),
            client: file.client().id.to_owned(),
            repository: repository.to_owned(),
            project: project.to_owned(),
            path: file.source().name.clone(),
            line: server.name.location().start().line,
            kind: server.transport.as_ref().map(SubjectKind::of),
            target: server.transport.as_ref().map(ToString::to_string).unwrap_or_default(),
            identity,
            package_version,
            surfaces: BTreeMap::new(),
            auto_approved: Vec::new(),
            risks: decision.risks.iter().map(RiskNote::from).collect(),
            subject: None,
        }
    }

    pub(super) fn is_personal(&self) -> bool {
        self.repository == "~"
    }

    pub(super) fn worst(&self) -> Option<State> {
        self.surfaces.values().map(|status| status.status).max()
    }

    /// Why it does not simply load, and its risks, each once.
    pub(super) fn reasons(&self) -> Vec<&str> {
        let faults = self.surfaces.values().filter(|status| status.status != State::Loads);
        let mut reasons: Vec<_> = faults.filter_map(|status| status.reason.as_deref()).collect();
        reasons.extend(self.risks.iter().map(|risk| &*risk.message));
        reasons.sort_unstable();
        reasons.dedup();
        reasons
    }

    /// The verdict on one of Cursor's surfaces. Another client's verdict stands in the first column.
    pub(super) fn status(&self, surface: &str) -> Option<&SurfaceStatus> {
        self.surfaces.get(surface).or_else(|| self.surfaces.get(&self.client).filter(|_| surface == Surfaces::NAMES[0]))
    }
}

fn without_query(url: &str) -> String {
    url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/').to_owned()
}

/// What finally runs, and its version if it is a package. A bridge or a runner such as `tsx` is only a means.
fn identify(launch: &Launch) -> (String, Option<String>) {
    let Some(step) = launch.steps.last() else { return Default::default() };
    if let Some(url) = launch.bridged_url() {
        return (without_query(&url.to_string()), None);
    }
    if let Some(package) = launch.packages.first().filter(|_| step.family != Family::Node) {
        let version = package.version.as_ref().map(|version| version.to_string().trim_start_matches("==").to_owned());
        return (package.to_string(), (!package.is_foreign).then(|| version.unwrap_or_else(|| "unpinned".to_owned())));
    }
    let code = step.flags.last().filter(|flag| flag.role.runs_its_value()).and_then(|flag| flag.value.as_ref());
    let what = code.or(step.target.as_ref()).map(|what| format!(" {what}")).unwrap_or_default();
    (format!("{}{what}", step.program), None)
}
