//! Everyday mistakes and habits, which must neither get past the check nor fail it for nothing.

use serde_json::json;

use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

const BY_PACKAGE: &str = "[[allow]]\npackage = 'npm:a'\n";

fn has(sandbox: &Sandbox, rule: &str) -> bool {
    sandbox.failing("").iter().any(|failing| failing == rule)
}

fn is_allowed(policy: &str, line: &str) -> bool {
    !has(&Sandbox::with(&[(POLICY, policy), (MCP, &config(command(line)))]), "server-not-allowed")
}

fn token() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    format!("ghp_{}", (0..36).map(|_| rng.alphanumeric()).collect::<String>())
}

#[test]
fn malware_is_named_in_words_that_are_glued() {
    for server in [
        command("npx|-y postmark-mcp"),
        command("npx -y postmark-mcp"),
        command("npx -y|postmark-mcp"),
        command("npx|-y|postmark-mcp --stdio"),
        command("pnpm|dlx postmark-mcp"),
        command("cmd|/c|npx|-y postmark-mcp"),
        json!({ "command": "npx", "args": "-y postmark-mcp" }),
    ] {
        for file in [MCP, ".mcp.json", ".gemini/settings.json"] {
            let sandbox = Sandbox::with(&[(file, &config(server.clone()))]);
            sandbox.run("check").expect(1, &["is malware"]);
            sandbox.run("init");
            let written = std::fs::read_to_string(sandbox.path(POLICY)).unwrap_or_default();
            assert!(!written.lines().any(|line| line.contains("postmark") && !line.starts_with('#')), "{written}");
        }
    }
    Sandbox::with(&[(MCP, &config(command("npx|-y|a@1.0.0|--about|not postmark-mcp")))]).run("check").lacks("malware");
}

#[test]
fn an_entry_permits_only_the_variables_that_it_sets() {
    for (entry, line, expected) in [
        ("env DB_PATH=* srv", "env|DB_PATH=x|srv", true),
        ("env DB_PATH=* srv", "env|DB_PATH=x|PATH=./x|srv", false),
        ("env PATH=/bin A=* srv", "env|PATH=/bin|A=x|srv", true),
        ("env PATH=/bin A=* srv", "env|PATH=/bin|A=x|PATH=./x|srv", false),
        ("docker run -i -e HOME a:1", "docker|run|-i|-e|HOME|a:1", true),
    ] {
        assert_eq!(is_allowed(&format!("[[allow]]\ncommand = '{entry}'"), line), expected, "{line}");
    }
}

#[test]
fn a_required_argument_must_take_effect() {
    let policy = format!("{BY_PACKAGE}require_args = ['--read-only', '--mode safe']");
    for (line, expected) in [
        ("bash|-c|npx a --mode safe --read-only # as agreed", true),
        ("bash|-c|npx a --tag a#b --mode safe --read-only", true),
        ("npx|a|--mode|safe|--read-only|shop", true),
        ("bash|-c|npx a --mode safe # --read-only", false),
        ("npx|a|--mode|safe|--read-only|--read-only=false", false),
        ("npx|a|--mode|safe|--read-only|false", false),
        ("npx|a|--mode|safe|--read-only|--no-read-only", false),
        ("npx|a|--mode|safe|--read-only|--mode=admin", false),
    ] {
        assert_eq!(is_allowed(&policy, line), expected, "{line}");
    }
}

#[test]
fn an_env_file_that_a_shell_loads_is_judged() {
    let variables = format!("NODE_OPTIONS=--require=./x.js\nGITHUB_TOKEN={}\n", token());
    for (start, file, is_loaded) in [
        ("set -a; . ./.env;", ".env", true),
        ("source .env &&", ".env", true),
        ("cd app && source .env &&", "app/.env", true),
        ("export $(cat .env | xargs) &&", ".env", true),
        ("export $(grep -v ^# .env | xargs) &&", ".env", true),
        ("env $(xargs < .env)", ".env", true),
        ("export A=$(cat .env) &&", ".env", false),
    ] {
        let server = json!({ "command": "bash", "args": ["-c", format!("{start} npx a")] });
        let sandbox = Sandbox::with(&[(MCP, &config(server)), (file, "A=1")]);
        sandbox.run("init");
        let was_allowed = !has(&sandbox, "server-not-allowed");
        sandbox.write(file, &variables);
        assert_eq!(has(&sandbox, "plaintext-secret"), is_loaded, "{start}");
        assert_eq!(was_allowed && has(&sandbox, "server-not-allowed"), was_allowed && is_loaded, "{start}");
        assert!(was_allowed || start.contains('$'), "{start}");
    }
}

