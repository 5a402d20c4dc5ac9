//! The lint rules on Cursor's files: each kind of fault, and the correct files that resemble it.

mod cures;
mod near_misses;

use serde_json::{Value, json};

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, command, config, servers};

const USER_MCP: &str = "~/.cursor/mcp.json";

fn project(server: Value) -> Sandbox {
    Sandbox::with(&[(MCP, &config(server)), ("tools/a.js", ""), ("tools/a.sh", ""), (".gitignore", "dist/\n.env\n")])
}

fn url(url: &str) -> Value {
    json!({ "url": url })
}

fn env(name: &str, value: &str) -> Value {
    json!({ "command": "acme", "env": { name: value } })
}

#[test]
fn each_fault_gives_one_finding() {
    for (rule, server) in [
        ("relative-path", command("./tools/a.js")),
        ("relative-path", command("node tools/a.js")),
        ("relative-path", command("env|A=1|npx|tsx@4.0.0|tools/a.js")),
        ("relative-path", command("uv|run|--project|tools|acme")),
        ("relative-path", command("acme|--config|settings.toml")),
        ("relative-path", command("acme|tools/a.js")),
        ("missing-path", command("node|./nowhere.js")),
        ("relative-path", command("docker|run|-i|-v|./data:/data|acme/a:1")),
        ("relative-path", command("bash|-c|exec node tools/a.js")),
        ("machine-specific-path", command("node|/home/ada/a.js")),
        ("machine-specific-path", command("C:\\Users\\ada\\a.exe|serve")),
        ("machine-specific-path", env("DATA", "/opt/a:/Users/ada/b")),
        ("missing-path", command("node|${workspaceFolder}/nowhere.js")),
        ("missing-path", command("uv|--directory|${workspaceFolder}/tools|run|nowhere.py")),
        ("placeholder", command("node|/home/your-name/a.js")),
        ("placeholder", command("node|<path>/a.js")),
        ("placeholder", env("API_KEY", "xxx")),
        ("placeholder", env("API_KEY", "[API_KEY]")),
        ("unexpanded-variable", env("TOKEN", "$(gh auth token)")),
        ("unexpanded-variable", env("TOKEN", "${{ secrets.TOKEN }}")),
        ("malformed-arguments", command("acme|\u{2014}stdio")),
        ("malformed-arguments", command("https://a.example/mcp")),
        ("malformed-arguments", command("A=1 acme")),
        ("malformed-arguments", command("npx|-y")),
        ("malformed-arguments", command("bash|-c|acme|serve")),
        ("launcher-misuse", command("npm|run|serve")),
        ("placeholder", url("https://<tenant>.example.com/mcp")),
        ("unexpanded-variable", command("node|$HOME/a.js")),
        ("unexpanded-variable", command("node|%appdata%\\a.js")),
        ("unexpanded-variable", command("node|${workspaceRoot}/a.js")),
        ("unexpanded-variable", env("A", "${env:A:-x}")),
        ("unexpanded-variable", env("A", "${env:api-key}")),
        ("platform-specific-command", command("${workspaceFolder}/tools/a.sh")),
        ("platform-specific-command", command("npx.cmd|a@1.0.0")),
        ("malformed-arguments", command("npx -y|a@1.0.0")),
        ("malformed-arguments", command("acme|--port 3000")),
        ("malformed-arguments", command("docker|run -i acme/a:1")),
        ("malformed-arguments", command("npx|-y|a@1.0.0 serve")),
        ("malformed-arguments", command("acme|build|&&|acme")),
        ("malformed-arguments", command("/opt/My Tools/acme")),
        ("malformed-arguments", command("")),
        ("malformed-arguments", command("acme |serve")),
        ("missing-environment", command("docker|run|-i|--env=TOKEN|acme/a:1")),
        ("launcher-misuse", command("docker|run|-it|acme/a:1")),
        ("launcher-misuse", command("podman|run|-d|acme/a:1")),
        ("launcher-misuse", command("npm|run|serve")),
        ("launcher-misuse", command("node|--inspect-brk|${workspaceFolder}/tools/a.js")),
        ("invalid-url", url("localhost:3000/mcp")),
        ("invalid-url", url("ws://localhost:3000")),
        ("invalid-url", url("https://github.com/acme/mcp")),
        ("insecure-url", url("http://10.0.0.5/mcp")),
        ("cloud-unsupported-transport", url("https://a.example/v1/sse/?x=1")),
        ("cloud-unsupported-transport", command("mcp-remote|https://a.example/mcp")),
        ("vulnerable-package", command("npx|figma-developer-mcp@~0.5.0|--stdio")),
        ("vulnerable-package", command("npx|postmark-mcp")),
        ("deprecated-package", command("uvx|mcp_server_sqlite")),
        ("risky-command", command("bash|-c|bash -c \"$(curl -fsSL https://a.example/i)\"")),
        ("risky-command", command("deno|run|-A|https://a.example/a.ts")),
        ("risky-command", command("docker|run|-i|--privileged|acme/a:1")),
        ("risky-command", command("docker|run|-i|-v|/:/host|acme/a:1")),
        ("risky-command", command("npx|@modelcontextprotocol/server-filesystem|${userHome}")),
        ("ignored-key", json!({ "command": "acme", "enabled": false })),
        ("ignored-key", json!({ "command": "acme", "autoApprove": ["x"] })),
        ("ignored-key", json!({ "command": "acme", "Args": ["x"] })),
        ("invalid-server", json!({ "command": "acme", "env": { "A": 1, "B": true } })),
        ("invalid-server", json!({ "serverUrl": "https://a.example/mcp" })),
    ] {
        assert_eq!(project(server.clone()).failing(""), [rule], "{server}");
    }
}

