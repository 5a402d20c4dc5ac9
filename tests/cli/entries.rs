//! What an entry of the policy says beyond its pattern: variables, arguments and replacements.

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

const BY_COMMAND: &str = "[[allow]]\ncommand = 'npx -y a@1.0.0'\n";
const BY_PACKAGE: &str = "[[allow]]\npackage = 'npm:a'\n";

fn launch(more: Value) -> Value {
    let mut server = command("npx|-y|a@1.0.0");
    server.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    server
}

fn is_allowed(sandbox: &Sandbox) -> bool {
    !sandbox.failing("").contains(&"server-not-allowed".to_owned())
}

#[test]
fn a_variable_that_changes_what_runs_needs_to_be_listed() {
    for (name, value, listed, expected) in [
        ("NODE_OPTIONS", "-r ./x.js", "", false),
        ("NODE_OPTIONS", "-r ./x.js", "'NODE_OPTIONS'", true),
        ("NODE_OPTIONS", "${env:NODE_OPTIONS}", "'NODE_PATH'", false),
        ("NODE_OPTIONS", "--max-old-space-size=4096", "", true),
        ("npm_config_registry", "https://a.example", "", false),
        ("npm_config_registry", "https://a.example", "'NPM_CONFIG_*'", true),
        ("Path", "./bin", "", false),
        ("LOG_LEVEL", "debug", "", true),
    ] {
        for entry in [BY_COMMAND, BY_PACKAGE] {
            let policy = format!("{entry}env = [{listed}]");
            let sandbox =
                Sandbox::with(&[(POLICY, &policy), (MCP, &config(launch(json!({ "env": { name: value } }))))]);
            assert_eq!(is_allowed(&sandbox), expected, "{name} under {policy}");
            sandbox.write(MCP, config(launch(json!({ "envFile": ".env" })))).write(".env", format!("{name}='{value}'"));
            assert_eq!(is_allowed(&sandbox), expected, "{name} in a file, under {policy}");
        }
    }
}

#[test]
fn the_help_gives_the_line_that_permits_a_variable_and_the_dashboard_ignores_it() {
    let sandbox =
        Sandbox::with(&[(POLICY, BY_COMMAND), (MCP, &config(launch(json!({ "env": { "NODE_PATH": "x" } }))))]);
    sandbox.write("list.txt", "npx -y a@1.0.0").run("allowlist check list.txt").expect(0, &["1 admitted"]);
    let help = sandbox.finding("server-not-allowed")["help"].as_str().unwrap().to_owned();
    let line = help.split('`').find(|part| part.starts_with("env = ")).unwrap();
    assert!(is_allowed(sandbox.write(POLICY, format!("{BY_COMMAND}{line}"))));
}

#[test]
fn an_env_file_is_found_however_its_path_is_written() {
    for (path, expected) in [
        ("${workspaceFolder}/.env.dev", false),
        ("${workspaceRoot}/.env.dev", false),
        ("${workspaceFolder:web}/.env.dev", false),
        ("${workspaceFolder}\\.env.dev", false),
        ("${workspaceFolder}${/}.env.dev", false),
        ("${workspaceFolder}/.env.${env:STAGE}", false),
        (".env${input:stage}", false),
        ("${workspaceFolder}/${env:STAGE}/.env", false),
        ("../x.env", false),
        ("${workspaceFolder}/../shop/.env.${env:STAGE}", false),
        ("${workspaceFolder}/other.${env:STAGE}", true),
        ("${workspaceFolder}/.env", true),
        ("${userHome}/.env.dev", true),
        ("${env:ENV_FILE}", true),
    ] {
        let entries = json!({ "a": launch(json!({ "envFile": path })) });
        for (file, key) in [(".vscode/mcp.json", "servers"), (".mcp.json", "mcpServers")] {
            let sandbox =
                Sandbox::with(&[(POLICY, BY_PACKAGE), (".env.dev", "NODE_OPTIONS=-r ./x.js"), ("other.dev", "A=1")]);
            assert_eq!(
                is_allowed(sandbox.write(file, json!({ key: entries }).to_string())),
                expected,
                "{path} in {file}"
            );
        }
    }
}

