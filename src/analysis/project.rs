//! One project, or the user's own files, under the policies that govern it. Rules ask their questions of this.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::civil::Date;

use super::discovery::{Scope, Site};
use super::env_files::EnvFiles;
use super::folder::Folder;
use super::loading::Loading;
use super::registries::Redirect;
use super::{ConfigFile, Decided, Decision, ServerNames, Unread};
use crate::base::{encoding, parallel};
use crate::clients::Client;
use crate::model::advisory::Advisories;
use crate::model::document::Document;
use crate::model::lock::Lock;
use crate::model::{Server, Surfaces, Targets};
use crate::policy::{Occasion, Policies};
use crate::system::{self, Tree};
use crate::values::path::{self, Anchor};
use crate::values::template::{self, Form};

pub struct Project {
    pub site: Arc<Site>,
    pub policies: Policies,
    /// From the command line, or else from the policies.
    pub targets: Targets,
    pub today: Date,
    pub surroundings: Surroundings,
    folder: Arc<Folder>,
    /// For each file, one for each of its servers.
    decisions: Vec<Vec<Decision>>,
    manifest: OnceLock<serde_json::Value>,
    has_dotenv: OnceLock<bool>,
    pub(super) env_files: EnvFiles,
    pub(super) redirects: OnceLock<Vec<Redirect>>,
}

/// What lies around a project, or around the user's files.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// Beside a project, the user's files. Beside the user's files, the project, if only one is looked at.
    pub counterpart: Option<Arc<Project>>,
    /// Beside a project, the user's servers. Beside the user's files, the servers of every project.
    pub other_servers: Arc<ServerNames>,
    /// The repository whose policy this is, for `repos`.
    pub repository: Option<Arc<Tree>>,
    /// Beside the user's files, the roots of all the trees that are looked at.
    pub roots: Arc<foldhash::HashSet<PathBuf>>,
    /// No project in the tree has a file for servers.
    pub tree_has_no_servers: bool,
    pub advisories: Advisories,
}

impl Project {
    /// `given` replaces each of the policies' lists of targets for which it has one.
    pub(super) fn new(
        site: &Arc<Site>,
        folder: Arc<Folder>,
        policies: Policies,
        given: Targets,
        today: Date,
        surroundings: Surroundings,
    ) -> Arc<Self> {
        let mut project = Self {
            site: Arc::clone(site),
            targets: given.or(policies.targets()),
            policies,
            today,
            surroundings,
            folder,
            decisions: Vec::new(),
            manifest: OnceLock::new(),
            has_dotenv: OnceLock::new(),
            env_files: EnvFiles::default(),
            redirects: OnceLock::new(),
        };
        project.decisions = project.decide();
        Arc::new(project)
    }

    fn decide(&self) -> Vec<Vec<Decision>> {
        let mut by_client = foldhash::HashMap::default();
        let decide = |file: &ConfigFile| {
            if file.servers.is_empty() {
                return Vec::new();
            }
            let loading = &*by_client
                .entry(std::ptr::from_ref(file.client()))
                .or_insert_with(|| Loading::new(self, file.client()));
            parallel::map_many(&file.servers, |server| Decision::of(self, file, server, loading.fate(file, server)))
        };
        self.files().iter().map(decide).collect()
    }

    pub fn files(&self) -> &[ConfigFile] {
        &self.folder.files
    }

    pub(super) fn files_above(&self) -> &[ConfigFile] {
        &self.folder.files_above
    }

    pub fn file_at(&self, path: &Path) -> Option<&ConfigFile> {
        self.files().iter().find(|file| file.source().path == path)
    }

    /// Files here that may be a policy, and are not the one in use.
    pub fn stray_policies(&self) -> &[Document] {
        &self.folder.stray_policies
    }

    pub fn lock(&self) -> Option<&Lock> {
        self.folder.lock.as_ref()
    }

    pub fn unread(&self) -> &[Unread] {
        &self.folder.unread
    }

