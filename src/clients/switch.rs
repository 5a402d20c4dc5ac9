//! Settings outside a server's entry that turn it off.

use foldhash::HashSet;

use crate::model::Surfaces;
use crate::syntax::Text;

pub struct Switch {
    pub kind: SwitchKind,
    pub names: HashSet<String>,
    /// Patterns with `*`, for a whole command line or a URL.
    pub commands: Vec<String>,
    pub urls: Vec<String>,
    pub surfaces: Surfaces,
    /// For a setting in a user's file that applies to one project, that project's folder.
    pub only_in: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchKind {
    TurnsOff,
    /// The client looks for each server's name in lower case.
    TurnsOffByLowerCase,
    /// It spares the user's own servers.
    TurnsOffInProject,
    /// Every server that it does not list is off.
    KeepsOnly,
    /// The same, but a server stays on if any list of this kind has it.
    KeepsOnlyPooled,
}

impl Switch {
    pub(super) fn of_names<'t>(kind: SwitchKind, names: impl IntoIterator<Item = &'t Text>) -> Self {
        let names = names.into_iter().map(|name| name.raw().to_owned()).collect();
        Self { kind, names, commands: Vec::new(), urls: Vec::new(), surfaces: Surfaces::all(), only_in: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty() && self.commands.is_empty() && self.urls.is_empty()
    }
}
