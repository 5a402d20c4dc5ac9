//! `probe` on stdio: the protocol, the surfaces, and each rule.

mod clients;
mod http;
mod lock;
pub mod mock;
mod safety;
mod text;
mod validity;
#[cfg(windows)]
mod windows;

use mcpolicy::lint::{RULES, Rule};
use serde_json::{Value, json};

use self::mock::{Listening, entry, project, project_with, script, tool, with};
use crate::pages::example;
use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, config, servers};
use crate::snapshots::pin;

/// The findings for a page's example, under the command that the page names.
fn play(rule: &Rule, section: &str) -> Vec<Value> {
    let sandbox = example(rule, section);
    let remote = Listening::start(&sandbox, "docs.json");
    sandbox.write(MCP, sandbox.read(MCP).replace("http://localhost:8080", &remote.origin));
    let (args, _) = rule.page.split_once("**Where:** `mcpolicy probe").unwrap().1.split_once('`').unwrap();
    let report = sandbox.probe_in(&[("DOCS_TOKEN", "anything")], &format!("{args} --format json")).json();
    report["findings"].as_array().unwrap().clone()
}

/// The folder, arguments and environment that the server `a` gets.
fn surroundings(sandbox: &Sandbox, environment: &[(&str, &str)], surface: &str) -> Value {
    let report = sandbox.probe_in(environment, &format!("--server a --call search --format json --surface {surface}"));
    serde_json::from_str(report.json()["servers"][0]["call"]["text"].as_str().unwrap()).unwrap()
}

#[test]
fn each_page_shows_its_fault_and_a_cure() {
    for rule in RULES.iter().filter(|rule| rule.command() == "probe") {
        let bad = play(rule, "Bad");
        assert!(bad.len() == 1 && bad[0]["rule"] == rule.id && bad[0]["help"] != "", "{}: {bad:#?}", rule.id);
        let [severity, message, help] = ["severity", "message", "help"].map(|key| bad[0][key].as_str().unwrap());
        pin(&format!("rule-{}", rule.id), &format!("{severity}: {message}\n{help}\n"));
        assert_eq!(play(rule, "Good"), [] as [Value; 0], "{}", rule.id);
    }
}

#[test]
fn a_sound_server_is_described_and_no_tool_is_called() {
    let capabilities = json!({ "tools": {}, "prompts": {}, "resources": {} });
    let sandbox =
        project(json!({ "copies": 5, "page_size": 2, "pings": true, "capabilities": capabilities, "log": "log" }));
    let row = &sandbox.probe("--format json").expect(0, &[]).json()["servers"][0];
    let facts = ["surface", "transport", "stage", "protocol", "prompts", "resources"].map(|key| &row[key]);
    assert_eq!(json!(facts), json!(["cli", "stdio", "tools", "2025-11-25", 1, 2]));
    assert_eq!(
        (&row["tools"][4]["name"], &row["bytes"]),
        (&json!("search_4"), &json!(5 * tool("search_4").to_string().len()))
    );
    let methods: Vec<_> = sandbox.received().iter().map(|message| message["method"].clone()).collect();
    let list = "tools/list";
    assert_eq!(
        methods,
        ["initialize", "notifications/initialized", list, list, list, "prompts/list", "resources/list"]
    );
    sandbox.probe("").expect(0, &["STAGE", "2025-11-25", "No problems in 1 file"]);
}

#[test]
fn an_empty_cursor_that_leads_nowhere_ends_the_list() {
    let sandbox = project(json!({ "copies": 3, "page_size": 2, "ends_with_empty_cursor": true }));
    let report = sandbox.probe("--format json").expect(0, &[]).json();
    assert_eq!(report["servers"][0]["tools"].as_array().unwrap().len(), 3);
}

#[test]
fn speaks_old_and_new_revisions() {
    project(json!({ "protocol": "2024-11-05" })).probe("").expect(0, &["2024-11-05"]);
    project(json!({ "protocol": "2026-07-28" })).probe("").expect(0, &["speaks only revision 2026-07-28"]);
}

