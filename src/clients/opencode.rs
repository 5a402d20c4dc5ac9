//! OpenCode.

use super::schema::Shape::{Any, Object, Text, TextMap, Texts, Unless};
use super::schema::{COUNT, FLAG};
use super::{Client, Contents, FileRole, FileSpec, Key, Runtime, Schema, UserPath, looks_like_server};
use crate::model::Server;
use crate::syntax::Node;
use crate::values::template::Form;

pub static OPENCODE: Client = Client {
    id: "opencode",
    name: "OpenCode",
    files: &[
        in_home(".config/opencode/config.json"),
        in_home(".config/opencode/opencode.json"),
        in_home(".config/opencode/opencode.jsonc"),
        in_project("opencode.json"),
        in_project("opencode.jsonc"),
        in_project(".opencode/opencode.json"),
        in_project(".opencode/opencode.jsonc"),
        in_home(".opencode/opencode.json"),
        in_home(".opencode/opencode.jsonc"),
    ],
    schema: Schema {
        stdio: &[Key("command", Texts), Key("environment", TextMap), Key("cwd", Text)],
        remote: &[
            Key("url", Text),
            Key("headers", TextMap),
            Key("oauth", Unless(|oauth| oauth.is(false), &Object { required: None, keys: OAUTH })),
        ],
        common: &[
            Key("type", Any),
            Key("enabled", FLAG),
            Key("disabled", Any),
            Key("timeout", Unless(Node::is_object, &COUNT)),
        ],
        stdio_types: &["local"],
        remote_types: &["remote"],
        env_key: "environment",
        command_needs_type: true,
        url_needs_type: true,
        refine,
        ..Schema::USUAL
    },
    runtimes: &[Runtime {
        id: "opencode",
        name: "OpenCode",
        expands: |form| matches!(form, Form::BareEnv | Form::File),
        drops_whole_file: true,
        unset_is_empty: |_| true,
        ..Runtime::USUAL
    }],
    reference_prefix: Some("{env:"),
    merges_entries: true,
    ..Client::USUAL
};

const FILE: FileSpec =
    FileSpec { role: FileRole::Servers("mcp"), is_mixed: true, is_vital: true, read, ..FileSpec::USUAL };

const OAUTH: &[Key] = &[
    Key("clientId", Text),
    Key("clientSecret", Text),
    Key("scope", Text),
    Key("callbackPort", COUNT),
    Key("redirectUri", Text),
];

const fn in_project(path: &'static str) -> FileSpec {
    FileSpec { project: Some(path), ..FILE }
}

const fn in_home(path: &'static str) -> FileSpec {
    FileSpec { user: Some(UserPath::same(path)), ..FILE }
}

/// Servers stand under `mcp`, or in the newer layout under `mcp.servers`, beside `mcp.timeout`.
fn read(root: &Node, contents: &mut Contents) {
    for member in root.members_at("mcp") {
        match member.key.raw() {
            "servers" if member.value.is_object() && !looks_like_server(&member.value) => {
                contents.add_servers(&OPENCODE, member.value.members());
            }
            "timeout" if !looks_like_server(&member.value) => {}
            _ => contents.add_servers(&OPENCODE, std::slice::from_ref(member)),
        }
    }
}

/// An entry may hold only `enabled`, to switch a server that another file defines.
fn refine(server: &mut Server) {
    if server.transport.is_none() && server.entry.get("enabled").is_some_and(|it| it.is(true) || it.is(false)) {
        server.defects.clear();
    }
}
