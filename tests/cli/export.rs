//! `mcpolicy allowlist export`. tests/conformance/export.py gives its output to the real clients.

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Run, Sandbox, command, config, servers};

const CLIENTS: [&str; 5] = ["cursor", "claude", "copilot", "codex", "gemini"];
const DOCS: &str = "[[allow]]\npackage = 'npm:@acme/docs'\n";
const KEPT: &str = "[[allow]]\nurl = 'https://kept.example/mcp'\n";

fn export(policy: &str, mut entries: Value, client: &str) -> Run {
    entries["kept"] = json!({ "url": "https://kept.example/mcp" });
    let sandbox = Sandbox::with(&[("org.toml", policy), (MCP, &servers(entries))]);
    sandbox.run(&format!("allowlist export org.toml --to {client}"))
}

#[test]
fn each_client_gets_its_own_format() {
    let policy = format!("{DOCS}{KEPT}[[deny]]\nurl = 'https://old.example/*'");
    let entries = json!({ "docs": command("npx|-y|@acme/docs@1.4.2|two words"), "other": command("other") });
    let to = |client| export(&policy, entries.clone(), client);
    assert_eq!(to("cursor").expect(0, &[]).out, "npx -y @acme/docs@1.4.2 two words\nhttps://kept.example/mcp\n");
    let words = ["npx", "-y", "@acme/docs@1.4.2", "two words"];
    let mut settings = json!({
        "allowedMcpServers": [{ "serverCommand": words }, { "serverUrl": "https://kept.example/mcp" }],
        "deniedMcpServers": [{ "serverUrl": "https://old.example/*" }],
    });
    assert_eq!(to("copilot").json(), settings);
    settings["allowManagedMcpServersOnly"] = json!(true);
    assert_eq!(to("claude").json(), settings);
    let definitions = json!({
        "docs": { "command": "npx", "args": words[1..] },
        "kept": { "httpUrl": "https://kept.example/mcp" },
    });
    assert_eq!(to("gemini").json(), json!({ "mcp": { "allowed": ["docs", "kept"] }, "mcpServers": definitions }));
    let requirements = r#"[mcp_servers.docs]
identity = { command = { executable = "npx", args = [
  { match = "exact", value = "-y" },
  { match = "exact", value = "@acme/docs@1.4.2" },
  { match = "exact", value = "two words" },
] } }

[mcp_servers.kept]
identity = { url = "https://kept.example/mcp" }
"#;
    assert_eq!(to("codex").expect(0, &["Codex cannot express"]).out, requirements);
}

#[test]
fn what_the_policy_refuses_is_in_no_list() {
    let docs = command("npx|-y|@acme/docs@1.4.2|--write");
    let traced = json!({ "command": "npx", "args": docs["args"], "env": { "NODE_OPTIONS": "--require ./a.js" } });
    for (keys, twin, cause) in [
        ("version = '2'", &docs, "other versions"),
        ("require_args = ['--read-only']", &docs, "requires the argument"),
        ("forbid_args = ['--write']", &docs, "forbids the argument"),
        ("expires = 2020-01-01", &docs, "expired on 2020-01-01"),
        ("repos = ['project']", &docs, "only for some"),
        ("paths = ['.cursor']", &docs, "only for some"),
        ("[[deny]]\npackage = 'npm:@acme/docs'\nrepos = ['elsewhere']", &docs, "denies it"),
        ("", &traced, "NODE_OPTIONS"),
    ] {
        for client in CLIENTS {
            let run = export(&format!("{KEPT}{DOCS}{keys}"), json!({ "a": docs, "b": twin }), client);
            assert!(run.out.contains("kept.example") && !run.out.contains("@acme"), "{client}, {keys}: {}", run.out);
            assert!(client != "cursor" || run.err.contains(cause), "{keys}: {}", run.err);
        }
    }
    let permitted = export(&format!("{DOCS}env = ['NODE_OPTIONS']"), json!({ "a": docs, "b": traced }), "cursor");
    assert_eq!(permitted.out, "npx -y @acme/docs@1.4.2 --write\n");
}

