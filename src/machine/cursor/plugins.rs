//! The plugins that Cursor has downloaded. Which of them are installed, only its account knows.

use std::path::{Path, PathBuf};

use super::id::Id;
use crate::clients::{Contents, FileKind, plugin};
use crate::machine::host::{self, Host};
use crate::model::Server;
use crate::secrets;
use crate::syntax::Format;
use crate::system::join;

/// In the order in which Cursor looks for them.
const MANIFESTS: [&str; 3] = [".cursor-plugin/plugin.json", ".claude-plugin/plugin.json", "plugin.json"];

pub struct PluginServer {
    pub id: Id,
    pub origin: String,
    pub server: Server,
}

/// The name of the local plugin that this file belongs to. Those are among the user's files, unlike the cached ones.
pub fn local_owner(host: &Host, file: &Path) -> Option<String> {
    let folder = file.strip_prefix(host.in_home(".cursor/plugins/local")).ok()?.iter().next()?;
    Some(folder.to_string_lossy().into_owned())
}

pub fn cached(host: &Host) -> Vec<PluginServer> {
    let marketplaces = host.list(&host.in_home(".cursor/plugins/cache"));
    let mut servers = Vec::new();
    for (plugin, versions) in marketplaces.iter().flat_map(|(_, marketplace)| host.list(marketplace)) {
        let origin = format!("the cached plugin `{}`", secrets::masked(&plugin));
        for server in newest_complete(host, &versions).and_then(|folder| defined_in(host, &folder)).unwrap_or_default()
        {
            let id = Id::of_plugin(&plugin, server.name.raw());
            // The first to define a name wins it.
            if servers.iter().all(|other: &PluginServer| other.id != id) {
                servers.push(PluginServer { id, origin: origin.clone(), server });
            }
        }
    }
    servers
}

fn newest_complete(host: &Host, versions: &Path) -> Option<PathBuf> {
    let folders = host.list(versions).into_iter().map(|(_, folder)| folder);
    folders.filter(|folder| folder.join(".cache-complete").exists()).max_by_key(|folder| host::modified(folder))
}

fn defined_in(host: &Host, folder: &Path) -> Option<Vec<Server>> {
    let manifest_kind = FileKind::in_project(MANIFESTS[0])?;
    let (servers_kind, usual_names) = FileKind::servers_of_plugin(manifest_kind.client)?;
    let open = |file: &str| host.settings(&join(folder, file), Format::Json).root().cloned();
    let manifest = MANIFESTS.into_iter().find_map(open);
    let named = manifest.iter().flat_map(plugin::declared_in).filter_map(|it| it.text()).map(|path| path.raw());
    let files = named.filter(|path| !plugin::is_bundle(path)).chain(usual_names.iter().copied());

    let mut contents = Contents::default();
    manifest.iter().for_each(|root| (manifest_kind.spec.read)(root, &mut contents));
    files.filter_map(open).for_each(|root| (servers_kind.spec.read)(&root, &mut contents));
    contents.servers.retain(|server| !server.is_for_other_readers);
    Some(contents.servers)
}