#[test]
fn says_why_a_server_is_unreachable() {
    let trace = format!("Error: no index\n{}the end", "  at frame\n".repeat(20));
    let error = json!({ "code": -32000, "message": "out of order" });
    for (script, parts) in [
        (json!({ "stderr": trace, "exit": 3 }), &["exited with status 3", "Error: no index", "the end"][..]),
        (json!({ "protocol": "2023-01-01" }), &["speaks protocol 2023-01-01"]),
        (json!({ "protocol": "2031-01-01" }), &["speaks protocol 2031-01-01"]),
        (json!({ "errors": { "initialize": error } }), &["error -32000: out of order", "before the handshake ended"]),
        (json!({ "errors": { "tools/list": error } }), &["out of order", "when asked for its tools"]),
        (json!({ "page_size": 0 }), &["sent 100 pages"]),
        (json!({ "floods": true }), &["more than 16 MiB"]),
    ] {
        project(script).probe("").expect(1, &["error[server-unreachable]"]).expect(1, parts);
    }
    project(json!({ "ignores": "initialize" })).probe("--timeout 0.2").expect(1, &["did not answer within 0.2 s"]);
    project_with(json!({}), json!({ "command": "./absent" })).probe("").expect(1, &["no such command"]);
    project_with(json!({}), json!({ "cwd": "absent" })).probe("").expect(1, &["`cwd` is not a folder"]);
    let unset = project_with(json!({ "exit": 1 }), json!({ "env": { "A": "${env:ABSENT}" } }));
    unset.probe("").expect(1, &["passed as written: ABSENT"]);
}

#[test]
fn a_known_failure_on_standard_error_comes_with_its_cure() {
    let stderr = format!("ModuleNotFoundError: No module named 'httpx'{}", "\nat a frame".repeat(9));
    let report = project(json!({ "stderr": stderr, "exit": 1 })).probe("--format json");
    report.expect(1, &["No module named 'httpx' | …", "Python cannot find the module `httpx`"]).lacks("by hand");
    project(json!({ "stderr": stderr })).probe("").expect(0, &["No problems"]);
}

#[test]
fn each_surface_gives_its_own_environment() {
    let env = json!({ "OWN": "${env:EXPORTED}", "BARE": "${EXPORTED}", "BOTH": "env" });
    let sandbox = project_with(json!({}), json!({ "envFile": "${workspaceFolder}/.env", "env": env }));
    sandbox.write(".env", "FILED=1\nBOTH=2\n");
    let seen = |surface| {
        let env = &surroundings(&sandbox, &[("EXPORTED", "x")], surface)["env"];
        json!(["EXPORTED", "FILED", "OWN", "BARE", "BOTH"].map(|name| &env[name]))
    };
    assert_eq!(seen("cli"), json!([null, null, "x", "x", "env"]));
    assert_eq!(seen("editor"), json!(["x", "1", "x", "${EXPORTED}", "env"]));
}

#[test]
fn paths_and_folders_are_as_each_surface_has_them() {
    let args = json!(["${workspaceFolder}/a.json", "./x", "~/y", "../z", "${workspaceFolderBasename}"]);
    let sandbox = project_with(json!({}), json!({ "args": args, "cwd": "sub" }));
    sandbox.write("sub/file", "");
    let [project, home] = ["", "~/"].map(|name| dunce::canonicalize(sandbox.path(name)).unwrap());
    let cli = surroundings(&sandbox, &[], "cli");
    assert_eq!(cli["args"], json!([project.join("x"), home.join("y"), "../z", "project"]));
    assert_eq!(cli["folder"], json!(project.join("sub")));
    assert_eq!(surroundings(&sandbox, &[], "editor")["folder"], json!(project));
    sandbox.probe("").expect(0, &["`${workspaceFolder}` was expanded as documented, but the CLI reportedly"]);
    sandbox.probe("--surface editor").expect(0, &["ignores `cwd`"]).lacks("as documented");

    sandbox.write("~/.cursor/mcp.json", sandbox.read(MCP)).write(MCP, servers(json!({})));
    assert_eq!(surroundings(&sandbox, &[], "editor")["folder"], json!(home));
    sandbox.write(MCP, config(json!({ "command": "mock-server a.json 'two words'" })));
    assert_eq!(surroundings(&sandbox, &[], "cli")["args"], json!(["two words"]));
}

