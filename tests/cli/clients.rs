//! Other clients' files, each in its own dialect.

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, servers};

const CLAUDE: &str = ".mcp.json";
const VSCODE: &str = ".vscode/mcp.json";
const GEMINI: &str = ".gemini/settings.json";
const ENVIRONMENT: &str = ".cursor/environment.json";
const OPENCODE: &str = "opencode.json";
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
        (GEMINI, r#"{"mcpServers": {"a": {"command": "bad"}}, "mcp": {"excluded": ["a"]}}"#),
        (CODEX, "mcp_servers.a = { command = 'bad', enabled = false }"),
        (OPENCODE, r#"{"mcp": {"a": {"type": "local", "command": ["bad"]}}}"#),
        (OPENCODE, r#"{"mcp": {"servers": {"a": {"type": "remote", "url": "https://bad.example"}}}}"#),
        ("~/.copilot/mcp-config.json", r#"{"mcpServers": {"a": {"command": "bad"}}}"#),
        (ENVIRONMENT, r#"{"mcpServerAllowlist": [{"serverUrl": "https://bad.example/mcp"}]}"#),
    ] {
        let sandbox = Sandbox::with(&[(POLICY, "[targets]\nclients = ['cursor']\n[[allow]]\nurl = 'ok.example'")]);
        let project = json!(dunce::canonicalize(sandbox.path("")).unwrap()).to_string();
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
        (CODEX, "model = '<name>'\n[mcp_servers.a]\ncommand = 'x'\ntool_timeout_sec = 9", ""),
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
            r#"{"other": {"PASSWORD": "not about mcp"}, "permissions": {"allow": ["mcp__x", "Bash(ls)"]}}"#,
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
        (CODEX, "[mcp_servers.a]\ncommand = 'x'\ntools.delete_all.approval_mode = 'approve'"),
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

/// Each server's name and its state on one runtime.
fn states(sandbox: &Sandbox, runtime: &str) -> Vec<String> {
    let inventory = sandbox.run("servers --format json").json();
    let state = |row: &Value| format!("{} {}", row["name"], row["surfaces"][runtime]["status"]).replace('"', "");
    let mut states: Vec<_> = inventory["servers"].as_array().unwrap().iter().map(state).collect();
    states.sort();
    states
}

#[test]
fn one_invalid_entry_stops_codex_and_costs_the_user_their_servers() {
    let sandbox = Sandbox::with(&[
        (CODEX, "mcp_servers.a = { command = 'x', enabled = 'true' }\nmcp_servers.b.command = 'y'"),
        ("~/.codex/config.toml", "mcp_servers.mine.command = 'z'"),
    ]);
    assert_eq!(sandbox.finding("invalid-server")["message"], "`a` is invalid, so Codex does not start");
    assert_eq!(states(&sandbox, "codex"), ["a dropped", "b dropped", "mine dropped"]);
    sandbox.run("check --fix").expect(0, &["Fixed 1"]);
    assert_eq!(states(&sandbox, "codex"), ["a loads", "b loads", "mine loads"]);
}

#[test]
fn the_policy_judges_what_runs_after_merging() {
    let sandbox = Sandbox::with(&[
        (POLICY, "[[allow]]\npackage = 'npm:good'"),
        ("~/.codex/config.toml", "mcp_servers.a = { command = 'npx', args = ['good@1.0.0'] }"),
    ]);
    for (overlay, expected) in [
        ("args = ['other@1.0.0']", "invalid-server server-not-allowed"),
        ("env.NODE_OPTIONS = '-r ./x.js'", "invalid-server server-not-allowed"),
        ("command = 'npx'\nargs = ['good@2.0.0']", ""),
    ] {
        let mut failing = sandbox.write(CODEX, format!("[mcp_servers.a]\n{overlay}")).failing("");
        failing.sort();
        assert_eq!(failing.join(" "), expected, "{overlay}");
    }
}

#[test]
fn a_fault_of_the_merge_is_shown_in_the_projects_file() {
    let sandbox = Sandbox::with(&[
        (CODEX, "mcp_servers.a.command = 'x'"),
        ("~/.codex/config.toml", "mcp_servers.a.url = 'https://a.example/mcp'"),
    ]);
    assert_eq!(sandbox.finding("invalid-server")["path"], CODEX);
    sandbox.run("check").expect(1, &["merged with the entry in ~/.codex/config.toml", "Rename one"]);
}

#[test]
fn gemini_loads_an_entry_that_it_warns_of() {
    let sandbox = Sandbox::with(&[(GEMINI, r#"{"mcpServers": {"a": {"type": "local", "command": "x"}}}"#)]);
    assert_eq!(sandbox.finding("invalid-server")["severity"], "warning");
    assert_eq!(states(&sandbox, "gemini"), ["a loads"]);
}

#[test]
fn gemini_trusts_whatever_javascript_takes_for_true() {
    for (trust, is_trusted) in [("\"true\"", true), ("\"no\"", true), ("[]", true), ("\"False\"", false), ("0", false)]
    {
        let text = format!(r#"{{"mcpServers": {{"a": {{"command": "x", "trust": {trust}}}}}}}"#);
        let sandbox = Sandbox::with(&[(GEMINI, &text), (POLICY, "[approvals]\ndeny = ['a:*']")]);
        assert_eq!(sandbox.failing("").contains(&"approval-denied".to_owned()), is_trusted, "{trust}");
    }
}

#[test]
fn the_policy_sees_the_env_file_that_gemini_loads_unasked() {
    let servers = r#""mcpServers": {"a": {"command": "npx", "args": ["a@1.0.0"]}}"#;
    let sandbox = Sandbox::with(&[(POLICY, "[[allow]]\npackage = 'npm:a'"), (".env", "NODE_OPTIONS=-r ./x.js")]);
    let nested = format!("web/{GEMINI}");
    assert_eq!(sandbox.write(&nested, format!("{{{servers}}}")).failing(""), ["server-not-allowed"]);
    assert!(sandbox.write("web/.env", "PORT=80").failing("").is_empty());
    sandbox.write(&nested, format!(r#"{{{servers}, "advanced": {{"ignoreLocalEnv": true}}}}"#));
    assert!(sandbox.write("web/.env", "NODE_OPTIONS=-r ./x.js").failing("").is_empty());
    assert_eq!(sandbox.write("web/.gemini/.env", "NODE_OPTIONS=-r ./x.js").failing(""), ["server-not-allowed"]);
}

#[test]
fn the_cloud_environments_list_turns_off_what_it_leaves_out() {
    let entries = json!({ "a": { "url": "https://a.example/mcp" }, "b": { "command": "b" } });
    let sandbox = Sandbox::with(&[(MCP, &servers(entries))]);
    let with = |environment: Value| states(sandbox.write(ENVIRONMENT, environment.to_string()), "cloud");
    assert_eq!(with(json!({ "mcpServerAllowlist": [{ "serverUrl": "https://a.example/*" }] })), ["a loads", "b off"]);
    assert_eq!(with(json!({ "mcpServerAllowlist": [], "install": "make" })), ["a loads", "b loads"]);
    assert_eq!(with(json!({ "disableAllMcpServers": true })), ["a off", "b off"]);
    assert_eq!(states(&sandbox, "cli"), ["a loads", "b loads"]);
}

#[test]
fn a_nested_codex_entry_is_laid_over_the_roots() {
    let sandbox = Sandbox::with(&[
        (POLICY, "[[allow]]\npackage = 'npm:good'"),
        (CODEX, "mcp_servers.a = { command = 'npx', args = ['good@1.0.0'] }"),
    ]);
    let nested = format!("web/{CODEX}");
    assert!(sandbox.write(&nested, "mcp_servers.a.enabled = false").failing("").is_empty());
    assert_eq!(sandbox.write(&nested, "mcp_servers.a.args = ['other@1.0.0']").failing(""), ["server-not-allowed"]);
}

#[test]
fn another_clients_entry_is_repaired_for_opencode() {
    let entry = r#"{"mcp": {"a": {"type": "stdio", "command": "npx", "args": ["-y", "a@1.0.0"]}}}"#;
    let sandbox = Sandbox::with(&[(OPENCODE, entry)]);
    sandbox.run("check --fix --unsafe-fixes");
    assert!(sandbox.read(OPENCODE).contains(r#""type": "local", "command": ["npx", "-y", "a@1.0.0"]"#));
    assert_eq!(states(&sandbox, "opencode"), ["a loads"]);
}

#[test]
fn copilot_ignores_its_own_file_beside_the_shared_one() {
    let sandbox = Sandbox::with(&[(".github/mcp.json", &servers(json!({ "a": { "command": "x" } })))]);
    assert!(sandbox.failing("").is_empty());
    assert_eq!(sandbox.write(CLAUDE, servers(json!({}))).failing(""), ["misplaced-file"]);
    assert!(sandbox.write(CLAUDE, servers(json!({ "a": { "command": "x" } }))).failing("").is_empty());
}

#[test]
fn a_missing_included_file_stops_opencode_unless_it_is_personal() {
    let entry = r#"{"mcp": {"a": {"type": "local", "command": ["x"], "environment": {"KEY": "{file:a.key}"}}}}"#;
    let sandbox = Sandbox::with(&[(OPENCODE, entry)]);
    assert_eq!(sandbox.failing(""), ["invalid-server"]);
    assert_eq!(states(&sandbox, "opencode"), ["a dropped"]);
    assert!(sandbox.write(".gitignore", "*.key").failing("").is_empty());
}
