use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::scan::{PolicyArgs, Sources};
use super::{Status, output};
use crate::check::{Check, RuleSet, UserFiles};
use crate::error::{self, Error};
use crate::model::{Server, Transport};
use crate::policy::{Entry, Kind, Loaded, tight};
use crate::project::{ConfigFile, Overlay};
use crate::prose;
use crate::report::safe;
use crate::rules::Context;
use crate::tree::{POLICY_FILE, Scope, repository_root};

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: this one]
    path: Option<PathBuf>,
}

const HEADER: &str = r#"# The MCP policy for this repository. `mcpolicy check` enforces it.

# Declare where servers must work: faults there become errors, and faults elsewhere go quiet.
# [targets]
# surfaces = ["editor", "cli", "cloud"]
# systems = ["linux", "macos", "windows"]

# Tools that must always ask first.
# [approvals]
# deny = ["*:delete_*"]
"#;

/// The line that admits a server, or why there is none.
type Line = Result<String, String>;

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

    let settings = PolicyArgs::default().settings(UserFiles::Ignore, RuleSet::None);
    let check = Check { workspace: &workspace, policies: &Loaded::default(), settings, overlay: &Overlay::default() };
    let (report, lines) = check.run(|cx, _| if cx.project.site.tree.root == root { lines(cx) } else { Vec::new() });
    if let Some(unread) = report.unread.first() {
        return Err(Error::new(format!("cannot read {}: {}", unread.path, unread.reason)));
    }
    let lines: BTreeSet<Line> = lines.into_iter().flatten().collect();
    let path = root.join(POLICY_FILE);
    let written = File::create_new(&path).and_then(|mut file| file.write_all(policy(&lines).as_bytes()));
    written.map_err(|failure| Error::new(format!("cannot write {}: {}", name(&path), error::reason(&failure))))?;

    let entries = prose::count(lines.iter().flatten().count(), "allow entry");
    let mut said =
        format!("Wrote {} with {entries}. Review it, then run `mcpolicy check`.\n", safe::line(&name(&path)));
    said.extend(lines.iter().filter_map(|line| line.as_ref().err()).map(|why| format!("No entry for {why}.\n")));
    output::print(&said)?;
    Ok(Status::Passed)
}

fn lines(cx: &Context) -> Vec<Line> {
    let shared = cx.project.servers().filter(|(file, _)| cx.project.shares(file));
    shared
        .flat_map(|(file, server)| server.transports().map(move |transport| line(cx, file, server, transport)))
        .collect()
}

/// An exact entry can go in Cursor's dashboard as it is. Where one would need a wildcard, a package entry is tighter.
fn line(cx: &Context, file: &ConfigFile, server: &Server, transport: &Transport) -> Line {
    let kind = Kind::of(transport);
    let pattern = if file.document.is_broken() {
        Err("its file does not parse")
    } else {
        tight::entry_for(kind, &transport.to_string(), file.client())
    };
    let env_file_names =
        server.env_file.as_ref().and_then(|file| cx.project.env_file_names(file.raw())).unwrap_or_default();
    let launch = transport.launch().filter(|launch| Entry::package_doubt(server, launch, &env_file_names).is_none());
    let package = launch.and_then(|launch| launch.packages.first()).filter(|package| !package.spec.holds_secret());
    match (pattern, package) {
        (Ok(pattern), package) if package.is_none() || !pattern.contains('*') => Ok(tight::policy_line(kind, &pattern)),
        (_, Some(package)) => Ok(format!("package = {}", serde_json::Value::from(package.to_string()))),
        (why, _) => {
            Err(safe::line(&format!("`{}` in {}: {}", server.name, file.source().name, why.err().unwrap_or_default()))
                .into_owned())
        }
    }
}

fn policy(lines: &BTreeSet<Line>) -> String {
    let mut text = HEADER.to_owned();
    if lines.iter().any(Result::is_err) && lines.iter().any(Result::is_ok) {
        text.push_str("\n# Once these servers can be listed, delete the [rules] table to enforce the list.\n");
        text.extend(lines.iter().filter_map(|line| line.as_ref().err()).map(|why| format!("# - {why}\n")));
        text.push_str("[rules]\nserver-not-allowed = \"note\"\n");
    }
    text.push_str("\n# With any [[allow]], a server that matches none is an error, in a developer's own files too.");
    text.extend(lines.iter().flatten().map(|line| format!("\n[[allow]]\n{line}\n")));
    if !lines.iter().any(Result::is_ok) {
        text.push_str("\n# [[allow]]\n# package = \"npm:@your-scope/*\"\n");
    }
    text
}