#[test]
fn a_wildcard_that_takes_in_what_is_refused_narrows_to_the_servers_in_use() {
    let entries = json!({ "a": command("npx|-y|@acme/a@1.0.0"), "b": { "url": "https://b.acme.example/mcp" } });
    let (a, b) = ("npx -y @acme/a@1.0.0\n", "https://b.acme.example/mcp\n");
    for (allow, deny, expected) in [
        ("command = 'npx -y @acme/*'", "package = 'npm:other'", "npx -y @acme/*\n"),
        ("command = 'npx -y @acme/*'", "package = 'npm:@acme/old'", a),
        ("command = 'npx -y @acme/*'", "command = '* --unsafe'", a),
        ("command = 'npx -y *'", "url = 'other.example'", a),
        ("url = 'https://*.acme.example/*'", "url = 'other.example'", "https://*.acme.example/*\n"),
        ("url = 'https://*.acme.example/*'", "url = 'old.acme.example'", b),
        ("url = '*.acme.example'", "url = 'https://acme.example/admin'", b),
        ("url = 'https://b.acme.example*'", "url = 'https://b.acme.example/admin'", b),
    ] {
        let run = export(&format!("[[allow]]\n{allow}\n[[deny]]\n{deny}"), entries.clone(), "cursor");
        assert_eq!(run.out, expected, "{allow} with {deny}");
        assert_eq!(run.err.contains("is narrowed to 1 server"), !expected.contains('*'), "{}", run.err);
    }
}

#[test]
fn no_list_admits_malware() {
    for (allow, in_use) in [
        ("package = 'npm:postmark-mcp'", "npx|-y|postmark-mcp@1.0.16"),
        ("command = 'npx -y postmark-mcp@1.0.16'", "other"),
        ("command = 'npx -y postmark-mcp@*'", "other"),
        ("command = 'npx -y @postman/*'", "other"),
        ("command = '*npx -y postmark-mcp*'", "other"),
    ] {
        for client in CLIENTS {
            let run = export(&format!("{KEPT}[[allow]]\n{allow}"), json!({ "a": command(in_use) }), client);
            assert!(run.out.contains("kept.example") && !run.out.contains("post"), "{client}, {allow}: {}", run.out);
        }
    }
}

#[test]
fn a_variable_becomes_a_wildcard_only_where_the_policy_admits_any_value() {
    let entries = json!({ "a": command("npx|@acme/docs@1.4.2|--key|${env:KEY}") });
    assert_eq!(export(DOCS, entries.clone(), "cursor").expect(0, &[]).out, "npx @acme/docs@1.4.2 --key *\n");
    assert_eq!(export(DOCS, entries, "claude").expect(0, &["needs exact text"]).json()["allowedMcpServers"], json!([]));
    for (allow, line) in [
        ("package = 'oci:acme/db'", "docker|run|-i|-e|KEY=${env:KEY}|acme/db:1.0.0"),
        ("package = 'npm:db'\nforbid_args = ['--write']", "npx|db@1.0.0|--key=${env:KEY}"),
        ("package = 'npm:db'\nforbid_args = ['--write']", "npx|db@1.0.0|--tables|*"),
    ] {
        let run = export(&format!("{KEPT}[[allow]]\n{allow}"), json!({ "a": command(line) }), "cursor");
        assert_eq!(run.expect(1, &["Not covered", "would admit more"]).out, "https://kept.example/mcp\n");
    }
}

