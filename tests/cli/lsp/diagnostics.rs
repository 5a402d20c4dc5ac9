use std::fs;

use mcpolicy::clients::FileKind;
use mcpolicy::lint::RULES;
use serde_json::{Value, json};

use super::editor::{Editor, codes, covered};
use crate::pages::example;
use crate::sandbox::{MCP, POLICY, Sandbox, command, config, files_in};

fn insecure() -> String {
    config(json!({ "url": "http://mcp.acme.com/mcp" }))
}

/// The file, rule, severity, start, end and words of each finding of `check`, as the protocol gives them.
fn by_check(sandbox: &Sandbox, editor: &Editor) -> Vec<String> {
    let describe = |finding: &Value| {
        let severity = ["error", "warning", "note"].iter().position(|name| finding["severity"] == *name).unwrap() + 1;
        let place = ["/start/line", "/start/column", "/end/line", "/end/column"];
        let place = place.map(|pointer| finding.pointer(pointer).unwrap().as_u64().unwrap() - 1);
        let words = format!("{}\n{}", finding["message"].as_str().unwrap(), finding["help"].as_str().unwrap());
        let uri = editor.uri(finding["path"].as_str().unwrap());
        format!("{uri} {} {severity} {place:?} {}", finding["rule"], words.trim_end())
    };
    let mut all: Vec<_> = sandbox.findings("").iter().map(describe).collect();
    all.sort();
    all
}

fn by_server(editor: &Editor) -> Vec<String> {
    let describe = |uri: &str, it: &Value| {
        let number = |pointer| it["range"].pointer(pointer).unwrap().as_u64().unwrap();
        let place = ["/start/line", "/start/character", "/end/line", "/end/character"].map(number);
        format!("{uri} {} {} {place:?} {}", it["code"], it["severity"], it["message"].as_str().unwrap())
    };
    let all = editor.diagnostics.iter().flat_map(|(uri, list)| list.iter().map(|it| describe(uri, it)));
    let mut all: Vec<_> = all.collect();
    all.sort();
    all
}

#[test]
fn the_server_and_check_agree_on_every_pages_examples() {
    for rule in RULES.iter().filter(|rule| rule.is_static()) {
        for section in ["Bad", "Good"] {
            let sandbox = example(rule, section);
            let mut editor = Editor::start(&sandbox);
            let expected = by_check(&sandbox, &editor);
            assert!(section == "Good" || !expected.is_empty(), "{}", rule.id);
            assert_eq!(by_server(&editor), expected, "{} {section}, closed", rule.id);

            for folder in ["", "~/"] {
                for file in files_in(&sandbox.path(folder)).iter().filter(|file| !file.iter().any(|it| it == ".git")) {
                    let name = format!("{folder}{}", file.strip_prefix(sandbox.path(folder)).unwrap().display());
                    let bytes = fs::read(file).unwrap();
                    editor.type_in(&name, &encoding_rs::UTF_8.decode(&bytes).0);
                    assert_eq!(by_server(&editor), expected, "{} {section}, with {name} open", rule.id);
                }
            }
            editor.quit();
        }
    }
}

#[test]
fn unsaved_text_is_checked_until_it_is_closed() {
    let sandbox = Sandbox::with(&[(MCP, &insecure())]);
    let mut editor = Editor::start(&sandbox);
    assert_eq!(codes(&editor.type_in(MCP, &config(json!({})))), ["invalid-server"]);
    assert!(editor.type_in(MCP, &config(command("acme"))).is_empty());
    editor.close(MCP);
    editor.await_codes(MCP, &["insecure-url"]);
    assert_eq!(codes(&editor.type_in("new/.mcp.json", &insecure()))[0], "invalid-server");
    assert!(editor.type_in("src/client.json", &insecure()).is_empty());
    editor.quit();
}

#[test]
fn a_range_counts_utf16_units_and_a_diagnostic_links_to_its_page() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    for start in ["", "\u{feff}"] {
        let text = format!(r#"{start}{{"😀é": 1, "mcpServers": {{"a": {{"command": "x", "arguments": ["y"]}}}}}}"#);
        let found = editor.type_in(MCP, &text).pop().unwrap();
        assert_eq!(covered(&text, &found["range"]), "arguments");
        let page = editor.request("workspace/textDocumentContent", json!({ "uri": found["codeDescription"]["href"] }));
        assert!(page["result"]["text"].as_str().unwrap().starts_with(include_str!("../../../rules/ignored-key.md")));
    }
}

