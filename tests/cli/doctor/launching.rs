//! Launchers and variables.

use super::*;

fn launching(entry: Value) -> Sandbox {
    Sandbox::with(&[(MCP, &config(entry))])
}

#[test]
fn a_command_on_path_is_shown_as_what_it_resolves_to() {
    let sandbox = launching(command("docs-server|--stdio"));
    sandbox.diagnose().has("launcher-not-found", &["is not on PATH", "Install it"]);
    sandbox.install("~/bin/docs-server", "");
    let resolved = if cfg!(windows) { "~/bin/docs-server.cmd" } else { "~/bin/docs-server" };
    assert_eq!(sandbox.diagnose().has_no_fault().column("launcher"), [resolved; 2]);
}

#[test]
fn a_command_off_path_is_found_where_its_installer_put_it() {
    for (folder, installer) in [
        ("~/.nvm/versions/node/v22.11.0/bin", "nvm"),
        ("~/.local/share/mise/installs/uv/0.9.1/bin", "mise"),
        ("~/.asdf/shims", "asdf"),
        ("~/.linuxbrew/bin", "Homebrew"),
        ("~/.local/bin", "there is one"),
        ("~/AppData/Roaming/npm", "npm"),
    ] {
        let sandbox = launching(command("docs-server|--stdio"));
        sandbox.install(&format!("{folder}/docs-server"), "");
        sandbox.install("~/.config/nvm/versions/node/v9.0.0/bin/other", "");
        sandbox.diagnose().has("launcher-not-found", &[installer, &format!("Add {folder} to PATH")]);
        Diagnosis::of(sandbox.doctor("").env("PATH", sandbox.path(folder))).has_no_fault();
    }
}

#[test]
fn the_newest_version_is_advised_for_a_path_that_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.write(USERS_MCP, config(command("${env:HOME}/old/docs-server|--stdio")));
    for version in ["v9.11.0", "v22.2.0"] {
        sandbox.install(&format!("~/.nvm/versions/node/{version}/bin/docs-server"), "");
    }
    sandbox.diagnose().has("launcher-not-found", &["does not exist", "v22.2.0"]);
}

#[test]
fn the_entrys_own_path_replaces_the_terminals() {
    let sandbox = launching(json!({ "command": "docs-server", "env": { "PATH": "nowhere" } }));
    sandbox.install("~/bin/docs-server", "");
    sandbox.diagnose().has("launcher-not-found", &["that the entry's `env` sets", "~/bin"]);
}

#[test]
fn the_launcher_behind_a_wrapper_is_looked_for_too() {
    let sandbox = launching(command("env|A=1|bunx|docs@1.0.0"));
    sandbox.install("~/bin/env", "");
    let diagnosis = sandbox.diagnose();
    assert!(diagnosis.column("reason").iter().all(|it| it.starts_with("`bunx` is not on PATH")), "{:#}", diagnosis.0);
}

#[cfg(unix)]
#[test]
fn a_script_needs_its_mode_and_its_interpreter() {
    let sandbox = launching(command("docs-server|--stdio"));
    sandbox.write("~/bin/docs-server", "");
    sandbox.diagnose().has("launcher-not-found", &["not executable", "chmod +x"]);
    sandbox
        .install("~/bin/docs-server", "#!/usr/bin/env -S docs-runtime --fast\n")
        .install("~/.volta/bin/docs-runtime", "");
    sandbox.diagnose().has("launcher-not-found", &["needs `docs-runtime`", "Volta"]);
}

#[cfg(unix)]
#[test]
fn a_command_that_only_a_shell_finds_is_noted_until_the_editor_has_connected() {
    let sandbox = launching(command("docs-server|--stdio"));
    sandbox.install("~/bin/docs-server", "");
    let note = &sandbox.diagnose().0["findings"][0];
    assert_eq!((&note["severity"], &note["surfaces"]), (&json!("note"), &json!(["editor"])));
    sandbox.write(&format!("{LAUNCH}/mcp-server-project-0-project-a.log"), log(&[history::CONNECTED]));
    assert_eq!(sandbox.diagnose().0["findings"], json!([]));
    let sandbox = launching(command("cat|-u"));
    assert_eq!(Diagnosis::of(sandbox.doctor("").env("PATH", "/usr/bin:/bin")).0["findings"], json!([]));
}

