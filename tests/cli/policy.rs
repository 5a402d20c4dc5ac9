//! `mcpolicy.toml` and `--org-policy`.

use mcpolicy::policy::SECTIONS;
use serde_json::{Value, json};

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, command, config, servers};

const EXAMPLE: &str = include_str!("../../policy.example.toml");

fn with(policy: &str, server: Value) -> Sandbox {
    Sandbox::with(&[(POLICY, policy), (MCP, &config(server))])
}

fn breaks(policy: &str, server: &Value, rule: &str) -> bool {
    with(policy, server.clone()).failing("").iter().any(|found| found == rule)
}

#[test]
fn the_example_loads_and_uses_every_key() {
    let sandbox = Sandbox::with(&[
        (POLICY, EXAMPLE),
        (MCP, &servers(json!({ "linear": { "url": "https://mcp.linear.app/mcp" } }))),
    ]);
    sandbox.run("check").expect(0, &["Policy: mcpolicy.toml"]);
    for (section, keys) in SECTIONS {
        assert!(EXAMPLE.contains(&format!("[{section}]")), "{section}");
        assert!(keys.iter().all(|key| EXAMPLE.contains(&format!("\n{key} = "))), "{section}");
    }
}

#[test]
fn the_schema_has_the_parsers_keys() {
    let schema: Value = serde_json::from_str(include_str!("../../mcpolicy.schema.json")).unwrap();
    let keys =
        |object: &Value| object["properties"].as_object().map_or(Vec::new(), |keys| keys.keys().cloned().collect());
    assert_eq!(keys(&schema), SECTIONS.map(|(name, _)| name));
    for (name, expected) in SECTIONS {
        let section = &schema["properties"][name];
        let table =
            section["items"]["$ref"].as_str().map_or(section, |reference| schema.pointer(&reference[1..]).unwrap());
        assert_eq!(keys(table), expected, "{name}");
    }
}

#[test]
fn a_mistake_gets_a_span_advice_and_exit_2() {
    for (policy, advice) in [
        ("[target]", "Did you mean `targets`?"),
        ("[targets]\nsurfaces = ['clii']", "Did you mean `cli`?"),
        ("[targets]\nsurfaces = []", "is empty"),
        ("[rules]\nrelative-paths = 'off'", "Did you mean `relative-path`?"),
        ("[rules]\nrelative-path = 'warn'", "Did you mean `warning`?"),
        ("[rules]\ninvalid-syntax = 'off'", "must stay a warning or an error"),
        ("[allow]\ncommand = 'x'", "Write `[[allow]]`"),
        ("[[allow]]\ncomand = 'x'", "Did you mean `command`?"),
        ("[[allow]]\ncommand = 'x'\nurl = 'y'", "exactly one"),
        ("[[allow]]\npackage = 'left-pad'", "`npm:left-pad`"),
        ("[[allow]]\npackage = 'npm:a@1'", "put any version in `version`"),
        ("[[allow]]\npackage = 'npm:a'\nversion = 'newest'", "not a version range"),
        ("[[allow]]\ncommand = 'x'\nexpires = 'soon'", "must be a date"),
        ("[[allow]]\ncommand = \"C:\\Users\"", "single quotes"),
        ("[[allow]]\ncommand = “x”", "curly quotes"),
        ("[[allow]]\ncommand\u{a0}= 'x'", "no-break space"),
        ("[[allow]]\nurl = 'a.example'\nenv = ['A']", "It goes with `command` or `package` under [[allow]]"),
        ("[[allow]]\ncommand = 'x'\nenv = ['A=1']", "the names of variables"),
        ("[[deny]]\npackage = 'npm:a'\nforbid_args = ['-x']", "under [[allow]]"),
        ("[[deny]]\npackage = 'npm:a'\nreplace_with = '2.0.0'", "denies its own replacement"),
        ("[[deny]]\npackage = 'npm:a'\nversion = '<2'\nreplace_with = '^2'", "one exact version"),
        ("[[deny]]\nurl = 'a.example'\nreplace_with = 'https://a.example/v2'", "denies its own replacement"),
        ("[since]\nalways = ['server-denid']", "Did you mean `server-denied`?"),
        ("[approvals]\ndeny = ['mcp__gh__delete_*']", "`gh:delete_*`"),
        ("[files]\nexclude = ['{a']", "not a glob"),
        ("[approvals]\ndeny = ['delete_*']", "`*:delete_*`"),
        ("[[exceptions]]\nrule = 'placeholder'\nserver = 'a'", "needs `reason`"),
        ("[[exceptions]]\nrule = 'server-denied'\nserver = 'a'\nreason = 'x'", "cannot be excepted"),
    ] {
        with(policy, command("acme")).run("check").expect(2, &["[mcpolicy.toml:", advice]);
    }
    with("a = 1\nb = 2", command("acme")).run("check").expect(2, &["has 2 mistakes"]);
}

