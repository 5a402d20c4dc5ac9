//! Entries that are almost right, each beside one that is.

use serde_json::{Value, json};

use super::{USER_MCP, env, url};
use crate::sandbox::{MCP, POLICY, Sandbox, command, config, servers};

const CLAUDE: &str = ".mcp.json";
const GEMINI: &str = ".gemini/settings.json";
const CLAUDE_SETTINGS: &str = ".claude/settings.json";

fn with_env(line: &str, name: &str) -> Value {
    let mut server = command(line);
    server["env"] = json!({ name: "1" });
    server
}

fn with_timeout(timeout: u32) -> Value {
    json!({ "command": "acme", "timeout": timeout })
}

fn typed(kind: &str, url: &str) -> Value {
    json!({ "type": kind, "url": url })
}

#[test]
fn the_slip_is_reported_and_its_correction_is_not() {
    let variable = "unexpanded-variable";
    for (file, rule, wrong, right) in [
        (CLAUDE, variable, command("acme|${A:-${HOME}/a}"), command("acme|${A:-a}/${B}")),
        (CLAUDE, variable, command("sh|-c|acme ${A:-${HOME}}"), command("sh|-c|acme ${A:-$HOME}")),
        (CLAUDE, variable, command("sh|-c|A=1; acme ${A:-2}"), command("sh|-c|A=1; acme ${A-2}")),
        (CLAUDE, variable, with_env("sh|-c|acme ${A:-2}", "A"), with_env("sh|-c|acme ${B:-2}", "A")),
        (CLAUDE, variable, command("acme|${CLAUDE_PROJECT_DIR}"), command("acme|${CLAUDE_PROJECT_DIR:-.}")),
        (CLAUDE, variable, command("${CLAUDE_PROJECT_DIR}/a"), command("sh|-c|${CLAUDE_PROJECT_DIR}/a")),
        (CLAUDE, variable, command("node|~/a.js"), command("acme|~/notes")),
        (CLAUDE, variable, command("acme|{env:A}"), command("acme|{\"env\":1}")),
        (MCP, variable, command("acme|${env:CLAUDE_PLUGIN_DATA}"), command("acme|${env:DATA}")),
        (MCP, variable, with_env("acme|--token|A_TOKEN", "A_TOKEN"), with_env("acme|--token-env|A_TOKEN", "A_TOKEN")),
        (MCP, variable, env("A", "process.env.A"), env("A", "env:production")),
        (MCP, variable, env("A", "${env:A"), env("A", "${env:A}")),
        (MCP, "ignored-key", json!({ "command": "acme", "API_HOST": "a" }), env("API_HOST", "a")),
        (MCP, "malformed-arguments", env("A", "\"a\""), env("A", "\"a\" or \"b\"")),
        (MCP, "malformed-arguments", env("A", "a\n"), env("A", "a b ")),
        (USER_MCP, "malformed-arguments", command("node|\"/opt/a b.js\""), command("node|/opt/a b.js")),
        (USER_MCP, "malformed-arguments", command("node|/opt/a\\ b.js"), command("sh|-c|node /opt/a\\ b.js")),
        (USER_MCP, "malformed-arguments", command("node|\u{202a}C:/a.js"), command("node|C:/a.js")),
        (MCP, variable, command("acme|${env:workspaceFolder}"), command("acme|${env:WORKSPACE}")),
        (MCP, variable, command("acme|`pwd`/a"), command("acme|use `a`")),
        (MCP, "invalid-url", url("https://a.example/mcp?a=1?b=2"), url("https://a.example/mcp?a=1&b=2")),
        (GEMINI, "transport-mismatch", json!({ "httpUrl": "https://a.example/sse" }), url("https://a.example/sse")),
        (MCP, "ignored-key", env("cwd", "/a"), env("url", "https://a.example")),
        (MCP, "ignored-key", env("A ", "1"), env("// a remark", "1")),
        (CLAUDE, "ignored-key", with_timeout(60), with_timeout(60_000)),
        (MCP, "invalid-url", command("acme|--site=https:/a.example"), command("acme|--site=https://a.example")),
        (MCP, "invalid-url", env("SITE", "https://https://a.example"), env("MODE", "http")),
        (MCP, "invalid-url", url("https://a.example//mcp"), url("https://a.example/https://b.example")),
        (USER_MCP, "platform-specific-command", env("PATH", "D:\\a\\.venv/bin"), env("PATH", "D:/a/.venv/Scripts")),
        (USER_MCP, "relative-path", env("KEY_FILE", "./key.json"), env("KEY_FILE", "/etc/key.json")),
        (CLAUDE, "transport-mismatch", typed("sse", "https://a.example/mcp"), typed("sse", "https://a.example/e")),
        (GEMINI, "transport-mismatch", typed("http", "https://a.example/sse"), url("https://a.example/sse")),
        (CLAUDE, "transport-mismatch", typed("http", "wss://a.example"), typed("ws", "wss://a.example")),
        (
            USER_MCP,
            "machine-specific-path",
            command("/usr/local/Cellar/a/1.2/bin/a"),
            command("/usr/local/opt/a/bin/a"),
        ),
        (USER_MCP, "machine-specific-path", command("node|/a/_npx/0f/a.js"), command("node|/a/extensions/b/a.js")),
    ] {
        assert_eq!(Sandbox::with(&[(file, &config(wrong.clone()))]).failing(""), [rule], "{wrong}");
        assert_eq!(Sandbox::with(&[(file, &config(right.clone()))]).failing(""), [""; 0], "{right}");
    }
}

