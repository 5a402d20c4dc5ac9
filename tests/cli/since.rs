//! `--since`: what is new, which policy judges it, and what a change to the policy does.

use serde_json::json;

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Run, Sandbox, command, config, servers};

const ALLOW_OK: &str = "[[allow]]\ncommand = 'ok'\n";
const ALLOW_NEW: &str = "[[allow]]\ncommand = 'new'\n";
const NOTHING: [&str; 0] = [];

#[test]
fn since_ignores_old_findings_wherever_they_move() {
    let old = json!({ "command": "ok", "env": { "A": "<a>", "B": "<b>" } });
    let sandbox = Sandbox::with(&[(MCP, &config(old.clone())), (PERMISSIONS, r#"{"mcpAllowlist":["a"]}"#)]);
    sandbox
        .commit()
        .write(MCP, servers(json!({ "first": command("ok"), "a": { "command": "ok", "env": { "B": "<b>" } } })));
    sandbox.run("check --since HEAD").expect(0, &["No new problems", "3 findings were already in HEAD"]);
    assert_eq!(sandbox.write(MCP, servers(json!({ "a": old, "b": old }))).failing("--since HEAD"), ["placeholder"]);
    assert_eq!(sandbox.write(MCP, config(old).replace("<b>", "<c>")).failing("--since HEAD"), ["placeholder"]);
}

#[test]
fn changing_a_failing_server_or_a_broken_file_is_new() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("other"))), (POLICY, ALLOW_OK), (".mcp.json", "{ broken")]);
    assert_eq!(sandbox.commit().failing("--since HEAD"), NOTHING);
    for changed in [command("other|--more"), json!({ "command": "other", "env": { "NODE_OPTIONS": "x" } })] {
        assert_eq!(sandbox.write(MCP, config(changed)).failing("--since HEAD"), ["server-not-allowed"]);
    }
    assert_eq!(sandbox.commit().write(".mcp.json", "{ broken again").failing("--since HEAD"), ["invalid-syntax"]);
}

#[test]
fn a_finding_that_grows_worse_or_runs_other_code_is_new() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("docker|run|-i|--privileged|acme/a:1")))]);
    sandbox.commit().write(MCP, config(command("docker|run|-i|--privileged|acme/b:1")));
    assert_eq!(sandbox.failing("--since HEAD"), ["risky-command"]);

    sandbox.write(MCP, config(json!({ "command": "ok", "disabled": false })));
    sandbox.commit().write(MCP, config(json!({ "command": "ok", "disabled": true })));
    assert_eq!(sandbox.failing("--since HEAD"), ["ignored-key"]);
}

#[test]
fn a_merge_commit_is_not_blamed_for_what_the_other_side_brings() {
    let sandbox = Sandbox::new();
    sandbox.commit().git("checkout -q -b other").write(MCP, config(command("ok|<key>"))).commit();
    sandbox.git("checkout -q main").git("merge -q --no-ff --no-commit other");
    assert_eq!(sandbox.failing("--staged --since HEAD"), NOTHING);
    sandbox.write(".mcp.json", config(command("ok|<key>"))).git("add -A");
    assert_eq!(sandbox.failing("--staged --since HEAD"), ["placeholder"]);
}

#[test]
fn a_commit_that_deletes_the_policy_says_so() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("ok"))), (POLICY, ALLOW_OK)]);
    sandbox.commit().git("rm -q mcpolicy.toml").run("check --staged --since HEAD").expect(0, &["deletes the policy"]);
}