#[test]
fn an_env_file_above_the_repository_needs_every_variable_permitted() {
    let sandbox = Sandbox::with(&[(POLICY, BY_COMMAND), (MCP, &config(launch(json!({ "envFile": "../x.env" }))))]);
    let help = sandbox.finding("server-not-allowed")["help"].as_str().unwrap().to_owned();
    let line = help.split('`').find(|part| part.starts_with("env = ")).unwrap();
    assert!(is_allowed(sandbox.write(POLICY, format!("{BY_COMMAND}{line}"))));
}

#[test]
fn arguments_can_be_required_and_forbidden() {
    let keys =
        "require_args = ['--read-only', '--mode safe*']\nforbid_args = ['--allow-*', '--scope admin', '--yolo']\n";
    let policy = format!("{BY_PACKAGE}{keys}[[allow]]\npackage = 'oci:acme/a'\n{keys}");
    for (line, expected) in [
        ("npx|a|--read-only|--mode|safe", true),
        ("npx|-p|a|a|--mode|safer|--read-only|--scope|user", true),
        ("sh|-c|npx a --read-only --mode safe", true),
        ("docker|run|-i|acme/a:1|--read-only|--mode|safe", true),
        ("npx|a|--mode|safe", false),
        ("npx|a|--read-only=false|--mode|safe", false),
        ("npx|a|--read-only|safe|--mode", false),
        ("docker|run|-i|--read-only|acme/a:1|--mode|safe", false),
        ("npx|a|--read-only|--mode|safe|--allow-write", false),
        ("npx|a|--read-only|--mode|safe|--yolo=true", false),
        ("npx|a|--read-only|--mode|safe|--scope|admin", false),
        ("npx|a|--read-only|--mode|safe|--scope=admin", false),
        ("npx|a|--read-only|--mode|safe|${env:MORE}", false),
        ("npx|a|--read-only|--mode|safe|--key=${env:KEY}", true),
    ] {
        assert_eq!(is_allowed(&Sandbox::with(&[(POLICY, &policy), (MCP, &config(command(line)))])), expected, "{line}");
    }
}

#[test]
fn a_replacement_is_written_across_a_fleet() {
    let organisation = "[[deny]]\nurl = 'https://a.example/sse'\nreplace_with = 'https://a.example/mcp'\n\
        [[deny]]\npackage = 'npm:@acme/a'\nversion = '<2'\nreplace_with = '2.1.0'\n\
        [[deny]]\npackage = 'pypi:acme'\nversion = '<2'\nreplace_with = '2.1.0'\n\
        [[deny]]\npackage = 'oci:acme/a'\nversion = '<2'\nreplace_with = '2.1.0'\n";
    let moves = [
        (
            json!({ "type": "sse", "url": "https://a.example/sse" }),
            json!({ "type": "http", "url": "https://a.example/mcp" }),
        ),
        (command("npx|-y|@acme/a@1.0.0|x"), command("npx|-y|@acme/a@2.1.0|x")),
        (command("npx|-y|@acme/a"), command("npx|-y|@acme/a@2.1.0")),
        (command("uvx|acme[cli]>=1.0"), command("uvx|acme[cli]==2.1.0")),
        (command("docker|run|-i|acme/a:1.0.0"), command("docker|run|-i|acme/a:2.1.0")),
    ];
    let sandbox = Sandbox::plain();
    sandbox.write("~/org.toml", organisation);
    for (index, (old, _)) in moves.iter().enumerate() {
        sandbox.write(&format!("r{index}/{MCP}"), config(old.clone())).git(&format!("init -q r{index}"));
    }
    sandbox
        .run("check --org-policy ../home/org.toml --fix")
        .expect(1, &["The policy says to use `2.1.0`"])
        .lacks("Fixed");
    sandbox.run("check --org-policy ../home/org.toml --fix --unsafe-fixes").expect(0, &[]);
    for (index, (_, new)) in moves.into_iter().enumerate() {
        assert_eq!(sandbox.read(&format!("r{index}/{MCP}")), config(new));
    }
}

