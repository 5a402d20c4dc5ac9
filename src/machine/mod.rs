//! Looks at a developer's machine, and records what it shows of each server. The rules then judge that record.
//!
//! It starts nothing, writes nothing, and never opens a token store.

mod consent;
mod cursor;
mod habits;
mod host;
mod launcher;
mod variables;

use std::env;
use std::path::Path;

use crate::analysis::{Decided, Project, Unread};
use crate::clients::Runtime;
use crate::model::Surfaces;
use crate::model::machine::{Consent, Evidence, History, Machine};
use crate::model::observed::{Invocation, Redactor};
use crate::probe::Situation;
use crate::probe::lookup::is_path;
use crate::system::System;
use consent::Question;
use cursor::Editor;
use habits::Habits;
use host::Host;
use launcher::Search;
use variables::Definitions;

pub struct Request<'r> {
    pub system: &'r System,
    pub home: &'r Path,
    pub is_home_given: bool,
    pub folder: &'r Path,
    /// The one in `folder`, if there is one, and the user's files.
    pub projects: &'r [&'r Project],
    /// The surfaces of Cursor that matter. Unless they were asked for by name, one that is not installed is left out.
    pub surfaces: Surfaces,
    pub are_surfaces_named: bool,
}

struct Examiner<'e> {
    host: &'e Host<'e>,
    definitions: Definitions,
    credentials: Redactor,
    editor: Editor,
    installed: Surfaces,
}

pub fn examine(request: &Request) -> (Machine, Vec<Unread>) {
    let host = Host::new(request);
    let installed = cursor::installed(&host);
    let present: Surfaces = installed.iter().map(|it| it.surface).collect::<Surfaces>() & request.surfaces;
    let surfaces = if request.are_surfaces_named || present.is_empty() { request.surfaces } else { present };
    mention_remote_session(&host);

    let definitions = Definitions::read(&host);
    let mut credentials = definitions.credentials();
    // One server's log can repeat another's secret.
    for (_, server) in request.projects.iter().flat_map(|project| project.servers()) {
        server
            .values()
            .filter(|(_, value)| value.holds_secret())
            .for_each(|(_, value)| credentials.add_secrets_of(value));
    }
    let editor = Editor::find(&host, request.projects, present.contains(Surfaces::EDITOR));
    let examiner = Examiner { host: &host, definitions, credentials, editor, installed: present };
    let mut evidence = Vec::new();
    for project in request.projects {
        // A generator's servers run from the files that it writes, and a container's in the container.
        let runs_here = |it: &Decided| it.file.kind.spec.generator.is_none() && !it.file.kind.spec.is_for_container;
        for decided in project.decided().filter(runs_here) {
            let local = decided.file.client().runtimes_on(surfaces).filter(|runtime| runtime.reads_files);
            evidence.extend(local.map(|runtime| examiner.evidence(project, decided, runtime)));
        }
    }
    let unlisted = examiner.editor.unlisted(&host, &examiner.credentials);
    let (notices, unread) = host.finish();
    (Machine { installed, evidence, unlisted, notices }, unread)
}

impl Examiner<'_> {
    fn evidence(&self, project: &Project, decided: Decided, runtime: &'static Runtime) -> Evidence {
        let (host, server, client, is_users) =
            (self.host, decided.running(), decided.file.client(), project.is_users());
        let habits = Habits::of(runtime);
        let mut evidence = Evidence {
            name: server.name.clone(),
            surfaces: runtime.surfaces,
            launcher: None,
            unset: Vec::new(),
            consent: Consent::Unknown,
            history: History::default(),
        };
        // A plugin's variables and approvals are set as it is installed, and its paths start from its own folder.
        let is_plugins = decided.file.kind.spec.plugin.is_some();
        if !is_plugins {
            evidence.consent =
                (habits.consent)(&Question { host, runtime, server, is_users, installed: self.installed });
        }
        let Some(transport) = &server.transport else { return evidence };
        let situation =
            Situation { owner: project, file: decided.file, runtime, project: host.folder, home: Some(host.home) };
        let mut invocation = Invocation::new(server, transport, situation);
        if !is_plugins {
            evidence.unset = self.definitions.unset(host, server, runtime, &invocation);
        }
        invocation.redactor.add_credentials_of(&self.credentials);
        let redactor = &invocation.redactor;
        let program = invocation.program().filter(|program| !(is_plugins && is_path(&program.command)));
        if let Some((launch, program)) = server.launch().zip(program) {
            let search = Search { host, server, program, redactor, is_desktop_app: habits.is_desktop_app };
            evidence.launcher = search.launcher(launch, client.splits_command);
        }
        if habits.has_history {
            evidence.history = self.editor.history(host, server, is_users, redactor);
        }
        evidence
    }
}

fn mention_remote_session(host: &Host) {
    if env::var_os("WSL_DISTRO_NAME").is_some() {
        host.notice(
            "This is WSL, and only its files were read. Windows has another home folder and PATH, and may hold the \
             editor's logs: run `mcpolicy doctor` there too.",
        );
    } else if env::var_os("SSH_CONNECTION").is_some() || host.in_home(cursor::REMOTE_SERVER).is_dir() {
        host.notice(
            "This is a remote host. Over Remote SSH the editor uses the files here, but its Agents Window reads \
             ~/.cursor/mcp.json on your own computer. A project's file works for both.",
        );
    }
}

/// The numbers in a version, by which versions of any scheme sort.
fn numbers(version: &str) -> Vec<u64> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
}