#[test]
fn a_pull_request_cannot_approve_itself() {
    for (file, option) in [(POLICY, ""), ("ci/rules.toml", "--policy ci/rules.toml")] {
        let sandbox = Sandbox::with(&[(file, ALLOW_OK)]);
        let args = format!("check --since HEAD {option}");
        sandbox.commit().write(MCP, config(command("new")));
        for loosened in [&format!("{ALLOW_OK}[[allow]]\ncommand = 'new'"), "[files]\nexclude = ['.cursor']", ""] {
            sandbox
                .write(file, loosened)
                .run(&args)
                .expect(1, &["server-not-allowed", "merge the policy change first"]);
        }
        sandbox.write(file, "[oops]").run(&args).expect(2, &["oops"]);
        sandbox.write(file, "").git("add -A").run(&format!("{args} --staged")).expect(0, &[]);
        std::fs::remove_file(sandbox.path(file)).unwrap();
        sandbox.run(&args).expect(if option.is_empty() { 1 } else { 2 }, &[]);
    }
}

#[test]
fn a_new_policy_line_is_linted_too() {
    let sandbox = Sandbox::with(&[(POLICY, ALLOW_OK)]);
    sandbox.commit().write(POLICY, format!("{ALLOW_OK}[[allow]]\ncommand = '*'")).git("add -A");
    for args in ["--since HEAD", "--since HEAD --staged"] {
        assert_eq!(sandbox.failing(args), ["allowlist-too-broad"]);
    }
}

#[test]
fn markdown_lists_what_changed() {
    let sandbox =
        Sandbox::with(&[(MCP, &servers(json!({ "a": command("one"), "b": command("gone"), "same": command("x") })))]);
    sandbox.commit().write(MCP, servers(json!({ "a": command("two"), "c": command("new"), "same": command("x") })));
    let run = sandbox.write(PERMISSIONS, r#"{"mcpAllowlist":["c:*"]}"#).run("check --since HEAD --format markdown");
    run.expect(
        0,
        &[
            "| changed | `a` | `.cursor/mcp.json` | `one` | `two` |",
            "| removed | `b`",
            "| added | `c` |",
            "| added | `c:*`",
        ],
    );
    run.lacks("`same`");
}

#[test]
fn the_new_policy_applies_only_where_there_was_none() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("old")))]);
    sandbox.commit().write(POLICY, ALLOW_OK).run("check --since HEAD").expect(0, &["HEAD has no policy"]);
    assert_eq!(sandbox.write(".mcp.json", config(command("new"))).failing("--since HEAD"), ["server-not-allowed"]);
}

#[test]
fn a_base_policy_that_is_not_understood_stops_the_check_and_its_repair_can_be_committed() {
    for broken in ["[oops]", "[[allow]\n", "[rules]\nfrom-a-later-version = 'off'"] {
        let sandbox = Sandbox::with(&[(MCP, &config(command("ok"))), (POLICY, broken)]);
        sandbox
            .commit()
            .write(POLICY, ALLOW_OK)
            .run("check --since HEAD")
            .expect(2, &["mcpolicy.toml:", "without `--since`"]);
        sandbox.run("check").expect(0, &[]);
        sandbox.git("add -A").run("check --staged --since HEAD").expect(0, &["repaired"]);
    }
}

#[test]
fn a_base_policy_that_a_partial_clone_lacks_stops_the_check() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("ok"))), (POLICY, ALLOW_OK)]);
    sandbox.commit().git("checkout -q -b change").write(POLICY, ALLOW_NEW).write(MCP, config(command("new"))).commit();
    sandbox.git("config uploadpack.allowFilter true").git("clone -q --no-local --filter=blob:none . ../clone");
    let check = || Run::of(sandbox.mcpolicy("check --since origin/main").current_dir(sandbox.path("../clone")));
    check().expect(2, &["git show origin/main:mcpolicy.toml"]);
    sandbox.git("-C ../clone show origin/main:mcpolicy.toml");
    check().expect(1, &["server-not-allowed"]);
}

