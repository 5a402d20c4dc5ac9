//! `probe` over streamable HTTP and the legacy transport, on loopback.

use serde_json::{Value, json};

use super::mock::{Listening, script, tool, with};
use crate::sandbox::{MCP, Run, Sandbox, config};

/// Probes a mock at `path`, and returns the HTTP requests that it got as well.
fn probe(more: Value, path: &str, keys: Value, args: &str) -> (Run, Vec<Value>) {
    let sandbox = Sandbox::with(&[("a.json", &script(with(more, json!({ "log": "log" }))).to_string()), ("log", "")]);
    let remote = Listening::start(&sandbox, "a.json");
    sandbox.write(MCP, config(with(json!({ "url": format!("{}{path}", remote.origin) }), keys)));
    let run = sandbox.probe_in(&[("KEY", "marmalade")], args);
    (run, sandbox.received().into_iter().filter(|entry| entry["http"].is_string()).collect())
}

fn keyed() -> Value {
    json!({ "headers": { "X-Key": "${env:KEY}" }, "auth": { "CLIENT_ID": "id", "CLIENT_SECRET": "${env:KEY}" } })
}

fn route(status: u16, headers: Value, body: &str) -> Value {
    json!({ "routes": { "/a": [status, headers, body] } })
}

#[test]
fn lists_tools_over_every_kind_of_http() {
    for (more, path, keys, transport, protocol) in [
        (json!({}), "/mcp", json!({}), "http", "2025-11-25"),
        (json!({ "streams": true, "protocol": "2025-03-26" }), "/mcp", json!({}), "http", "2025-03-26"),
        (json!({ "hangs_up": true }), "/mcp", json!({}), "http", "2025-11-25"),
        (json!({ "protocol": "2026-07-28" }), "/mcp", json!({}), "http", "2026-07-28"),
        (route(307, json!({ "location": "/mcp" }), ""), "/a", json!({}), "http", "2025-11-25"),
        (json!({}), "/mcp", json!({ "type": "sse" }), "http", "2025-11-25"),
        (json!({ "protocol": "2024-11-05" }), "/sse", json!({}), "sse", "2024-11-05"),
        (json!({}), "/old", json!({}), "sse", "2025-11-25"),
    ] {
        let (run, _) = probe(with(more, json!({ "copies": 3, "page_size": 2 })), path, keys, "--format json");
        let row = &run.expect(0, &[]).json()["servers"][0];
        assert_eq!(
            json!([row["transport"], row["protocol"], row["tools"][2]["name"]]),
            json!([transport, protocol, "search_2"])
        );
    }
}

#[test]
fn sends_the_headers_but_not_the_oauth_settings_and_ends_the_session() {
    let (run, requests) = probe(json!({}), "/mcp", keyed(), "");
    run.expect(0, &["X-Key: ${env:KEY}"]);
    assert!(
        requests.iter().all(|it| it["headers"]["x-key"] == "marmalade" && it["headers"]["client_secret"].is_null())
    );
    let last = requests.last().unwrap();
    assert_eq!((&last["http"], &last["headers"]["mcp-session-id"]), (&json!("DELETE"), &json!("one")));
}

#[test]
fn a_modern_call_repeats_its_name_and_marked_arguments_in_headers() {
    let schema = json!({ "type": "object", "properties": { "zone": { "type": "string", "x-mcp-header": "Zone" } } });
    let more = json!({ "protocol": "2026-07-28", "tools": [with(tool("find"), json!({ "inputSchema": schema }))] });
    let (run, requests) = probe(more, "/mcp", json!({}), r#"--server a --call find --args {"zone":"north"}"#);
    run.expect(0, &["The call to `find` returned a result."]);
    let headers = &requests.last().unwrap()["headers"];
    assert_eq!(
        json!([headers["mcp-name"], headers["mcp-param-zone"], headers["mcp-session-id"]]),
        json!(["find", "north", null])
    );
}

#[test]
fn nothing_goes_to_another_origin() {
    let sandbox = Sandbox::with(&[("b.json", r#"{"log": "log"}"#), ("log", "")]);
    let other = Listening::start(&sandbox, "b.json");
    let elsewhere = format!("{}/mcp", other.origin);
    for (more, path) in
        [(route(307, json!({ "location": elsewhere }), ""), "/a"), (json!({ "endpoint": elsewhere }), "/sse")]
    {
        probe(more, path, keyed(), "").0.expect(1, &["points to another origin", &other.origin]);
    }
    let challenge = json!({ "www-authenticate": format!("Bearer resource_metadata=\"{elsewhere}\"") });
    probe(route(401, challenge, ""), "/a", keyed(), "").0.expect(1, &["HTTP 401, and offers OAuth"]);
    assert_eq!(sandbox.read("log"), "");
}

#[test]
fn a_refusal_says_whether_oauth_is_on_offer() {
    probe(route(403, json!({}), "Invalid Host header"), "/a", json!({}), "")
        .0
        .expect(1, &["[auth-required]", "HTTP 403, and offers no OAuth", "«Invalid Host header»"]);
    let path = "/.well-known/oauth-protected-resource/a";
    let routes = json!({ "/a": [401, {}, ""], path: [200, {}, r#"{"authorization_servers": []}"#] });
    let (run, requests) = probe(json!({ "routes": routes }), "/a", keyed(), "");
    run.expect(1, &["and offers OAuth", "did not accept the entry's headers"]);
    assert!(requests[1]["path"] == path && requests[1]["headers"]["x-key"].is_null());
}

#[test]
fn says_why_an_address_is_no_server() {
    for (more, part) in [
        (json!({}), "answered HTTP 404"),
        (route(500, json!({}), "no access for {key}"), "HTTP 500: no access for ••••"),
        (route(200, json!({ "content-type": "text/html" }), "<p>"), "with text/html"),
        (route(200, json!({ "content-type": "application/json" }), "{}"), "sent something that is not JSON-RPC"),
        (route(200, json!({ "content-type": "text/event-stream" }), ""), "closed the connection"),
        (route(307, json!({ "location": "/a" }), ""), "redirects in a circle"),
        (route(301, json!({ "location": "/b" }), ""), "moved to /b"),
    ] {
        probe(more, "/a", keyed(), "").0.expect(1, &["[server-unreachable]", part]).lacks("marmalade");
    }
    for path in ["/mcp", "/sse"] {
        probe(json!({ "ignores": "tools/list" }), path, json!({}), "--timeout 0.3").0.expect(1, &["did not answer"]);
    }
    probe(json!({}), "/mcp", json!({ "headers": { "A": "1\n2" } }), "").0.expect(1, &["the header `A`"]);
    probe(json!({}), "", json!({ "url": "${env:ABSENT}" }), "").0.expect(1, &["not an HTTP address", "ABSENT"]);
}