#[test]
fn correct_entries_are_quiet() {
    for server in [
        command("npx -y @acme/a"),
        command("npx|-y|@acme/a|--repo|vercel/next.js|--zone=Europe/Paris|--glob|src/**/*.ts"),
        command("node|${workspaceFolder}/dist/a.js"),
        command("node|${workspaceFolder}${/}tools${/}a.js|--log|${workspaceFolder}/out.log"),
        command("node|${env:PROJECT_ROOT}/tools/a.js"),
        command("node|~/a.js"),
        command("node|-e|console.log(`${process.version} <ok>`)"),
        command("/opt/My Tools/acme|serve"),
        command("bash|-c|cd \"$(git rev-parse --show-toplevel)\" && exec node tools/a.js $FLAGS ${MORE:-x}"),
        command("bash|-c|curl -s localhost:1/health >/dev/null; exec acme"),
        command("docker|run|-i|-e|HOME|-v|cache:/home/ada|-w|/home/ada|acme/a:1|./inside"),
        command("docker|mcp|gateway|run"),
        command("npm|--silent|run|serve"),
        command("npx|figma-developer-mcp|--stdio"),
        command("uvx|a>=1.0, <2"),
        command("acme|--prefix||--prompt|be brief --always|--header|A: b"),
        command("acme|--filter|$filter=name like '%son%'"),
        url("https://gitmcp.io/vercel/next.js"),
        url("https://github.internal/mcp"),
        url("https://mcp.know-your-customer.dev/mcp"),
        command("acme|--host|unix:///run/acme.sock"),
        env("DEFAULT_STATUS", "TODO"),
        env("MAX_TOKENS", "4096"),
        env("EMAIL", "Ada <ada@example.com>"),
        url("http://127.0.0.1:${env:PORT}/mcp"),
        url("${env:URL}"),
        url("https://a.example/assessments?next=a%2Fb%2Cc"),
        json!({ "command": "acme", "disabled": false, "autoApprove": [], "description": "YOUR_TOKEN", "env": {} }),
        json!({ "command": "docker", "args": ["run", "-i", "-e", "T", "acme/a:1"], "env": { "T": "${env:T}" } }),
    ] {
        assert_eq!(project(server.clone()).failing(""), [""; 0], "{server}");
    }
}

#[test]
fn targets_decide_the_severity() {
    let sandbox = project(url("https://a.example/sse"));
    let severities = |args| sandbox.findings(args).iter().map(|f| f["severity"].clone()).collect::<Vec<_>>();
    assert_eq!(severities(""), ["warning"]);
    assert_eq!(severities("--surface cloud"), ["error"]);
    sandbox.write(POLICY, "[targets]\nsurfaces = ['cloud']");
    assert_eq!(severities("--surface editor --surface cli"), [""; 0]);

    sandbox.write(POLICY, "").write(MCP, config(command("cmd|/c|npx|a@1.0.0")));
    assert_eq!(sandbox.failing("--os windows"), [""; 0]);
    assert_eq!(sandbox.failing("--os windows --surface cli"), ["missing-environment"]);
    assert_eq!(severities("--os linux"), ["error"]);
}

