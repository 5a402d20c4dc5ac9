//! The inputs. They use no clock and no randomness, so every run times the same bytes.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value, json};

pub fn write(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn remote(number: usize, scheme: &str) -> Value {
    json!({ "url": format!("{scheme}://mcp{number}.example.com/mcp"), "headers": { "Authorization": "Bearer ${env:API_TOKEN}" } })
}

/// Six correct shapes in turn.
fn server(number: usize) -> Value {
    match number % 6 {
        0 => json!({ "command": "npx", "args": ["-y", format!("@acme/mcp-{number}@1.{}.0", number % 20)] }),
        1 => json!({ "command": "uvx", "args": [format!("acme-mcp-{number}==2.{}.1", number % 10)] }),
        2 => {
            json!({ "command": "node", "args": ["${workspaceFolder}/tools/server.js"], "env": { "API_KEY": "${env:API_KEY}" } })
        }
        3 => json!({ "command": "docker", "args": ["run", "-i", "--rm", format!("acme/mcp-{number}:1.4.2")] }),
        4 => remote(number, "https"),
        _ => {
            json!({ "command": "python3", "args": ["-m", format!("acme_mcp_{number}")], "env": { "LOG_LEVEL": "info" } })
        }
    }
}

fn config(root: &Path, numbers: Range<usize>, entry: impl Fn(usize) -> Value) {
    let servers: Map<_, _> = numbers.map(|number| (format!("svc-{number}"), entry(number))).collect();
    write(&root.join(".cursor/mcp.json"), serde_json::to_string_pretty(&json!({ "mcpServers": servers })).unwrap());
    write(&root.join("tools/server.js"), "// stub\n");
}

/// The planted fault is a token sent over plain HTTP.
pub fn project(root: &Path, numbers: Range<usize>, is_faulty: impl Fn(usize) -> bool) {
    config(root, numbers, |number| if is_faulty(number) { remote(number, "http") } else { server(number) });
}

/// One project in ten has a fault.
pub fn fleet(root: &Path, projects: usize) {
    for index in 0..projects {
        project(&root.join(format!("repo-{index:04}")), 6 * index..6 * index + 6, |number| number % 60 == 4);
    }
}

/// Twenty projects, each with a fault, among this many source files.
pub fn monorepo(root: &Path, files: usize) {
    for index in 0..20 {
        let package = root.join(format!("packages/pkg-{index:02}"));
        project(&package, 6 * index..6 * index + 6, |number| number % 6 == 4);
        for file in 1..files / 20 {
            let extension = ["ts", "py", "rs", "go"][file % 4];
            write(
                &package.join(format!("src/mod-{:03}/file_{file:04}.{extension}", file / 50)),
                format!("value = {file}\n"),
            );
        }
    }
}

/// Several findings for each server, one of them with a safe fix and one a secret.
pub fn all_faulty(root: &Path, servers: usize) {
    config(root, 0..servers, |number| {
        let env = json!({ "REGION": "${REGION}", "DB_PASSWORD": format!("not-a-real-one-{number}") });
        json!({ "command": "node", "args": ["./tools/server.js", "<project>"], "env": env, "autoApprove": ["search"] })
    });
}

pub fn slow_servers(root: &Path, servers: usize) {
    let entry = json!({ "command": std::env::current_exe().unwrap(), "args": [crate::slow_server::FLAG] });
    config(root, 0..servers, |_| entry.clone());
}

/// Entries for the first servers, every fifth of them one flag short. Some start with a wildcard, and some end in one.
pub fn entries(count: usize) -> impl Iterator<Item = (&'static str, String)> {
    (0..).filter(|number| number % 6 != 2).take(count).map(|number| match server(number) {
        entry if entry["url"].is_string() => ("url", format!("https://mcp{number}.example.com/*")),
        entry => {
            let args =
                entry["args"].as_array().unwrap().iter().skip(usize::from(number % 5 == 0)).filter_map(Value::as_str);
            let (start, program) = (if number % 4 == 1 { "*" } else { "" }, entry["command"].as_str().unwrap());
            ("command", format!("{start}{program} {}", args.collect::<Vec<_>>().join(" ")))
        }
    })
}

pub fn commit(root: &Path) {
    let identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
    for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "inputs"], &["repack", "-adq"]] {
        assert!(Command::new("git").current_dir(root).args(identity).args(args).status().unwrap().success());
    }
}

pub fn bare_fleet(root: &Path, repositories: usize) {
    let checkout = root.with_extension("checkout");
    project(&checkout, 0..6, |_| false);
    commit(&checkout);
    for index in 0..repositories {
        let mut clone = Command::new("git");
        clone.args(["clone", "-q", "--bare", "--template="]).arg(&checkout).arg(root.join(format!("{index}.git")));
        assert!(clone.status().unwrap().success());
    }
}
