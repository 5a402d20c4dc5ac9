//! Whatever git tracks is either checked or reported as unread, in a checkout of any shape or name.

use std::fs;

use crate::sandbox::{MCP, POLICY, Run, Sandbox, command, config};

const DENY: &str = "[[deny]]\ncommand = 'acme'";
const DENIED: &[&str] = &["server-denied"];
const ADD_SUBMODULE: &str = "-c protocol.file.allow=always submodule -q add ../home/shared";

fn with_denied_server(path: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[(POLICY, DENY), (path, &config(command("acme"))), ("src/a", "")]);
    sandbox.git("add -Af").commit();
    sandbox
}

fn without_git(sandbox: &Sandbox) -> Run {
    Run::of(sandbox.mcpolicy("check").env("PATH", ""))
}

/// A project whose submodule at `mount` has a denied server at `path`.
fn with_submodule(mount: &str, path: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[(POLICY, DENY), (&format!("~/shared/{path}"), &config(command("acme")))]);
    sandbox.write("~/shared/mcpolicy.toml", "[rules]\nserver-denied = 'off'");
    for step in ["init -q", "add -A", "commit -qm first"] {
        sandbox.git(&format!("-C ../home/shared {step}"));
    }
    sandbox.git(&format!("{ADD_SUBMODULE} {mount}")).commit();
    sandbox
}

#[test]
fn a_tracked_project_is_checked_in_any_folder_with_no_git_program() {
    for folder in [
        "vendor/a/b", "apps/vendor/portal", ".github/actions/a", ".claude/skills/a", ".vscode/a", "node_modules/a",
        ".yarn/a", "a/.venv/b", "dist/a", "a b/é", "tools/mcp.json.d",
    ] {
        let sandbox = with_denied_server(&format!("{folder}/{MCP}"));
        sandbox.write(".gitignore", "dist/\nnode_modules/\nvendor/");
        without_git(&sandbox).expect(1, DENIED);
        sandbox.run("check --rev HEAD").expect(1, DENIED);
    }
}

#[test]
fn every_form_of_the_index_is_understood() {
    for (form, needs_git) in [
        ("update-index --index-version 2", false),
        ("update-index --skip-worktree src/a", false),
        ("update-index --index-version 4", false),
        ("update-index --split-index", true),
    ] {
        let sandbox = with_denied_server(&format!("vendor/{}/{MCP}", "long".repeat(33)));
        sandbox.write("vendor/z/a", "").git("add -A").git(form);
        sandbox.write("vendor/untracked/.mcp.json", "{ broken");
        let run = if needs_git { sandbox.run("check") } else { without_git(&sandbox) };
        run.expect(1, DENIED).lacks("untracked");
    }
    let sandbox = Sandbox::plain();
    sandbox.git("init -q --object-format=sha256").write(POLICY, DENY);
    sandbox.write("vendor/a/.mcp.json", config(command("acme"))).commit().write("vendor/untracked/.mcp.json", "{");
    without_git(&sandbox).expect(1, DENIED).lacks("untracked");
}

#[test]
fn with_a_damaged_index_everything_may_be_tracked() {
    let sandbox = with_denied_server("vendor/a/.mcp.json");
    sandbox.write(".git/index", "DIRC").run("check").expect(1, DENIED);
}

#[test]
fn a_sparse_checkout_gets_the_verdict_of_a_whole_one() {
    for shape in ["src", "--sparse-index src", "--no-cone /apps/", "--no-cone /mcpolicy.toml"] {
        let sandbox = with_denied_server("apps/web/.cursor/mcp.json");
        sandbox.git(&format!("sparse-checkout set {shape}"));
        sandbox.run("check").expect(1, DENIED);
        without_git(&sandbox).expect(2, &["git"]);
        sandbox.git("sparse-checkout disable");
        without_git(&sandbox).expect(1, DENIED);
    }
}

#[test]
fn a_submodule_is_under_the_policy_of_the_repository_that_has_it() {
    for (mount, path) in [(".cursor", "mcp.json"), ("libs/a", MCP), ("vendor/a", ".mcp.json")] {
        let sandbox = with_submodule(mount, path);
        for args in ["check", "check --staged", "check --rev HEAD"] {
            sandbox.run(args).expect(1, DENIED);
        }
        sandbox.git("submodule -q deinit --all");
        for args in ["check", "check --staged", "check --rev HEAD"] {
            sandbox.run(args).expect(2, &[mount, "not checked out"]);
        }
        sandbox.write(POLICY, format!("{DENY}\n[files]\nexclude = ['{mount}']")).run("check").expect(0, &[]);
    }
}

#[test]
fn an_absent_submodule_matters_to_a_policy_or_as_a_clients_folder() {
    for (mount, status) in [("libs/a", 0), (".cursor", 2)] {
        let sandbox = with_submodule(mount, "mcp.json");
        sandbox.git("submodule -q deinit --all").git("rm -q mcpolicy.toml").run("check").expect(status, &[]);
    }
}

