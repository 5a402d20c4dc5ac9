//! Turns the paths on a command line into the sites to check.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::home;
use super::pending::Pending;
use super::routes::MARKERS;
use super::site::{Found, Scope, Site, is_policy_name};
use super::walk::Walker;
use crate::clients::FileKind;
use crate::system::{Origin, System, Tree, repository_root};

/// No file that is read lies deeper in its project.
pub const MAX_DEPTH_IN_PROJECT: usize = 6;

/// What a path on the command line is.
#[derive(Clone, Copy)]
enum Given<'p> {
    UsersFile,
    Folder,
    /// A client's file or folder, or a policy, in this project.
    InProject(&'p Path),
    /// Any other file, in this folder.
    Loose(&'p Path),
}

impl<'p> Given<'p> {
    fn of(path: &'p Path, system: &System) -> Self {
        let is_clients = |project: &&Path| {
            let below = path.strip_prefix(project).unwrap_or(path);
            MARKERS.routes.iter().any(|route| route.covers(below) && !route.kind.is_unclaimed())
                || (below.starts_with(".cursor") && !system.is_folder(path))
        };
        // The farthest, since `.claude/.mcp.json` is no project's `.mcp.json`.
        let above = path.ancestors().skip(1).take(MAX_DEPTH_IN_PROJECT);
        let repository = repository_root(path);
        let project = above.filter(|it| repository.is_none_or(|root| it.starts_with(root))).filter(is_clients).last();
        let is_policy = path.file_name().is_some_and(is_policy_name);
        match (project, path.parent()) {
            _ if home::holds(path, system) && repository != system.home.as_deref() => Self::UsersFile,
            _ if project.zip(repository).is_none() && home::has_moved_to(path, system) => Self::UsersFile,
            (Some(project), _) => Self::InProject(project),
            (None, Some(folder)) if is_policy => Self::InProject(folder),
            (None, Some(folder)) if system.exists(path) && !system.is_folder(path) => Self::Loose(folder),
            _ => Self::Folder,
        }
    }
}

pub(super) struct Discovery<'d> {
    walker: Walker<'d>,
    system: &'d System,
    trees: HashMap<PathBuf, Arc<Tree>>,
    visits: Vec<Pending>,
    loose: Vec<Site>,
}

impl<'d> Discovery<'d> {
    pub fn new(origin: &'d Origin, system: &'d System) -> Self {
        let walker = Walker { origin, system, sites: Mutex::default() };
        Self { walker, system, trees: HashMap::default(), visits: Vec::new(), loose: Vec::new() }
    }

    pub fn add_folder(&mut self, tree: &Arc<Tree>, folder: &Path) {
        self.visits.push(self.walker.approach(tree, folder));
    }

    /// Returns whether `path` is a folder to search.
    pub fn add(&mut self, path: &Path) -> Result<bool, String> {
        let system = self.system;
        let given = Given::of(path, system);
        let folder = match given {
            Given::UsersFile => {
                return if system.exists(path) { Ok(false) } else { Err("there is no such file".to_owned()) };
            }
            Given::Folder => path,
            Given::InProject(folder) | Given::Loose(folder) => folder,
        };
        let tree = match repository_root(folder) {
            Some(root) => self.tree(root, true)?,
            None => self.tree(folder, false)?,
        };
        let visit = self.walker.approach(&tree, folder);
        match (given, tree.exists(path)) {
            (Given::Folder, true) => self.visits.push(visit),
            // Git does not know this folder, but it may hold repositories of its own.
            (Given::Folder, false) if system.is_folder(path) => {
                self.visits.push(self.walker.approach(&Arc::new(Tree::folder(path, false, &system.buffers)), path))
            }
            (_, false) if system.exists(path) => return Err("git does not have it".to_owned()),
            (_, false) => return Err("there is no such file or folder".to_owned()),
            (_, true) if let Some(owner) = visit.owner_of(path) => {
                self.walker.visit(self.walker.approach(&tree, owner), false);
            }
            (Given::Loose(_), true) => self.add_file(&tree, visit, path)?,
            (_, true) => {
                self.walker.visit(visit, false);
                // A client's folder may hold projects and plugins of its own.
                self.visits.extend(system.is_folder(path).then(|| self.walker.approach(&tree, path)));
            }
        }
        Ok(folder == path)
    }

