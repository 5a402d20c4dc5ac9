//! `doctor` on Windows: PATHEXT, drive letters and `%APPDATA%`.

use super::*;

#[test]
fn a_command_needs_an_ending_that_pathext_lists() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("docs-server|--stdio")))]);
    sandbox.write("~/bin/docs-server", "#!/bin/sh\n").diagnose().has("launcher-not-found", &["is not on PATH"]);
    sandbox.install("~/bin/docs-server", "").diagnose().has_no_fault();
    Diagnosis::of(sandbox.doctor("").env("PATHEXT", ".EXE")).has("launcher-not-found", &[]);
}

#[test]
fn a_command_with_a_drive_letter_is_found_with_either_slash() {
    let sandbox = Sandbox::new();
    let path = dunce::canonicalize(sandbox.install("~/tools/docs-server", "").path("~/tools")).unwrap();
    let path = path.join("docs-server").display().to_string();
    for written in [path.replace('\\', "/"), path] {
        sandbox.write("~/.claude.json", config(command(&written)));
        assert_eq!(sandbox.diagnose().has_no_fault().column("launcher"), ["~/tools/docs-server.cmd"]);
    }
}

#[test]
fn the_editors_logs_are_where_appdata_says() {
    let sandbox = Sandbox::with(&[(USERS_MCP, &config(remote()))]);
    let failure = log(&[history::BEGIN, history::CLOSED]).replace('\n', "\r\n");
    sandbox.write("~/Moved/Cursor/logs/20261201T090000/mcp-server-user-a.log", failure).diagnose().has_no_fault();
    Diagnosis::of(sandbox.doctor("").env("APPDATA", sandbox.path("~/Moved"))).has("logged-failure", &["exited"]);
}