    /// Every server that counts here, with what was decided about it.
    pub fn decided(&self) -> impl Iterator<Item = Decided<'_>> {
        self.files().iter().flat_map(|file| self.decided_in(file))
    }

    /// `file` is one of this project's.
    pub fn decided_in<'p>(&'p self, file: &'p ConfigFile) -> impl Iterator<Item = Decided<'p>> {
        let index = self.files().iter().position(|own| std::ptr::eq(own, file));
        let decisions = index.map_or(&[][..], |index| &self.decisions[index]);
        let decided =
            file.servers.iter().zip(decisions).map(move |(server, decision)| Decided { file, server, decision });
        decided.filter(|decided| self.applies(decided.server))
    }

    /// A user's server that is for one project counts only when that project is looked at.
    pub fn applies(&self, server: &Server) -> bool {
        let is_looked_at = |folder: &str| Path::new(folder).ancestors().any(|it| self.surroundings.roots.contains(it));
        server.only_in.as_ref().is_none_or(|folder| is_looked_at(folder.raw()))
    }

    /// Where and when the policies judge the file at `path`.
    pub fn occasion<'p>(&'p self, path: &'p Path) -> Occasion<'p> {
        Occasion {
            repository: self.surroundings.repository.as_ref().map_or("", |tree| tree.name()),
            path: self.site.tree.relative(path).filter(|_| !self.is_users()),
            today: self.today,
        }
    }

    /// Whether the team needs any of these surfaces to work.
    pub fn wants(&self, surfaces: Surfaces) -> bool {
        self.targets.effective().surfaces.intersects(surfaces)
    }

    pub fn is_editor_only(&self) -> bool {
        self.targets.surfaces == Surfaces::EDITOR
    }

    /// Whether a change to a server's command line or URL could make a policy refuse it.
    pub fn has_allow_entries(&self) -> bool {
        self.policies.iter().any(|policy| !policy.allow.is_empty())
    }

    pub fn is_users(&self) -> bool {
        self.site.scope == Scope::User
    }

    pub fn servers(&self) -> impl Iterator<Item = (&ConfigFile, &Server)> {
        self.files().iter().flat_map(|file| file.servers.iter().map(move |server| (file, server)))
    }

    pub fn servers_of<'p>(&'p self, client: &'p Client) -> impl Iterator<Item = &'p Server> {
        self.files().iter().filter(move |file| file.kind.client == client).flat_map(|file| &file.servers)
    }

    /// The client's servers with this name, in any case.
    pub fn servers_named<'p>(&'p self, client: &'p Client, name: &str) -> impl Iterator<Item = &'p Server> + use<'p> {
        self.folder.servers_named(client, name)
    }

    /// The server in the counterpart that competes with this one for its name. A project's wins, unless the user's is
    /// for that project alone.
    pub fn namesake<'p>(&'p self, client: &'p Client, server: &Server) -> Option<&'p Server> {
        let other =
            self.surroundings.counterpart.as_ref().filter(|_| !client.merges_entries && !client.is_plugin_format())?;
        let root = if self.is_users() { &other.site.root } else { &self.site.root };
        let is_here = |server: &Server| server.only_in.as_ref().is_none_or(|folder| Path::new(folder.raw()) == root);
        let namesakes = other.servers_named(client, server.name.raw());
        namesakes.filter(|theirs| theirs.name == *server.name.raw() && is_here(theirs) && is_here(server)).last()
    }

    /// Whether others get this file by cloning the repository.
    pub fn shares(&self, file: &ConfigFile) -> bool {
        let (tree, path) = (&self.site.tree, &file.document.source.path);
        tree.is_shared(path, false)
            || tree.resolve(path).is_ok_and(|real| real != *path && tree.is_shared(&real, false))
    }

    /// Where a path written in one of these files leads, if that is inside this tree and the same for everyone.
    pub fn locate(&self, written: &str) -> Option<PathBuf> {
        let root = &self.site.root;
        let path = match (path::anchor(written), self.site.scope) {
            (Anchor::Relative(rest) | Anchor::Workspace(rest), Scope::Project) | (Anchor::Home(rest), Scope::User) => {
                let rest = template::expand(rest, |variable| (variable.form == Form::Separator).then_some("/"));
                (!rest.contains(['$', '%', '*'])).then(|| system::join(root, &rest))?
            }
            (Anchor::Absolute, Scope::User) if !written.contains('$') => PathBuf::from(written),
            _ => return None,
        };
        path.starts_with(&self.site.tree.root).then_some(path)
    }

    pub fn has(&self, written: &str) -> bool {
        self.locate(written).is_some_and(|path| self.site.tree.exists(&path))
    }

    pub fn has_dotenv(&self) -> bool {
        self.site.may_have_dotenv && *self.has_dotenv.get_or_init(|| self.has(".env"))
    }

    /// Whether the path is there, or is ignored, as build output is until someone builds.
    pub fn may_have(&self, path: &Path) -> bool {
        let tree = &self.site.tree;
        tree.exists(path) || tree.is_ignored(path, false) || tree.is_ignored(path, true)
    }

    /// `None` unless the file can be read, and is JSON.
    pub fn json_at(&self, path: &Path) -> Option<serde_json::Value> {
        serde_json::from_str(&encoding::decode(&self.site.tree.read(path).ok()?).0).ok()
    }

    /// The project's `package.json`, or null.
    pub fn manifest(&self) -> &serde_json::Value {
        self.manifest
            .get_or_init(|| self.locate("package.json").and_then(|path| self.json_at(&path)).unwrap_or_default())
    }

    /// Whether the project's `package.json` lists this package.
    pub fn depends_on(&self, package: &str) -> bool {
        let manifest = self.manifest();
        ["dependencies", "devDependencies"].iter().any(|list| manifest[list].get(package).is_some())
    }
}
