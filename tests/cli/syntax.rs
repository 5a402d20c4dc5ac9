//! Files as people really save and type them.

use serde_json::json;

use crate::sandbox::{MCP, POLICY, Sandbox};

#[test]
fn a_syntax_error_names_its_cause_and_other_files_are_still_checked() {
    for (text, cause) in [
        (r#"{ "a": “b” }"#, "curly quotes"),
        (r#"{ "a": 1 "b": 2 }"#, "a comma is missing"),
        (r#"{ "a": "C:\Users" }"#, "unescaped backslash"),
        ("{ \"a\": \"b,\n\"c\": 1 }", "not closed"),
        ("{ 'a': 1 }", "single quotes"),
        ("{ a: 1 }", "not in quotes"),
        ("```json\n{}\n```", "code fence"),
        ("{\u{a0}}", "U+00A0"),
        (r#"{ "a": { }"#, "never closed"),
        ("{} {}", "more text follows"),
        ("{\n<<<<<<< HEAD\n}", "merge conflict"),
    ] {
        let sandbox =
            Sandbox::with(&[(MCP, text), ("b/.cursor/mcp.json", r#"{ "servers": { "a": { "url": "x" } } }"#)]);
        sandbox.run("check").expect(1, &["invalid-syntax", cause, "missing-servers-key"]);
    }
}

#[test]
fn layout_changes_neither_the_findings_nor_their_columns() {
    let text =
        "{\"mcpServers\": {\n\"é😀\": {\"command\": \"acme\", \"args\": [\"\\u00e9\", \"--config=./a\\\\b\"]}\n}}\n";
    for (variant, shift) in [
        (text.to_owned(), 0),
        (text.replace('\n', "\r\n"), 0),
        (format!("\u{feff}{text}"), 0),
        (text.replace("\n\"é", "\n\t\"é"), 1),
        (text.replace("\n}}", " // why\n}}"), 0),
    ] {
        let finding = Sandbox::with(&[(MCP, &variant)]).finding("missing-path");
        assert_eq!(finding["start"], json!({ "line": 2, "column": 56 + shift }), "{variant}");
        assert_eq!(finding["end"], json!({ "line": 2, "column": 62 + shift }), "{variant}");
    }
}

#[test]
fn the_policy_sees_what_cursor_recovers_from_a_broken_file() {
    for text in [
        r#"{"mcpServers": {"x": {"command": "ok"} "a": {"command": "other"}}}"#,
        "# note\n{\"mcpServers\": {\"a\": {\"command\": \"other\"",
        r#"{"mcpServers": {"a": {"args": ["C:\x"], "command": "other"}}}"#,
    ] {
        let sandbox = Sandbox::with(&[(MCP, text), (POLICY, "[[allow]]\ncommand = 'ok'")]);
        assert_eq!(sandbox.finding("server-not-allowed")["server"], "a", "{text}");
    }
}

#[test]
fn other_encodings_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write(MCP, b"{\"caf\xe9\": 1}").run("check").expect(1, &["not UTF-8"]);
    assert_eq!(sandbox.write(MCP, b"{\0}\0").failing(""), ["file-encoding"]);
}

#[test]
fn a_policy_reads_the_same_however_it_was_saved() {
    let text = "# ours\n[[allow]]\ncommand = \"\"\"\nok \\\n  now\"\"\"\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), text.replace('\n', "\r\n").into_bytes(), format!("\u{feff}{text}").into_bytes(), utf16] {
        let sandbox =
            Sandbox::with(&[(MCP, r#"{"mcpServers": {"a": {"command": "ok now"}, "b": {"command": "no"}}}"#)]);
        assert_eq!(sandbox.write(POLICY, bytes).finding("server-not-allowed")["server"], "b");
    }
}
