//! Text and messages that must not end the server, flood the editor or show a secret.

use serde_json::{Value, json};

use super::editor::{Editor, codes};
use crate::sandbox::{MCP, POLICY, Sandbox, command, config, servers};

#[test]
fn typing_a_correct_file_never_floods_it() {
    const MOST: usize = 2;
    let policy = "[[allow]]\npackage = 'npm:acme'\n[[allow]]\nurl = 'https://mcp.acme.com/*'\n";
    let remote = json!({ "url": "https://mcp.acme.com/é", "headers": { "Authorization": "Bearer ${env:TOKEN}" } });
    let others: serde_json::Map<_, _> =
        (0..5).map(|n| (format!("s{n}"), command(&format!("npx|-y|acme@1.0.{n}")))).collect();
    let (finished, added) = (servers(others.into()), format!("\n\"new\": {remote},"));
    let (front, back) = finished.split_at(finished.find("\n    \"s2\"").unwrap());
    let sandbox = Sandbox::with(&[(POLICY, policy)]);
    let mut editor = Editor::start(&sandbox);
    let prefixes = |text: &str| text.char_indices().map(|(end, _)| text[..end].to_owned()).collect::<Vec<_>>();
    let typed =
        prefixes(&added).into_iter().map(|part| (MCP, format!("{front}{part}{back}"), front.len() + part.len()));
    for (name, text, caret) in typed.chain(prefixes(policy).into_iter().map(|it| (POLICY, it.clone(), it.len()))) {
        let found = editor.type_in(name, &text);
        assert!(found.len() <= MOST, "{text}\n{found:#?}");
        editor.ask_at("hover", name, caret);
        editor.ask_at("completion", name, caret);
    }
    editor.quit();
}

#[test]
fn no_message_ends_the_server() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.type_in(MCP, "{}");
    editor.write(b"stray\r\nContent-Length: many\r\n\r\n");
    editor.write(b"Content-Length: 2\r\n\r\n{\"id\": 1}");
    for body in [&b""[..], b"\xff{", b"[]", b"null", b"\"\\", br#"{"method": 1}"#, "[".repeat(10_000).as_bytes()] {
        editor.send(body);
    }
    let (uri, far) = (editor.uri(MCP), json!({ "line": u32::MAX, "character": u32::MAX }));
    let backwards = json!({ "start": far, "end": { "line": 0, "character": 1 } });
    let changes = json!([{ "range": backwards, "text": "é" }]);
    for params in [
        Value::Null,
        json!([1]),
        json!({ "textDocument": { "uri": "untitled:Untitled-1", "text": "{" }, "event": 1, "changes": [1] }),
        json!({ "textDocument": { "uri": "file:///%00", "text": "{" } }),
        json!({ "textDocument": { "uri": uri }, "position": { "line": -1 } }),
        json!({ "textDocument": { "uri": uri }, "position": far, "range": backwards, "contentChanges": changes }),
    ] {
        for method in ["didOpen", "didChange", "didSave", "hover", "completion", "codeAction"] {
            editor.notify(&format!("textDocument/{method}"), params.clone());
            editor.request(&format!("textDocument/{method}"), params.clone());
        }
        editor.notify("workspace/didChangeWorkspaceFolders", params.clone());
        editor.notify("workspace/didChangeWatchedFiles", params);
    }
    assert_eq!(editor.request("unheard/of", Value::Null)["error"]["code"], -32601);
    for text in ["[".repeat(100_000), "{\"a\":".repeat(10_000), "\0\u{feff}\r\"".to_owned()] {
        for name in [MCP, POLICY] {
            assert!(!editor.type_in(name, &text).is_empty());
            editor.ask_at("completion", name, text.len());
        }
    }
    editor.quit();
}

#[test]
fn text_that_is_not_unicode_is_still_taken() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    let document = json!({ "uri": editor.uri(MCP), "text": config(json!({ "note": "HALF \\ud800" })) });
    let message = json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } });
    editor.send(message.to_string().replace("HALF", r"\ud83d\ude00\ud83d"));
    editor.await_codes(MCP, &["invalid-server"]);
}

#[test]
fn no_answer_has_a_secret() {
    let secret = ["Zq7", "xW4pL", "m9Kd2", "vB8nR"].concat();
    let entry = json!({ "command": "acme", "args": ["${A}", "--token", secret, "${B}"], "env": { "API_KEY": secret } });
    let text = json!({ "mcpServers": { "a": entry } }).to_string();
    let sandbox = Sandbox::with(&[(POLICY, "[[allow]]\ncommand = 'acme *'")]);
    let mut editor = Editor::start(&sandbox);
    for text in [&text[..text.len() - 1], &text] {
        assert!(codes(&editor.type_in(MCP, text)).contains(&"plaintext-secret"));
        for offset in 0..text.len() {
            editor.ask_at("hover", MCP, offset);
            editor.ask_at("completion", MCP, offset);
        }
    }
    assert!(!editor.actions(MCP, json!({})).is_empty());
    let heard = json!(editor.heard).to_string();
    assert!(heard.contains("--token ••••") && !heard.contains(&secret));
}

#[test]
fn no_server_is_started_or_contacted() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let remote = json!({ "url": format!("http://{}/mcp", listener.local_addr().unwrap()) });
    let text = servers(json!({ "local": command("git|init|started"), "remote": remote }));
    let sandbox = Sandbox::with(&[(MCP, &text)]);
    let mut editor = Editor::start(&sandbox);
    editor.type_in(MCP, &text);
    for name in ["local", "remote"] {
        assert!(editor.ask_at("hover", MCP, text.find(name).unwrap()).is_object());
    }
    editor.actions(MCP, json!({}));
    editor.quit();
    assert!(!sandbox.path("started").exists() && listener.accept().is_err());
}
