//! What a rule may look at.

use std::ops::Deref;
use std::path::Path;

use jiff::civil::Date;

use super::Rule;
use crate::clients::Client;
use crate::finding::{Finding, Severity};
use crate::model::{Server, Surfaces, Targets};
use crate::policy::{Place, Policies, Policy};
use crate::project::{ConfigFile, Project};
use crate::tree::Tree;

pub struct Context<'c> {
    /// A project, or the user's own files.
    pub project: &'c Project<'c>,
    /// The user's files beside a project, unless they are ignored.
    pub user: Option<&'c Project<'c>>,
    /// Beside the user's files, the projects that were checked.
    pub projects: &'c [Project<'c>],
    /// The trees being checked; for a project, its own.
    pub trees: &'c [&'c Tree],
    /// No other project in the tree defines servers.
    pub is_alone: bool,
    pub policies: &'c Policies,
    pub targets: Targets,
    pub today: Date,
}

pub struct FileContext<'c> {
    pub(super) context: &'c Context<'c>,
    pub file: &'c ConfigFile,
}

pub struct ServerContext<'c> {
    pub(super) file_context: &'c FileContext<'c>,
    pub server: &'c Server,
}

pub struct PolicyContext<'c> {
    pub policy: &'c Policy,
    pub today: Date,
    /// Every file that the policy governs was checked, for all its targets.
    pub is_complete_scan: bool,
}

impl Context<'_> {
    pub fn place<'p>(&'p self, path: &'p Path) -> Place<'p> {
        let tree = &self.project.site.tree;
        match self.trees {
            [] if self.project.is_users() => Place { repository: "", path: None, today: self.today },
            [first, ..] if self.project.is_users() => Place { repository: first.name(), path: None, today: self.today },
            _ => Place { repository: tree.name(), path: tree.relative(path), today: self.today },
        }
    }

    /// The policies' final word on a finding in this project: see [`Policies::judge`].
    pub fn judge(&self, finding: &Finding, usual: Severity) -> Option<Severity> {
        match self.policies.iter().next() {
            Some(_) => self.policies.judge(finding, usual, self.place(&finding.at.source.path)),
            None => Some(usual),
        }
    }

    /// A user's server that is for one project counts only when that project is checked.
    pub fn applies(&self, server: &Server) -> bool {
        let is_checked = |folder: &str| self.trees.iter().any(|tree| Path::new(folder).starts_with(&tree.root));
        server.only_in.as_ref().is_none_or(|folder| is_checked(folder.raw()))
    }

    /// The other side's projects: the user's beside a project, and all projects beside the user's.
    pub fn neighbours(&self) -> impl Iterator<Item = &Project<'_>> {
        self.user.into_iter().chain(self.projects)
    }

    pub fn wants(&self, surfaces: Surfaces) -> bool {
        self.targets.effective().surfaces.intersects(surfaces)
    }

    /// Whether a fault on these surfaces would be reported, and so should keep other rules off its value.
    pub fn minds(&self, rule: &Rule, surfaces: Surfaces) -> bool {
        self.wants(surfaces) || (self.policies.asks_for(rule.id) && !surfaces.is_empty())
    }

    pub fn is_editor_only(&self) -> bool {
        self.targets.surfaces == Surfaces::EDITOR
    }
}

impl FileContext<'_> {
    pub fn client(&self) -> &'static Client {
        self.file.client()
    }

    pub fn here(&self) -> Place<'_> {
        self.place(&self.file.source().path)
    }

    /// Who fails, for a message: "Cursor's CLI", or just the client's name.
    pub fn who(&self, surfaces: Surfaces) -> String {
        let name = self.client().name;
        match surfaces {
            Surfaces::EDITOR => format!("{name}'s editor"),
            Surfaces::CLI => format!("{name}'s CLI"),
            _ => name.to_owned(),
        }
    }

    /// Advice on taking `name` from the environment, to follow "Instead, ".
    pub fn environment_advice(&self, name: &str) -> String {
        match self.client().reference(name) {
            Some(reference) => format!("write `{reference}` and export {name}"),
            None => format!("export {name} and {}", self.client().environment_advice),
        }
    }

    /// Whether a fix may change a server's command line or URL without making a list block it.
    pub fn may_respell(&self) -> bool {
        self.policies.iter().all(|policy| policy.allow.is_empty())
    }
}

impl<'c> Deref for FileContext<'c> {
    type Target = Context<'c>;

    fn deref(&self) -> &Self::Target {
        self.context
    }
}

impl<'c> Deref for ServerContext<'c> {
    type Target = FileContext<'c>;

    fn deref(&self) -> &Self::Target {
        self.file_context
    }
}
