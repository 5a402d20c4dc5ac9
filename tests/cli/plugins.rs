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
fn a_plugin_has_variables_and_placeholders_of_its_own() {
    let claude = json!({
        "a": command("node|${CLAUDE_PLUGIN_ROOT}/a.js|${user_config.region}|${CLAUDE_PROJECT_DIR}"),
        "b": { "type": "http", "url": "" },
        "c": command("php|artisan|mcp"),
    });
    let sandbox = Sandbox::with(&[
        ("p/a.js", ""),
        ("p/.claude-plugin/plugin.json", r#"{ "name": "p", "userConfig": { "region": {} } }"#),
        ("p/.mcp.json", &claude.to_string()),
        ("q/a.js", ""),
        ("q/.cursor-plugin/plugin.json", MANIFEST),
        ("q/mcp.json", &config(command("node|${CURSOR_PLUGIN_ROOT}/a.js|${REGION}"))),
        ("r/a.js", ""),
        ("r/gemini-extension.json", &config(command("node|${extensionPath}${/}a.js"))),
    ]);
    sandbox.run("check").expect(0, &["No problems in 3 files"]);
    sandbox.write("p/.claude-plugin/plugin.json", MANIFEST);
    sandbox.write("q/mcp.json", config(command("node|a.js")));
    sandbox.write("r/gemini-extension.json", config(command("node|${extensionPath}${/}b.js")));
    assert_eq!(sandbox.failing(""), ["invalid-plugin", "relative-path", "missing-path"]);
    assert_eq!(sandbox.finding("relative-path")["help"], "Write `${CURSOR_PLUGIN_ROOT}/a.js`.");
    for (variable, rule) in [("CLAUDE_PLUGIN_ROOT:-.", "invalid-plugin"), ("PLUGIN_ROOT", "unexpanded-variable")] {
        sandbox.write("p/.mcp.json", config(command(&format!("node|${{{variable}}}/a.js"))));
        assert_eq!(sandbox.failing("p"), [rule]);
    }
}

#[test]
fn an_agent_plugin_is_held_to_its_standard() {
    let manifest = r#"{ "$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p" }"#;
    let failing =
        |entry| Sandbox::with(&[("plugin.json", manifest), ("bin/a", ""), ("mcp.json", &config(entry))]).failing("");
    let good = json!({ "type": "stdio", "command": "./bin/a", "args": ["${PLUGIN_DATA}/a"], "cwd": "${PLUGIN_ROOT}" });
    assert_eq!(failing(good), [""; 0]);
    for bad in [
        json!({ "command": "a" }),
        json!({ "type": "http", "url": "https://a.example/mcp" }),
        json!({ "type": "stdio", "command": "a", "cwd": "/srv" }),
        json!({ "type": "stdio", "command": "${PLUGIN_ROOT}/bin/a" }),
        json!({ "type": "stdio", "command": "a", "env": { "PLUGIN_DATA": "x" } }),
    ] {
        assert_eq!(failing(bad.clone()), ["invalid-server"], "{bad}");
    }
}

#[test]
fn a_server_in_the_manifest_hides_the_plugins_own_and_no_other_plugins() {
    let entry = config(command("acme"));
    let sandbox = Sandbox::with(&[
        ("p/.cursor-plugin/plugin.json", r#"{ "mcpServers": [{ "a": { "command": "acme" } }] }"#),
        ("p/mcp.json", &entry),
        ("~/.cursor/plugins/local/q/mcp.json", &entry),
    ]);
    let inventory = sandbox.run("servers --user-files check --format json").json();
    let records = inventory["servers"].as_array().unwrap();
    let states: Vec<_> = records.iter().map(|record| &record["surfaces"]["cli"]["status"]).collect();
    assert_eq!(states, ["loads", "shadowed", "loads"]);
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
fn a_launch_that_fails_under_any_client_is_reported_for_one_that_is_not_modelled() {
    let entries = json!({ "mcpServers": {
        "deaf": { "command": "docker", "args": ["run", "--rm", "acme/docs:1.4"] },
        "gone": { "command": "npx", "args": ["-y", "@modelcontextprotocol/server-git@1.0.0"] },
        "idle": { "command": "github-mcp-server" },
        "hosted": { "url": "https://api.githubcopilot.com/mcp/" },
    }});
    let faults = ["launcher-misuse", "retired-server", "incomplete-server"];
    assert_eq!(Sandbox::with(&[(".kiro/settings/mcp.json", &format!("{entries:#}"))]).failing(""), faults);
    let desktop = Sandbox::with(&[("~/.config/Claude/claude_desktop_config.json", &format!("{entries:#}"))]);
    assert_eq!(
        desktop.failing("").split_last().unwrap(),
        (&"transport-mismatch".to_owned(), &faults.map(String::from)[..])
    );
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

#[test]
fn since_does_not_excuse_a_server_that_an_unmodelled_client_now_starts() {
    let entry = |is_off: bool| config(json!({ "command": "shell-mcp", "disabled": is_off }));
    let sandbox = Sandbox::with(&[(POLICY, DENY), (".roo/mcp.json", &entry(true))]);
    sandbox.commit().run("check --since HEAD").expect(0, &[]);
    sandbox.write(".roo/mcp.json", entry(false)).run("check --since HEAD").expect(1, &["server-denied"]);
}

#[test]
fn an_entry_that_wraps_its_transport_is_told_to_unwrap_it() {
    let entry = config(json!({ "transport": { "type": "http", "url": "https://a.example/mcp" } }));
    Sandbox::with(&[(MCP, &entry)]).run("check").expect(1, &["out of `transport`"]).lacks("too deep");
}

#[test]
fn a_file_beside_the_manifest_is_misplaced_unless_the_manifest_names_it() {
    let sandbox = Sandbox::with(&[(".claude-plugin/mcp.json", &config(command("acme")))]);
    assert_eq!(sandbox.write(".claude-plugin/plugin.json", r#"{ "name": "a" }"#).failing(""), ["misplaced-file"]);
    let naming = r#"{ "name": "a", "mcpServers": "./.claude-plugin/mcp.json" }"#;
    assert_eq!(sandbox.write(".claude-plugin/plugin.json", naming).failing(""), [""; 0]);
}

#[test]
fn servers_in_vs_codes_settings_are_misplaced_unless_they_are_an_extensions() {
    for (key, expected) in [("mcpServers", 1), ("github.copilot.chat.mcp.servers", 1), ("other.mcp.servers", 0)] {
        let settings = json!({ key: { "a": command("acme") } }).to_string();
        let failing = Sandbox::with(&[(".vscode/settings.json", &settings)]).failing("");
        assert_eq!(failing, ["misplaced-file"].repeat(expected), "{key}");
    }
}
