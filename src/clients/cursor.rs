//! Cursor: its editor, its CLI and its cloud agents. `docs/cursor.md` gives the source of each fact.

use super::schema::Shape::{Any, Object, OneOf, Text, TextMap, Texts};
use super::{
    Client, Contents, FileRole, FileSpec, Inherited, Key, Leniency, Runtime, Schema, Switch, SwitchKind, Tolerance,
    UserPath, entry,
};
use crate::model::{Approval, ApprovalSyntax, Effect, Launch, Remote, Server, Surfaces, Transport};
use crate::syntax::Node;
use crate::values::template::Form;

pub static CURSOR: Client = Client {
    id: "cursor",
    name: "Cursor",
    files: &[
        FileSpec {
            project: Some(".cursor/mcp.json"),
            user: Some(UserPath::same(".cursor/mcp.json")),
            tolerates: Tolerance {
                comments: Leniency::Untested,
                trailing_commas: Leniency::Risky,
                bom: Leniency::Untested,
            },
            read: |root, contents| contents.add_servers(&CURSOR, root.members_at("mcpServers")),
            ..FileSpec::USUAL
        },
        FileSpec {
            project: Some(".cursor/permissions.json"),
            user: Some(UserPath::same(".cursor/permissions.json")),
            role: FileRole::Permissions,
            read: read_permissions,
            ..FileSpec::USUAL
        },
        FileSpec {
            project: Some(".cursor/environment.json"),
            role: FileRole::Settings,
            is_mixed: true,
            read: read_environment,
            ..FileSpec::USUAL
        },
        FileSpec { project: Some(".cursor/cli.json"), ..CLI_FILE },
        FileSpec {
            user: Some(UserPath::same(".cursor/cli-config.json")),
            moves_to: &["CURSOR_CONFIG_DIR/cli-config.json", "XDG_CONFIG_HOME/cursor/cli-config.json"],
            is_mixed: true,
            read: |root, contents| {
                read_mode(root, contents);
                read_cli_permissions(root, contents);
            },
            ..CLI_FILE
        },
    ],
    schema: Schema {
        stdio: &[
            Key("command", Text),
            Key("args", Texts),
            Key("env", TextMap),
            Key("envFile", Text),
            Key("cwd", Text),
            Key("startupTimeoutSec", Any),
        ],
        remote: &[
            Key("url", Text),
            Key("headers", TextMap),
            Key("auth", Object { required: Some("CLIENT_ID"), keys: AUTH }),
            Key("tls", Object { required: Some("caBundle"), keys: &[Key("caBundle", Text)] }),
            Key("placement", OneOf(&["server", "client"], "\"server\" or \"client\"")),
        ],
        common: &[Key("type", Any), Key("enabledTools", Texts)],
        stdio_types: &["stdio"],
        remote_types: &["http", "sse"],
        ..Schema::USUAL
    },
    runtimes: &[EDITOR, CLI, CLOUD],
    reference_prefix: Some("${env:"),
    splits_command: true,
    finds_windows_scripts: true,
    name_limit: Some(60),
    id_prefixes: &["user-", "project-", "plugin-"],
    has_unlisted_servers: false,
    has_dashboard: true,
    ..Client::USUAL
};

const EDITOR: Runtime = Runtime {
    id: "editor",
    name: "Cursor's editor",
    surfaces: Surfaces::EDITOR,
    expands: |form| form == Form::Env || form.is_location(),
    starts_user_servers_at_home: true,
    honours_cwd: false,
    reads_env_file_by_line: true,
    adds_url_scheme: true,
    checks_type: false,
    drops_whole_file: true,
    ..Runtime::USUAL
};

const CLI: Runtime = Runtime {
    id: "cli",
    name: "Cursor's CLI",
    surfaces: Surfaces::CLI,
    project_proviso: Some("after the CLI has asked"),
    expands: |form| matches!(form, Form::Env | Form::Braced | Form::BracedWithDefault),
    inherits: Some(Inherited {
        on_unix: &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "TMPDIR"],
        on_windows: &[
            "APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PROCESSOR_ARCHITECTURE", "PROGRAMFILES",
            "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
        ],
    }),
    loads_env_file: false,
    drops_whole_file: true,
    ..Runtime::USUAL
};

