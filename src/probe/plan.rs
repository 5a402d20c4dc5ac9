//! Which servers are probed, and which must not be.

use std::path::Path;

use super::invocation::Situation;
use crate::analysis::discovery::Scope;
use crate::analysis::{ConfigFile, Decided, Obstacle, Project, State, Unread};
use crate::base::{Error, prose, safe};
use crate::clients::Client;
use crate::model::lock;
use crate::model::observed::{Call, Invocation, Planned, describe};
use crate::model::{Server, Setting, Surfaces, Transport};

pub struct Plan {
    pub client: &'static Client,
    pub servers: Vec<Planned>,
    /// Files from which nothing is started.
    pub unusable: Vec<Unread>,
    /// The client of each server that is another's.
    pub others: Vec<&'static Client>,
    /// The names that the lock has for the project's servers, probed or not.
    pub defined: Vec<String>,
    pub surfaces: Surfaces,
}

impl Plan {
    /// `projects` are the one in `folder`, if there is one, and the user's files.
    pub fn make(
        projects: &[&Project],
        client: &'static Client,
        surfaces: Surfaces,
        folder: &Path,
        home: Option<&Path>,
    ) -> Self {
        let mut plan = Self {
            client,
            surfaces,
            servers: Vec::new(),
            unusable: Vec::new(),
            others: Vec::new(),
            defined: Vec::new(),
        };
        for (project, file) in
            projects.iter().flat_map(|project| project.files().iter().map(move |file| (project, file)))
        {
            if file.client() != client {
                plan.others.extend(project.decided_in(file).map(|_| file.client()));
            } else if let Some(obstacle) = unusable(project, file, surfaces) {
                let reason =
                    format!("{}, so the probe does not use it; `mcpolicy check` says more", obstacle.describe());
                plan.unusable.push(Unread { path: file.source().name.clone(), reason });
            } else {
                let situation = |runtime| Situation { owner: project, file, runtime, project: folder, home };
                for decided @ Decided { server, decision, .. } in project.decided_in(file) {
                    let running = decided.running();
                    plan.defined.extend((!project.is_users()).then(|| lock::key(server)));
                    let runtimes = || client.runtimes_on(surfaces);
                    let is_idle = runtimes().all(|it| decision.client_obstacle(it).is_some_and(is_left_out));
                    let Some(transport) = running.transport.as_ref().filter(|_| !is_idle) else { continue };
                    let blocked: Option<Vec<_>> = runtimes().map(|it| decision.client_obstacle(it)).collect();
                    let refusal = decision.refusal().or_else(|| blocked?.pop());
                    let invoke = |runtime| Invocation::new(running, transport, situation(runtime));
                    let permitted = runtimes().filter(|_| refusal.is_none());
                    plan.servers.push(Planned {
                        name: server.name.clone(),
                        is_users: project.is_users(),
                        refusal: refusal.map(Obstacle::describe),
                        lock_key: lock::key(server),
                        entry_hash: lock::entry_hash(server),
                        description: description(running, transport, project.shared_settings(client, Scope::Project)),
                        invocations: permitted.map(invoke).collect(),
                    });
                }
            }
        }
        plan
    }

    /// Keeps only the servers with these names, if any are given.
    pub fn select(&mut self, names: &[String]) -> Result<(), Error> {
        let is_known = |name: &&String| self.servers.iter().any(|server| server.name == *name.as_str());
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let known: Vec<_> = self.servers.iter().map(|server| server.name.to_string()).collect();
            let advice = match self.unusable.first() {
                Some(Unread { path, reason }) => format!("As for {path}, {reason}."),
                None if known.is_empty() => format!("No server is configured for {}.", self.client.name),
                None => format!("The servers are {}.", prose::quoted(known, 20)),
            };
            return Err(Error::new(format!("no server is named `{name}`. {advice}")));
        }
        self.servers.retain(|server| names.is_empty() || names.iter().any(|name| server.name == *name.as_str()));
        Ok(())
    }

    /// A server may repeat a credential that it gets in a call.
    pub fn conceal(&mut self, call: &Call) {
        let invocations = self.servers.iter_mut().flat_map(|server| &mut server.invocations);
        invocations.for_each(|invocation| invocation.redactor.add_arguments("", &call.arguments));
    }

    /// Everything that would be run or contacted, in full: a part that was cut off could be the harmful one.
    pub fn listing(&self) -> Option<String> {
        let lines = self.servers.iter().filter(|server| server.refusal.is_none()).map(|server| {
            let line = format!("  {} ({}): {}", server.name, server.name.source().name, server.description);
            safe::line(&line).into_owned() + "\n"
        });
        let lines = Some(lines.collect::<String>()).filter(|lines| !lines.is_empty())?;
        let repeats = if self.client.runtimes_on(self.surfaces).count() > 1 { ", perhaps several times" } else { "" };
        let who = if self.client.runtimes.len() > 1 { describe(self.surfaces) } else { self.client.name.to_owned() };
        Some(safe::without_commands(format!("To probe as {who} would, mcpolicy runs or contacts{repeats}:\n{lines}")))
    }
}

/// The client is meant to pass over such an entry, so that is no fault.
fn is_left_out(obstacle: Obstacle) -> bool {
    matches!(obstacle.state(), State::Off | State::Shadowed) || obstacle == Obstacle::ForOtherReaders
}

/// Why one of these surfaces gets no server from the file.
fn unusable(project: &Project, file: &ConfigFile, surfaces: Surfaces) -> Option<Obstacle> {
    if file.kind.is_stray() {
        return None;
    } else if !file.document.encoding.is_utf8() {
        return Some(Obstacle::WrongEncoding);
    } else if file.document.is_broken() {
        return Some(Obstacle::BrokenSyntax);
    }
    let on_surfaces = |it: Decided| {
        let mut obstacles = file.client().runtimes_on(surfaces).filter_map(|on| it.decision.client_obstacle(on));
        obstacles.find(|obstacle| obstacle.state() == State::Dropped)
    };
    project.decided_in(file).find_map(on_surfaces)
}

/// Variables and headers are shown too: one can load code, and the other can carry a variable away.
fn description<'s>(server: &'s Server, transport: &Transport, shared: impl Iterator<Item = &'s Setting>) -> String {
    let env = shared
        .filter(|_| server.launch().is_some())
        .chain(&server.env)
        .map(|setting| format!("{}={}", setting.name, setting.value));
    let headers = server.headers.iter().map(|header| format!("{}: {}", header.name, header.value));
    let named = server.forwarded.iter().chain(server.header_variables()).map(|name| format!("your {name}"));
    let places = [("cwd", &server.cwd), ("envFile", &server.env_file)];
    let places = places.into_iter().filter_map(|(key, value)| Some(format!("{key} {}", value.as_ref()?)));
    match env.chain(headers).chain(named).chain(places).collect::<Vec<_>>().join(", ") {
        settings if settings.is_empty() => transport.to_string(),
        settings => format!("{transport}  [{settings}]"),
    }
}
