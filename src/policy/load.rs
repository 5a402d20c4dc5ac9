//! Finds and reads the policy for each site.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Policies, Policy, RuleNames};
use crate::Error;
use crate::document::Document;
use crate::finding::Authority;
use crate::parallel;
use crate::syntax::Format;
use crate::tree::{self, MAX_FILE_SIZE, Places, Scope, Site, Tree, Workspace};

/// `--policy` and `--org-policy`, as canonical paths.
#[derive(Clone, Default)]
pub struct PolicyFiles {
    pub repository: Option<PathBuf>,
    pub organisation: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct Loaded {
    pub named: Policies,
    /// The repositories' own policies by their folders. A later layer counts only where no earlier one applies.
    layers: Vec<HashMap<PathBuf, Arc<Policy>>>,
}

/// A policy in a repository that could not be used, by name.
pub type Invalid = Vec<(String, Error)>;

impl Policy {
    pub fn read(
        bytes: io::Result<Vec<u8>>,
        path: &Path,
        places: &Places,
        authority: Authority,
        rules: RuleNames,
    ) -> Result<Arc<Self>, Error> {
        let name = places.name(path, Scope::Project);
        let bytes =
            bytes.map_err(|error| Error::new(format!("cannot read {name}: {}", crate::error::reason(&error))))?;
        Self::parse(&Document::open(path.to_owned(), name, &bytes, Format::Toml), authority, rules).map(Arc::new)
    }
}

impl PolicyFiles {
    /// A named policy inside a repository is read as that repository is: from the index or a commit, if it is there.
    pub fn load(&self, workspace: &Workspace, rules: RuleNames) -> Result<(Loaded, Invalid), Error> {
        let places = &workspace.places;
        let named = |path: &Option<PathBuf>, authority| {
            let Some(path) = path else { return Ok(None) };
            let holder = workspace
                .trees()
                .map(|sites| &sites[0].tree)
                .find(|tree| tree.is_repository && tree.relative(path).is_some() && tree.exists(path));
            let bytes = holder.map_or_else(|| tree::read_file(path, MAX_FILE_SIZE), |tree| tree.read(path));
            Policy::read(bytes, path, places, authority, rules).map(Some)
        };
        let named = Policies {
            organisation: named(&self.organisation, Authority::Organisation)?,
            repository: named(&self.repository, Authority::Repository)?,
        };
        let wanted = workspace.sites.iter().filter(|_| self.repository.is_none());
        let mut found: Vec<(&Path, &Tree)> =
            wanted.filter_map(|site| Some((site.policy.as_deref()?, &*site.tree))).collect();
        found.sort_by_key(|(path, _)| path.as_os_str());
        found.dedup_by_key(|(path, _)| path.as_os_str());
        let read = parallel::map(&found, |(path, tree)| {
            let bytes = tree.read(path);
            if found.len() > 1 {
                tree.release();
            }
            Policy::read(bytes, path, places, Authority::Repository, rules)
        });
        let (mut by_folder, mut invalid) = (HashMap::default(), Vec::new());
        for ((path, _), policy) in found.into_iter().zip(read) {
            match policy {
                Ok(policy) => by_folder.extend(path.parent().map(|folder| (folder.to_owned(), policy))),
                Err(error) => invalid.push((places.name(path, Scope::Project), error)),
            }
        }
        Ok((Loaded { named, layers: vec![by_folder] }, invalid))
    }

    /// Fails on the first policy that cannot be used.
    pub fn load_all(&self, workspace: &Workspace, rules: RuleNames) -> Result<Loaded, Error> {
        let (loaded, invalid) = self.load(workspace, rules)?;
        invalid.into_iter().next().map_or(Ok(loaded), |(_, error)| Err(error))
    }
}

impl Loaded {
    pub fn for_site(&self, site: &Site) -> Policies {
        let folders =
            || site.root.ancestors().take_while(|folder| folder.as_os_str().len() >= site.tree.root.as_os_str().len());
        let own = || {
            self.layers
                .iter()
                .filter(|layer| !layer.is_empty())
                .find_map(|layer| folders().filter_map(|folder| layer.get(folder)).last())
        };
        Policies {
            repository: self.named.repository.as_ref().or_else(own).cloned(),
            organisation: self.named.organisation.clone(),
        }
    }

    /// Every policy, in order of their paths.
    pub fn all(&self) -> Vec<&Arc<Policy>> {
        let own = self.layers.iter().flat_map(HashMap::values);
        let mut all: Vec<_> = self.named.organisation.iter().chain(&self.named.repository).chain(own).collect();
        all.sort_by(|a, b| a.source.name.cmp(&b.source.name));
        all
    }

    /// These policies, and `fallback`'s wherever these have none.
    pub fn or(mut self, fallback: &Self) -> Self {
        self.layers.extend(fallback.layers.iter().cloned());
        self
    }
}
