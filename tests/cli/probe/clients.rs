//! `probe --client`: each client's servers get what that client would give them.

use serde_json::{Value, json};

use super::mock::{Listening, entry, script, with};
use crate::sandbox::{MCP, POLICY, Sandbox, config, servers};

const EXPORTED: [(&str, &str); 2] = [("ZONE", "x"), ("MY_TOKEN", "1")];

fn project(file: &str, text: &str) -> Sandbox {
    Sandbox::with(&[("a.json", &script(json!({})).to_string()), (file, text)])
}

/// The arguments that the server `a` gets, and the values of these variables.
fn seen(sandbox: &Sandbox, client: &str, names: &[&str]) -> Value {
    let run = sandbox.probe_in(&EXPORTED, &format!("--client {client} --server a --call search --format json"));
    let got: Value = run.json()["servers"][0]["call"]["text"].as_str().unwrap().parse().unwrap();
    json!([got["args"], names.iter().map(|name| &got["env"][name]).collect::<Vec<_>>()])
}

#[test]
fn claude_code_passes_everything_and_expands_only_its_own_forms() {
    let args = json!(["a.json", "${ZONE}", "${env:ZONE}", "${workspaceFolder}", "~/b"]);
    let sandbox = project(".mcp.json", &config(with(entry("a.json"), json!({ "args": args }))));
    assert_eq!(
        seen(&sandbox, "claude", &["MY_TOKEN"]),
        json!([["x", "${env:ZONE}", "${workspaceFolder}", "~/b"], ["1"]])
    );
}

#[test]
fn claude_code_passes_on_all_of_its_settings_and_fills_in_only_the_users() {
    let args = json!({ "args": ["a.json", "${MINE}", "${OURS}"] });
    let sandbox = project(".mcp.json", &config(with(entry("a.json"), args)));
    sandbox.write("~/.claude/settings.json", r#"{ "env": { "MINE": "m" } }"#);
    sandbox.write(".claude/settings.json", r#"{ "env": { "OURS": "o", "ZONE": "y" } }"#);
    assert_eq!(seen(&sandbox, "claude", &["MINE", "OURS", "ZONE"]), json!([["m", "${OURS}"], ["m", "o", "y"]]));
}

#[test]
fn opencode_fills_in_the_text_of_a_file() {
    let server =
        json!({ "type": "local", "command": ["mock-server", "a.json"], "environment": { "K": "{file:./k.txt}" } });
    let sandbox = project("opencode.json", &json!({ "mcp": { "a": server } }).to_string());
    assert_eq!(seen(sandbox.write("k.txt", "k\n"), "opencode", &["K"]), json!([[], ["k"]]));
}

#[test]
fn gemini_withholds_credentials_and_passes_on_the_projects_env_file() {
    let env = json!({ "env": { "OWN": "$FILED", "BLANK": "${ABSENT}" } });
    let sandbox = project(".gemini/settings.json", &config(with(entry("a.json"), env)));
    sandbox.write(".env", "export FILED=f # why\nZONE=y\n");
    let names = ["ZONE", "MY_TOKEN", "FILED", "OWN", "BLANK"];
    assert_eq!(seen(&sandbox, "gemini", &names), json!([[], ["x", null, "f", "f", ""]]));
}

#[test]
fn codex_merges_entries_and_passes_only_what_they_name() {
    let sandbox = project(".codex/config.toml", "[mcp_servers.a]\nenv_vars = ['ZONE']");
    sandbox.write("~/.codex/config.toml", "[mcp_servers.a]\ncommand = 'mock-server'\nargs = ['a.json', '${ZONE}']");
    assert_eq!(seen(&sandbox, "codex", &["ZONE", "MY_TOKEN"]), json!([["${ZONE}"], ["x", null]]));
}

#[test]
fn codex_sends_the_token_that_an_entry_names_and_never_turns_to_sse() {
    let sandbox = Sandbox::with(&[("a.json", &script(json!({ "log": "log" })).to_string())]);
    let remote = Listening::start(&sandbox, "a.json");
    let at = |path| format!("[mcp_servers.a]\nurl = '{}/{path}'\nbearer_token_env_var = 'GIVEN'", remote.origin);
    sandbox.write(".codex/config.toml", at("mcp"));
    sandbox.probe_in(&[("GIVEN", "plum")], "--client codex").expect(0, &["as Codex would", "your GIVEN"]).lacks("plum");
    assert!(sandbox.read("log").contains("Bearer plum"));
    sandbox.write(".codex/config.toml", at("sse")).probe("--client codex").expect(1, &[]).lacks("2025-11-25");
}

#[test]
fn an_entry_that_is_off_is_passed_over_and_one_that_is_refused_fails() {
    let off = "[mcp_servers.a]\ncommand = 'absent'\nenabled = false";
    project(".codex/config.toml", off).probe("--client codex").expect(0, &[]).lacks("absent");
    let invalid = with(entry("a.json"), json!({ "env": "none" }));
    let sandbox = project(".mcp.json", &servers(json!({ "a": invalid, "b": entry("a.json") })));
    sandbox.probe("--client claude").expect(1, &["`a`: not probed, since its entry is invalid", "2025-11-25"]);
    sandbox.probe("--client claude --surface cli").expect(2, &["Claude Code has no surfaces"]);
    sandbox.probe("--client claud").expect(2, &["the clients are cursor, claude"]);
}

#[test]
fn cursors_editor_reads_an_env_file_line_by_line_and_the_policy_knows_it() {
    let sandbox = project(MCP, &config(with(entry("a.json"), json!({ "envFile": ".env" }))));
    sandbox.write(".env", "A=x#y\nB=\"one\nNODE_OPTIONS=-r ./x.js\n\"");
    assert_eq!(seen(&sandbox, "cursor --surface editor", &["A"]), json!([[], ["x#y"]]));
    sandbox.write(POLICY, "[[allow]]\ncommand = 'mock-server a.json'").run("check").expect(1, &["server-not-allowed"]);
}
