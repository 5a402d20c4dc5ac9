mod misplaced;

use crate::base::prose;
use crate::clients::{CLIENTS, Client};
use crate::lint::cure::{self, Start};
use crate::lint::{Rule, Safety, ServerContext, Sink};
use crate::model::{Severity, Transport, turns_off};
use crate::syntax::{Format, Member, edit};

pub const RULE: Rule = rule!("ignored-key").on_server(check);

/// Other clients' names for the keys of an entry.
const SYNONYMS: &[(&str, &str)] = &[
    ("environment", "env"),
    ("envs", "env"),
    ("envVars", "env"),
    ("env", "environment"),
    ("arguments", "args"),
    ("arg", "args"),
    ("params", "args"),
    ("workingDirectory", "cwd"),
    ("working_directory", "cwd"),
    ("workingDir", "cwd"),
    ("http_headers", "headers"),
    ("httpHeaders", "headers"),
    ("requestHeaders", "headers"),
    ("headers", "http_headers"),
    ("includeTools", "enabledTools"),
    ("enabledTools", "includeTools"),
    ("allowedTools", "includeTools"),
    ("allowedTools", "enabledTools"),
    ("disabledTools", "excludeTools"),
];

fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, client) = (cx.server, cx.client);
    let Some(transport) = &server.transport else { return };
    let (own, other) = match transport {
        Transport::Stdio(_) => (client.schema.stdio, client.schema.remote),
        Transport::Remote(_) => (client.schema.remote, client.schema.stdio),
    };
    let mut misfits = Vec::new();
    for member in server.entry.members().iter().filter(|member| !member.value.is_blank()) {
        let key = member.key.raw();
        if own.iter().chain(client.schema.common).any(|known| known.0 == key) {
            continue;
        } else if other.iter().any(|known| known.0 == key) {
            misfits.push(member);
        } else {
            unknown_key(cx, out, member);
        }
    }
    if server.defects.is_empty() {
        other_transport(cx, out, transport, &misfits);
    }
    misplaced::check(cx, out);
    let ignores_cwd_on = client.surfaces_where(|runtime| !runtime.honours_cwd);
    let cwd = server.entry.member("cwd").filter(|_| server.cwd.is_some() && !ignores_cwd_on.is_empty());
    if let Some(cwd) = cwd {
        let severity = if cx.project.is_users() { Severity::Warning } else { Severity::Note };
        out.report(severity, &cwd.key, format!("{} reportedly ignores `cwd`", cx.client.who(ignores_cwd_on)))
            .breaks(ignores_cwd_on)
            .help("Pass the folder as an argument instead, if the server takes one.");
    }
}

fn other_transport(cx: &ServerContext, out: &mut Sink, transport: &Transport, misfits: &[&Member]) {
    let has = |key: &str| misfits.iter().any(|member| member.key == *key);
    let (kind, help) = match transport {
        _ if has("command") || has("url") => ("both `command` and `url`", "Keep one of the two, with its own keys."),
        Transport::Remote(_) => {
            ("a URL", "No process is started to receive these. Send credentials in headers, and delete the rest.")
        }
        Transport::Stdio(_) => ("a command", "These are for servers with a URL. Pass the values in `env` or `args`."),
    };
    let keys = || prose::quoted(misfits.iter().map(|member| &member.key), 4);
    let places = misfits.iter().map(|member| (&member.key, "ignored"));
    if let Some(finding) = out
        .each(Severity::Warning, places, |_| format!("{} ignores {} in an entry with {kind}", cx.client.name, keys()))
    {
        finding.help(help);
    }
}

fn unknown_key(cx: &ServerContext, out: &mut Sink, member: &Member) {
    let (Member { key, value }, client) = (member, cx.client);
    let synonym = SYNONYMS.iter().find(|(other, own)| *key == **other && client.schema.knows(own)).map(|(_, own)| *own);
    let meant = synonym.or_else(|| prose::nearest(key.raw(), client.schema.keys()));
    let meant = meant.filter(|meant| {
        cx.server.entry.get(meant).is_none() && !(*meant == "enabledTools" && key.raw().starts_with("dis"))
    });
    let turns_off = turns_off(member);
    let (severity, effect, help) = match key.raw() {
        _ if turns_off && client.schema.knows("enabled") => {
            (Severity::Warning, ": the server still starts", "Write `enabled = false`.".to_owned())
        }
        _ if turns_off && client.schema.knows("disabled") => {
            (Severity::Warning, ": the server still starts", "Write `\"disabled\": true`.".to_owned())
        }
        _ if turns_off => (
            Severity::Warning,
            ": the server still starts",
            "Delete the entry, or turn the server off in the client's own settings.".to_owned(),
        ),
        "disabled" | "enabled" => return,
        _ if let Some(meant) = meant => (Severity::Warning, "", format!("Did you mean `{meant}`?")),
        "autoApprove" | "alwaysAllow" | "autoApproved" | "trust" if !value.is(false) => (
            Severity::Warning,
            ": the tools still ask first",
            "Delete it, and list the tools in the client's permissions file.".to_owned(),
        ),
        "disabledTools" | "excludeTools" | "disabled_tools" => (
            Severity::Warning,
            ": the tools stay available",
            "Delete it, and turn the tools off in the client's own settings.".to_owned(),
        ),
        "envFile" | "env_file" if cure::env_file::is_needed(cx) && cx.server.launch().is_some() => {
            let finding = out.warning(key, format!("{} ignores `{key}`", client.name));
            return cure::prescribe(cx, Start::needed(cx), finding);
        }
        "envFile" | "env_file" => (Severity::Warning, "", "Delete it: the server gets nothing from it.".to_owned()),
        "args" => (Severity::Warning, "", "Put the arguments in the `command` list, after the program.".to_owned()),
        "cwd" => (Severity::Note, "", "Pass the folder as an argument instead, if the server takes one.".to_owned()),
        "timeout" if let Some(own) = client.schema.keys().find(|own| own.to_lowercase().contains("timeout")) => {
            (Severity::Note, "", format!("Its own key for a time limit is `{own}`."))
        }
        "timeout" => (Severity::Note, "", "Delete it.".to_owned()),
        "transport" | "transportType" if client.schema.knows("type") => {
            (Severity::Note, "", "The key for this is `type`.".to_owned())
        }
        "requestInit" | "options" | "config" | "settings" if let Some(inner) = misplaced::wrapped_key(cx, member) => {
            (Severity::Warning, "", format!("Move `{inner}` out of it."))
        }
        _ if let Some(help) = misplaced::setting(cx, member) => (Severity::Warning, "", help),
        _ if let Some(other) = owner_of(key.raw()) => {
            (Severity::Note, "", format!("Delete it. It is a key of another client, such as {}.", other.name))
        }
        _ => return,
    };
    let finding = out.report(severity, key, format!("{} ignores `{key}`{effect}", client.name)).help(help);
    if let Some(meant) = meant.filter(|_| !turns_off && cx.file.kind.spec.format == Format::Json) {
        finding.fix(Safety::Unsafe, edit::replace(key, meant));
    }
}

/// A client for which the key does something.
fn owner_of(key: &str) -> Option<&'static Client> {
    let is_remark = matches!(key, "version" | "gallery" | "description" | "name" | "tools" | "trust");
    CLIENTS.iter().copied().find(|client| !is_remark && client.schema.knows(key))
}