    /// Adds one folder, and nothing below it. Outside git, its tree is the searched folder that holds it.
    pub fn add_project(&mut self, project: &Path, searched: &[PathBuf]) {
        let repository = repository_root(project).map(|root| self.governing(root, searched));
        let outermost = || project.ancestors().filter(|above| searched.iter().any(|it| it == above)).last();
        if let Ok(tree) = self.tree(repository.or_else(outermost).unwrap_or(project), repository.is_some()) {
            self.walker.visit(self.walker.approach(&tree, project), false);
        }
    }

    /// The root of the repository whose search covers `root`: an outer one if `root` is its submodule, or else `root`.
    fn governing<'p>(&mut self, root: &'p Path, searched: &[PathBuf]) -> &'p Path {
        let parent = root.parent().filter(|parent| searched.iter().any(|folder| parent.starts_with(folder)));
        let Some(outer) = parent.and_then(repository_root) else { return root };
        let outer = self.governing(outer, searched);
        let tree = self.tree(outer, true);
        if tree.is_ok_and(|tree| self.walker.approach(&tree, root).belongs_to_outer_repository()) {
            outer
        } else {
            root
        }
    }

    /// A file at none of the usual paths. `visit` is to its folder.
    fn add_file(&mut self, tree: &Arc<Tree>, visit: Pending, path: &Path) -> Result<(), String> {
        let beside = self.walker.preview(&visit);
        let is_plugins = |found: &Found| found.path == path && found.kind.spec.plugin.is_some();
        if beside.as_ref().is_some_and(|site| site.files.iter().any(is_plugins)) {
            self.walker.visit(visit, false);
        } else {
            self.loose.push(loose_site(tree, path, beside.and_then(|site| site.policy).or(visit.policy()))?);
        }
        Ok(())
    }

    fn tree(&mut self, root: &Path, is_repository: bool) -> Result<Arc<Tree>, String> {
        if let Some(tree) = self.trees.get(root) {
            return Ok(Arc::clone(tree));
        }
        let (origin, buffers) = (self.walker.origin, &self.system.buffers);
        let tree = if is_repository {
            Tree::repository(root, origin, buffers)
        } else {
            Ok(Tree::folder(root, false, buffers))
        };
        let tree = Arc::new(tree.map_err(|error| error.to_string())?);
        self.trees.insert(root.to_owned(), Arc::clone(&tree));
        Ok(tree)
    }

    pub fn finish(self) -> Vec<Arc<Site>> {
        self.walker.walk(self.visits);
        let mut sites = self.walker.sites.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Paths that overlap find a project twice. The outer search knows of more policies.
        sites.sort_unstable_by(|a, b| {
            (a.root.as_os_str(), a.tree.root.as_os_str()).cmp(&(b.root.as_os_str(), b.tree.root.as_os_str()))
        });
        sites.dedup_by(|next, kept| next.root.as_os_str() == kept.root.as_os_str());
        let loose: HashSet<_> = self.loose.iter().flat_map(|site| &site.files).map(|found| &found.path).collect();
        sites.iter_mut().for_each(|site| site.files.retain(|found| !loose.contains(&found.path)));
        sites.extend(self.loose);
        sites.sort_by(|a, b| a.tree.root.as_os_str().cmp(b.tree.root.as_os_str()));
        sites.into_iter().map(Arc::new).collect()
    }
}

/// Follows links in all but a configuration's own name, since that name says what the file is.
pub fn absolute(path: &Path, system: &System) -> PathBuf {
    let keeps_name = path.file_name().is_some_and(|name| MARKERS.has(name) || !system.is_folder(path));
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if keeps_name => absolute(parent, system).join(name),
        _ => dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
    }
}

/// A file outside any client's folder counts as Cursor's, by its name.
fn loose_site(tree: &Arc<Tree>, path: &Path, policy: Option<Arc<Path>>) -> Result<Site, String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let kind_of = |name: &str| FileKind::in_project(&format!(".cursor/{name}"));
    let usual_name = ["mcp.json", "permissions.json", "cli.json"]
        .into_iter()
        .find(|usual| name.contains(usual.trim_end_matches(".json")) && name.contains(".json"));
    let kind =
        usual_name.and_then(kind_of).ok_or("mcpolicy reads files named like mcp.json, permissions.json or cli.json")?;
    let folder = path.parent().unwrap_or(path);
    let mut site = Site::new(tree, folder, Scope::Project, policy);
    site.files.push(Found { path: path.to_owned(), kind, is_plain: false });
    if usual_name != Some("mcp.json") {
        let sibling = Some(folder.join("mcp.json")).filter(|sibling| tree.exists(sibling));
        site.files.extend(sibling.zip(kind_of("mcp.json")).map(|(path, kind)| Found { path, kind, is_plain: false }));
    }
    Ok(site)
}
