//! Where bytes come from: a folder, the index, a commit or an editor's buffers. Also the home folder and the date.

mod buffers;
mod folder;
mod git;
mod home;
mod ignore;
mod index;
mod repository;
mod snapshot;
mod tree;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{env, io};

use foldhash::HashMap;
use jiff::civil::Date;

use crate::base::error::{self, Error};
pub use buffers::Buffers;
pub use folder::{is_token_store, read_file, read_up_to};
pub use home::HomeSpellings;
pub use repository::main_checkout;
pub use tree::{FileType, Origin, Tree};

/// Far above real use: the largest public `mcp.json` that we measured has 5 KB.
pub const MAX_FILE_SIZE: u64 = 8 << 20;

/// All that an analysis may learn from outside. The paths are canonical.
#[derive(Clone)]
pub struct System {
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// The variables that name a folder, as `CODEX_HOME` does.
    pub named_folders: Arc<HashMap<String, PathBuf>>,
    /// In UTC.
    pub today: Date,
    pub buffers: Buffers,
}

impl System {
    /// This machine, with `home` in place of the user's own folder if it is given.
    pub fn real(home: Option<&Path>) -> Result<Self, Error> {
        let is_home_given = home.is_some();
        let home = match home {
            Some(home) if home.is_file() => {
                return Err(Error::new(format!("--home takes a folder, and {} is a file", home.display())));
            }
            Some(home) => Some(canonical(home, "--home")?),
            None => env::var_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
                .and_then(|home| dunce::canonicalize(home).ok()),
        };
        let is_this_users = |path: &Path| {
            !is_home_given
                || home.as_ref().is_some_and(|home| dunce::canonicalize(path).is_ok_and(|it| it.starts_with(home)))
        };
        let named_folders = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, PathBuf::from(value))))
            .filter(|(_, path)| path.is_absolute() && is_this_users(path));
        Ok(Self {
            cwd: canonical(Path::new("."), "the working directory")?,
            named_folders: Arc::new(named_folders.collect()),
            home,
            today: jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date(),
            buffers: Buffers::default(),
        })
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.buffers.has(path) || path.exists()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.buffers.has_folder(path) || path.is_dir()
    }

    /// A file that the user named, wherever it is.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.buffers.read(path).map_or_else(|| read_file(path, MAX_FILE_SIZE), Ok)
    }

    /// A project's path as reports give it: with `/`, and from the working directory.
    pub fn name(&self, path: &Path) -> String {
        if let Ok(below) = path.strip_prefix(&self.cwd) {
            return shown(below);
        }
        // From outside the home folder, a relative path into it would spell out the user's name.
        let is_outside_home = self.home.as_ref().is_some_and(|home| !self.cwd.starts_with(home));
        let from_home = self.with_tilde(path).filter(|_| is_outside_home);
        shown(&from_home.or_else(|| pathdiff::diff_paths(path, &self.cwd)).unwrap_or_else(|| path.to_owned()))
    }

    /// A user's path as reports give it: from `~`.
    pub fn name_in_home(&self, path: &Path) -> String {
        self.with_tilde(path).map_or_else(|| self.name(path), |path| shown(&path))
    }

    fn with_tilde(&self, path: &Path) -> Option<PathBuf> {
        Some(Path::new("~").join(path.strip_prefix(self.home.as_ref()?).ok()?))
    }
}

/// Puts the names of files in the order of a report, without repeats: the projects' first, and then the user's.
pub fn sort_names(names: &mut Vec<String>) {
    names.sort_unstable_by(|a, b| (a.starts_with("~/"), a).cmp(&(b.starts_with("~/"), b)));
    names.dedup();
}

fn shown(path: &Path) -> String {
    match path.to_string_lossy() {
        name if name.is_empty() => ".".to_owned(),
        // At the start of a line, a CI runner would take `::` for a command.
        name if name.trim_start().starts_with("::") => format!("./{name}"),
        name if cfg!(windows) => name.replace('\\', "/"),
        name => name.into_owned(),
    }
}

/// `what` names the path in an error.
pub fn canonical(path: &Path, what: &str) -> Result<PathBuf, Error> {
    dunce::canonicalize(path)
        .map_err(|failure| Error::new(format!("cannot find {} ({what}): {}", path.display(), error::reason(&failure))))
}

pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// `base` joined with a path from a configuration, whichever slashes it uses, and with `..` worked out.
pub fn join(base: &Path, written: &str) -> PathBuf {
    let mut path = base.to_owned();
    for part in written.split(['/', '\\']) {
        match Path::new(part).components().next() {
            Some(Component::ParentDir) => drop(path.pop()),
            Some(Component::Normal(_)) => path.push(part),
            _ => {}
        }
    }
    path
}

/// Whether the error is about a submodule whose files are not here.
pub fn is_not_checked_out(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::NotConnected
}

fn not_checked_out() -> io::Error {
    let reason = "it is a submodule that is not checked out; run `git submodule update --init`, or add it to the policy's `[files] exclude`";
    io::Error::new(io::ErrorKind::NotConnected, reason)
}

fn outside() -> io::Error {
    io::Error::other("it is a link that leads outside the repository")
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than {} MiB", limit >> 20))
}
