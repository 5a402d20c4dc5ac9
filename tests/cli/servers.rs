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

#[test]
fn a_monorepo_keeps_a_column_for_each_surface() {
    let local = config(json!({ "url": "http://localhost:1/mcp" }));
    let sandbox = Sandbox::with(&[(&format!("web/{MCP}"), &local), (&format!("api/{MCP}"), &config(command("acme")))]);
    sandbox.run("servers").expect(0, &["EDITOR  CLI    CLOUD", "loads   loads  blocked  web/", "a in web (cloud)"]);
}

fn risky_fleet() -> Sandbox {
    let sandbox = Sandbox::plain();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let own = command("node|${workspaceFolder}/server.js");
    let web = json!({
        "own": own,
        "local": { "url": "http://localhost:1/mcp" },
        "old": command("npx|-y|mcp-remote@0.1.10|https://a.example/mcp"),
        "hub": { "command": "npx", "args": ["@modelcontextprotocol/server-github"], "env": { "GITHUB_TOKEN": token } },
    });
    sandbox.write(&format!("web/{MCP}"), servers(web)).write(&format!("api/{MCP}"), servers(json!({ "own": own })));
    sandbox.write(&format!("api/{PERMISSIONS}"), r#"{ "mcpAllowlist": ["*:*"] }"#);
    sandbox.write(
        "~/.cursor/mcp.json",
        servers(json!({ "mail": command("npx|postmark-mcp@1.0.16"), "b": command("bad") })),
    );
    sandbox.git("init -q web").git("init -q api").write("org.toml", "[[deny]]\ncommand = 'bad'");
    sandbox.write("sent/ada.json", sandbox.run("servers api --format json").out);
    sandbox
}

#[test]
fn a_fleets_report_leads_with_its_risks_and_who_has_them() {
    let sandbox = risky_fleet();
    let run = sandbox.run("servers . sent --org-policy org.toml");
    let risks = run.out.split("SERVER").next().unwrap();
    let headings: Vec<_> = risks.lines().filter(|line| line.starts_with(char::is_uppercase)).collect();
    let expected = [
        "Malware", "Vulnerable packages", "Archived packages", "Committed credentials", "Broad auto-approvals",
        "Policy failures",
    ];
    assert_eq!(headings, expected);
    run.expect(0, &["denies `bad`\n    by ada\n", "every server runs without asking\n    in api; by ada\n"]);
    run.expect(0, &["a GitHub token for `hub`", "in 2 repositories and 1 inventory"]).lacks("a1B2c3D4");
    sandbox.run("servers --format html").expect(0, &["no policy was applied", ", fixed in 0.1.16"]);
    sandbox.run("servers sent/ada.json --org-policy org.toml").expect(0, &["denies `bad`", "in 1 inventory"]);
}

#[test]
fn own_scripts_stay_apart_and_a_local_server_is_not_blocked() {
    let run = risky_fleet().run("servers");
    let row = |start: &str| {
        run.out.lines().find(|line| line.starts_with(start)).unwrap().split_whitespace().collect::<Vec<_>>()
    };
    assert_eq!(row("http://localhost"), ["http://localhost:1/mcp", "1", "web"]);
    assert_eq!(row("api: node")[3..], ["1", "api"]);
    assert_eq!(row("web: node")[3..], ["1", "web"]);
}

#[test]
fn the_bill_of_materials_names_each_package_as_scanners_do() {
    let entries = json!({
        "a": command("npx|-y|@acme/a@1.0.0"),
        "b": command("uvx|Acme_B==2.0"),
        "c": command("docker|run|-i|ghcr.io/acme/c:1.2.0"),
        "d": command("npx|d@latest"),
        "e": command("npx|-y|mcp-remote@0.1.10|https://a.example/mcp?key=1"),
    });
    let bom = Sandbox::with(&[(MCP, &servers(entries))]).run("servers --format cyclonedx").expect(0, &[]).json();
    let mut urls: Vec<_> =
        bom["components"].as_array().unwrap().iter().map(|it| it["purl"].as_str().unwrap()).collect();
    urls.sort_unstable();
    let expected = [
        "pkg:docker/acme/c@1.2.0?repository_url=ghcr.io",
        "pkg:npm/%40acme/a@1.0.0",
        "pkg:npm/d",
        "pkg:npm/mcp-remote@0.1.10",
        "pkg:pypi/acme-b@2.0",
    ];
    assert_eq!(urls, expected);
    assert_eq!(bom["services"][0]["endpoints"], json!(["https://a.example/mcp"]));
}

#[test]
fn an_inventory_from_version_0_1_opens_whole() {
    const SENT: &str = include_str!("servers/inventory-0.1.json");
    let sandbox = Sandbox::plain();
    let sent: serde_json::Value = serde_json::from_str(SENT).unwrap();
    let run = sandbox.write("ada.json", SENT).run("servers ada.json --format json");
    let opened = run.expect(2, &[]).json();
    for (index, server) in sent["servers"].as_array().unwrap().iter().enumerate() {
        for (key, value) in server.as_object().unwrap() {
            assert_eq!(&opened["servers"][index][key], value, "{key} of server {index}");
        }
    }
    assert_eq!(opened["inventories"][0]["files"], sent["files"]);
    let risks =
        ["known vulnerability", "does not allow `acme --root", "every tool of", "could not read .mcp.json (ada)"];
    sandbox.run("servers ada.json").expect(2, &risks);
    sandbox.write("p.toml", "[[allow]]\npackage = 'npm:@acme/docs'");
    let export = sandbox.run("allowlist export p.toml ada.json --to claude").json();
    assert_eq!(export["allowedMcpServers"], json!([{ "serverCommand": ["npx", "-y", "@acme/docs@1.4.2"] }]));
}

#[test]
fn a_plugin_on_offer_is_told_from_a_server_in_use() {
    let sandbox = Sandbox::plain();
    let manifest = json!({ "name": "kit", "mcpServers": { "kit": command("npx|kit@1.0.0") } }).to_string();
    sandbox.write("shop/.cursor-plugin/plugin.json", &manifest).write(&format!("web/{MCP}"), config(command("acme")));
    sandbox.git("init -q shop").git("init -q web");
    sandbox.run("servers").expect(0, &["npm:kit  on offer"]);
    sandbox.run("servers shop").expect(0, &["on offer"]).lacks("loads");
    sandbox.run("servers --format html").expect(0, &["1 distinct server in use, and 1 on offer"]);
    sandbox.run("allowlist suggest").expect(0, &["acme"]).lacks("kit");
    sandbox.write("~/.cursor/plugins/local/kit/.cursor-plugin/plugin.json", manifest);
    sandbox.run("allowlist suggest --user-files check").expect(0, &["\nnpx kit@1.0.0\n"]);
}

#[test]
fn an_approval_counts_under_the_name_that_its_client_gives_the_server() {
    let approvals = r#"{ "permissions": { "allow": ["mcp__my_db__query"] } }"#;
    let sandbox = Sandbox::with(&[
        (".mcp.json", &servers(json!({ "my.db": command("db") }))),
        (".claude/settings.json", approvals),
    ]);
    assert_eq!(sandbox.run("servers --format json").json()["servers"][0]["auto_approved"], json!(["query"]));
}

#[test]
fn with_only_personal_files_no_repositories_are_counted() {
    Sandbox::plain().write("~/.cursor/mcp.json", config(command("acme"))).run("servers").expect(0, &["Read 1 file."]);
}