#[test]
fn one_server_under_two_names_is_a_note_unless_their_settings_differ() {
    let docs = url("https://a.example/mcp");
    let other_account = json!({ "url": "https://a.example/mcp", "headers": { "X-Team": "blue" } });
    let sandbox = Sandbox::with(&[(MCP, &servers(json!({ "a": docs, "b": other_account })))]);
    sandbox.run("check").expect(0, &["No problems"]);
    sandbox.write(USER_MCP, servers(json!({ "c": url("https://a.example/mcp/") })));
    sandbox.run("check").expect(0, &["`a` is the same server as `c`"]);
}

#[test]
fn claude_codes_rules_have_a_grammar_of_their_own() {
    for (entry, instead) in [
        ("mcp__my_db__:*", "mcp__my_db__*"),
        ("mcp__my_db:*", "mcp__my_db__*"),
        ("mcp__my_db(*)", "mcp__my_db__*"),
        ("mcp__my_db__query(select:*)", "mcp__my_db__query"),
        ("mcp__my_db:query", "mcp__my_db__query"),
        ("mcp__my.db__query", "mcp__my_db__query"),
    ] {
        let allowing = |entry| json!({ "permissions": { "allow": [entry] } }).to_string();
        let defined = servers(json!({ "my.db": command("acme") }));
        let sandbox = Sandbox::with(&[(CLAUDE, &defined), (CLAUDE_SETTINGS, &allowing(entry))]);
        sandbox.run("check").expect(1, &["allowlist-never-matches", &format!("Write `{instead}`")]);
        assert_eq!(sandbox.write(CLAUDE_SETTINGS, allowing(instead)).failing(""), [""; 0], "{instead}");
    }
}