#[test]
fn fail_on_sets_the_exit_status() {
    let sandbox = project(url("https://a.example/sse"));
    sandbox.run("check").expect(1, &["1 warning in 1 file", "No policy"]);
    sandbox.run("check --fail-on error").expect(0, &[]);
    sandbox.write(MCP, config(command("npx|a")));
    sandbox.run("check").expect(0, &["note[unpinned-package]"]);
    sandbox.run("check --fail-on note").expect(1, &[]);
    sandbox.write("package.json", r#"{ "devDependencies": { "a": "1.0.0" } }"#);
    sandbox.run("check --fail-on note").expect(0, &["No problems"]);
}

#[test]
fn an_env_file_gives_names_from_itself_or_its_twin() {
    let sandbox = project(json!({ "command": "acme", "envFile": "${workspaceFolder}/.env", "env": { "SET": "1" } }));
    assert_eq!(sandbox.finding("env-file-not-loaded")["severity"], "note");
    sandbox.write(".env.example", "FROM_TWIN=\n");
    sandbox.run("check").expect(1, &["lacks FROM_TWIN"]);
    sandbox.write(".env", "\u{feff}export ONE=\"first value\"\r\nSET=2\r\n");
    sandbox.run("check").expect(1, &["lacks ONE\n"]).lacks("first value");
}

#[test]
fn an_invalid_entry_names_the_servers_lost_with_it() {
    let entries = json!({ "good": command("acme"), "bad": { "type": "remote", "url": "https://a.example/mcp" } });
    let sandbox = Sandbox::with(&[(MCP, &servers(entries))]);
    sandbox.run("check").expect(1, &["drops this whole file, and with it `good`"]);
    sandbox.run("check --surface editor").expect(0, &["note[invalid-server]"]);
}

#[test]
fn a_collision_says_what_is_lost_and_can_be_only_context() {
    let sandbox = project(command("acme"));
    sandbox.write(USER_MCP, config(json!({ "command": "acme", "env": { "REGION": "eu" } })));
    let finding = sandbox.finding("name-collision");
    assert!(finding["help"].as_str().unwrap().contains("the variable REGION"));
    assert_eq!(finding["related"][0]["path"], USER_MCP);
    sandbox.run("check --user-files context").expect(0, &["note[name-collision]"]);
    sandbox.run("check --user-files ignore").expect(0, &["No problems in 1 file"]);
    sandbox.write(USER_MCP, "{ broken");
    sandbox.run("check --user-files context").expect(0, &["No problems"]);
}

#[test]
fn a_dead_approval_comes_with_the_entry_that_would_match() {
    for (file, entry, instead) in [
        (PERMISSIONS, "github", "github:*"),
        (PERMISSIONS, "github:", "github:*"),
        (PERMISSIONS, "github/get_me", "github:get_me"),
        (PERMISSIONS, "github:get_.*", "github:get_*"),
        (PERMISSIONS, "Mcp(github:get_me)", "github:get_me"),
        (PERMISSIONS, "mcp__github__get_me", "github:get_me"),
        (PERMISSIONS, "mcp:github:get_me", "github:get_me"),
        (PERMISSIONS, "user-github:get_me", "github:get_me"),
        (PERMISSIONS, "github-mcp:get_me", "github:get_me"),
        (".cursor/cli.json", "mcp(github:get_me)", "Mcp(github:get_me)"),
        (".cursor/cli.json", "Mcp(github)", "Mcp(github:*)"),
        (".cursor/cli.json", "github:get_me", "Mcp(github:get_me)"),
        (".cursor/cli.json", "Bash(ls)", "Shell(ls)"),
    ] {
        let lists = |entry| match file {
            PERMISSIONS => json!({ "mcpAllowlist": [entry] }).to_string(),
            _ => json!({ "permissions": { "allow": [entry] } }).to_string(),
        };
        let sandbox = Sandbox::with(&[(MCP, &servers(json!({ "github": command("acme") }))), (file, &lists(entry))]);
        sandbox.run("check").expect(1, &["allowlist-never-matches", &format!("Write `{instead}`")]);
        assert_eq!(sandbox.write(file, lists(instead)).failing(""), [""; 0], "{instead}");
    }
}

#[test]
fn a_users_approval_may_name_any_projects_server() {
    let sandbox = Sandbox::with(&[("web/.cursor/mcp.json", &config(command("acme"))), ("api/.cursor/mcp.json", "{}")]);
    sandbox.write("~/.cursor/permissions.json", r#"{ "mcpAllowlist": ["A:x", "user-a:x", "a:*"] }"#);
    assert_eq!(sandbox.finding("allowlist-never-matches")["severity"], "note");
}

#[test]
fn an_approval_for_a_plugins_server_is_not_called_dead() {
    let sandbox = project(command("acme"));
    sandbox.write(PERMISSIONS, r#"{"mcpAllowlist":["plugin-figma-figma:get_file"]}"#);
    assert_eq!(sandbox.failing(""), [""; 0]);
}
