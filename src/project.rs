//! A site's files, read and understood: the view that rules ask their questions of.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::clients::{Client, Contents, FileKind, Role};
use crate::discovery::{Found, Places, Scope, Site};
use crate::document::{self, Document};
use crate::lock::{LOCK_FILE, Lock};
use crate::model::{Approval, EnvFile, Server};
use crate::syntax::{Format, Node, Source, Span, Value, env_file};
use crate::tree;
use crate::values::path::{self, Anchor};

/// Contents that stand in for what is on disk, while fixes are worked out.
pub type Overlay = HashMap<PathBuf, Vec<u8>>;

pub struct Project<'s> {
    pub site: &'s Site,
    pub files: Vec<ConfigFile>,
    pub stray_policies: Vec<Document>,
    /// Read only for a project that has approvals to compare with it.
    pub lock: Option<Lock>,
    pub unread: Vec<Unread>,
    by_name: OnceLock<HashMap<String, Vec<(usize, usize)>>>,
    manifest: OnceLock<serde_json::Value>,
    env_files: Mutex<HashMap<PathBuf, EnvFile>>,
}

pub struct ConfigFile {
    pub kind: FileKind,
    pub document: Document,
    pub servers: Vec<Server>,
    pub approvals: Vec<Approval>,
    inputs: foldhash::HashSet<String>,
    entry_spans: OnceLock<Vec<(Span, usize)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Unread {
    pub path: String,
    pub reason: String,
}

impl Unread {
    pub fn new(path: String, error: &std::io::Error) -> Self {
        Self { path, reason: crate::error::reason(error) }
    }
}

impl<'s> Project<'s> {
    pub fn load(site: &'s Site, places: &Places, overlay: &Overlay, is_excluded: impl Fn(&Path) -> bool) -> Self {
        let name = |path: &Path| places.name(path, site.scope);
        let failures = site.failures.iter().filter(|(path, _)| !is_excluded(path));
        let mut unread: Vec<_> = failures.map(|(path, error)| Unread::new(name(path), error)).collect();
        let mut files = Vec::with_capacity(site.files.len());
        for found in site.files.iter().filter(|found| !is_excluded(&found.path)) {
            let bytes = overlay.get(&found.path).cloned().map_or_else(|| site.read(found), Ok);
            match bytes {
                Ok(bytes) if found.kind.is_stray() && !mentions_servers(&bytes) => {}
                Ok(bytes) => files.push(ConfigFile::new(found, name(&found.path), &bytes)),
                Err(_) if found.kind.is_stray() => {}
                Err(error) => unread.push(Unread::new(name(&found.path), &error)),
            }
        }
        let stray_policies = site.stray_policies.iter().filter(|path| !is_excluded(path)).filter_map(|path| {
            Some(Document::open(path.clone(), name(path), &site.tree.read(path).ok()?, Format::Toml))
        });
        let needs_lock = site.scope == Scope::Project && files.iter().any(|file| !file.approvals.is_empty());
        let lock = (if needs_lock { Lock::read(site) } else { Ok(None) }).unwrap_or_else(|error| {
            unread.push(Unread::new(name(&site.root.join(LOCK_FILE)), &error));
            None
        });
        Self {
            site,
            files,
            stray_policies: stray_policies.collect(),
            lock,
            unread,
            by_name: OnceLock::new(),
            manifest: OnceLock::new(),
            env_files: Mutex::default(),
        }
    }

    pub fn is_users(&self) -> bool {
        self.site.scope == Scope::User
    }

    pub fn servers(&self) -> impl Iterator<Item = (&ConfigFile, &Server)> {
        self.files.iter().flat_map(|file| file.servers.iter().map(move |server| (file, server)))
    }

    pub fn servers_of<'p>(&'p self, client: &'p Client) -> impl Iterator<Item = &'p Server> {
        self.files.iter().filter(move |file| file.kind.client == client).flat_map(|file| &file.servers)
    }

