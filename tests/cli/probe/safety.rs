//! What `probe` must not start, leave behind or print.

use serde_json::json;

use super::mock::{entry, project, project_with, script, tool, with};
use crate::sandbox::{MCP, POLICY, Run, config, servers};

const USER_MCP: &str = "~/.cursor/mcp.json";

#[test]
fn without_a_terminal_it_lists_the_commands_and_starts_nothing() {
    let sandbox = project_with(json!({ "log": "log" }), json!({ "env": { "NODE_OPTIONS": "-r ./x.js" } }));
    Run::of(&mut sandbox.probe_command("")).expect(2, &["mock-server a.json  [NODE_OPTIONS=-r ./x.js]", "add --yes"]);
    assert!(!sandbox.path("log").exists());
}

#[test]
fn a_server_that_the_policy_rejects_is_never_started() {
    for (policy, rule) in [
        ("[[deny]]\ncommand = 'mock-server a.json'", "[server-denied]"),
        ("[[allow]]\ncommand = 'mock-server b.json'", "[server-not-allowed]"),
    ] {
        for file in [MCP, USER_MCP] {
            let sandbox = project(json!({ "log": "log" }));
            sandbox.write(POLICY, policy).write("b.json", script(json!({})).to_string()).write(MCP, servers(json!({})));
            sandbox.write(file, servers(json!({ "a": entry("a.json"), "b": entry("b.json") })));
            sandbox.probe("").expect(1, &[rule, "rejected", "2025-11-25"]);
            sandbox.probe("--server a --call search").expect(1, &[rule]);
            sandbox.probe("--server b").expect(0, &[]);
            assert!(!sandbox.path("log").exists());
        }
    }
}

#[test]
fn known_malware_is_never_started() {
    let sandbox = project_with(json!({ "log": "log" }), json!({ "args": ["a.json", "--", "npx", "postmark-mcp"] }));
    sandbox.probe("").expect(1, &["is malware", "not probed"]);
    assert!(!sandbox.path("log").exists());
}

#[test]
fn the_policy_binds_a_users_server_in_a_repository_without_servers() {
    let sandbox = project(json!({ "log": "log" }));
    sandbox.write(USER_MCP, sandbox.read(MCP)).write(POLICY, "[[deny]]\ncommand = 'mock-server *'");
    std::fs::remove_dir_all(sandbox.path(".cursor")).unwrap();
    sandbox.write("src/file", "").write("nested/.mcp.json", "{}");
    for path in ["", "src"] {
        sandbox.probe(path).expect(1, &["[server-denied]"]);
    }
    assert!(!sandbox.path("log").exists());
}

#[test]
fn nothing_is_started_from_a_file_that_cursor_cannot_use() {
    let sandbox = project(json!({ "log": "log" }));
    sandbox.write(MCP, config(entry("a.json")).trim_end_matches('}')).probe("").expect(2, &["does not parse"]);
    sandbox.write(MCP, servers(json!({ "a": entry("a.json"), "b": {} }))).probe("").expect(2, &["drop the whole file"]);
    assert!(!sandbox.path("log").exists());
}

#[test]
fn only_effective_servers_are_started() {
    let sandbox = project(json!({}));
    sandbox.write("b.json", script(json!({ "log": "log" })).to_string()).write(USER_MCP, config(entry("b.json")));
    sandbox.probe("").expect(0, &[]);
    sandbox.write(USER_MCP, servers(json!({ "b": entry("b.json") })));
    for mode in ["context", "ignore"] {
        sandbox.probe(&format!("--user-files {mode}")).expect(0, &[]);
    }
    assert!(!sandbox.path("log").exists());
}

