//! VS Code, and GitHub Copilot's CLI.

use super::schema::Shape::{Any, Text, Texts};
use super::{Client, Contents, EVERYWHERE, FileSpec, Key, NOWHERE, Role, Schema, entry};
use crate::model::{Approval, ToolPattern};
use crate::syntax::Node;
use crate::values::template::Form;

pub static VSCODE: Client = Client {
    id: "vscode",
    name: "VS Code",
    files: &[FileSpec {
        project: Some(".vscode/mcp.json"),
        role: Role::Servers("servers"),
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
    literal_on: |form| match form {
        Form::Env | Form::Input | Form::Other => NOWHERE,
        _ if form.is_location() => NOWHERE,
        _ => EVERYWHERE,
    },
    reference_prefix: Some("${env:"),
    starts_in_project: true,
    ..Client::USUAL
};

pub static COPILOT: Client = Client {
    id: "copilot",
    name: "Copilot CLI",
    files: &[FileSpec { project: Some(".github/mcp.json"), read: read_copilot, ..FileSpec::USUAL }],
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", Texts), Key("env", Any), Key("cwd", Text)],
        remote: &[Key("url", Text), Key("headers", Any)],
        common: &[Key("type", Any), Key("tools", Any), Key("timeout", Any)],
        ..Schema::USUAL
    },
    literal_on: |form| match form {
        Form::Braced | Form::BracedWithDefault | Form::Dollar => NOWHERE,
        _ => EVERYWHERE,
    },
    ..Client::USUAL
};

fn read_workspace(root: &Node, contents: &mut Contents) {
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

fn read_copilot(root: &Node, contents: &mut Contents) {
    contents.add_for_other_readers(&COPILOT, root.members_at("servers"));
    match root.get("mcpServers") {
        Some(servers) => contents.add_servers(&COPILOT, servers.members()),
        None => {
            let bare = root.members().iter().filter(|member| entry::looks_like_server(&member.value));
            contents.servers.extend(bare.map(|member| entry::read(&COPILOT, &member.key, &member.value)));
        }
    }
}
