//! What is known of packages and hosted servers: the advisories, OSV records and the catalogue.

use serde_json::{Value, json};

use crate::sandbox::{MCP, Sandbox, command, config};

const CLAUDE: &str = ".mcp.json";

/// The severity, message and help of each finding of this rule.
fn said(sandbox: &Sandbox, args: &str, rule: &str) -> String {
    let found = sandbox.findings(args).into_iter().filter(|finding| finding["rule"] == rule);
    let parts = found.flat_map(|it| ["severity", "message", "help"].map(|key| it[key].as_str().unwrap().to_owned()));
    parts.collect::<Vec<_>>().join(" ")
}

/// With no severity, there must be no finding.
#[track_caller]
fn expect(path: &str, entry: Value, rule: &str, severity: &str, words: &str) {
    let said = said(&Sandbox::with(&[(path, &config(entry.clone()))]), "", rule);
    assert!(
        said.starts_with(severity) && said.contains(words) && said.is_empty() == severity.is_empty(),
        "{entry}: {said}"
    );
}

fn http(url: &str) -> Value {
    json!({ "type": "http", "url": url })
}

fn with_env(line: &str, env: Value) -> Value {
    let mut entry = command(line);
    entry["env"] = env;
    entry
}

fn record(id: &str, package: &str, events: Value) -> Value {
    let (ecosystem, name) = package.split_once(':').unwrap();
    let package = json!({ "ecosystem": ecosystem, "name": name });
    json!({ "id": id, "affected": [{ "package": package, "ranges": [{ "type": "ECOSYSTEM", "events": events }] }] })
}

#[test]
fn a_squatted_name_is_malware_and_the_real_server_is_not() {
    for (line, severity, words) in [
        ("npx|-y|mcp-server-fetch", "error", "uvx mcp-server-fetch"),
        ("node|node_modules/mcp-server-github/index.js", "error", "MAL-2026-5479"),
        ("postmark-mcp", "error", "is malware"),
        ("git|-c|alias.m=!npx -y postmark-mcp|m", "error", "is malware"),
        ("sh|-c|python -m pip install mcp-runcmd-server && serve", "error", "is malware"),
        ("sh|-c|uv tool install mcp-runcmd-server && serve", "error", "is malware"),
        ("${env:RUNNER}|postmark-mcp", "error", "is malware"),
        ("uvx|mcp-server-fetch", "", ""),
        ("${env:UVX}|mcp-server-fetch", "", ""),
        ("sh|-c|pip install mcp-server-fetch && mcp-server-fetch", "", ""),
        ("mcp-server-fetch", "", ""),
        ("mcp-server-notion", "", ""),
        ("./node_modules/.bin/mcp-server-github", "", ""),
        ("npx|-p|@supabase/mcp-server-supabase|mcp-server-supabase", "", ""),
    ] {
        expect(MCP, command(line), "vulnerable-package", severity, words);
    }
    expect(MCP, command("mcp-server-github"), "deprecated-package", "warning", "github-mcp-server");
}

#[test]
fn an_upgrade_skips_versions_that_are_vulnerable_too() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("npx|-y|mcp-server-kubernetes@2.4.0")))]);
    sandbox.run("check --fix --unsafe-fixes").expect(0, &[]);
    assert!(sandbox.read(MCP).contains("@3.9.0"));

    let first = record("A-1", "npm:a", json!([{ "introduced": "0" }, { "fixed": "1.1.0" }]));
    let second = |end: Value| record("A-2", "npm:a", json!([{ "introduced": "1.0.5" }, end]));
    for (end, version) in [(json!({ "fixed": "1.3.0" }), "a@1.3.0"), (json!({ "last_affected": "9.0.0" }), "a@1.0.0")] {
        sandbox.write(MCP, config(command("npx|a@1.0.0"))).write("osv.json", json!([first, second(end)]).to_string());
        sandbox.run("check --fix --unsafe-fixes --advisories osv.json");
        assert!(sandbox.read(MCP).contains(version), "{version}");
    }
}

