//! Turns the paths on a command line into the sites to check.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::site::{self, Found, POLICY_FILE, STRAY_POLICY_FILES, Scope, Site};
use super::walk::{Visit, Walker};
use super::{Origin, Tree, join};
use crate::Error;
use crate::clients::FileKind;

/// Where the program runs. Both are canonical.
#[derive(Clone)]
pub struct Places {
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
}

impl Places {
    /// A path as reports give it: with `/`, and from the working directory or from `~`.
    pub fn name(&self, path: &Path, scope: Scope) -> String {
        let in_home = || Some(Path::new("~").join(path.strip_prefix(self.home.as_ref()?).ok()?));
        let shown = match path.strip_prefix(&self.cwd) {
            _ if scope == Scope::User
                && let Some(shown) = in_home() =>
            {
                shown
            }
            Ok(below) => below.to_owned(),
            // From outside the home folder, a relative path into it would spell out its name.
            Err(_)
                if self.home.as_ref().is_some_and(|home| !self.cwd.starts_with(home))
                    && let Some(shown) = in_home() =>
            {
                shown
            }
            Err(_) => pathdiff::diff_paths(path, &self.cwd).unwrap_or_else(|| path.to_owned()),
        };
        match shown.to_string_lossy() {
            name if name.is_empty() => ".".to_owned(),
            // At the start of a line, a CI runner would take `::` for a command.
            name if name.trim_start().starts_with("::") => format!("./{name}"),
            name if cfg!(windows) => name.replace('\\', "/"),
            name => name.into_owned(),
        }
    }
}

pub struct Workspace {
    pub places: Places,
    /// In order of their trees, then of their folders.
    pub sites: Vec<Site>,
    pub user: Option<Site>,
    /// The folders that were searched.
    pub folders: Vec<PathBuf>,
    /// The files that were named, and folders such as `.cursor`. Their siblings are only context.
    pub named: Vec<PathBuf>,
    /// Files that two clients read, under each of their names.
    shared_by_links: OnceLock<HashSet<PathBuf>>,
}

pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

impl Workspace {
    /// With no `paths`, searches the repository around the working directory, or else that folder.
    pub fn discover(paths: &[PathBuf], origin: &Origin, places: Places, reads_user_files: bool) -> Result<Self, Error> {
        let default = [repository_root(&places.cwd).unwrap_or(&places.cwd).to_owned()];
        let walker = Walker { origin, home: places.home.as_deref(), sites: Mutex::default() };
        let mut discovery =
            Discovery { walker, places: &places, trees: HashMap::default(), visits: Vec::new(), loose: Vec::new() };
        let (mut folders, mut named) = (Vec::new(), Vec::new());
        for path in if paths.is_empty() { &default } else { paths } {
            let absolute = absolute(&places.cwd.join(path));
            let is_folder = discovery.add(&absolute).map_err(|reason| {
                let shown =
                    if paths.is_empty() { places.name(&absolute, Scope::Project) } else { path.display().to_string() };
                Error::new(format!("cannot check {shown}: {reason}"))
            })?;
            if is_folder { &mut folders } else { &mut named }.push(absolute);
        }
        let sites = discovery.finish();
        if *origin != Origin::WorkingTree && sites.is_empty() && !folders.is_empty() {
            return Err(Error::new("`--staged` and `--rev` read from git, and no repository was found"));
        }
        let names_user_file = || places.home.as_ref().is_some_and(|home| named.iter().any(|path| is_users(path, home)));
        let user = places.home.as_deref().filter(|_| reads_user_files || names_user_file()).map(Site::of_home);
        Ok(Self { places, sites, user, folders, named, shared_by_links: OnceLock::new() })
    }

    /// The same folders in other versions of their trees.
    pub fn in_trees(&self, trees: &[Arc<Tree>]) -> Self {
        let walker = Walker { origin: &Origin::Index, home: self.places.home.as_deref(), sites: Mutex::default() };
        let mut discovery = Discovery {
            walker,
            places: &self.places,
            trees: HashMap::default(),
            visits: Vec::new(),
            loose: Vec::new(),
        };
        for tree in trees {
            let starts: Vec<_> = self.folders.iter().filter(|folder| folder.starts_with(&tree.root)).collect();
            let is_partial = !starts.is_empty() && self.named.is_empty();
            for start in if is_partial { starts } else { vec![&tree.root] } {
                discovery.visits.push(Visit::start(Arc::clone(tree), start, policy_above(tree, start)));
            }
        }
        let user = self.user.as_ref().map(|user| Site::of_home(&user.root));
        Self {
            sites: discovery.finish(),
            user,
            places: self.places.clone(),
            folders: self.folders.clone(),
            named: self.named.clone(),
            shared_by_links: OnceLock::new(),
        }
    }

    /// The sites of each tree.
    pub fn trees(&self) -> impl Iterator<Item = &[Site]> {
        self.sites.chunk_by(|a, b| a.tree.root == b.tree.root)
    }