#[test]
fn a_clone_that_was_added_by_mistake_is_unread_in_other_checkouts() {
    let sandbox = Sandbox::with(&[(POLICY, DENY)]);
    sandbox.git("clone -q . tools").git("-C tools commit -q --allow-empty -m first").commit();
    // Moved away, since Wine will not delete git's read-only objects.
    fs::rename(sandbox.path("tools/.git"), sandbox.path("~/gone")).unwrap();
    sandbox.run("check").expect(2, &["tools", "not checked out"]);
}

#[test]
fn a_policy_in_another_case_applies_and_a_near_miss_is_reported() {
    for (name, rule) in [
        ("MCPolicy.toml", "server-denied"),
        ("mcpolicy.TOML", "server-denied"),
        ("mcp-policy.toml", "misplaced-file"),
        ("mcpolicy.toml.txt", "misplaced-file"),
    ] {
        let sandbox = Sandbox::with(&[(name, DENY), ("a/.cursor/mcp.json", &config(command("acme")))]);
        for args in ["", "--staged", "a/.cursor/mcp.json ."] {
            assert_eq!(sandbox.git("add -A").failing(args), [rule], "{name} {args}");
        }
    }
}

#[test]
fn a_repository_has_one_name_in_every_checkout() {
    let sandbox = with_denied_server(MCP);
    sandbox.write(POLICY, format!("{DENY}\nrepos = ['project']")).commit();
    sandbox
        .git("worktree add -q ../home/feature")
        .git("clone -q . ../home/build")
        .git("clone -q --bare . ../home/x.git");
    sandbox.git("worktree add -q ../home/.cursor/worktrees/app").git("clone -q -o upstream . ../home/vendor");
    for args in [
        "../home/feature", "../home/build", "../home/vendor", "--rev HEAD ../home/x.git",
        "../home/.cursor/worktrees/app",
    ] {
        sandbox.run(&format!("check --user-files ignore {args}")).expect(1, DENIED);
    }
    for (address, status) in [
        ("git@example.com:acme/project.git", 1),
        ("https://example.com/acme/project/", 1),
        ("ssh://example.com/project/shop", 0),
    ] {
        sandbox.git(&format!("config remote.origin.url {address}")).run("check").expect(status, &[]);
    }
}

#[test]
fn servers_in_a_file_of_a_nearly_right_name_are_reported() {
    for path in [
        ".cursor/mcp.jsonc", ".cursor/mcp.json.txt", ".cursor/.mcp.json", ".codex/mcp.json", ".gemini/mcp.json",
        ".opencode/mcp.json",
    ] {
        assert_eq!(Sandbox::with(&[(path, &config(command("acme")))]).failing(""), ["misplaced-file"], "{path}");
    }
}

#[test]
fn a_stray_git_folder_takes_no_tracked_project_from_the_policy() {
    let sandbox = with_denied_server("a/.cursor/mcp.json");
    sandbox.git("init -q a").run("check").expect(1, DENIED);
}

#[test]
fn a_clone_among_many_may_have_any_name() {
    let sandbox = with_denied_server(MCP);
    for (number, name) in [".github", ".cursor", ".venv", "vendor", "node_modules"].iter().enumerate() {
        sandbox.git(&format!("clone -q . ../home/fleet{number}/{name}"));
        assert_eq!(sandbox.failing(&format!("../home/fleet{number}")), DENIED, "{name}");
    }
}

#[test]
fn an_agents_worktree_is_not_checked_again() {
    let sandbox = with_denied_server(MCP);
    sandbox.git("worktree add -q .claude/worktrees/a").git("worktree add -q .cursor/worktrees/b");
    assert_eq!(sandbox.failing(""), DENIED);
}

#[test]
fn a_file_that_stands_in_for_its_content_is_never_clean() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 3\n";
    assert_eq!(Sandbox::with(&[(".zed/settings.json", pointer)]).failing(""), ["invalid-syntax"]);
}

#[cfg(unix)]
#[test]
fn a_link_that_was_checked_out_as_a_file_is_unread() {
    let sandbox = with_denied_server("shared/mcp.json");
    std::os::unix::fs::symlink("shared", sandbox.path(".cursor")).unwrap();
    sandbox.commit().git("clone -q -c core.symlinks=false . ../home/windows");
    sandbox.run("check ../home/windows").expect(2, &["checked out as a file"]);
    sandbox.run("check --staged ../home/windows").expect(1, DENIED);
}

#[test]
fn servers_under_a_nearly_right_key_among_other_settings_are_reported() {
    for table in ["mcp.servers.a", "mcp.a", "mcpServers.a", "mcp-servers.a", "servers.a"] {
        let sandbox = Sandbox::with(&[(".codex/config.toml", &format!("model = 'a'\n[{table}]\ncommand = 'acme'"))]);
        assert_eq!(sandbox.failing(""), ["missing-servers-key"], "{table}");
    }
}
