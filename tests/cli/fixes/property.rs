//! What holds of every fix, over generated projects.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

const PROJECTS: usize = 200;
const FILES: [&str; 3] = [MCP, MCP, ".mcp.json"];
const POLICIES: [&str; 5] = [
    "",
    "[targets]\nsurfaces = ['editor']",
    "[targets]\nsurfaces = ['editor', 'cli']",
    "[targets]\nsurfaces = ['cli', 'cloud']\nsystems = ['linux', 'windows']",
    "[rules]\nrelative-path = 'off'",
];
const LINES: [&str; 14] = [
    "acme",
    "node|tools/a.js",
    "node ./tools/a.js",
    "node|./nowhere.js",
    "node|${workspaceFolder}/tools/a.js",
    "node|${workspaceRoot}/tools/a.js",
    "node|${CLAUDE_PLUGIN_ROOT}/tools/a.js",
    "node|/home/ada/shop/tools/a.js",
    "cmd|/c|npx|a@1.0.0",
    "npx -y|a@1.0.0",
    "npx|mcp-remote@0.1.38|https://a.example/mcp",
    "npx|mcp-remote@0.1.10|http://a.example/mcp",
    "docker|run|-e|TOKEN|acme/a:1",
    "uvx|mcp-server-git==2025.7.1",
];
const URLS: [&str; 4] =
    ["https://a.example/mcp", "http://a.example/mcp", "https://a.example/sse", "https://a.example/${SET}"];
/// `SET` is exported. The server fills in the last two by itself.
const VALUES: [&str; 8] =
    ["plain", "$SET", "${SET}", "${env:SET}", "${userHome}/a", "--port 1", "${date}", "${date}.md"];

fn generate(rng: &mut Rng) -> Value {
    let mut server = if rng.usize(..4) > 0 {
        command(rng.choice(LINES).unwrap())
    } else {
        json!({ "url": rng.choice(URLS), "type": rng.choice(["http", "sse"]) })
    };
    for _ in 0..rng.usize(..3) {
        let value = json!(rng.choice(VALUES));
        match rng.usize(..7) {
            0 | 1 => server["args"].as_array_mut().into_iter().for_each(|args| args.push(value.clone())),
            2 => server["env"] = json!({ "A": value }),
            3 => server["environment"] = json!({ "A": value }),
            4 => server["envFile"] = json!(rng.choice([".env", "${workspaceFolder}/.env"])),
            5 => server["cwd"] = json!(rng.choice([".", "${workspaceFolder}", "tools"])),
            _ => server["headers"] = json!({ "X-A": value }),
        }
    }
    server.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    server
}

/// One repository, and the name of the file in each of its projects.
fn fleet(seed: u64) -> (Sandbox, Vec<String>) {
    let (mut rng, sandbox) = (Rng::with_seed(seed), Sandbox::new());
    let files = (0..PROJECTS).map(|number| {
        let file = format!("p{number}/{}", rng.choice(FILES).unwrap());
        let write = |name: &str, text: &str| sandbox.write(&format!("p{number}/{name}"), text);
        write(POLICY, rng.choice(POLICIES).unwrap());
        write("tools/a.js", "");
        write(".env", "FROM_FILE=1");
        if rng.bool() {
            write("package.json", r#"{ "scripts": { "serve": "node tools/a.js" } }"#);
        }
        sandbox.write(&file, config(generate(&mut rng)));
        file
    });
    let files = files.collect();
    (sandbox, files)
}

fn failures(sandbox: &Sandbox) -> BTreeSet<(String, String)> {
    let failing = sandbox.findings("").into_iter().filter(|finding| finding["severity"] != "note");
    failing.map(|finding| (finding["path"].to_string(), finding["rule"].to_string())).collect()
}

#[test]
fn no_fix_brings_a_failing_finding_and_a_second_run_finds_nothing_to_do() {
    let (sandbox, _) = fleet(1);
    let before = failures(&sandbox);
    sandbox.run("check --fix --unsafe-fixes").expect(1, &["Fixed", "Still to do"]);
    let after = failures(&sandbox);
    assert_eq!(after.difference(&before).next(), None);
    assert!(after.len() < before.len() * 2 / 3, "{} of {} are left", after.len(), before.len());
    sandbox.run("check --fix --unsafe-fixes").lacks("Fixed");
}

/// The entry as its author meant it, in one spelling. It is written without the product's help.
fn meaning(text: &str) -> String {
    let respelled = text.replace("${env:SET}", "${SET}").replace("${workspaceFolder}/", "").replace("\"./", "\"");
    respelled.replace("\"-i\",", "").split_whitespace().collect()
}

#[test]
fn a_safe_fix_keeps_the_meaning_and_leaves_no_target_worse_off() {
    let (sandbox, files) = fleet(2);
    let texts = || files.iter().map(|file| sandbox.read(file)).collect::<Vec<_>>();
    let (before, failed_before) = (texts(), failures(&sandbox));
    sandbox.run("check --fix").expect(1, &["Fixed"]).lacks("Still to do");
    assert_eq!(failures(&sandbox).difference(&failed_before).next(), None);
    for (number, (before, after)) in before.iter().zip(texts()).enumerate() {
        assert_eq!(meaning(before), meaning(&after));
        // Only the editor fills this in.
        let gains_anchor = after.matches("${workspaceFolder}").count() > before.matches("${workspaceFolder}").count();
        assert!(!gains_anchor || sandbox.read(&format!("p{number}/{POLICY}")).ends_with("['editor']"), "{after}");
    }
}
