//! Answers that the official client rejects. `.ci/probe` compares many more with the client itself.

use serde_json::{Value, json};

use super::mock::{project, tool, with};

#[track_caller]
fn assert_error(script: Value, rule: &str, words: &str) {
    let report = project(script).probe("--format json").json();
    let finding = &report["findings"][0];
    let is_expected = finding["rule"] == rule && finding["severity"] == "error";
    assert!(is_expected && finding["message"].as_str().unwrap().contains(words), "{words}: {report:#}");
}

#[test]
fn an_invalid_handshake_fails() {
    let bare = json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} } });
    let sound = with(bare.clone(), json!({ "serverInfo": { "name": "a", "version": "1" } }));
    let altered = |change| json!({ "result": with(sound.clone(), change) });
    for (answer, words) in [
        (json!({ "result": bare }), "`serverInfo` must be an object"),
        (altered(json!({ "serverInfo": { "name": "a" } })), "`serverInfo.version` must be a string"),
        (altered(json!({ "capabilities": { "tools": true } })), "`capabilities.tools` must be an object"),
        (altered(json!({ "instructions": null })), "`instructions` must be a string"),
        (json!({ "result": sound, "error": null }), "`error` must not stand beside `result`"),
    ] {
        assert_error(json!({ "answers": { "initialize": answer } }), "server-unreachable", words);
    }
}

#[test]
fn an_invalid_tool_list_fails() {
    let page = json!({ "result": { "tools": [tool("a")], "nextCursor": null } });
    assert_error(json!({ "answers": { "tools/list": page } }), "server-unreachable", "`nextCursor` must be a string");
    let schema = |parameter| json!({ "type": "object", "properties": { "a": parameter } });
    for (change, path) in [
        (json!({ "icons": "a.png" }), "`icons`"),
        (json!({ "execution": { "taskSupport": "yes" } }), "`execution.taskSupport`"),
        (json!({ "_meta": null }), "`_meta`"),
        (json!({ "annotations": { "title": null } }), "`annotations.title`"),
        (json!({ "inputSchema": schema(json!(true)) }), "`inputSchema.properties.a`"),
        (json!({ "inputSchema": schema(json!("string")) }), "`inputSchema.properties.a`"),
        (json!({ "outputSchema": schema(json!({ "$ref": "#/$defs/a" })) }), "`outputSchema.properties.a.$ref`"),
        (json!({ "outputSchema": schema(json!({ "pattern": "(?P<a>b)" })) }), "`outputSchema.properties.a.pattern`"),
    ] {
        assert_error(json!({ "tools": [with(tool("a"), change)] }), "invalid-tool-schema", path);
    }
}

#[test]
fn a_schema_that_refers_to_itself_passes() {
    let schema = json!({ "type": "object", "properties": { "children": { "items": { "$ref": "#" } } } });
    project(json!({ "tools": [with(tool("a"), json!({ "outputSchema": schema }))] })).probe("").expect(0, &[]);
}
