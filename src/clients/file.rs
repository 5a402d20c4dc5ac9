//! The terms in which a client's files are described.

use foldhash::HashSet;

use super::plugin::{self, PluginPart};
use super::{CLIENTS, CURSOR, Client, Switch, others};
use crate::model::{Approval, Server, Setting};
use crate::syntax::{Format, Node};

pub struct FileSpec {
    /// The path below a project's folder. In any of these paths, a name that starts with `*` stands for all that end as
    /// it does.
    pub project: Option<&'static str>,
    /// Other paths there, which advice does not name.
    pub also_in_project: &'static [&'static str],
    pub user: Option<UserPath>,
    pub also_in_home: &'static [&'static str],
    /// Where variables can move the user's file. Each path starts with a variable's name.
    pub moves_to: &'static [&'static str],
    pub format: Format,
    pub role: FileRole,
    /// The file holds settings that have nothing to do with MCP, which are left alone.
    pub is_mixed: bool,
    /// The client does not start at all if it cannot load this file.
    pub is_vital: bool,
    /// A file beside it which, if it exists, the client reads instead.
    pub yields_to: Option<&'static str>,
    pub tolerates: Tolerance,
    pub read: fn(&Node, &mut Contents),
    /// If any are given, a file that has none of these words is passed over.
    pub keywords: &'static [&'static str],
    /// False where nothing is claimed about what loads, so that only rules that hold for any client apply.
    pub is_modelled: bool,
    pub plugin: Option<PluginPart>,
    /// The variables that exist only in such a file, the one for a plugin's folder first. A name may end in `*`.
    pub variables: &'static [&'static str],
    /// The tool that writes clients' files from this one.
    pub generator: Option<&'static str>,
    /// Its paths are a container's, and so the same for everyone.
    pub is_for_container: bool,
    /// The client connects to no URL that stands in it.
    pub takes_only_commands: bool,
}

/// Where a user's file lies below the home folder, on each system.
#[derive(Clone, Copy)]
pub struct UserPath {
    pub linux: &'static str,
    pub macos: &'static str,
    pub windows: &'static str,
}

impl UserPath {
    pub(super) const fn same(path: &'static str) -> Self {
        Self { linux: path, macos: path, windows: path }
    }

    /// Each distinct place. All are searched, so that a verdict does not depend on the system that gives it.
    pub fn all(self) -> impl Iterator<Item = &'static str> {
        let paths = [self.linux, self.macos, self.windows];
        (0..paths.len()).filter(move |&at| !paths[..at].contains(&paths[at])).map(move |at| paths[at])
    }

    /// The place on this machine, for advice.
    pub fn here(self) -> &'static str {
        match std::env::consts::OS {
            "macos" => self.macos,
            "windows" => self.windows,
            _ => self.linux,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// Servers, under this key.
    Servers(&'static str),
    /// `mcpAllowlist` and its neighbours.
    Permissions,
    /// The CLI's `permissions.allow` and `permissions.deny`.
    CliPermissions,
    /// Other settings, among which servers are not read.
    Settings,
    /// A file that the client never reads.
    Stray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leniency {
    Accepted,
    /// Loads where it was tested, with no promise elsewhere.
    Untested,
    /// Has broken some version.
    Risky,
    Rejected,
}

#[derive(Clone, Copy)]
pub struct Tolerance {
    pub comments: Leniency,
    pub trailing_commas: Leniency,
    pub bom: Leniency,
}

impl Tolerance {
    pub(super) const ALL: Self =
        Self { comments: Leniency::Accepted, trailing_commas: Leniency::Accepted, bom: Leniency::Accepted };
    pub(super) const NONE: Self =
        Self { comments: Leniency::Rejected, trailing_commas: Leniency::Rejected, bom: Leniency::Rejected };
}

impl FileSpec {
    pub(super) const STRAY: Self = Self { role: FileRole::Stray, ..Self::USUAL };
    pub(super) const USUAL: Self = Self {
        project: None,
        also_in_project: &[],
        user: None,
        also_in_home: &[],
        moves_to: &[],
        format: Format::Json,
        role: FileRole::Servers("mcpServers"),
        is_mixed: false,
        is_vital: false,
        yields_to: None,
        tolerates: Tolerance::ALL,
        read: |_, _| {},
        keywords: &[],
        is_modelled: true,
        plugin: None,
        variables: &[],
        generator: None,
        is_for_container: false,
        takes_only_commands: false,
    };
}

#[derive(Default)]
pub struct Contents {
    pub servers: Vec<Server>,
    pub approvals: Vec<Approval>,
    pub switches: Vec<Switch>,
    /// Variables that the client sets for itself, and so for every server that it starts.
    pub shared_env: Vec<Setting>,
    /// The ids that `${input:id}` may name.
    pub inputs: HashSet<String>,
}

static ANY_IN_CURSOR: FileSpec = FileSpec::STRAY;

/// One of a client's files.
#[derive(Clone, Copy)]
pub struct FileKind {
    pub client: &'static Client,
    pub spec: &'static FileSpec,
}

impl FileKind {
    /// Any other JSON file under `.cursor/`.
    pub const STRAY: Self = Self { client: &CURSOR, spec: &ANY_IN_CURSOR };

    pub fn all() -> impl Iterator<Item = Self> {
        let dialects = plugin::FORMATS.iter().chain(&others::UNLISTED).filter(|client| !CLIENTS.contains(client));
        let clients = CLIENTS.iter().chain(dialects);
        let own = clients.flat_map(|client| client.files.iter().map(move |spec| Self { client, spec }));
        own.chain(others::WITHOUT_SERVERS)
    }

    /// The file at this path below a project's folder.
    pub fn in_project(path: &str) -> Option<Self> {
        Self::all().find(|kind| kind.project_paths().any(|own| own == path))
    }

    pub fn project_paths(self) -> impl Iterator<Item = &'static str> {
        self.spec.project.into_iter().chain(self.spec.also_in_project.iter().copied())
    }

    pub fn user_paths(self) -> impl Iterator<Item = &'static str> {
        self.spec.user.into_iter().flat_map(UserPath::all).chain(self.spec.also_in_home.iter().copied())
    }

    /// Whether a client takes the project's or the user's own servers from it, unlike a plugin's or a generator's.
    pub fn configures_client(self) -> bool {
        matches!(self.spec.role, FileRole::Servers(_)) && self.spec.plugin.is_none() && self.spec.generator.is_none()
    }

    /// Whether no client is known to read it.
    pub fn is_unclaimed(self) -> bool {
        self.is_stray() && !self.spec.is_modelled
    }

    pub fn is_stray(self) -> bool {
        self.spec.role == FileRole::Stray
    }
}
