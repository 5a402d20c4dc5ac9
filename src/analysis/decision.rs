//! The one verdict on a server: whether it loads on each runtime, whether the policy admits it, and its risks.

use serde::{Deserialize, Serialize};

use super::loading::Fate;
use super::{Absence, ConfigFile, Project, Risk, RiskKind};
use crate::clients::Runtime;
use crate::model::{Server, Surfaces};
use crate::policy::{Admission, Candidate, Objection};

/// It does not depend on exceptions or on the team's targets. Of `[rules]`, only the policy's two objections count.
pub struct Decision {
    /// What stops the client itself, and on which of its runtimes. The first that applies is the cause.
    client_obstacles: Vec<(Obstacle, Surfaces)>,
    /// The entry as the client has it after laying it over others of its name. Its texts may lie in several files.
    pub merged: Option<Box<Server>>,
    pub admission: Admission,
    pub risks: Vec<Risk>,
    pub absence: Option<Absence>,
    is_marked_off: bool,
}

#[derive(Clone, Copy)]
pub struct Decided<'p> {
    pub file: &'p ConfigFile,
    pub server: &'p Server,
    pub decision: &'p Decision,
}

/// Why a server does not run, or must not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    BrokenSyntax,
    WrongEncoding,
    /// A comment, a trailing comma or a byte order mark that the client refuses.
    NonstandardJson,
    /// An invalid entry, this one or another, costs the whole file.
    InvalidEntryInFile,
    /// A fault in another file keeps the client from starting.
    ClientStopped,
    InvalidEntry,
    RefusedName,
    SwitchedOff,
    SwitchedOffElsewhere,
    Shadowed,
    /// The client reads another file in place of this one.
    FileReplaced,
    /// It stands under a key that only another reader of the file loads.
    ForOtherReaders,
    /// Nothing is known of what its client does with the file.
    Unmodelled,
    UnsupportedTransport,
    /// An SSE address, which this runtime opens only with another `type` or not at all.
    WrongTransport,
    UnreachableHost,
    /// Its command names no program, or its URL has no scheme.
    CannotStart,
    /// Its endpoint was shut, or its package does not exist.
    Gone,
    NotAllowed,
    Denied,
    Malware,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Loads,
    /// Nothing of the team's stops it, and its client is not modelled.
    Unknown,
    Off,
    Shadowed,
    AtRisk,
    Blocked,
    /// Lost with its whole file.
    Dropped,
}

impl<'p> Decided<'p> {
    /// What the client would run, which is what the policy and the advisories were asked about.
    pub fn running(self) -> &'p Server {
        self.decision.merged.as_deref().unwrap_or(self.server)
    }
}

impl Decision {
    pub(super) fn of(project: &Project, file: &ConfigFile, entry: &Server, Fate { merged, obstacles }: Fate) -> Self {
        let server = merged.as_deref().unwrap_or(entry);
        let candidate = || Candidate {
            server,
            client: file.client(),
            injections: project.injections(file, server),
            occasion: project.occasion(&file.source().path),
        };
        let policies = &project.policies;
        Self {
            client_obstacles: obstacles,
            admission: if policies.have_entries() { policies.decide(&candidate()) } else { Admission::default() },
            risks: server
                .launches()
                .flat_map(|launch| Risk::in_launch(launch, project.surroundings.advisories))
                .collect(),
            absence: Absence::of(project, server),
            is_marked_off: server.is_marked_off(),
            merged,
        }
    }

    /// What stops the server on this runtime: the client first, and then the team.
    pub fn obstacle(&self, runtime: &Runtime) -> Option<Obstacle> {
        match self.client_obstacle(runtime) {
            Some(obstacle) if matches!(obstacle.state(), State::Off | State::Shadowed | State::Dropped) => {
                Some(obstacle)
            }
            other => {
                let gone = self.absence.as_ref().filter(|absence| absence.row.confirmed).map(|_| Obstacle::Gone);
                self.refusal().or(gone).or(other)
            }
        }
    }

