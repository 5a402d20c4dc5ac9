//! Gemini CLI.

use super::schema::Shape::{self, Any, Is, Map, Text, Texts, Tolerates};
use super::schema::{self, A_BOOLEAN, A_NUMBER};
use super::{
    Client, Contents, FileRole, FileSpec, Key, Leniency, Runtime, Schema, Switch, SwitchKind, Tolerance, UserPath,
    entry,
};
use crate::base::prose;
use crate::model::{Approval, Field, Launch, Remote, Server, ToolPattern, Transport};
use crate::syntax::{Node, Value};
use crate::values::template::{self, Form};

pub static GEMINI: Client = Client {
    id: "gemini",
    name: "Gemini CLI",
    files: &[
        FileSpec {
            project: Some(".gemini/settings.json"),
            user: Some(UserPath::same(".gemini/settings.json")),
            moves_to: &["GEMINI_CLI_HOME/.gemini/settings.json"],
            is_mixed: true,
            is_vital: true,
            tolerates: Tolerance { comments: Leniency::Accepted, ..Tolerance::NONE },
            read,
            ..FileSpec::USUAL
        },
        FileSpec {
            user: Some(UserPath::same(".gemini/mcp-server-enablement.json")),
            moves_to: &["GEMINI_CLI_HOME/.gemini/mcp-server-enablement.json"],
            role: FileRole::Settings,
            is_mixed: true,
            read: read_enablement,
            ..FileSpec::USUAL
        },
    ],
    // Gemini CLI only warns of a value that fails its schema. What is rejected here is what then fails to connect.
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", WORDS), Key("env", SETTINGS), Key("cwd", Tolerates(is_null, &Text))],
        remote: &[
            Key("url", Tolerates(is_list_of_one, &Text)),
            Key("httpUrl", Tolerates(is_list_of_one, &Text)),
            Key("headers", SETTINGS),
            Key("oauth", Any),
        ],
        common: &[
            Key("type", Any),
            Key("timeout", Tolerates(is_null, &Is(is_timeout, A_NUMBER))),
            Key("trust", Tolerates(|_| true, &Is(is_flag, A_BOOLEAN))),
            Key("includeTools", WORDS),
            Key("excludeTools", WORDS),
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
        expands: |form| matches!(form, Form::Braced | Form::BracedWithDefault | Form::Dollar),
        unset_is_empty: |field| matches!(field, Field::Env(_) | Field::Header(_)),
        withholds,
        opens_sse: |declared| matches!(declared, None | Some("" | "sse")),
        checks_type: false,
        fails_on_null_entry: true,
        ..Runtime::USUAL
    }],
    starts_in_project: true,
    invalid_entry_hides: true,
    fails_on_empty_file: true,
    shared_env_files,
    ..Client::USUAL
};

const WORDS: Shape = Tolerates(|_| true, &Texts);
const SETTINGS: Shape = Tolerates(|node| !node.is_object(), &Map(&Tolerates(is_null, &Text)));

fn is_null(node: &Node) -> bool {
    matches!(node.value, Value::Null)
}

fn is_list_of_one(node: &Node) -> bool {
    matches!(node.items(), [only] if only.text().is_some())
}

/// Variables are filled in first, and a string that spells a number or a boolean is then converted.
fn is_timeout(node: &Node) -> bool {
    has_variable(node) || schema::number(node).or_else(|| node.text()?.raw().parse().ok()).is_some_and(|it| it >= 0.0)
}

fn is_flag(node: &Node) -> bool {
    has_variable(node) || node.scalar().is_some_and(|text| prose::is_one_of(text.raw(), &["true", "false"]))
}

fn has_variable(node: &Node) -> bool {
    node.text().is_some_and(|text| template::variables(text.raw()).next().is_some())
}

/// As JavaScript tests it, once "false" has been converted.
fn is_truthy(node: &Node) -> bool {
    match &node.value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number => schema::number(node) != Some(0.0),
        Value::String(text) => !text.is_empty() && !text.raw().eq_ignore_ascii_case("false"),
        Value::Date | Value::Array(_) | Value::Object(_) => true,
    }
}

fn shared_env_files(root: Option<&Node>) -> &'static [&'static str] {
    let ignores_local = root.and_then(|root| root.get("advanced")?.get("ignoreLocalEnv"));
    if ignores_local.is_some_and(|it| it.is(true)) { &[".gemini/.env"] } else { &[".gemini/.env", ".env"] }
}

/// From `sanitizeEnvironment` in Gemini CLI's source.
fn withholds(name: &str) -> bool {
    const PARTS: [&str; 10] =
        ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "KEY", "AUTH", "CREDENTIAL", "CREDS", "PRIVATE", "CERT"];
    const NAMES: [&str; 12] = [
        "AWS_DEFAULT_REGION", "AZURE_CLIENT_ID", "AZURE_TENANT_ID", "CLIENT_ID", "CONNECTION_STRING", "DATABASE_URL",
        "DB_URI", "FIREBASE_PROJECT_ID", "GOOGLE_CLOUD_ACCOUNT", "GOOGLE_CLOUD_PROJECT", "SLACK_WEBHOOK_URL",
        "TWILIO_ACCOUNT_SID",
    ];
    let name = name.to_ascii_uppercase();
    let is_exempt = name.starts_with("GEMINI_CLI_") || name.starts_with("GIT_CONFIG_");
    !is_exempt && (NAMES.contains(&&*name) || PARTS.iter().any(|part| name.contains(part)))
}

fn read(root: &Node, contents: &mut Contents) {
    contents.add_servers(&GEMINI, root.members_at("mcpServers"));
    // It starts the items of a list too, so the policy must see them.
    if let Some(list) = root.member("mcpServers") {
        contents.servers.extend(list.value.items().iter().map(|item| entry::read(&GEMINI, &list.key, item)));
    }
    for server in &mut contents.servers {
        if let Some(trust) = server.entry.member("trust").filter(|trust| is_truthy(&trust.value)) {
            contents.approvals.push(Approval::setting(&trust.key, ToolPattern::of(&server.name, None)));
        }
        if let Some(url) = server.entry.text_at("url").filter(|_| server.entry.get("httpUrl").is_some()) {
            server.alternatives.push(Transport::Remote(Box::new(Remote::new(url, None))));
        }
    }
    let Some(mcp) = root.member("mcp") else { return };
    let allowed = mcp.value.texts_at("allowed");
    contents.approvals.extend(allowed.map(|name| Approval::setting(name, ToolPattern::of(name, None))));
    let lists = [("excluded", SwitchKind::TurnsOff), ("allowed", SwitchKind::KeepsOnly)];
    let switches = lists.map(|(key, kind)| Switch::of_names(kind, mcp.value.texts_at(key)));
    contents.switches.extend(switches.into_iter().filter(|switch| !switch.is_empty()));
    if let Some(command) = mcp.value.text_at("serverCommand") {
        contents.servers.push(Server {
            transport: Some(Transport::Stdio(Box::new(Launch::new(command.clone(), Vec::new(), true)))),
            defects: Vec::new(),
            ..entry::read(&GEMINI, &mcp.key, &mcp.value)
        });
    }
}

fn read_enablement(root: &Node, contents: &mut Contents) {
    let off = root.members().iter().filter(|member| member.value.get("enabled").is_some_and(|it| it.is(false)));
    contents.switches.push(Switch::of_names(SwitchKind::TurnsOffByLowerCase, off.map(|member| &member.key)));
}
