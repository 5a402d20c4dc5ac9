//! `mcpolicy allowlist`: the admin's dry run of Cursor's dashboard list.

mod check;
mod diff;
mod fleet;
mod lines;
mod list;
mod suggest;

use std::io::Read;
use std::path::{Path, PathBuf};

use super::options::Sources;
use super::servers::{Detail, Inventory};
use super::{Exit, Failure, output};
use crate::analysis::{PolicyFiles, Scan};
use crate::base::{error, json};
use crate::lint::{Rule, UserFiles};
use crate::model::Targets;
use crate::system::{self, MAX_FILE_SIZE, System};
use check::Review;
use diff::ListDiff;
use fleet::{DistinctServer, Fleet};
use list::List;
use suggest::Suggestion;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say which servers a list admits and blocks, and why
    Check {
        /// A policy file, or one entry a line as copied from the dashboard; `-` is standard input
        list: PathBuf,
        #[arg(long, value_enum, default_value = "text")]
        format: ListFormat,
        #[command(flatten)]
        fleet: FleetArgs,
    },
    /// Print a tight list that covers today's servers
    Suggest {
        /// Start each command with `*`, so that it matches under any launcher path
        #[arg(long)]
        any_path: bool,
        #[command(flatten)]
        fleet: FleetArgs,
    },
    /// Say which servers would stop or start working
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
    #[command(flatten)]
    sources: Sources,
}

pub fn run(command: &Command) -> Result<Exit, Failure> {
    let (fleet, has_failure) = match command {
        Command::Check { list, format, fleet } => {
            let (list, fleet) = (read_list(list)?, fleet.read()?);
            let review = Review::of(&list, &fleet);
            output::print(&if *format == ListFormat::Json {
                json::to_string(&review)
            } else {
                review.render(output::style())
            })?;
            let has_failure = !review.passes();
            (fleet, has_failure)
        }
        Command::Suggest { any_path, fleet } => {
            let fleet = fleet.read()?;
            let suggestion = Suggestion::of(&fleet, *any_path);
            output::print(&suggestion.entries.iter().map(|entry| format!("{entry}\n")).collect::<String>())?;
            output::print_aside(&(suggestion.remarks() + &fleet.coverage.closing()));
            (fleet, !suggestion.uncovered.is_empty())
        }
        Command::Diff { old, new, .. } if old == Path::new("-") && old == new => {
            return Err(Failure::new("only one of the two lists can come from standard input"));
        }
        Command::Diff { old, new, format, fleet } => {
            let (old, new, fleet) = (read_list(old)?, read_list(new)?, fleet.read()?);
            let impact = ListDiff::of(&old, &new, &fleet);
            output::print(&if *format == ListFormat::Json {
                json::to_string(&impact)
            } else {
                impact.render(output::style())
            })?;
            let has_failure = impact.does_harm();
            (fleet, has_failure)
        }
    };
    Ok(Exit::of(has_failure, !fleet.coverage.unread.is_empty()))
}

fn read_list(path: &Path) -> Result<List, Failure> {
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
    List::parse(path, name, &bytes, System::real(None)?.today, &Rule::names())
}

impl FleetArgs {
    fn read(&self) -> Result<Fleet, Failure> {
        output::with_progress("Reading repositories", || {
            let (mut inventories, mut projects) = (Vec::new(), Vec::new());
            for path in &self.paths {
                let sent = Inventory::sent_in(path)?;
                if path.is_dir() || sent.is_empty() {
                    projects.push(path.clone());
                }
                inventories.extend(sent);
            }
            if self.paths.is_empty() || !projects.is_empty() {
                let user_files = self.sources.user_files.unwrap_or(UserFiles::Ignore);
                let workspace = self.sources.discover(&projects, user_files)?;
                // Only `[files] exclude` matters here, and an invalid policy excludes nothing.
                let (policies, _) = PolicyFiles::default().load(&workspace, &Rule::names());
                let scan = Scan { workspace: &workspace, policies: &policies, targets: Targets::default() };
                inventories.push(Inventory::of(scan, Detail::Subjects));
            }
            Ok(Fleet::of(inventories))
        })
    }
}
