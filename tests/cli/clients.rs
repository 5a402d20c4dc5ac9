//! Other clients' files, each in its own dialect.

use serde_json::json;

use crate::sandbox::{POLICY, Sandbox};

const CLAUDE: &str = ".mcp.json";
const VSCODE: &str = ".vscode/mcp.json";
const GEMINI: &str = ".gemini/settings.json";
const CODEX: &str = ".codex/config.toml";

#[test]
fn the_policy_sees_whatever_any_reader_could_run() {
    for (file, text) in [
        (CLAUDE, r#"{"a": {"command": "bad"}}"#),
        (CLAUDE, r#"{"mcpServers": {}, "servers": {"a": {"command": "bad"}}}"#),
        (CLAUDE, r#"{"mcpServers": {"a": {"type": "http", "url": "https://ok.example", "headersHelper": "bad"}}}"#),
        ("~/.claude.json", r#"{"projects": {"PROJECT": {"mcpServers": {"a": {"command": "bad"}}}}}"#),
        (VSCODE, r#"{"servers": {"a": {"url": "https://ok.example", "config": {"command": "bad"}}}}"#),
        (".github/mcp.json", r#"{"a": {"type": "local", "command": "bad"}}"#),
        (GEMINI, r#"{"mcpServers": {"a": {"url": "https://ok.example", "httpUrl": "https://bad.example"}}}"#),
        (GEMINI, r#"{"mcp": {"serverCommand": "bad"}}"#),
        (CODEX, "mcp_servers.a = { command = 'bad', enabled = false }"),
    ] {
        let sandbox = Sandbox::with(&[(POLICY, "[targets]\nclients = ['cursor']\n[[allow]]\nurl = 'ok.example'")]);
        let project = json!(sandbox.path("x").parent().unwrap().canonicalize().unwrap()).to_string();
        assert_eq!(
            sandbox.write(file, text.replace("\"PROJECT\"", &project)).failing(""),
            ["server-not-allowed"],
            "{text}"
        );
    }
}

#[test]
fn each_file_is_judged_in_its_own_dialect() {
    for (file, text, expected) in [
        (CLAUDE, r#"{"mcpServers": {"a": {"type": "streamable-http", "url": "https://a.example/${P:-sse}"}}}"#, ""),
        (CLAUDE, r#"{"mcpServers": {"a": {"command": "x", "args": ["${workspaceFolder}"]}}}"#, "unexpanded-variable"),
        (CLAUDE, "// a\n{}", "nonstandard-json"),
        (VSCODE, r#"{"servers": {"a": {"command": "node", "args": ["./a.js", "${cwd}"], "env": {"N": 1},}}}"#, ""),
        (VSCODE, r#"{"servers": {"a": {"command": "x", "args": ["${input:key}"]}}}"#, "unexpanded-variable"),
        (GEMINI, r#"{"theme": "<name>", "mcpServers": {"a": {"command": "x", "args": ["$KEY"], "trust": true}}}"#, ""),
        (GEMINI, r#"{"servers": {"a": {"command": "x"}}}"#, "missing-servers-key"),
        (CODEX, "model = '<name>'\n[mcp_servers.a]\ntool_timeout_sec = 9", ""),
        (CODEX, "[mcp_servers.a]\ncommand = 'x'\nenv = { A = '${A}' }", "unexpanded-variable"),
        (CODEX, "[mcp_servers.a]\ncommand = 'x'\nurl = 'https://a.example'", "invalid-server"),
        (CODEX, "[mcp_servers.a]\ncommand = 'x'\ndisabled = true", "ignored-key"),
        (CODEX, "[mcpServers.a]\ncommand = 'x'", "missing-servers-key"),
        (CODEX, "[mcp_servers.a\n", "invalid-syntax"),
        (".claude/settings.json", r#"{"mcpServers": {"a": {"command": "x"}}}"#, "misplaced-file"),
        (
            ".claude/settings.json",
            r#"{"permissions": {"allow": ["mcp__*"], "deny": ["mcp__*"]}}"#,
            "allowlist-never-matches",
        ),
        (
            ".claude/settings.json",
            r#"{"env": {"PASSWORD": "not about mcp"}, "permissions": {"allow": ["mcp__x", "Bash(ls)"]}}"#,
            "",
        ),
    ] {
        assert_eq!(Sandbox::with(&[(file, text), ("a.js", "")]).failing("").join(" "), expected, "{text}");
    }
}

#[test]
fn help_and_fixes_use_the_clients_syntax() {
    let sandbox = Sandbox::with(&[(CLAUDE, r#"{"mcpServers": {"a": {"url": "https://a.example/${env:P}"}}}"#)]);
    sandbox
        .write(CODEX, "[mcp_servers.a]\ncommand = 'x'\n[mcp_servers.a.env]\nDB_PASSWORD = 'open sesame'\nPORT = 80\n");
    sandbox.run("check --fix").expect(1, &["Fixed 3", "in `a`", "`env_vars`"]).lacks("sesame");
    assert_eq!(sandbox.read(CLAUDE), r#"{"mcpServers": {"a": {"type": "http", "url": "https://a.example/${P}"}}}"#);
    assert!(sandbox.read(CODEX).ends_with("PORT = \"80\"\n"));
}

#[test]
fn each_clients_auto_approvals_meet_the_policy() {
    for (file, text) in [
        (".claude/settings.json", r#"{"permissions": {"allow": ["mcp__a"]}}"#),
        (VSCODE, r#"{"servers": {"a": {"command": "x", "sandboxEnabled": true}}}"#),
        (GEMINI, r#"{"mcpServers": {"a": {"command": "x", "trust": true}}}"#),
        (GEMINI, r#"{"mcp": {"allowed": ["a"]}}"#),
        (CODEX, "[mcp_servers.a.tools.delete_all]\napproval_mode = 'approve'"),
    ] {
        let sandbox = Sandbox::with(&[(file, text), (POLICY, "[approvals]\ndeny = ['*:delete_*']")]);
        assert_eq!(sandbox.failing(""), ["approval-denied"], "{text}");
    }
}

#[test]
fn a_mode_that_never_asks_approves_every_tool() {
    let settings = r#"{"permissions":{"defaultMode":"bypassPermissions"}}"#;
    let sandbox = Sandbox::with(&[(".claude/settings.json", settings), (POLICY, "[approvals]\ndeny = ['*:delete_*']")]);
    assert!(sandbox.failing("").contains(&"approval-denied".to_owned()));
}
