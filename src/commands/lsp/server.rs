//! Answers each message.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::checker::Checker;
use super::diagnostics::{self, PAGE_SCHEME};
use super::protocol::{Abilities, AboutDocument, Change, uris};
use super::query::Query;
use super::wire::{self, RpcError};
use super::{Event, actions, completion, hover, survive, watch};
use crate::commands::{Exit, explain};

pub struct LanguageServer {
    pub checker: Checker,
    is_shut_down: bool,
}

impl LanguageServer {
    pub fn new(checker: Checker) -> Self {
        Self { checker, is_shut_down: false }
    }

    /// Returns the exit status when it is time to end.
    pub fn handle(&mut self, event: Event) -> Option<Exit> {
        let exit = if self.is_shut_down { Exit::Passed } else { Exit::Failed };
        match event {
            Event::InputClosed => return Some(exit),
            Event::Found(projects) => self.checker.take_found(projects),
            Event::Message(body) => match wire::parse(&body) {
                Some(message) if message["method"] == "exit" => return Some(exit),
                Some(message) => self.dispatch(message),
                None => wire::reply(&Value::Null, Err(RpcError::NotJson)),
            },
        }
        None
    }

    fn dispatch(&mut self, mut message: Value) {
        let params = message.get_mut("params").map(Value::take).unwrap_or_default();
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => {
                self.checker.catch_up();
                wire::reply(id, survive(|| self.answer(method, params)).unwrap_or(Err(RpcError::Bug)));
            }
            (Some(method), None) => drop(survive(|| self.note(method, params))),
            (None, _) if message.get("result").or(message.get("error")).is_some() => {}
            (None, _) => wire::reply(&message["id"], Err(RpcError::InvalidRequest)),
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, RpcError> {
        let feature = match method {
            _ if self.is_shut_down => return Err(RpcError::InvalidRequest),
            "initialize" => return Ok(self.initialize(&params)),
            "shutdown" => {
                self.is_shut_down = true;
                return Ok(Value::Null);
            }
            "workspace/textDocumentContent" => {
                let rule = params["uri"].as_str().and_then(diagnostics::page_at).ok_or(RpcError::InvalidParams)?;
                return Ok(json!({ "text": explain::page(rule) }));
            }
            "textDocument/codeAction" => actions::offer,
            "textDocument/hover" => hover::explain,
            "textDocument/completion" => completion::suggest,
            _ => return Err(RpcError::UnknownMethod),
        };
        let params: AboutDocument = serde_json::from_value(params).map_err(|_| RpcError::InvalidParams)?;
        let session = &self.checker.session;
        let open = session.path_of(&params.text_document.uri).and_then(|path| session.documents.get_key_value(&path));
        let ours = open.filter(|(_, document)| document.role.is_some());
        Ok(ours.and_then(|(path, document)| feature(&Query { session, path, document, params })).into())
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let session = &mut self.checker.session;
        session.abilities = Abilities::of(&params["capabilities"]);
        let root = params["rootUri"].as_str().filter(|_| uris(&params["workspaceFolders"]).next().is_none());
        session.change_folders(uris(&params["workspaceFolders"]).chain(root), std::iter::empty());
        const WHOLE_TEXT: u8 = 1;
        json!({
            "serverInfo": { "name": "mcpolicy", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
                "codeActionProvider": { "codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL] },
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": completion::TRIGGERS },
                "workspace": {
                    "workspaceFolders": { "supported": true, "changeNotifications": true },
                    "textDocumentContent": { "schemes": [PAGE_SCHEME] },
                },
            },
        })
    }

    fn note(&mut self, method: &str, params: Value) {
        let checker = &mut self.checker;
        match method {
            "initialized" => checker.wants_search = true,
            "workspace/didChangeWorkspaceFolders" => {
                checker.session.change_folders(uris(&params["event"]["added"]), uris(&params["event"]["removed"]));
                checker.wants_search = true;
            }
            "workspace/didChangeWatchedFiles" => {
                checker.wants_search |= watch::may_change_projects(&params["changes"]);
                checker.schedule_full_check();
            }
            _ => {
                let Ok(params) = serde_json::from_value::<AboutDocument>(params) else { return };
                let Some(path) = checker.session.path_of(&params.text_document.uri) else { return };
                note_document(checker, method, path, params);
            }
        }
    }
}

fn note_document(checker: &mut Checker, method: &str, path: PathBuf, params: AboutDocument) {
    let AboutDocument { text_document: sent, content_changes, .. } = params;
    let session = &mut checker.session;
    match (method, session.documents.get_mut(&path)) {
        ("textDocument/didOpen", _) => {
            let document = session.documents.entry(path.clone()).or_default();
            (document.uri, document.version) = (sent.uri, sent.version);
            document.apply(Change { range: None, text: sent.text.unwrap_or_default() });
            session.identify(&path);
        }
        ("textDocument/didChange", Some(document)) => {
            document.version = sent.version;
            content_changes.into_iter().for_each(|change| document.apply(change));
            // A manifest becomes a client's file by what is typed into it.
            if document.role.is_none() {
                session.identify(&path);
            }
        }
        ("textDocument/didSave", Some(document)) => {
            // An editor that watches no files says nothing else about a new project.
            let project = document.role.as_ref().and_then(|role| role.project.as_ref());
            checker.wants_search |= project.is_some_and(|it| !session.found.iter().any(|found| found.contains(it)));
            session.identify(&path);
        }
        ("textDocument/didClose", Some(_)) => {
            session.documents.remove(&path);
            return checker.schedule_full_check();
        }
        _ => return,
    }
    checker.note_edit(path);
}