#[test]
fn an_unset_variable_is_traced_to_where_it_is_set_instead() {
    let sandbox = launching(json!({ "url": URL, "headers": { "X-Team": "${env:DOCS_TEAM}" } }));
    let with = |name: &str, value: &str| Diagnosis::of(sandbox.doctor("").env(name, value));
    sandbox.diagnose().has("unset-variable", &["DOCS_TEAM is not set", "Export DOCS_TEAM"]);
    with("DOCS_TEAM", "").has("unset-variable", &["is empty"]);
    with("DOCS_TAEM", "blue").has("unset-variable", &["but DOCS_TAEM is set"]);
    sandbox.write("~/.zshrc", "export DOCS_TEAM=blue\n");
    sandbox.diagnose().has("unset-variable", &["though ~/.zshrc sets it"]);
    sandbox.write(".env", "\u{feff}DOCS_TEAM = \"blue\"\r\n");
    sandbox.diagnose().has("unset-variable", &["only .env sets it"]);
    with("DOCS_TEAM", "blue").has_no_fault();
}

#[test]
fn a_variable_that_something_else_fills_in_is_not_unset() {
    let bridge = json!({ "command": "relay", "args": ["--header", "X:${TEAM}"], "env": { "TEAM": "blue" } });
    let entries = json!({ "a": bridge, "b": command("relay|${PORT:-80}"), "c": command("sh|-c|X=1; relay ${X}") });
    let sandbox = Sandbox::with(&[(".mcp.json", &servers(entries)), (".env", "TEAM=blue")]);
    sandbox.write(".gemini/settings.json", config(command("relay|$TEAM")));
    sandbox.install("~/bin/relay", "").install("~/bin/sh", "");
    assert!(sandbox.diagnose().faults().iter().all(|finding| finding["rule"] != "unset-variable"));
}

#[test]
fn a_variable_that_is_asked_for_by_name_counts() {
    let codex = format!("[mcp_servers.a]\nurl = \"{URL}\"\nbearer_token_env_var = \"DOCS_TOKEN\"\n");
    Sandbox::with(&[(".codex/config.toml", &codex)]).diagnose().has("unset-variable", &["DOCS_TOKEN"]);
    let docker = command("docker|run|-i|-e|DOCS_TOKEN|-e|DOCS_THEME|docs:1.0");
    let sandbox = Sandbox::with(&[(".mcp.json", &config(docker))]);
    sandbox.install("~/bin/docker", "").diagnose().has("unset-variable", &["DOCS_TOKEN"]);
}

#[test]
fn a_variable_that_the_client_loads_for_itself_is_set() {
    let entry = json!({ "type": "http", "url": URL, "headers": { "X-Team": "${TEAM}" } });
    for (file, source, text) in [
        (".gemini/settings.json", ".gemini/.env", "TEAM=a"),
        ("~/.gemini/settings.json", ".env", "TEAM=a"),
        (".gemini/settings.json", "~/.gemini/.env", "TEAM=a"),
        (".mcp.json", "~/.claude/settings.json", r#"{ "env": { "TEAM": "a" } }"#),
    ] {
        let sandbox = Sandbox::with(&[(file, &config(entry.clone()))]);
        let is_unset = || sandbox.diagnose().faults().iter().any(|fault| fault["rule"] == "unset-variable");
        assert!(is_unset(), "{file}");
        sandbox.write(source, text);
        assert!(!is_unset(), "{file}");
    }
}

#[test]
fn opencodes_own_form_of_variable_is_looked_up() {
    let entry = json!({ "type": "remote", "url": URL, "headers": { "X-Team": "{env:TEAM}" } });
    let sandbox = Sandbox::with(&[("opencode.json", &json!({ "mcp": { "docs": entry } }).to_string())]);
    sandbox.diagnose().has("unset-variable", &["TEAM"]);
}

#[test]
fn a_projects_settings_give_a_variable_to_a_container() {
    let sandbox = Sandbox::with(&[(".mcp.json", &config(command("docker|run|-i|-e|A_TOKEN|acme/a:1.0")))]);
    sandbox.install("~/bin/docker", "").diagnose().has("unset-variable", &["A_TOKEN"]);
    sandbox.write(".claude/settings.json", r#"{ "env": { "A_TOKEN": "a" } }"#).diagnose().has_no_fault();
}
