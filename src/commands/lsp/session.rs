//! What the editor has open, and the analysis of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;

use super::document::{OpenDocument, Role};
use super::protocol::Abilities;
use crate::analysis::discovery::{self, Site, Workspace};
use crate::analysis::{PolicyFiles, PolicyStore, Project, Scan, UnusablePolicy};
use crate::clients::Client;
use crate::lint::{Check, Report, Rule, UserFiles};
use crate::model::Targets;
use crate::model::lock::LOCK_FILE;
use crate::syntax::Source;
use crate::system::{self, System};

pub struct Session {
    pub abilities: Abilities,
    /// It has no buffers.
    pub disk: System,
    pub documents: BTreeMap<PathBuf, OpenDocument>,
    /// The projects in the folders, once they have been searched.
    pub found: Option<BTreeSet<PathBuf>>,
    /// Each folder's real path, and the editor's path for it.
    folders: Vec<(PathBuf, PathBuf)>,
    pub policy_files: PolicyFiles,
    /// Each policy as it last was without mistakes. That stays in force while a new line is half typed.
    usable_policies: BTreeMap<PathBuf, Arc<Source>>,
}

/// Some projects with their policies, ready to be checked.
pub struct Loaded {
    pub workspace: Workspace,
    policies: PolicyStore,
    pub unusable: Vec<UnusablePolicy>,
}

