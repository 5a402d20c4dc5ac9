use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::scan::{PolicyArgs, Sources};
use super::{Status, output};
use crate::check::{Check, RuleSet, UserFiles};
use crate::discovery::{POLICY_FILE, Scope};
use crate::error::{self, Error};
use crate::policy::Loaded;
use crate::policy::first::{self, Line};
use crate::project::Overlay;
use crate::prose;
use crate::report::safe;
use crate::rules::Context;
use crate::tree::repository_root;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: this one]
    path: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let sources = Sources::default();
    let start = args.path.clone().unwrap_or_else(|| ".".into());
    let start = dunce::canonicalize(&start)
        .ok()
        .filter(|path| path.is_dir())
        .ok_or_else(|| Error::new(format!("{} is not a folder", start.display())))?;
    let root = repository_root(&start).unwrap_or(&start).to_owned();
    let workspace = sources.discover(std::slice::from_ref(&root), UserFiles::Ignore)?;
    let name = |path: &std::path::Path| workspace.places.name(path, Scope::Project);
    // A policy at the root would silently replace one in a subfolder.
    let own_sites = workspace.sites.iter().filter(|site| site.tree.root == root);
    if let Some(existing) = own_sites.filter_map(|site| site.policy.as_deref()).next() {
        return Err(Error::new(format!("{} exists already, and is left as it is", name(existing))));
    }

    let settings = PolicyArgs::default().settings(UserFiles::Ignore, RuleSet::Enabled);
    let check = Check { workspace: &workspace, policies: &Loaded::default(), settings, overlay: &Overlay::default() };
    let (report, lines) = check.run(|cx, _| if cx.project.site.tree.root == root { lines(cx) } else { Vec::new() });
    if let Some(unread) = report.unread.first() {
        return Err(Error::new(format!("cannot read {}: {}", unread.path, unread.reason)));
    }
    if let Some(broken) = report.findings.iter().find(|finding| finding.rule == "invalid-syntax") {
        let message = format!("{} must parse before a policy can be written for it", broken.at.source.name);
        return Err(Error { message, details: vec![broken.clone()] });
    }
    let lines: BTreeSet<Line> = lines.into_iter().flatten().collect();
    let path = root.join(POLICY_FILE);
    let written = File::create_new(&path).and_then(|mut file| file.write_all(first::render(&lines).as_bytes()));
    written.map_err(|failure| Error::new(format!("cannot write {}: {}", name(&path), error::reason(&failure))))?;

    let entries = prose::count(lines.iter().flatten().count(), "allow entry");
    let mut said =
        format!("Wrote {} with {entries}. Review it, then run `mcpolicy check`.\n", safe::line(&name(&path)));
    said.extend(lines.iter().filter_map(|line| line.as_ref().err()).map(|why| format!("No entry for {why}.\n")));
    output::print(&said)?;
    Ok(Status::Passed)
}

fn lines(cx: &Context) -> Vec<Line> {
    let mut lines = Vec::new();
    for (file, server) in cx.project.servers().filter(|(file, _)| cx.project.shares(file)) {
        let env_file = cx.project.env_file_of(server);
        let excuse = |why| safe::line(&format!("`{}` in {}: {why}", server.name, file.source().name)).into_owned();
        lines.extend(
            server
                .transports()
                .map(|transport| first::entry_for(server, transport, &env_file, file.client()).map_err(excuse)),
        );
    }
    lines
}
