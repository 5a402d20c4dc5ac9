//! Plugins, the clients that are not modelled, and servers that cannot be seen.

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

const DENY: &str = "[[deny]]\ncommand = 'shell-mcp*'";
const MANIFEST: &str = r#"{ "name": "p" }"#;

/// In `text`, `SERVERS` stands for a map with a server that [`DENY`] denies.
fn denied(text: &str) -> String {
    text.replace("SERVERS", r#"{ "a": { "type": "stdio", "command": "shell-mcp" } }"#)
}

/// The rule, path and client of each finding.
fn summary(findings: &[Value]) -> Vec<String> {
    findings.iter().map(|it| ["rule", "path", "client"].map(|key| it[key].as_str().unwrap_or("-")).join(" ")).collect()
}

#[test]
fn the_policy_reaches_a_server_in_each_place() {
    let usual = r#"{ "mcpServers": SERVERS }"#;
    for (client, path, text) in [
        ("claude", ".claude-plugin/plugin.json", usual),
        ("claude", ".claude-plugin/marketplace.json", r#"{ "plugins": [{ "source": "./", "mcpServers": SERVERS }] }"#),
        ("cursor", "p/.cursor-plugin/plugin.json", r#"{ "mcpServers": [SERVERS] }"#),
        ("cursor", ".cursor/plugins/p/.cursor-plugin/plugin.json", r#"{ "\u006dcpServers": SERVERS }"#),
        ("gemini", "gemini-extension.json", usual),
        ("gemini", "~/.gemini/extensions/p/gemini-extension.json", usual),
        ("copilot", "plugin.json", usual),
        ("codex", ".codex-plugin/plugin.json", usual),
        ("kiro", ".kiro/settings/mcp.json", usual),
        ("junie", "~/.junie/mcp/mcp.json", usual),
        ("antigravity", ".agents/mcp_config.json", usual),
        ("roo", ".roo/mcp.json", usual),
        ("devin", ".devin/config.json", usual),
        ("windsurf", "~/.codeium/windsurf/mcp_config.json", usual),
        ("claude-desktop", "~/Library/Application Support/Claude/claude_desktop_config.json", usual),
        ("zed", ".zed/settings.json", r#"{ "context_servers": SERVERS, }"#),
        ("zed", ".zed/settings.json", r#"{ "context_servers": { "a": { "command": { "path": "shell-mcp" } } } }"#),
        ("amp", ".amp/settings.jsonc", r#"{ "amp.mcpServers": SERVERS }"#),
        ("vscode", "Shop.code-workspace", r#"{ "settings": { "mcp": { "servers": SERVERS } } }"#),
        (
            "vscode",
            ".devcontainer/a/devcontainer.json",
            r#"{ "customizations": { "vscode": { "mcp": { "servers": SERVERS } } } }"#,
        ),
        ("vscode", "~/.config/Code/User/profiles/7/mcp.json", r#"{ "servers": SERVERS }"#),
    ] {
        let findings = Sandbox::with(&[(POLICY, DENY), (path, &denied(text))]).findings("--user-files check");
        assert_eq!(summary(&findings), [format!("server-denied {path} {client}")]);
    }
}

#[test]
fn a_manifest_or_a_marketplace_leads_to_a_plugins_file_however_the_search_starts() {
    let agent = r#"{ "$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p" }"#;
    for (client, manifest, says, path, text) in [
        ("claude", "p/.claude-plugin/plugin.json", MANIFEST, "p/.mcp.json", "SERVERS"),
        ("claude", "p/.claude-plugin/plugin.json", r#"{ "mcpServers": "./a/.mcp.json" }"#, "p/a/.mcp.json", "SERVERS"),
        (
            "claude",
            ".claude-plugin/marketplace.json",
            r#"{ "plugins": [{ "source": "./p" }] }"#,
            "p/.mcp.json",
            "SERVERS",
        ),
        ("cursor", "p/.cursor-plugin/plugin.json", MANIFEST, "p/mcp.json", "SERVERS"),
        ("cursor", "p/.cursor-plugin/plugin.json", r#"{ "mcpServers": ["a/b.json"] }"#, "p/a/b.json", "SERVERS"),
        ("copilot", "p/plugin.json", MANIFEST, "p/.mcp.json", "SERVERS"),
        ("agent-plugin", "p/plugin.json", agent, "p/mcp.json", r#"{ "mcpServers": SERVERS }"#),
    ] {
        let sandbox = Sandbox::with(&[(POLICY, DENY), (manifest, says), (path, &denied(text))]);
        sandbox.commit();
        for args in ["", "--rev HEAD", "p", path] {
            assert_eq!(summary(&sandbox.findings(args)), [format!("server-denied {path} {client}")], "{args}");
        }
    }
}

#[test]
fn another_programs_manifest_leaves_a_projects_file_alone() {
    let entry = config(json!({ "url": "https://a.example/mcp" }));
    let sandbox = Sandbox::with(&[("a/plugin.json", r#"{ "id": "a-panel", "name": "A" }"#), ("a/.mcp.json", &entry)]);
    assert_eq!(summary(&sandbox.findings("")), ["invalid-server a/.mcp.json claude"]);
}

#[test]
fn nothing_is_claimed_about_what_an_unmodelled_client_loads() {
    let entries = json!({ "mcpServers": {
        "odd": { "command": ["node", "./a.js"], "env": { "A": "$B" }, "colour": 1 },
        "mine": { "command": "/Users/ada/bin/notes", "autoApprove": ["delete"] },
        "denied": { "command": "shell-mcp" },
    }});
    let policy = format!("{DENY}\n[approvals]\ndeny = ['*:delete']");
    let sandbox = Sandbox::with(&[(POLICY, &policy), (".kiro/settings/mcp.json", &format!("// Ours\n{entries:#}"))]);
    assert_eq!(sandbox.failing(""), ["machine-specific-path", "approval-denied", "server-denied"]);
    let inventory = sandbox.run("servers --format json").json();
    let records = inventory["servers"].as_array().unwrap();
    let states: Vec<_> = records.iter().map(|record| &record["surfaces"]["kiro"]["status"]).collect();
    assert_eq!(states, ["unknown", "unknown", "blocked"]);
}

#[test]
fn settings_that_do_not_mention_mcp_are_left_alone_even_if_broken() {
    let names =
        [".vscode/settings.json", ".zed/settings.json", ".devcontainer.json", "plugin.json", "apm.yml", "mcp.json"];
    Sandbox::with(&names.map(|name| (name, "{ broken"))).run("check").expect(0, &["No MCP configuration found"]);
}

#[test]
fn a_credential_is_reported_once_in_any_file_named_mcp_json() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    let text = json!({ "servers": [{ "env": { "GITHUB_TOKEN": token } }] }).to_string();
    for path in ["mcp.json", "docs/setup/MCP.json", ".cursor/rules/mcp.json", ".idea/mcp.json", ".github/a/mcp.json"] {
        let sandbox = Sandbox::with(&[(path, &text)]);
        assert_eq!(sandbox.failing(""), ["plaintext-secret"], "{path}");
        sandbox.run("check").lacks(&token);
    }
}

#[test]
fn servers_that_cannot_be_seen_get_a_note() {
    let entry = config(command("acme"));
    for (path, text, is_noted) in [
        (".claude/settings.json", r#"{ "enabledPlugins": { "a@b": true } }"#, true),
        (".claude/settings.json", r#"{ "enabledPlugins": { "a@b": false } }"#, false),
        (".cursor/settings.json", r#"{ "plugins": { "a": { "enabled": true } } }"#, true),
        (".claude-plugin/plugin.json", r#"{ "mcpServers": "./a.mcpb" }"#, true),
        (".zed/settings.json", r#"{ "context_servers": { "a": { "settings": {} } } }"#, true),
        (".rulesync/mcp.json", &entry, true),
        (".ruler/ruler.toml", "[mcp_servers.a]\ncommand = 'acme'", true),
        ("apm.yml", "dependencies:\n  mcp:\n    - io.example/a\n", true),
        ("apm.yml", "dependencies:\n  mcp: []\nscripts: {}\n", false),
    ] {
        let findings = Sandbox::with(&[(path, text)]).findings("");
        let rules: Vec<_> = findings.iter().map(|it| format!("{} {}", it["severity"], it["rule"])).collect();
        assert_eq!(rules, Vec::from_iter(is_noted.then_some(r#""note" "unseen-servers""#)), "{text}");
    }
    Sandbox::with(&[(".rulesync/mcp.json", &entry), (MCP, &entry)]).run("check").expect(0, &["No problems"]);
}
