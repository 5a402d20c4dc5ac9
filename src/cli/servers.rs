use std::path::PathBuf;

use super::scan::{PolicyArgs, Sources};
use super::{Status, output};
use crate::Error;
use crate::check::{Check, RuleSet, UserFiles};
use crate::inventory::{Format, Inventory};
use crate::project::{Overlay, Unread};
use crate::rules::Rule;

#[derive(clap::Args)]
pub struct Args {
    /// Projects, or folders of them [default: the repository, or else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let inventory = output::with_progress("Reading repositories", || take(args))?;
    output::print(&inventory.render(args.format, output::style()))?;
    if args.format == Format::Csv {
        output::print_aside(&inventory.coverage.closing());
    }
    Ok(Status::of(false, !inventory.coverage.unread.is_empty()))
}

fn take(args: &Args) -> Result<Inventory, Error> {
    let mut workspace = args.sources.discover(&args.paths, args.sources.user_files.unwrap_or(UserFiles::Check))?;
    // An admin's own servers are not the fleet's.
    if args.sources.user_files.is_none() && workspace.named.is_empty() && workspace.repository_count() > 1 {
        workspace.user = None;
    }
    let (policies, mut invalid) = args.policy.files()?.load(&workspace, &Rule::names());
    // One repository's mistake should not cost the report on all the others.
    if let Some(fatal) = invalid.iter().position(|invalid| invalid.is_named || workspace.repository_count() <= 1) {
        return Err(invalid.swap_remove(fatal).error);
    }
    let settings = args.policy.settings(UserFiles::Check, RuleSet::All);
    let mut inventory =
        Inventory::take(Check { workspace: &workspace, policies: &policies, settings, overlay: &Overlay::default() });
    let invalid = invalid.into_iter().map(|invalid| Unread {
        path: invalid.name,
        reason: "it is not a valid policy; `mcpolicy check` says why".to_owned(),
    });
    inventory.coverage.unread.extend(invalid);
    Ok(inventory)
}
