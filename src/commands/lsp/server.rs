//! Answers each message, and decides what to check again and when.
//!
//! An edit is answered at once from its own project. What it means for other files follows in a *full check*, of every
//! known project. Only a search, which has a thread of its own, walks the folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::diagnostics::{self, ByFile, PAGE_SCHEME, Published};
use super::protocol::{Abilities, AboutDocument, Change, uris};
use super::query::Query;
use super::session::Session;
use super::watch::Watched;
use super::wire::{self, Refusal};
use super::{Event, actions, completion, hover, survive, watch};
use crate::analysis::discovery::Workspace;
use crate::base::prose;
use crate::commands::{Exit, explain};
use crate::system::{Origin, System};

/// Too short to notice, and long enough for one full check to cover many changes.
const FULL_CHECK_DELAY: Duration = Duration::from_millis(200);

pub struct Server {
    session: Session,
    abilities: Abilities,
    published: Published,
    watched: Watched,
    /// Documents whose latest text has had no answer.
    edited: BTreeSet<PathBuf>,
    full_check_due: Option<Instant>,
    wants_search: bool,
    is_searching: bool,
    is_shut_down: bool,
    events: Sender<Event>,
}

impl Server {
    pub fn new(session: Session, events: Sender<Event>) -> Self {
        Self {
            session,
            abilities: Abilities::default(),
            published: Published::default(),
            watched: Watched::default(),
            edited: BTreeSet::new(),
            full_check_due: None,
            wants_search: false,
            is_searching: false,
            is_shut_down: false,
            events,
        }
    }

    pub fn next_full_check(&self) -> Option<Instant> {
        self.full_check_due
    }

    /// Returns the exit status when it is time to end.
    pub fn handle(&mut self, event: Event) -> Option<Exit> {
        let exit = if self.is_shut_down { Exit::Passed } else { Exit::Failed };
        match event {
            Event::InputClosed => return Some(exit),
            Event::Found(projects) => self.take_found(projects),
            Event::Message(body) => match wire::parse(&body) {
                Some(message) if message["method"] == "exit" => return Some(exit),
                Some(message) => self.dispatch(message),
                None => wire::reply(&Value::Null, Err(Refusal::NotJson)),
            },
        }
        None
    }

    fn dispatch(&mut self, mut message: Value) {
        let params = message.get_mut("params").map(Value::take).unwrap_or_default();
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => {
                self.catch_up();
                wire::reply(id, survive(|| self.answer(method, params)).unwrap_or(Err(Refusal::Bug)));
            }
            (Some(method), None) => drop(survive(|| self.note(method, params))),
            (None, _) if message.get("result").or(message.get("error")).is_some() => {}
            (None, _) => wire::reply(&message["id"], Err(Refusal::InvalidRequest)),
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let feature = match method {
            _ if self.is_shut_down => return Err(Refusal::InvalidRequest),
            "initialize" => return Ok(self.initialize(&params)),
            "shutdown" => {
                self.is_shut_down = true;
                return Ok(Value::Null);
            }
            "workspace/textDocumentContent" => {
                let rule = params["uri"].as_str().and_then(diagnostics::page_at).ok_or(Refusal::InvalidParams)?;
                return Ok(json!({ "text": explain::page(rule) }));
            }
            "textDocument/codeAction" => actions::offer,
            "textDocument/hover" => hover::explain,
            "textDocument/completion" => completion::suggest,
            _ => return Err(Refusal::UnknownMethod),
        };
        let params: AboutDocument = serde_json::from_value(params).map_err(|_| Refusal::InvalidParams)?;
        let (session, abilities) = (&self.session, self.abilities);
        let open = session.path_of(&params.text_document.uri).and_then(|path| session.documents.get_key_value(&path));
        let ours = open.filter(|(_, document)| document.role.is_some());
        Ok(ours.and_then(|(path, document)| feature(&Query { session, abilities, path, document, params })).into())
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.abilities = Abilities::of(&params["capabilities"]);
        let root = params["rootUri"].as_str().filter(|_| uris(&params["workspaceFolders"]).next().is_none());
        self.session.change_folders(uris(&params["workspaceFolders"]).chain(root), std::iter::empty());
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
        match method {
            "initialized" => self.wants_search = true,
            "workspace/didChangeWorkspaceFolders" => {
                self.session.change_folders(uris(&params["event"]["added"]), uris(&params["event"]["removed"]));
                self.wants_search = true;
            }
            "workspace/didChangeWatchedFiles" => {
                self.wants_search |= watch::may_change_projects(&params["changes"]);
                self.schedule_full_check();
            }
            _ => {
                let Ok(params) = serde_json::from_value::<AboutDocument>(params) else { return };
                let Some(path) = self.session.path_of(&params.text_document.uri) else { return };
                self.note_document(method, path, params);
            }
        }
    }