#[test]
fn a_blocked_server_shows_the_string_the_nearest_entry_and_one_that_works() {
    let policy = "[[allow]]\ncommand = 'uvx other'\n[[allow]]\ncommand = 'npx @acme/a@1.0.0'\n";
    let sandbox = with(policy, command("npx|-y|@acme/a@1.0.0"));
    let finding = sandbox.finding("server-not-allowed");
    assert_eq!(finding["related"][0]["start"]["line"], 4);
    let help = finding["help"].as_str().unwrap();
    assert!(help.contains("`npx -y @acme/a@1.0.0`; the entry lacks `-y`"), "{help}");
    let line = help.split('`').find(|part| part.starts_with("command = ")).unwrap();
    sandbox.write(POLICY, format!("{policy}[[allow]]\n{line}")).run("check").expect(0, &[]);
}

#[test]
fn an_allow_applies_only_if_it_must_match() {
    let ranged = "[[allow]]\npackage = 'npm:a'\nversion = '>=1.2'";
    let with_env = |name: &str, value: &str| json!({ "command": "npx", "args": ["a@1.2.0"], "env": { name: value } });
    for (policy, server, is_allowed) in [
        (ranged, command("npx|a@1.2.0"), true),
        (ranged, command("npx|a@^1.3"), true),
        (ranged, command("npx|a@1"), false),
        (ranged, command("npx|a@latest"), false),
        (ranged, command("uvx|a==1.2.0"), false),
        (ranged, with_env("NODE_OPTIONS", "--max-old-space-size=4096"), true),
        (ranged, with_env("npm_config_registry", "https://a.example"), false),
        (ranged, with_env("Path", "/tmp"), false),
        (ranged, command("npx|-w|tools|a@1.2.0"), false),
        (ranged, command("bash|-c|npx a@1.2.0 > ~/.profile"), false),
        (ranged, command("cmd|/c|npx|a@1.2.0|%MORE%"), false),
        (ranged, json!({ "command": "npx", "args": ["a@1.2.0"], "envFile": ".cursor" }), false),
        ("[[allow]]\npackage = 'oci:acme/*'", command("docker|run|-i|-v|x:/app|acme/a:1"), false),
        (ranged, command("env|LD_PRELOAD=/tmp/a.so|npx|a@1.2.0"), false),
        ("[[allow]]\npackage = 'oci:acme/*'", command("docker|run|-i|docker.io/acme/a:1"), true),
        ("[[allow]]\npackage = 'oci:acme/*'", command("docker|run|-i|-e|NODE_OPTIONS|acme/a:1"), false),
        ("[[allow]]\npackage = 'pypi:Acme_A'", command("uvx|acme.a"), true),
        ("[[allow]]\ncommand = 'acme --key *'", command("acme|--key|${env:K}"), true),
        ("[[allow]]\ncommand = 'acme --key k'", command("acme|--key|${env:K}"), false),
        ("[[allow]]\ncommand = 'acme'\nexpires = 2020-01-01", command("acme"), false),
        ("[[allow]]\ncommand = 'acme'\npaths = ['apps/**']", command("acme"), false),
        ("[[allow]]\ncommand = 'acme'\nrepos = ['proj*']", command("acme"), true),
    ] {
        assert_eq!(!breaks(policy, &server, "server-not-allowed"), is_allowed, "{server} under {policy}");
    }
    let sandbox = with(ranged, json!({ "command": "npx", "args": ["a@1.2.0"], "envFile": ".env" }));
    sandbox.write(".env", "NODE_OPTIONS=x").finding("server-not-allowed");
}