    /// The repositories that were found. Outside git, each project counts as one.
    pub fn repository_count(&self) -> usize {
        let count = |sites: &[Site]| {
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

    pub fn is_named(&self, path: &Path) -> bool {
        self.named.iter().any(|named| path.starts_with(named))
    }
}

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
    fn of(path: &'p Path, home: Option<&Path>) -> Self {
        let marked = path.ancestors().take(6).find(|above| above.file_name().and_then(site::marker).is_some());
        let is_clients = |marked: &&Path| {
            let is_known = FileKind::all().filter_map(|kind| kind.spec.project).any(|known| path.ends_with(known));
            is_known || *marked == path || (marked.ends_with(".cursor") && !path.is_dir())
        };
        let is_policy = STRAY_POLICY_FILES.iter().chain([&POLICY_FILE]).any(|name| path.ends_with(name));
        match (marked.filter(is_clients).and_then(Path::parent), path.parent()) {
            _ if home.is_some_and(|home| is_users(path, home)) => Self::UsersFile,
            (Some(project), _) => Self::InProject(project),
            (None, Some(folder)) if is_policy => Self::InProject(folder),
            (None, Some(folder)) if path.exists() && !path.is_dir() => Self::Loose(folder),
            _ => Self::Folder,
        }
    }
}

struct Discovery<'d> {
    walker: Walker<'d>,
    places: &'d Places,
    trees: HashMap<PathBuf, Arc<Tree>>,
    visits: Vec<Visit>,
    loose: Vec<Site>,
}

impl Discovery<'_> {
    /// Returns whether `path` is a folder to search.
    fn add(&mut self, path: &Path) -> Result<bool, String> {
        let given = Given::of(path, self.places.home.as_deref());
        let folder = match given {
            Given::UsersFile => return if path.exists() { Ok(false) } else { Err("there is no such file".to_owned()) },
            Given::Folder => path,
            Given::InProject(folder) | Given::Loose(folder) => folder,
        };
        let tree = match repository_root(folder) {
            Some(root) => self.tree(root, true)?,
            None => self.tree(folder, false)?,
        };
        let visit = Visit::start(Arc::clone(&tree), folder, policy_above(&tree, folder));
        match (given, tree.exists(path)) {
            (Given::Folder, true) => self.visits.push(visit),
            // Git does not know this folder, but it may hold repositories of its own.
            (Given::Folder, false) if path.is_dir() => {
                self.visits.push(Visit::start(Arc::new(Tree::folder(path, false)), path, None))
            }
            (_, false) if path.exists() => return Err("git does not have it".to_owned()),
            (_, false) => return Err("there is no such file or folder".to_owned()),
            (Given::Loose(_), true) => self.loose.push(loose_site(&tree, path)?),
            (_, true) => drop(self.walker.visit(visit, false)),
        }
        Ok(folder == path)
    }

    fn tree(&mut self, root: &Path, is_repository: bool) -> Result<Arc<Tree>, String> {
        if let Some(tree) = self.trees.get(root) {
            return Ok(Arc::clone(tree));
        }
        let tree =
            if is_repository { Tree::repository(root, self.walker.origin) } else { Ok(Tree::folder(root, false)) };
        let tree = Arc::new(tree.map_err(|error| error.to_string())?);
        self.trees.insert(root.to_owned(), Arc::clone(&tree));
        Ok(tree)
    }

    fn finish(self) -> Vec<Site> {
        self.walker.walk(self.visits);
        let mut sites = self.walker.sites.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Paths that overlap find a project twice. The outer search knows of more policies.
        sites.sort_unstable_by(|a, b| {
            (a.root.as_os_str(), a.tree.root.as_os_str()).cmp(&(b.root.as_os_str(), b.tree.root.as_os_str()))
        });
        sites.dedup_by(|next, kept| next.root.as_os_str() == kept.root.as_os_str());
        sites.extend(self.loose);
        sites.sort_by(|a, b| a.tree.root.as_os_str().cmp(b.tree.root.as_os_str()));
        sites
    }
}

/// Follows links in all but a configuration's own name, since that name says what the file is.
fn absolute(path: &Path) -> PathBuf {
    let keeps_name = path.file_name().is_some_and(|name| site::marker(name).is_some() || !path.is_dir());
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if keeps_name => absolute(parent).join(name),
        _ => dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
    }
}

fn is_users(path: &Path, home: &Path) -> bool {
    FileKind::all().filter_map(|kind| kind.spec.user).map(|known| join(home, known)).any(|known| {
        let folder = known.parent().filter(|folder| *folder != home);
        known == path || folder == Some(path) || (folder.is_some() && folder == path.parent() && !path.is_dir())
    })
}

/// The topmost policy from the tree's root down to `folder`.
fn policy_for(tree: &Tree, folder: &Path) -> Option<Arc<Path>> {
    let folders: Vec<_> = folder.ancestors().take_while(|above| above.starts_with(&tree.root)).collect();
    folders.iter().rev().map(|above| above.join(POLICY_FILE)).find(|policy| tree.exists(policy)).map(Arc::from)
}

fn policy_above(tree: &Tree, folder: &Path) -> Option<Arc<Path>> {
    policy_for(tree, folder.parent()?)
}

/// A file outside any client's folder counts as Cursor's, by its name.
fn loose_site(tree: &Arc<Tree>, path: &Path) -> Result<Site, String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let kind_of = |name: &str| FileKind::in_project(&format!(".cursor/{name}"));
    let usual_name = ["mcp.json", "permissions.json", "cli.json"]
        .into_iter()
        .find(|usual| name.contains(usual.trim_end_matches(".json")) && name.contains(".json"));
    let kind =
        usual_name.and_then(kind_of).ok_or("mcpolicy reads files named like mcp.json, permissions.json or cli.json")?;
    let folder = path.parent().unwrap_or(path);
    let mut site = Site::new(tree, folder, Scope::Project, policy_for(tree, folder));
    site.files.push(Found { path: path.to_owned(), kind, is_plain: false });
    if usual_name != Some("mcp.json") {
        let sibling = Some(folder.join("mcp.json")).filter(|sibling| tree.exists(sibling));
        site.files.extend(sibling.zip(kind_of("mcp.json")).map(|(path, kind)| Found { path, kind, is_plain: false }));
    }
    Ok(site)
}