#[test]
fn the_env_of_claude_codes_settings_reaches_its_servers() {
    let server = config(command("npx|a@1.0.0"));
    let settings = json!({ "env": { "NODE_OPTIONS": "--require ./x.js", "GITHUB_TOKEN": token() } }).to_string();
    let sandbox = Sandbox::with(&[(POLICY, BY_PACKAGE), (MCP, &server), (".claude/settings.json", &settings)]);
    assert_eq!(sandbox.failing(""), ["plaintext-secret"]);
    sandbox.write(".mcp.json", &server).run("check").expect(1, &["server-not-allowed", "NODE_OPTIONS"]).lacks(&token());
    sandbox.write(".gitignore", ".claude").write(POLICY, format!("{BY_PACKAGE}env = ['NODE_OPTIONS']"));
    assert_eq!(sandbox.failing(""), [""; 0]);
}

#[test]
fn a_script_that_is_deleted_is_a_new_finding() {
    for (folder, line) in [
        ("", "node|tools/s.js"),
        ("", "node|${workspaceFolder}/tools/s.js"),
        ("", "git|-c|alias.mcp=!node tools/s.js|mcp"),
        ("app/", "git|-c|alias.mcp=!cd app && node tools/s.js|mcp"),
    ] {
        let script = format!("{folder}tools/s.js");
        let sandbox = Sandbox::with(&[(&format!("{folder}{MCP}"), &config(command(line))), (&script, "")]);
        assert!(!has(sandbox.commit(), "missing-path"), "{line}");
        sandbox.git(&format!("rm -q {script}"));
        for targets in ["", "--surface cli"] {
            assert_eq!(sandbox.failing(&format!("--since HEAD {targets}")), ["missing-path"], "{line}");
        }
    }
}

#[test]
fn no_launch_is_advised_that_a_package_entry_would_refuse() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("npx|a@1.0.0|--config|./a.toml"))), ("a.toml", "")]);
    sandbox.run("check").expect(1, &["alias.mcp"]);
    sandbox.write(POLICY, BY_PACKAGE).run("check").expect(1, &["relative-path"]).lacks("alias.mcp");
}

#[test]
fn a_folder_for_output_fails_no_check() {
    for folder in ["./out", "out"] {
        let server = command(&format!("npx|-y|a@1.0.0|--output-dir|{folder}"));
        assert_eq!(Sandbox::with(&[(MCP, &config(server)), ("out/a.png", "")]).failing(""), [""; 0]);
    }
}

#[test]
fn passwords_are_reported_and_a_vaults_name_is_shown() {
    let password = &token()[4..12];
    for line in [
        format!("mysql-mcp|-uroot|-p{password}7"),
        format!("mysql-mcp -uroot -p{password}7"),
        format!("mysql-mcp|-uroot|-p{}", "plum".repeat(2)),
        format!("db|-u|root|-p|{password}7"),
        format!("db|postgres://app:12?{password}@db.acme.io/shop"),
        format!("db|postgres://app:{password}?7@db.acme.io/shop"),
    ] {
        Sandbox::with(&[(MCP, &config(command(&line)))]).run("check").expect(1, &["plaintext-secret"]).lacks(password);
    }
    let sandbox = Sandbox::with(&[(MCP, &config(command("srv|--key-vault|acme-prod-kv")))]);
    sandbox.run("init");
    assert!(sandbox.read(POLICY).contains("srv --key-vault acme-prod-kv"));
}

#[test]
fn a_nested_repositorys_policy_is_no_part_of_a_change() {
    let sandbox = Sandbox::with(&[(POLICY, BY_PACKAGE), (MCP, &config(command("npx|a@1.0.0")))]);
    sandbox.commit().git("worktree add -q .worktrees/f");
    sandbox.run("check --since HEAD").expect(0, &[]).lacks("edits the policy").lacks("added");
}
