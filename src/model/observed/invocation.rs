//! An entry with its variables filled in, as one runtime would use it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use super::Redactor;
use crate::base::prose;
use crate::model::Surfaces;

pub type Header = (String, String);

#[derive(Clone, PartialEq, Eq)]
pub enum Destination {
    Program(Program),
    Address(Address),
}

pub struct Invocation {
    pub surface: Surfaces,
    pub destination: Destination,
    pub redactor: Redactor,
    /// References to variables that are not set, which reach the server as they are written.
    pub unset: Vec<String>,
    /// The names that `envFile` supplied.
    pub from_env_file: Vec<String>,
    /// The variables that have a value in the client's own environment.
    pub available: Vec<String>,
    /// In order, the variables that are exported or in an env file, and that a program does not get.
    pub withheld: Vec<String>,
    /// Where the probe and the real surface may differ.
    pub caveats: Vec<String>,
}

/// A command with its variables filled in.
#[derive(Clone, PartialEq, Eq)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub folder: PathBuf,
    /// The whole environment.
    pub env: BTreeMap<OsString, OsString>,
}

/// A remote server, with its variables filled in.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    pub url: String,
    pub headers: Vec<Header>,
    pub ca_bundle: Option<PathBuf>,
    /// The entry says that it is for the legacy transport.
    pub is_sse: bool,
    /// The client would turn to the legacy transport for this entry.
    pub allows_sse: bool,
}

impl Invocation {
    pub fn program(&self) -> Option<&Program> {
        match &self.destination {
            Destination::Program(program) => Some(program),
            Destination::Address(_) => None,
        }
    }
}

/// "the editor", "the CLI", or both.
pub fn describe(surfaces: Surfaces) -> String {
    prose::list(surfaces.iter().map(|surface| if surface == Surfaces::CLI { "the CLI" } else { "the editor" }), 2)
}
