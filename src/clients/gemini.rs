//! Gemini CLI.

use super::schema::Shape::{Any, Text, TextMap, Texts};
use super::{Client, Contents, FileSpec, Key, Leniency, Runtime, Schema, Tolerance, UserPath, entry};
use crate::model::{Approval, Launch, Remote, Server, ToolPattern, Transport};
use crate::syntax::Node;
use crate::values::template::Form;

pub static GEMINI: Client = Client {
    id: "gemini",
    name: "Gemini CLI",
    files: &[FileSpec {
        project: Some(".gemini/settings.json"),
        user: Some(UserPath::same(".gemini/settings.json")),
        is_mixed: true,
        tolerates: Tolerance { trailing_commas: Leniency::Rejected, bom: Leniency::Untested, ..Tolerance::ALL },
        read,
        ..FileSpec::USUAL
    }],
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", Texts), Key("env", TextMap), Key("cwd", Text)],
        remote: &[Key("url", Text), Key("httpUrl", Text), Key("headers", TextMap), Key("oauth", Any)],
        common: &[
            Key("type", Any),
            Key("timeout", Any),
            Key("trust", Any),
            Key("includeTools", Texts),
            Key("excludeTools", Texts),
        ],
        stdio_types: &["stdio"],
        remote_types: &["http", "sse"],
        url_keys: &["httpUrl", "url"],
        prefers_url: true,
        ..Schema::USUAL
    },
    runtimes: &[Runtime {
        id: "gemini",
        name: "Gemini CLI",
        expands: |form| matches!(form, Form::Braced | Form::BracedWithDefault | Form::Dollar | Form::Percent),
        ..Runtime::USUAL
    }],
    starts_in_project: true,
    ..Client::USUAL
};

fn read(root: &Node, contents: &mut Contents) {
    contents.add_servers(&GEMINI, root.members_at("mcpServers"));
    for server in &mut contents.servers {
        if let Some(trust) = server.entry.member("trust").filter(|trust| trust.value.is(true)) {
            contents.approvals.push(Approval::setting(&trust.key, ToolPattern::of(&server.name, None)));
        }
        if let Some(url) = server.entry.text_at("url").filter(|_| server.entry.get("httpUrl").is_some()) {
            server.alternatives.push(Transport::Remote(Box::new(Remote::new(url, None))));
        }
    }
    let Some(mcp) = root.member("mcp") else { return };
    let allowed = mcp.value.texts_at("allowed");
    contents.approvals.extend(allowed.map(|name| Approval::setting(name, ToolPattern::of(name, None))));
    if let Some(command) = mcp.value.text_at("serverCommand") {
        contents.servers.push(Server {
            transport: Some(Transport::Stdio(Box::new(Launch::new(command.clone(), Vec::new(), true)))),
            defects: Vec::new(),
            ..entry::read(&GEMINI, &mcp.key, &mcp.value)
        });
    }
}