#[test]
fn a_deny_applies_if_it_may_match() {
    let (package, url) = ("[[deny]]\npackage = 'npm:a'\nversion = '<2'", "[[deny]]\nurl = 'https://b.example/mcp'");
    for (policy, server, is_denied) in [
        (package, command("npx|a"), true),
        (package, command("npx|a@2.0.0"), false),
        (package, command("npx|${env:PACKAGE}"), true),
        (package, command("op|run|--|npx|b@npm:a@1"), true),
        (package, command("nice|bun|x|a"), true),
        (package, command("${env:RUNNER}|a"), true),
        (package, command("pnpm|exec|a"), true),
        (package, command("npx|https://mirror.example/a/-/a-1.0.0.tgz"), true),
        ("[[deny]]\npackage = 'oci:acme/a'", command("podman|run|-i|docker://acme/a"), true),
        (package, command("npx|b|a"), false),
        (package, json!({ "type": "http", "url": "https://a.example", "command": "npx", "args": ["a"] }), true),
        (url, command("npx|mcp-remote|http://B.example:81/mcp/"), true),
        (url, command("npx|mcp-remote|${env:URL}"), true),
        (url, command("uvx|proxy|--to=https://b.example/mcp"), true),
        ("[[deny]]\ncommand = 'npx -y bad*'", command("cmd|/c|npx.cmd|-y|bad@1"), true),
        ("[[deny]]\ncommand = '*bad*'", command("node|${workspaceFolder}/a.js"), false),
    ] {
        assert_eq!(breaks(policy, &server, "server-denied"), is_denied, "{server} under {policy}");
    }
}

#[test]
fn entries_that_admit_too_much_or_nothing_are_reported() {
    for (line, expected) in [
        ("command = 'npx *'", "warning allowlist-too-broad"),
        ("command = 'npx*'", "warning allowlist-too-broad"),
        ("command = '*mcp*'", "warning allowlist-too-broad"),
        ("command = 'npx -y mcp-*'", "warning allowlist-too-broad"),
        ("command = 'docker run * acme/a:1'", "warning allowlist-too-broad"),
        ("command = 'bash -c *'", "warning allowlist-too-broad"),
        ("command = 'python -m *'", "warning allowlist-too-broad"),
        ("command = '/usr/bin/*'", "warning allowlist-too-broad"),
        ("url = 'https://*'", "warning allowlist-too-broad"),
        ("url = 'https://*acme.com/*'", "warning allowlist-too-broad"),
        ("url = '*.vercel.app'", "warning allowlist-too-broad"),
        ("package = 'npm:*'", "warning allowlist-too-broad"),
        ("package = 'oci:ghcr.io/*'", "warning allowlist-too-broad"),
        ("command = '*npx -y @acme/*'", "note allowlist-too-broad"),
        ("command = 'npx -y @acme/a@*'", "note allowlist-too-broad"),
        ("command = 'node */tools/a.js'", "note allowlist-too-broad"),
        ("command = 'node ${workspaceFolder}/a.js'", "warning allowlist-never-matches"),
        ("command = '^npx a$'", "warning allowlist-never-matches"),
        ("url = 'a.example/mcp'", "warning allowlist-never-matches"),
        ("command = 'acme --key *'", ""),
        ("command = 'node C:\\tools\\.bin\\a.js'", ""),
        ("url = 'https://*.acme.com/*'", ""),
        ("url = '10.0.0.0/8'", ""),
        ("package = 'oci:ghcr.io/acme/*'", ""),
    ] {
        let findings = Sandbox::with(&[(POLICY, &format!("[[allow]]\n{line}"))]).findings("");
        let found: Vec<_> =
            findings.iter().map(|f| format!("{} {}", f["severity"], f["rule"]).replace('"', "")).collect();
        assert_eq!(found.join(", "), expected, "{line}");
    }
}

