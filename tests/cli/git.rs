//! `--staged`, `--rev` and `--since`.

use crate::sandbox::{MCP, POLICY, Run, Sandbox, command, config};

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
    sandbox.run("allowlist suggest --rev main ../mirrors/a.git").expect(0, &["\nok\n"]);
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
fn a_clients_folder_that_is_a_submodule_is_not_called_clean() {
    let sandbox = Sandbox::new();
    sandbox.git(&format!("update-index --add --cacheinfo 160000,{},.cursor", "1".repeat(40)));
    sandbox.run("check --staged").expect(2, &["submodule"]);
}
