//! `mcpolicy doctor`.

mod chart;
mod json;
mod text;

use std::path::PathBuf;
use std::sync::Arc;

use super::options::{PolicyPaths, Sources};
use super::{Exit, Failure, output};
use crate::analysis::discovery::Workspace;
use crate::analysis::{Project, Scan};
use crate::base::Error;
use crate::lint::{Check, Rule, Statuses, UserFiles};
use crate::machine::{self, Request};
use crate::model::{Severity, Surfaces, Systems, Targets};
use crate::report::ReportFormat;
use chart::Chart;

/// Cloud agents run on no developer's machine.
const LOCAL: Surfaces = Surfaces::EDITOR.union(Surfaces::CLI);
const THIS_SYSTEM: Systems = if cfg!(windows) {
    Systems::WINDOWS
} else if cfg!(target_os = "macos") {
    Systems::MACOS
} else {
    Systems::LINUX
};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the project around this folder]
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// The lowest severity that gives exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    /// The surface of Cursor that you use [default: those that are installed]
    #[arg(long, value_name = "SURFACE", value_delimiter = ',', value_parser = ["editor", "cli"])]
    surface: Vec<String>,
    /// The folder that holds the user's files, in place of the home folder
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyPaths,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let (workspace, folder) = args.project()?;
    let system = &workspace.system;
    let home = system.home.as_deref().ok_or_else(|| Error::new("there is no home folder; name one with --home"))?;
    let policies = args.policy.files()?.load_all(&workspace, &Rule::names())?;
    let mut scan = Scan { workspace: &workspace, policies: &policies, targets: Targets::default() };
    scan.targets = args.targets(scan.policies_in_use()[0].0.targets());
    let analyses = scan.analyse();
    let projects: Vec<&Project> = analyses.iter().flat_map(|it| it.distinct_projects()).map(Arc::as_ref).collect();

    let (machine, unread) = machine::examine(&Request {
        system,
        home,
        is_home_given: args.home.is_some(),
        folder: &folder,
        projects: &projects,
        surfaces: scan.targets.effective().surfaces & LOCAL,
        are_surfaces_named: !args.surface.is_empty(),
    });
    let statuses: Vec<_> = projects.iter().map(|project| (*project, Statuses::of(project))).collect();
    let mut report =
        chart::judge(Check { scan, user_files: UserFiles::Check, requires_lock: false }, &statuses, &machine);
    report.unread.extend(unread);
    report.notices.extend(machine.notices.iter().cloned());
    let mut report = report.finish();
    let chart = Chart::new(&statuses, &machine, &report);
    output::print(&match args.format {
        ReportFormat::Text => text::render(&chart, output::style()),
        ReportFormat::Json => json::render(&chart),
        other => {
            // These formats list only findings, and having none does not show that a server works.
            let counts = text::counts(&chart);
            report.notices.push(counts);
            report.render(other, output::style())
        }
    })?;
    Ok(Exit::of(report.fails_at(args.fail_on), !report.unread.is_empty()))
}

impl Args {
    /// Only this machine's system matters, whichever the team supports.
    fn targets(&self, declared: Targets) -> Targets {
        let surfaces = match self.surface.iter().filter_map(|name| Surfaces::named(name)).collect::<Surfaces>() {
            named if !named.is_empty() => named,
            _ if declared.surfaces == Surfaces::CLOUD => LOCAL,
            _ => declared.surfaces,
        };
        Targets { surfaces, systems: THIS_SYSTEM }
    }

    fn project(&self) -> Result<(Workspace, PathBuf), Error> {
        Sources::one_project(self.path.as_ref(), self.home.as_ref(), UserFiles::Check, |site| !site.files.is_empty())
    }
}