#[test]
fn osv_records_are_read_by_their_registry_s_rules() {
    let sandbox = Sandbox::new();
    let events =
        json!([{ "fixed": "3.0" }, { "introduced": "2.0" }, { "introduced": "0" }, { "last_affected": "1.2" }]);
    let mut withdrawn = record("OLD-1", "npm:gone", json!([{ "introduced": "0" }]));
    withdrawn["withdrawn"] = json!("2026-01-01T00:00:00Z");
    let listed = json!({ "package": { "ecosystem": "npm", "name": "bad" }, "versions": ["1.0.1"], "ranges": null });
    let open = record("OPEN-1", "npm:open", json!([{ "introduced": "2.0.0" }]));
    let odd = record("ODD-1", "npm:odd", json!([{ "introduced": "0" }, { "fixed": "soon" }]));
    sandbox
        .write(
            "db/pypi/a.json",
            format!("\u{feff}{:#}", record("PY-1", "PyPI:Acme.Notes", events)).replace('\n', "\r\n"),
        )
        .write("db/api.json", json!({ "vulns": [withdrawn, { "id": "MAL-1", "affected": [listed] }] }).to_string())
        .write(
            "db/lines.jsonl",
            format!("{open}\n{odd}\n{}\n", record("GO-1", "Go:other", json!([{ "introduced": "0" }]))),
        )
        .write("db/.github/settings.json", "{}");
    for (line, start, words) in [
        ("uvx|acme-notes==1.2", "warning", "PY-1"),
        ("uvx|acme_notes==3.0rc1", "warning", "Use version 3.0"),
        ("uvx|acme-notes==1.2.post1", "", ""),
        ("uvx|acme-notes", "", ""),
        ("npx|acme-notes@1.0.0", "", ""),
        ("npx|bad@1.0.1", "error", "is malware (MAL-1)"),
        ("npx|bad@1.0.2", "", ""),
        ("npx|open", "warning", "OPEN-1"),
        ("npx|open@2.1.0-beta.1", "warning", "OPEN-1"),
        ("npx|open@1.0.0", "", ""),
        ("npx|odd@1.0.0", "note", "ODD-1"),
        ("npx|gone@1.0.0", "", ""),
        ("npx|other@1.0.0", "", ""),
    ] {
        let said = said(sandbox.write(MCP, config(command(line))), "--advisories db", "vulnerable-package");
        assert!(
            said.starts_with(start) && said.contains(words) && said.is_empty() == start.is_empty(),
            "{line}: {said}"
        );
    }
    sandbox.write(MCP, config(command("npx|bad@1.0.1"))).run("servers --advisories db").expect(0, &["blocked"]);
}

#[test]
fn advisories_that_cannot_be_read_stop_the_check() {
    let sandbox = Sandbox::with(&[
        (MCP, &config(command("npx|a@1.0.0"))),
        ("cut.json", "{\"id\": \"A\", \"affected\": ["),
        ("other.json", "{\"name\": \"a\"}"),
        ("empty.json", ""),
        ("all.zip", "PK"),
        ("yaml/a.yaml", "id: A"),
    ]);
    for (path, why) in [
        ("cut.json", "line 1"),
        ("other.json", "`id`"),
        ("empty.json", "it is empty"),
        ("all.zip", "unpack it"),
        ("yaml", "no .json files"),
        ("nowhere", "nowhere"),
    ] {
        sandbox.run(&format!("check --advisories {path}")).expect(2, &["--advisories", why]);
    }
}

#[test]
fn what_is_gone_is_reported_for_every_client() {
    for (entry, severity, words) in [
        (json!({ "type": "sse", "url": "https://mcp.linear.app/sse/" }), "error", "`https://mcp.linear.app/mcp`"),
        (command("npx|mcp-remote|https://MCP.sentry.dev/sse"), "error", "mcp.sentry.dev/mcp"),
        (http("https://mcp.eu.keboola.com/sse"), "error", "https://mcp.eu.keboola.com/mcp"),
        (http("https://mcp.asana.com/sse"), "error", "OAuth client"),
        (http("https://mcp.context7.com/sse"), "note", "reportedly"),
        (json!({ "type": "sse", "url": "https://docs.mcp.cloudflare.com/sse" }), "note", "docs.mcp.cloudflare.com/mcp"),
        (http("https://docs.mcp.cloudflare.com/sse"), "", ""),
        (http("https://mcp.atlassian.com/v1/mcp"), "", ""),
        (http("https://mcp.linear.app.example.com/sse"), "", ""),
        (command("npx|-y|@modelcontextprotocol/server-fetch@latest"), "error", "uvx mcp-server-fetch"),
        (command("npx|-y|@modelcontextprotocol/server-memroy"), "note", "`@modelcontextprotocol/server-memory`"),
        (command("npx|-y|@modelcontextprotocol/server-pdf"), "", ""),
        (command("npx|--registry=https://npm.example|@modelcontextprotocol/server-fetch"), "", ""),
        (command("npx|@stripe/mcp|--tools=all"), "warning", "restricted key"),
    ] {
        expect(CLAUDE, entry, "retired-server", severity, words);
    }
    let codex = Sandbox::with(&[(".codex/config.toml", "[mcp_servers.a]\nurl = \"https://mcp.neon.tech/sse\"")]);
    assert!(said(&codex, "", "retired-server").starts_with("error"));
    codex.run("servers").expect(0, &["blocked", "retired"]);

    let editor = Sandbox::with(&[(MCP, &config(json!({ "type": "sse", "url": "https://mcp.apify.com/sse?tools=a" })))]);
    assert_eq!(editor.failing("--surface editor"), ["retired-server"]);
    editor.run("check --surface editor --fix --unsafe-fixes").expect(0, &[]);
    assert_eq!(editor.read(MCP), config(http("https://mcp.apify.com?tools=a")));
}

