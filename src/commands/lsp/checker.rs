//! Decides what to check again, and when.
//!
//! An edit is answered at once from its own project. What it means for other files follows in a *full check*, of every
//! known project. Only a *search*, which has a thread of its own, walks the folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use serde_json::json;

use super::diagnostics::{self, ByFile, Published};
use super::session::Session;
use super::watch::Watched;
use super::{Event, survive, wire};
use crate::analysis::discovery::Workspace;
use crate::base::prose;
use crate::system::{Origin, System};

/// Too short to notice, and long enough for one full check to cover many changes.
const FULL_CHECK_DELAY: Duration = Duration::from_millis(200);

pub struct Checker {
    pub session: Session,
    pub wants_search: bool,
    is_searching: bool,
    full_check_due: Option<Instant>,
    /// Documents whose latest text has had no answer.
    edited: BTreeSet<PathBuf>,
    published: Published,
    watched: Watched,
    events: Sender<Event>,
}

impl Checker {
    pub fn new(session: Session, events: Sender<Event>) -> Self {
        let (wants_search, is_searching, full_check_due, edited, published, watched) = Default::default();
        Self { session, wants_search, is_searching, full_check_due, edited, published, watched, events }
    }

    pub fn next_full_check(&self) -> Option<Instant> {
        self.full_check_due
    }

    /// The full check then waits for a pause in the typing.
    pub fn note_edit(&mut self, path: PathBuf) {
        self.edited.insert(path);
        self.full_check_due = Some(Instant::now() + FULL_CHECK_DELAY);
    }

    pub fn schedule_full_check(&mut self) {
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
        self.watched.update(&self.session);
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

    pub fn take_found(&mut self, projects: Vec<PathBuf>) {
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
