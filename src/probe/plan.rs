//! Which servers are probed, and which must not be.

use std::path::{Path, PathBuf};

use super::invocation::{self, Invocation, Situation};
use crate::check::Check;
use crate::discovery::{Site, Workspace};
use crate::finding::Finding;
use crate::lock::{self, Lock};
use crate::model::{Defect, Server, Surfaces, Transport};
use crate::project::{ConfigFile, Overlay, Unread};
use crate::report::safe;
use crate::rules::Context;
use crate::syntax::Text;
use crate::{Error, prose};

/// The rules whose findings keep a server from being started.
const REJECTIONS: [&str; 2] = ["server-denied", "server-not-allowed"];

#[derive(Default)]
pub struct Plan {
    pub servers: Vec<Planned>,
    /// The files as they were read. A server may change them, and the report is about what was started.
    pub files: Overlay,
    /// Files from which nothing is started.
    pub unusable: Vec<Unread>,
    /// How many servers belong to clients that the probe does not imitate.
    pub others: usize,
    pub surfaces: Surfaces,
    /// The surfaces were asked for, or the policy declares some.
    pub is_declared: bool,
}

pub struct Planned {
    pub name: Text,
    pub is_users: bool,
    pub is_malware: bool,
    pub entry_hash: String,
    /// What will be run or sent, for the user to agree to.
    pub description: String,
    /// One for each surface, and none if the server is rejected.
    pub invocations: Vec<Invocation>,
}

impl Plan {
    /// `check` must have one project at most, the one in `folder`, and must run every rule.
    pub fn make(check: Check, folder: &Path) -> Self {
        let home = check.workspace.places.home.as_deref();
        let asked = check.settings.targets.surfaces;
        let (_, parts) = check.run(|cx, findings| Self::of_site(cx, findings, asked, folder, home));
        let mut parts = parts.into_iter();
        let mut plan = parts.next().unwrap_or_default();
        // The project comes before the user's files, and wins a name that both have.
        for mut part in parts {
            part.servers.retain(|server| plan.servers.iter().all(|winner| winner.name != *server.name.raw()));
            plan.servers.extend(part.servers);
            plan.files.extend(part.files);
            plan.unusable.extend(part.unusable);
            plan.others += part.others;
        }
        plan
    }

