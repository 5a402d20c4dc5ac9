//! Hover and completion.

use mcpolicy::clients::{FileKind, FileRole};
use mcpolicy::policy::SECTIONS;
use mcpolicy::syntax::Format;
use serde_json::{Value, json};

use super::editor::{Editor, edited};
use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, command, config};

fn hover(editor: &mut Editor, name: &str, marked: &str) -> String {
    editor.ask("hover", name, marked)["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

fn labels(editor: &mut Editor, name: &str, marked: &str) -> Vec<String> {
    let items = editor.ask("completion", name, marked);
    items.as_array().into_iter().flatten().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

/// The text once the item with this label is taken.
fn completed(editor: &mut Editor, name: &str, marked: &str, label: &str) -> String {
    let items = editor.ask("completion", name, marked);
    let item = items.as_array().unwrap().iter().find(|item| item["label"] == label);
    let edit: &Value = &item.unwrap_or_else(|| panic!("no {label} in {items}"))["textEdit"];
    edited(&marked.replacen('|', "", 1), std::slice::from_ref(edit))
}

fn entry(inside: &str) -> String {
    format!(r#"{{"mcpServers": {{"a": {{{inside}}}}}}}"#)
}

#[test]
fn hover_on_a_server_gives_its_verdicts_its_string_and_its_entry() {
    let policy =
        "[[allow]]\ncommand = 'other'\n[[allow]]\ncommand = 'acme *'\nreason = 'see ![a](http://x.test/a.png)'";
    let sandbox = Sandbox::with(&[(POLICY, policy)]);
    let mut editor = Editor::start(&sandbox);
    let text = config(command("acme|${workspaceFolder}")).replace("\"a\"", "\"|a\"");
    let shown = hover(&mut editor, MCP, &text);
    for part in [
        "Cursor's editor: **loads**",
        "Cursor's CLI: **at risk**",
        "Cursor's cloud agents: **loads**",
        "compared with `acme ${workspaceFolder}`",
        "Admitted by `acme *` (`mcpolicy.toml`, line 4): see `![a](http://x.test/a.png)`",
    ] {
        assert!(shown.contains(part), "no {part} in {shown}");
    }
    let refused = hover(&mut editor, ".codex/config.toml", "[mcp_servers.|a]\ncommand = 'third'");
    assert!(refused.contains("Codex: **blocked**") && refused.contains("No entry"), "{refused}");
}

#[test]
fn hover_on_a_key_says_what_this_client_does_with_it() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    let text = entry(r#""command": "x", "env|File": ".env""#);
    assert!(hover(&mut editor, MCP, &text).contains("no effect in Cursor's CLI"));
    assert!(hover(&mut editor, ".mcp.json", &text).contains("Claude Code does not know this key"));
    assert!(hover(&mut editor, PERMISSIONS, r#"{"mcp|Allowlist": []}"#).contains("without asking"));
    assert!(hover(&mut editor, POLICY, "[[allow]]\nexp|ires = 2030-01-01").contains("last day"));
    assert!(hover(&mut editor, POLICY, "[rules]\nrelative|-path = 'off'").starts_with("# relative-path"));
    assert_eq!(hover(&mut editor, "package.json", &text), "");
}

#[test]
fn every_client_completes_its_own_keys() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    for kind in FileKind::all().filter(|kind| kind.configures_client() && kind.spec.is_modelled) {
        let (Some(name), FileRole::Servers(key)) = (kind.spec.project, kind.spec.role) else { continue };
        let text = match kind.spec.format {
            Format::Json => format!(r#"{{"{key}": {{"a": {{"|"#),
            Format::Toml => format!("[{key}.a]\n|"),
        };
        let mut offered = labels(&mut editor, name, &text);
        let mut known: Vec<_> = kind.client.schema.keys().collect();
        offered.sort();
        known.sort_unstable();
        known.dedup();
        assert_eq!(offered, known, "{name}");
    }
}

#[test]
fn a_completion_fits_the_text_around_it() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    for (before, label, after) in [
        (r#""ar|""#, "args", r#""args": [$0]"#),
        (r#""ar|"#, "args", r#""args": [$0]"#),
        (r#""ar|": []"#, "args", r#""args": []"#),
        (r#""auth": {|}"#, "CLIENT_ID", r#""auth": {"CLIENT_ID": "$0"}"#),
        (r#""type": "|""#, "sse", r#""type": "sse""#),
        (r#""args": ["-x=${w|}"]"#, "${workspaceFolder}", r#""args": ["-x=${workspaceFolder}"]"#),
        (r#""url": "$|""#, "${env:NAME}", r#""url": "\${env:$0\}""#),
    ] {
        assert_eq!(completed(&mut editor, MCP, &entry(before), label), entry(after));
    }
    assert!(!labels(&mut editor, MCP, &entry(r#""|", "url": "x""#)).contains(&"url".to_owned()));
    assert_eq!(labels(&mut editor, ".mcp.json", &entry(r#""url": "$|""#)), ["${NAME}"]);
    assert_eq!(
        completed(&mut editor, ".mcp.json", &entry(r#""alwaysLoad": |"#), "true"),
        entry(r#""alwaysLoad": true"#)
    );
    assert!(
        labels(&mut editor, ".codex/config.toml", "[mcp_servers.a.tools.b]\napproval_mode = |")
            .contains(&"prompt".to_owned())
    );
    assert_eq!(labels(&mut editor, ".vscode/mcp.json", "{|}")[0], "servers");
}

#[test]
fn the_policy_completes_sections_keys_rules_and_levels() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    for (section, keys) in SECTIONS.into_iter().filter(|(_, keys)| !keys.is_empty()) {
        let offered = labels(&mut editor, POLICY, &format!("[{section}]\n|"));
        assert!(keys.iter().all(|key| offered.contains(&key.to_string())), "{section}: {offered:?}");
    }
    for (before, label, after) in [
        ("al|", "allow", "[[allow]]"),
        ("[[ex|]]", "exceptions", "[[exceptions]]"),
        ("[rules]\nrel|", "relative-path", "[rules]\nrelative-path = \"$0\""),
        ("[rules]\nrelative-path = |", "off", "[rules]\nrelative-path = \"off\""),
        ("[[exceptions]]\nrule = '|'", "placeholder", "[[exceptions]]\nrule = \"placeholder\""),
        ("[targets]\nsurfaces = [|]", "cli", "[targets]\nsurfaces = [\"cli\"]"),
    ] {
        assert_eq!(completed(&mut editor, POLICY, before, label), after);
    }
}

#[test]
fn approvals_complete_from_the_servers_and_the_lock() {
    let script =
        json!({ "tools": [{ "name": "echo", "description": "Repeats.", "inputSchema": { "type": "object" } }] });
    let sandbox = Sandbox::with(&[(MCP, &config(command("mock-server|a.json"))), ("a.json", &script.to_string())]);
    sandbox.probe("--lock").expect(0, &[]);
    sandbox.write(".mcp.json", config(command("acme")).replace("\"a\"", "\"b\""));
    let mut editor = Editor::start(&sandbox);
    assert_eq!(labels(&mut editor, PERMISSIONS, r#"{"mcpAllowlist": ["|"]}"#), ["a:echo", "a:*"]);
    assert_eq!(labels(&mut editor, ".cursor/cli.json", r#"{"permissions": {"deny": [|"#), ["Mcp(a:echo)", "Mcp(a:*)"]);
    assert_eq!(labels(&mut editor, ".claude/settings.json", r#"{"permissions": {"allow": [|"#), ["mcp__b__*"]);
    assert_eq!(labels(&mut editor, POLICY, "[approvals]\ndeny = [|"), ["a:echo", "a:*", "b:*"]);
    assert_eq!(labels(&mut editor, PERMISSIONS, r#"{"terminalAllowlist": ["|"]}"#), [""; 0]);
}
