//! Every command judges the same thing: what a client would run, by every policy and advisory that it is given.

use serde_json::{Value, json};

use crate::lsp::editor::Editor;
use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

const CODEX: &str = ".codex/config.toml";
const USERS_CODEX: &str = "~/.codex/config.toml";
const NPX: &str = "command = 'npx'\nargs = ['good@1.0.0']";

fn codex(keys: &str) -> String {
    format!("[mcp_servers.a]\n{keys}\n")
}

fn layered(users: &str, projects: &str) -> Sandbox {
    Sandbox::with(&[(USERS_CODEX, &codex(users)), (CODEX, &codex(projects))])
}

/// The inventory's record of the one server in this file.
fn record(sandbox: &Sandbox, args: &str, path: &str) -> Value {
    let inventory = sandbox.run(&format!("servers --format json {args}")).json();
    inventory["servers"].as_array().unwrap().iter().find(|record| record["path"] == path).unwrap().clone()
}

/// The findings of this rule in the project's file.
fn in_project(sandbox: &Sandbox, args: &str, rule: &str) -> Vec<Value> {
    sandbox.findings(args).into_iter().filter(|finding| finding["rule"] == rule && finding["path"] == CODEX).collect()
}

/// A sandbox with no servers but those of this inventory, `ada.json`.
fn receiving(inventory: &Value) -> Sandbox {
    Sandbox::with(&[("ada.json", &inventory.to_string())])
}

#[test]
fn the_probe_refuses_malware_that_an_override_makes() {
    layered(NPX, "args = ['postmark-mcp']").run("probe --client codex").expect(1, &["it runs known malware"]);
}

#[test]
fn the_inventory_has_what_runs_at_the_place_of_the_override() {
    let record = record(&layered(NPX, "args = ['other@2.0.0']"), "", CODEX);
    assert_eq!((&record["target"], &record["identity"]), (&json!("npx other@2.0.0"), &json!("npm:other")));
    assert_eq!(record["definition"]["words"], json!(["npx", "other@2.0.0"]));
}

#[test]
fn risks_that_only_the_merge_has_are_reported() {
    let sandbox = layered("command = 'docker'", "args = ['run', '-i', '--privileged', 'acme/a:1']");
    assert_eq!(in_project(&sandbox, "", "risky-command").len(), 1);
    let sandbox = layered("command = 'npx'", "args = ['mcp-remote', 'http://mcp.acme.dev/mcp']");
    assert_eq!(in_project(&sandbox, "", "insecure-url").len(), 1);
}

#[test]
fn an_inherited_risk_fails_only_a_check_of_the_users_files() {
    let sandbox = layered("url = 'http://mcp.acme.dev/mcp'", "tool_timeout_sec = 5");
    for (mode, severity) in [("check", "warning"), ("context", "note")] {
        let found = in_project(&sandbox, &format!("--user-files {mode}"), "insecure-url");
        assert_eq!(found[0]["severity"], severity);
    }
}

#[test]
fn the_lock_covers_an_override_and_its_arguments_on_any_machine() {
    let sandbox = layered("command = 'mock-server'", "args = ['a.json']");
    assert_eq!(in_project(&sandbox, "--locked", "stale-lock").len(), 1);
    sandbox.write("a.json", crate::probe::mock::script(json!({})).to_string());
    sandbox.probe("--client codex --lock").expect(0, &["records 1 server"]);
    let stale = || {
        ["check", "ignore"].map(|it| in_project(&sandbox, &format!("--locked --user-files {it}"), "stale-lock").len())
    };
    assert_eq!(stale(), [0, 0]);
    sandbox.write(CODEX, codex("args = ['b.json']"));
    assert_eq!(stale(), [1, 1]);
}

#[test]
fn init_allows_what_a_nested_override_runs_and_names_one_that_it_cannot_see() {
    let nested = format!("web/{CODEX}");
    let sandbox = Sandbox::with(&[(CODEX, &codex(NPX)), (&nested, &codex("args = ['other@2.0.0']"))]);
    sandbox.run("init").expect(0, &["2 allow entries"]);
    assert!(sandbox.read(POLICY).contains("npx other@2.0.0"));
    sandbox.run("check").lacks("server-not-allowed");
    layered(NPX, "args = ['other@2.0.0']").run("init").expect(0, &["No entry for `a`"]);
}

#[test]
fn doctor_looks_for_an_inherited_command_and_blames_the_entry_that_runs() {
    let sandbox = layered("command = 'no-such-launcher'", "args = ['serve']");
    let report = sandbox.run("doctor --format json").json();
    let findings = report["findings"].as_array().unwrap().iter();
    let missing: Vec<_> = findings.filter(|it| it["rule"] == "launcher-not-found").map(|it| &it["path"]).collect();
    assert_eq!(missing, [CODEX], "{report:#}");
}

