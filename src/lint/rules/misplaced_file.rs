use crate::analysis::Project;
use crate::analysis::discovery::POLICY_FILE;
use crate::base::prose;
use crate::clients::{FileKind, FileRole, UserPath};
use crate::lint::{FileContext, Rule, Sink};
use crate::model::Severity;
use crate::syntax::{Member, Node};
use crate::values::path;

pub const RULE: Rule = rule!("misplaced-file").on_file(check_servers).for_any_client().on_project(check_policies);

/// A file with one of these in its name is meant to be copied, not read.
const TEMPLATE_WORDS: [&str; 6] = ["example", "sample", "template", "schema", "backup", "dist"];

/// Where VS Code once kept servers, and where guides wrongly say that it does.
const IN_VSCODE_SETTINGS: [&str; 5] =
    ["mcp", "mcp.servers", "mcpServers", "chat.mcp.servers", "github.copilot.chat.mcp.servers"];

fn check_servers(cx: &FileContext, out: &mut Sink) {
    check_replaced(cx, out);
    if matches!(cx.file.role(), FileRole::Servers(_)) || cx.file.kind.is_unclaimed() {
        return;
    }
    let keys = if cx.file.kind.spec.is_modelled { &["mcpServers"][..] } else { &IN_VSCODE_SETTINGS };
    let servers = cx.file.document.root().and_then(|root| keys.iter().find_map(|key| root.member(key)));
    let Some(servers) = servers else { return };
    let entries = servers.value.get("servers").filter(|_| servers.key == *"mcp").unwrap_or(&servers.value);
    if entries.is_blank() {
        return;
    }
    let name = path::file_name(&cx.file.source().name).to_lowercase();
    if name.split(['.', '-', '_']).any(|word| TEMPLATE_WORDS.contains(&word)) {
        return;
    }
    let holds_servers = |kind: &FileKind| kind.client.id == cx.client.id && kind.configures_client();
    let right = FileKind::all().filter(holds_servers).find_map(|kind| right_place(cx, kind)).unwrap_or_default();
    let names = prose::quoted(entries.members().iter().map(|member| &member.key), 8);
    let (fault, label) = match cx.file.kind.spec.is_modelled {
        true => ("does not read servers from this file", "never loaded"),
        false => ("does not keep servers in this file", "may not load"),
    };
    out.warning(&servers.key, format!("{} {fault}", cx.client.name))
        .label(if names.is_empty() { names } else { format!("{label}: {names}") })
        .help(format!(
            "Move them to {}{right}, or delete them here if it has them already.",
            if cx.project.is_users() { "~/" } else { "" }
        ));
}

/// Servers are lost when the client reads another file instead, and that one lacks them.
fn check_replaced(cx: &FileContext, out: &mut Sink) {
    let Some(other) = cx.file.kind.spec.yields_to else { return };
    let Some(preferred) = cx.project.locate(other).and_then(|path| cx.project.file_at(&path)) else { return };
    let kept: foldhash::HashSet<_> = preferred.servers.iter().map(|server| server.name.raw()).collect();
    let lost = cx.file.servers.iter().filter(|server| !kept.contains(server.name.raw()));
    let message = |_| format!("{} does not read this file, because `{other}` exists", cx.client.name);
    if let Some(finding) = out.each(Severity::Warning, lost.map(|server| (&server.name, "never loaded")), message) {
        finding.help(format!("Move these servers to {other}."));
    }
}

fn right_place(cx: &FileContext, kind: FileKind) -> Option<&'static str> {
    if cx.project.is_users() { kind.spec.user.map(UserPath::here) } else { kind.spec.project }
}

fn check_policies(project: &Project, out: &mut Sink) {
    for document in project.stray_policies() {
        let path = &document.source.path;
        let is_nested = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(POLICY_FILE));
        let ours = document.root().and_then(|root| root.members().iter().find(|section| is_ours(section)));
        if project.policies.iter().any(|policy| policy.source.path == *path) || (ours.is_none() && !is_nested) {
            continue;
        }
        let at = ours.map_or_else(|| document.start(), |section| section.key.location());
        let help = match &project.policies.repository {
            Some(policy) => {
                format!("Only {} applies here. Move these lines there, narrowed by `paths`.", policy.source.name)
            }
            None => format!("Save it as {POLICY_FILE} at the repository's root, or pass it with `--policy`."),
        };
        out.warning(at, "this policy is not in use").help(help).about("");
    }
}

fn is_ours(section: &Member) -> bool {
    let has_any = |table: &Node, keys: &[&str]| keys.iter().any(|key| table.get(key).is_some());
    let is_rule = |name: &str| Rule::named(name).is_some();
    let value = &section.value;
    match section.key.raw() {
        "allow" | "deny" => value.items().iter().any(|entry| has_any(entry, &["command", "url", "package"])),
        "targets" => has_any(value, &["surfaces", "systems", "clients"]),
        "servers" => has_any(value, &["require"]),
        "approvals" => value.texts_at("deny").any(|pattern| pattern.raw().contains(':')),
        "rules" => value.members().iter().any(|member| is_rule(member.key.raw())),
        "exceptions" => value.items().iter().filter_map(|entry| entry.text_at("rule")).any(|rule| is_rule(rule.raw())),
        _ => false,
    }
}
