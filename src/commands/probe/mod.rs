//! `mcpolicy probe`.

mod lock;
mod overview;
mod tools;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::options::{PolicyArgs, PolicyPaths, Sources};
use super::{Exit, Failure, output};
use crate::analysis::discovery::Workspace;
use crate::analysis::{Obstacle, Project, Scan};
use crate::base::{Error, prose, safe};
use crate::clients::{CLIENTS, CURSOR, Client};
use crate::lint::{self, Check, Finding, Report, Rule, UserFiles};
use crate::model::observed::{Call, Options, Planned, Survey};
use crate::model::{Severity, Surfaces, Targets};
use crate::probe::plan::Plan;
use crate::report::ReportFormat;

const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
pub struct Args {
    /// The project [default: the one around this folder]
    path: Option<PathBuf>,
    /// Whose servers to probe
    #[arg(long, value_name = "ID", default_value = CURSOR.id, value_parser = client)]
    client: &'static Client,
    /// Whose environment to use (repeatable) [default: cli, unless the policy targets only the editor]
    #[arg(long, value_name = "SURFACE", value_delimiter = ',', value_parser = ["editor", "cli"])]
    surface: Vec<String>,
    /// Probe only this server (repeatable)
    #[arg(long, value_name = "NAME")]
    server: Vec<String>,
    /// Also call this tool, once
    #[arg(long, value_name = "TOOL", requires = "server")]
    call: Option<String>,
    /// The call's arguments, as a JSON object [default: {}]
    #[arg(long = "args", value_name = "JSON", requires = "call")]
    arguments: Option<String>,
    /// Show all the text that the model will read
    #[arg(long)]
    show_tools: bool,
    /// Record the tools of the project's servers in mcpolicy.lock
    #[arg(long)]
    lock: bool,
    /// How long each server may take
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Start the servers without asking
    #[arg(long, short)]
    yes: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// The lowest severity that gives exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    #[command(flatten)]
    policy: PolicyPaths,
    /// The folder that holds the user's files, in place of the home folder
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Whether to probe the user's own servers too; only `--user-files check` does
    #[arg(long, value_name = "MODE", default_value = "check")]
    user_files: UserFiles,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let options = Options { client: args.client.id, timeout: args.timeout, call: args.call()?, is_locking: args.lock };
    if !args.surface.is_empty() && args.client.runtimes.len() == 1 {
        return Err(Error::new(format!("{} has no surfaces; leave out --surface", args.client.name)).into());
    }
    let (workspace, folder) = args.project()?;
    let policy = PolicyArgs { paths: args.policy.clone(), surface: args.surface.clone(), ..PolicyArgs::default() };
    let policies = policy.files()?.load_all(&workspace, &Rule::names())?;
    let surfaces =
        surfaces(args.client, Scan { workspace: &workspace, policies: &policies, targets: policy.targets() });
    let scan = Scan { workspace: &workspace, policies: &policies, targets: surfaces.declared };
    let analyses = scan.analyse();
    let projects: Vec<&Project> = analyses.iter().flat_map(|it| it.distinct_projects()).map(Arc::as_ref).collect();

    let mut plan = Plan::make(&projects, args.client, surfaces.probed, &folder, workspace.system.home.as_deref());
    let obsolete = lock::obsolete_records(&workspace, &plan)?;
    plan.servers.retain(|server| !server.is_users || args.user_files == UserFiles::Check);
    plan.select(&args.server)?;
    if options.call.is_some() && plan.surfaces == Surfaces::EDITOR | Surfaces::CLI {
        return Err(Error::new("--call makes one call; choose `--surface cli` or `--surface editor`").into());
    }
    options.call.iter().for_each(|call| plan.conceal(call));
    confirm(&plan, args.yes)?;
    let survey = survey(std::mem::take(&mut plan.servers), options)?;

    let mut report = judge(Check { scan, user_files: args.user_files, requires_lock: false }, &projects, &survey);

    report.notices.extend(overview::notices(&survey).chain(others_notices(&plan)));
    report.unread.extend(plan.unusable);
    if args.lock {
        report.notices.push(lock::write(&survey, &obsolete, &folder, &report)?);
    }
    let report = report.finish();
    let (out, aside) = overview::render(&survey, &report, args.format, args.show_tools, output::style());
    output::print_aside(&aside);
    output::print(&out)?;
    // A server that was not tried is not known to work, whatever `--fail-on` says of the reason.
    let has_refused = survey.servers.iter().any(|probed| probed.plan.refusal.is_some());
    Ok(Exit::of(has_refused || report.fails_at(args.fail_on), !report.unread.is_empty()))
}

impl Args {
    fn call(&self) -> Result<Option<Call>, Error> {
        let Some(tool) = self.call.clone() else { return Ok(None) };
        if self.server.len() > 1 {
            return Err(Error::new("--call takes one --server"));
        }
        // Parsed here because clap would repeat the value, which may hold a secret.
        match serde_json::from_str::<serde_json::Value>(self.arguments.as_deref().unwrap_or("{}")) {
            Ok(arguments) if arguments.is_object() => Ok(Some(Call { tool, arguments })),
            Ok(_) => Err(Error::new("--args takes a JSON object, as in '{\"query\": \"orders\"}'")),
            Err(error) => Err(Error::new(format!("--args is not JSON: {error}"))),
        }
    }

