//! A small editor that drives `mcpolicy lsp` in a sandbox.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::sandbox::Sandbox;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Editor<'s> {
    sandbox: &'s Sandbox,
    server: Child,
    messages: Receiver<Value>,
    /// The number of the latest request or version.
    counter: u64,
    texts: BTreeMap<String, String>,
    /// By URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    pub heard: Vec<Value>,
}

/// The position of a byte offset.
pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, wanted: &Value) -> usize {
    (0..=text.len()).find(|&at| text.is_char_boundary(at) && position(text, at) == *wanted).unwrap()
}

pub fn covered<'t>(text: &'t str, range: &Value) -> &'t str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

pub fn edited(text: &str, edits: &[Value]) -> String {
    let mut result = text.to_owned();
    for edit in edits.iter().rev() {
        let [start, end] = ["start", "end"].map(|side| offset(text, &edit["range"][side]));
        result.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    result
}

pub fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap_or("unchecked")).collect()
}

fn receive(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    (0..2).try_for_each(|_| output.read_line(&mut header).map(drop)).ok()?;
    let length = header.trim().strip_prefix("Content-Length: ")?.parse().unwrap();
    Some(serde_json::from_reader(output.take(length)).unwrap())
}

impl<'s> Editor<'s> {
    /// With the project's folder open and searched.
    pub fn start(sandbox: &'s Sandbox) -> Self {
        Self::start_with(sandbox, "", &[""])
    }

    pub fn start_with(sandbox: &'s Sandbox, args: &str, folders: &[&str]) -> Self {
        let mut command = sandbox.mcpolicy(&format!("lsp {args}"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || std::iter::from_fn(|| receive(&mut output)).try_for_each(|it| sender.send(it)));
        let (texts, diagnostics, heard) = Default::default();
        let mut editor = Self { sandbox, server, messages, counter: 0, texts, diagnostics, heard };
        let folders: Vec<_> = folders.iter().map(|name| json!({ "uri": editor.uri(name), "name": name })).collect();
        let watching = json!({ "dynamicRegistration": true, "relativePatternSupport": true });
        let capabilities = json!({
            "workspace": { "workspaceEdit": { "documentChanges": true }, "didChangeWatchedFiles": watching },
            "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } },
        });
        editor.request("initialize", json!({ "capabilities": capabilities, "workspaceFolders": folders }));
        editor.notify("initialized", json!({}));
        editor.await_search();
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        // On macOS the folder for temporary files is behind a link.
        let (scratch, path) = (self.sandbox.path("").parent().unwrap().to_owned(), self.sandbox.path(name));
        let real = dunce::canonicalize(&scratch).unwrap().join(path.strip_prefix(scratch).unwrap());
        Url::from_file_path(real).unwrap().into()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: impl AsRef<[u8]>) {
        let body = body.as_ref();
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The whole reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let id = self.counter;
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string());
        self.await_message(|message| message["id"] == id)
    }

    #[track_caller]
    pub fn await_message(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
                panic!("no answer: {:#?}", self.diagnostics)
            };
            if let Value::Array(diagnostics) = &message["params"]["diagnostics"] {
                self.diagnostics.insert(message["params"]["uri"].as_str().unwrap().to_owned(), diagnostics.clone());
            }
            self.heard.push(message.clone());
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub fn await_search(&mut self) {
        self.await_message(|message| message["method"] == "window/logMessage");
    }

    pub fn shown(&self, name: &str) -> &[Value] {
        self.diagnostics.get(&self.uri(name)).map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    pub fn await_codes(&mut self, name: &str, expected: &[&str]) {
        while codes(self.shown(name)) != expected {
            self.await_message(|_| true);
        }
    }

    /// Opens the file with this text, or changes it to that, and returns the answer.
    pub fn type_in(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.counter += 1;
        let (uri, version) = (self.uri(name), self.counter);
        if self.texts.insert(name.to_owned(), text.to_owned()).is_some() {
            let document = json!({ "uri": uri, "version": version });
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            );
        } else {
            let document = json!({ "uri": uri, "version": version, "languageId": "json", "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
        self.await_message(|message| message["params"]["uri"] == uri && message["params"]["version"] == version);
        self.shown(name).to_vec()
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Types the text, and asks about the place of its `|`.
    pub fn ask(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let text = marked.replacen('|', "", 1);
        self.type_in(name, &text);
        self.ask_at(method, name, marked.find('|').unwrap())
    }

    pub fn ask_at(&mut self, method: &str, name: &str, offset: usize) -> Value {
        let params =
            json!({ "textDocument": { "uri": self.uri(name) }, "position": position(&self.texts[name], offset) });
        let reply = self.request(&format!("textDocument/{method}"), params);
        assert_eq!(reply["error"], Value::Null);
        reply["result"].clone()
    }

    /// Each action for the whole file, with the text that it leads to.
    pub fn actions(&mut self, name: &str, context: Value) -> Vec<(Value, String)> {
        let text = self.texts[name].clone();
        let range = json!({ "start": position(&text, 0), "end": position(&text, text.len()) });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "range": range, "context": context });
        let reply = self.request("textDocument/codeAction", params);
        assert_eq!(reply["error"], Value::Null);
        let outcome = |action: &Value| {
            let edits = action["edit"]["documentChanges"][0]["edits"].as_array().unwrap();
            (action.clone(), edited(&text, edits))
        };
        reply["result"].as_array().into_iter().flatten().map(outcome).collect()
    }

    /// Ends the server in the usual way, and fails if it has complained of anything.
    pub fn quit(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        let mut complaints = String::new();
        self.server.stderr.take().unwrap().read_to_string(&mut complaints).unwrap();
        assert_eq!((self.server.wait().unwrap().code(), &*complaints), (Some(0), ""));
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        // The server ends with its input, which `wait` closes.
        self.server.wait().unwrap();
    }
}
