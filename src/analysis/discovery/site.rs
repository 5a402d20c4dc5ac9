//! A folder that holds configuration, and which files those are.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::routes::{MARKERS, Route};
use crate::base::encoding::decode;
use crate::clients::FileKind;
use crate::system::{FileType, System, Tree, is_absent, is_not_checked_out, is_token_store};

pub const POLICY_FILE: &str = "mcpolicy.toml";
/// Names under which a policy is saved by mistake.
pub const STRAY_POLICY_FILES: [&str; 5] =
    ["mcpolicy.toml.txt", "policy.toml", ".mcpolicy.toml", "mcp-policy.toml", "mcppolicy.toml"];

pub(super) const STRAY_FOLDER: &str = ".cursor";
const STRAY_KEYWORDS: &[&str] = &["mcpServers"];
/// Signs of text that may hide a keyword: an escaped letter, UTF-16 without a byte order mark, a pointer of Git LFS.
const DISGUISES: [&str; 4] = ["\\u006", "\\u007", "\0", "git-lfs.github.com/spec"];
const MAX_STRAY_DEPTH: usize = 4;
/// What these hold is read where it lies.
const NO_STRAYS: [&str; 3] = ["plugins", "worktrees", "node_modules"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
}

impl Scope {
    /// A path as reports give it.
    pub fn name(self, path: &Path, system: &System) -> String {
        match self {
            Self::Project => system.name(path),
            Self::User => system.name_in_home(path),
        }
    }
}

pub struct Found {
    pub path: PathBuf,
    pub kind: FileKind,
    /// A regular file, reached through no link.
    pub is_plain: bool,
}

impl Found {
    /// Whether a file with this content can have anything to do with MCP.
    pub fn may_matter(&self, bytes: &[u8]) -> bool {
        let keywords = match self.kind.spec.keywords {
            [] if self.kind.is_stray() && !self.is_named_for_mcp() => STRAY_KEYWORDS,
            [] => return true,
            keywords => keywords,
        };
        let (text, _) = decode(bytes);
        let is_disguised = || DISGUISES.iter().any(|sign| text.contains(sign));
        keywords.iter().any(|keyword| text.contains(keyword)) || (!self.kind.is_stray() && is_disguised())
    }

    fn is_named_for_mcp(&self) -> bool {
        self.path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("mcp.json"))
    }
}

/// A project, the home folder, or the root of a repository.
pub struct Site {
    pub tree: Arc<Tree>,
    pub root: PathBuf,
    pub scope: Scope,
    pub files: Vec<Found>,
    /// The topmost policy between this folder and the tree's root.
    pub policy: Option<Arc<Path>>,
    /// Files here that may be a policy, and are not that one.
    pub stray_policies: Vec<PathBuf>,
    /// Manifests that were read, and declare no servers.
    pub(super) passed_over: Vec<PathBuf>,
    /// Its `.cursor` holds only files that are among `files`, so a search of that folder would add nothing.
    pub(super) has_plain_cursor_folder: bool,
    /// False where the listing has shown that there is none, which saves asking the disk again.
    pub may_have_lock: bool,
    pub may_have_dotenv: bool,
    /// Folders and repositories here that could not be read.
    pub failures: Vec<(PathBuf, io::Error)>,
}

impl Site {
    pub fn read(&self, found: &Found) -> io::Result<Vec<u8>> {
        if found.is_plain { self.tree.read_plain(&found.path) } else { self.tree.read(&found.path) }
    }

    pub(super) fn new(tree: &Arc<Tree>, root: &Path, scope: Scope, policy: Option<Arc<Path>>) -> Self {
        let (files, stray_policies, passed_over, failures) = Default::default();
        Self {
            tree: Arc::clone(tree),
            root: root.to_owned(),
            scope,
            files,
            policy,
            stray_policies,
            passed_over,
            has_plain_cursor_folder: false,
            may_have_lock: true,
            may_have_dotenv: true,
            failures,
        }
    }

    /// Adds what a marker in this folder's listing leads to.
    pub(super) fn add_marked(&mut self, name: &OsStr, entry: FileType) {
        self.follow(&MARKERS.routes, self.root.join(name), entry, true);
    }