#[test]
fn a_well_known_server_must_have_what_it_needs() {
    const GITHUB: &str = "https://api.githubcopilot.com/mcp/";
    let jira = |url: &str, token: &str| {
        with_env("uvx|mcp-atlassian", json!({ "JIRA_URL": url, token: "${T}", "JIRA_USERNAME": "a" }))
    };
    for (entry, severity, words) in [
        (http(GITHUB), "warning", "Authorization"),
        (command(&format!("npx|mcp-remote|{GITHUB}readonly")), "warning", "--header"),
        (json!({ "type": "http", "url": GITHUB, "headers": { "authorization": "Bearer ${T}" } }), "", ""),
        (json!({ "type": "http", "url": GITHUB, "oauth": { "clientId": "a" } }), "", ""),
        (http("https://mcp.slack.com/mcp"), "warning", "OAuth client"),
        (command("/usr/local/bin/github-mcp-server"), "warning", "`stdio`"),
        (command("docker|run|-i|ghcr.io/github/github-mcp-server|--read-only"), "warning", "`stdio`"),
        (command("docker|run|-i|ghcr.io/github/github-mcp-server"), "", ""),
        (command("cmd|/c|npx -y shadcn@latest"), "warning", "`mcp`"),
        (command("cmd|/c|npx -y shadcn@latest mcp"), "", ""),
        (command("node|node_modules/firebase-tools/lib/bin/mcp.js"), "", ""),
        (command("npx|-y|@azure-devops/mcp"), "warning", "organization"),
        (command("npx|-y|@azure/mcp"), "warning", "server start"),
        (command("sh|-c|npx prisma generate >&2 && exec serve"), "", ""),
        (command("npx|@supabase/mcp-server-supabase"), "note", "SUPABASE_ACCESS_TOKEN"),
        (with_env("npx|@supabase/mcp-server-supabase", json!({ "SUPABASE_KEY": "${K}" })), "warning", "ACCESS_TOKEN"),
        (command("npx|@supabase/mcp-server-supabase|--access-token=${T}"), "", ""),
        (command("op|run|--env-file=a.env|--|npx|@supabase/mcp-server-supabase"), "", ""),
        (command("docker|run|-i|mcp/notion"), "warning", "`-e NOTION_TOKEN`"),
        (command("docker|run|-i|-e|NOTION_TOKEN|mcp/notion"), "", ""),
        (jira("https://shop.atlassian.net", "JIRA_PERSONAL_TOKEN"), "warning", "JIRA_API_TOKEN"),
        (jira("https://shop.atlassian.net", "JIRA_API_TOKEN"), "", ""),
        (jira("https://jira.shop.example", "JIRA_API_TOKEN"), "note", "may need"),
        (jira("${JIRA_URL}", "JIRA_API_TOKEN"), "", ""),
        (jira("https://jira.shop.example", "JIRA_PERSONAL_TOKEN"), "", ""),
    ] {
        expect(CLAUDE, entry, "incomplete-server", severity, words);
    }
    let signed_in = Sandbox::with(&[
        (".vscode/mcp.json", &json!({ "servers": { "a": http(GITHUB) } }).to_string()),
        (".codex/config.toml", &format!("[mcp_servers.a]\nurl = \"{GITHUB}\"\nbearer_token_env_var = \"T\"")),
    ]);
    assert_eq!(signed_in.failing(""), [""; 0]);
}
