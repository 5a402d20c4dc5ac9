//! Approvals and switches.

use super::*;

#[test]
fn cursors_cli_tells_never_approved_from_approved_before_a_change() {
    let entry = |team: &str| json!({ "url": URL, "headers": { "X-Team": team } });
    let sandbox = Sandbox::with(&[(MCP, &config(entry("${env:TEAM}")))]);
    let (approvals, hash) = (sandbox.state("mcp-approvals.json"), sandbox.approval_hash(&entry("blue")));
    let as_team = |team: &str| Diagnosis::of(sandbox.doctor("").env("TEAM", team));
    sandbox.write(&approvals, json!([format!("a-b-{hash}")]).to_string());
    as_team("blue").has("not-approved", &["never approved", "`agent mcp enable a`"]);
    sandbox.write(&approvals, json!([format!("a-{hash}")]).to_string());
    as_team("blue").has_no_fault();
    as_team("green").has("not-approved", &["has changed since"]);
    // Approving now would be undone by setting the variable.
    assert_eq!(sandbox.diagnose().column("rule"), ["unset-variable"]);
}

#[test]
fn a_worktree_is_told_from_its_main_checkout() {
    let sandbox = Sandbox::with(&[(MCP, &config(remote()))]);
    sandbox.write(&sandbox.state("mcp-approvals.json"), format!("[\"a-{}\"]", sandbox.approval_hash(&remote())));
    sandbox.commit().git("worktree add -q ../second").diagnose().has_no_fault();
    Diagnosis::of(&mut sandbox.doctor("../second")).has("not-approved", &["in the main checkout", "each worktree"]);
}

#[test]
fn cursors_list_switches_off_a_users_server_by_its_bare_name() {
    let sandbox = Sandbox::with(&[(USERS_MCP, &config(remote()))]);
    sandbox.write(&sandbox.state("mcp-disabled.json"), r#"["user-a", "A"]"#).diagnose().has_no_fault();
    sandbox.write(&sandbox.state("mcp-disabled.json"), "\u{feff}[\r\n  \"a\"\r\n]\r\n");
    sandbox.diagnose().has("server-off", &["mcp-disabled.json", "`agent mcp enable a`"]);
}

#[test]
fn cursor_data_dir_moves_the_projects_state() {
    let sandbox = Sandbox::with(&[(USERS_MCP, &config(remote()))]);
    sandbox.write(&sandbox.state("mcp-disabled.json").replace(".cursor", "moved"), r#"["a"]"#);
    Diagnosis::of(sandbox.doctor("").env("CURSOR_DATA_DIR", sandbox.path("~/moved"))).has("server-off", &[]);
}

#[test]
fn an_unknown_layout_is_a_notice() {
    for text in [r#"{"approved": []}"#, "[1]", "nonsense"] {
        let sandbox = Sandbox::with(&[(MCP, &config(remote()))]);
        sandbox.write(&sandbox.state("mcp-approvals.json"), text);
        assert_eq!(sandbox.diagnose().has_no_fault().notices("does not know").column("state"), ["unknown"]);
    }
}

#[test]
fn a_name_never_acts_on_the_shell_that_the_cure_is_pasted_into() {
    let sandbox = Sandbox::with(&[(MCP, &servers(json!({ "a;touch b": remote() })))]);
    sandbox.write(&sandbox.state("mcp-approvals.json"), "[]");
    Run::of(&mut sandbox.doctor("--format json")).expect(1, &["agent mcp enable NAME"]);
}

#[test]
fn claude_code_needs_an_approval_and_a_trusted_folder() {
    let sandbox = Sandbox::with(&[(".mcp.json", &config(json!({ "type": "http", "url": URL })))]);
    sandbox.diagnose().has_no_fault();
    let with = |record: Value| {
        sandbox.write("~/.claude.json", json!({ "projects": { sandbox.root(): record } }).to_string()).diagnose()
    };
    with(json!({ "hasTrustDialogAccepted": true })).has("not-approved", &["never approved", "run `claude`"]);
    with(json!({ "hasTrustDialogAccepted": true, "enabledMcpjsonServers": ["a"] })).has_no_fault();
    sandbox.write(".claude/settings.local.json", r#"{"enableAllProjectMcpServers": true}"#);
    with(json!({})).has("not-approved", &["not trusted"]);
    sandbox.write("~/.claude/settings.json", r#"{"enabledMcpjsonServers": ["a"]}"#);
    with(json!({})).has_no_fault();
    with(json!({ "disabledMcpServers": ["a"] })).has("server-off", &["~/.claude.json", "/mcp"]);
    with(json!({ "disabledMcpjsonServers": ["a"] })).has("server-off", &["disabledMcpjsonServers"]);
}

#[test]
fn codex_needs_this_very_project_to_be_trusted() {
    let sandbox = Sandbox::with(&[(".codex/config.toml", &format!("[mcp_servers.a]\nurl = \"{URL}\"\n"))]);
    let with = |folder: &Path, level: &str| {
        let settings = format!("[projects.'{}']\ntrust_level = \"{level}\"\n", folder.display());
        sandbox.write("~/.codex/config.toml", settings).diagnose()
    };
    let root = sandbox.root();
    with(Path::new(&root).parent().unwrap(), "trusted").has("not-approved", &["run `codex`"]);
    with(root.as_ref(), "untrusted").has("not-approved", &["`trust_level`", "~/.codex/config.toml"]);
    with(root.as_ref(), "trusted").has_no_fault();
}

#[test]
fn gemini_needs_a_trusted_folder_even_for_the_users_servers() {
    let sandbox = Sandbox::with(&[("~/.gemini/settings.json", &config(json!({ "httpUrl": URL })))]);
    let root = sandbox.root();
    let parent = Path::new(&root).parent().unwrap().to_str().unwrap();
    let with = |rules: Value| sandbox.write("~/.gemini/trustedFolders.json", rules.to_string()).diagnose();
    with(json!({ parent: "TRUST_FOLDER", &root: "DO_NOT_TRUST" })).has("not-approved", &["run `gemini`"]);
    with(json!({ parent: "TRUST_FOLDER" })).has_no_fault();
    sandbox.write("~/.gemini/mcp-server-enablement.json", r#"{"a": {"enabled": false}}"#);
    sandbox.diagnose().has("server-off", &["mcp-server-enablement.json", "take its name out"]);
}

#[test]
fn copilot_has_a_list_of_servers_that_are_off() {
    let sandbox = Sandbox::with(&[(".github/mcp.json", &config(json!({ "type": "http", "url": URL })))]);
    sandbox.write("~/.copilot/settings.json", r#"{"disabledMcpServers": ["b"]}"#).diagnose().has_no_fault();
    sandbox.write("~/.copilot/settings.json", r#"{"disabledMcpServers": ["a"]}"#).diagnose().has("server-off", &[]);
}
