//! One server in an inventory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::identity::{Identity, UNPINNED};
use super::{Definition, Rebuilt};
use crate::analysis::{Decided, Project, Risk, RiskKind, State};
use crate::clients::{Client, FileKind};
use crate::lint::Status;
use crate::model::Surfaces;
use crate::policy::{Objection, Subject, SubjectKind};

/// Stands for the repository and the project of a user's own server.
pub const HOME: &str = "~";

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub client: String,
    #[serde(flatten)]
    pub place: Place,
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
    /// Why a policy refuses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<Objection>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_own_code: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_committed_credential: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<PluginState>,
    #[serde(default)]
    pub definition: Definition,
    /// The unmasked string to match, which never leaves this process.
    #[serde(skip)]
    pub subject: Option<Subject>,
}

/// Where something is written.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Place {
    pub repository: String,
    pub project: String,
    pub path: String,
    pub line: usize,
    /// Whose inventory it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<Checkout>,
}

/// A project's file as a policy's `repos` and `paths` see it, wherever the command was run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checkout {
    pub name: String,
    pub path: String,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixed_in: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PluginState {
    /// A repository publishes it, and nothing shows that anyone runs it.
    OnOffer,
    /// It is in someone's home folder.
    Installed,
}

impl From<Status<'_>> for SurfaceStatus {
    fn from(Status { state, reason, finding }: Status) -> Self {
        Self { status: state, reason: reason.map(str::to_owned), rule: finding.map(|it| it.rule.id.to_owned()) }
    }
}

impl From<&Risk> for RiskNote {
    fn from(risk: &Risk) -> Self {
        Self { kind: risk.kind, message: risk.to_string(), fixed_in: risk.upgrade.map(str::to_owned) }
    }
}

impl RiskNote {
    pub fn with_fix(&self) -> String {
        let fix = self.fixed_in.as_ref().map(|version| format!(", fixed in {version}"));
        format!("{}{}", self.message, fix.unwrap_or_default())
    }
}

impl SurfaceStatus {
    pub fn is_fault(&self) -> bool {
        !matches!(self.status, State::Loads | State::Unknown)
    }
}

impl Place {
    pub fn is_personal(&self) -> bool {
        self.repository == HOME
    }

    /// `web`, `web (ada)` or `ada (personal)`.
    pub fn label(&self) -> String {
        match &self.person {
            Some(person) if self.is_personal() => format!("{person} (personal)"),
            Some(person) => format!("{} ({person})", self.repository),
            None => self.repository.clone(),
        }
    }

    /// The file, without the repository's name.
    pub(super) fn file(&self) -> &str {
        let below = self.path.strip_prefix(&self.repository).and_then(|rest| rest.strip_prefix('/'));
        below.filter(|_| !self.is_personal()).unwrap_or(&self.path)
    }

    /// Equal for the files of one project, whoever reports them.
    pub(super) fn project_key(&self) -> (&str, &str) {
        match &self.person {
            Some(person) if self.is_personal() => (HOME, person),
            _ if self.project == "." => (&self.repository, ""),
            _ => {
                let below = self.project.strip_prefix(&self.repository).unwrap_or(&self.project);
                (&self.repository, below.trim_start_matches('/'))
            }
        }
    }
}

impl Record {
    /// `file_place` is that of the server's file.
    pub(super) fn new(project: &Project, decided: Decided, file_place: &Place) -> Self {
        let (file, server, decision) = (decided.file, decided.running(), decided.decision);
        let identity = server.transport.as_ref().map(Identity::of).unwrap_or_default();
        let definition = Definition::of(server, file.client(), &project.injections(file, server));
        Self {
            name: server.name.to_string(),
            client: file.client().id.to_owned(),
            place: Place { line: server.name.location().start().line, ..file_place.clone() },
            kind: server.transport.as_ref().map(SubjectKind::of),
            target: definition.words.join(" "),
            identity: identity.name,
            package_version: identity.version,
            surfaces: BTreeMap::new(),
            auto_approved: Vec::new(),
            risks: decision.risks.iter().map(RiskNote::from).collect(),
            policy: decision.admission.enforced,
            is_own_code: identity.is_own_code,
            has_committed_credential: false,
            plugin: file
                .kind
                .spec
                .plugin
                .map(|_| if project.is_users() { PluginState::Installed } else { PluginState::OnOffer }),
            definition,
            subject: None,
        }
    }

    /// `None` only in an inventory from elsewhere.
    pub fn client(&self) -> Option<&'static Client> {
        Client::named(&self.client).or_else(|| FileKind::all().map(|kind| kind.client).find(|it| it.id == self.client))
    }

    pub fn is_on_offer(&self) -> bool {
        self.plugin == Some(PluginState::OnOffer)
    }

    pub fn rebuild(&self) -> Option<Rebuilt> {
        self.definition.rebuild(self.kind?, self.client()?)
    }

    pub fn malware(&self) -> Option<&str> {
        self.risks.iter().find(|risk| risk.kind == RiskKind::Malware).map(|risk| &*risk.message)
    }

    pub fn is_unpinned(&self) -> bool {
        matches!(self.package_version.as_deref(), Some(UNPINNED | "latest"))
    }

    pub(super) fn approves_all_tools(&self) -> bool {
        self.auto_approved.iter().any(|tool| tool == "*")
    }

    pub(super) fn worst(&self) -> Option<State> {
        self.surfaces.values().map(|status| status.status).max()
    }

    /// How it fares on a developer's machine. A cloud agent reaches nothing local, which is no fault of a server.
    pub(super) fn state_in_use(&self) -> Option<State> {
        let runtimes = self.client()?.runtimes.iter().filter(|runtime| runtime.reads_files);
        runtimes.filter_map(|runtime| Some(self.surfaces.get(runtime.id)?.status)).max().or_else(|| self.worst())
    }

    /// Why it does not simply load, and its risks, each once.
    pub(super) fn reasons(&self) -> Vec<&str> {
        let faults = self.surfaces.values().filter(|status| status.is_fault());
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
