//! Claude Code. VS Code, Copilot's CLI and Visual Studio read its `.mcp.json` too.

use super::schema::Shape::{Any, Is, Object, Text, TextMap, Texts};
use super::schema::{self, COUNT, FLAG};
use super::{
    Client, Contents, FileRole, FileSpec, Key, Leniency, Runtime, Schema, Switch, SwitchKind, Tolerance, UserPath,
    entry,
};
use crate::model::{Approval, ApprovalSyntax, Effect, Server, Setting};
use crate::syntax::Node;
use crate::values::template::Form;

pub static CLAUDE: Client = Client {
    id: "claude",
    name: "Claude Code",
    files: &[
        FileSpec { project: Some(".mcp.json"), tolerates: STRICT, read: read_project, ..FileSpec::USUAL },
        FileSpec {
            user: Some(UserPath::same(".claude.json")),
            moves_to: &["CLAUDE_CONFIG_DIR/.claude.json"],
            is_mixed: true,
            is_vital: true,
            tolerates: STRICT,
            read: read_user,
            ..FileSpec::USUAL
        },
        FileSpec {
            project: Some(".claude/settings.json"),
            user: Some(UserPath::same(".claude/settings.json")),
            moves_to: &["CLAUDE_CONFIG_DIR/settings.json"],
            ..SETTINGS
        },
        FileSpec { project: Some(".claude/settings.local.json"), ..SETTINGS },
        FileSpec {
            project: Some(".claude/mcp.json"),
            user: Some(UserPath::same(".claude/mcp.json")),
            ..FileSpec::STRAY
        },
        FileSpec {
            project: Some(".claude/.mcp.json"),
            user: Some(UserPath::same(".claude/.mcp.json")),
            ..FileSpec::STRAY
        },
    ],
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", Texts), Key("env", TextMap)],
        remote: &[
            Key("url", Text),
            Key("headers", TextMap),
            Key("headersHelper", Text),
            Key("oauth", Object { required: None, keys: OAUTH }),
        ],
        common: &[Key("type", Any), Key("timeout", COUNT), Key("alwaysLoad", FLAG)],
        stdio_types: &["stdio"],
        remote_types: &["http", "streamable-http", "sse", "ws"],
        helper_keys: &["headersHelper"],
        url_schemes: &["ws", "wss"],
        url_needs_type: true,
        refuses_name: |name| matches!(name, "workspace" | "computer-use").then_some("keeps this name for itself"),
        ..Schema::USUAL
    },
    runtimes: &[Runtime {
        id: "claude",
        name: "Claude Code",
        expands: |form| matches!(form, Form::Braced | Form::BracedWithDefault),
        ..Runtime::USUAL
    }],
    ..Client::USUAL
};

const OAUTH: &[Key] = &[
    Key("clientId", Text),
    Key("callbackPort", COUNT),
    Key("scopes", Is(schema::is_filled_text, "one string of scopes")),
];

const STRICT: Tolerance = Tolerance { bom: Leniency::Accepted, ..Tolerance::NONE };
const SETTINGS: FileSpec =
    FileSpec { role: FileRole::Settings, is_mixed: true, tolerates: STRICT, read: read_settings, ..FileSpec::USUAL };

fn read_project(root: &Node, contents: &mut Contents) {
    contents.add_servers(&CLAUDE, root.members_at("mcpServers"));
    contents.add_for_other_readers(&CLAUDE, root.members_at("servers"));
    if root.get("mcpServers").is_none() {
        contents.add_for_other_readers(&CLAUDE, root.members());
    }
}

fn read_user(root: &Node, contents: &mut Contents) {
    contents.add_servers(&CLAUDE, root.members_at("mcpServers"));
    for project in root.members_at("projects") {
        for member in project.value.members_at("mcpServers") {
            let server = entry::read(&CLAUDE, &member.key, &member.value);
            contents.servers.push(Server { only_in: Some(project.key.clone()), ..server });
        }
        let all = Switch::of_names(SwitchKind::TurnsOff, project.value.texts_at("disabledMcpServers"));
        let switches = [all, disabled_in_project(&project.value)].into_iter().filter(|switch| !switch.is_empty());
        contents.switches.extend(switches.map(|switch| Switch { only_in: Some(project.key.clone()), ..switch }));
    }
}

fn read_settings(root: &Node, contents: &mut Contents) {
    read_switches(root, contents);
    for member in root.members_at("env") {
        contents.shared_env.extend(member.value.scalar().map(|value| Setting { name: member.key.clone(), value }));
    }
    let mode = root.get("permissions").and_then(|permissions| permissions.text_at("defaultMode"));
    contents.approvals.extend(mode.filter(|mode| **mode == *"bypassPermissions").map(Approval::everything));
    for (key, effect) in [("allow", Effect::Allow), ("deny", Effect::Deny)] {
        let entries = root.get("permissions").into_iter().flat_map(|permissions| permissions.texts_at(key));
        for entry in entries.filter(|entry| entry.raw().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("mcp")))
        {
            let mut approval = Approval::written(entry, ApprovalSyntax::Underscores, effect);
            // Only a deny rule may have a wildcard for the server.
            approval.tools.take_if(|tools| effect == Effect::Allow && tools.server.literal().is_none());
            contents.approvals.push(approval);
        }
    }
}

fn disabled_in_project(settings: &Node) -> Switch {
    Switch::of_names(SwitchKind::TurnsOffInProject, settings.texts_at("disabledMcpjsonServers"))
}

fn read_switches(root: &Node, contents: &mut Contents) {
    contents.switches.push(disabled_in_project(root));
    for (key, kind) in [("deniedMcpServers", SwitchKind::TurnsOff), ("allowedMcpServers", SwitchKind::KeepsOnlyPooled)]
    {
        let Some(list) = root.get(key).filter(|list| list.is_array()) else { continue };
        let mut switch = Switch::of_names(kind, list.items().iter().filter_map(|item| item.text_at("serverName")));
        for item in list.items() {
            let words: Vec<_> = item.texts_at("serverCommand").map(|word| word.raw()).collect();
            switch.commands.extend((!words.is_empty()).then(|| words.join(" ")));
            switch.urls.extend(item.text_at("serverUrl").map(|url| url.raw().to_owned()));
        }
        contents.switches.push(switch);
    }
}
