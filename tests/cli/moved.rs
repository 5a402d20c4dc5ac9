//! A user's files, where a variable has moved them.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};

const JSON: &str = r#"{ "mcpServers": { "NAME": { "type": "stdio", "command": "acme" } } }"#;
const TOML: &str = "[mcp_servers.NAME]\ncommand = 'acme'\n";
const OPENCODE: &str = r#"{ "mcp": { "NAME": { "type": "local", "command": ["acme"] } } }"#;

fn names(sandbox: &Sandbox, variable: &str, folder: &str) -> Vec<String> {
    let run = Run::of(sandbox.mcpolicy("servers --format json").env(variable, sandbox.path(folder)));
    let name = |server: &Value| server["name"].as_str().unwrap().to_owned();
    run.json()["servers"].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn the_moved_file_is_read_in_place_of_the_usual_one() {
    for (variable, usual, moved, text) in [
        ("CLAUDE_CONFIG_DIR", ".claude.json", ".claude.json", JSON),
        ("CODEX_HOME", ".codex/config.toml", "config.toml", TOML),
        ("COPILOT_HOME", ".copilot/mcp-config.json", "mcp-config.json", JSON),
        ("GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json", JSON),
        ("XDG_CONFIG_HOME", ".config/opencode/opencode.json", "opencode/opencode.json", OPENCODE),
        ("APPDATA", "AppData/Roaming/Claude/claude_desktop_config.json", "Claude/claude_desktop_config.json", JSON),
    ] {
        let sandbox = Sandbox::with(&[(&format!("~/{usual}"), &text.replace("NAME", "usual"))]);
        assert_eq!(names(&sandbox, variable, "../elsewhere"), ["usual"], "{variable}");
        sandbox.write(&format!("../elsewhere/{moved}"), text.replace("NAME", "moved"));
        assert_eq!(names(&sandbox, variable, "../elsewhere"), ["moved"], "{variable}");
    }
}

#[test]
fn a_moved_file_can_be_named() {
    let sandbox = Sandbox::with(&[("~/work/config.toml", "[mcp_servers.docs]\nargs = 1\n")]);
    let mut check = sandbox.mcpolicy("check --format concise ../home/work/config.toml");
    let folder = dunce::canonicalize(sandbox.path("~/work")).unwrap();
    Run::of(check.env("CODEX_HOME", folder)).expect(1, &["~/work/config.toml", "invalid-server"]);
}

#[test]
fn a_projects_file_that_a_variable_names_is_read_once() {
    let sandbox = Sandbox::with(&[(".codex/config.toml", TOML)]);
    assert_eq!(names(&sandbox, "CODEX_HOME", ".codex"), ["NAME"]);
}

#[test]
fn the_usual_file_is_still_read_when_it_is_named() {
    let sandbox =
        Sandbox::with(&[("~/.codex/config.toml", "[mcp_servers.docs]\nargs = 1\n"), ("~/work/config.toml", "")]);
    let mut check = sandbox.mcpolicy("check ../home/.codex/config.toml");
    Run::of(check.env("CODEX_HOME", sandbox.path("~/work"))).expect(1, &["invalid-server"]);
}

#[test]
fn a_clients_folder_moves_as_a_whole_and_only_for_its_own_user() {
    let sandbox = Sandbox::with(&[("~/.config/opencode/opencode.jsonc", &OPENCODE.replace("NAME", "usual"))]);
    sandbox.write("../elsewhere/opencode/opencode.json", OPENCODE.replace("NAME", "moved"));
    assert_eq!(names(&sandbox, "XDG_CONFIG_HOME", "../elsewhere"), ["moved"]);
    let mut of_another = sandbox.mcpolicy("servers --home ../home");
    Run::of(of_another.env("XDG_CONFIG_HOME", sandbox.path("../elsewhere"))).expect(0, &["usual"]).lacks("moved");
}

#[test]
fn geminis_env_file_moves_with_its_settings() {
    let sandbox = Sandbox::with(&[("mcpolicy.toml", "[[allow]]\ncommand = 'acme'")]);
    sandbox
        .write("../elsewhere/.gemini/settings.json", JSON)
        .write("../elsewhere/.gemini/.env", "NODE_OPTIONS=-r ./x.js");
    Run::of(sandbox.mcpolicy("check").env("GEMINI_CLI_HOME", sandbox.path("../elsewhere")))
        .expect(1, &["NODE_OPTIONS"]);
}
