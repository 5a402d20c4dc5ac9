//! One program that starts a client's servers. Cursor has three: its editor, its CLI and its cloud agents.

use crate::model::{Defect, Field, Server, Surfaces};
use crate::syntax::Value;
use crate::values::template::Form;

pub struct Runtime {
    /// As an inventory names it. A client's only runtime goes by the client's id.
    pub id: &'static str,
    /// For messages, as in "Cursor's CLI".
    pub name: &'static str,
    /// The targets that a fault here breaks. A client's only runtime stands for all of them.
    pub surfaces: Surfaces,
    /// False where each server is entered by hand elsewhere, so that a fault of the file does not reach it.
    pub reads_files: bool,
    /// What must still happen before a project's server loads, and before a user's.
    pub project_proviso: Option<&'static str>,
    pub user_proviso: Option<&'static str>,
    /// Whether it fills in a variable of this form.
    pub expands: fn(Form) -> bool,
    /// Whether a variable that is not set becomes empty in this place. Otherwise it stays as it is written.
    pub unset_is_empty: fn(Field) -> bool,
    /// The user's variables that a server gets, or `None` for all of them.
    pub inherits: Option<Inherited>,
    /// Whether it keeps back a variable of this name, where it passes on the rest.
    pub withholds: fn(&str) -> bool,
    pub starts_user_servers_at_home: bool,
    pub honours_cwd: bool,
    pub loads_env_file: bool,
    /// It takes each line of that file by itself, where others read it as dotenv does.
    pub reads_env_file_by_line: bool,
    /// Whether it supports the SSE transport, and can run `mcp-remote`.
    pub speaks_sse: bool,
    /// Whether it gets through to an SSE address, given the entry's `type`.
    pub opens_sse: fn(Option<&str>) -> bool,
    /// It puts `http://` before a URL that has no scheme.
    pub adds_url_scheme: bool,
    pub reaches_private_hosts: bool,
    /// Whether a wrong `type` makes an entry invalid.
    pub checks_type: bool,
    /// One invalid entry discards every server in the file.
    pub drops_whole_file: bool,
    /// An entry that is `null` discards every server in the file, even without `drops_whole_file`.
    pub fails_on_null_entry: bool,
}

pub struct Inherited {
    pub on_unix: &'static [&'static str],
    pub on_windows: &'static [&'static str],
}

impl Runtime {
    /// What holds for most runtimes.
    pub(super) const USUAL: Self = Self {
        id: "",
        name: "",
        surfaces: Surfaces::all(),
        reads_files: true,
        project_proviso: None,
        user_proviso: None,
        expands: |_| false,
        unset_is_empty: |_| false,
        inherits: None,
        withholds: |_| false,
        starts_user_servers_at_home: false,
        honours_cwd: true,
        loads_env_file: true,
        reads_env_file_by_line: false,
        speaks_sse: true,
        opens_sse: |_| true,
        adds_url_scheme: false,
        reaches_private_hosts: true,
        checks_type: true,
        drops_whole_file: false,
        fails_on_null_entry: false,
    };

    /// Whether a server on Linux or macOS gets the user's variable of this name without asking for it.
    pub fn passes_on(&self, name: &str) -> bool {
        self.inherits.as_ref().map_or_else(|| !(self.withholds)(name), |only| only.on_unix.contains(&name))
    }

    /// Whether this entry costs the file all of its servers.
    pub fn drops_file_over(&self, server: &Server) -> bool {
        (self.drops_whole_file && server.defects.iter().any(|defect| self.rejects(defect)))
            || (self.fails_on_null_entry && matches!(server.entry.value, Value::Null))
    }

    pub fn rejects(&self, defect: &Defect) -> bool {
        self.checks_type || !matches!(defect, Defect::WrongType { .. })
    }
}
