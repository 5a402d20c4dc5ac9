//! The advice for relative paths and env files, and their severities. `tests/conformance/cures.py` runs the launches.

use mcpolicy::lint::RULES;
use serde_json::{Value, json};

use super::{USER_MCP, project, url};
use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

fn help(sandbox: &Sandbox, rule: &str) -> String {
    sandbox.finding(rule)["help"].as_str().unwrap().to_owned()
}

/// The entry that the help spells out.
fn advised(help: &str) -> Value {
    let members = help.split('`').find(|quoted| quoted.starts_with("\"command\"")).expect(help);
    serde_json::from_str(&format!("{{{members}}}")).unwrap()
}

fn with_env_file(line: &str) -> Value {
    let mut server = command(line);
    server["envFile"] = json!("${workspaceFolder}/.env");
    server
}

#[test]
fn the_advised_launch_suits_the_program_and_is_clean_in_the_cli() {
    for (rule, server, script) in [
        ("relative-path", command("node|./tools/a.js"), "node tools/a.js"),
        ("relative-path", command("php tools/a.js serve"), "php tools/a.js serve"),
        ("relative-path", command("acme|--config=./a.toml|two words"), "acme --config=./a.toml 'two words'"),
        ("editor-only-variable", command("node|${workspaceFolder}${/}tools/a.js"), "node tools/a.js"),
        ("editor-only-variable", command("acme|${workspaceFolder}"), "acme '.'"),
        ("unexpanded-variable", command("node|${CLAUDE_PLUGIN_ROOT}/tools/a.js"), "node tools/a.js"),
        ("env-file-not-loaded", with_env_file("node|tools/a.js"), "node --env-file=.env tools/a.js"),
        ("env-file-not-loaded", with_env_file("uv|run|acme"), "uv run --env-file=.env acme"),
        ("env-file-not-loaded", with_env_file("acme|serve"), "npx -y dotenv-cli@11.0.0 -e .env -- acme serve"),
    ] {
        let sandbox = project(server);
        sandbox.write("a.toml", "").write(POLICY, "[targets]\nsurfaces = ['editor', 'cli']");
        assert_ne!(sandbox.finding(rule)["severity"], "note", "{script}");
        let entry = advised(&help(&sandbox, rule));
        assert_eq!(entry, command(&format!("git|-c|alias.mcp=!{script}|mcp")));
        assert_eq!(sandbox.write(MCP, config(entry)).failing(""), [""; 0], "{script}");
    }
}

#[test]
fn a_node_project_is_advised_a_package_script() {
    let sandbox = project(command("node|tools/a.js|${env:A}"));
    sandbox.write("package.json", "{}");
    assert!(help(&sandbox, "relative-path").contains(r#"add `"mcp:a": "node tools/a.js"`"#));
    assert_eq!(sandbox.finding("relative-path")["fix"], Value::Null);

    sandbox.write("package.json", r#"{ "scripts": { "serve": "node ./tools/a.js" } }"#);
    assert_eq!(advised(&help(&sandbox, "relative-path")), command("npm|run|--silent|serve|--|${env:A}"));
    sandbox.write("pnpm-workspace.yaml", "");
    assert_eq!(advised(&help(&sandbox, "relative-path")), command("pnpm|-w|--silent|run|serve|${env:A}"));
    sandbox.run("check --fix --unsafe-fixes").expect(0, &["Fixed 1"]);
}

#[test]
fn a_team_that_starts_at_the_root_keeps_plain_paths() {
    let sandbox = project(with_env_file("node|tools/a.js"));
    assert!(help(&sandbox, "relative-path").contains(r#"`relative-path = "off"`"#));
    sandbox.write(POLICY, "[rules]\nrelative-path = 'off'");
    assert_eq!(advised(&help(&sandbox, "env-file-not-loaded")), command("node|--env-file=.env|tools/a.js"));
}

#[test]
fn launches_that_work_from_any_folder_are_clean() {
    for line in [
        "npm|run|--silent|serve",
        "node|--run|serve",
        "pnpm|-w|--silent|run|serve",
        "pnpm|exec|acme",
        "npm|exec|--no|--|acme",
        "git|-c|alias.mcp=!node --env-file=.env tools/a.js|mcp",
        "sh|-c|cd \"$(git rev-parse --show-toplevel)\" && node --env-file=.env tools/a.js",
    ] {
        let server = if line.contains("serve") || line.contains(".env") { with_env_file(line) } else { command(line) };
        let sandbox = project(server);
        sandbox.write("package.json", r#"{ "scripts": { "serve": "node --env-file=.env tools/a.js" } }"#);
        assert_eq!(sandbox.failing("--surface editor --surface cli --os linux"), [""; 0], "{line}");
    }
}

#[test]
fn what_breaks_no_likely_target_is_a_note() {
    let (relative, sse) = (command("node|tools/a.js"), url("https://a.example/sse"));
    for (file, server, args, rule, severity) in [
        (MCP, relative.clone(), "", "relative-path", "warning"),
        (MCP, relative.clone(), "--surface cli", "relative-path", "error"),
        (MCP, relative.clone(), "--surface editor", "relative-path", "note"),
        (".mcp.json", relative, "", "relative-path", "note"),
        (".mcp.json", command("node|nowhere.js"), "", "missing-path", "warning"),
        (MCP, command("node|${workspaceFolder}/tools/a.js"), "", "editor-only-variable", "note"),
        (MCP, command("acme|${workspaceFolder}"), "--surface editor --surface cli", "editor-only-variable", "error"),
        (MCP, url("http://localhost:1/sse"), "", "cloud-unsupported-transport", "note"),
        (MCP, command("mcp-remote|http://localhost:1/mcp"), "", "cloud-unsupported-transport", "note"),
        (USER_MCP, sse.clone(), "", "cloud-unsupported-transport", "note"),
        (USER_MCP, sse, "--surface cloud", "cloud-unsupported-transport", "error"),
    ] {
        let findings = Sandbox::with(&[(file, &config(server.clone())), ("tools/a.js", "")]).findings(args);
        let finding = findings.iter().find(|finding| finding["rule"] == rule);
        assert_eq!(finding.map(|finding| &finding["severity"]), Some(&json!(severity)), "{server} in {file} {args}");
    }
}

#[test]
fn no_page_shows_as_good_an_entry_that_fails_in_the_cli() {
    for rule in RULES.iter().filter(|rule| rule.is_static()) {
        let findings = crate::pages::example(rule, "Good").findings("");
        let fails = ["editor-only-variable", "env-file-not-loaded", "relative-path"];
        assert!(!findings.iter().any(|it| fails.iter().any(|rule| it["rule"] == *rule)), "{}", rule.id);
    }
}