#[test]
fn a_denied_approval_is_found_under_claude_codes_spelling() {
    let sandbox = Sandbox::with(&[
        (CLAUDE, &servers(json!({ "my.db": command("acme") }))),
        (CLAUDE_SETTINGS, r#"{ "permissions": { "allow": ["mcp__my_db__drop_table"] } }"#),
    ]);
    assert_eq!(sandbox.write(POLICY, "[approvals]\ndeny = ['my.db:drop.*']").failing(""), ["approval-denied"]);
    assert_eq!(sandbox.write(POLICY, "[approvals]\ndeny = ['my-db:drop*']").failing(""), [""; 0]);
}

#[test]
fn a_key_that_takes_a_variables_name_takes_nothing_more() {
    let codex = |name: &str| format!("[mcp_servers.a]\nurl = 'https://a.example/mcp'\nbearer_token_env_var = '{name}'");
    let sandbox = Sandbox::with(&[(".codex/config.toml", &codex("${TOKEN}"))]);
    assert_eq!(sandbox.failing(""), ["unexpanded-variable"]);
    assert_eq!(sandbox.write(".codex/config.toml", codex("TOKEN")).failing(""), [""; 0]);
}

#[test]
fn a_switch_for_a_renamed_server_is_reported() {
    let sandbox = Sandbox::with(&[(CLAUDE, &servers(json!({ "stories": command("acme") })))]);
    let enabling = |name| json!({ "enabledMcpjsonServers": [name] }).to_string();
    sandbox.write(CLAUDE_SETTINGS, enabling("storeis")).run("check").expect(1, &["Write `stories`"]);
    sandbox.write(CLAUDE_SETTINGS, enabling("tales")).run("check").expect(0, &["turns nothing on"]);
    let both = json!({ "enabledMcpjsonServers": ["stories"], "disabledMcpjsonServers": ["stories"] });
    sandbox.write(CLAUDE_SETTINGS, both.to_string()).run("check").expect(1, &["stays off"]);
    sandbox.write(CLAUDE_SETTINGS, enabling("stories")).run("check").expect(0, &["No problems"]);
}

#[test]
fn a_plugin_names_its_own_files_by_its_own_variable() {
    let sandbox = Sandbox::with(&[("desk/.claude-plugin/plugin.json", r#"{ "name": "desk" }"#), ("desk/a.js", "")]);
    let with = |line| sandbox.write("desk/.mcp.json", config(command(line))).run("check");
    with("node|a.js").expect(1, &["Write `${CLAUDE_PLUGIN_ROOT}/a.js`"]);
    with("node|${extensionPath}/a.js").expect(1, &["Start the path from `${CLAUDE_PLUGIN_ROOT}`"]);
    with("node|${CLAUDE_PLUGIN_ROOT}/a.js|${CLAUDE_PROJECT_DIR}").expect(0, &["No problems"]);
    with("php|artisan").expect(0, &[]).lacks("relative-path");
}

#[test]
fn an_entry_whose_address_is_almost_in_place_says_how_to_put_it_there() {
    let sandbox = Sandbox::with(&[(GEMINI, &config(json!({ "httpUrl ": "https://a.example/mcp" })))]);
    sandbox.run("check").expect(1, &["Rename it to `httpUrl`"]);
    sandbox.write(GEMINI, config(json!({ "transport": url("https://a.example/mcp") })));
    sandbox.run("check").expect(1, &["out of `transport`"]);
}

#[test]
fn a_command_and_arguments_that_do_not_belong_together_are_reported() {
    let with = |line| Sandbox::with(&[(USER_MCP, &config(command(line)))]).run("check --format concise");
    with("npx|/d|/s|/c|npx|a@1.0.0").expect(1, &["is a switch of `cmd`"]);
    with("/Applications/Acme|Studio.app/Contents/MacOS/acme").expect(1, &["split at a space"]);
    with("C:/Program|Files/acme/acme.exe").expect(1, &["split at a space"]);
    with("C:/Program|Files (x86)/acme/acme.exe").expect(1, &["split at a space"]);
    with("C:/Program|Files (Arm)/acme/acme.exe").expect(1, &["split at a space"]);
    with("/Library/Application|Support/acme/acme").expect(1, &["split at a space"]);
    with("/Applications/Acme Studio.app/Contents/MacOS/acme|serve").expect(0, &[]);
    with("cmd|/d|/s|/c|npx|a@1.0.0").expect(0, &[]);
}
