//! `mcpolicy servers`.

use serde_json::json;

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, command, config, servers};

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.run("servers --format json").expect(0, &[]).json();
    let line = |server: &serde_json::Value| {
        let [editor, cli, cloud] = ["editor", "cli", "cloud"].map(|surface| &server["surfaces"][surface]["status"]);
        format!("{} {editor} {cli} {cloud} {}", server["name"], server["auto_approved"]).replace('"', "")
    };
    report["servers"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_surface_gets_a_verdict_whatever_the_team_declares() {
    let entries = json!({
        "a": command("acme"),
        "file": { "command": "acme", "envFile": ".env" },
        "local": { "url": "http://localhost:1/mcp" },
        "denied": command("bad"),
    });
    let sandbox = Sandbox::with(&[
        (MCP, &servers(entries)),
        (".env", "A=1"),
        (PERMISSIONS, r#"{ "mcpAllowlist": ["a:get_*", "mine:*"] }"#),
        (POLICY, "[targets]\nsurfaces = ['editor']\n[[deny]]\ncommand = 'bad'"),
        ("~/.cursor/mcp.json", &servers(json!({ "a": command("other"), "mine": command("acme") }))),
    ]);
    assert_eq!(
        statuses(&sandbox),
        [
            "a loads loads loads [get_*]", "file loads at-risk loads []", "local loads loads blocked []",
            "denied blocked blocked blocked []", "a shadowed shadowed shadowed [get_*]", "mine loads loads loads [*]",
        ]
    );
    sandbox.run("servers").expect(0, &["file (cli): Cursor's CLI does not load `envFile`", "all tools"]);
}

#[test]
fn a_server_is_dropped_with_its_file() {
    let sandbox =
        Sandbox::with(&[(MCP, &servers(json!({ "a": command("acme"), "b": { "command": "acme", "args": 1 } })))]);
    assert_eq!(statuses(&sandbox), ["a dropped dropped loads []", "b dropped dropped blocked []"]);
}

#[test]
fn many_repositories_make_an_inventory_without_the_admins_own_servers() {
    let sandbox = Sandbox::plain();
    sandbox.write("~/.cursor/mcp.json", config(command("mine")));
    for (name, line) in [("web", "npx|a@1.0.0"), ("api", "cmd|/c|npx|-y|a@2.0.0")] {
        sandbox.write(&format!("{name}/{MCP}"), config(command(line)));
    }
    sandbox
        .run("servers")
        .expect(0, &["npm:a ", "1.0.0 (1) and 2.0.0 (1)", "api and web", "Personal servers"])
        .lacks("mine");
    sandbox.run("servers --user-files check").expect(0, &["mine"]);
}

#[test]
fn a_repositorys_text_stays_text_in_a_page_and_a_spreadsheet() {
    let sandbox = Sandbox::with(&[(MCP, &servers(json!({ "=1+1;@x": command("</td><script>@@script@@") })))]);
    let page = sandbox.run("servers --format html").expect(0, &["&lt;script&gt;@@script@@"]).out.clone();
    assert_eq!(page.matches("<script>").count(), 1);
    sandbox.run("servers --format csv").expect(0, &[",'=1+1;'@x,"]);
}