    /// Adds what the routes that take this path's last name lead to. `is_plain` is about the way there.
    pub(super) fn follow(&mut self, routes: &[Route], path: PathBuf, entry: FileType, is_plain: bool) {
        let name = path.file_name().unwrap_or_default();
        let mut onward = Vec::new();
        for route in routes.iter().filter(|route| route.accepts(name)) {
            let Some(next) = route.onward() else {
                let is_plain = is_plain && entry == FileType::File;
                return self.files.push(Found { path, kind: route.kind, is_plain });
            };
            onward.push(next);
        }
        let stray_depth = match self.scope {
            _ if !name.eq_ignore_ascii_case(STRAY_FOLDER) => 0,
            Scope::Project => MAX_STRAY_DEPTH,
            Scope::User => 1,
        };
        match entry {
            FileType::Folder => self.add_folder(&onward, &path, is_plain, stray_depth),
            FileType::Link => match self.tree.resolve(&path) {
                Err(error) if is_absent(&error) => self.failures.push((path, error)),
                _ => self.add_folder(&onward, &path, false, stray_depth),
            },
            FileType::File if self.tree.tracks_link(&path) => {
                let reason =
                    "it is a link that git has checked out as a file; set `core.symlinks`, or check with `--staged`";
                self.failures.push((path, io::Error::other(reason)));
            }
            FileType::File | FileType::Other => {}
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.stray_policies.is_empty() && self.failures.is_empty()
    }

    /// Whether it is a submodule that is not checked out.
    pub fn is_absent_submodule(&self) -> bool {
        self.failures.iter().any(|(path, error)| *path == self.root && is_not_checked_out(error))
    }

    /// Whether it has a file whose whole job is to define servers.
    pub fn has_servers(&self) -> bool {
        self.files.iter().any(|found| found.kind.configures_client() && !found.kind.spec.is_mixed)
    }

    pub(super) fn sort(&mut self) {
        self.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }

    pub(super) fn add_folder(&mut self, routes: &[Route], folder: &Path, is_plain: bool, stray_depth: usize) {
        let (files, policies) = (self.files.len(), self.stray_policies.len());
        match self.add_entries(routes, folder, is_plain, stray_depth) {
            // Among many clones, one may be named as a client's folder is: organisations have a `.github`.
            Ok(has_git) if has_git && self.scope == Scope::Project && !self.tree.is_repository => {
                self.files
                    .extract_if(files.., |found| std::ptr::eq(found.kind.spec, FileKind::STRAY.spec))
                    .for_each(drop);
                self.stray_policies.truncate(policies);
            }
            Err(error) if !is_absent(&error) => self.failures.push((folder.to_owned(), error)),
            _ => {}
        }
    }

    /// Returns whether the folder has a `.git`.
    fn add_entries(&mut self, routes: &[Route], folder: &Path, is_plain: bool, stray_depth: usize) -> io::Result<bool> {
        let (mut is_all_taken, mut has_git) = (true, false);
        Arc::clone(&self.tree).list(folder, &mut |name, entry| {
            let files = self.files.len();
            if name.eq_ignore_ascii_case(POLICY_FILE) && self.scope == Scope::Project {
                self.stray_policies.push(folder.join(name));
            } else if routes.iter().any(|route| route.accepts(name)) {
                self.follow(routes, folder.join(name), entry, is_plain);
            } else if stray_depth > 0 && entry == FileType::File && may_be_stray(name) {
                self.files.push(Found { path: folder.join(name), kind: FileKind::STRAY, is_plain });
            } else if stray_depth > 1 && entry == FileType::Folder && !NO_STRAYS.iter().any(|other| name == *other) {
                // No client reads these folders, so one that cannot be listed hides nothing that runs.
                let _ = self.add_entries(&[], &folder.join(name), is_plain, stray_depth - 1);
            }
            has_git |= name == ".git";
            is_all_taken &= entry == FileType::File && self.files.len() > files;
        })?;
        self.has_plain_cursor_folder |=
            is_all_taken && stray_depth == MAX_STRAY_DEPTH && folder == self.root.join(STRAY_FOLDER);
        Ok(has_git)
    }
}

/// Editors and browsers add endings, as in `mcp.json.txt`.
fn may_be_stray(name: &OsStr) -> bool {
    let path = Path::new(name);
    let is_json = path.extension().is_some_and(|end| ["json", "jsonc", "json5"].iter().any(|json| end == *json));
    (is_json || name.eq_ignore_ascii_case("mcp.json.txt")) && !is_token_store(path)
}

pub(super) fn is_policy_name(name: &OsStr) -> bool {
    STRAY_POLICY_FILES.iter().chain([&POLICY_FILE]).any(|policy| name.eq_ignore_ascii_case(policy))
}
