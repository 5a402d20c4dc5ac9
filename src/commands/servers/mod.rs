//! `mcpolicy servers`: every server, with the decision about it on each runtime.

mod build;
mod csv;
mod html;
mod import;
mod inventory;
mod record;
mod text;
mod usage;

use std::path::PathBuf;

use super::options::{PolicyArgs, Sources};
use super::{Exit, Failure, output};
use crate::analysis::{Scan, Unread};
use crate::lint::{Rule, UserFiles};
pub use build::Detail;
use inventory::InventoryFormat;
pub use inventory::{Coverage, Inventory};
use record::Record;
pub use record::RiskNote;

#[derive(clap::Args)]
pub struct Args {
    /// Projects, or folders of them [default: the repository, or else this folder]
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
    if args.format == InventoryFormat::Csv {
        output::print_aside(&inventory.coverage.closing());
    }
    Ok(Exit::of(false, !inventory.coverage.unread.is_empty()))
}

fn take(args: &Args) -> Result<Inventory, Failure> {
    let mut workspace = args.sources.discover(&args.paths, args.sources.user_files.unwrap_or(UserFiles::Check))?;
    // An admin's own servers are not the fleet's.
    if args.sources.user_files.is_none() && workspace.named.is_empty() && workspace.repository_count() > 1 {
        workspace.user = None;
    }
    let (policies, mut invalid) = args.policy.files()?.load(&workspace, &Rule::names());
    // One repository's mistake should not cost the report on all the others.
    if let Some(fatal) = invalid.iter().position(|invalid| invalid.is_named || workspace.repository_count() <= 1) {
        return Err(invalid.swap_remove(fatal).error.into());
    }
    let scan = Scan { workspace: &workspace, policies: &policies, targets: args.policy.targets() };
    let mut inventory = Inventory::of(scan, Detail::Statuses);
    let invalid = invalid.into_iter().map(|invalid| Unread {
        path: invalid.name,
        reason: "it is not a valid policy; `mcpolicy check` says why".to_owned(),
    });
    inventory.coverage.unread.extend(invalid);
    Ok(inventory)
}
