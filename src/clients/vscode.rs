//! VS Code.

use super::schema::Shape::{Any, Text, Texts};
use super::{Client, Contents, FileRole, FileSpec, Key, Runtime, Schema, entry};
use crate::model::{Approval, ToolPattern};
use crate::syntax::Node;
use crate::values::template::Form;

pub static VSCODE: Client = Client {
    id: "vscode",
    name: "VS Code",
    files: &[FileSpec {
        project: Some(".vscode/mcp.json"),
        role: FileRole::Servers("servers"),
        read: read_workspace,
        ..FileSpec::USUAL
    }],
    // VS Code infers `type` from the other keys, whatever it says.
    schema: Schema {
        stdio: &[
            Key("command", Text),
            Key("args", Texts),
            Key("env", Any),
            Key("envFile", Text),
            Key("cwd", Text),
            Key("sandboxEnabled", Any),
            Key("sandbox", Any),
        ],
        remote: &[Key("url", Text), Key("headers", Any), Key("oauth", Any)],
        common: &[Key("type", Any), Key("dev", Any), Key("gallery", Any), Key("version", Any), Key("config", Any)],
        url_schemes: &["unix", "pipe"],
        ..Schema::USUAL
    },
    runtimes: &[Runtime {
        id: "vscode",
        name: "VS Code",
        expands: |form| matches!(form, Form::Env | Form::Input | Form::Other) || form.is_location(),
        ..Runtime::USUAL
    }],
    reference_prefix: Some("${env:"),
    starts_in_project: true,
    ..Client::USUAL
};

fn read_workspace(root: &Node, contents: &mut Contents) {
    let inputs = root.get("inputs").map_or(&[][..], Node::items);
    contents.inputs.extend(inputs.iter().filter_map(|input| Some(input.text_at("id")?.raw().to_owned())));
    for member in root.members_at("servers") {
        // A legacy `config` object replaces the entry around it.
        let inner = member.value.get("config").filter(|config| entry::looks_like_server(config));
        let mut server = entry::read(&VSCODE, &member.key, inner.unwrap_or(&member.value));
        if inner.is_some() {
            server.alternatives.extend(entry::read(&VSCODE, &member.key, &member.value).transport);
        }
        if let Some(sandbox) = server.entry.member("sandboxEnabled").filter(|sandbox| sandbox.value.is(true)) {
            contents.approvals.push(Approval::setting(&sandbox.key, ToolPattern::of(&member.key, None)));
        }
        contents.servers.push(server);
    }
    contents.add_for_other_readers(&VSCODE, root.members_at("mcpServers"));
}