#[test]
fn an_entry_with_a_secret_is_never_printed_and_its_server_is_not_covered() {
    let url = format!("https://a.example/mcp?token=ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let run = export(&format!("{KEPT}[[allow]]\nurl = '{url}'"), json!({ "a": { "url": url } }), "cursor");
    assert_eq!(run.expect(1, &["Not covered", "put a `*`"]).lacks("a1B2c3D4").out, "https://kept.example/mcp\n");
}

#[test]
fn a_url_pattern_always_has_a_path() {
    for (entry, expected) in [
        ("https://a.example", &["https://a.example/"][..]),
        ("https://A.example:443/Mcp", &["https://a.example/Mcp"]),
        ("https://a.example*", &["https://a.example/*"]),
        ("http://localhost:*/mcp", &["http://localhost:*/mcp"]),
        ("a.example", &["http://a.example/*", "https://a.example/*"]),
        ("10.0.0.0/8", &[]),
        ("*://a.example/mcp", &[]),
    ] {
        let run = export(&format!("[[allow]]\nurl = '{entry}'"), json!({}), "claude");
        let patterns: Value = expected.iter().map(|pattern| json!({ "serverUrl": pattern })).collect();
        assert_eq!(run.json()["allowedMcpServers"], patterns, "{entry}");
        assert_eq!(run.err.contains("is left out"), expected.is_empty(), "{}", run.err);
    }
}

#[test]
fn an_empty_list_is_written_only_where_it_allows_nothing() {
    for client in ["cursor", "gemini"] {
        assert_eq!(export(DOCS, json!({}), client).expect(2, &["allow everything"]).out, "");
    }
    assert_eq!(export(DOCS, json!({}), "claude").expect(0, &[]).json()["allowedMcpServers"], json!([]));
    assert_eq!(export(DOCS, json!({}), "codex").expect(0, &[]).out, "[mcp_servers]\n");
    assert_eq!(export("", json!({}), "claude").expect(2, &["is not a policy with"]).out, "");
    let only_denies = export("[[deny]]\ncommand = 'bad'", json!({ "a": command("bad") }), "cursor");
    assert_eq!(only_denies.expect(0, &["no [[allow]]"]).out, "https://kept.example/mcp\n");
}

#[test]
fn one_name_never_mixes_the_arguments_of_two_servers() {
    let sandbox = Sandbox::with(&[("org.toml", DOCS)]);
    for (folder, version, mode) in [("a", "1.0.0", "read"), ("b", "2.0.0", "read"), ("c", "1.0.0", "write")] {
        let entry = format!("[mcp_servers.docs]\ncommand = 'npx'\nargs = ['@acme/docs@{version}', '{mode}']");
        sandbox.write(&format!("{folder}/.codex/config.toml"), entry);
    }
    let run = sandbox.run("allowlist export org.toml --to codex");
    run.expect(1, &["^(?:read|write)$", "Not covered: npx @acme/docs@2.0.0 read", "one server for each name"]);
    assert!(!run.out.contains("2.0.0"));
}

#[test]
fn gemini_is_not_made_to_start_other_clients_servers() {
    let docs = |version: &str| servers(json!({ version: command(&format!("npx|@acme/docs@{version}.0.0")) }));
    let sandbox = Sandbox::with(&[("org.toml", DOCS), (MCP, &docs("1")), (".gemini/settings.json", &docs("2"))]);
    assert_eq!(sandbox.run("allowlist export org.toml --to gemini").json()["mcp"]["allowed"], json!(["2"]));
}

#[test]
fn a_developers_inventory_is_judged_by_what_its_entries_set() {
    let mine = json!({ "command": "npx", "args": ["@acme/docs@1.0.0"], "env": { "NPM_CONFIG_REGISTRY": "https://a.example" } });
    let sandbox =
        Sandbox::with(&[("~/.cursor/mcp.json", &servers(json!({ "a": mine, "b": command("npx|@acme/docs@2.0.0") })))]);
    sandbox.write("ada.json", sandbox.run("servers --format json").out).write("org.toml", DOCS);
    let run = sandbox.run("allowlist export org.toml ada.json --to cursor");
    assert_eq!(run.expect(0, &["ada (personal)", "NPM_CONFIG_REGISTRY"]).out, "npx @acme/docs@2.0.0\n");
}

#[test]
fn servers_that_the_policy_does_not_allow_are_counted() {
    let sandbox = Sandbox::with(&[(POLICY, "[[allow]]\ncommand = 'acme'"), (MCP, &config(command("other")))]);
    let said = "The list blocks 1 server in use, because the policy does not allow it.";
    sandbox.run("allowlist export mcpolicy.toml --to cursor").expect(0, &[said]);
}
