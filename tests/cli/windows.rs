//! `check` on Windows: drive letters, backslashes, and replacing a file.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;

use serde_json::json;

use crate::sandbox::{MCP, POLICY, Run, Sandbox, command, config};

const FILE_SHARE_READ: u32 = 1;

fn faulty() -> String {
    config(command("acme|${A}")).replace('\n', "\r\n")
}

#[test]
fn every_spelling_of_a_path_gives_one_report_with_slashes() {
    let sandbox = Sandbox::with(&[("web/.cursor/mcp.json", &faulty())]);
    let absolute = dunce::canonicalize(sandbox.commit().path("web")).unwrap().display().to_string();
    let spellings = [r".\web\", r"web\.cursor\mcp.json", "WEB", &absolute.to_lowercase(), &format!(r"\\?\{absolute}")];
    for path in spellings {
        for source in ["", "--staged"] {
            let run = Run::of(sandbox.mcpolicy(&format!("check --format json {source}")).arg(path));
            assert_eq!(run.json()["findings"][0]["path"], "web/.cursor/mcp.json", "{path} {source}: {}", run.out);
        }
    }
}

/// With each kind of slash, and with the small drive letter that editors write.
fn spellings(sandbox: &Sandbox, folder: &str) -> [String; 3] {
    let path = dunce::canonicalize(sandbox.path(folder)).unwrap().display().to_string();
    [path.replace('\\', "/"), path[..1].to_lowercase() + &path[1..], path]
}

#[test]
fn no_spelling_of_the_home_folder_is_published() {
    let sandbox = Sandbox::with(&[(POLICY, "[[allow]]\ncommand = 'ok'")]);
    for home in spellings(&sandbox, "~/") {
        sandbox.write("~/.cursor/mcp.json", config(command(&format!("node|{home}/a.js"))));
        sandbox.run("check --format github").expect(1, &["~/a.js"]).lacks(&home);
    }
}

#[test]
fn claude_codes_servers_for_a_project_are_found_under_any_spelling_of_it() {
    let sandbox = Sandbox::with(&[(POLICY, "[[allow]]\ncommand = 'ok'")]);
    for project in spellings(&sandbox, "") {
        let settings = json!({ "projects": { &project: { "mcpServers": { "a": command("bad") } } } });
        assert_eq!(
            sandbox.write("~/.claude.json", settings.to_string()).failing(""),
            ["server-not-allowed"],
            "{project}"
        );
    }
}

#[test]
fn a_file_that_another_program_holds_open_is_left_whole_and_fixed_later() {
    let sandbox = Sandbox::with(&[(MCP, &faulty())]);
    let held = File::options().read(true).share_mode(FILE_SHARE_READ).open(sandbox.path(MCP)).unwrap();
    sandbox.run("check --fix").expect(2, &[MCP]);
    assert_eq!((sandbox.read(MCP), fs::read_dir(sandbox.path(".cursor")).unwrap().count()), (faulty(), 1));
    drop(held);
    sandbox.run("check --fix").expect(0, &["Fixed 1"]);
    assert_eq!(sandbox.read(MCP), faulty().replace("${A}", "${env:A}"));
}
