//! Reads the state that clients keep on the machine, and notes what it could not read. It never opens a token store.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use foldhash::HashMap;

use super::Request;
use crate::analysis::{Project, Unread};
use crate::base::encoding;
use crate::model::document::Document;
use crate::syntax::{Format, Node};
use crate::system::{self, MAX_FILE_SIZE, System};

pub struct Host<'h> {
    pub system: &'h System,
    pub home: &'h Path,
    /// `--home` was given, so what this machine has outside that folder is no evidence of Cursor.
    pub is_home_given: bool,
    /// The project's folder.
    pub folder: &'h Path,
    projects: &'h [&'h Project],
    settings: RefCell<HashMap<PathBuf, Rc<Settings>>>,
    notices: RefCell<Vec<String>>,
    unread: RefCell<Vec<Unread>>,
}

/// A file in which a client keeps its state.
pub enum Settings {
    Absent,
    /// It could not be read or parsed, and the reader has been told.
    Unknown,
    Read(Node),
}

impl Settings {
    pub fn root(&self) -> Option<&Node> {
        match self {
            Self::Read(root) => Some(root),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }
}

impl<'h> Host<'h> {
    pub fn new(request: &Request<'h>) -> Self {
        let Request { system, home, is_home_given, folder, projects, .. } = *request;
        let (settings, notices, unread) = Default::default();
        Self { system, home, is_home_given, folder, projects, settings, notices, unread }
    }

    pub fn finish(self) -> (Vec<String>, Vec<Unread>) {
        (self.notices.into_inner(), self.unread.into_inner())
    }

    pub fn notice(&self, notice: impl Into<String>) {
        let (notice, mut notices) = (notice.into(), self.notices.borrow_mut());
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    /// The root of the repository, or outside git the project's folder. Clients keep their approvals by this path.
    pub fn root(&self) -> &Path {
        system::repository_root(self.folder).unwrap_or(self.folder)
    }

    /// The checkout that this one is a worktree of.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        system::main_checkout(self.root())
    }

    pub fn in_home(&self, path: &str) -> PathBuf {
        system::join(self.home, path)
    }

    /// The folder that a variable names, or else its usual place in the home folder.
    pub fn folder_from(&self, variable: &str, usual: &str) -> PathBuf {
        self.system.named_folders.get(variable).cloned().unwrap_or_else(|| self.in_home(usual))
    }

    /// A path as a bug report should have it: from the project, from `~`, or in full.
    pub fn name(&self, path: &Path) -> String {
        if path.starts_with(self.folder) && !self.home.starts_with(self.folder) {
            self.system.name(path)
        } else if path.starts_with(self.home) {
            self.system.name_in_home(path)
        } else {
            path.display().to_string()
        }
    }

    /// `text` with `~` for the home folder, which spells out the user's name.
    pub fn without_home(&self, text: &str) -> String {
        let mut text = text.to_owned();
        system::HomeSpellings::of(self.home).hide_in(&mut text);
        text
    }

    /// The names and paths in a folder, in order. An absent one has none.
    pub fn list(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let entries = self.checked(folder, fs::read_dir(folder)).into_iter().flatten().flatten();
        let mut listed: Vec<_> = entries.map(|it| (it.file_name().to_string_lossy().into_owned(), it.path())).collect();
        listed.sort_unstable();
        listed
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        let bytes = self.checked(path, read_all(path))?;
        Some(encoding::decode(&bytes).0.into_owned())
    }

    /// At most the last `most` bytes.
    pub fn tail(&self, path: &Path, most: u64) -> Option<String> {
        let bytes = self.checked(path, read_part(path, |size| size.saturating_sub(most)..size))?;
        Some(encoding::decode(&bytes).0.into_owned())
    }

    /// Each file is parsed once, and not at all if the analysis has it.
    pub fn settings(&self, path: &Path, format: Format) -> Rc<Settings> {
        let mut known = self.settings.borrow_mut();
        Rc::clone(known.entry(path.to_owned()).or_insert_with(|| Rc::new(self.read_settings(path, format))))
    }

    fn read_settings(&self, path: &Path, format: Format) -> Settings {
        let of = |document: &Document| match document.root() {
            Some(root) if !document.is_broken() => Settings::Read(root.clone()),
            _ => {
                self.unknown_layout(path);
                Settings::Unknown
            }
        };
        if let Some(file) = self.projects.iter().find_map(|project| project.file_at(path)) {
            return of(&file.document);
        } else if !path.exists() {
            return Settings::Absent;
        }
        let bytes = self.checked(path, read_all(path));
        bytes.map_or(Settings::Unknown, |bytes| of(&Document::open(path.to_owned(), self.name(path), &bytes, format)))
    }

    pub fn unknown_layout(&self, path: &Path) {
        self.notice(format!("{} has a layout that mcpolicy does not know, so it was not used.", self.name(path)));
    }

    /// What is absent is no evidence, and what cannot be read is reported.
    fn checked<T>(&self, path: &Path, outcome: io::Result<T>) -> Option<T> {
        if let Some(error) = outcome.as_ref().err().filter(|error| !system::is_absent(error)) {
            self.unread.borrow_mut().push(Unread::new(self.name(path), error));
        }
        outcome.ok()
    }
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

fn read_all(path: &Path) -> io::Result<Vec<u8>> {
    system::read_up_to(open(path)?, MAX_FILE_SIZE)
}

/// `part` chooses the bytes, given the file's size.
pub fn read_part(path: &Path, part: impl FnOnce(u64) -> Range<u64>) -> io::Result<Vec<u8>> {
    let mut file = open(path)?;
    let Range { start, end } = part(file.metadata()?.len());
    file.seek(SeekFrom::Start(start))?;
    system::read_up_to(file.take(end - start), end - start)
}

fn open(path: &Path) -> io::Result<File> {
    let real = dunce::canonicalize(path)?;
    if system::is_token_store(&real) {
        return Err(io::Error::other("it leads to a token store, which mcpolicy never opens"));
    } else if !real.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(real)
}
