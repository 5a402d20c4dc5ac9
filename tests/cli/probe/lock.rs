//! `mcpolicy.lock`: written by `probe`, and read by `check` and by later probes.

use serde_json::{Value, json};

use super::mock::{entry, project, project_with, script, tool, with};
use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, config, servers};

const LOCK: &str = "mcpolicy.lock";

fn recorded(sandbox: &Sandbox) -> Vec<String> {
    let lock: Value = serde_json::from_str(&sandbox.read(LOCK)).unwrap();
    lock["clients"]["cursor"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn the_lock_does_not_depend_on_the_order_of_tools_or_keys() {
    let sandbox = project(json!({ "tools": [tool("b"), tool("a")] }));
    sandbox.probe("--lock").expect(0, &["mcpolicy.lock records 1 server"]);
    let first = sandbox.read(LOCK);
    assert!(first.starts_with("{\n  \"version\": 2,") && first.rfind("\"a\"") < first.rfind("\"b\""), "{first}");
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
    for (text, part) in [("<<<<<<< ours", "invalid at line 1"), (r#"{"version": 3}"#, "it has version 3")] {
        sandbox.write(LOCK, text).run("check").expect(2, &[LOCK, part]);
        sandbox.probe("--lock").expect(2, &[LOCK, part]);
        assert_eq!(sandbox.read(LOCK), text);
    }
}

#[test]
fn the_lock_holds_the_words_and_a_later_probe_shows_those_that_changed() {
    let script = |source: &str, query: &str, instructions: &str| {
        let schema = json!({ "type": "object", "properties": { "query": { "description": query } } });
        let description = format!("Searches the {source}.\nReturns titles.");
        let search = json!({ "name": "search", "description": description, "inputSchema": schema });
        json!({ "tools": [search], "instructions": instructions })
    };
    let sandbox = project(script("handbook", "Some words.", "Search first."));
    sandbox.probe("--lock").expect(0, &[]);
    let record = &sandbox.read(LOCK).parse::<Value>().unwrap()["clients"]["cursor"]["a"];
    let text = json!({ "description": ["Searches the handbook.", "Returns titles."], "input.query": "Some words." });
    assert_eq!((&record["instructions"]["text"], &record["tools"]["search"]["text"]), (&json!("Search first."), &text));

    sandbox.write("a.json", script("handbook", "Some words.", "Search twice.").to_string());
    sandbox.probe("--format json").expect(1, &["has changed its instructions", "Search [-first.-]{+twice.+}"]);
    sandbox.write("a.json", script("wiki", "Some \u{e0068}\u{e0069}words.", "Search first.").to_string());
    sandbox.probe("--format json").expect(1, &["the [-handbook.-]{+wiki.+}", "`search` input.query", "<hidden: hi>"]);
    sandbox.probe("--lock").expect(1, &["suspicious-tool"]);
    assert!(sandbox.read(LOCK).contains(r"Some \udb40\udc68\udb40\udc69words."));
}

#[test]
fn words_in_the_lock_must_be_those_that_its_hash_admits() {
    let sandbox = project(json!({}));
    sandbox.probe("--lock").expect(0, &[]);
    sandbox.write(LOCK, sandbox.read(LOCK).replace("Does its job.", "Is harmless."));
    sandbox.probe("").expect(1, &["changed `search`"]);
}

#[test]
fn a_record_depends_neither_on_masking_nor_on_who_made_it() {
    let names = ["getV1UsersById", "k8sGetPods", "search", "x7k2m9q4pz3w"];
    let tools = names.map(|name| with(tool(name), json!({ "description": "Asks postgres for a repository." })));
    let env = json!({ "MODE": "${env:MODE}", "DB_PASSWORD": "${env:PASSWORD}" });
    let sandbox = project_with(json!({ "tools": tools }), json!({ "env": env }));
    let people = [["search", "postgres", "repository"], ["other", "gooseberry2", "other"]];
    let locks = people.map(|[mode, password, key]| {
        let environment = [("MODE", mode), ("PASSWORD", password), ("SORT_BY_KEY", key)];
        sandbox.probe_in(&environment, "--lock").expect(0, &[]).lacks("tools-changed");
        sandbox.read(LOCK)
    });
    assert!(locks[0] == locks[1] && names.iter().all(|name| locks[0].contains(name)), "{locks:?}");

    let with_arguments = |id: &str, password: &str| {
        config(json!({ "command": "mock-server", "args": ["a.json", id, "--password", password] }))
    };
    sandbox.write(MCP, with_arguments("a1b2c3d4e5f6", "gooseberry2")).probe("--lock").expect(0, &[]);
    sandbox.write(MCP, with_arguments("a1b2c3d4e5f6", "marmalade1")).run("check").lacks("stale-lock");
    sandbox.write(MCP, with_arguments("f6e5d4c3b2a1", "gooseberry2")).run("check").expect(1, &["stale-lock"]);
}

#[test]
fn each_client_has_its_own_record_of_a_name() {
    let sandbox = project(json!({}));
    sandbox
        .write("b.json", json!({ "tools": [tool("other")] }).to_string())
        .write(".mcp.json", config(entry("b.json")));
    sandbox.probe("--lock").expect(0, &["records 1 server", "`--client claude`"]);
    sandbox.probe("--lock --client claude").expect(0, &["records 2 servers"]);
    sandbox.probe("").expect(0, &[]).lacks("tools-changed");
    sandbox.write(".claude/settings.json", r#"{"permissions": {"allow": ["mcp__a__search", "mcp__a__other"]}}"#);
    sandbox.run("check").expect(1, &["has no tool `search`"]).lacks("has no tool `other`");
}

#[test]
fn runs_at_the_same_time_lose_no_record() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let sandbox = project(json!({ "delay_ms": 200 }));
    sandbox.write(MCP, servers(names.iter().map(|name| (*name, entry("a.json"))).collect()));
    std::thread::scope(|scope| {
        for name in names {
            let sandbox = &sandbox;
            scope.spawn(move || _ = sandbox.probe(&format!("--lock --server {name}")).expect(0, &[]));
        }
    });
    assert_eq!(recorded(&sandbox), names);
}

#[test]
fn locked_fails_on_each_server_that_the_lock_does_not_cover() {
    let sandbox = project(json!({}));
    sandbox.write("~/.cursor/mcp.json", servers(json!({ "mine": { "command": "other" } })));
    sandbox.write(POLICY, "[rules]\nrelative-path = 'off'\n");
    sandbox.run("check").lacks("stale-lock");
    sandbox.run("check --locked").expect(1, &["error[stale-lock]", "there is no mcpolicy.lock"]).lacks("`mine`");
    sandbox.probe("--lock --server a").expect(0, &[]);
    assert_eq!(sandbox.failing("--locked"), [""; 0]);

    sandbox.write("b.json", "{}").write(MCP, servers(json!({ "a": entry("b.json"), "b": entry("a.json") })));
    sandbox.run("check").expect(0, &["note[stale-lock]", "`a` has changed since", "no record of `b`"]);
    assert_eq!(sandbox.failing("--locked"), ["stale-lock"; 2]);
    let exception = "[[exceptions]]\nrule = 'stale-lock'\nserver = 'b'\nreason = 'It needs a sign-in.'";
    sandbox.write(POLICY, sandbox.read(POLICY) + exception);
    assert_eq!(sandbox.failing("--locked"), ["stale-lock"]);
}

/// A project, and the lock that version 0.1.0 wrote for it.
fn released() -> Sandbox {
    let sandbox = project(json!({}));
    sandbox.write("b.json", json!({ "tools": (["get", "k8sGetPods", "s3GetObjectV2"].map(tool)) }).to_string());
    let hosted = json!({ "command": "mock-server", "args": ["a.json", "https://a1b2c3d4e5.example.com"] });
    let entries = json!({
        "plain": with(entry("a.json"), json!({ "env": { "API_TOKEN": "marmalade1" } })),
        "merged": entry("b.json"),
        "hosted": hosted,
    });
    sandbox.write(POLICY, "[rules]\ntool-name = 'off'");
    sandbox.write(MCP, servers(entries)).write(LOCK, include_str!("version_1.lock"));
    sandbox
}

#[test]
fn a_version_1_lock_opens_and_what_cannot_be_trusted_is_reported() {
    let sandbox = released();
    sandbox.write(PERMISSIONS, r#"{"mcpAllowlist": ["plain:serch", "merged:k8sGetPods"]}"#);
    sandbox.run("check").expect(1, &["`plain` has no tool `serch`"]).lacks("no tool `k8s");
    let stale = sandbox.findings("").into_iter().filter(|finding| finding["rule"] == "stale-lock");
    assert_eq!(stale.map(|finding| finding["server"].clone()).collect::<Vec<_>>(), ["merged", "hosted"]);

    sandbox.write(PERMISSIONS, "{}").probe("").expect(0, &["is stale for `merged`"]).lacks("warning");
    sandbox.write(
        "a.json",
        json!({ "tools": [with(tool("search"), json!({ "description": "Does more." }))] }).to_string(),
    );
    sandbox.probe("--server plain").expect(1, &["changed `search`", "Does more."]);
}

#[test]
fn migration_keeps_the_records_that_were_not_probed() {
    let sandbox = released();
    sandbox.probe("--lock --server merged").expect(0, &["records 3 servers"]);
    let (old, new): (Value, Value) =
        (include_str!("version_1.lock").parse().unwrap(), sandbox.read(LOCK).parse().unwrap());
    let (before, kept) = (&old["servers"]["plain"], &new["clients"]["cursor"]["plain"]);
    let tools = json!({ "search": { "hash": before["tools"]["search"] } });
    assert_eq!(*kept, json!({ "entry": before["entry"], "migrated": true, "tools": tools }));
    assert_eq!(sandbox.finding("stale-lock")["server"], "hosted");
    sandbox.probe("--lock").expect(0, &["No problems"]);
    assert!(!sandbox.read(LOCK).contains("migrated"));
}