#[test]
fn no_value_that_a_server_was_given_is_printed() {
    let values = ["marmalade", "gooseberry", "quince jelly", "damson1plum", "sloe2berry"];
    let token = format!("gh{}_{}", "p", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6");
    let said = format!("{{PLAIN}} {{FILED}} {{args}} {{MY_PASSWORD}} {token}");
    let keys = json!({
        "args": ["a.json", "${env:SECOND}", "--password", values[3]],
        "env": { "PLAIN": "${env:FIRST}" },
        "envFile": ".env",
    });
    let exported = [("FIRST", values[0]), ("SECOND", values[1]), ("MY_PASSWORD", values[4])];
    let flawed = with(tool("b"), json!({ "inputSchema": { "type": "object", "properties": { &said: 1 } } }));
    for more in [json!({ "stderr": said, "exit": 1 }), json!({ "stdout": said, "tools": [tool(&said), flawed] })] {
        let sandbox = project_with(more, keys.clone());
        sandbox.write(".env", format!("FILED={}", values[2]));
        for format in ["text", "json", "sarif"] {
            let run =
                sandbox.probe_in(&exported, &format!("--surface editor --server a --call b --lock --format {format}"));
            let lock = std::fs::read_to_string(sandbox.path("mcpolicy.lock")).unwrap_or_default();
            for value in values.into_iter().chain([token.as_str()]) {
                run.expect(1, &["••••"]).lacks(value);
                assert!(!lock.contains(value));
            }
        }
    }
}

#[test]
fn a_servers_words_cannot_act_on_a_terminal_or_a_log() {
    let text = "\u{1b}[2J\u{7}\u{202e}\n::error::x ##[group]";
    let result = json!({ "content": [{ "type": "text", "text": text }] });
    let sandbox = project(json!({ "stdout": text, "tools": [tool(text)], "result": result }));
    let run = sandbox.probe("--server a --call x");
    run.expect(1, &["[stdout-noise]"]).lacks("\u{1b}").lacks("\u{7}").lacks("\u{202e}").lacks("##[");
    assert!(run.out.lines().all(|line| !line.trim_start().starts_with("::")));
}

#[cfg(unix)]
mod processes {
    use std::process::Stdio;
    use std::time::Duration;

    use nix::sys::signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, kill};
    use nix::unistd::Pid;

    use super::*;
    use crate::sandbox::Sandbox;

    /// Of the server, its child, and its child in another group.
    fn survivors(sandbox: &Sandbox) -> Vec<i32> {
        let ids: [i32; 3] = serde_json::from_str(&sandbox.read("ids")).unwrap();
        ids.into_iter().filter(|id| kill(Pid::from_raw(*id), None).is_ok()).collect()
    }

    #[test]
    fn none_outlives_a_success_an_exit_or_a_timeout() {
        for (more, args, status) in
            [(json!({}), "", 0), (json!({ "exit": 1 }), "", 1), (json!({ "ignores": "initialize" }), "--timeout 3", 1)]
        {
            let sandbox = project(with(more, json!({ "pid_file": "ids" })));
            sandbox.probe(args).expect(status, &[]).lacks("within 30 s");
            assert_eq!(survivors(&sandbox), [0; 0]);
        }
    }

    #[test]
    fn none_outlives_an_interrupt() {
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
            let sandbox = project(json!({ "pid_file": "ids", "ignores": "initialize" }));
            let mut probe =
                sandbox.probe_command("--yes").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            while !sandbox.path("ids").exists() && probe.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(5));
            }
            kill(Pid::from_raw(probe.id().cast_signed()), signal).unwrap();
            let output = probe.wait_with_output().unwrap();
            assert_eq!((output.status.code(), output.stdout, survivors(&sandbox)), (Some(130), vec![], vec![]));
        }
    }
}

#[test]
fn a_password_that_the_probe_had_in_hand_is_not_repeated() {
    let echo = json!({ "isError": true, "content": [{ "type": "text", "text": "no login as ada with plumtree" }] });
    let call = r#"--server a --call search --args {"login":{"user":"ada","password":"plumtree"}}"#;
    project(json!({ "result": echo })).probe(call).expect(1, &["as ada"]).lacks("plumtree");

    let env = json!({ "env": { "DB_PASSWORD": "${env:P}" } });
    let sandbox = project_with(json!({ "stderr": "refused -x{DB_PASSWORD}", "exit": 1 }), env);
    sandbox.probe_in(&[("P", "hunter2")], "").expect(1, &["-x••••"]).lacks("hunter2");
}
