//! `mcpolicy init`.

mod draft;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::options::Sources;
use super::{Exit, Failure, output};
use crate::analysis::discovery::POLICY_FILE;
use crate::analysis::{Obstacle, PolicyStore, Project, Scan, read_advisories};
use crate::base::{error, prose, safe};
use crate::lint::{self, UserFiles};
use crate::model::Targets;
use crate::system::repository_root;
pub use draft::Draft;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: this one]
    path: Option<PathBuf>,
    /// More advisories, as OSV records in a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    advisories: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let sources = Sources::default();
    let start = args.path.clone().unwrap_or_else(|| ".".into());
    let start = dunce::canonicalize(&start)
        .ok()
        .filter(|path| path.is_dir())
        .ok_or_else(|| Failure::new(format!("{} is not a folder", start.display())))?;
    let root = repository_root(&start).unwrap_or(&start).to_owned();
    let workspace = sources.discover(std::slice::from_ref(&root), UserFiles::Ignore)?;
    let name = |path: &std::path::Path| workspace.system.name(path);
    // A policy at the root would silently replace one in a subfolder.
    let own_sites = workspace.sites.iter().filter(|site| site.tree.root == root);
    if let Some(existing) = own_sites.filter_map(|site| site.policy.as_deref()).next() {
        return Err(Failure::new(format!("{} exists already, and is left as it is", name(existing))));
    }

    let mut policies = PolicyStore::default();
    policies.advisories = read_advisories(&args.advisories)?;
    let analyses = Scan { workspace: &workspace, policies: &policies, targets: Targets::default() }.analyse();
    let mut draft = Draft::default();
    for project in analyses.iter().flat_map(|analysis| &analysis.projects).filter(|it| it.site.tree.root == root) {
        must_be_legible(project)?;
        draft.add(project);
    }
    let path = root.join(POLICY_FILE);
    let written = File::create_new(&path).and_then(|mut file| file.write_all(draft.render().as_bytes()));
    written.map_err(|failure| Failure::new(format!("cannot write {}: {}", name(&path), error::reason(&failure))))?;

    let entries = prose::count(draft.entries.len(), "allow entry");
    let mut said =
        format!("Wrote {} with {entries}. Review it, then run `mcpolicy check`.\n", safe::line(&name(&path)));
    if !draft.entries.is_empty() {
        said += "It does not list your personal servers, so `check` will report those.\n";
    }
    said.extend(draft.loose.iter().map(|why| format!("Not exact for {why}.\n")));
    said.extend(draft.left_out.iter().map(|why| format!("No entry for {why}.\n")));
    if !draft.left_out.is_empty() {
        said += match draft.entries.is_empty() {
            true => "With no allow entry, the policy limits nothing yet.\n",
            false => "`mcpolicy check` fails on these until they are changed, removed or given an entry.\n",
        };
    }
    output::print(&said)?;
    Ok(Exit::Passed)
}

/// A policy that left out servers for want of reading them would block them.
fn must_be_legible(project: &Project) -> Result<(), Failure> {
    if let Some(unread) = project.unread().first() {
        return Err(Failure::new(format!("cannot read {}: {}", unread.path, unread.reason)));
    }
    let mut files = project.files().iter().filter(|file| !file.kind.is_stray());
    let Some(broken) = files.find(|file| file.document.is_broken()).map(|file| file.source()) else { return Ok(()) };
    let mut details = lint::findings(project);
    details.retain(|finding| finding.at.is_in(broken) && finding.explains(Obstacle::BrokenSyntax));
    Err(Failure { message: format!("{} must parse before a policy can be written for it", broken.name), details })
}
