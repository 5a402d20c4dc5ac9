//! Finds a team's files, understands them, and decides about each server. Every command starts from here.

mod absence;
mod advisories;
mod decision;
pub mod discovery;
mod env_files;
mod file;
mod folder;
mod loading;
mod names;
mod policies;
mod project;
mod registries;
mod risk;
mod scan;

use std::sync::Arc;

pub use absence::Absence;
pub use advisories::read_advisories;
pub use decision::{Decided, Decision, Obstacle, State};
pub use file::ConfigFile;
pub use folder::Unread;
pub use names::ServerNames;
pub use policies::{PolicyFiles, PolicyStore, UnusablePolicy};
pub use project::{Project, Surroundings};
pub use risk::{Risk, RiskKind};
pub use scan::Scan;

/// One repository, or the home folder. It owns what it read, so it can be kept and asked again.
pub struct Analysis {
    /// The home folder has the user's files once for each policy in use, since their servers run in every project.
    pub projects: Vec<Arc<Project>>,
}

impl Analysis {
    /// Each folder once.
    pub fn distinct_projects(&self) -> &[Arc<Project>] {
        match self.projects.first() {
            Some(first) if first.is_users() => &self.projects[..1],
            _ => &self.projects,
        }
    }
}
