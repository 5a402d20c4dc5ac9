//! `probe` on Windows: `.cmd` launchers, and ending a tree of processes.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::mock::{MOCK, project_with, with};
use super::surroundings;
use crate::sandbox::Sandbox;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// A project whose server starts as `npx` does: through a `.cmd` file that lies beside a shell script of its name.
fn launched(script: Value, folder: &str, keys: Value) -> Sandbox {
    let sandbox = project_with(script, keys);
    sandbox.write(&format!("{folder}launch.cmd"), format!("@\"{}\" %*\r\n", MOCK.display()));
    sandbox.write(&format!("{folder}launch"), "#!/bin/sh\n");
    sandbox
}

fn eventually(mut is_so: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_so() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

/// The server and its children each hold the file of ids open, so nobody can have it alone while one of them lives.
fn all_have_ended(sandbox: &Sandbox) -> bool {
    File::options().read(true).share_mode(0).open(sandbox.path("ids")).is_ok()
}

#[test]
fn a_cmd_launcher_is_found_on_path_and_gets_its_arguments() {
    let args = json!(["a.json", "two words", r"C:\data\x", "https://a.example/?b=1"]);
    let keys = json!({ "command": "launch", "args": args, "env": { "Path": "${env:TOOLS}" } });
    let sandbox = launched(json!({}), "~/my tools/", keys);
    let seen = surroundings(&sandbox, &[("TOOLS", sandbox.path("~/my tools").to_str().unwrap())], "cli");
    assert_eq!(seen["args"], json!(args.as_array().unwrap()[1..]));
}

#[test]
fn a_cmd_launcher_is_found_by_its_path_or_in_the_working_directory() {
    for (folder, command) in [("tools/", "tools/launch"), ("tools/", "./tools/launch.cmd"), ("", "launch")] {
        launched(json!({}), folder, json!({ "command": command })).probe("").expect(0, &["2025-11-25"]);
    }
}

#[test]
fn a_cmd_launcher_passes_on_its_servers_failure() {
    let sandbox = launched(json!({ "stderr": "no index\r", "exit": 3 }), "", json!({ "command": "./launch" }));
    sandbox.probe("").expect(1, &["exited with status 3", "no index"]).lacks("\r").lacks("\\r");
}

#[test]
fn no_process_outlives_a_success_or_an_exit() {
    for (more, status) in [(json!({}), 0), (json!({ "exit": 1 }), 1)] {
        let sandbox = launched(with(more, json!({ "pid_file": "ids" })), "", json!({ "command": "./launch" }));
        sandbox.probe("").expect(status, &[]);
        assert!(eventually(|| all_have_ended(&sandbox)));
    }
}

#[test]
fn no_process_outlives_a_timeout() {
    let sandbox = launched(json!({ "pid_file": "ids", "ignores": "initialize" }), "", json!({ "command": "./launch" }));
    let mut probe =
        sandbox.probe_command("--yes --timeout 10").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| sandbox.path("ids").exists()) && !all_have_ended(&sandbox));
    assert_eq!(probe.wait().unwrap().code(), Some(1));
    assert!(eventually(|| all_have_ended(&sandbox)));
}
