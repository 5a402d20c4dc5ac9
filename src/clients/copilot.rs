//! GitHub Copilot's CLI.

use super::schema::Shape::{Any, Text, Texts};
use super::{Client, Contents, FileSpec, Key, Runtime, Schema, entry};
use crate::syntax::Node;
use crate::values::template::Form;

pub static COPILOT: Client = Client {
    id: "copilot",
    name: "Copilot CLI",
    files: &[FileSpec { project: Some(".github/mcp.json"), read, ..FileSpec::USUAL }],
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", Texts), Key("env", Any), Key("cwd", Text)],
        remote: &[Key("url", Text), Key("headers", Any)],
        common: &[Key("type", Any), Key("tools", Any), Key("timeout", Any)],
        ..Schema::USUAL
    },
    runtimes: &[Runtime {
        id: "copilot",
        name: "Copilot CLI",
        expands: |form| matches!(form, Form::Braced | Form::BracedWithDefault | Form::Dollar),
        ..Runtime::USUAL
    }],
    ..Client::USUAL
};

fn read(root: &Node, contents: &mut Contents) {
    contents.add_for_other_readers(&COPILOT, root.members_at("servers"));
    match root.get("mcpServers") {
        Some(servers) => contents.add_servers(&COPILOT, servers.members()),
        None => {
            let bare = root.members().iter().filter(|member| entry::looks_like_server(&member.value));
            contents.servers.extend(bare.map(|member| entry::read(&COPILOT, &member.key, &member.value)));
        }
    }
}
