//! Everyday mistakes and habits, which must neither get past the check nor fail it for nothing.

use serde_json::json;

use crate::sandbox::{MCP, POLICY, Run, Sandbox, command, config};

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

#[test]
fn a_command_beside_a_url_is_judged_with_its_variables() {
    let url = "https://a.example/mcp";
    let mut entry = json!({ "type": "http", "url": url, "command": "npx", "args": ["a@1.0.0"] });
    let sandbox = Sandbox::with(&[(POLICY, &format!("{BY_PACKAGE}[[allow]]\nurl = '{url}'"))]);
    assert!(!has(sandbox.write(".mcp.json", config(entry.clone())), "server-not-allowed"));
    entry["env"] = json!({ "NODE_OPTIONS": "--require ./x.js" });
    assert!(has(sandbox.write(".mcp.json", config(entry)), "server-not-allowed"));
}

#[test]
fn a_mount_over_an_images_code_is_refused_in_any_spelling() {
    for (folder, expected) in [("/data", true), ("/app", false), ("/./app", false), ("//.//app/", false)] {
        let line = format!("docker|run|-i|-v|/srv/x:{folder}|acme/a:1.0.0");
        assert_eq!(is_allowed("[[allow]]\npackage = 'oci:acme/a'", &line), expected, "{folder}");
    }
}

#[test]
fn a_deny_sees_each_address_of_a_list() {
    let sandbox = Sandbox::with(&[(POLICY, "[[deny]]\nurl = 'b.example'")]);
    for (list, expected) in [
        ("--to=https://a.example/mcp,https://b.example/mcp", true),
        ("https://a.example/mcp,wss://b.example,https://c.example", true),
        ("https://a.example/mcp?hosts=x,b.example", false),
    ] {
        assert_eq!(
            has(sandbox.write(MCP, config(command(&format!("relay|{list}")))), "server-denied"),
            expected,
            "{list}"
        );
    }
}

#[test]
fn a_virtual_environment_is_no_env_file() {
    let server = config(command("npx|a@1.0.0"));
    let sandbox = Sandbox::with(&[(POLICY, BY_PACKAGE), (".gemini/settings.json", &server), (".env/bin/python", "")]);
    assert_eq!(sandbox.failing(""), [""; 0]);
}

#[test]
fn a_shared_env_file_that_cannot_be_read_is_not_clean() {
    let sandbox = Sandbox::with(&[(".mcp.json", &config(command("node|--env-file=.env|--eval|1")))]);
    let finding = sandbox.write(".env", "#\n".repeat(5 << 20)).finding("plaintext-secret");
    assert_eq!(finding["message"], "this env file could not be searched for credentials");
}

#[test]
fn a_draft_keeps_the_arguments_after_a_home_folder() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("notes|/Users/ada|--read-only")))]);
    sandbox.run("init");
    assert!(sandbox.read(POLICY).contains("notes /Users/* --read-only"), "{}", sandbox.read(POLICY));
}

#[test]
fn no_lock_is_required_of_a_client_that_cannot_be_probed() {
    Sandbox::with(&[(".kiro/settings/mcp.json", &config(command("acme")))]).run("check --locked").expect(0, &[]);
}

#[test]
fn other_json_files_are_not_taken_for_inventories() {
    let manifest = r#"{ "keywords": ["mcpolicy-inventory"] }"#;
    let sandbox = Sandbox::with(&[(MCP, &config(command("acme"))), ("auth.json", "{}"), ("package.json", manifest)]);
    sandbox.run("servers .").expect(0, &[MCP]);
}

#[test]
fn an_inventory_is_refused_for_a_folder_that_only_another_reader_honours() {
    let sandbox = Sandbox::with(&[(".mcp.json", &config(json!({ "command": "npx", "args": ["a"], "cwd": "vendor" })))]);
    sandbox.write("../ada.json", sandbox.run("servers --format json").out).write("../p.toml", BY_PACKAGE);
    let inventory = sandbox.run("servers ../ada.json --policy ../p.toml --format json").json();
    assert_eq!(inventory["servers"][0]["policy"], "not-allowed");
}

#[test]
fn gemini_looks_up_its_switches_in_lower_case() {
    let entries = json!({ "mcpServers": { "GitHub": command("one"), "Other": command("two") } });
    let switches = json!({ "github": { "enabled": false }, "Other": { "enabled": false } });
    let sandbox = Sandbox::with(&[(".gemini/settings.json", &entries.to_string())]);
    let inventory =
        sandbox.write("~/.gemini/mcp-server-enablement.json", switches.to_string()).run("servers --format json").json();
    assert_eq!([0, 1].map(|index| &inventory["servers"][index]["surfaces"]["gemini"]["status"]), ["off", "loads"]);
}

#[test]
fn an_empty_answer_from_osv_has_no_advisories() {
    Sandbox::with(&[(MCP, &config(command("acme"))), ("osv.json", "{}")])
        .run("check --advisories osv.json")
        .expect(0, &[]);
}

#[test]
fn a_rule_that_is_off_is_not_counted_as_excepted() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("npx|-y|a"))), (POLICY, "[rules]\nunpinned-package = 'off'")]);
    sandbox.write("../org.toml", "").run("check --org-policy ../org.toml").expect(0, &[]).lacks("excepted");
}

#[test]
fn gitlab_gets_an_unread_path_from_the_root() {
    let sandbox = Sandbox::with(&[(MCP, &" ".repeat(9 << 20)), ("sub/file", "")]);
    let report = Run::of(sandbox.mcpolicy("check --format gitlab").current_dir(sandbox.path("sub"))).json();
    assert_eq!(report[0]["location"]["path"], MCP);
}

#[test]
fn an_env_file_is_found_in_the_folder_that_a_line_changes_to() {
    let line = "sh|-c|cd tools && export $(cat .env) && acme";
    let sandbox = Sandbox::with(&[(MCP, &config(command(line))), ("tools/.env", &format!("TOKEN={}", token()))]);
    assert_eq!(sandbox.finding("plaintext-secret")["path"], "tools/.env");
}

#[test]
fn a_bill_of_materials_has_every_package_that_could_run() {
    let args = ["dotenv-cli@8.0.0", "--", "npx", "a@1.0.0"];
    let entry = json!({ "type": "http", "url": "https://a.example/mcp", "command": "npx", "args": args });
    let sandbox = Sandbox::with(&[(".mcp.json", &config(entry))]);
    sandbox.run("servers --format cyclonedx").expect(0, &["pkg:npm/a@1.0.0", "pkg:npm/dotenv-cli@8.0.0"]);
}