const CLOUD: Runtime = Runtime {
    id: "cloud",
    name: "Cursor's cloud agents",
    surfaces: Surfaces::CLOUD,
    reads_files: false,
    project_proviso: Some("once it is added in the dashboard"),
    user_proviso: Some("once it is added in the dashboard"),
    expands: |form| matches!(form, Form::Env | Form::Braced | Form::BracedWithDefault) || form.is_location(),
    speaks_sse: false,
    reaches_private_hosts: false,
    ..Runtime::USUAL
};

const AUTH: &[Key] =
    &[Key("CLIENT_ID", Text), Key("CLIENT_SECRET", Text), Key("scopes", Texts), Key("redirectUris", Texts)];

const CLI_FILE: FileSpec = FileSpec {
    role: FileRole::CliPermissions,
    tolerates: Tolerance { comments: Leniency::Risky, trailing_commas: Leniency::Risky, bom: Leniency::Untested },
    read: read_cli_permissions,
    ..FileSpec::USUAL
};

/// The list narrows which of the dashboard's servers a cloud agent may use in this project.
fn read_environment(root: &Node, contents: &mut Contents) {
    let keeps_none = || Switch { surfaces: Surfaces::CLOUD, ..Switch::of_names(SwitchKind::KeepsOnly, None) };
    if root.get("disableAllMcpServers").is_some_and(|all| all.is(true)) {
        contents.switches.push(keeps_none());
    }
    let mut switch = keeps_none();
    for item in root.get("mcpServerAllowlist").map_or(&[][..], Node::items) {
        let (url, command) = (item.text_at("serverUrl"), item.text_at("command"));
        switch.urls.extend(url.map(|url| url.raw().to_owned()));
        switch.commands.extend(command.map(|command| command.raw().trim().to_owned()));
        contents.servers.extend(listed_server(item));
    }
    // What an empty list means is not known.
    contents.switches.extend(Some(switch).filter(|switch| !switch.is_empty()));
}

/// An item that names one server shows that the team uses it, so the policy sees it.
fn listed_server(item: &Node) -> Option<Server> {
    let exact = |key| item.text_at(key).filter(|text| !text.raw().contains('*'));
    let remote = exact("serverUrl").map(|url| Transport::Remote(Box::new(Remote::new(url, None))));
    let launch = exact("command").map(|line| Transport::Stdio(Box::new(Launch::new(line.clone(), Vec::new(), true))));
    let mut transports = remote.into_iter().chain(launch);
    let transport = transports.next()?;
    let server = entry::read(&CURSOR, item.text_at("name").unwrap_or(transport.head()), item);
    let alternatives = transports.collect();
    Some(Server { transport: Some(transport), alternatives, defects: Vec::new(), is_for_other_readers: true, ..server })
}

fn read_mode(root: &Node, contents: &mut Contents) {
    let unrestricted = root.text_at("approvalMode").filter(|mode| **mode == *"unrestricted");
    contents.approvals.extend(unrestricted.map(Approval::everything));
}

fn read_permissions(root: &Node, contents: &mut Contents) {
    read_mode(root, contents);
    let entries = root.texts_at("mcpAllowlist");
    contents.approvals.extend(entries.map(|entry| Approval::written(entry, ApprovalSyntax::Colon, Effect::Allow)));
}

fn read_cli_permissions(root: &Node, contents: &mut Contents) {
    for (key, effect) in [("allow", Effect::Allow), ("deny", Effect::Deny)] {
        let entries = root.get("permissions").into_iter().flat_map(|permissions| permissions.texts_at(key));
        let meant_for_mcp = entries.filter(|entry| {
            let entry = entry.raw().trim();
            entry.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("mcp"))
                || (entry.contains(':') && !entry.contains('('))
        });
        contents.approvals.extend(meant_for_mcp.map(|entry| Approval::written(entry, ApprovalSyntax::Token, effect)));
    }
}
