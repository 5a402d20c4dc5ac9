//! Which files are found, and what a path on the command line means.

use std::collections::BTreeSet;
use std::path::Path;

use mcpolicy::analysis::discovery::STRAY_POLICY_FILES;
use mcpolicy::clients::FileKind;
use serde_json::json;

use crate::sandbox::{MCP, PERMISSIONS, POLICY, ROOT, Run, Sandbox, command, config};

fn faulty() -> String {
    config(json!({ "url": "https://a.example/sse" }))
}

fn files(run: Run) -> serde_json::Value {
    run.json()["files"].clone()
}

#[test]
fn finds_nested_and_ignored_projects_but_not_dependencies() {
    for filler in [0, 300] {
        let sandbox = Sandbox::with(&[(".gitignore", ".cursor/\nbuild/\n")]);
        for folder in
            ["", "apps/vendor/", "build/kept/", "build/copy/", "node_modules/x/", "go/vendor/x/", "x/.venv/y/"]
        {
            sandbox.write(&format!("{folder}{MCP}"), faulty());
        }
        // A large tree is pruned as it is searched, and a small one afterwards.
        (0..filler).for_each(|number| std::fs::create_dir(sandbox.path(&format!("z{number}"))).unwrap());
        sandbox.git("add -f build/kept");
        let expected = json!([MCP, "apps/vendor/.cursor/mcp.json", "build/kept/.cursor/mcp.json"]);
        assert_eq!(files(sandbox.run("check --format json")), expected);
        assert_eq!(files(sandbox.run("check --format json build/copy")), json!(["build/copy/.cursor/mcp.json"]));
    }
}

#[test]
fn the_default_is_the_whole_repository_with_paths_from_here() {
    let sandbox = Sandbox::with(&[(MCP, &faulty()), ("src/a", "")]);
    let run = Run::of(sandbox.mcpolicy("check --format json").current_dir(sandbox.path("src")));
    assert_eq!(files(run), json!(["../.cursor/mcp.json"]));
}

#[test]
fn nothing_to_check_passes_and_a_missing_path_does_not() {
    let sandbox = Sandbox::plain();
    sandbox.run("check").expect(0, &["No MCP configuration found"]);
    sandbox.run("check nowhere").expect(2, &["nowhere", "no such file"]);
    sandbox.run("check .cursor/mcp.json").expect(2, &["no such file"]);
    sandbox.run("check --policy nowhere.toml").expect(2, &["nowhere.toml"]);
    sandbox.write("notes.txt", "").run("check notes.txt").expect(2, &["named like mcp.json"]);
}

#[test]
fn a_named_file_has_its_siblings_only_as_context() {
    let sandbox = Sandbox::with(&[(MCP, &faulty()), (PERMISSIONS, r#"{ "mcpAllowlist": ["a:x", "b:x"] }"#)]);
    sandbox.write("~/.cursor/mcp.json", "{ broken");
    assert_eq!(sandbox.failing(PERMISSIONS), ["allowlist-never-matches"]);
    assert_eq!(sandbox.failing(".cursor"), ["cloud-unsupported-transport", "allowlist-never-matches"]);
    assert_eq!(sandbox.failing("../home/.cursor/mcp.json"), ["invalid-syntax"]);
    assert_eq!(sandbox.write("loose/mcp.json", faulty()).failing("loose/mcp.json"), ["cloud-unsupported-transport"]);
}

#[test]
fn overlapping_paths_report_once() {
    let sandbox = Sandbox::with(&[("a/.cursor/mcp.json", &faulty())]);
    assert_eq!(sandbox.failing(". a a/.cursor/mcp.json").len(), 1);
}

#[test]
fn the_home_folder_is_no_project() {
    let sandbox = Sandbox::plain();
    sandbox.write("~/.cursor/mcp.json", config(command("acme")));
    let run = Run::of(sandbox.mcpolicy("check").current_dir(sandbox.path("~/")));
    run.expect(0, &["No problems in 1 file"]);
}

#[test]
fn the_topmost_policy_applies_and_each_repository_has_its_own() {
    let sandbox =
        Sandbox::with(&[("a/.cursor/mcp.json", &config(command("acme"))), (POLICY, "[[deny]]\ncommand = 'acme'")]);
    sandbox.write("a/mcpolicy.toml", "[rules]\nserver-denied = 'off'");
    assert_eq!(sandbox.failing("a"), ["server-denied", "misplaced-file"]);
    assert_eq!(sandbox.git("init -q a").failing(""), [""; 0]);
}

#[test]
fn a_name_in_another_case_counts_since_macos_and_windows_would_read_it() {
    let sandbox =
        Sandbox::with(&[(".Cursor/MCP.json", &config(command("acme"))), (POLICY, "[[deny]]\ncommand = 'acme'")]);
    for args in ["", "--staged"] {
        assert!(sandbox.git("add -A").failing(args).contains(&"server-denied".to_owned()), "{args}");
    }
}

#[test]
fn a_home_folder_that_is_a_checkout_has_the_files_that_git_tracks() {
    let sandbox = Sandbox::with(&[(MCP, &faulty()), (".mcp.json", &config(command("acme")))]);
    let check = |args: &str| {
        let mut check = sandbox.mcpolicy(&format!("check --format json {args}"));
        files(Run::of(check.env("HOME", sandbox.path("")).env("USERPROFILE", sandbox.path(""))))
    };
    assert_eq!(check("--user-files ignore"), json!([".mcp.json"]));
    sandbox.commit();
    for args in ["--user-files ignore", "--user-files check", "--staged", ".cursor/mcp.json .mcp.json"] {
        assert_eq!(check(args), json!([MCP, ".mcp.json"]), "{args}");
    }
}

/// The hook must run for each file that a description names, and for a link in place of a folder on the way to one.
#[test]
fn the_hooks_pattern_comes_from_the_descriptions() {
    let paths =
        FileKind::all().flat_map(FileKind::project_paths).chain(STRAY_POLICY_FILES).chain([POLICY, "mcpolicy.lock"]);
    let with_folders = paths.flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]));
    let patterns: BTreeSet<_> = with_folders.map(|path| path.replace('.', r"\.").replace('*', "[^/]*")).collect();
    let lines: String = patterns.iter().map(|pattern| format!("      | {pattern}\n")).collect();

    let path = Path::new(ROOT).join(".pre-commit-hooks.yaml");
    let hooks = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (before, rest) = hooks.split_once("MCPOLICY_UPDATE=1 cargo test\n").unwrap();
    let (_, after) = rest.split_once("    )$").unwrap();
    crate::docs::keep_in_step(&path, &format!("{before}MCPOLICY_UPDATE=1 cargo test\n{lines}    )${after}"));
}

#[test]
fn the_page_of_files_names_each_projects_file() {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/files.md")).unwrap();
    for path in FileKind::all().filter(|kind| !kind.is_stray()).filter_map(|kind| kind.spec.project) {
        assert!(page.contains(&format!("`{path}`")), "docs/files.md lacks {path}");
    }
}