    /// The client's servers with this name, in any case.
    pub fn servers_named<'p>(&'p self, client: &'p Client, name: &str) -> impl Iterator<Item = &'p Server> + use<'p> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::default();
            for (file_index, file) in self.files.iter().enumerate() {
                for (index, server) in file.servers.iter().enumerate() {
                    by_name.entry(server.name.raw().to_lowercase()).or_default().push((file_index, index));
                }
            }
            by_name
        });
        let places = if by_name.is_empty() { None } else { by_name.get(&name.to_lowercase()) };
        let found = places.into_iter().flatten().map(|&(file, index)| (&self.files[file], index));
        found.filter(move |(file, _)| file.kind.client == client).map(|(file, index)| &file.servers[index])
    }

    /// The user's server that competes with this one for its name. It wins only if it is for this project alone.
    pub fn namesake_in<'u>(&self, user: &'u Project, client: &'u Client, server: &Server) -> Option<&'u Server> {
        let applies_here =
            |theirs: &Server| theirs.only_in.as_ref().is_none_or(|folder| Path::new(folder.raw()) == self.site.root);
        let namesakes =
            user.servers_named(client, server.name.raw()).filter(|theirs| theirs.name == *server.name.raw());
        namesakes.filter(|theirs| !client.merges_entries && applies_here(theirs)).last()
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
                let rest = rest.replace("${/}", "/").replace("${pathSeparator}", "/");
                (!rest.contains(['$', '%', '*'])).then(|| tree::join(root, &rest))?
            }
            (Anchor::Absolute, Scope::User) if !written.contains('$') => PathBuf::from(written),
            _ => return None,
        };
        path.starts_with(&self.site.tree.root).then_some(path)
    }

    pub fn has(&self, written: &str) -> bool {
        self.locate(written).is_some_and(|path| self.site.tree.exists(&path))
    }

    /// Whether the path is there, or is ignored, as build output is until someone builds.
    pub fn may_have(&self, path: &Path) -> bool {
        let tree = &self.site.tree;
        tree.exists(path) || tree.is_ignored(path, false) || tree.is_ignored(path, true)
    }

    /// Whether the project's `package.json` lists this package.
    pub fn depends_on(&self, package: &str) -> bool {
        let read = || {
            let bytes = self.site.tree.read(&self.locate("package.json")?).ok()?;
            serde_json::from_str::<serde_json::Value>(&document::decode(&bytes).0).ok()
        };
        let manifest = self.manifest.get_or_init(|| read().unwrap_or_default());
        ["dependencies", "devDependencies"].iter().any(|list| manifest[list].get(package).is_some())
    }

    /// The names that an env file sets. Its values are dropped here.
    pub fn env_file(&self, written: &str) -> EnvFile {
        let Some(path) = self.locate(written) else { return EnvFile::Absent };
        let mut known = self.env_files.lock().unwrap_or_else(PoisonError::into_inner);
        let read = |path: &PathBuf| match self.site.tree.read(path) {
            Err(error) if tree::is_absent(&error) => EnvFile::Absent,
            Err(_) => EnvFile::Unreadable,
            Ok(bytes) => {
                let (text, _) = document::decode(&bytes);
                let mut seen = foldhash::HashSet::default();
                let names = env_file::assignments(&text).map(|(name, _)| name).filter(|name| seen.insert(*name));
                EnvFile::Names(names.map(str::to_owned).collect())
            }
        };
        known.entry(path).or_insert_with_key(read).clone()
    }

    pub fn env_file_of(&self, server: &Server) -> EnvFile {
        server.env_file.as_ref().map_or(EnvFile::Absent, |file| self.env_file(file.raw()))
    }
}

impl Drop for Project<'_> {
    fn drop(&mut self) {
        const WORTH_A_THREAD: usize = 100_000;
        // Freeing a large file's tree takes a sixth of the run, and nothing needs to wait for it.
        if self.files.iter().any(|file| file.source().text.len() > WORTH_A_THREAD) {
            let files = std::mem::take(&mut self.files);
            rayon::spawn(move || drop(files));
        }
    }
}

fn mentions_servers(bytes: &[u8]) -> bool {
    document::decode(bytes).0.contains("mcpServers")
}

impl ConfigFile {
    fn new(found: &Found, name: String, bytes: &[u8]) -> Self {
        let spec = found.kind.spec;
        let document = Document::open(found.path.clone(), name, bytes, spec.format);
        let mut contents = Contents::default();
        if let Some(root) = document.root() {
            (spec.read)(root, &mut contents);
        }
        let declared = document.root().and_then(|root| root.get("inputs")).map_or(&[][..], Node::items);
        let inputs = declared.iter().filter_map(|input| Some(input.text_at("id")?.raw().to_owned())).collect();
        let Contents { servers, approvals } = contents;
        Self { kind: found.kind, document, servers, approvals, inputs, entry_spans: OnceLock::new() }
    }

    pub fn client(&self) -> &'static Client {
        self.kind.client
    }

    pub fn role(&self) -> Role {
        self.kind.spec.role
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.document.source
    }

    /// The server whose entry holds the text at `span`.
    pub fn server_at(&self, span: Span) -> Option<&Server> {
        let spans = self.entry_spans.get_or_init(|| {
            let mut spans = Vec::new();
            for (index, server) in self.servers.iter().enumerate() {
                extents(&server.entry, &mut |span| spans.push((span, index)));
            }
            spans.sort_unstable();
            spans
        });
        let (entry, index) = spans[..spans.partition_point(|(entry, _)| entry.start <= span.start)].last()?;
        entry.contains(span).then(|| &self.servers[*index])
    }

    /// Whether the text at `span` has to do with MCP.
    pub fn concerns_mcp(&self, span: Span) -> bool {
        !self.kind.spec.is_mixed || self.server_at(span).is_some()
    }

    pub fn declares_input(&self, id: &str) -> bool {
        self.inputs.contains(id)
    }
}

/// A JSON object is one span, but a TOML table's span is only its header.
fn extents(node: &Node, each: &mut dyn FnMut(Span)) {
    match &node.value {
        Value::Object(members) if members.iter().any(|member| !node.at.span.contains(member.value.at.span)) => {
            members.iter().for_each(|member| extents(&member.value, each));
        }
        _ => each(node.at.span),
    }
}
