//! Finds the projects and the user's files that a command is about.

mod arguments;
mod home;
mod listing;
mod pending;
mod plugins;
mod routes;
mod site;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::base::{Error, prose};
use crate::clients::{Client, FileKind};
use crate::system::{Origin, System, Tree, repository_root};
use arguments::Discovery;
pub use arguments::{MAX_DEPTH_IN_PROJECT, absolute};
pub use site::{Found, POLICY_FILE, STRAY_POLICY_FILES, Scope, Site};

pub struct Workspace {
    pub system: System,
    /// In order of their trees, then of their folders.
    pub sites: Vec<Arc<Site>>,
    pub user: Option<Arc<Site>>,
    /// The folders that were searched.
    pub folders: Vec<PathBuf>,
    /// The files that were named, and folders such as `.cursor`. Their siblings are only context.
    pub named: Vec<PathBuf>,
    /// Files that two clients read, under each of their names.
    shared_by_links: OnceLock<HashSet<PathBuf>>,
}

impl Workspace {
    /// With no `paths`, searches the repository around the working directory, or else that folder.
    pub fn discover(paths: &[PathBuf], origin: &Origin, system: System, reads_user_files: bool) -> Result<Self, Error> {
        let default = [repository_root(&system.cwd).unwrap_or(&system.cwd).to_owned()];
        let mut discovery = Discovery::new(origin, &system);
        let (mut folders, mut named) = (Vec::new(), Vec::new());
        for path in if paths.is_empty() { &default } else { paths } {
            let absolute = absolute(&system.cwd.join(path), &system);
            let is_folder = discovery.add(&absolute).map_err(|reason| {
                let shown = if paths.is_empty() { system.name(&absolute) } else { path.display().to_string() };
                Error::new(format!("cannot check {shown}: {reason}"))
            })?;
            if is_folder { &mut folders } else { &mut named }.push(absolute);
        }
        let sites = discovery.finish();
        if *origin != Origin::WorkingTree && sites.is_empty() && !folders.is_empty() {
            return Err(Error::new("`--staged` and `--rev` read from git, and no repository was found"));
        }
        let names_user_file =
            || named.iter().any(|path| home::holds(path, &system) || home::has_moved_to(path, &system));
        let user = system
            .home
            .as_deref()
            .filter(|_| reads_user_files || names_user_file())
            .map(|home| Arc::new(Site::of_home(home, &system, &sites, &named, None)));
        Ok(Self { system, sites, user, folders, named, shared_by_links: OnceLock::new() })
    }

    /// The projects that an earlier search of `folders` found, as they are now, with the user's files. It searches
    /// nothing, so its cost does not depend on the size of the trees. With a `client`, only its files are looked for in
    /// the home folder.
    pub fn of_projects<'p>(
        projects: impl IntoIterator<Item = &'p Path>,
        folders: &[PathBuf],
        system: System,
        client: Option<&Client>,
    ) -> Self {
        let mut discovery = Discovery::new(&Origin::WorkingTree, &system);
        projects.into_iter().for_each(|project| discovery.add_project(project, folders));
        let sites = discovery.finish();
        let user = system.home.as_deref().map(|home| Arc::new(Site::of_home(home, &system, &sites, &[], client)));
        Self { system, sites, user, folders: folders.to_vec(), named: Vec::new(), shared_by_links: OnceLock::new() }
    }

    /// The same folders in other versions of their trees.
    pub fn in_trees(&self, trees: &[Arc<Tree>]) -> Self {
        let mut discovery = Discovery::new(&Origin::Index, &self.system);
        for tree in trees {
            let starts: Vec<_> = self.folders.iter().filter(|folder| folder.starts_with(&tree.root)).collect();
            // A folder that this version lacks may have moved from anywhere.
            let is_partial = !starts.is_empty() && self.named.is_empty() && starts.iter().all(|it| tree.exists(it));
            for start in if is_partial { starts } else { vec![&tree.root] } {
                discovery.add_folder(tree, start);
            }
        }
        let user = self.user.clone();
        Self {
            sites: discovery.finish(),
            user,
            system: self.system.clone(),
            folders: self.folders.clone(),
            named: self.named.clone(),
            shared_by_links: OnceLock::new(),
        }
    }

    /// The folder of the one project that is meant: the nearest around `start`, or else the only one.
    pub fn project_around(&self, start: &Path, counts: impl Fn(&Site) -> bool) -> Result<PathBuf, Error> {
        let roots: Vec<_> = self.sites.iter().filter(|site| counts(site)).map(|site| &site.root).collect();
        match (roots.iter().filter(|root| start.starts_with(root)).max(), &roots[..]) {
            (Some(root), _) | (None, [root]) => Ok(root.to_path_buf()),
            // A folder with no servers of its own still has a policy for the user's.
            (None, []) => Ok(self.sites.first().map_or(start, |site| &site.root).to_owned()),
            (None, _) => {
                let names = roots.iter().map(|root| self.system.name(root));
                Err(Error::new(format!("there are several projects; name one: {}", prose::list(names, 10))))
            }
        }
    }

    /// The sites of each tree.
    pub fn trees(&self) -> impl Iterator<Item = &[Arc<Site>]> {
        self.sites.chunk_by(|a, b| a.tree.root == b.tree.root)
    }

    /// The repositories that were found. Outside git, each project counts as one.
    pub fn repository_count(&self) -> usize {
        let count = |sites: &[Arc<Site>]| {
            if sites[0].tree.is_repository { 1 } else { sites.iter().filter(|site| !site.files.is_empty()).count() }
        };
        self.trees().map(count).sum()
    }

    /// Whether the user asked about this file, and not only about one beside it.
    pub fn is_asked_about(&self, path: &Path, site: &Site) -> bool {
        self.named.is_empty()
            || self.is_named(path)
            || self.folders.iter().any(|folder| site.scope == Scope::User || site.root.starts_with(folder))
    }

    /// Whether a link lets two clients read this file, so that a fix for one could break the other.
    pub fn has_two_readers(&self, path: &Path) -> bool {
        let find = || {
            let mut shared = HashSet::default();
            let mut readers = HashMap::<PathBuf, Vec<&Found>>::default();
            let files =
                self.sites.iter().chain(&self.user).flat_map(|site| site.files.iter().map(move |found| (site, found)));
            for (site, found) in files.filter(|(_, found)| !found.is_plain && !found.kind.is_stray()) {
                site.tree
                    .resolve(&found.path)
                    .into_iter()
                    .for_each(|real| readers.entry(real).or_default().push(found));
            }
            for (real, links) in readers {
                let owner = FileKind::all()
                    .find(|kind| kind.spec.project.is_some_and(|name| real.ends_with(name)) && !kind.is_stray());
                if links.iter().map(|link| link.kind).chain(owner).any(|kind| kind.client != links[0].kind.client) {
                    shared.extend(links.iter().map(|link| link.path.clone()).chain([real]));
                }
            }
            shared
        };
        let shared = self.shared_by_links.get_or_init(find);
        !shared.is_empty() && shared.contains(path)
    }

    pub fn is_searched(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    pub fn is_named(&self, path: &Path) -> bool {
        self.named.iter().any(|named| path.starts_with(named))
    }
}
