//! Follows manifests and marketplaces to the files that hold a plugin's servers.

use std::path::{Path, PathBuf};

use super::site::{Found, Site};
use crate::base::encoding::decode;
use crate::clients::plugin::{self, AGENT_PLUGIN, BARE_MANIFEST, PluginPart};
use crate::clients::{Client, FileKind};
use crate::syntax::{self, Format, Node, Source};
use crate::system::join;

/// In the `$schema` of each file of an Agent Plugin.
const AGENT_PLUGINS_HOST: &str = "agent-plugins.org";

/// A folder that a manifest or a marketplace says is a plugin.
#[derive(Clone)]
pub(super) struct Plugin {
    pub folder: PathBuf,
    format: FileKind,
    named_files: Vec<PathBuf>,
    /// The manifest says where its servers are.
    declares_servers: bool,
}

impl Plugin {
    fn new(folder: PathBuf, format: FileKind, manifest: Option<&Node>) -> Self {
        let declared = manifest.map_or(&[][..], plugin::declared_in);
        let paths = declared.iter().filter_map(Node::text).filter(|path| !plugin::is_bundle(path.raw()));
        let named_files = paths.map(|path| join(&folder, path.raw())).collect();
        Self { folder, format, named_files, declares_servers: !declared.is_empty() }
    }
}

/// Gives a plugin's files their kind, where the site is one. `listed` is what marketplaces above say of its folder.
/// Returns the other folders that its own marketplaces list.
pub(super) fn resolve<'p>(site: &mut Site, listed: impl Iterator<Item = &'p Plugin>) -> Vec<Plugin> {
    let mut plugins: Vec<_> = listed.cloned().collect();
    for found in std::mem::take(&mut site.files) {
        if found.kind.spec.plugin.is_none() || read_manifest(site, &found, &mut plugins) {
            site.files.push(found);
        } else {
            site.passed_over.push(found.path);
        }
    }

    let (mut here, elsewhere): (Vec<_>, Vec<_>) = plugins.into_iter().partition(|plugin| plugin.folder == site.root);
    here.sort_by_key(|plugin| plugin.format.plugin_rank());
    // A repository's root is also a project. Its `.mcp.json` is the project's where the plugin has its servers elsewhere.
    let is_root = site.root == site.tree.root && site.tree.is_repository;
    for plugin in &here {
        plugin.named_files.iter().for_each(|path| adopt(site, path, plugin.format.client));
    }
    for plugin in &here {
        let Some((_, usual_names)) = FileKind::servers_of_plugin(plugin.format.client) else { continue };
        let is_usual = |found: &&Found| {
            let name = found.path.strip_prefix(&site.root).unwrap_or(&found.path).as_os_str();
            usual_names.iter().any(|usual| name.eq_ignore_ascii_case(usual))
                && (found.kind.is_unclaimed() || !(is_root && plugin.declares_servers))
        };
        let usual: Vec<_> = site.files.iter().filter(is_usual).map(|found| found.path.clone()).collect();
        usual.iter().for_each(|path| adopt(site, path, plugin.format.client));
    }
    elsewhere
}

/// Returns whether the file is still worth a rule's attention.
fn read_manifest(site: &Site, found: &Found, plugins: &mut Vec<Plugin>) -> bool {
    // The error is reported when the site's files are read.
    let Ok(bytes) = site.read(found) else { return true };
    let root = syntax::parse(&Source::detached(&decode(&bytes).0), Format::Json).root;
    let is_bare = found.path == site.root.join(BARE_MANIFEST);
    match (found.kind.spec.plugin, &root) {
        (Some(PluginPart::Marketplace), Some(root)) => {
            let base = root.get("metadata").and_then(|metadata| metadata.text_at("pluginRoot"));
            for entry in plugin::manifests_in(root).skip(1) {
                let Some(source) = plugin::local_source(entry) else { continue };
                let base = base.filter(|_| !source.raw().starts_with('.')).map_or("", |base| base.raw());
                plugins.push(Plugin::new(join(&join(&site.root, base), source.raw()), found.kind, Some(entry)));
            }
        }
        (Some(PluginPart::Marketplace), None) => {}
        (_, Some(root)) if is_bare && is_agent_plugin(root) => {
            let format = FileKind::servers_of_plugin(&AGENT_PLUGIN).map_or(found.kind, |(kind, _)| kind);
            plugins.push(Plugin::new(site.root.clone(), format, None));
        }
        (_, root) if is_bare && !root.as_ref().is_some_and(|root| is_for_agents(site, root)) => {}
        (_, root) => plugins.push(Plugin::new(site.root.clone(), found.kind, root.as_ref())),
    }
    found.may_matter(&bytes)
}

fn is_agent_plugin(manifest: &Node) -> bool {
    manifest.text_at("$schema").is_some_and(|schema| schema.raw().contains(AGENT_PLUGINS_HOST))
}

/// Other programs' manifests have an `id`, or lie at a repository's root beside a project's own `.mcp.json`.
fn is_for_agents(site: &Site, manifest: &Node) -> bool {
    !plugin::declared_in(manifest).is_empty()
        || (manifest.get("name").is_some() && manifest.get("id").is_none() && site.root != site.tree.root)
}

/// Makes the file at `path` this format's, unless an earlier format has it or it is a project's file in a client's folder.
fn adopt(site: &mut Site, path: &Path, format: &'static Client) {
    let Some((kind, _)) = FileKind::servers_of_plugin(format) else { return };
    match site.files.iter_mut().find(|found| found.path == path) {
        Some(found) if found.kind.spec.plugin.is_some() => {}
        Some(found) if found.kind.is_stray() || path.parent() == Some(&site.root) => found.kind = kind,
        Some(_) => {}
        None if site.tree.exists(path) => site.files.push(Found { path: path.to_owned(), kind, is_plain: false }),
        None => {}
    }
}
