use std::path::Path;

use crate::analysis::{ConfigFile, Project};
use crate::clients::{FileKind, FileRole};
use crate::lint::{Category, Finding, Rule, Sink};
use crate::model::Server;
use crate::syntax::Text;

pub const RULE: Rule = rule!("required-server-missing").on_project(check).category(Category::Policy);

fn check(project: &Project, out: &mut Sink) {
    if project.is_users() || project.policies.iter().all(|policy| policy.require.is_empty()) {
        return;
    }
    let files = first_file_of_each_client(project);
    // A repository with no configuration at all lacks the server too.
    let is_bare_root = project.surroundings.tree_has_no_servers && project.site.root == project.site.tree.root;
    for policy in project.policies.iter() {
        for name in &policy.require {
            let demand = |finding: &mut Finding| {
                finding.about(name).rests_on(name.raw()).demanded_by = Some(policy.authority);
            };
            for file in files.iter().filter(|file| !client_has(project, file, name)) {
                demand(report(out, file, name));
            }
            if files.is_empty() && is_bare_root && !root_plugin_has(project, name) {
                let repository = project.site.tree.name();
                let message = format!("the policy requires a server named `{name}`, and `{repository}` defines none");
                demand(out.error(name, message).help("Add it to .cursor/mcp.json."));
            }
        }
    }
}

/// A file of other settings configures a client only if it has servers. Someone's ignored file configures nothing for
/// the team, unless it is all that there is.
fn first_file_of_each_client(project: &Project) -> Vec<&ConfigFile> {
    let configures =
        |file: &&ConfigFile| file.kind.configures_client() && (!file.kind.spec.is_mixed || !file.servers.is_empty());
    let mut files: Vec<_> = project.files().iter().filter(configures).collect();
    if files.len() > 1 && files.iter().any(|file| project.shares(file)) {
        files.retain(|file| project.shares(file));
    }
    files.sort_by_key(|file| (file.client().id, !file.kind.spec.is_modelled));
    files.dedup_by_key(|file| file.client().id);
    files
}

/// Whether the client of `file` has a working entry of this name in any of the project's files.
fn client_has(project: &Project, file: &ConfigFile, name: &Text) -> bool {
    let files = project.files().iter().filter(|it| it.client().id == file.client().id && it.kind.configures_client());
    let works = |file: &ConfigFile, server: &Server| match file.kind.spec.is_modelled {
        true => server.defects.is_empty() && !server.is_off,
        false => !server.is_marked_off(),
    };
    let mut servers = files.flat_map(|file| file.servers.iter().map(move |server| (file, server)));
    servers.any(|(file, server)| server.name == *name.raw() && works(file, server))
}

/// A plugin that is a whole repository keeps its servers in a file that is the project's too.
fn root_plugin_has(project: &Project, name: &Text) -> bool {
    let is_projects = |file: &ConfigFile| {
        let path = project.site.tree.relative(&file.source().path).and_then(Path::to_str);
        path.and_then(FileKind::in_project).is_some_and(FileKind::configures_client)
    };
    project.servers().any(|(file, server)| server.name == *name.raw() && is_projects(file))
}

fn report<'o>(out: &'o mut Sink, file: &ConfigFile, name: &Text) -> &'o mut Finding {
    let servers = match (file.role(), file.document.root()) {
        (FileRole::Servers(key), Some(root)) => root.member(key),
        _ => None,
    };
    let at = servers.map_or_else(|| file.document.start(), |servers| servers.key.location());
    out.error(at, format!("the policy requires a server named `{name}`, and {} has none", file.client().name))
        .see(name, "required here")
        .help("Add it to this file.")
}
