//! The servers of the plugins on this machine. Which cached ones are installed, only Cursor's account knows.

use std::path::{Path, PathBuf};

use super::id::Id;
use crate::clients::looks_like_server;
use crate::machine::host::{self, Host};
use crate::syntax::{Format, Member, Node};
use crate::{secrets, system};

const MANIFESTS: [&str; 3] = [".cursor-plugin/plugin.json", ".claude-plugin/plugin.json", "plugin.json"];
const SERVER_FILES: [&str; 2] = [".mcp.json", "mcp.json"];

pub struct PluginServer {
    pub id: Id,
    pub origin: String,
    pub server: Member,
}

pub fn servers(host: &Host) -> Vec<PluginServer> {
    let local = host.list(&host.in_home(".cursor/plugins/local")).into_iter().map(|(name, path)| ("local", name, path));
    let marketplaces = host.list(&host.in_home(".cursor/plugins/cache"));
    let cached = marketplaces.iter().flat_map(|(_, marketplace)| host.list(marketplace));
    let cached = cached.filter_map(|(name, versions)| Some(("cached", name, newest_complete(host, &versions)?)));
    let mut servers = Vec::new();
    for (kind, plugin, folder) in local.chain(cached) {
        let origin = format!("the {kind} plugin `{}`", secrets::masked(&plugin));
        for server in defined_in(host, &folder) {
            servers.push(PluginServer { id: Id::of_plugin(&plugin, server.key.raw()), origin: origin.clone(), server });
        }
    }
    servers
}

fn newest_complete(host: &Host, versions: &Path) -> Option<PathBuf> {
    let folders = host.list(versions).into_iter().map(|(_, folder)| folder);
    folders.filter(|folder| folder.join(".cache-complete").exists()).max_by_key(|folder| host::modified(folder))
}

/// The first to define a name wins it.
fn defined_in(host: &Host, folder: &Path) -> Vec<Member> {
    let read = |file: &str| host.settings(&system::join(folder, file), Format::Json).root().cloned();
    let declared = MANIFESTS.into_iter().find_map(read).and_then(|manifest| manifest.get("mcpServers").cloned());
    let declared = declared.iter().flat_map(|it| if it.is_array() { it.items() } else { std::slice::from_ref(it) });
    let declared = declared.filter_map(|it: &Node| it.text().map_or(Some(it.clone()), |file| read(file.raw())));
    let mut servers = Vec::<Member>::new();
    for root in declared.chain(SERVER_FILES.into_iter().filter_map(read)) {
        for member in root.get("mcpServers").unwrap_or(&root).members() {
            if looks_like_server(&member.value) && !servers.iter().any(|it| it.key == *member.key.raw()) {
                servers.push(member.clone());
            }
        }
    }
    servers
}
