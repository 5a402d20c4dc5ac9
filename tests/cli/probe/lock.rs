//! `mcpolicy.lock`: written by `probe`, and read by `check` and by later probes.

use serde_json::{Value, json};

use super::mock::{entry, project, project_with, script, tool, with};
use crate::sandbox::{MCP, PERMISSIONS, Sandbox, config, servers};

const LOCK: &str = "mcpolicy.lock";

fn recorded(sandbox: &Sandbox) -> Vec<String> {
    let lock: Value = serde_json::from_str(&sandbox.read(LOCK)).unwrap();
    lock["servers"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn the_lock_does_not_depend_on_the_order_of_tools_or_keys() {
    let sandbox = project(json!({ "tools": [tool("b"), tool("a")] }));
    sandbox.probe("--lock").expect(0, &["mcpolicy.lock records 1 server"]);
    let first = sandbox.read(LOCK);
    assert!(first.starts_with("{\n  \"version\": 1,") && first.rfind("\"a\"") < first.rfind("\"b\""), "{first}");
    let reordered = with(json!({ "inputSchema": null }), tool("a"));
    sandbox.write("a.json", json!({ "tools": [reordered, tool("b")] }).to_string()).probe("--lock").expect(0, &[]);
    assert_eq!(sandbox.read(LOCK), first);
}

#[test]
fn check_finds_a_missing_tool_offline_until_the_server_changes() {
    let sandbox = project(json!({}));
    sandbox.probe("--lock").expect(0, &[]);
    sandbox.write("a.json", "").write(PERMISSIONS, r#"{"mcpAllowlist": ["a:search", "a:serch", "a:^x$"]}"#).commit();
    for args in ["check", "check --rev HEAD"] {
        sandbox.run(args).expect(1, &["`a` has no tool `serch`", "Write `a:search`"]).lacks("no tool `^x$`");
    }
    sandbox.write(MCP, config(entry("b.json"))).run("check").lacks("has no tool");
}

#[test]
fn a_later_probe_names_what_changed() {
    let sandbox = project(json!({ "tools": [tool("kept"), tool("gone"), tool("edited")] }));
    sandbox.probe("--lock").expect(0, &[]);
    sandbox.write(MCP, config(with(entry("a.json"), json!({ "env": { "A": "1" } }))));
    sandbox.probe("").expect(0, &["`check` ignores its record"]);
    let edited = with(tool("edited"), json!({ "description": "Does more." }));
    sandbox.write("a.json", json!({ "tools": [tool("kept"), tool("new"), edited] }).to_string());
    sandbox.probe("").expect(1, &["has added `new`; removed `gone`; changed `edited`"]);
    sandbox.probe("--lock").expect(0, &["note[tools-changed]", "removed `gone`"]);
    sandbox.probe("").expect(0, &["No problems"]);
}

#[test]
fn an_empty_list_never_replaces_a_record() {
    let sandbox = project(json!({}));
    sandbox.probe("--lock").expect(0, &[]);
    let before = sandbox.read(LOCK);
    sandbox.write("a.json", json!({ "tools": [] }).to_string());
    for args in ["", "--lock"] {
        sandbox.probe(args).expect(1, &["[no-tools]"]).lacks("tools-changed");
    }
    assert_eq!(sandbox.read(LOCK), before);
}

#[test]
fn a_record_lasts_as_long_as_the_project_has_the_server() {
    let sandbox = project(json!({}));
    sandbox.write("b.json", json!({ "tools": [tool("b")] }).to_string());
    sandbox.write("c.json", json!({ "tools": [tool("c")] }).to_string());
    sandbox.write(MCP, servers(json!({ "b": entry("b.json"), "a": entry("a.json") })));
    sandbox
        .write("~/.cursor/mcp.json", servers(json!({ "mine": entry("c.json") })))
        .probe("--lock")
        .expect(0, &["mine"]);
    assert_eq!(recorded(&sandbox), ["a", "b"]);
    let whole = sandbox.read(LOCK);

    sandbox.probe("--lock --server a").expect(0, &[]);
    sandbox.write("b.json", script(json!({ "exit": 1 })).to_string()).probe("--lock").expect(1, &["exited"]);
    sandbox.write(MCP, "{").probe("--lock").expect(2, &["left as it is"]);
    assert_eq!(sandbox.read(LOCK), whole);
    sandbox.write(MCP, config(entry("a.json"))).probe("--lock").expect(0, &[]);
    assert_eq!(recorded(&sandbox), ["a"]);
}

#[test]
fn the_lock_is_the_same_with_anybodys_credentials() {
    let tools = json!([with(tool("as_{API_TOKEN}"), json!({ "description": "Uses {API_TOKEN}." }))]);
    let locks = ["marmalade1", "gooseberry2"].map(|value| {
        let sandbox = project_with(json!({ "tools": tools }), json!({ "env": { "API_TOKEN": value } }));
        sandbox.write(PERMISSIONS, r#"{"mcpAllowlist": ["a:as_me"]}"#).probe("--lock").expect(0, &[]).lacks(value);
        sandbox.run("check").lacks("has no tool");
        sandbox.read(LOCK)
    });
    assert!(locks[0] == locks[1] && locks[0].contains("as_••••"), "{locks:?}");
}

#[test]
fn a_lock_that_cannot_be_read_is_never_passed_over() {
    let sandbox = project(json!({}));
    sandbox.write(PERMISSIONS, r#"{"mcpAllowlist": ["a:search"]}"#);
    for (text, part) in [("<<<<<<< ours", "invalid at line 1"), (r#"{"version": 2}"#, "it has version 2")] {
        sandbox.write(LOCK, text).run("check").expect(2, &[LOCK, part]);
        sandbox.probe("--lock").expect(2, &[LOCK, part]);
        assert_eq!(sandbox.read(LOCK), text);
    }
}
