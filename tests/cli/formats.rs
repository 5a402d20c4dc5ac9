//! The report formats.

use serde_json::json;

use crate::sandbox::{MCP, POLICY, Run, Sandbox, command, config, servers};

const FORMATS: [&str; 7] = ["text", "concise", "json", "github", "sarif", "gitlab", "markdown"];

fn faulty() -> Sandbox {
    Sandbox::with(&[("a b/.cursor/mcp.json", "{\"mcpServers\": {\n  \"a\": {\"command\": \"${X}\"}\n}}")])
}

#[test]
fn each_format_gives_the_place_and_the_same_status() {
    let sandbox = faulty();
    for (format, place) in FORMATS.into_iter().zip([
        "[a b/.cursor/mcp.json:2:21]",
        "a b/.cursor/mcp.json:2:21: warning[unexpanded-variable]: ",
        "\"column\": 21",
        "::warning file=a b/.cursor/mcp.json,line=2,endLine=2,col=21,endColumn=25,title=mcpolicy unexpanded-variable::",
        "\"uri\": \"a%20b/.cursor/mcp.json\"",
        "\"begin\": 2",
        "`a b/.cursor/mcp.json:2`",
    ]) {
        sandbox.run(&format!("check --format {format}")).expect(1, &[place]).lacks("\u{1b}");
    }
}

#[test]
fn a_code_host_gets_paths_from_the_repositorys_root() {
    let sandbox = faulty();
    let run = Run::of(sandbox.mcpolicy("check --format gitlab").current_dir(sandbox.path("a b")));
    assert_eq!(run.json()[0]["location"]["path"], "a b/.cursor/mcp.json");
}

#[test]
fn sarif_has_rule_help_and_fixes() {
    let run = &faulty().run("check --format sarif").json()["runs"][0];
    let result = &run["results"][0];
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], "unexpanded-variable");
    assert!(rule["help"]["text"].as_str().unwrap().contains("Source"));
    assert!(result["message"]["text"].as_str().unwrap().contains("${{X}}"));
    let replacement = json!({
        "deletedRegion": { "startLine": 2, "startColumn": 21, "endLine": 2, "endColumn": 25 },
        "insertedContent": { "text": "${env:X}" },
    });
    assert_eq!(result["fixes"][0]["artifactChanges"][0]["replacements"], json!([replacement]));
}

#[test]
fn fingerprints_are_distinct_and_outlast_an_edit_above() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("docker|run|-i|--privileged|--privileged|acme/a:1")))]);
    let fingerprints = || sandbox.findings("").iter().map(|finding| finding["fingerprint"].clone()).collect::<Vec<_>>();
    let before = fingerprints();
    assert_ne!(before[0], before[1]);
    sandbox.write(MCP, format!("\n\n{}", sandbox.read(MCP)));
    assert_eq!(fingerprints(), before);
}

#[test]
fn a_repositorys_text_cannot_drive_a_terminal_or_a_log() {
    let hostile = "\u{1b}[2J\u{7}\u{9b}\u{202e}\r\n::error::x ##[error]y <img src=x> [a](http://b.example) `` ` | @c";
    let text = servers(
        json!({ hostile: command(&format!("./{hostile}")), "b": { "command": "x", hostile: 1, "env": { hostile: "${A}" } } }),
    );
    let sandbox = Sandbox::with(&[(POLICY, "[[allow]]\ncommand = 'ok'")]);
    sandbox.commit().write(MCP, text).write(".mcp.json", format!("{{ \"{hostile}"));
    let checks = FORMATS.map(|format| format!("check --since HEAD --format {format}"));
    // With no entries, since a server that is not allowed gets no fix.
    sandbox.write("open.toml", "");
    let others = [
        "check --diff --unsafe-fixes --policy open.toml",
        "servers",
        "servers --format csv",
        "allowlist check mcpolicy.toml",
    ];
    for args in checks.iter().map(String::as_str).chain(others) {
        let run = sandbox.run(args);
        for forbidden in ["\u{1b}", "\u{7}", "\u{9b}", "\u{202e}", "\r", "##["] {
            run.lacks(forbidden);
        }
        assert!(
            run.out.len() > 100 && !run.out.lines().any(|line| line.trim_start().starts_with("::error::")),
            "{args}"
        );
    }
    let markdown = sandbox.run("check --since HEAD --format markdown").out;
    for line in markdown.lines() {
        let outside_code: String = line.split('`').step_by(2).collect();
        assert!(!line.contains("``") && line.matches('`').count() % 2 == 0, "{line}");
        assert!(!outside_code.contains(['<', '[', '@']) && !outside_code.contains("http"), "{line}");
    }
    assert!(sandbox.findings("").iter().any(|finding| finding["server"] == hostile));
}

#[test]
fn no_format_for_a_code_host_shows_the_home_folder() {
    let sandbox = Sandbox::with(&[(POLICY, "[[allow]]\ncommand = 'ok'")]);
    let home = sandbox.path("~/a").parent().unwrap().to_str().unwrap().to_owned();
    sandbox.write("~/.cursor/mcp.json", config(command(&format!("node|{home}/a.js"))));
    for format in &FORMATS[3..] {
        sandbox.run(&format!("check --format {format}")).expect(1, &["~/a.js"]).lacks(&home);
    }
}
