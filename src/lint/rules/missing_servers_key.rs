use crate::base::prose;
use crate::clients::plugin::PluginPart;
use crate::clients::{FileRole, looks_like_server};
use crate::lint::{FileContext, Rule, Safety, Sink};
use crate::model::Severity;
use crate::syntax::{Member, Node, edit};

pub const RULE: Rule = rule!("missing-servers-key").on_file(check).uncovers_entries();

const OTHER_CLIENTS_KEYS: [&str; 4] = ["mcpServers", "servers", "mcp_servers", "context_servers"];

fn check(cx: &FileContext, out: &mut Sink) {
    let FileRole::Servers(key) = cx.file.role() else { return };
    // A manifest's `mcpServers` may also name files.
    if matches!(cx.file.kind.spec.plugin, Some(PluginPart::Manifest | PluginPart::Marketplace)) {
        return;
    }
    let (client, is_mixed) = (cx.client.name, cx.file.kind.spec.is_mixed);
    let shape = format!("Give it the shape {{ \"{key}\": {{ \"name\": {{ \"command\": \"...\" }} }} }}.");
    let Some(root) = cx.file.document.root().filter(|root| !root.is_blank()) else {
        if !is_mixed {
            out.note(cx.file.document.start(), "this file is empty, and defines no servers").help(shape).about("");
        }
        return;
    };
    let servers = root.member(key);
    if let Some(wrong) = servers.filter(|servers| !servers.value.is_object()) {
        let severity = if wrong.value.is_blank() { Severity::Warning } else { Severity::Error };
        out.report(severity, &wrong.key, format!("`{key}` is {}, so {client} loads no servers", wrong.value.kind()))
            .help(shape);
        return;
    }
    if servers.is_none() && !is_mixed && (!root.is_object() || looks_like_server(root)) {
        out.error(
            cx.file.document.start(),
            format!("this file has no `{key}` object, so {client} loads nothing from it"),
        )
        .help(shape)
        .about("");
        return;
    }
    let is_loaded =
        |member: &Member| cx.file.server_at(member.value.at.span).is_some_and(|server| !server.is_for_other_readers);
    let misfiled: Vec<_> = root
        .members()
        .iter()
        .filter(|member| member.key != *key && !is_loaded(member) && holds_servers(member, is_mixed))
        .collect();
    if misfiled.is_empty() && servers.is_none() && !is_mixed && cx.file.servers.is_empty() {
        out.note(cx.file.document.start(), format!("this file has no `{key}`, and defines no servers"))
            .help(shape)
            .about("");
        return;
    }
    let has_other_reader = cx.file.servers.iter().any(|server| server.is_for_other_readers) && key == "mcpServers";
    let severity = if has_other_reader || servers.is_some() { Severity::Warning } else { Severity::Error };
    let places = misfiled.iter().map(|member| (&member.key, "not read"));
    let Some(finding) =
        out.each(severity, places, |_| format!("{client} reads servers only under `{key}`, and does not load these"))
    else {
        return;
    };
    match misfiled[..] {
        [only]
            if servers.is_none()
                && only.value.members().iter().all(|member| looks_like_server(&member.value))
                && only.value.is_object() =>
        {
            // Servers that never ran would start. TOML repeats the key in each table's header.
            finding.help(format!("Rename `{}` to `{key}`.", only.key));
            finding.fix(Safety::Unsafe, edit::replace(&only.key, key).filter(|_| !is_mixed));
        }
        _ if servers.is_some() => finding.help = format!("Move the servers inside `{key}`."),
        _ => finding.help = shape,
    }
}

/// Among unrelated settings, only a key that another client uses for servers is suspect.
fn holds_servers(member: &Member, is_mixed: bool) -> bool {
    fn any_within(node: &Node, depth: usize) -> bool {
        let mut children = node.members().iter().map(|member| &member.value).chain(node.items());
        looks_like_server(node) || (depth > 0 && children.any(|child| any_within(child, depth - 1)))
    }
    let is_suspect =
        !is_mixed || member.key == *"mcp" || prose::nearest(member.key.raw(), OTHER_CLIENTS_KEYS).is_some();
    is_suspect && member.key != *"inputs" && any_within(&member.value, 2)
}
