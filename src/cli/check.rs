use std::path::PathBuf;

use super::scan::{PolicyArgs, Sources};
use super::{Status, output};
use crate::check::since::Base;
use crate::check::{Check, Report, RuleSet, UserFiles};
use crate::error::{self, Error};
use crate::finding::Severity;
use crate::fix::{self, Plan};
use crate::project::Overlay;
use crate::report::{Format, summary};
use crate::rules::Rule;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("fixing").multiple(true).conflicts_with_all(["staged", "rev"]))]
pub struct Args {
    /// Folders to search, or files [default: the repository, or else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The lowest severity that gives exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    /// Report only what this commit did not have, and judge by its policy
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Apply the safe fixes
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Show the fixes as a diff, and change nothing
    #[arg(long, group = "fixing", conflicts_with = "format")]
    diff: bool,
    /// With --fix or --diff, include the fixes that may change behaviour
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let mut unwritten = Vec::new();
    let (report, diff) = output::with_progress("Checking", || check(args, &mut unwritten))?;
    match diff {
        Some(diff) => {
            output::print(&diff)?;
            output::print_aside(&summary::closing(&report));
        }
        None => output::print(&report.render(args.format, output::style()))?,
    }
    unwritten.iter().for_each(output::complain);
    let status = Status::of(report.fails_at(args.fail_on), !report.unread.is_empty() || !unwritten.is_empty());
    // The process is about to end, and freeing each finding would only delay that.
    std::mem::forget(report);
    Ok(status)
}

fn check(args: &Args, unwritten: &mut Vec<Error>) -> Result<(Report, Option<String>), Error> {
    let user_files = args.sources.user_files.unwrap_or(UserFiles::Check);
    let workspace = args.sources.discover(&args.paths, user_files)?;
    let policy_files = args.policy.files()?;
    let policies = policy_files.load_all(&workspace, &Rule::names())?;
    let settings = args.policy.settings(user_files, RuleSet::Enabled);
    let run = |overlay: &Overlay| {
        let check = Check { workspace: &workspace, policies: &policies, settings, overlay };
        let Some(revision) = &args.since else { return Ok(check.report()) };
        let lists_changes = args.format == Format::Markdown;
        Base { revision, policy_files: &policy_files, is_staged: args.sources.staged, lists_changes }.compare(check)
    };
    if !args.fix && !args.diff {
        return Ok((run(&Overlay::default())?, None));
    }
    let Plan { rewrites, before } = fix::plan(args.unsafe_fixes, run)?;
    if args.diff {
        return Ok((before, Some(rewrites.iter().map(fix::Rewrite::diff).collect())));
    } else if rewrites.is_empty() {
        return Ok((before, None));
    }
    let mut fixed = 0;
    for (rewrite, outcome) in rewrites.iter().zip(crate::parallel::map(&rewrites, fix::Rewrite::write)) {
        match outcome {
            Ok(()) => fixed += rewrite.repairs,
            Err(failure) => unwritten.push(Error::new(format!(
                "{} was left as it is: {}",
                rewrite.original.name,
                error::reason(&failure)
            ))),
        }
    }
    Ok((Report { fixed, ..run(&Overlay::default())? }, None))
}
