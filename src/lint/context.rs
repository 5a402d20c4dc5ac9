//! What a rule may look at.

use foldhash::HashSet;
use jiff::civil::Date;

use super::ExceptionId;
use crate::analysis::{ConfigFile, Decided, Decision, Project};
use crate::clients::Client;
use crate::model::Server;
use crate::policy::Policy;

#[derive(Clone, Copy)]
pub struct FileContext<'c> {
    pub project: &'c Project,
    pub file: &'c ConfigFile,
    pub client: &'static Client,
}

#[derive(Clone, Copy)]
pub struct ServerContext<'c> {
    pub project: &'c Project,
    pub file: &'c ConfigFile,
    pub client: &'static Client,
    pub server: &'c Server,
    pub decision: &'c Decision,
}

pub struct PolicyContext<'c> {
    pub policy: &'c Policy,
    pub today: Date,
    /// The exceptions that set a finding aside. `None` unless all that the policy governs was checked.
    pub used_exceptions: Option<&'c HashSet<ExceptionId>>,
}

impl<'c> ServerContext<'c> {
    /// The entry once the client has merged it with others of its name.
    pub fn running(&self) -> &'c Server {
        Decided { file: self.file, server: self.server, decision: self.decision }.running()
    }
}

impl<'c> FileContext<'c> {
    pub(super) fn new(project: &'c Project, file: &'c ConfigFile) -> Self {
        Self { project, file, client: file.client() }
    }

    pub(super) fn servers(self) -> impl Iterator<Item = ServerContext<'c>> {
        let Self { project, file, client } = self;
        let decided = project.decided_in(file);
        decided.map(move |it| ServerContext { project, file, client, server: it.server, decision: it.decision })
    }
}