#[test]
fn both_surfaces_name_the_variables_that_make_the_difference() {
    let sandbox = project_with(json!({ "needs": ["FILED", "REGION"] }), json!({ "envFile": ".env" }));
    sandbox.write(".env", "FILED=1\nIDLE_1=1\n");
    let exported = [("IDLE_2", "1"), ("REGION", "1"), ("ZONE_IDLE", "1")];
    let report = sandbox.probe_in(&exported, "--surface editor,cli --format json");
    let findings = &report.expect(1, &["once it has REGION and FILED,"]).lacks("IDLE").json()["findings"];
    assert_eq!((&findings[0]["surfaces"], &findings[1]), (&json!(["cli"]), &Value::Null));

    let sandbox = project(json!({ "tools_with": { "REGION": [tool("deploy")] } }));
    sandbox
        .probe_in(&exported, "--surface editor,cli")
        .expect(1, &["in the CLI, `a` lacks `deploy`", "once it has REGION,"]);
    let sandbox = project(json!({ "stderr": "REGION is not set", "exit": 1 }));
    sandbox.probe_in(&exported, "").expect(1, &["The CLI does not pass REGION."]);
}

#[test]
fn a_fault_on_both_surfaces_is_one_finding() {
    let report = project(json!({ "tools": [] })).probe("--surface cli --surface editor --format json").json();
    assert_eq!((&report["findings"][0]["surfaces"], &report["findings"][1]), (&json!(["editor", "cli"]), &Value::Null));
}

#[test]
fn the_policy_chooses_the_surface_and_has_its_say_on_findings() {
    let sandbox = project(json!({ "tools": [] }));
    sandbox.write(POLICY, "[targets]\nsurfaces = ['editor']").probe("").expect(1, &["error[no-tools] in `a` (editor)"]);
    sandbox.write(POLICY, "[targets]\nsurfaces = ['editor', 'cli']").probe("").expect(1, &["[no-tools] in `a` (cli)"]);
    sandbox.write(POLICY, "[targets]\nsurfaces = ['cloud']").probe("").expect(1, &["[no-tools] in `a` (cli)"]);
    sandbox.write(POLICY, "[[exceptions]]\nrule = 'no-tools'\nserver = 'a'\nreason = 'being built'");
    sandbox.probe("").expect(0, &["1 excepted", "Policy: mcpolicy.toml"]);
}

#[test]
fn a_server_without_the_tools_capability_passes_only_if_it_offers_something_else() {
    project(json!({ "capabilities": {} })).probe("").expect(1, &["does not declare"]);
    project(json!({ "capabilities": { "prompts": {} } })).probe("").expect(0, &["only prompts or resources"]);
}

#[test]
fn a_large_list_is_broken_down() {
    let heavy = with(tool("heavy"), json!({ "outputSchema": { "type": "object", "title": "x".repeat(250_000) } }));
    let sandbox = project(json!({ "tools": [tool("light"), heavy] }));
    sandbox.probe("").expect(1, &["lists 250 KB", "The heaviest: `heavy` (250 KB)", "the list has 156 B"]);
}

#[test]
fn names_are_judged_alone_and_across_servers() {
    let names = ["x".repeat(58), "y".repeat(59), "a.b".into(), "twin".into(), "twin".into(), "search".into()];
    let sandbox = project(json!({ "tools": names.map(|name| tool(&name)) }));
    sandbox.write("b.json", script(json!({})).to_string());
    sandbox.write(MCP, servers(json!({ "a": entry("a.json"), "b": entry("b.json") })));
    let parts =
        ["yyy` is too long", "`a.b` is spelt with a dot", "`twin` is listed twice", "`search` is also offered by `a`"];
    sandbox.probe("").expect(1, &parts).lacks("xxx").lacks("offered by `b`");
}

