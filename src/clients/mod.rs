//! What each client reads and what it supports. Rules ask these descriptions, and never test a client's name.

mod claude;
mod codex;
mod cursor;
mod entry;
mod gemini;
mod schema;
mod vscode;

use crate::model::{Approval, Server, Surfaces};
use crate::syntax::{Format, Node};
use crate::values::template::Form;
pub use cursor::{CURSOR, INHERITED_ON_UNIX, INHERITED_ON_WINDOWS};
pub use entry::looks_like_server;
pub use schema::{A_LIST, A_STRING, AN_OBJECT, Key, Schema};

pub static CLIENTS: [&Client; 6] =
    [&CURSOR, &claude::CLAUDE, &vscode::VSCODE, &vscode::COPILOT, &gemini::GEMINI, &codex::CODEX];

/// For a client with one surface, a feature fails on all of them or on none.
const NOWHERE: Surfaces = Surfaces::empty();
const EVERYWHERE: Surfaces = Surfaces::all();

pub struct Client {
    /// As `[targets] clients` and the JSON report name it.
    pub id: &'static str,
    pub name: &'static str,
    pub files: &'static [FileSpec],
    pub schema: Schema,
    /// Editor, CLI and cloud differ, and an admin's dashboard governs them.
    pub has_surfaces: bool,
    /// Where a variable of this form stays as literal text.
    pub literal_on: fn(Form) -> Surfaces,
    /// What goes before `NAME}` to read the environment.
    pub reference_prefix: Option<&'static str>,
    /// How else to get a value from the environment, for a client without references.
    pub environment_advice: &'static str,
    /// A project's servers always start in the project's folder.
    pub starts_in_project: bool,
    pub ignores_cwd_on: Surfaces,
    pub ignores_env_file_on: Surfaces,
    pub lacks_sse_on: Surfaces,
    /// Where a server gets only a short list of the user's variables.
    pub short_environment_on: Surfaces,
    /// A `command` without `args` is split into words.
    pub splits_command: bool,
    /// One invalid entry discards every server in the file.
    pub drops_whole_file: bool,
    /// A project's entry is merged into the user's entry of that name, and does not replace it.
    pub merges_entries: bool,
    /// The limit on a server's and a tool's name together.
    pub name_limit: Option<usize>,
}

impl Client {
    /// What holds for most clients.
    const USUAL: Self = Self {
        id: "",
        name: "",
        files: &[],
        schema: Schema::USUAL,
        has_surfaces: false,
        literal_on: |_| EVERYWHERE,
        reference_prefix: Some("${"),
        environment_advice: "",
        starts_in_project: false,
        ignores_cwd_on: NOWHERE,
        ignores_env_file_on: NOWHERE,
        lacks_sse_on: NOWHERE,
        short_environment_on: NOWHERE,
        splits_command: false,
        drops_whole_file: false,
        merges_entries: false,
        name_limit: None,
    };

    /// By its id, or by its name with hyphens: `claude` or `claude-code`.
    pub fn named(name: &str) -> Option<&'static Self> {
        CLIENTS
            .into_iter()
            .find(|client| client.id == name)
            .or_else(|| CLIENTS.into_iter().find(|client| client.name.to_lowercase().replace(' ', "-") == name))
    }

    /// How this client reads `name` from the environment.
    pub fn reference(&self, name: &str) -> Option<String> {
        self.reference_prefix.map(|prefix| format!("{prefix}{name}}}"))
    }

    pub fn expands(&self, form: Form) -> bool {
        (self.literal_on)(form) != EVERYWHERE
    }
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

pub struct FileSpec {
    /// The path below a project's folder.
    pub project: Option<&'static str>,
    /// The path below the home folder.
    pub user: Option<&'static str>,
    pub format: Format,
    pub role: Role,
    /// The file holds settings that have nothing to do with MCP, which are left alone.
    pub is_mixed: bool,
    pub tolerates: Tolerance,
    pub read: fn(&Node, &mut Contents),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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
    const ALL: Self =
        Self { comments: Leniency::Accepted, trailing_commas: Leniency::Accepted, bom: Leniency::Accepted };
    const NONE: Self =
        Self { comments: Leniency::Rejected, trailing_commas: Leniency::Rejected, bom: Leniency::Rejected };
}

impl FileSpec {
    const USUAL: Self = Self {
        project: None,
        user: None,
        format: Format::Json,
        role: Role::Servers("mcpServers"),
        is_mixed: false,
        tolerates: Tolerance::ALL,
        read: |_, _| {},
    };
}

#[derive(Default)]
pub struct Contents {
    pub servers: Vec<Server>,
    pub approvals: Vec<Approval>,
}

/// One of a client's files.
#[derive(Clone, Copy)]
pub struct FileKind {
    pub client: &'static Client,
    pub spec: &'static FileSpec,
}

impl FileKind {
    /// Any other JSON file under `.cursor/`.
    pub const STRAY: Self = Self { client: &CURSOR, spec: &cursor::STRAY };

    pub fn all() -> impl Iterator<Item = Self> {
        CLIENTS.into_iter().flat_map(|client| client.files.iter().map(move |spec| Self { client, spec }))
    }

    /// The file at this path below a project's folder.
    pub fn in_project(path: &str) -> Option<Self> {
        Self::all().find(|kind| kind.spec.project == Some(path))
    }

    pub fn is_stray(self) -> bool {
        self.spec.role == Role::Stray
    }
}