#[test]
fn a_byte_order_mark_on_disk_still_counts_while_the_text_is_edited() {
    let sandbox = Sandbox::with(&[(".github/mcp.json", &format!("\u{feff}{}", config(command("a"))))]);
    let on_disk = sandbox.failing("");
    assert!(!on_disk.is_empty());
    assert_eq!(codes(&Editor::start(&sandbox).type_in(".github/mcp.json", &config(command("b")))), on_disk);
}

#[test]
fn an_edit_to_the_policy_the_users_file_or_an_env_file_reaches_other_files() {
    let server = config(json!({ "command": "npx", "args": ["a@1.0.0"], "envFile": "${workspaceFolder}/.env" }));
    let project = "apps/web/.cursor/mcp.json";
    let quiet = "[targets]\nsurfaces = ['editor']\n";
    for sandbox in [Sandbox::new(), Sandbox::plain()] {
        sandbox.write(project, &server).write("apps/web/.env", "A=1").write(POLICY, quiet);
        let mut editor = Editor::start(&sandbox);
        assert_eq!(codes(editor.shown(project)), [""; 0]);

        let denying = format!("{quiet}[[deny]]\npackage = 'npm:a'");
        editor.type_in(POLICY, &denying);
        editor.await_codes(project, &["server-denied"]);
        let related = &editor.shown(project)[0]["relatedInformation"][0]["location"];
        assert_eq!((&related["uri"], covered(&denying, &related["range"])), (&json!(editor.uri(POLICY)), "npm:a"));

        editor.type_in(POLICY, &format!("{quiet}[[allow]]\npackage = 'npm:a'"));
        editor.await_codes(project, &[]);
        editor.type_in("apps/web/.env", "NODE_OPTIONS=-r ./x.js");
        editor.await_codes(project, &["server-not-allowed"]);
        editor.close("apps/web/.env");
        editor.await_codes(project, &[]);

        editor.type_in("~/.cursor/mcp.json", &config(command("npx|a@2.0.0")));
        editor.await_codes(project, &["name-collision"]);
    }
}

#[test]
fn a_half_typed_policy_keeps_its_last_meaning_and_a_broken_one_is_never_clean() {
    let policy = "[[deny]]\ncommand = 'acme'\n";
    let sandbox = Sandbox::with(&[(MCP, &config(command("acme"))), (POLICY, policy)]);
    let mut editor = Editor::start(&sandbox);
    assert_eq!(codes(&editor.type_in(POLICY, &format!("{policy}[[al"))), ["policy"]);
    assert_eq!(codes(&editor.type_in(MCP, &config(command("acme")))), ["server-denied"]);

    sandbox.write(POLICY, "[[al");
    let editor = Editor::start(&sandbox);
    assert_eq!((codes(editor.shown(POLICY)), codes(editor.shown(MCP))), (vec!["policy"], vec!["unchecked"]));
}

#[test]
fn a_lock_that_cannot_be_read_is_reported() {
    let approvals = r#"{ "mcpAllowlist": ["a:get"] }"#;
    let sandbox = Sandbox::with(&[(MCP, &config(command("acme"))), (".cursor/permissions.json", approvals)]);
    let found = Editor::start(&sandbox).type_in("mcpolicy.lock", "{");
    assert!(found[0]["message"].as_str().unwrap().contains("could not be read"), "{found:?}");
}