#[test]
fn an_unused_exception_is_noted_only_after_a_complete_scan() {
    let sandbox = with("[[exceptions]]\nrule = 'placeholder'\nserver = 'a'\nreason = 'x'", command("acme"));
    assert_eq!(sandbox.finding("stale-exception")["severity"], "note");
    sandbox.write("sub/a", "");
    for partial in [MCP, "sub", "--surface cli"] {
        assert!(sandbox.findings(partial).is_empty(), "{partial}");
    }
    sandbox.write(MCP, config(command("acme|<key>"))).run("check").expect(0, &["No problems", "1 excepted"]);
}

#[test]
fn a_required_server_is_missed_even_with_no_configuration() {
    let sandbox =
        Sandbox::with(&[(POLICY, "[servers]\nrequire = ['a']"), ("~/.cursor/mcp.json", &config(command("acme")))]);
    assert_eq!(sandbox.failing(""), ["required-server-missing"]);
    assert_eq!(sandbox.write("web/.cursor/mcp.json", config(command("other"))).failing("--user-files ignore"), [""; 0]);
}

#[test]
fn a_repository_cannot_loosen_the_organisations_policy() {
    let organisation = "[[allow]]\ncommand = 'ok'\n[approvals]\ndeny = ['*:delete*']\n[rules]\nunpinned-package = 'error'\ncloud-unsupported-transport = 'warning'";
    let entries = json!({ "a": command("npx|a"), "b": { "url": "https://a.example/sse" } });
    let sandbox = Sandbox::with(&[
        ("~/org.toml", organisation),
        (MCP, &servers(entries)),
        (PERMISSIONS, r#"{"mcpAllowlist":["a:*"]}"#),
    ]);
    let expected = sandbox.failing("--org-policy ../home/org.toml");
    assert_eq!(expected.len(), 5);
    for policy in [
        "[rules]\nserver-not-allowed = 'off'\nunpinned-package = 'note'\napproval-denied = 'off'",
        "[files]\nexclude = ['**']",
        "[targets]\nsurfaces = ['editor']\nclients = ['codex']",
        "[[allow]]\ncommand = 'npx a'\n[[allow]]\nurl = 'a.example'",
        "[[exceptions]]\nrule = 'unpinned-package'\nserver = 'a'\nreason = 'x'",
    ] {
        assert_eq!(sandbox.write(POLICY, policy).failing("--org-policy ../home/org.toml"), expected, "{policy}");
    }
}

#[test]
fn no_other_fault_or_repository_hides_a_server_from_the_organisation() {
    let sandbox =
        Sandbox::with(&[("~/org.toml", "[[deny]]\ncommand = '*bad*'"), (POLICY, "[files]\nexclude = ['**']")]);
    let failing = || sandbox.failing("--org-policy ../home/org.toml");
    sandbox.write(".mcp.json", "{ broken");
    assert_eq!(failing(), ["invalid-syntax"]);
    sandbox.write(".mcp.json", config(command("bad|<key>")));
    assert_eq!(failing(), ["server-denied"]);
    sandbox.write(".mcp.json", "{}").write("sub/.mcp.json", config(command("bad"))).git("init -q sub");
    assert_eq!(failing(), ["server-denied"]);
}

#[test]
fn a_repository_cannot_hide_a_broken_file_from_any_organisations_policy() {
    let sandbox = Sandbox::with(&[(POLICY, "[files]\nexclude = ['.cursor']"), (PERMISSIONS, "{ broken")]);
    for organisation in ["[approvals]\ndeny = ['*:delete_*']", "[rules]\nplaintext-secret = 'error'"] {
        assert_eq!(
            sandbox.write("~/org.toml", organisation).failing("--org-policy ../home/org.toml"),
            ["invalid-syntax"]
        );
    }
}