#[test]
fn a_policy_still_binds_a_folder_that_is_moved() {
    for (folder, new_policy, paths) in [
        ("site", Some(ALLOW_NEW), ""),
        ("site", Some(ALLOW_NEW), "site"),
        ("site", Some(ALLOW_NEW), "site/.cursor/mcp.json"),
        ("site", None, ""),
        ("apps/Web", Some(""), ""),
        ("web/inner", Some(ALLOW_NEW), ""),
        (".", Some(ALLOW_NEW), ""),
    ] {
        let sandbox =
            Sandbox::with(&[("web/.cursor/mcp.json", &config(command("ok"))), ("web/mcpolicy.toml", ALLOW_OK)]);
        sandbox.write("api/mcpolicy.toml", ALLOW_NEW).commit().git("rm -rq web");
        sandbox.write(&format!("{folder}/{MCP}"), config(command("new")));
        new_policy.inspect(|text| _ = sandbox.write(&format!("{folder}/{POLICY}"), text));
        assert!(
            sandbox.failing(&format!("--since HEAD {paths}")).contains(&"server-not-allowed".to_owned()),
            "{folder} {paths}"
        );
    }
}

#[test]
fn a_moved_folder_makes_no_old_finding_new_but_a_copy_does() {
    let old = servers(json!({ "a": { "url": "http://a.example/mcp" }, "b": command("ok|<key>") }));
    let policy = "[[allow]]\ncommand = '*'";
    let sandbox = Sandbox::with(&[("ml/.cursor/mcp.json", &old), ("ml/mcpolicy.toml", policy)]);
    sandbox.commit().git("mv ml ai");
    assert_eq!(sandbox.failing("--since HEAD"), NOTHING);
    assert_eq!(sandbox.failing("--since HEAD ai"), NOTHING);
    sandbox
        .run("check --since HEAD --format markdown")
        .expect(0, &["| moved | `a` | `ai/.cursor/mcp.json`"])
        .lacks("removed");
    assert!(sandbox.write("copy/.cursor/mcp.json", &old).failing("--since HEAD").contains(&"insecure-url".to_owned()));
}

#[test]
fn a_server_that_is_turned_on_or_altered_through_another_file_is_new() {
    let codex = |enabled| format!("[mcp_servers.a]\ncommand = 'other'\nenabled = {enabled}");
    let sandbox = Sandbox::with(&[(POLICY, ALLOW_OK), (".codex/config.toml", &codex(false))]);
    assert_eq!(
        sandbox.commit().write(".codex/config.toml", codex(true)).failing("--since HEAD"),
        ["server-not-allowed"]
    );
    assert_eq!(sandbox.commit().write(".codex/config.toml", codex(false)).failing("--since HEAD"), NOTHING);

    sandbox.write(MCP, servers(json!({ "a": command("other"), "b": {} }))).commit();
    assert_eq!(sandbox.write(MCP, config(command("other"))).failing("--since HEAD"), ["server-not-allowed"]);

    let entry = json!({ "servers": { "a": { "command": "other", "envFile": "${workspaceFolder}/e.env" } } });
    sandbox.write(".vscode/mcp.json", entry.to_string()).write("e.env", "A=1").commit();
    assert_eq!(sandbox.write("e.env", "A=2").failing("--since HEAD"), NOTHING);
    for options in ["-r ./a.js", "-r ./b.js"] {
        assert_eq!(
            sandbox.write("e.env", format!("NODE_OPTIONS={options}")).failing("--since HEAD"),
            ["server-not-allowed"]
        );
        sandbox.commit();
    }
}

#[test]
fn a_rule_under_always_fails_even_when_the_base_had_it() {
    let expired = "[[allow]]\ncommand = 'old'\nexpires = 2020-01-01\n";
    let sandbox = Sandbox::with(&[(MCP, &config(command("old"))), (POLICY, expired)]);
    assert_eq!(sandbox.commit().failing("--since HEAD"), NOTHING);
    sandbox.write("~/org.toml", "[[deny]]\ncommand = 'old'\n[since]\nalways = ['server-denied']");
    assert_eq!(sandbox.failing("--since HEAD --org-policy ../home/org.toml"), ["server-denied"]);
    sandbox.write(POLICY, format!("{expired}[since]\nalways = ['server-not-allowed', 'stale-exception']")).commit();
    assert_eq!(sandbox.failing("--since HEAD"), ["server-not-allowed", "stale-exception"]);
    assert_eq!(sandbox.write(POLICY, expired).failing("--since HEAD"), ["server-not-allowed"]);
}

