//! One program that starts a client's servers. Cursor has three: its editor, its CLI and its cloud agents.

use crate::model::{Defect, Surfaces};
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
    /// The user's variables that a server gets, or `None` for all of them.
    pub inherits: Option<Inherited>,
    pub starts_user_servers_at_home: bool,
    pub honours_cwd: bool,
    pub loads_env_file: bool,
    /// Also whether it can run `mcp-remote`.
    pub speaks_sse: bool,
    pub reaches_private_hosts: bool,
    /// Whether a wrong `type` makes an entry invalid.
    pub checks_type: bool,
    /// One invalid entry discards every server in the file.
    pub drops_whole_file: bool,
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
        inherits: None,
        starts_user_servers_at_home: false,
        honours_cwd: true,
        loads_env_file: true,
        speaks_sse: true,
        reaches_private_hosts: true,
        checks_type: true,
        drops_whole_file: false,
    };

    pub fn rejects(&self, defect: &Defect) -> bool {
        self.checks_type || !matches!(defect, Defect::WrongType { .. })
    }
}
