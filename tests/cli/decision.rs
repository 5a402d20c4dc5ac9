//! Every command shows the same decision about a server.

use serde_json::json;

use crate::sandbox::{MCP, POLICY, Sandbox, command, config, servers};

const MALWARE: &str = "npx|-y|postmark-mcp@1.0.16";
const MALWARE_LINE: &str = "npx -y postmark-mcp@1.0.16";
const GEMINI: &str = ".gemini/settings.json";

fn infected() -> Sandbox {
    Sandbox::with(&[(MCP, &servers(json!({ "a": command(MALWARE), "b": command("acme") })))])
}

#[test]
fn every_command_names_malware_and_none_admits_it() {
    let sandbox = infected();
    sandbox.write("with.txt", format!("acme\n{MALWARE_LINE}")).write("without.txt", "acme");
    for format in ["text", "json", "csv", "html"] {
        sandbox.run(&format!("servers --format {format}")).expect(0, &["is malware"]);
    }
    assert_eq!(sandbox.run("servers --format json").json()["servers"][0]["surfaces"]["cli"]["status"], "blocked");
    sandbox.run("allowlist check with.txt").expect(1, &["is malware", "the entry that admits it"]);
    let review = sandbox.run("allowlist check without.txt --format json").expect(1, &["is malware"]).json();
    assert_eq!(review["servers"][0]["would_work"], json!(null));
    sandbox.run("allowlist diff without.txt with.txt").expect(1, &["is malware"]);
    sandbox.run("allowlist diff with.txt without.txt").expect(0, &["is malware"]);
    let suggested = sandbox.run("allowlist suggest");
    suggested.expect(1, &["is malware"]);
    assert!(suggested.out.lines().all(|line| line.starts_with('#') || !line.contains("postmark")));
    sandbox.run("probe --yes --server a").expect(1, &["is malware", "not probed"]);
    sandbox.run("init").expect(0, &["1 allow entry", "is malware"]);
    assert!(!sandbox.read(POLICY).contains("postmark"));
    sandbox.run("check").expect(1, &["Remove the server: it runs known malware"]).lacks("under a new [[allow]]");
}

#[test]
fn malware_is_known_in_an_inventory_that_did_not_name_it() {
    let sandbox = infected();
    let mut inventory = sandbox.run("servers --format json").json();
    inventory["servers"][0].as_object_mut().unwrap().remove("risks").unwrap();
    sandbox.write("sent/ada.json", inventory.to_string()).write("list.txt", format!("acme\n{MALWARE_LINE}"));
    sandbox.run("allowlist check list.txt sent/ada.json").expect(1, &["is malware"]);
}

#[test]
fn nothing_excuses_malware() {
    for policy in [
        "",
        "[rules]\nvulnerable-package = 'off'",
        "[rules]\nvulnerable-package = 'note'",
        "[[exceptions]]\nrule = 'vulnerable-package'\nserver = 'a'\nreason = 'x'",
        "[targets]\nclients = ['codex']",
        "[[allow]]\ncommand = 'acme'\n[[allow]]\npackage = 'npm:postmark-mcp'",
    ] {
        let sandbox = infected();
        sandbox.write(POLICY, policy).commit();
        for args in ["", "--since HEAD", "--staged --since HEAD"] {
            assert_eq!(sandbox.failing(args), ["vulnerable-package"], "{policy} {args}");
        }
    }
}

#[test]
fn security_findings_cover_every_server_that_any_reader_could_load() {
    let entries = json!({ "a": command(MALWARE), "b": { "url": "http://a.example/mcp" } });
    let broken = servers(entries.clone()).trim_end_matches('}').to_owned();
    for (name, text) in [(".mcp.json", entries.to_string()), (".vscode/mcp.json", servers(entries)), (MCP, broken)] {
        let failing = Sandbox::with(&[(name, &text)]).failing("");
        for rule in ["vulnerable-package", "insecure-url"] {
            assert!(failing.contains(&rule.to_owned()), "{name}: {failing:?}");
        }
    }
}

#[test]
fn no_fix_wakes_an_unwanted_server() {
    const DENY: &str = "[[deny]]\nurl = 'bad.example'";
    const ALLOW_LOWERED: &str = "[[allow]]\ncommand = 'acme'\n[rules]\nserver-not-allowed = 'note'";
    let bad = json!({ "url": "https://bad.example/mcp" });
    let beside_invalid = servers(json!({ "a": bad, "b": { "command": "acme", "env": { "PORT": 1 } } }));
    let with_comma = config(command(MALWARE)).replacen("]", "],", 1);
    for (name, text, policy) in [
        (GEMINI, with_comma, ""),
        (".mcp.json", config(json!({ "type": "local", "command": "npx", "args": ["postmark-mcp"] })), ""),
        (".mcp.json", config(json!({ "url": "https://a.example/mcp", "disabled": true })), ""),
        (MCP, beside_invalid.clone(), DENY),
        (MCP, beside_invalid, ALLOW_LOWERED),
        // What these run shows only once they are repaired.
        (MCP, config(json!({ "serverUrl": "https://bad.example/mcp" })), DENY),
        (MCP, json!({ "servers": { "a": command(MALWARE) } }).to_string(), ""),
    ] {
        let sandbox = Sandbox::with(&[(name, &text), (POLICY, policy)]);
        sandbox.run("check --fix --unsafe-fixes").expect(1, &["start `a`"]);
        assert_eq!(sandbox.read(name), text);
    }
}

#[test]
fn the_same_fixes_are_made_where_the_server_is_wanted() {
    let sandbox = Sandbox::with(&[(MCP, &config(json!({ "serverUrl": "https://a.example/mcp" })))]);
    sandbox.write(GEMINI, config(command("acme|x")).replacen("]", "],", 1));
    sandbox.run("check --fix --unsafe-fixes").expect(0, &["Fixed 2"]);
}

#[test]
fn a_lowered_rule_lowers_the_refusal_in_every_command() {
    for (level, status, probed) in
        [("error", "blocked", false), ("warning", "blocked", false), ("note", "loads", true), ("off", "loads", true)]
    {
        let policy = format!("[[allow]]\ncommand = 'acme'\n[rules]\nserver-not-allowed = '{level}'");
        let sandbox = Sandbox::with(&[(MCP, &config(command("no-such-program"))), (POLICY, &policy)]);
        assert_eq!(sandbox.run("servers --format json").json()["servers"][0]["surfaces"]["cli"]["status"], status);
        let said = if probed { "server-unreachable" } else { "not probed" };
        sandbox.run("probe --yes --fail-on error").expect(1, &[said]);
    }
}