#[test]
fn each_folder_has_its_own_policy_and_the_organisations_holds_in_all() {
    let (one, two) = ("one/.cursor/mcp.json", "two/.cursor/mcp.json");
    let sandbox = Sandbox::plain();
    sandbox.write(one, insecure()).write(two, insecure()).write("one/mcpolicy.toml", "[rules]\ninsecure-url = 'off'");
    sandbox.write("org.toml", "");
    let mut editor = Editor::start_with(&sandbox, "--org-policy org.toml", &["one", "two"]);
    assert_eq!((codes(editor.shown(one)), codes(editor.shown(two))), (vec![], vec!["insecure-url"]));

    let event = json!({ "added": [], "removed": [{ "uri": editor.uri("two") }] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    editor.await_codes(two, &[]);
    editor.type_in("org.toml", "[[deny]]\nurl = 'mcp.acme.com'");
    assert!(codes(editor.shown(one)).contains(&"server-denied"));
}

#[test]
fn a_file_is_checked_with_no_folder_open() {
    let sandbox = Sandbox::with(&[(POLICY, "[[deny]]\ncommand = 'acme'")]);
    let mut editor = Editor::start_with(&sandbox, "", &[]);
    assert_eq!(codes(&editor.type_in(MCP, &config(command("acme")))), ["server-denied"]);
    assert_eq!(codes(&editor.type_in(POLICY, "[[deny]]\ncommand = 'acme'\nexpires = 2020-01-01")), ["stale-exception"]);
}

#[test]
fn a_project_that_comes_or_goes_on_disk_is_noticed() {
    let (sandbox, name) = (Sandbox::new(), "new/.cursor/mcp.json");
    let mut editor = Editor::start(&sandbox);
    let registration = editor.heard.iter().find(|it| it["method"] == "client/registerCapability").unwrap().to_string();
    assert!(
        registration.contains("**/mcp.json") && registration.contains(r#"home","pattern":".cursor""#),
        "{registration}"
    );
    sandbox.write(name, insecure());
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": editor.uri(name), "type": 1 }] }));
    editor.await_codes(name, &["insecure-url"]);
    fs::remove_dir_all(sandbox.path("new")).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": editor.uri("new"), "type": 3 }] }));
    editor.await_codes(name, &[]);
}

#[cfg(unix)]
#[test]
fn a_folder_that_is_opened_through_a_link_keeps_the_editors_paths() {
    let sandbox = Sandbox::plain();
    sandbox.write("real folder/.cursor/mcp.json", insecure());
    std::os::unix::fs::symlink("real folder", sandbox.path("link")).unwrap();
    let mut editor = Editor::start_with(&sandbox, "", &["link"]);
    assert_eq!(codes(editor.shown("link/.cursor/mcp.json")), ["insecure-url"]);
    assert!(editor.type_in("link/.cursor/mcp.json", &config(command("acme"))).is_empty());
    assert_eq!(editor.diagnostics.len(), 1);
}

#[test]
fn plugins_and_submodules_are_judged_as_check_judges_them() {
    let denied = config(command("acme"));
    let inner = Sandbox::with(&[("app/.cursor/mcp.json", &denied), (MCP, &denied)]);
    let sandbox = Sandbox::with(&[
        (POLICY, "[[deny]]\ncommand = 'acme'"),
        (".claude-plugin/marketplace.json", r#"{ "plugins": [{ "name": "p", "source": "./plugins/p" }] }"#),
        ("plugins/p/.mcp.json", &denied),
    ]);
    sandbox.git(&format!("-c protocol.file.allow=always submodule add -q {} sub", inner.commit().path("").display()));
    let mut editor = Editor::start(&sandbox);
    let expected = by_check(&sandbox, &editor);
    for name in ["plugins/p/.mcp.json", "sub/app/.cursor/mcp.json"] {
        assert_eq!(codes(&editor.type_in(name, &denied)), ["server-denied"], "{name}");
        assert_eq!(by_server(&editor), expected);
    }
    let manifest = "other/.claude-plugin/plugin.json";
    assert!(editor.type_in(manifest, "{}").is_empty());
    assert_eq!(codes(&editor.type_in(manifest, &denied)), ["server-denied"]);
}

#[test]
fn the_extension_sends_every_file_that_is_read() {
    let extension = include_str!("../../../editors/vscode/extension.js");
    let (_, rest) = extension.split_once("const FILES = ").unwrap();
    let patterns: Vec<&str> = serde_json::from_str(rest.split_once(';').unwrap().0).unwrap();
    let clients = FileKind::all().flat_map(|kind| kind.project_paths().chain(kind.user_paths()));
    for path in clients.chain([POLICY, "mcpolicy.lock"]) {
        let fits = |pattern: &&str| globset::Glob::new(pattern).unwrap().compile_matcher().is_match(path);
        assert!(patterns.iter().any(fits), "add {path} to FILES in editors/vscode/extension.js");
    }
}
