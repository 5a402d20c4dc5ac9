//! What each client reads, and what each of its runtimes does with that. Rules ask these descriptions, and never test a
//! client's name.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod entry;
mod file;
mod gemini;
pub mod keys;
mod merge;
mod opencode;
mod others;
pub mod plugin;
mod runtime;
mod schema;
mod switch;
mod vscode;

use crate::model::{Server, Surfaces};
use crate::syntax::Node;
use crate::values::template::Form;
pub use cursor::CURSOR;
pub use entry::looks_like_server;
pub use file::{Contents, FileKind, FileRole, FileSpec, Leniency, Tolerance, UserPath};
pub use runtime::{Inherited, Runtime};
pub use schema::{A_BOOLEAN, A_LIST, A_NUMBER, A_STRING, A_WHOLE_NUMBER, AN_OBJECT, Key, Schema};
pub use switch::{Switch, SwitchKind};

pub static CLIENTS: &[&Client] = &[
    &CURSOR,
    &claude::CLAUDE,
    &vscode::VSCODE,
    &copilot::COPILOT,
    &gemini::GEMINI,
    &codex::CODEX,
    &opencode::OPENCODE,
    &plugin::AGENT_PLUGIN,
    &others::AMP,
    &others::ANTIGRAVITY,
    &others::CLAUDE_DESKTOP,
    &others::DEVIN,
    &others::JUNIE,
    &others::KIRO,
    &others::ROO,
    &others::WINDSURF,
    &others::ZED,
];

pub struct Client {
    /// As `[targets] clients` and the JSON report name it.
    pub id: &'static str,
    pub name: &'static str,
    /// Where entries are merged, a later file is the stronger, and a project's copy of one is stronger than the user's.
    pub files: &'static [FileSpec],
    pub schema: Schema,
    pub runtimes: &'static [Runtime],
    /// What goes before `NAME}` to read the environment.
    pub reference_prefix: Option<&'static str>,
    /// How else to get a value from the environment, for a client without references.
    pub without_references: &'static str,
    /// A project's servers always start in the project's folder.
    pub starts_in_project: bool,
    /// A `command` without `args` is split into words.
    pub splits_command: bool,
    /// It starts a Windows script such as `npx.cmd` by its bare name, with no `cmd /c`.
    pub finds_windows_scripts: bool,
    /// A project's entry is merged into the user's entry of that name, and does not replace it.
    pub merges_entries: bool,
    /// Only the merged entry must be valid, so one that is laid over another may leave out its command.
    pub validates_after_merging: bool,
    /// A project's entry hides the user's entry of that name even if it is invalid.
    pub invalid_entry_hides: bool,
    /// A vital file with nothing in it is a syntax error.
    pub fails_on_empty_file: bool,
    /// Given a project's file, the env files that reach every server unasked. The first that exists is loaded, from
    /// the nearest folder that has one.
    pub shared_env_files: fn(Option<&Node>) -> &'static [&'static str],
    /// The limit on a server's and a tool's name together.
    pub name_limit: Option<usize>,
    /// What it puts before a server's name in its logs, which people then copy into approvals.
    pub id_prefixes: &'static [&'static str],
    /// It has servers that no file shows, such as connectors, so an approval may rightly name an unknown one.
    pub has_unlisted_servers: bool,
    /// An admin's list of Command and URL entries governs its servers.
    pub has_dashboard: bool,
}

impl Client {
    /// What holds for most clients.
    const USUAL: Self = Self {
        id: "",
        name: "",
        files: &[],
        schema: Schema::USUAL,
        runtimes: &[],
        reference_prefix: Some("${"),
        without_references: "",
        starts_in_project: false,
        splits_command: false,
        finds_windows_scripts: false,
        merges_entries: false,
        validates_after_merging: false,
        invalid_entry_hides: false,
        fails_on_empty_file: false,
        shared_env_files: |_| &[],
        name_limit: None,
        id_prefixes: &[],
        has_unlisted_servers: true,
        has_dashboard: false,
    };

    /// By its id, or by its name with hyphens: `claude` or `claude-code`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let by_name = || CLIENTS.iter().find(|client| client.name.to_lowercase().replace(' ', "-") == name);
        CLIENTS.iter().find(|client| client.id == name).or_else(by_name).copied()
    }

    /// Whether `probe` can start its servers as it would. A plugin's need variables that only the client has.
    pub fn is_probed(&self) -> bool {
        Self::named(self.id) == Some(self)
            && self.files.iter().all(|file| file.is_modelled && file.variables.is_empty())
    }

    pub fn ids() -> Vec<&'static str> {
        CLIENTS.iter().map(|client| client.id).collect()
    }

    /// The surfaces of the runtimes of which `holds` is true.
    pub fn surfaces_where(&self, holds: impl Fn(&Runtime) -> bool) -> Surfaces {
        self.runtimes.iter().filter(|runtime| holds(runtime)).map(|runtime| runtime.surfaces).collect()
    }

    pub fn refuses_empty(&self, file: &FileSpec) -> bool {
        self.fails_on_empty_file && file.is_vital
    }

    /// Where this entry is invalid.
    pub fn rejected_on(&self, server: &Server) -> Surfaces {
        self.surfaces_where(|runtime| server.defects.iter().any(|defect| runtime.rejects(defect)))
    }

    pub fn runtimes_on(&self, surfaces: Surfaces) -> impl Iterator<Item = &'static Runtime> + use<> {
        self.runtimes.iter().filter(move |runtime| runtime.surfaces.intersects(surfaces))
    }

    /// Who fails on these surfaces, for a message: one runtime's name, or else the client's.
    pub fn who(&self, surfaces: Surfaces) -> &'static str {
        self.runtimes.iter().find(|runtime| runtime.surfaces == surfaces).map_or(self.name, |runtime| runtime.name)
    }

    /// Where a variable of this form stays as literal text.
    pub fn literal_on(&self, form: Form) -> Surfaces {
        self.surfaces_where(|runtime| !(runtime.expands)(form))
    }

    /// Whether any of its runtimes fills in a variable of this form.
    pub fn expands(&self, form: Form) -> bool {
        self.runtimes.iter().any(|runtime| (runtime.expands)(form))
    }

    /// How this client reads `name` from the environment.
    pub fn reference(&self, name: &str) -> Option<String> {
        self.reference_prefix.map(|prefix| format!("{prefix}{name}}}"))
    }

    /// Advice on taking `name` from the environment, to follow "Instead, ".
    pub fn environment_advice(&self, name: &str) -> String {
        match self.reference(name) {
            Some(reference) => format!("write `{reference}` and export {name}"),
            None => format!("export {name} and {}", self.without_references),
        }
    }
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
