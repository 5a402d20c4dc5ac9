//! `mcpolicy allowlist`: an admin's list, from its first draft to each client's own format.

mod check;
mod diff;
mod export;
mod fleet;
mod lines;
mod list;
mod spreadsheet;
mod suggest;

use std::io::Read;
use std::path::{Path, PathBuf};

use super::options::Sources;
use super::servers::{Arguments, Detail, Inventory};
use super::{Exit, Failure, output};
use crate::analysis::{PolicyFiles, Scan, read_advisories};
use crate::base::{error, json};
use crate::lint::{Rule, UserFiles};
use crate::model::Targets;
use crate::policy::Policies;
use crate::report::Style;
use crate::system::{self, MAX_FILE_SIZE};
use check::Review;
use diff::ListDiff;
use export::{AdminList, Export, Judge};
use fleet::{DistinctServer, Fleet};
use list::{List, Written};
use suggest::{DraftFormat, Suggestion};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say which servers a list blocks, and why
    Check {
        /// A policy file, or one entry a line as copied from the dashboard; `-` is standard input
        list: PathBuf,
        /// Also list the servers that are admitted, and the entries that are unused, redundant or loose
        #[arg(long)]
        all: bool,
        #[arg(long, value_enum, default_value = "text")]
        format: ListFormat,
        #[command(flatten)]
        fleet: FleetArgs,
    },
    /// Draft an allowlist or a policy that covers today's servers
    Suggest {
        /// Start each command with `*`, so that it matches under any launcher path
        #[arg(long)]
        any_path: bool,
        #[arg(long, value_enum, default_value = "text")]
        format: DraftFormat,
        #[command(flatten)]
        fleet: FleetArgs,
    },
    /// Print a policy as one client's allowlist
    Export {
        /// The policy file; `-` is standard input
        policy: PathBuf,
        /// The client to write the list for
        #[arg(long, value_name = "CLIENT")]
        to: AdminList,
        #[command(flatten)]
        fleet: FleetArgs,
    },
    /// Say which entries differ, and which servers would stop or start working
    Diff {
        /// The list in force
        old: PathBuf,
        /// The list to replace it with
        new: PathBuf,
        #[arg(long, value_enum, default_value = "text")]
        format: ListFormat,
        #[command(flatten)]
        fleet: FleetArgs,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct FleetArgs {
    /// Projects, folders of checkouts, or inventories from `servers --format json` [default: the repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// More advisories, as OSV records in a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    advisories: Vec<PathBuf>,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(command: &Command) -> Result<Exit, Failure> {
    let (fleet, has_failure) = match command {
        Command::Check { list, all, format, fleet } => {
            let (list, fleet) = (read_list(list)?, fleet.read()?);
            let review = Review::of(&List::of(list, &fleet), &fleet);
            output::print(&match format {
                ListFormat::Json => json::to_string(&review),
                ListFormat::Text => review.render(*all, output::style()),
            })?;
            let has_failure = !review.passes();
            (fleet, has_failure)
        }
        Command::Suggest { any_path: true, format: DraftFormat::Policy, .. } => {
            return Err(Failure::new("`--any-path` is for the dashboard's list, and not for `--format policy`"));
        }
        Command::Suggest { any_path, format, fleet } => {
            let fleet = fleet.read()?;
            let suggestion = Suggestion::of(&fleet, *format, *any_path);
            output::print(&suggestion.render())?;
            print_remarks(&suggestion.remarks(), &fleet);
            (fleet, !suggestion.is_complete())
        }
        Command::Export { policy, to, fleet } => export(policy, *to, fleet)?,
        Command::Diff { old, new, .. } if old == Path::new("-") && old == new => {
            return Err(Failure::new("only one of the two lists can come from standard input"));
        }
        Command::Diff { old, new, format, fleet } => {
            let (old, new, fleet) = (read_list(old)?, read_list(new)?, fleet.read()?);
            let impact = ListDiff::of(&List::of(old, &fleet), &List::of(new, &fleet), &fleet);
            output::print(&match format {
                ListFormat::Json => json::to_string(&impact),
                ListFormat::Text => impact.render(output::style()),
            })?;
            let has_failure = impact.does_harm();
            (fleet, has_failure)
        }
    };
    Ok(Exit::of(has_failure, !fleet.coverage.unread.is_empty()))
}

/// Also says whether the list blocks a server that the policy admits.
fn export(path: &Path, target: AdminList, fleet: &FleetArgs) -> Result<(Fleet, bool), Failure> {
    let policy = match read_list(path)? {
        Written::Policy(policy) if policy.has_entries() => policy,
        _ => return Err(Failure::new(format!("{} is not a policy with an [[allow]] or a [[deny]]", path.display()))),
    };
    let fleet = fleet.read()?;
    let judge = Judge::new(*policy, &fleet);
    let export = Export::of(&judge, target, &fleet);
    let would_allow_all = export.items.is_empty() && target.allows_all_when_empty();
    if !would_allow_all {
        output::print(&target.render(&export))?;
    }
    print_remarks(&export.remarks(&judge, target), &fleet);
    if would_allow_all {
        let name = target.name();
        return Err(Failure::new(format!(
            "the list would be empty, and {name} takes an empty list to allow everything"
        )));
    }
    Ok((fleet, export.has_losses()))
}

fn print_remarks(remarks: &[String], fleet: &Fleet) {
    output::print_aside(&(lines::paragraphs(remarks, Style::default()) + &fleet.coverage.closing(Style::default())));
}

fn read_list(path: &Path) -> Result<Written, Failure> {
    let is_piped = path == Path::new("-");
    let name = if is_piped { "standard input".to_owned() } else { path.display().to_string() };
    // Not `read_file`: a list may well come from a shell's `<(...)`.
    let reader: std::io::Result<Box<dyn Read>> = if is_piped {
        Ok(Box::new(std::io::stdin()))
    } else {
        std::fs::File::open(path).map(|file| Box::new(file) as _)
    };
    let bytes = reader.and_then(|reader| system::read_up_to(reader, MAX_FILE_SIZE));
    let bytes = bytes.map_err(|failure| Failure::new(format!("cannot read {name}: {}", error::reason(&failure))))?;
    Written::parse(path, name, &bytes)
}

impl FleetArgs {
    fn read(&self) -> Result<Fleet, Failure> {
        output::with_progress("Reading repositories", || {
            let Arguments { sent, projects } = Arguments::sort(&self.paths)?;
            let (advisories, today) = (read_advisories(&self.advisories)?, self.sources.system()?.today);
            let mut inventory = Inventory::empty(today);
            if let Some(projects) = projects {
                let user_files = self.sources.user_files.unwrap_or(UserFiles::Ignore);
                let workspace = self.sources.discover(&projects, user_files)?;
                // Only `[files] exclude` matters here, and an invalid policy excludes nothing.
                let (policies, _) =
                    PolicyFiles { advisories, ..PolicyFiles::default() }.load(&workspace, &Rule::names());
                let scan = Scan { workspace: &workspace, policies: &policies, targets: Targets::default() };
                inventory = Inventory::of(scan, Detail::Subjects);
            }
            inventory.merge(sent, &Policies::default(), advisories, today);
            Ok(Fleet::of(inventory, advisories, today))
        })
    }
}