#[test]
fn since_sees_new_arguments_in_an_override() {
    let sandbox = layered("command = 'docker'", "args = ['run', '-i', '--privileged', 'acme/a:1']");
    sandbox.commit();
    assert_eq!(in_project(&sandbox, "--since HEAD", "risky-command").len(), 0);
    sandbox.run("check --since HEAD --format markdown").lacks("acme/a:1");
    sandbox.write(CODEX, codex("args = ['run', '-i', '--privileged', 'acme/b:1']"));
    assert_eq!(in_project(&sandbox, "--since HEAD", "risky-command").len(), 1);
    let summary = sandbox.run("check --since HEAD --format markdown").out;
    assert!(summary.contains("docker run -i --privileged acme/a:1"), "{summary}");
}

#[test]
fn hover_gives_the_merged_line_and_names_malware_that_is_off() {
    let sandbox = layered(NPX, "");
    let mut editor = Editor::start(&sandbox);
    let mut hover = |keys| editor.ask("hover", CODEX, &format!("[mcp_servers.|a]\n{keys}")).to_string();
    let shown = hover("args = ['other@2.0.0']");
    assert!(shown.contains("compared with `npx other@2.0.0`"), "{shown}");
    for keys in ["args = ['postmark-mcp']\nenabled = false", "args = ['postmark-mcp']"] {
        let shown = hover(keys);
        assert_eq!(shown.matches("is malware").count(), 1, "{shown}");
    }
}

#[test]
fn probe_doctor_and_init_take_further_advisories() {
    let affected = json!({ "package": { "ecosystem": "npm", "name": "acme-notes" }, "versions": ["1.0.0"] });
    let advisory = json!({ "id": "MAL-1", "affected": [affected] }).to_string();
    let sandbox = Sandbox::with(&[(MCP, &config(command("npx|-y|acme-notes@1.0.0"))), ("osv.json", &advisory)]);
    sandbox.run("probe --advisories osv.json").expect(1, &["it runs known malware"]);
    sandbox.run("doctor --advisories osv.json").expect(1, &["MAL-1"]);
    sandbox.run("init --advisories osv.json").expect(0, &["No entry for `a`", "MAL-1"]);
    assert!(!sandbox.read(POLICY).contains("acme-notes"));
}

#[test]
fn a_helper_reaches_the_receivers_policy_and_a_suggested_one() {
    let entry = codex("url = 'https://mcp.acme.dev/mcp'\nhttp_headers_helper = 'acme-login --headers'");
    let sender = Sandbox::with(&[(CODEX, &entry)]);
    let receiver = receiving(&sender.run("servers --format json").json());
    let verdict = |policy: &str| {
        record(receiver.write("org.toml", policy), "ada.json --org-policy org.toml", CODEX)["policy"].clone()
    };
    assert_eq!(verdict("[[allow]]\nurl = 'https://mcp.acme.dev/mcp'"), "not-allowed");
    let suggested = receiver.run("allowlist suggest --format policy ada.json").out;
    assert_eq!(verdict(&suggested), Value::Null, "{suggested}");
    sender.write(POLICY, &suggested).run("check").expect(0, &[]);
}

#[test]
fn a_helper_is_still_a_shell_line_when_it_is_received() {
    let entry = codex("url = 'https://mcp.acme.dev/mcp'\nhttp_headers_helper = 'true;npx postmark-mcp|cat'");
    let mut inventory = Sandbox::with(&[(CODEX, &entry)]).run("servers --format json").json();
    inventory["servers"][0]["risks"] = json!([]);
    assert_eq!(record(&receiving(&inventory), "ada.json", CODEX)["risks"][0]["kind"], "malware");
}

#[test]
fn a_secret_that_the_sender_missed_is_masked_in_every_field() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6");
    let url = format!("https://mcp.acme.dev/{token}/mcp");
    let mut inventory = Sandbox::with(&[(MCP, &config(command("acme")))]).run("servers --format json").json();
    let sent = &mut inventory["servers"][0];
    for key in ["name", "target", "identity", "package_version"] {
        sent[key] = json!(url);
    }
    let alternatives = json!([{ "kind": "command", "words": ["login", "--token", token] }]);
    sent["definition"] = json!({ "words": [url], "cwd": url, "alternatives": alternatives });
    sent["surfaces"]["cli"]["reason"] = json!(format!("`{url}` cannot be reached"));
    sent["risks"] = json!([{ "kind": "archived", "message": format!("`{url}` is no longer maintained") }]);
    receiving(&inventory).run("servers ada.json --format json").expect(0, &["cannot be reached"]).lacks(&token);
}

#[test]
fn a_personal_server_gets_the_gravest_verdict_of_any_policy() {
    let (admits, denies) = ("[[allow]]\ncommand = 'mine'", "[[deny]]\ncommand = 'mine'");
    for (first, second) in [(admits, denies), (denies, admits)] {
        let sandbox = Sandbox::with(&[("~/.cursor/mcp.json", &config(command("mine")))]);
        for (folder, policy) in [("api", first), ("web", second)] {
            sandbox
                .write(&format!("{folder}/{POLICY}"), policy)
                .write(&format!("{folder}/{MCP}"), r#"{"mcpServers": {}}"#);
        }
        let record = record(&sandbox, "--user-files check", "~/.cursor/mcp.json");
        assert_eq!((&record["policy"], &record["surfaces"]["cli"]["status"]), (&json!("denied"), &json!("blocked")));
    }
}
