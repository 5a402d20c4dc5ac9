//! Advice and fixes that must suit the launcher and the client.

use serde_json::{Value, json};

use crate::sandbox::{MCP, Sandbox, command, config};

const SSE: &str = "https://mcp.linear.app/sse";

fn help(file: &str, text: &str, rule: &str) -> String {
    Sandbox::with(&[(file, text), ("a.js", "")]).finding(rule)["help"].as_str().unwrap().to_owned()
}

fn fixed(file: &str, entry: Value) -> String {
    let sandbox = Sandbox::with(&[(file, &config(entry))]);
    sandbox.run("check --fix --unsafe-fixes");
    sandbox.read(file)
}

#[test]
fn a_query_outlives_the_address_that_it_stood_on() {
    let bridged = command(&format!("npx|mcp-remote@0.1.38|{SSE}?readonly=true"));
    assert!(fixed(MCP, bridged).contains(r#""url": "https://mcp.linear.app/mcp?readonly=true""#));
    let direct = config(json!({ "url": format!("{SSE}?readonly=true") }));
    assert!(help(MCP, &direct, "retired-server").contains("/mcp?readonly=true`"));
}

#[test]
fn an_address_is_not_replaced_where_more_must_change() {
    for (file, entry, words) in [
        (".roo/mcp.json", json!({ "type": "sse", "url": SSE }), "the client's `type`"),
        (".mcp.json", command(&format!("uvx|mcp-proxy==0.13.0|{SSE}")), "`--transport streamablehttp`"),
    ] {
        assert!(help(file, &config(entry.clone()), "retired-server").contains(words), "{file}");
        assert!(fixed(file, entry).contains(SSE), "{file}");
    }
    assert!(fixed(".mcp.json", command("fastmcp|dev|inspector|server")).contains("dev"));
}

#[test]
fn the_env_file_is_named_where_the_launcher_finds_it() {
    for (line, words) in [
        ("uv|--directory|tools|run|serve", "-e .env -- uv --directory tools run serve"),
        ("uvx|--|a==1.0.0", "uvx --env-file=.env -- a==1.0.0"),
        ("docker|run|-i|acme/a:1", "docker run -i --env-file=.env acme/a:1"),
        ("docker|run|-i|-e|A|acme/a:1", "-e .env -- docker run -i -e A acme/a:1"),
    ] {
        let mut entry = command(line);
        entry["envFile"] = json!("${workspaceFolder}/.env");
        let help = help(MCP, &config(entry), "env-file-not-loaded");
        assert!(help.contains(words), "{help}");
    }
}

#[test]
fn opencode_is_advised_in_its_own_keys() {
    let file = |words: &[&str]| json!({ "mcp": { "a": { "type": "local", "command": words } } }).to_string();
    let anchored = help("opencode.json", &file(&["node", "${workspaceFolder}/a.js"]), "unexpanded-variable");
    assert!(anchored.contains(r#""command": ["node", "a.js"]"#), "{anchored}");
    assert!(help("opencode.json", &file(&["npx", "tavily-mcp"]), "incomplete-server").contains("to `environment`"));
}

#[test]
fn a_script_runner_that_is_quiet_gets_no_warning() {
    for (line, file, text) in [
        ("yarn|mcp", "package.json", r#"{ "packageManager": "yarn@4.1.0" }"#),
        ("yarn|mcp", ".yarnrc.yml", ""),
        ("npm|run|mcp", "web/.npmrc", "loglevel=silent"),
    ] {
        let sandbox = Sandbox::with(&[("web/.mcp.json", &config(command(line)))]);
        assert_eq!(sandbox.failing(""), ["launcher-misuse"], "{file}");
        assert_eq!(sandbox.write(file, text).failing(""), [""; 0], "{file}");
    }
}

#[test]
fn a_variable_that_may_arrive_is_no_warning() {
    let env = json!({ "JIRA_URL": "https://acme.atlassian.net", "JIRA_API_TOKEN": "${JIRA_API_TOKEN}" });
    let inherited = json!({ "command": "uvx", "args": ["mcp-atlassian"], "env": env });
    assert!(!Sandbox::with(&[(".mcp.json", &config(inherited))]).failing("").contains(&"incomplete-server".to_owned()));

    let named = json!({ "command": "npx", "args": ["tavily-mcp@1.0.0"], "env_vars": ["TAVILY_API_KEY"] });
    let plugin =
        Sandbox::with(&[("p/.codex-plugin/plugin.json", r#"{ "name": "p" }"#), ("p/.mcp.json", &config(named))]);
    plugin.run("check").expect(0, &["No problems"]);
}