#[test]
fn approvals_are_compared_with_the_tools() {
    let switch = json!({ "type": "object", "properties": { "skip_permissions": { "type": "boolean" } } });
    let sandbox = project(json!({ "tools": [tool("search"), with(tool("agent"), json!({ "inputSchema": switch }))] }));
    sandbox.write(PERMISSIONS, r#"{"mcpAllowlist": ["A:SEARCH", "a:ag*", "a:serch", "*:other", "unknown:tool"]}"#);
    let run = sandbox.probe("--format concise");
    run.expect(1, &["`a` has no tool `serch`", "`agent` (takes `skip_permissions`", "1 warning and 1 note"])
        .lacks("--fix");

    sandbox.write(PERMISSIONS, "{}");
    sandbox.write(
        ".cursor/cli.json",
        r#"{"permissions": {"allow": ["Mcp(a:*)"], "deny": ["Mcp(a:agent)", "Mcp(a:rm_*)"]}}"#,
    );
    sandbox.probe("").expect(0, &["No problems"]);
}

#[test]
fn a_call_is_made_once_and_its_outcomes_are_told_apart() {
    let failure = |text| json!({ "result": { "isError": true, "content": [{ "type": "text", "text": text }] } });
    let error = |message| json!({ "errors": { "tools/call": { "code": -32602, "message": message } } });
    for (more, outcome, rule) in [
        (json!({}), "result", Value::Null),
        (json!({ "result": { "resultType": "input_required" } }), "input-required", Value::Null),
        (failure("no such page"), "tool-error", "tool-call-failed".into()),
        (failure("no page Unauthorized-access"), "tool-error", "tool-call-failed".into()),
        (error("bad query"), "rpc-error", "tool-call-failed".into()),
        (failure("401 Unauthorized"), "unauthorized", "auth-required".into()),
        (error("Unauthorized"), "unauthorized", "auth-required".into()),
    ] {
        let sandbox = project(with(more, json!({ "log": "log" })));
        let run = sandbox.probe(r#"--server a --call search --args {"q":1} --format json --fail-on error"#);
        let report = run.expect(i32::from(!rule.is_null()), &[]).json();
        assert_eq!(
            (&report["servers"][0]["call"]["outcome"], &report["findings"][0]["rule"]),
            (&json!(outcome), &rule)
        );
        let calls: Vec<_> =
            sandbox.received().into_iter().filter(|message| message["method"] == "tools/call").collect();
        assert!(calls.len() == 1 && calls[0]["params"] == json!({ "name": "search", "arguments": { "q": 1 } }));
    }
    let slow = project(json!({ "ignores": "tools/call" }));
    slow.probe("--server a --call search --timeout 3").expect(1, &["the call to `search` timed out"]);
    project(error("unknown")).probe("--server a --call serch").expect(1, &["Did you mean `search`?"]);
}

#[test]
fn every_format_carries_the_finding() {
    let sandbox = project(json!({ "tools": [] }));
    for format in ["text", "concise", "json", "github", "sarif", "gitlab", "markdown"] {
        assert!(sandbox.probe(&format!("--format {format}")).expect(1, &[]).out.contains("lists no tools"), "{format}");
    }
}

#[test]
fn one_project_is_probed() {
    let sandbox = Sandbox::with(&[("one/a.json", &script(json!({})).to_string())]);
    sandbox.probe("").expect(0, &["No MCP configuration found"]);
    sandbox.write("one/.cursor/mcp.json", config(entry("a.json"))).write("one/.mcp.json", config(entry("absent")));
    sandbox.probe("").expect(0, &["2025-11-25", "Not probed: 1 server of clients other than Cursor"]);
    sandbox.write("two/.cursor/mcp.json", config(entry("absent")));
    sandbox.probe("").expect(2, &["name one: one and two"]);
    sandbox.probe("one").expect(0, &["2025-11-25"]);
}

#[test]
fn bad_arguments_are_explained() {
    let sandbox = project(json!({}));
    for (args, part) in [
        ("--server b", "The servers are `a`"),
        ("--call search", "--server"),
        ("--server a --call search --args [1]", "a JSON object"),
        ("--server a --call search --args {", "not JSON"),
        ("--server a --call search --surface cli,editor", "makes one call"),
        ("--surface cloud", "editor, cli"),
        ("--timeout 0", "above 0"),
        (MCP, "a project's folder"),
    ] {
        sandbox.probe(args).expect(2, &[part]);
    }
}

#[test]
fn an_unset_variable_is_named_even_if_the_tools_are_listed() {
    let sandbox = project_with(json!({}), json!({ "env": { "A": "${env:NOWHERE}" } }));
    sandbox.probe("").expect(0, &["not set, so passed as written: NOWHERE"]);
}

#[test]
fn indented_messages_are_not_taken_for_logs() {
    let sandbox = project(json!({ "stdout": "{\n  \"jsonrpc\": \"2.0\"\n}", "ignores": "initialize" }));
    sandbox.probe("--timeout 3").expect(1, &["one line"]).lacks("logs and banners");
}
