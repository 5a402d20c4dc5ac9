//! Codex.

use super::schema::Shape::{self, Is, List, Map, Object, OneOf, Text, TextMap, Texts};
use super::schema::{self, A_STRING, AMOUNT, COUNT, FLAG};
use super::{Client, Contents, FileRole, FileSpec, Inherited, Key, Runtime, Schema, UserPath};
use crate::model::{Approval, Defect, Server, ToolPattern};
use crate::syntax::{self, Format, Node};

pub static CODEX: Client = Client {
    id: "codex",
    name: "Codex",
    files: &[FileSpec {
        project: Some(".codex/config.toml"),
        user: Some(UserPath::same(".codex/config.toml")),
        moves_to: &["CODEX_HOME/config.toml"],
        format: Format::Toml,
        role: FileRole::Servers("mcp_servers"),
        is_mixed: true,
        is_vital: true,
        read,
        ..FileSpec::USUAL
    }],
    schema: Schema {
        stdio: &[
            Key("command", Text),
            Key("args", Texts),
            Key("env", TextMap),
            Key("env_vars", List(&Is(|item| forwarded_name(item).is_some(), A_STRING))),
            Key("cwd", Text),
        ],
        remote: &[
            Key("url", Text),
            Key("http_headers", TextMap),
            Key("env_http_headers", TextMap),
            Key("http_headers_helper", Is(schema::is_filled_text, "a command")),
            Key("bearer_token_env_var", Text),
            Key("oauth", Object { required: None, keys: &[Key("client_id", Text)] }),
            Key("oauth_resource", Text),
        ],
        common: &[
            Key("name", Text),
            Key("enabled", FLAG),
            Key("required", FLAG),
            Key("scopes", Texts),
            Key("enabled_tools", Texts),
            Key("disabled_tools", Texts),
            Key("tools", Map(&Object { required: None, keys: &[Key("approval_mode", APPROVAL_MODE)] })),
            Key("default_tools_approval_mode", APPROVAL_MODE),
            Key("supports_parallel_tool_calls", FLAG),
            Key("startup_timeout_sec", AMOUNT),
            Key("startup_timeout_ms", COUNT),
            Key("tool_timeout_sec", AMOUNT),
        ],
        helper_keys: &["http_headers_helper"],
        refuses_name: |name| {
            let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_:@/.-".contains(letter);
            (name.is_empty() || !name.chars().all(is_plain))
                .then_some("takes only ASCII letters, digits and `_:@/.-` in a name")
        },
        refine,
        ..Schema::USUAL
    },
    reference_prefix: None,
    without_references: "name the variable in `env_vars`, `bearer_token_env_var` or `env_http_headers`",
    runtimes: &[Runtime {
        id: "codex",
        name: "Codex",
        inherits: Some(INHERITED),
        opens_sse: |_| false,
        drops_whole_file: true,
        ..Runtime::USUAL
    }],
    merges_entries: true,
    validates_after_merging: true,
    ..Client::USUAL
};

const APPROVAL_MODE: Shape =
    OneOf(&["auto", "prompt", "writes", "approve"], "\"auto\", \"prompt\", \"writes\" or \"approve\"");

/// From `DEFAULT_ENV_VARS` and `WINDOWS_CORE_ENV_VARS` in Codex's source.
const INHERITED: Inherited = Inherited {
    on_unix: &["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"],
    on_windows: &[
        "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT", "POWERSHELL", "PROGRAMDATA",
        "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "PWSH", "SHELL", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP",
        "TMP", "TMPDIR", "USERDOMAIN", "USERNAME", "USERPROFILE",
    ],
};

fn read(root: &Node, contents: &mut Contents) {
    contents.add_servers(&CODEX, root.members_at("mcp_servers"));
    contents.approvals.extend(contents.servers.iter().flat_map(approvals));
}

/// An item of `env_vars` is a name, or a table that has one.
fn forwarded_name(item: &Node) -> Option<&syntax::Text> {
    item.text().or_else(|| item.text_at("name"))
}

/// Other clients ignore the keys of the other transport. Codex refuses them.
fn refine(server: &mut Server) {
    let entry = &server.entry;
    let listed = entry.get("env_vars").map_or(&[][..], Node::items);
    server.forwarded = listed.iter().filter_map(forwarded_name).cloned().collect();
    let is_among = |keys: &[Key], key: &str| keys.iter().any(|known| known.0 == key);
    let (has_command, has_url) = (entry.get("command").is_some(), entry.get("url").is_some());
    for member in entry.members() {
        let cure = match member.key.raw() {
            "bearer_token" => "Put the token in a variable, and name that in `bearer_token_env_var`.",
            "url" if has_command => "Keep either `command` or `url`.",
            _ if has_command && has_url => continue,
            key if has_command && is_among(CODEX.schema.remote, key) => {
                "Delete the keys that go with a URL, and pass their values in `env` or `args`."
            }
            key if has_url && is_among(CODEX.schema.stdio, key) => {
                "Delete the keys that go with a command, and name any token in `bearer_token_env_var`."
            }
            _ => continue,
        };
        server.defects.push(Defect::Forbidden { member: member.clone(), cure });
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
