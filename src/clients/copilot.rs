//! GitHub Copilot's CLI.

use super::schema::Shape::{Any, Text, TextMap, Texts};
use super::schema::{COUNT, FLAG};
use super::{Client, Contents, FileRole, FileSpec, Key, Runtime, Schema, Switch, SwitchKind, Tolerance, UserPath};
use crate::syntax::Node;
use crate::values::template::Form;

pub static COPILOT: Client = Client {
    id: "copilot",
    name: "Copilot CLI",
    files: &[
        FileSpec {
            project: Some(".github/mcp.json"),
            yields_to: Some(".mcp.json"),
            tolerates: Tolerance::NONE,
            read,
            ..FileSpec::USUAL
        },
        FileSpec {
            user: Some(UserPath::same(".copilot/mcp-config.json")),
            moves_to: &["COPILOT_HOME/mcp-config.json"],
            read,
            ..FileSpec::USUAL
        },
        FileSpec {
            project: Some(".github/copilot/settings.json"),
            user: Some(UserPath::same(".copilot/settings.json")),
            moves_to: &["COPILOT_HOME/settings.json"],
            role: FileRole::Settings,
            is_mixed: true,
            read: |root, contents| {
                contents.switches.push(Switch::of_names(SwitchKind::TurnsOff, root.texts_at("disabledMcpServers")));
            },
            ..FileSpec::USUAL
        },
    ],
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", Texts), Key("env", TextMap), Key("cwd", Text)],
        remote: &[Key("url", Text), Key("headers", TextMap), Key("oauthClientId", Text)],
        common: &[Key("type", Any), Key("tools", Texts), Key("timeout", COUNT), Key("disabled", FLAG)],
        stdio_types: &["stdio", "local"],
        remote_types: &["http", "streamable-http", "sse"],
        ..Schema::USUAL
    },
    runtimes: &[Runtime {
        id: "copilot",
        name: "Copilot CLI",
        expands: |form| matches!(form, Form::Braced | Form::BracedWithDefault | Form::Dollar),
        opens_sse: |declared| declared == Some("sse"),
        ..Runtime::USUAL
    }],
    ..Client::USUAL
};

fn read(root: &Node, contents: &mut Contents) {
    contents.add_with_optional_wrapper(&COPILOT, root);
}
