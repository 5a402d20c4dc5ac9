//! It opens no token store, shows no secret, starts nothing and writes nothing.

use super::history::{BEGIN, CLOSED};
use super::*;

/// Reading a file moves its time of access, where that is older than its last change.
#[cfg(unix)]
#[test]
fn no_token_store_is_opened() {
    use std::time::{Duration, UNIX_EPOCH};

    let sandbox = Sandbox::new();
    let long_ago = UNIX_EPOCH + Duration::from_secs(1_000_000);
    let beside_approvals = ["mcp-auth.json", "mcp-inline-auth.json", "mcp-auth.json.bak", ".mcp-auth.json.tmp"];
    let elsewhere = [
        "~/.cursor/auth.json",
        "~/.cursor/auth.json.old.json",
        "~/.cursor/sdk/auth.json",
        "~/.config/cursor/auth.json",
        "~/AppData/Roaming/Cursor/auth.json",
        "~/.config/agent-serve/state.json",
        "~/.cursor-agents-1/state.json",
        "~/.config/Cursor/molten/state.json",
        "~/.config/Cursor/User/globalStorage/state.vscdb",
        "~/.copilot/config.json",
        "~/.codex/auth.json",
    ];
    let stores: Vec<_> =
        beside_approvals.map(|it| sandbox.state(it)).into_iter().chain(elsewhere.map(String::from)).collect();
    let approvals = sandbox.state("mcp-approvals.json");
    for name in stores.iter().chain([&approvals]) {
        let file = fs::File::options().write(true).open(sandbox.write(name, "[]").path(name)).unwrap();
        file.set_times(fs::FileTimes::new().set_accessed(long_ago)).unwrap();
    }
    // Neither an entry nor a link leads to one.
    let store = sandbox.path("~/.cursor/auth.json");
    sandbox.write(MCP, config(json!({ "command": "docs-server", "envFile": store })));
    sandbox.write(".github/mcp.json", config(remote())).write(&format!("{LAUNCH}/main.log"), "");
    for link in [".env", &sandbox.state("mcp-disabled.json"), &format!("{LAUNCH}/mcp-server-project-0-project-a.log")] {
        std::os::unix::fs::symlink(&store, sandbox.path(link)).unwrap();
    }
    Run::of(&mut sandbox.doctor("--format json")).expect(2, &["never opens"]);
    fs::remove_file(sandbox.path(&sandbox.state("mcp-disabled.json"))).unwrap();
    sandbox.diagnose();
    Run::of(&mut sandbox.doctor(sandbox.path("~/").to_str().unwrap()));

    let was_read = |name: &String| sandbox.path(name).metadata().unwrap().accessed().unwrap() != long_ago;
    assert_eq!(stores.iter().filter(|name| was_read(name)).collect::<Vec<_>>(), [""; 0]);
    assert!(was_read(&approvals), "this file system keeps no times of access, so the test shows nothing");
}

#[test]
fn the_output_can_be_pasted_into_a_bug_report() {
    let secrets = ["entry", "exported", "dotenv", "neighbour"].map(|it| format!("{}-{it}-71c9", "quince"));
    let shaped = format!("{}_{}", "ghp", "R7x2".repeat(9));
    let entry = |token: &str| json!({ "url": URL, "headers": { "Authorization": format!("Bearer {token}") } });
    let sandbox = Sandbox::with(&[(USERS_MCP, &servers(json!({ "a": entry(&secrets[0]), "b": entry(&secrets[3]) })))]);
    let home = dunce::canonicalize(sandbox.path("~/")).unwrap();
    sandbox.write(".env", format!("DOCS_PASSWORD={}\n", secrets[2]));
    let said = format!("error refused {} {shaped} in {}", secrets.join(" "), home.join("app").display());
    let unruly = "error ::error::\u{1b}[2Jcleared ##[group]";
    sandbox.write(&format!("{LAUNCH}/mcp-server-user-a.log"), log(&[BEGIN, &said, unruly, CLOSED]));
    for format in ["text", "concise", "json", "github", "sarif", "gitlab", "markdown"] {
        let run = Run::of(sandbox.doctor(&format!("--format {format}")).env("OTHER_TOKEN", &secrets[1]));
        run.expect(1, &["logged-failure"]).lacks("quince").lacks("R7x2").lacks(home.to_str().unwrap());
        run.lacks("\u{1b}").lacks("##[");
    }
    Run::of(sandbox.doctor("").env("OTHER_TOKEN", &secrets[1])).expect(1, &["│ refused", "•••• in ~"]);
}

#[test]
fn it_starts_nothing_and_writes_nothing() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("docs-server|--stdio"))), ("~/.cursor/cli-config.json", "{}")]);
    for program in ["docs-server", "agent", "cursor", "git"] {
        sandbox.install(&format!("~/bin/{program}"), "#!/bin/sh\necho > started\n");
    }
    let everything = || {
        let files = ["", "~/"].into_iter().flat_map(|folder| files_in(&sandbox.path(folder)));
        files.map(|file| (fs::read(&file).unwrap(), file)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = everything();
    sandbox.diagnose().has("not-approved", &[]);
    assert_eq!(everything(), before);
}
