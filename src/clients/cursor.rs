//! Cursor: its editor, its CLI and its cloud agents. `docs/cursor.md` gives the source of each fact.

use super::schema::Shape::{Any, Object, OneOf, Text, TextMap, Texts};
use super::{Client, Contents, EVERYWHERE, FileSpec, Key, Leniency, NOWHERE, Role, Schema, Tolerance};
use crate::model::{Approval, ApprovalSyntax, Effect, Surfaces};
use crate::syntax::Node;
use crate::values::template::Form;

pub static CURSOR: Client = Client {
    id: "cursor",
    name: "Cursor",
    files: &[
        FileSpec {
            project: Some(".cursor/mcp.json"),
            user: Some(".cursor/mcp.json"),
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
            user: Some(".cursor/permissions.json"),
            role: Role::Permissions,
            read: read_permissions,
            ..FileSpec::USUAL
        },
        FileSpec { project: Some(".cursor/cli.json"), ..CLI_FILE },
        FileSpec {
            user: Some(".cursor/cli-config.json"),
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
            Key("tls", Object { required: None, keys: &[Key("caBundle", Text)] }),
            Key("placement", OneOf(&["server", "client"], "\"server\" or \"client\"")),
        ],
        common: &[Key("type", Any), Key("enabledTools", Texts)],
        stdio_types: &["stdio"],
        remote_types: &["http", "sse"],
        ..Schema::USUAL
    },
    has_surfaces: true,
    literal_on: |form| match form {
        Form::Env => NOWHERE,
        Form::Braced | Form::BracedWithDefault => Surfaces::EDITOR,
        _ if form.is_location() => Surfaces::CLI,
        _ => EVERYWHERE,
    },
    reference_prefix: Some("${env:"),
    ignores_cwd_on: Surfaces::EDITOR,
    ignores_env_file_on: Surfaces::CLI,
    lacks_sse_on: Surfaces::CLOUD,
    short_environment_on: Surfaces::CLI,
    splits_command: true,
    drops_whole_file: true,
    name_limit: Some(60),
    ..Client::USUAL
};

/// The only variables of the user's that the CLI passes to a server.
pub const INHERITED_ON_UNIX: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "TMPDIR"];
pub const INHERITED_ON_WINDOWS: &[&str] = &[
    "APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PROCESSOR_ARCHITECTURE", "PROGRAMFILES",
    "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
];

pub(super) const STRAY: FileSpec = FileSpec { role: Role::Stray, ..FileSpec::USUAL };

const AUTH: &[Key] =
    &[Key("CLIENT_ID", Text), Key("CLIENT_SECRET", Text), Key("scopes", Texts), Key("redirectUris", Texts)];

const CLI_FILE: FileSpec = FileSpec {
    role: Role::CliPermissions,
    tolerates: Tolerance { comments: Leniency::Risky, trailing_commas: Leniency::Risky, bom: Leniency::Untested },
    read: read_cli_permissions,
    ..FileSpec::USUAL
};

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
