//! `--staged`, `--rev` and `--since`.

use serde_json::json;

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Run, Sandbox, command, config, servers};

const ALLOW_OK: &str = "[[allow]]\ncommand = 'ok'\n";
const NOTHING: [&str; 0] = [];

#[test]
fn staged_reads_the_index_and_not_the_working_tree() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("node|${workspaceFolder}/a.js"))), ("a.js", "")]);
    sandbox.git("add .cursor").write(MCP, "{ broken");
    assert_eq!(sandbox.failing("--staged"), ["missing-path"]);
    assert_eq!(sandbox.git("add a.js").failing("--staged"), NOTHING);
    assert_eq!(sandbox.write(POLICY, ALLOW_OK).git("add mcpolicy.toml").failing("--staged"), ["server-not-allowed"]);
    sandbox.git("rm -q --cached mcpolicy.toml").run("check --staged").expect(0, &["No policy"]);
    sandbox.run("check --staged --fix").expect(2, &[]);
}

#[cfg(unix)]
#[test]
fn a_bare_hook_sees_what_commit_all_is_about_to_commit() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::with(&[(MCP, &config(command("ok")))]);
    let hook = format!(
        "#!/bin/sh\nexec '{}' check --staged --since HEAD --user-files context\n",
        env!("CARGO_BIN_EXE_mcpolicy")
    );
    std::fs::set_permissions(
        sandbox.write(".git/hooks/pre-commit", hook).path(".git/hooks/pre-commit"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    sandbox.commit().write(MCP, config(command("ok|<key>")));
    let commit = Run::of(
        sandbox.program("git").args(["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-am", "x"]),
    );
    commit.expect(1, &["placeholder", "[[exceptions]]"]);
}

#[cfg(unix)]
#[test]
fn nothing_that_the_repository_configures_is_run() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("ok"))), (".gitattributes", "* filter=x diff=x\n")]);
    let settings = "[core]\nfsmonitor = touch ran\n[filter \"x\"]\nclean = touch ran\nsmudge = touch ran\n[diff \"x\"]\ntextconv = touch ran\n";
    sandbox.commit().write(".git/config", sandbox.read(".git/config") + settings);
    for args in ["check --staged", "check --rev HEAD", "check --since HEAD"] {
        sandbox.run(args).expect(0, &["in 1 file"]);
    }
    assert!(!sandbox.path("ran").exists());
}

#[cfg(unix)]
#[test]
fn links_in_a_commit_are_followed_within_it() {
    let sandbox = Sandbox::with(&[("shared/mcp.json", &config(command("ok|<key>"))), ("b/x", "")]);
    std::os::unix::fs::symlink("shared", sandbox.path(".cursor")).unwrap();
    assert_eq!(sandbox.commit().failing("--rev HEAD"), ["placeholder"]);
    std::os::unix::fs::symlink("../../home", sandbox.path("b/.cursor")).unwrap();
    sandbox.commit().run("check --rev HEAD").expect(2, &["outside the repository"]);
}

#[test]
fn rev_reads_a_folder_of_bare_mirrors() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("ok")))]);
    sandbox.commit().git("clone -q --bare . ../mirrors/a.git").git("clone -q --bare . ../mirrors/b.git");
    sandbox.run("servers --rev HEAD ../mirrors").expect(0, &["a.git and b.git", "Read 2 files in 2 repositories"]);
    assert_eq!(sandbox.run("allowlist suggest --rev main ../mirrors/a.git").out, "ok\n");
    sandbox.run("servers ../mirrors").expect(2, &["--rev HEAD"]);
}

#[test]
fn an_unknown_revision_or_no_repository_is_exit_2() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("ok")))]);
    for args in ["--since origin/main", "--rev origin/main", "--staged --since origin/main"] {
        sandbox
            .commit()
            .run(&format!("check {args}"))
            .expect(2, &["git fetch --depth=1 origin main:refs/remotes/origin/main"]);
    }
    sandbox.run("check --rev=--help").expect(2, &[]);
    Run::of(sandbox.mcpolicy("check --staged").env("PATH", "")).expect(2, &["`git` program"]);
    for args in ["check --staged", "check --since HEAD"] {
        Sandbox::plain().run(args).expect(2, &["repository was found"]);
    }
}

#[test]
fn since_ignores_old_findings_wherever_they_move() {
    let old = json!({ "command": "ok", "env": { "A": "<a>", "B": "<b>" } });
    let sandbox = Sandbox::with(&[(MCP, &config(old.clone())), (PERMISSIONS, r#"{"mcpAllowlist":["a"]}"#)]);
    sandbox
        .commit()
        .write(MCP, servers(json!({ "first": command("ok"), "a": { "command": "ok", "env": { "B": "<b>" } } })));
    sandbox.run("check --since HEAD").expect(0, &["No new problems", "3 already in HEAD"]);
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
fn a_clients_folder_that_is_a_submodule_is_not_called_clean() {
    let sandbox = Sandbox::new();
    sandbox.git(&format!("update-index --add --cacheinfo 160000,{},.cursor", "1".repeat(40)));
    sandbox.run("check --staged").expect(2, &["submodule"]);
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
fn the_new_policy_applies_where_the_old_is_absent_or_invalid() {
    for (old, notice) in [(None, "HEAD has no policy"), (Some("[oops]"), "is invalid")] {
        let sandbox = Sandbox::with(&[(MCP, &config(command("old")))]);
        old.inspect(|old| _ = sandbox.write(POLICY, old));
        sandbox.commit().write(POLICY, ALLOW_OK).run("check --since HEAD").expect(0, &[notice]);
        assert_eq!(sandbox.write(".mcp.json", config(command("new"))).failing("--since HEAD"), ["server-not-allowed"]);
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