    /// What stops it there whatever the policy says. With none, the client starts it.
    pub fn client_obstacle(&self, runtime: &Runtime) -> Option<Obstacle> {
        let mut obstacles = self.client_obstacles.iter();
        obstacles.find(|(_, surfaces)| surfaces.intersects(runtime.surfaces)).map(|(obstacle, _)| *obstacle)
    }

    /// Why nothing may start it: it is malware, or the policy refuses it.
    pub fn refusal(&self) -> Option<Obstacle> {
        self.malware().map(|_| Obstacle::Malware).or(self.admission.enforced.map(Obstacle::from))
    }

    pub fn malware(&self) -> Option<&Risk> {
        self.risks.iter().find(|risk| risk.kind == RiskKind::Malware)
    }

    /// Why no repair may make it start. Unlike a refusal, this holds even where the policy's objection is only a note.
    pub fn unwanted(&self) -> Option<Obstacle> {
        let objection = self.admission.objection.map(Obstacle::from);
        self.refusal().or(objection).or(self.is_marked_off.then_some(Obstacle::SwitchedOff))
    }
}

impl From<Objection> for Obstacle {
    fn from(objection: Objection) -> Self {
        match objection {
            Objection::NotAllowed => Self::NotAllowed,
            Objection::Denied => Self::Denied,
        }
    }
}

impl Obstacle {
    pub fn state(self) -> State {
        match self {
            Self::BrokenSyntax
            | Self::WrongEncoding
            | Self::NonstandardJson
            | Self::InvalidEntryInFile
            | Self::ClientStopped => State::Dropped,
            Self::SwitchedOff | Self::SwitchedOffElsewhere => State::Off,
            Self::Shadowed | Self::FileReplaced => State::Shadowed,
            Self::Unmodelled => State::Unknown,
            Self::InvalidEntry
            | Self::RefusedName
            | Self::ForOtherReaders
            | Self::WrongTransport
            | Self::CannotStart
            | Self::UnsupportedTransport
            | Self::UnreachableHost
            | Self::Gone
            | Self::NotAllowed
            | Self::Denied
            | Self::Malware => State::Blocked,
        }
    }

    /// A clause about the server, for where no finding has the details.
    pub fn describe(self) -> &'static str {
        match self {
            Self::BrokenSyntax => "the file does not parse",
            Self::WrongEncoding => "the file is not UTF-8",
            Self::NonstandardJson => "the file is not standard JSON",
            Self::InvalidEntryInFile => "an invalid entry makes the client drop the whole file",
            Self::InvalidEntry => "its entry is invalid",
            Self::ClientStopped => "a fault in another of its files stops the client from starting",
            Self::RefusedName => "the client refuses its name",
            Self::SwitchedOffElsewhere => "a list in the client's settings turns it off",
            Self::FileReplaced => "the client reads another file instead",
            Self::WrongTransport => "the client does not open this SSE address",
            Self::CannotStart => "it has no command or URL that can work",
            Self::SwitchedOff => "its entry turns it off",
            Self::Shadowed => "another file defines a server of this name, and wins",
            Self::ForOtherReaders => "only another reader of this file loads it",
            Self::UnsupportedTransport => "its transport is not supported there",
            Self::UnreachableHost => "its address cannot be reached from there",
            Self::Gone => "its endpoint or package does not exist",
            Self::Unmodelled => "mcpolicy does not model how this file loads",
            Self::NotAllowed => "the policy does not allow it",
            Self::Denied => "the policy denies it",
            Self::Malware => "it runs known malware",
        }
    }
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Loads => "loads",
            Self::Unknown => "unknown",
            Self::Off => "off",
            Self::Shadowed => "shadowed",
            Self::AtRisk => "at risk",
            Self::Blocked => "blocked",
            Self::Dropped => "dropped",
        }
    }
}
