use mcpolicy::lint::RULES;
use serde_json::{Value, json};

use super::editor::Editor;
use crate::pages::example;
use crate::sandbox::{MCP, POLICY, Sandbox, config};

fn on_save() -> Value {
    json!({ "only": ["source.fixAll"], "triggerKind": 2 })
}

fn asked_for() -> Value {
    json!({ "only": ["quickfix"], "triggerKind": 1 })
}

/// It has a safe fix, for the variable, and an unsafe one, for the key.
fn fixable() -> String {
    config(json!({ "command": "acme", "arguments": ["é😀"], "env": { "REGION": "${REGION}" } }))
}

#[test]
fn fixing_on_save_writes_what_check_fix_does() {
    let mut fixed = 0;
    for rule in RULES.iter().filter(|rule| rule.is_static()) {
        let sandbox = example(rule, "Bad");
        let Some(finding) = sandbox.findings("").into_iter().find(|it| it["fix"] == "safe") else { continue };
        let name = finding["path"].as_str().unwrap();
        let mut editor = Editor::start(&sandbox);
        editor.type_in(name, &sandbox.read(name));
        let actions = editor.actions(name, on_save());
        sandbox.run("check --fix");
        assert_eq!(actions.into_iter().map(|(_, text)| text).collect::<Vec<_>>(), [sandbox.read(name)], "{}", rule.id);
        fixed += 1;
    }
    assert!(fixed > 0);
}

#[test]
fn edits_come_from_the_current_text_and_name_its_version() {
    let sandbox = Sandbox::with(&[(MCP, "{}")]);
    let mut editor = Editor::start(&sandbox);
    for name in [MCP, "~/.cursor/mcp.json"] {
        let text = fixable().replace('\n', "\r\n");
        editor.type_in(name, &text);
        let version = editor.heard.last().unwrap()["params"]["version"].clone();
        let (action, after) = editor.actions(name, on_save()).pop().unwrap();
        assert_eq!(after, text.replace("${REGION}", "${env:REGION}"));
        assert_eq!(action["edit"]["documentChanges"][0]["textDocument"]["version"], version);
    }
    assert_eq!(sandbox.read(MCP), "{}");
}

#[test]
fn an_unsafe_fix_is_offered_only_to_a_person_who_asks() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.type_in(MCP, &fixable());
    let [(unsafe_fix, renamed), (safe_fix, expanded)] = &editor.actions(MCP, asked_for())[..] else { panic!() };
    assert_eq!(*renamed, fixable().replace("arguments", "args"));
    assert_eq!(*expanded, fixable().replace("${REGION}", "${env:REGION}"));
    assert_eq!(unsafe_fix["title"], "Replace `arguments` with `args` (may change behaviour)");
    assert!(safe_fix["isPreferred"] == true && unsafe_fix["isPreferred"] == false);
    assert_eq!(safe_fix["diagnostics"][0], editor.shown(MCP)[1]);
    assert_eq!(editor.actions(MCP, json!({ "triggerKind": 2 })), [(safe_fix.clone(), expanded.clone())]);
}

#[test]
fn no_fix_starts_a_server_that_the_policy_denies_or_may_deny() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.type_in(MCP, &config(json!({ "command": "acme", "args": "serve" })));
    assert!(!editor.actions(MCP, json!({})).is_empty());
    for policy in ["[[deny", "[[deny]]\ncommand = 'acme*'"] {
        editor.type_in(POLICY, policy);
        assert_eq!(editor.actions(MCP, json!({})), [], "{policy}");
    }
}

#[test]
fn a_fix_that_would_bring_a_failing_finding_is_left_out() {
    let text = config(json!({ "command": "acme", "arguments": ["<your-project>"] }));
    let sandbox = Sandbox::with(&[(MCP, &text)]);
    sandbox.run("check --diff --unsafe-fixes").expect(1, &["left out"]);
    let mut editor = Editor::start(&sandbox);
    editor.type_in(MCP, &text);
    assert_eq!(editor.actions(MCP, asked_for()), []);
}

#[cfg(unix)]
#[test]
fn a_file_that_another_project_reads_through_a_link_is_not_fixed() {
    let sandbox = Sandbox::with(&[(MCP, &fixable()), ("app/README.md", "")]);
    std::os::unix::fs::symlink("../.cursor/mcp.json", sandbox.path("app/.mcp.json")).unwrap();
    let mut editor = Editor::start(&sandbox);
    editor.type_in(MCP, &fixable());
    assert_eq!(editor.actions(MCP, json!({})), []);
}
