//! Which servers are probed, and which must not be.

use std::path::Path;

use super::invocation::Situation;
use crate::analysis::{ConfigFile, Decided, Obstacle, Project, State, Unread};
use crate::base::{Error, prose, safe};
use crate::model::lock::{self, Lock};
use crate::model::observed::{Invocation, Planned, describe};
use crate::model::{Server, Surfaces, Transport};

#[derive(Default)]
pub struct Plan {
    pub servers: Vec<Planned>,
    /// Files from which nothing is started.
    pub unusable: Vec<Unread>,
    /// How many servers belong to clients that the probe does not imitate.
    pub others: usize,
    pub surfaces: Surfaces,
}

impl Plan {
    /// `projects` are the one in `folder`, if there is one, and the user's files.
    pub fn make(projects: &[&Project], surfaces: Surfaces, folder: &Path, home: Option<&Path>) -> Self {
        let mut plan = Self { surfaces, ..Self::default() };
        for (project, file) in
            projects.iter().flat_map(|project| project.files().iter().map(move |file| (project, file)))
        {
            let client = file.client();
            if !client.is_probed {
                plan.others += project.decided_in(file).count();
            } else if let Some(obstacle) = unusable(project, file, surfaces) {
                let reason =
                    format!("{}, so the probe does not use it; `mcpolicy check` says more", obstacle.describe());
                plan.unusable.push(Unread { path: file.source().name.clone(), reason });
            } else {
                let situation =
                    |runtime| Situation { client, runtime, project: folder, home, is_users: project.is_users() };
                for Decided { server, decision, .. } in project.decided_in(file) {
                    let runtimes = || client.runtimes_on(surfaces);
                    let is_shadowed = runtimes().all(|it| decision.client_obstacle(it) == Some(Obstacle::Shadowed));
                    let Some(transport) = server.transport.as_ref().filter(|_| !is_shadowed) else { continue };
                    let refusal = decision.refusal();
                    let permitted = runtimes().filter(|_| refusal.is_none());
                    plan.servers.push(Planned {
                        name: server.name.clone(),
                        is_users: project.is_users(),
                        refusal: refusal.map(Obstacle::describe),
                        entry_hash: lock::entry_hash(server),
                        description: description(server, transport),
                        invocations: permitted.map(|it| Invocation::new(server, transport, situation(it))).collect(),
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
                None if known.is_empty() => "No server is configured for Cursor.".to_owned(),
                None => format!("The servers are {}.", prose::quoted(known, 20)),
            };
            return Err(Error::new(format!("no server is named `{name}`. {advice}")));
        }
        self.servers.retain(|server| names.is_empty() || names.iter().any(|name| server.name == *name.as_str()));
        Ok(())
    }

    /// `lock` without the records of servers that the project no longer has.
    pub fn prune(&self, mut lock: Lock) -> Lock {
        let is_defined = |name: &str| self.servers.iter().any(|it| !it.is_users && it.name.to_string() == name);
        lock.servers.retain(|name, _| is_defined(name));
        lock
    }

    /// Everything that would be run or contacted, in full: a part that was cut off could be the harmful one.
    pub fn listing(&self) -> Option<String> {
        let lines = self.servers.iter().filter(|server| server.refusal.is_none()).map(|server| {
            let line = format!("  {} ({}): {}", server.name, server.name.source().name, server.description);
            safe::line(&line).into_owned() + "\n"
        });
        let lines = Some(lines.collect::<String>()).filter(|lines| !lines.is_empty())?;
        let repeats = if self.surfaces.bits().count_ones() > 1 { ", perhaps several times" } else { "" };
        let who = describe(self.surfaces);
        Some(safe::without_commands(format!("To probe as {who} would, mcpolicy runs or contacts{repeats}:\n{lines}")))
    }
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
fn description(server: &Server, transport: &Transport) -> String {
    let env = server.env.iter().map(|setting| format!("{}={}", setting.name, setting.value));
    let headers = server.headers.iter().map(|header| format!("{}: {}", header.name, header.value));
    let places = [("cwd", &server.cwd), ("envFile", &server.env_file)];
    let places = places.into_iter().filter_map(|(key, value)| Some(format!("{key} {}", value.as_ref()?)));
    match env.chain(headers).chain(places).collect::<Vec<_>>().join(", ") {
        settings if settings.is_empty() => transport.to_string(),
        settings => format!("{transport}  [{settings}]"),
    }
}
