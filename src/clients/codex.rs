//! Codex.

use super::schema::Shape::{Any, Text, TextMap, Texts};
use super::{Client, Contents, FileRole, FileSpec, Inherited, Key, Runtime, Schema, UserPath};
use crate::model::{Approval, Defect, Server, ToolPattern};
use crate::syntax::{Format, Node};

pub static CODEX: Client = Client {
    id: "codex",
    name: "Codex",
    files: &[FileSpec {
        project: Some(".codex/config.toml"),
        user: Some(UserPath::same(".codex/config.toml")),
        format: Format::Toml,
        role: FileRole::Servers("mcp_servers"),
        is_mixed: true,
        read,
        ..FileSpec::USUAL
    }],
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", Texts), Key("env", TextMap), Key("env_vars", Any), Key("cwd", Text)],
        remote: &[
            Key("url", Text),
            Key("http_headers", TextMap),
            Key("env_http_headers", TextMap),
            Key("http_headers_helper", Any),
            Key("bearer_token_env_var", Text),
            Key("oauth", Any),
        ],
        common: &[
            Key("enabled", Any),
            Key("required", Any),
            Key("enabled_tools", Texts),
            Key("disabled_tools", Texts),
            Key("tools", Any),
            Key("default_tools_approval_mode", Any),
            Key("startup_timeout_sec", Any),
            Key("startup_timeout_ms", Any),
            Key("tool_timeout_sec", Any),
        ],
        helper_keys: &["http_headers_helper"],
        ..Schema::USUAL
    },
    reference_prefix: None,
    without_references: "name the variable in `env_vars`, `bearer_token_env_var` or `env_http_headers`",
    runtimes: &[Runtime { id: "codex", name: "Codex", inherits: Some(INHERITED), ..Runtime::USUAL }],
    merges_entries: true,
    ..Client::USUAL
};

const INHERITED: Inherited = Inherited {
    on_unix: &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "TMPDIR"],
    on_windows: &["PATH", "PATHEXT", "COMSPEC"],
};

fn read(root: &Node, contents: &mut Contents) {
    contents.add_servers(&CODEX, root.members_at("mcp_servers"));
    for server in &mut contents.servers {
        let entry = &server.entry;
        server.is_off = entry.get("enabled").is_some_and(|enabled| enabled.is(false));
        server.forwarded = entry.texts_at("env_vars").cloned().collect();
        let forbidden = [
            (entry.member("bearer_token"), "Put the token in a variable, and name that in `bearer_token_env_var`."),
            (entry.member("url").filter(|_| entry.get("command").is_some()), "Keep either `command` or `url`."),
        ];
        let forbidden = forbidden
            .into_iter()
            .filter_map(|(member, cure)| Some(Defect::Forbidden { member: member?.clone(), cure }));
        server.defects.extend(forbidden);
        contents.approvals.extend(approvals(server));
    }
}

fn approvals(server: &Server) -> impl Iterator<Item = Approval> {
    let per_tool =
        server.entry.members_at("tools").iter().map(|tool| (tool.value.member("approval_mode"), Some(&tool.key)));
    std::iter::once((server.entry.member("default_tools_approval_mode"), None)).chain(per_tool).filter_map(
        |(mode, tool)| {
            let mode = mode.filter(|mode| mode.value.text().is_some_and(|value| *value == *"approve"))?;
            Some(Approval::setting(&mode.key, ToolPattern::of(&server.name, tool)))
        },
    )
}