    fn note_document(&mut self, method: &str, path: PathBuf, params: AboutDocument) {
        let AboutDocument { text_document: sent, content_changes, .. } = params;
        let documents = &mut self.session.documents;
        match (method, documents.get_mut(&path)) {
            ("textDocument/didOpen", _) => {
                let document = documents.entry(path.clone()).or_default();
                (document.uri, document.version) = (sent.uri, sent.version);
                document.apply(Change { range: None, text: sent.text.unwrap_or_default() });
                self.session.identify(&path);
                self.edited.insert(path);
            }
            ("textDocument/didChange", Some(document)) => {
                document.version = sent.version;
                content_changes.into_iter().for_each(|change| document.apply(change));
                // A manifest becomes a client's file by what is typed into it.
                if document.role.is_none() {
                    self.session.identify(&path);
                }
                // The full check waits for a pause in the typing.
                self.full_check_due = None;
                self.edited.insert(path);
            }
            ("textDocument/didSave", Some(document)) => {
                // An editor that watches no files says nothing else about a new project.
                let project = document.role.as_ref().and_then(|role| role.project.as_ref());
                let found = self.session.found.as_ref();
                self.wants_search |= project.is_some_and(|project| found.is_none_or(|found| !found.contains(project)));
                self.session.identify(&path);
                self.edited.insert(path);
            }
            ("textDocument/didClose", Some(_)) => {
                documents.remove(&path);
                self.edited.remove(&path);
            }
            _ => return,
        }
        self.schedule_full_check();
    }

    fn schedule_full_check(&mut self) {
        self.full_check_due.get_or_insert_with(|| Instant::now() + FULL_CHECK_DELAY);
    }

    /// Does the work that the messages so far have called for.
    pub fn catch_up(&mut self) {
        while let Some(path) = self.edited.first().cloned() {
            match self.session.documents.get(&path).and_then(|document| document.role.as_ref()) {
                Some(role) if role.client.is_some() => self.check_file(&path),
                Some(_) => self.check_all(),
                None => self.published.repeat(&self.session, &path),
            }
            self.edited.remove(&path);
        }
        if self.full_check_due.is_some_and(|due| due <= Instant::now()) {
            self.check_all();
        }
        if self.wants_search && !self.is_searching {
            self.search();
        }
    }

    fn check_file(&mut self, path: &Path) {
        let checked = survive(|| diagnostics::of(&self.session, self.session.load_around(path, None)));
        self.publish([path.to_owned()].into(), checked.unwrap_or_else(|| failed([path])));
    }

    fn check_all(&mut self) {
        self.full_check_due = None;
        self.watched.update(&self.session, self.abilities);
        let session = &mut self.session;
        // An editor may stay open past the day on which an exception expires.
        session.disk.today = System::real(None).map_or(session.disk.today, |now| now.today);
        session.documents.iter_mut().for_each(|(path, document)| document.reread(path, &session.disk));
        let checked = survive(|| {
            let loaded = session.load(None, None);
            session.remember_policies(&loaded);
            diagnostics::of(session, loaded)
        });
        let ours = session.documents.iter().filter(|(_, document)| document.role.is_some()).map(|(path, _)| path);
        let found = checked.unwrap_or_else(|| failed(ours.chain(self.published.paths()).map(PathBuf::as_path)));
        let settled = found.keys().chain(self.published.paths()).chain(&self.edited).cloned().collect();
        self.publish(settled, found);
    }

    fn publish(&mut self, settled: BTreeSet<PathBuf>, mut found: ByFile) {
        for path in settled {
            let is_awaited = self.edited.remove(&path);
            self.published.update(&self.session, &path, found.remove(&path).unwrap_or_default(), is_awaited);
        }
    }

    fn search(&mut self) {
        (self.wants_search, self.is_searching) = (false, true);
        let (folders, disk, events) = (self.session.folders(), self.session.disk.clone(), self.events.clone());
        std::thread::spawn(move || {
            let in_folder = |folder: PathBuf| {
                let searched = survive(|| {
                    Workspace::discover(std::slice::from_ref(&folder), &Origin::WorkingTree, disk.clone(), false)
                });
                match searched {
                    Some(Ok(workspace)) => workspace.sites.iter().map(|site| site.root.clone()).collect(),
                    _ => vec![folder],
                }
            };
            events.send(Event::Found(folders.into_iter().flat_map(in_folder).collect()))
        });
    }

    fn take_found(&mut self, projects: Vec<PathBuf>) {
        const LOG: u8 = 4;
        self.is_searching = false;
        let message = format!("Checked {}.", prose::count(projects.len(), "project"));
        self.session.found = Some(projects.into_iter().collect());
        self.check_all();
        wire::notify("window/logMessage", json!({ "type": LOG, "message": message }));
    }
}

fn failed<'p>(paths: impl IntoIterator<Item = &'p Path>) -> ByFile {
    let diagnostic =
        diagnostics::unchecked("this file is not checked, because of a bug in mcpolicy; its log says where");
    paths.into_iter().map(|path| (path.to_owned(), vec![diagnostic.clone()])).collect()
}
