use crate::analysis::Project;
use crate::clients::{CURSOR, FileRole};
use crate::lint::{Category, Rule, Sink};

pub const RULE: Rule = rule!("required-server-missing").on_project(check).category(Category::Policy);

fn check(project: &Project, out: &mut Sink) {
    let file = project.files().iter().filter(|file| {
        matches!(file.role(), FileRole::Servers(_)) && (!file.kind.spec.is_mixed || !file.servers.is_empty())
    });
    let file = file.min_by_key(|file| file.client() != &CURSOR);
    // A repository with no configuration at all lacks the server too.
    let is_bare_root = project.surroundings.tree_has_no_servers && project.site.root == project.site.tree.root;
    if project.is_users() || (file.is_none() && !is_bare_root) {
        return;
    }
    for policy in project.policies.iter() {
        // Where there is a file for Cursor, that is the one that must have it.
        let is_defined = |name: &str| {
            let is_candidate = |other: &crate::analysis::ConfigFile| {
                file.is_some_and(|file| file.client() != &CURSOR || other.client() == file.client())
            };
            project.servers().any(|(other, server)| {
                is_candidate(other) && server.name == *name && server.defects.is_empty() && !server.is_off
            })
        };
        for name in policy.require.iter().filter(|name| !is_defined(name.raw())) {
            let finding = match file {
                Some(file) => {
                    let FileRole::Servers(key) = file.role() else { continue };
                    let at = file
                        .document
                        .root()
                        .and_then(|root| root.member(key))
                        .map_or_else(|| file.document.start(), |servers| servers.key.location());
                    out.error(at, format!("the policy requires a server named `{name}`"))
                        .see(name, "required here")
                        .help("Add it to this file.")
                }
                None => out
                    .error(
                        name,
                        format!(
                            "the policy requires a server named `{name}`, and `{}` defines none",
                            project.site.tree.name()
                        ),
                    )
                    .help("Add it to .cursor/mcp.json."),
            };
            finding.about(name).rests_on(name.raw()).demanded_by = Some(policy.authority);
        }
    }
}
