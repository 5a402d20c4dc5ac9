//! `init`: a first policy that admits today's servers and nothing else.

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, command, config, servers};

#[test]
fn init_keeps_a_pinned_version_and_waits_for_files_that_parse() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("npx|a@1.0.0|${env:KEY}"))), (".mcp.json", "{ broken")]);
    sandbox.run("init").expect(2, &[".mcp.json must parse"]);
    assert!(!sandbox.path(POLICY).exists());
    sandbox.write(".mcp.json", "{}").run("init").expect(0, &["1 allow entry"]);
    assert_eq!(sandbox.write(MCP, config(command("npx|a@2.0.0|${env:KEY}"))).failing(""), ["server-not-allowed"]);
}

#[test]
fn init_writes_a_policy_that_fits_and_never_overwrites() {
    let entries = json!({
        "a": command("npx|-y|a@1.0.0|${env:KEY}"),
        "b": command("node|${workspaceFolder}/b.js"),
        "c": { "url": "https://a.example/mcp" },
    });
    let sandbox =
        Sandbox::with(&[(MCP, &servers(entries)), ("b.js", ""), (".mcp.json", &config(command("acme|say \"hi\"")))]);
    sandbox.run("init").expect(0, &["4 allow entries"]);
    sandbox.run("check").expect(0, &["Policy: mcpolicy.toml"]);
    let written = sandbox.read(POLICY);
    sandbox.run("init").expect(2, &["exists already"]);
    assert_eq!(sandbox.read(POLICY), written);
    assert_eq!(sandbox.write(MCP, config(command("other"))).failing(""), ["server-not-allowed"]);

    let unlistable = Sandbox::with(&[(MCP, &servers(json!({ "a": command("acme"), "b": { "url": "${env:URL}" } })))]);
    unlistable.run("init").expect(0, &["No entry for `b`"]);
    unlistable.run("check").expect(1, &["error[server-not-allowed] in `b`"]);
}

fn with_env(line: &str, name: &str) -> Value {
    let mut server = command(line);
    server["env"] = json!({ name: "x" });
    server
}

#[test]
fn the_first_policy_admits_todays_server_and_refuses_its_neighbours() {
    let bridge = |host: &str| command(&format!("npx|-y|mcp-remote@0.1.30|https://{host}/mcp|--header|A: ${{env:T}}"));
    for (today, tomorrow) in [
        (command("npx|-y|a@1.0.0"), with_env("npx|-y|a@1.0.0", "NODE_OPTIONS")),
        (with_env("npx|-y|a@1.0.0", "NODE_OPTIONS"), with_env("npx|-y|a@1.0.0", "npm_config_registry")),
        (with_env("python|-m|a", "PYTHONPATH"), with_env("python|-m|a", "LD_PRELOAD")),
        (bridge("ok.example"), bridge("other.example")),
        (command("docker|run|-i|-e|K=${env:K}|acme/a:1.0"), command("docker|run|-i|-e|K=${env:K}|acme/a:9.9")),
        (command("docker|run|-i|-e|K=${env:K}|acme/a:1.0"), command("docker|run|-i|-e|K=1|acme/b|acme/a:1.0")),
        (command("docker|run|-i|-e|K=${env:K}|acme/a:1.0|--read-only"), command("docker|run|-i|acme/a:1.0")),
        (json!({ "url": "https://a.example/${env:T}/mcp" }), json!({ "url": "https://b.example/x/mcp" })),
    ] {
        let sandbox = Sandbox::with(&[(MCP, &config(today.clone()))]);
        sandbox.run("init").expect(0, &["1 allow entry"]);
        let is_refused = || sandbox.failing("").contains(&"server-not-allowed".to_owned());
        assert!(!is_refused(), "{today} under\n{}", sandbox.read(POLICY));
        sandbox.write(MCP, config(tomorrow.clone()));
        assert!(is_refused(), "{tomorrow} under\n{}", sandbox.read(POLICY));
    }
}

#[test]
fn an_entry_that_admits_more_is_named() {
    let entries = json!({ "a": command("node|${workspaceFolder}/a.js"), "b": command("acme") });
    Sandbox::with(&[(MCP, &servers(entries))])
        .run("init")
        .expect(0, &["Not exact for `a`", "also admits"])
        .lacks("`b`");
}
