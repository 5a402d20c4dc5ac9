//! Finds and reads the policy for each site.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::discovery::{Site, Workspace};
use crate::base::{error, parallel};
use crate::model::advisory::Advisories;
use crate::model::document::Document;
use crate::policy::{Authority, InvalidPolicy, Policies, Policy, RuleNames};
use crate::syntax::Format;
use crate::system::{self, System, Tree};

/// `--policy` and `--org-policy`, as canonical paths.
#[derive(Clone, Default)]
pub struct PolicyFiles {
    pub repository: Option<PathBuf>,
    pub organisation: Option<PathBuf>,
    /// The built-in advisories, and those from `--advisories`.
    pub advisories: Advisories,
}

/// Every policy of a workspace, read once.
#[derive(Clone, Default)]
pub struct PolicyStore {
    pub named: Policies,
    pub advisories: Advisories,
    /// The repositories' own policies by their folders. A later layer counts only where no earlier one applies.
    layers: Vec<HashMap<PathBuf, Arc<Policy>>>,
}

pub struct UnusablePolicy {
    pub name: String,
    pub error: InvalidPolicy,
    /// It was named on the command line.
    pub is_named: bool,
}

fn parse(
    bytes: io::Result<Vec<u8>>,
    path: &Path,
    system: &System,
    authority: Authority,
    rules: RuleNames,
) -> Result<Arc<Policy>, InvalidPolicy> {
    let name = system.name(path);
    let bytes = bytes.map_err(|failure| InvalidPolicy {
        message: format!("cannot read {name}: {}", error::reason(&failure)),
        mistakes: Vec::new(),
    })?;
    Policy::parse(&Document::open(path.to_owned(), name, &bytes, Format::Toml), authority, rules).map(Arc::new)
}

impl PolicyFiles {
    /// For a report on inventories alone, which has no repository to read a policy from.
    pub fn load_named(&self, system: &System, rules: RuleNames) -> Result<Policies, InvalidPolicy> {
        let read = |path: &Option<PathBuf>, authority| {
            path.as_deref().map(|path| parse(system.read(path), path, system, authority, rules)).transpose()
        };
        Ok(Policies {
            organisation: read(&self.organisation, Authority::Organisation)?,
            repository: read(&self.repository, Authority::Repository)?,
        })
    }

    /// A named policy inside a repository is read as that repository is: from the index or a commit, if it is there.
    pub fn load(&self, workspace: &Workspace, rules: RuleNames) -> (PolicyStore, Vec<UnusablePolicy>) {
        let system = &workspace.system;
        let mut invalid = Vec::new();
        let mut keep = |path: &Path, policy: Result<Arc<Policy>, InvalidPolicy>, is_named| {
            policy.map_err(|error| invalid.push(UnusablePolicy { name: system.name(path), error, is_named })).ok()
        };
        let mut read_named = |path: &Option<PathBuf>, authority| {
            let path = path.as_deref()?;
            let mut trees = workspace.trees().map(|sites| &sites[0].tree).filter(|tree| tree.relative(path).is_some());
            let in_git = trees.find(|tree| !tree.is_on_disk()).map(|tree| tree.read(path));
            let bytes = in_git.filter(|read| !read.as_ref().is_err_and(system::is_absent));
            let bytes = bytes.unwrap_or_else(|| system.read(path));
            keep(path, parse(bytes, path, system, authority, rules), true)
        };
        let organisation = read_named(&self.organisation, Authority::Organisation);
        let named = Policies { organisation, repository: read_named(&self.repository, Authority::Repository) };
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
            parse(bytes, path, system, Authority::Repository, rules)
        });
        let usable = found
            .iter()
            .zip(read)
            .filter_map(|((path, _), policy)| Some((path.parent()?.to_owned(), keep(path, policy, false)?)));
        (PolicyStore { named, advisories: self.advisories, layers: vec![usable.collect()] }, invalid)
    }

    /// Fails on the first policy that cannot be used.
    pub fn load_all(&self, workspace: &Workspace, rules: RuleNames) -> Result<PolicyStore, InvalidPolicy> {
        let (loaded, invalid) = self.load(workspace, rules);
        invalid.into_iter().next().map_or(Ok(loaded), |invalid| Err(invalid.error))
    }
}

impl PolicyStore {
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
        all.dedup_by(|a, b| Arc::ptr_eq(a, b));
        all
    }

    /// Makes `policy` govern `folder` too, unless one above it does.
    pub fn apply_in(&mut self, folder: &Path, policy: &Arc<Policy>) {
        if let Some(layer) = self.layers.first_mut() {
            layer.insert(folder.to_owned(), Arc::clone(policy));
        }
    }

    /// These policies, and `fallback`'s wherever these have none.
    pub fn or(mut self, fallback: &Self) -> Self {
        self.layers.extend(fallback.layers.iter().cloned());
        self.named.organisation = self.named.organisation.or_else(|| fallback.named.organisation.clone());
        self.named.repository = self.named.repository.or_else(|| fallback.named.repository.clone());
        self
    }
}
