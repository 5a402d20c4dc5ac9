//! Reads the files of one site. What they hold does not depend on any policy's entries.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::ConfigFile;
use super::discovery::{Scope, Site};
use crate::clients::Client;
use crate::model::Server;
use crate::model::document::Document;
use crate::model::lock::{LOCK_FILE, Lock};
use crate::syntax::Format;
use crate::system::System;

/// A path that could not be read, and so never counts as clean.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Unread {
    pub path: String,
    pub reason: String,
}

impl Unread {
    pub fn new(path: String, error: &std::io::Error) -> Self {
        Self { path, reason: crate::base::error::reason(error) }
    }
}

pub(super) struct Folder {
    pub files: Vec<ConfigFile>,
    /// Files in the folders above, whose entries a client merges with these.
    pub files_above: Vec<ConfigFile>,
    pub stray_policies: Vec<Document>,
    pub lock: Option<Lock>,
    pub unread: Vec<Unread>,
    /// The file and the place in it of each server, by its name in lower case.
    by_name: OnceLock<HashMap<String, Vec<(usize, usize)>>>,
}

impl Folder {
    pub fn read(site: &Site, system: &System, is_excluded: impl Fn(&Path) -> bool) -> Arc<Self> {
        let name = |path: &Path| site.scope.name(path, system);
        let failures = site.failures.iter().filter(|(path, _)| !is_excluded(path));
        let mut unread: Vec<_> = failures.map(|(path, error)| Unread::new(name(path), error)).collect();
        let mut files = Vec::with_capacity(site.files.len());
        for found in site.files.iter().filter(|found| !is_excluded(&found.path)) {
            match site.read(found) {
                Ok(bytes) if !found.may_matter(&bytes) => {}
                Ok(bytes) => files.push(ConfigFile::new(found, name(&found.path), &bytes)),
                Err(_) if found.kind.is_stray() => {}
                Err(error) => unread.push(Unread::new(name(&found.path), &error)),
            }
        }
        files.retain(|file| !file.is_bystander());
        let stray_policies = site.stray_policies.iter().filter(|path| !is_excluded(path)).filter_map(|path| {
            Some(Document::open(path.clone(), name(path), &site.tree.read(path).ok()?, Format::Toml))
        });
        let needs_lock = site.may_have_lock && site.scope == Scope::Project && !files.is_empty();
        let lock = (if needs_lock { Lock::read(&site.tree, &site.root) } else { Ok(None) }).unwrap_or_else(|error| {
            unread.push(Unread::new(name(&site.root.join(LOCK_FILE)), &error));
            None
        });
        let files_above = super::loading::files_above(site, &files, name);
        Arc::new(Self {
            files,
            files_above,
            stray_policies: stray_policies.collect(),
            lock,
            unread,
            by_name: OnceLock::new(),
        })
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
}

impl Drop for Folder {
    fn drop(&mut self) {
        const WORTH_A_THREAD: usize = 100_000;
        // Freeing a large file's tree takes a sixth of the run, and nothing needs to wait for it.
        if self.files.iter().any(|file| file.source().text.len() > WORTH_A_THREAD) {
            let files = std::mem::take(&mut self.files);
            rayon::spawn(move || drop(files));
        }
    }
}