#[test]
fn a_change_to_the_policy_shows_its_lines_and_its_effect() {
    let entries = json!({ "kept": command("ok"), "tracker": command("old"), "waiting": command("new") });
    let old = format!("{ALLOW_OK}[[allow]]\ncommand = 'old'\n[rules]\nplaceholder = 'error'");
    let sandbox = Sandbox::with(&[(MCP, &servers(entries)), (POLICY, &old)]);
    sandbox.commit().write(POLICY, format!("# Only a comment.\r\n{old}")).run("check --since HEAD").lacks("The policy");
    let exception = "[[exceptions]]\nreason = 'why'\nrule = 'placeholder'\nserver = 'kept'";
    let rules = "[rules]\nplaceholder = 'warning'\nplaintext-secret = 'off'";
    sandbox.write(POLICY, format!("{ALLOW_NEW}{ALLOW_OK}{rules}\n{exception}\n[files]\nexclude = ['docs']"));
    for format in ["text", "markdown"] {
        let args = format!("check --since HEAD --format {format}");
        crate::snapshots::pin(
            &format!("policy-change-{format}"),
            &crate::snapshots::transcript(&args, &sandbox.run(&args)),
        );
    }
    sandbox
        .git("rm -qf mcpolicy.toml")
        .run("check --since HEAD")
        .expect(0, &["deleted  the policy", "will admit  waiting"]);
}

#[test]
fn a_change_to_the_lock_is_listed() {
    let lock =
        |tool: &str| json!({ "version": 1, "servers": { "a": { "entry": "0", "tools": { tool: "1" } } } }).to_string();
    let sandbox = Sandbox::with(&[(MCP, &config(command("ok"))), ("mcpolicy.lock", &lock("search"))]);
    sandbox.commit().write("mcpolicy.lock", lock("erase"));
    sandbox.run("check --since HEAD").expect(0, &["The lock (mcpolicy.lock):", "changed  a (cursor): erase"]);
    sandbox
        .run("check --since HEAD --format markdown")
        .expect(0, &["| changed | `a (cursor)` | `mcpolicy.lock` | `search` | `erase` |"]);
}

#[test]
fn the_hook_says_when_a_commit_will_need_two_pull_requests() {
    for hook in ["check --staged", "check --staged --since HEAD"] {
        let sandbox = Sandbox::with(&[(MCP, &config(command("ok"))), (POLICY, ALLOW_OK)]);
        sandbox.commit().write(POLICY, [ALLOW_OK, ALLOW_NEW].concat()).git("add -A");
        sandbox.run(hook).expect(0, &[]).lacks("needs two");
        sandbox.write(MCP, config(command("new"))).git("add -A").run(hook).expect(0, &["for `a`", "needs two"]);
    }
}

#[test]
fn the_home_folder_is_hidden_in_what_is_said_and_not_in_paths() {
    let sandbox = Sandbox::new();
    let home = dunce::canonicalize(sandbox.path("~/")).unwrap().to_str().unwrap().replace('\\', "/");
    let folder = format!("packages/{}", home.split_once('/').unwrap().1);
    sandbox.write(POLICY, ALLOW_OK).write(&format!("{folder}/{MCP}"), config(command(&format!("{home}/bin/a"))));
    for format in ["github", "sarif", "gitlab", "markdown"] {
        let run = sandbox.run(&format!("check --format {format}"));
        run.expect(1, &[&format!("{folder}/{MCP}")]);
        assert!(cfg!(windows) || run.out.contains("`~/bin/a`"), "{}", run.out);
    }
}
