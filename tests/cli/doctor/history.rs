//! The editor's logs and tool cache, and the servers that only they or a plugin show.

use std::time::{Duration, SystemTime};

use super::*;

pub const BEGIN: &str = "info connecting stdio for \"a\" (user-a)";
pub const CONNECTED: &str = "info Successfully connected to stdio server";
pub const FOUND: &str = "info Found 12 tools, 0 prompts, and 0 resources";
pub const CLOSED: &str = "warning Connection failed: MCP error -32000: Connection closed";
const UP: &str =
    "info [V2 FSM] connection:connect_success: conn=connecting,auth=unknown -> conn=connected,auth=unknown";
const LOST: &str = "info [V2 FSM] connection:transport_error: conn=connected,auth=unknown -> conn=failed,auth=unknown";
const NOTHING: &str = "info Found 0 tools, 0 prompts, and 0 resources";

fn with_users_server() -> Sandbox {
    Sandbox::with(&[(USERS_MCP, &config(remote()))])
}

fn after(lines: &[&str]) -> Diagnosis {
    with_users_server().write(&format!("{LAUNCH}/mcp-server-user-a.log"), log(lines)).diagnose()
}

fn age(sandbox: &Sandbox, name: &str) {
    let file = fs::File::options().write(true).open(sandbox.path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
}

#[test]
fn a_failure_has_its_time_its_words_and_its_cure() {
    let cause =
        " Error [ERR_MODULE_NOT_FOUND]: Cannot find module '/cache/_npx/9f3a61c07be2d458/node_modules/zod/index.js'";
    after(&[BEGIN, "error node:internal/modules/esm/resolve:275", cause, "     at finalize (node:1:1)", CLOSED])
        .has("logged-failure", &["2026-12-01 09:00:04", "zod/index.js", "Delete the folder `_npx`"]);
    after(&[BEGIN, "warning [McpProcess stderr] the index is corrupt", CLOSED, "error No server info found"])
        .has("logged-failure", &["«the index is corrupt | Connection failed", "exited before it answered"]);
}

#[test]
fn only_the_final_state_counts() {
    let chatter =
        ["error Error: Cannot find module 'optional'", "warning [McpProcess stderr] Connection failed: redis"];
    let conflict = "error Client error: Failed to open SSE stream: Conflict";
    for healthy in [
        &[BEGIN, chatter[0], CONNECTED, chatter[1], conflict][..],
        &[BEGIN, CLOSED, BEGIN, CONNECTED, FOUND],
        &[BEGIN, UP, "error Connection failed: redis, retrying"],
    ] {
        assert_eq!(after(healthy).has_no_fault().column("state"), ["works"]);
    }
    assert_eq!(after(&[BEGIN, CLOSED, BEGIN]).has_no_fault().column("state"), ["unknown"]);
    let noise = "error Client error: Unexpected token 'S', \"Starting\" is not valid JSON";
    after(&[BEGIN, UP, noise, LOST]).has("logged-failure", &["standard output"]);
    after(&[BEGIN, CONNECTED, "error Error listing tools: [", "   \"inputSchema\""])
        .has("logged-failure", &["refused"]);
    after(&[BEGIN, CONNECTED, NOTHING]).has("logged-failure", &["found no tools"]);
    after(&[BEGIN, "error Successfully connected to the database server", CLOSED, NOTHING])
        .has("logged-failure", &["exited"]);
    after(&[BEGIN, chatter[0], CLOSED, BEGIN, "error KeyError: 'DOCS_KEY'", CLOSED])
        .has("logged-failure", &["DOCS_KEY"]);
}

#[test]
fn each_layout_is_read_on_each_system() {
    let old =
        ["info Starting new stdio process with command: uvx docs", "error Client error for command spawn uvx ENOENT"];
    let shared = ["error user-a: Client error for command spawn uvx ENOENT", "info user-b: Found 2 tools"];
    let folders = ["~/.config/Cursor", "~/Library/Application Support/Cursor", "~/AppData/Roaming/Cursor"];
    let files = [
        ("window1/exthost/anysphere.cursor-mcp/MCP user-a.workspaceId-3f.log", &old),
        ("window2_wb0/exthost/anysphere.cursor-mcp/MCP user-a.log", &old),
        ("window1/exthost/anysphere.cursor-retrieval/MCP Logs.log", &shared),
    ];
    for (folder, (file, lines)) in folders.into_iter().zip(files) {
        let sandbox = with_users_server();
        sandbox.write(&format!("{folder}/logs/20261201T090000/{file}"), log(lines).replace('\n', "\r\n"));
        sandbox.diagnose().has("logged-failure", &["spawn uvx ENOENT", "PATH"]);
    }
    let sandbox = with_users_server();
    sandbox.write("~/roaming/Cursor/logs/1/mcp-server-user-a.log", log(&[BEGIN, CLOSED]));
    let result = [BEGIN, BEGIN, "info CreateClient completed, connected: false, statusType: needsAuth"];
    sandbox.write("~/roaming/Cursor/logs/1/window1/mcp-server-user-a.workbench.log", log(&result));
    Diagnosis::of(sandbox.doctor("").env("APPDATA", sandbox.path("~/roaming"))).has("logged-failure", &["Sign in"]);
}

#[test]
fn the_log_that_was_written_last_counts_and_only_this_servers() {
    let sandbox = Sandbox::with(&[(USERS_MCP, &servers(json!({ "a": remote(), "a.b": remote() })))]);
    let (early, late) =
        (format!("{LAUNCH}/mcp-server-user-a.log"), "~/.config/Cursor/logs/20261202T090000/mcp-server-user-a.log");
    sandbox.write(late, log(&[BEGIN, CLOSED])).write(&early, log(&[BEGIN, CONNECTED]));
    age(&sandbox, late);
    sandbox.write(&format!("{LAUNCH}/mcp-server-project-0-other-a.log"), log(&[BEGIN, CLOSED]));
    sandbox.write(&format!("{LAUNCH}/window1/exthost/anysphere.cursor-mcp/MCP user-a.b.log"), log(&[BEGIN, CLOSED]));
    assert_eq!(sandbox.diagnose().has("logged-failure", &[]).faults()[0]["server"], "a.b");
}

#[test]
fn an_attempt_before_the_last_edit_proves_less() {
    let (sandbox, file) = (with_users_server(), format!("{LAUNCH}/mcp-server-user-a.log"));
    age(sandbox.write(&file, log(&[BEGIN, CLOSED])), &file);
    assert_eq!(sandbox.diagnose().has("logged-failure", &["has changed since"]).faults()[0]["severity"], "warning");
    age(sandbox.write(&file, log(&[BEGIN, CONNECTED])), &file);
    assert_eq!(sandbox.diagnose().column("state"), ["unknown"]);
}

#[test]
fn only_the_end_of_a_large_log_is_read() {
    let (sandbox, file) = (with_users_server(), format!("{LAUNCH}/mcp-server-user-a.log"));
    let filler = log(&["info é é é é é é é é é é é é é é é é é é é é é é é é"]).repeat(10_000);
    sandbox.write(&file, filler.clone() + &log(&[BEGIN, CLOSED])).diagnose().has("logged-failure", &[]);
    let diagnosis = sandbox.write(&file, log(&[BEGIN, CLOSED]) + &filler).diagnose();
    assert_eq!(diagnosis.has_no_fault().notices("no line that mcpolicy knows").column("state"), ["unknown"]);
}

#[test]
fn logs_in_an_unknown_layout_are_a_notice() {
    let sandbox = with_users_server();
    sandbox
        .write(&format!("{LAUNCH}/mcp/user-a.jsonl"), "{}")
        .diagnose()
        .has_no_fault()
        .notices("no MCP log in a layout");
    sandbox.write(&format!("{LAUNCH}/mcp-server-user-a.log"), "{\"error\": \"spawn x ENOENT\"}\n");
    assert_eq!(sandbox.diagnose().has_no_fault().notices("no line that").column("state"), ["unknown"]);
}

#[test]
fn the_cache_is_compared_with_the_lock() {
    let tool = |name: &str| json!({ "name": name, "description": "Does it.", "inputSchema": { "type": "object" } });
    let sandbox =
        Sandbox::with(&[("~/docs.json", &json!({ "tools": [tool("docs.search"), tool("fetch")] }).to_string())]);
    let server = Path::new(env!("CARGO_BIN_EXE_mcpolicy")).with_file_name("examples");
    sandbox.write(MCP, servers(json!({ "my docs": command("mock-server|${env:HOME}/docs.json") })));
    Run::of(sandbox.mcpolicy("probe --yes --lock").env("PATH", &server)).expect(0, &["records 1 server"]);
    let cache = |folder: &str, file: &str, name: &str| {
        sandbox.write(&sandbox.state(&format!("mcps/{folder}/tools/{file}.json")), tool(name).to_string());
        Diagnosis::of(sandbox.doctor("").env("PATH", &server))
    };
    let own = "project-0-project-my_docs";
    cache(own, "mcp_auth", "mcp_auth");
    cache(&format!("{own}~prev"), "fetch", "fetch").has("stale-tool-cache", &["has no tools"]);
    cache(own, "docs_search", "docs.search").has("stale-tool-cache", &["lacks `fetch`", "Quit Cursor"]);
    cache(own, "fetch", "fetch").has_no_fault();
    cache(own, "old", "old").has("stale-tool-cache", &["has `old`"]);
}

#[test]
fn a_cache_without_tools_may_say_why() {
    let sandbox = with_users_server();
    let with = |file: &str, text: &str| sandbox.write(&sandbox.state(&format!("mcps/user-a/{file}")), text).diagnose();
    with("index.db", "").has_no_fault().notices("does not know");
    with("SERVER_METADATA.json", "{}").has("stale-tool-cache", &["no tools"]);
    with("prompts/review.json", "{}").has_no_fault();
    with("STATUS.md", "The MCP server needs authentication.").has("stale-tool-cache", &["Sign in"]);
    sandbox.write(&format!("{LAUNCH}/mcp-server-user-a.log"), log(&[BEGIN, CLOSED]));
    with("STATUS.md", "The MCP server errored.").has("logged-failure", &[]);
}

#[test]
fn the_servers_of_plugins_and_extensions_are_listed_and_judged() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.cursor/plugins/local/notes/.mcp.json", json!({ "pad": remote() }).to_string());
    sandbox.write(&format!("{LAUNCH}/mcp-server-plugin-notes-pad.log"), log(&[BEGIN, CONNECTED]));
    for (plugin, marker) in [("wiki", ".cache-complete"), ("half", "other")] {
        let folder = format!("~/.cursor/plugins/cache/public/{plugin}/1.0");
        sandbox.write(&format!("{folder}/mcp.json"), config(remote())).write(&format!("{folder}/{marker}"), "");
    }
    sandbox.write(&format!("{LAUNCH}/mcp-server-plugin-wiki-a.log"), log(&[BEGIN, CLOSED]));
    sandbox.write(&format!("{LAUNCH}/mcp-server-user-acme.git-extension-Git.log"), log(&[BEGIN, CONNECTED]));
    sandbox.write(&format!("{LAUNCH}/mcp-server-user-removed.log"), log(&[BEGIN, CLOSED]));
    let diagnosis = sandbox.diagnose();
    assert_eq!(diagnosis.has("logged-failure", &[]).column("name"), ["a", "pad", "user-acme.git-extension-Git"]);
    assert_eq!(diagnosis.column("origin"), ["the cached plugin `wiki`", "-", "an extension"]);
    assert_eq!(diagnosis.column("state"), ["fails", "works", "works"]);
}