    fn of_site(cx: &Context, findings: &[Finding], asked: Surfaces, project: &Path, home: Option<&Path>) -> Self {
        let surfaces = match cx.targets.surfaces - Surfaces::CLOUD {
            _ if !asked.is_empty() => asked,
            Surfaces::EDITOR => Surfaces::EDITOR,
            // The stricter one.
            _ => Surfaces::CLI,
        };
        let mut plan = Self { surfaces, is_declared: !cx.targets.surfaces.is_empty(), ..Self::default() };
        for file in &cx.project.files {
            let source = file.source();
            plan.files.insert(source.path.clone(), source.text.clone().into_bytes());
            if !file.client().has_surfaces {
                plan.others += file.servers.iter().filter(|server| cx.applies(server)).count();
            } else if let Some(reason) = unusable(file, surfaces) {
                let reason = format!("{reason}, so the probe does not use it; `mcpolicy check` says more");
                plan.unusable.push(Unread { path: source.name.clone(), reason });
            } else {
                let is_users = cx.project.is_users();
                let situation = |surface| Situation { client: file.client(), surface, project, home, is_users };
                plan.servers.extend(file.servers.iter().filter_map(|server| {
                    let transport = server.transport.as_ref()?;
                    let is_malware = server.runs_malware();
                    let is_rejected = is_malware || findings.iter().any(|it| is_about(it, &REJECTIONS, &server.name));
                    let permitted = surfaces.iter().filter(|_| !is_rejected);
                    Some(Planned {
                        name: server.name.clone(),
                        is_users,
                        is_malware,
                        entry_hash: lock::entry_hash(server),
                        description: description(server, transport),
                        invocations: permitted.map(|it| Invocation::new(server, transport, situation(it))).collect(),
                    })
                }));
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
        let lines = self.servers.iter().filter(|server| !server.is_rejected()).map(|server| {
            let line = format!("  {} ({}): {}", server.name, server.name.source().name, server.description);
            safe::line(&line).into_owned() + "\n"
        });
        let lines = Some(lines.collect::<String>()).filter(|lines| !lines.is_empty())?;
        let repeats = if self.surfaces.bits().count_ones() > 1 { ", perhaps several times" } else { "" };
        let who = invocation::describe(self.surfaces);
        Some(safe::without_commands(format!("To probe as {who} would, mcpolicy runs or contacts{repeats}:\n{lines}")))
    }
}

impl Planned {
    pub fn is_rejected(&self) -> bool {
        self.invocations.is_empty()
    }

    /// Whether the finding says why the server is not started.
    pub fn is_rejected_by(&self, finding: &Finding) -> bool {
        is_about(finding, &REJECTIONS, &self.name)
            || (self.is_malware && is_about(finding, &["vulnerable-package"], &self.name))
    }

    pub fn is_for(&self, server: &Server) -> bool {
        self.name == *server.name.raw() && self.name.source().path == server.name.source().path
    }
}

fn is_about(finding: &Finding, rules: &[&str], server: &Text) -> bool {
    rules.contains(&finding.rule)
        && finding.at.source.path == server.source().path
        && finding.server == Some(server.to_string())
}

fn unusable(file: &ConfigFile, surfaces: Surfaces) -> Option<&'static str> {
    // The editor reportedly ignores `type`.
    let is_tolerated = |defect: &Defect| surfaces == Surfaces::EDITOR && matches!(defect, Defect::WrongType { .. });
    let mut defects = file.servers.iter().flat_map(|server| &server.defects);
    if file.kind.is_stray() {
        None
    } else if file.document.is_broken() {
        Some("it does not parse")
    } else if !file.document.encoding.is_utf8() {
        Some("it is not UTF-8")
    } else if !defects.all(is_tolerated) {
        Some("an invalid entry makes Cursor drop all its servers")
    } else {
        None
    }
}

/// Variables and headers are shown too: one can load code, and the other can carry a variable away.
fn description(server: &Server, transport: &Transport) -> String {
    let env = server.env.iter().map(|setting| format!("{}={}", setting.name, setting.value));
    let headers = invocation::headers(server).map(|header| format!("{}: {}", header.name, header.value));
    let places = [("cwd", &server.cwd), ("envFile", &server.env_file)];
    let places = places.into_iter().filter_map(|(key, value)| Some(format!("{key} {}", value.as_ref()?)));
    match env.chain(headers).chain(places).collect::<Vec<_>>().join(", ") {
        settings if settings.is_empty() => transport.to_string(),
        settings => format!("{transport}  [{settings}]"),
    }
}

/// Narrows a workspace to the one project that is meant, and returns its folder.
pub fn choose_project(workspace: &mut Workspace, start: &Path) -> Result<PathBuf, Error> {
    let is_project = |site: &&Site| site.files.iter().any(|found| found.kind.client.has_surfaces);
    let projects: Vec<_> = workspace.sites.iter().filter(is_project).collect();
    let around = projects.iter().filter(|site| start.starts_with(&site.root)).max_by_key(|site| &site.root);
    let folder = match (around, projects.as_slice()) {
        (Some(site), _) | (None, [site]) => site.root.clone(),
        // A folder with no servers of its own still has a policy for the user's.
        (None, []) => workspace.sites.first().map_or(start, |site| &site.root).to_owned(),
        (None, _) => {
            let names = projects.iter().map(|site| workspace.places.name(&site.root, site.scope));
            return Err(Error::new(format!("there are several projects; name one: {}", prose::list(names, 10))));
        }
    };
    workspace.sites.retain(|site| site.root == folder);
    Ok(folder)
}
