//! `mcpolicy servers`: every server, with the decision about it on each runtime.

mod build;
mod concern;
mod coverage;
mod csv;
mod cyclonedx;
mod definition;
mod html;
mod identity;
mod import;
mod inventory;
mod record;
mod text;
pub mod usage;

use std::path::PathBuf;

use super::options::{PolicyArgs, Sources};
use super::{Exit, Failure, output};
use crate::analysis::{PolicyFiles, Scan, Unread};
use crate::lint::{Rule, UserFiles};
use crate::policy::Policies;
use crate::report::Style;
pub use build::Detail;
pub use coverage::Coverage;
pub use definition::{Definition, Rebuilt};
pub use import::Arguments;
pub use inventory::Inventory;
use inventory::InventoryFormat;
pub use record::{Place, Record, RiskNote};

#[derive(clap::Args)]
pub struct Args {
    /// Projects, folders of them, or inventories from `servers --format json` [default: the repository, or else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: InventoryFormat,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let inventory = output::with_progress("Reading repositories", || take(args))?;
    output::print(&inventory.render(args.format, output::style()))?;
    if matches!(args.format, InventoryFormat::Csv | InventoryFormat::Cyclonedx) {
        output::print_aside(&inventory.coverage.closing(Style::default()));
    }
    Ok(Exit::of(false, !inventory.coverage.unread.is_empty()))
}

fn take(args: &Args) -> Result<Inventory, Failure> {
    let Arguments { sent, projects } = Arguments::sort(&args.paths)?;
    let (files, system) = (args.policy.files()?, args.sources.system()?);
    let (mut inventory, named) = match projects {
        Some(projects) => search(args, &files, &projects, !sent.is_empty())?,
        None => (Inventory::empty(system.today), files.load_named(&system, &Rule::names())?),
    };
    inventory.merge(sent, &named, files.advisories, system.today);
    Ok(inventory)
}

/// Also returns the policies that the options name.
fn search(
    args: &Args,
    files: &PolicyFiles,
    projects: &[PathBuf],
    has_senders: bool,
) -> Result<(Inventory, Policies), Failure> {
    let mut workspace = args.sources.discover(projects, args.sources.user_files.unwrap_or(UserFiles::Check))?;
    // An admin's own servers are not the fleet's.
    let is_fleet = has_senders || workspace.repository_count() > 1;
    if args.sources.user_files.is_none() && workspace.named.is_empty() && is_fleet {
        workspace.user = None;
    }
    let (policies, mut invalid) = files.load(&workspace, &Rule::names());
    // One repository's mistake should not cost the report on all the others.
    if let Some(fatal) = invalid.iter().position(|invalid| invalid.is_named || !is_fleet) {
        return Err(invalid.swap_remove(fatal).error.into());
    }
    let scan = Scan { workspace: &workspace, policies: &policies, targets: args.policy.targets() };
    let mut inventory = Inventory::of(scan, Detail::Statuses);
    let invalid = invalid.into_iter().map(|invalid| Unread {
        path: invalid.name,
        reason: "it is not a valid policy; `mcpolicy check` says why".to_owned(),
    });
    inventory.coverage.unread.extend(invalid);
    Ok((inventory, policies.named))
}
