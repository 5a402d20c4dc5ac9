//! What Cursor leaves on a machine. `docs/doctor.md` says how sure each location is.

mod attempt;
mod cache;
mod id;
mod install;
mod logs;
mod plugins;

use std::path::{Path, PathBuf};
use std::slice;

use super::host::{self, Host};
use crate::analysis::Project;
use crate::clients::CURSOR;
use crate::model::Server;
use crate::model::machine::{History, Unlisted};
use crate::model::observed::Redactor;
use crate::syntax::{Source, Text};
use cache::Caches;
use id::Id;
pub use install::{REMOTE_SERVER, installed};
use logs::Logs;
use plugins::PluginServer;

/// Where Cursor keeps its state for the project at `path`. Token stores lie there too.
pub fn project_folder(host: &Host, path: &Path) -> PathBuf {
    host.folder_from("CURSOR_DATA_DIR", ".cursor").join("projects").join(id::slug(path))
}

/// The editor's logs and caches, and the servers that they may be about.
pub struct Editor {
    logs: Logs,
    caches: Caches,
    plugins: Vec<PluginServer>,
    /// Those of the servers in files and in plugins.
    known: Vec<Id>,
}

impl Editor {
    pub fn find(host: &Host, projects: &[&Project], is_installed: bool) -> Self {
        let plugins = plugins::cached(host);
        let mut known: Vec<_> = plugins.iter().map(|plugin| plugin.id.clone()).collect();
        for project in projects {
            let servers = project.servers().filter(|(file, _)| file.client().id == CURSOR.id);
            known.extend(servers.flat_map(|(_, server)| ids(host, server, project.is_users())));
        }
        let folders: Vec<_> = install::data_folders(host).iter().map(|data| data.join("logs")).collect();
        let mut logs = Logs::find(host, &folders);
        logs.recognise(&known);
        if is_installed && logs.is_empty() {
            host.notice("Cursor's editor has no MCP log in a layout that mcpolicy knows, so its attempts are unknown.");
        }
        Self { logs, caches: Caches::find(host, &project_folder(host, host.folder)), plugins, known }
    }

    pub fn history(&self, host: &Host, server: &Server, is_users: bool, redactor: &Redactor) -> History {
        self.history_of(host, &ids(host, server, is_users), Some(&server.name.source().path), redactor)
    }

    fn history_of(&self, host: &Host, ids: &[Id], file: Option<&Path>, redactor: &Redactor) -> History {
        History {
            is_logged: !self.logs.is_empty(),
            attempt: self.logs.attempt(host, ids, redactor, file.and_then(host::modified)),
            cache: self.caches.read(host, ids, redactor),
        }
    }

    /// The cached plugins' servers, and then those that only the latest logs or the cache give away.
    pub fn unlisted(&self, host: &Host, credentials: &Redactor) -> Vec<Unlisted> {
        let mut unlisted = Vec::new();
        for PluginServer { id, origin, server } in &self.plugins {
            let mut redactor = credentials.clone();
            server.values().for_each(|(_, value)| redactor.add_secrets_of(value));
            let history = self.history_of(host, slice::from_ref(id), None, &redactor);
            unlisted.push(Unlisted { name: server.name.clone(), origin: origin.clone(), history });
        }
        let logged = self.logs.latest().map(|log| (&log.id, &log.path));
        let mut traces: Vec<_> = logged.chain(self.caches.0.iter().map(|(id, path)| (id, path))).collect();
        traces.sort_by_key(|(id, _)| &id.0);
        traces.dedup_by_key(|(id, _)| *id);
        for (id, path) in traces.into_iter().filter(|(id, _)| !self.known.contains(id)) {
            let Some(origin) = id.origin() else { continue };
            let source = Source::new(path.clone(), credentials.name(&host.name(path)), credentials.name(&id.0));
            source.hide(Vec::new());
            let history = self.history_of(host, slice::from_ref(id), None, credentials);
            unlisted.push(Unlisted {
                name: Text::verbatim(&source, source.whole()),
                origin: origin.to_owned(),
                history,
            });
        }
        unlisted
    }
}

fn ids(host: &Host, server: &Server, is_users: bool) -> Vec<Id> {
    let name = server.name.raw();
    match plugins::local_owner(host, &server.name.source().path) {
        Some(plugin) => vec![Id::of_plugin(&plugin, name)],
        None if is_users => Id::of_user(name),
        None => Id::of_project(host.folder, name),
    }
}