impl Session {
    pub fn new(disk: System, policy_files: PolicyFiles) -> Self {
        let (abilities, documents, found, folders, usable_policies) = Default::default();
        Self { abilities, disk, documents, found, folders, policy_files, usable_policies }
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|(real, _)| real.clone()).collect()
    }

    pub fn change_folders<'u>(&mut self, added: impl Iterator<Item = &'u str>, removed: impl Iterator<Item = &'u str>) {
        for gone in removed.filter_map(written_path) {
            self.folders.retain(|(_, written)| *written != gone);
        }
        let added = added.filter_map(written_path);
        self.folders.extend(added.map(|written| (discovery::absolute(&written, &self.disk), written)));
        // Messages name files from here, as they do for `check` in this folder.
        if let Some((first, _)) = self.folders.first() {
            self.disk.cwd.clone_from(first);
        }
    }

    /// `None` for a document that is not a file.
    pub fn path_of(&self, uri: &str) -> Option<PathBuf> {
        let open = self.documents.iter().find(|(_, document)| document.uri == uri).map(|(path, _)| path.clone());
        open.or_else(|| Some(discovery::absolute(&written_path(uri)?, &self.disk)))
    }

    /// In the editor's own terms, even where it reaches a folder through a link.
    pub fn uri_of(&self, path: &Path) -> String {
        if let Some(document) = self.documents.get(path) {
            return document.uri.clone();
        }
        let written = self.folders.iter().find_map(|(real, written)| Some(written.join(path.strip_prefix(real).ok()?)));
        Url::from_file_path(written.as_deref().unwrap_or(path)).map(String::from).unwrap_or_default()
    }

    /// The file that a report calls `name`.
    pub fn path_named(&self, name: &str) -> PathBuf {
        match (name.strip_prefix("~/"), &self.disk.home) {
            (Some(below), Some(home)) => system::join(home, below),
            _ if Path::new(name).is_absolute() => name.into(),
            _ => system::join(&self.disk.cwd, name),
        }
    }

    /// Works out again what the open file at `path` is, by asking each folder above it which files it has.
    pub fn identify(&mut self, path: &Path) {
        let folders = self.folders();
        let above = path.ancestors().skip(1).take(discovery::MAX_DEPTH_IN_PROJECT);
        let repository = system::repository_root(path);
        let tops: Vec<_> =
            folders.iter().map(PathBuf::as_path).chain(repository).filter(|top| path.starts_with(top)).collect();
        let above = above.filter(|folder| tops.is_empty() || tops.iter().any(|top| folder.starts_with(top)));
        let mut system = self.disk.clone();
        self.documents.get(path).inspect(|document| system.buffers.insert(path.to_owned(), &document.text));
        let workspace = Workspace::of_projects(above, &folders, system, None);

        let is_organisations = self.policy_files.organisation.as_deref() == Some(path);
        let is_users = workspace.user.iter().any(|site| has_file(site, path));
        let role = match workspace.sites.iter().find_map(|site| role_in(site, path)) {
            _ if is_users || is_organisations => Some(Role { project: None, client: None }),
            role => role,
        };
        if let Some(document) = self.documents.get_mut(path) {
            document.role = role;
            document.reread(path, &self.disk);
        }
    }

    /// The projects that an edit to `path` bears on. `fixed` stands in for the editor's text of that file.
    pub fn load_around(&self, path: &Path, fixed: Option<&str>) -> Loaded {
        let role = self.documents.get(path).and_then(|document| document.role.as_ref());
        self.load(role.and_then(|role| role.project.as_deref().zip(role.client)), fixed.map(|text| (path, text)))
    }

    /// One project with one client's files in the home folder, or else everything.
    pub fn load(&self, only: Option<(&Path, &Client)>, fixed: Option<(&Path, &str)>) -> Loaded {
        let mut system = self.disk.clone();
        fixed.inspect(|(path, text)| system.buffers.insert(path.to_path_buf(), text));
        for (path, document) in self.documents.iter().filter(|(path, _)| fixed.is_none_or(|(own, _)| own != *path)) {
            document.stand_in().inspect(|text| system.buffers.insert(path.clone(), text));
        }
        let rules = Rule::names();
        let mut workspace = self.workspace(only, system.clone());
        let (mut policies, unusable) = self.policy_files.load(&workspace, &rules);
        if !unusable.is_empty() {
            let mistakes = unusable.iter().filter_map(|policy| policy.error.mistakes.first());
            for earlier in mistakes.filter_map(|mistake| self.usable_policies.get(&mistake.at.source.path)) {
                system.buffers.insert(earlier.path.clone(), &earlier.text);
            }
            workspace = self.workspace(only, system);
            (policies, _) = self.policy_files.load(&workspace, &rules);
        }
        Loaded { workspace, policies, unusable }
    }

    pub fn remember_policies(&mut self, loaded: &Loaded) {
        let sources = loaded.policies.all().into_iter().map(|policy| &policy.source);
        self.usable_policies.extend(sources.map(|source| (source.path.clone(), Arc::clone(source))));
    }

    /// The policies that should govern `site`, and are missing from `loaded`.
    pub fn missing_policies<'s>(&'s self, loaded: &Loaded, site: &'s Site) -> impl Iterator<Item = &'s Path> + use<'s> {
        let in_force = loaded.policies.for_site(site);
        let own = site.policy.as_deref().filter(|_| in_force.repository.is_none());
        own.into_iter().chain(self.policy_files.organisation.as_deref().filter(|_| in_force.organisation.is_none()))
    }

    pub fn is_policy(&self, loaded: &Loaded, path: &Path) -> bool {
        let own = loaded.workspace.sites.iter().filter_map(|site| site.policy.as_deref());
        own.chain(self.policy_files.organisation.as_deref()).any(|policy| policy == path)
    }

    fn workspace(&self, only: Option<(&Path, &Client)>, system: System) -> Workspace {
        let open = self.documents.values().filter_map(|document| document.role.as_ref()?.project.as_deref());
        let projects: BTreeSet<&Path> = match only {
            Some((project, _)) => [project].into(),
            None => self.found.iter().flatten().map(PathBuf::as_path).chain(open).collect(),
        };
        let client = only.map(|(_, client)| client);
        let mut workspace = Workspace::of_projects(projects.iter().copied(), &self.folders(), system, client);
        // Naming what was looked at tells the check that there may be more, so it calls no exception unused.
        if only.is_some() || self.found.is_none() || self.folders.is_empty() {
            let named = projects.into_iter().chain(self.disk.home.as_deref());
            workspace.named = named.chain(self.policy_files.organisation.as_deref()).map(Path::to_owned).collect();
        }
        workspace
    }
}

impl Loaded {
    pub fn report(&self) -> Report {
        Check { scan: self.scan(), user_files: UserFiles::Check, requires_lock: false }.report()
    }

    /// A user's file is in one project for each policy that judges it.
    pub fn projects(&self) -> Vec<Arc<Project>> {
        self.scan().analyse().into_iter().flat_map(|analysis| analysis.projects).collect()
    }

    fn scan(&self) -> Scan<'_> {
        Scan { workspace: &self.workspace, policies: &self.policies, targets: Targets::default() }
    }
}

fn written_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

fn has_file(site: &Site, path: &Path) -> bool {
    site.files.iter().any(|found| found.path == path) || site.stray_policies.iter().any(|stray| stray == path)
}

fn role_in(site: &Site, path: &Path) -> Option<Role> {
    // What a root without servers lacks depends on whether any project below it has some.
    let is_bare_root = site.root == site.tree.root && !site.has_servers();
    let client = site.files.iter().find(|found| found.path == path && !is_bare_root).map(|found| found.kind.client);
    (has_file(site, path) || site.policy.as_deref() == Some(path) || path == site.root.join(LOCK_FILE))
        .then(|| Role { project: Some(site.root.clone()), client })
}
