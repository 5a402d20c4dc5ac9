//! One server in several clients' files.

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

fn drift(cursor: Value, claude: Value) -> Vec<String> {
    let findings = Sandbox::with(&[(MCP, &config(cursor)), (".mcp.json", &config(claude))]).findings("");
    let drifts = findings.iter().filter(|finding| finding["rule"] == "client-drift");
    drifts.map(|it| format!("{}: {}", it["severity"].as_str().unwrap(), it["message"].as_str().unwrap())).collect()
}

fn url(address: &str) -> Value {
    json!({ "type": "http", "url": address })
}

#[test]
fn dialect_is_no_drift() {
    for (cursor, claude) in [
        (command("npx|-y|db@1.0.0|--port=5"), command("cmd|/c|npx|db@1.0.0|--port|5")),
        (command("npx|db@latest"), command("npx|--yes|db")),
        (command("node|${workspaceFolder}/tools/a.js"), command("node|./tools/a.js")),
        (command("node|${workspaceFolder}${/}a.js"), command("node|${CLAUDE_PROJECT_DIR:-.}/a.js")),
        (command("uvx|db==1.0|--dsn|${env:DSN}"), command("uvx|db@1.0|--dsn|${DSN}")),
        (command("uvx|db==1.0|--context|cursor"), command("uvx|db==1.0|--context|claude-code")),
        (command("npx|mcp-remote@0.1.30|https://a.example/mcp"), url("https://a.example/mcp/")),
        (url("https://a.example/mcp?client=cursor&x=1"), url("https://a.example/mcp?x=1&client=claude")),
        (url("https://${env:HOST}/mcp"), url("https://${HOST}/mcp")),
        (command("db|--readonly"), command("db|--readonly")),
        (command("db"), json!({ "command": "db", "env": { "READ_ONLY": "${READ_ONLY}" } })),
    ] {
        assert_eq!(drift(cursor.clone(), claude), [""; 0], "{cursor}");
    }
}

#[test]
fn each_kind_of_difference_is_a_note() {
    for (cursor, claude, what) in [
        (command("npx|db@1.0.0"), command("npx|db@2.0.0"), "another version"),
        (command("npx|db@1.0.0"), command("npx|other@1.0.0"), "another package"),
        (command("npx|db@1.0.0|--port|5"), command("npx|db@1.0.0|--port|6"), "other arguments"),
        (command("node|a.js"), command("node|a.js|--verbose"), "other arguments"),
        (command("node|a.js"), command("deno|a.js"), "another command"),
        (url("https://a.example/mcp"), url("https://a.example/mcp/shop"), "another URL"),
        (url("https://a.example/mcp"), command("npx|db@1.0.0"), "another transport"),
    ] {
        let found = drift(cursor, claude);
        assert!(found.len() == 1 && found[0].starts_with(&format!("note: `a` has {what}: ")), "{found:?}");
    }
    let both = drift(command("npx|db@1.0.0"), command("npx|db@2.0.0"));
    assert_eq!(both, ["note: `a` has another version: `db@2.0.0` for Claude Code, `db@1.0.0` for Cursor"]);
}

#[test]
fn a_missing_limit_is_a_warning_on_the_copy_that_lacks_it() {
    let with = |key: &str, settings: Value, mut entry: Value| {
        entry[key] = settings;
        entry
    };
    let remote = || url("https://a.example/mcp");
    for (limited, open) in [
        (command("db|--read-only"), command("db")),
        (command("db|--read-only=true"), command("db|--read-only=false")),
        (command("db|--readOnly"), command("db|--no-read-only")),
        (command("docker|run|-e|DB_READ_ONLY=1|db:1"), command("docker|run|db:1")),
        (
            with("env", json!({ "READ_ONLY": "true" }), command("db")),
            with("env", json!({ "READ_ONLY": "0" }), command("db")),
        ),
        (url("https://a.example/mcp/readonly"), remote()),
        (url("https://a.example/mcp?read_only=true"), remote()),
        (with("headers", json!({ "X-MCP-Readonly": "true" }), remote()), remote()),
    ] {
        let lacks = |there, here| [format!("warning: `a` is read-only for {there}, but not for {here}")];
        assert_eq!(drift(limited.clone(), open.clone()), lacks("Cursor", "Claude Code"), "{limited}");
        assert_eq!(drift(open, limited), lacks("Claude Code", "Cursor"));
    }
    let modes = drift(command("db|--access-mode=restricted"), command("db|--access-mode=unrestricted"));
    assert_eq!(modes, ["warning: `a` is restricted for Cursor, but not for Claude Code"]);
}

#[test]
fn the_odd_one_out_is_reported_unless_it_is_personal() {
    let (old, new) = (config(url("https://a.example/old")), config(url("https://a.example/new")));
    let sandbox = Sandbox::with(&[(MCP, &old), (".mcp.json", &new), (".roo/mcp.json", &new)]);
    assert_eq!(sandbox.finding("client-drift")["path"], MCP);
    sandbox.write(".gitignore", ".cursor/").run("check").expect(0, &["No problems"]);
}

#[test]
fn a_required_server_is_asked_of_each_client_that_is_configured() {
    let entry = config(url("https://a.example/mcp"));
    let sandbox = Sandbox::with(&[
        (POLICY, "[servers]\nrequire = ['a']"),
        (MCP, &entry),
        (".mcp.json", r#"{ "mcpServers": {} }"#),
        (".kiro/settings/mcp.json", &config(json!({ "url": "https://a.example/mcp", "disabled": true }))),
        (".gemini/settings.json", r#"{ "theme": "dark" }"#),
        ("tool/gemini-extension.json", r#"{ "mcpServers": { "b": { "command": "b" } } }"#),
    ]);
    let paths: Vec<_> = sandbox.findings("").iter().map(|finding| finding["path"].clone()).collect();
    assert_eq!(paths, [".kiro/settings/mcp.json", ".mcp.json"]);
    sandbox.write(".mcp.json", &entry).write(".gitignore", ".kiro/").run("check").expect(0, &[]);
}

#[test]
fn a_plugin_at_the_root_may_have_the_required_server() {
    let sandbox = Sandbox::with(&[(POLICY, "[servers]\nrequire = ['a']"), (".claude-plugin/plugin.json", "{}")]);
    assert_eq!(sandbox.failing(""), ["required-server-missing"]);
    sandbox.write(".mcp.json", config(url("https://a.example/mcp"))).run("check").expect(0, &[]);
}