    fn project(&self) -> Result<(Workspace, PathBuf), Error> {
        Sources::one_project(self.path.as_ref(), self.home.as_ref(), self.user_files, |site| {
            site.files.iter().any(|it| it.kind.client == self.client)
        })
    }
}

fn client(name: &str) -> Result<&'static Client, String> {
    let ids = || prose::list(CLIENTS.iter().filter(|client| client.is_probed()).map(|client| client.id), CLIENTS.len());
    Client::named(name).filter(|client| client.is_probed()).ok_or_else(|| format!("the clients are {}", ids()))
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = duration.filter(|duration| !duration.is_zero() && *duration <= LONGEST_TIMEOUT);
    duration.ok_or_else(|| format!("expected a number above 0, up to {}", LONGEST_TIMEOUT.as_secs()))
}

fn confirm(plan: &Plan, is_confirmed: bool) -> Result<(), Error> {
    let Some(listing) = plan.listing() else { return Ok(()) };
    output::print_aside(&listing);
    if !is_confirmed {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Err(Error::new("there is no terminal to ask on; if you trust these servers, add --yes"));
        }
        output::print_aside("They run with your rights. Go on? [y/N] ");
        let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Err(Error::new("nothing was probed"));
        }
    }
    output::print_aside("\n");
    Ok(())
}

/// On a terminal, shows which servers are still being waited for.
fn survey(plans: Vec<Planned>, options: Options) -> Result<Survey, Error> {
    let waiting = Mutex::new(plans.iter().map(|plan| plan.name.to_string()).collect::<Vec<_>>());
    let spinner = indicatif::ProgressBar::new_spinner();
    let show_all_but = |done: Option<String>| {
        let Ok(mut waiting) = waiting.lock() else { return };
        waiting.retain(|name| Some(name) != done.as_ref());
        spinner.set_message(format!("Waiting for {}", safe::line(&prose::list(&*waiting, 4))));
    };
    show_all_but(None);
    spinner.enable_steady_tick(Duration::from_millis(80));
    let survey = Survey::take(plans, options, |plan| show_all_but(Some(plan.name.to_string())));
    spinner.finish_and_clear();
    survey
}

struct ChosenSurfaces {
    probed: Surfaces,
    /// Once a team declares any surface, those that were probed count as declared, so that their faults are reported.
    declared: Targets,
}

fn surfaces(client: &Client, scan: Scan) -> ChosenSurfaces {
    if let [only] = client.runtimes {
        return ChosenSurfaces { probed: only.surfaces, declared: scan.targets };
    }
    let targets = scan.targets.or(scan.policies_in_use()[0].0.targets());
    let probed = match targets.surfaces - Surfaces::CLOUD {
        _ if !scan.targets.surfaces.is_empty() => scan.targets.surfaces,
        Surfaces::EDITOR => Surfaces::EDITOR,
        // The stricter one.
        _ => Surfaces::CLI,
    };
    let declared = if targets.surfaces.is_empty() { Surfaces::empty() } else { probed };
    ChosenSurfaces { probed, declared: Targets { surfaces: declared, ..scan.targets } }
}

/// The probe's findings, and those that say why a chosen server is refused, settled as `check` settles its own.
fn judge(check: Check, projects: &[&Project], survey: &Survey) -> Report {
    const REFUSALS: [Obstacle; 3] = [Obstacle::Malware, Obstacle::Denied, Obstacle::NotAllowed];
    let explains_refusal = |finding: &Finding| {
        let is_about =
            |plan: &Planned| finding.at.is_in(plan.name.source()) && finding.server == Some(plan.name.to_string());
        REFUSALS.iter().any(|refusal| finding.explains(*refusal)) && survey.servers.iter().any(|it| is_about(&it.plan))
    };
    check.gather(projects.iter().map(|project| {
        let refusals = lint::findings(project).into_iter().filter(explains_refusal);
        let mut part = check.settle(project, refusals.chain(lint::check_probed(project, survey)).collect());
        let probed =
            || project.files().iter().filter(|file| Client::named(survey.options.client) == Some(file.client()));
        part.files.retain(|name| probed().any(|file| file.source().name == *name));
        part
    }))
}

fn others_notices(Plan { others, client, .. }: &Plan) -> impl Iterator<Item = String> {
    let (others, plugins): (Vec<&Client>, Vec<_>) = others.iter().partition(|other| other.is_probed());
    let ids: BTreeSet<_> = others.iter().map(|other| other.id).collect();
    let options = prose::quoted(ids.iter().map(|id| format!("--client {id}")), ids.len());
    let sentences = [
        (others.len(), format!("clients other than {}. See {options}", client.name)),
        (plugins.len(), "plugins, extensions and clients that are not modelled".to_owned()),
    ];
    let sentences = sentences.into_iter().filter(|(count, _)| *count > 0);
    sentences.map(|(count, whose)| format!("Not probed: {} of {whose}.", prose::count(count, "server")))
}