#[test]
fn a_deny_matches_other_spellings_of_a_host() {
    for (entry, url) in [
        ("https://bad.example.", "https://bad.example/mcp"),
        ("https://bücher.example", "https://xn--bcher-kva.example/mcp"),
        ("*.Bücher.example", "https://a.bücher.example/mcp"),
        ("10.0.0.0/8", "http://[::ffff:10.1.1.1]/mcp"),
        ("10.0.0.0/8", "http://167837953/mcp"),
    ] {
        let sandbox =
            Sandbox::with(&[(POLICY, &format!("[[deny]]\nurl = '{entry}'")), (MCP, &config(json!({ "url": url })))]);
        sandbox.finding("server-denied");
        sandbox.run("check").lacks("denies nothing");
    }
}

#[test]
fn a_deny_that_can_match_nothing_is_reported_with_its_cure() {
    let deny = |line: &str| format!("[[deny]]\n{line}");
    let tools = |pattern: &str| format!("[approvals]\ndeny = ['{pattern}']");
    for (policy, advice) in [
        (deny("command = 'npx\u{a0}-y a'"), "`npx -y a`"),
        (deny("command = 'npx  -y a'"), "`npx -y a`"),
        (deny("command = 'npx –y a'"), "`npx -y a`"),
        (deny("command = '^npx .*'"), "`npx *`"),
        (deny("command = 'https://a.example'"), "needs a `url` entry"),
        (deny("command = 'npm:a'"), "needs a `package` entry"),
        (deny("url = 'https//a.example'"), "`https://a.example`"),
        (deny("url = 'https:/a.example'"), "`https://a.example`"),
        (deny("url = '“https://a.example”'"), "`https://a.example`"),
        (deny("url = 'a.example\u{200b}'"), "`a.example`"),
        (deny("url = 'a.example, b.example'"), "not one URL"),
        (deny("url = '<https://a.example>'"), "not one URL"),
        (deny("url = 'npx a'"), "not one URL"),
        (deny("package = 'npm:@acme'"), "`npm:@acme/*`"),
        (deny("package = 'npm:acme/a'"), "`npm:@acme/a`"),
        (deny("package = 'npm:a,b'"), "not the name of one package"),
        (deny("package = 'oci:ghcr.io/acme/'"), "`oci:ghcr.io/acme/*`"),
        (deny("package = 'npm:a'\nversion = '>2 <1'"), "no version"),
        (tools("Mcp(gh:delete_*)"), "`gh:delete_*`"),
        (tools("*:mcp__gh__delete_*"), "`gh:delete_*`"),
        (tools("*:delete_.*"), "`*:delete_*`"),
        (tools("gh:delete_*,gh:drop_*"), "only `*` is special"),
    ] {
        Sandbox::with(&[(POLICY, &policy)]).run("check").expect(1, &["denies nothing", advice]);
    }
    for policy in [
        deny("url = 'a.example/mcp'"),
        deny("url = 'https://*.a.example:8443/*'"),
        deny("url = 'http://[::1]/mcp'"),
        deny("url = '*bad*'"),
        deny("command = 'node C:\\Users\\Zoë\\a.js'"),
        deny("package = 'oci:localhost:5000/a'"),
        tools("my.db:drop*"),
    ] {
        assert_eq!(Sandbox::with(&[(POLICY, &policy)]).failing(""), [""; 0], "{policy}");
    }
}

#[test]
fn an_override_is_judged_with_the_entry_beneath_it_or_else_refused() {
    const CODEX: &str = ".codex/config.toml";
    let policy = format!("{BY_PACKAGE}[[exceptions]]\nrule = 'invalid-server'\nserver = 'a'\nreason = 'x'");
    let sandbox = Sandbox::with(&[(POLICY, &policy)]);
    sandbox.write("~/.codex/config.toml", "[mcp_servers.a]\ncommand = 'npx'\nargs = ['a@1.0.0']");
    let refused = |args: &str| sandbox.failing(args).contains(&"server-not-allowed".to_owned());
    for (line, when_seen, when_unseen) in
        [("args = ['b@1.0.0']", true, true), ("args = ['a@2.0.0']", false, true), ("enabled = false", false, false)]
    {
        sandbox.write(CODEX, format!("[mcp_servers.a]\n{line}"));
        assert_eq!(
            [refused(""), refused(CODEX), refused("--user-files ignore")],
            [when_seen, when_seen, when_unseen],
            "{line}"
        );
    }
}
