//! Finds the user's own files: in the home folder, or where a variable has moved them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::absolute;
use super::routes::Route;
use super::site::{Found, STRAY_FOLDER, Scope, Site};
use crate::clients::{Client, FileKind};
use crate::system::{FileType, System, Tree};

/// Folders of the home that many programs share, each with the variable that moves it.
const SHARED_FOLDERS: [(&str, &str); 3] =
    [(".config/", "XDG_CONFIG_HOME"), ("AppData/Roaming/", "APPDATA"), ("AppData/Local/", "LOCALAPPDATA")];

/// A user's file, at its usual path in the home folder.
#[derive(Clone, Copy)]
struct UserFile {
    path: &'static str,
    kind: FileKind,
}

impl UserFile {
    fn all() -> impl Iterator<Item = Self> {
        FileKind::all().flat_map(|kind| kind.user_paths().map(move |path| Self { path, kind }))
    }

    fn route(self) -> Route {
        Route::new(self.path, self.kind)
    }

    /// The folder that a variable moves it to, and the route from there.
    fn moved(self, system: &System) -> Option<(PathBuf, Route)> {
        let own = self.kind.spec.moves_to.iter().filter_map(|path| path.split_once('/'));
        let shared =
            SHARED_FOLDERS.iter().filter_map(|(folder, variable)| Some((*variable, self.path.strip_prefix(folder)?)));
        let (folder, below) =
            own.chain(shared).find_map(|(variable, below)| Some((system.named_folders.get(variable)?, below)))?;
        Some((absolute(folder, system), Route::new(below, self.kind)))
    }
}

impl Site {
    /// Leaves out what is a project's file too, as where the home folder is a checkout. A file that is `named` is
    /// read at its usual place even if it has moved.
    pub(super) fn of_home(
        home: &Path,
        system: &System,
        projects: &[Arc<Self>],
        named: &[PathBuf],
        client: Option<&Client>,
    ) -> Self {
        let mut site = Self::new(&Arc::new(Tree::home(home, &system.buffers)), home, Scope::User, None);
        let wanted = UserFile::all().filter(|file| client.is_none_or(|client| client.id == file.kind.client.id));
        let wanted: Vec<_> = wanted.map(|file| (file, file.moved(system))).collect();
        let mut in_use = Vec::new();
        for (folder, route) in wanted.iter().filter_map(|(_, moved)| moved.as_ref()) {
            let before = site.files.len();
            site.look_up(*route, folder);
            in_use.extend((site.files.len() > before).then_some((route.kind.client.id, folder)));
        }
        // With none of a client's files at the new place, the usual one counts: a desktop app may lack the variable.
        let has_moved = |file: &UserFile, folder| {
            in_use.contains(&(file.kind.client.id, folder))
                && !named.iter().any(|it| home.join(file.path).starts_with(it))
        };
        let unmoved =
            wanted.iter().filter(|(file, to)| !to.as_ref().is_some_and(|(folder, _)| has_moved(file, folder)));
        let unmoved = unmoved.map(|(file, _)| file.route());
        let (in_cursor, elsewhere): (Vec<_>, Vec<_>) = unmoved.partition(|route| route.name == STRAY_FOLDER);
        site.follow(&in_cursor, home.join(STRAY_FOLDER), FileType::Folder, false);
        // Most routes start with one of a few folders, and most of those are absent.
        let mut is_there = foldhash::HashMap::default();
        for route in elsewhere {
            let has_start = || route.name.starts_with('*') || site.tree.exists(&home.join(route.name));
            if *is_there.entry(route.name).or_insert_with(has_start) {
                site.look_up(route, home);
            }
        }
        let checkouts = projects.iter().filter(|project| project.root == home || project.tree.is_repository);
        site.files.retain(|found| checkouts.clone().flat_map(|it| &it.files).all(|theirs| theirs.path != found.path));
        site.sort();
        site.files.dedup_by(|next, kept| next.path == kept.path);
        site
    }

    /// Lists a folder only for a wildcard, since those of a home folder can be large.
    fn look_up(&mut self, route: Route, folder: &Path) {
        if route.name.starts_with('*') {
            return self.add_folder(&[route], folder, false, 0);
        }
        let path = folder.join(route.name);
        match route.onward() {
            Some(onward) => self.look_up(onward, &path),
            None if self.tree.exists(&path) => self.files.push(Found { path, kind: route.kind, is_plain: false }),
            None => {}
        }
    }
}

/// Whether `path` is a user's file in the home folder, the folder of one, or a file beside one.
pub(super) fn holds(path: &Path, system: &System) -> bool {
    let below = system.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
    let Some(below) = below.filter(|below| !below.as_os_str().is_empty()) else { return false };
    let depth = below.iter().count();
    UserFile::all().map(UserFile::route).any(|route| {
        let is_beside = || below.parent().is_some_and(|folder| route.covers(folder)) && !system.is_folder(path);
        (depth + 1 >= route.length() && route.covers(below)) || (depth > 1 && depth == route.length() && is_beside())
    })
}

/// Whether a variable moves a user's file to `path`.
pub(super) fn has_moved_to(path: &Path, system: &System) -> bool {
    UserFile::all().filter_map(|file| file.moved(system)).any(|(folder, route)| {
        path.strip_prefix(folder).is_ok_and(|below| below.iter().count() == route.length() && route.covers(below))
    })
}
