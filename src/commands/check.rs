use std::path::PathBuf;

use super::options::{PolicyArgs, Sources};
use super::{Exit, Failure, output};
use crate::analysis::Scan;
use crate::analysis::discovery::Workspace;
use crate::base::error;
use crate::lint::fix::{self, FixPlan};
use crate::lint::since::{self, Base};
use crate::lint::{Check, Report, Rule, UserFiles};
use crate::model::Severity;
use crate::report::{ReportFormat, summary};
use crate::system::{Buffers, Origin, System};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("fixing").multiple(true).conflicts_with_all(["staged", "rev"]))]
pub struct Args {
    /// Folders to search, or files [default: the repository, or else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// The lowest severity that gives exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    /// Report only what this commit did not have, and judge by its policy
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Fail if a project's server is missing from mcpolicy.lock, or has changed since
    #[arg(long)]
    locked: bool,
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

pub fn run(args: &Args) -> Result<Exit, Failure> {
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
    let status = Exit::of(report.fails_at(args.fail_on), !report.unread.is_empty() || !unwritten.is_empty());
    // The process is about to end, and freeing each finding would only delay that.
    std::mem::forget(report);
    Ok(status)
}

fn check(args: &Args, unwritten: &mut Vec<Failure>) -> Result<(Report, Option<String>), Failure> {
    let user_files = args.sources.user_files.unwrap_or(UserFiles::Check);
    let workspace = args.sources.discover(&args.paths, user_files)?;
    let policy_files = args.policy.files()?;
    let policies = policy_files.load_all(&workspace, &Rule::names())?;
    let report_on = |workspace: &Workspace| {
        let check = Check {
            scan: Scan { workspace, policies: &policies, targets: args.policy.targets() },
            user_files,
            requires_lock: args.locked,
        };
        let Some(revision) = &args.since else {
            let mut report = check.report();
            if args.sources.staged {
                report.notices.extend(since::staged_notice(check, &policy_files, &report));
            }
            return Ok(report);
        };
        let lists_servers = args.format == ReportFormat::Markdown;
        Base { revision, policy_files: &policy_files, is_staged: args.sources.staged, lists_servers }.compare(check)
    };
    let before = report_on(&workspace)?;
    if !args.fix && !args.diff {
        return Ok((before, None));
    }
    let report_with = |buffers: &Buffers| {
        let system = System { buffers: buffers.clone(), ..workspace.system.clone() };
        report_on(&Workspace::discover(&args.paths, &Origin::WorkingTree, system, workspace.user.is_some())?)
    };
    let FixPlan { rewrites, notices } =
        fix::plan(&before, args.unsafe_fixes, report_with)?.sparing_shared_files(&workspace)?;
    let noted = |mut report: Report| {
        report.notices.extend(notices);
        report
    };
    if args.diff {
        return Ok((noted(before), Some(rewrites.iter().map(fix::Rewrite::diff).collect())));
    } else if rewrites.is_empty() {
        return Ok((noted(before), None));
    }
    let mut fixed = 0;
    for (rewrite, outcome) in rewrites.iter().zip(crate::base::parallel::map(&rewrites, fix::Rewrite::write)) {
        match outcome {
            Ok(()) => fixed += rewrite.repairs,
            Err(failure) => unwritten.push(Failure::new(format!(
                "{} was left as it is: {}",
                rewrite.original.name,
                error::reason(&failure)
            ))),
        }
    }
    let mut after = noted(report_on(&workspace)?);
    after.fixed = fixed;
    Ok((after, None))
}
