//! What `doctor` saw on a developer's machine. `machine` makes these records, and the rules judge them.
//!
//! Every string in them is fit to be shown: secrets are masked, and the home folder is `~`.

use super::Surfaces;
use crate::syntax::Text;

#[derive(Default)]
pub struct Machine {
    pub installed: Vec<Installed>,
    /// One for each server of the files, on each runtime that was looked at.
    pub evidence: Vec<Evidence>,
    pub unlisted: Vec<Unlisted>,
    /// What could not be learnt, and what else the reader should know of this machine.
    pub notices: Vec<String>,
}

/// One of Cursor's programs that has left a trace here.
pub struct Installed {
    pub surface: Surfaces,
    pub version: Option<String>,
}

/// All that the machine shows of one server on one runtime.
pub struct Evidence {
    /// The server's name in its file, which also tells it from a namesake.
    pub name: Text,
    pub surfaces: Surfaces,
    pub launcher: Option<Launcher>,
    pub unset: Vec<Unset>,
    pub consent: Consent,
    pub history: History,
}

/// A program that a server needs in order to start.
pub struct Launcher {
    /// The word of the entry that asks for it.
    pub word: Text,
    /// Present if it is not that word itself, but the interpreter that the word's script names.
    pub interpreter: Option<String>,
    pub lookup: Lookup,
}

pub enum Lookup {
    Found {
        path: String,
        /// The runtime may be started from the desktop, whose PATH may lack this folder.
        needs_shell: bool,
    },
    NotExecutable {
        path: String,
    },
    Missing {
        /// The word is a path, so PATH was not searched.
        is_path: bool,
        /// The entry's own `env` sets PATH.
        has_own_path: bool,
        elsewhere: Option<Elsewhere>,
    },
}

/// Where a missing program is instead.
pub struct Elsewhere {
    pub folder: String,
    /// What put it there, as in "nvm".
    pub installer: Option<&'static str>,
    pub is_on_path: bool,
}

/// A variable that an entry needs, and that has no value.
pub struct Unset {
    pub name: Text,
    pub is_empty: bool,
    pub hint: Option<Hint>,
}

pub enum Hint {
    /// This file sets it, and the client does not read variables from there.
    EnvFile(String),
    /// This file sets it, and the present shell has not read that.
    Profile(String),
    /// A variable of nearly this name is set.
    Similar(String),
}

/// Whether the developer has let the client start a server.
pub enum Consent {
    /// Given, or not needed.
    Given,
    /// The client keeps it where it cannot be read.
    Unknown,
    Lacking {
        lack: Lack,
        /// What to do in this client, as a clause: "run `agent mcp enable db`".
        cure: String,
    },
    SwitchedOff {
        file: String,
        cure: String,
    },
}

pub enum Lack {
    NeverApproved,
    /// It was approved, and its entry or a variable in it has changed since.
    Outdated,
    /// This is a worktree, and it was approved in the main checkout, which lies here.
    OnlyInMainCheckout(String),
    UntrustedFolder,
}

/// What a runtime has recorded of a server.
#[derive(Default)]
pub struct History {
    /// Its logs are there and were understood, so that no attempt means that it made none.
    pub is_logged: bool,
    pub attempt: Option<Attempt>,
    pub cache: Option<ToolCache>,
}

/// The last attempt to connect, in a log.
pub struct Attempt {
    pub log: String,
    /// In local time, as the log has it.
    pub time: String,
    pub ending: Ending,
    /// The warnings and errors of an attempt that went wrong, the server's standard error among them.
    pub words: Vec<String>,
    /// The server's file was changed afterwards.
    pub is_outdated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The log ends before any result.
    Open,
    Connected {
        tools: Option<usize>,
    },
    /// It connected, and offered no tool, prompt or resource.
    Empty,
    NeedsSignIn,
    Failed,
}

/// What the editor last told the model of a server.
pub struct ToolCache {
    pub tools: Vec<String>,
    pub has_prompts_or_resources: bool,
    /// `NeedsSignIn` or `Failed`, if the cache says so.
    pub failure: Option<Ending>,
}

/// A server that none of the project's or the user's files shows.
pub struct Unlisted {
    /// Its source is the plugin's file, or else the log or the cache that gave it away.
    pub name: Text,
    /// As in "the plugin `linear`".
    pub origin: String,
    pub history: History,
}

impl History {
    /// The last attempt, if it connected with the entry as it is now.
    pub fn success(&self) -> Option<&Attempt> {
        self.attempt.as_ref().filter(|it| matches!(it.ending, Ending::Connected { .. }) && !it.is_outdated)
    }
}
