use crate::base::prose;
use crate::lint::{Category, Rule, ServerContext, Sink};
use crate::model::Launch;
use crate::model::catalog::{self, Fact};
use crate::model::launch::{self, Family, Role, Step};
use crate::syntax::Text;
use crate::values::path::{self, Anchor};
use crate::values::template;

pub const RULE: Rule = rule!("risky-command").on_server(check).category(Category::Security(7.0));

const DOWNLOADERS: &[&str] = &["curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod"];
const EVALUATORS: &[&str] = &["eval", "iex", "invoke-expression", "perl"];

fn check(cx: &ServerContext, out: &mut Sink) {
    for launch in cx.running().launches() {
        if let Some(at) = download_and_run(launch) {
            out.warning(at, "this downloads code and runs it, unreviewed, each time that the server starts")
                .help("Run a published package at a pinned version, or commit the script.");
        }
        for step in launch.steps.iter().filter(|step| step.family.is_container()) {
            container(out, step);
        }
        let serves_files = launch.packages.iter().any(|package| catalog::says(package, Fact::ServesFiles));
        if !serves_files || launch.step(Family::DockerRun).is_some() {
            continue;
        }
        for root in launch.paths.iter().map(|path| &path.text).filter(|root| is_whole_disk(root.raw())) {
            out.warning(root, format!("`{}` lets the agent read and write everything under `{root}`", cx.server.name))
                .help("Name only the folders that it needs.");
        }
    }
}

fn download_and_run(launch: &Launch) -> Option<&Text> {
    let is_one_of = |step: &Step, names| prose::is_one_of(path::program_name(step.program.raw()), names);
    let interprets = |step: &Step| step.family.is_interpreter() || is_one_of(step, EVALUATORS);
    let is_remote = |word: &&Text| word.raw().starts_with("https://") || word.raw().starts_with("http://");
    let remote_script =
        launch.steps.iter().filter(|step| interprets(step)).find_map(|step| step.target.as_ref().filter(is_remote));
    remote_script.or_else(|| {
        let download = launch.steps.iter().find(|step| is_one_of(step, DOWNLOADERS))?;
        let is_its_output =
            |word: &Text| word.span().contains(download.program.span()) && word.raw().starts_with(['$', '<', '`', '(']);
        let saved = download
            .args
            .windows(2)
            .find(|pair| matches!(pair[0].raw(), "-o" | "-O" | "--output" | "-OutFile"))
            .map(|pair| pair[1].raw());
        let runs_it = launch.steps.iter().any(|step| {
            let reads_input = step.is_piped
                && step.target.as_ref().is_none_or(|target| *target == *"-")
                && !step.flags.iter().any(|flag| matches!(flag.role, Role::Code | Role::Module));
            let runs_saved = std::iter::once(&step.program).chain(&step.target).any(|word| Some(word.raw()) == saved);
            runs_saved
                || (interprets(step)
                    && (reads_input
                        || step.args.iter().any(is_its_output)
                        || (is_one_of(step, EVALUATORS) && step.args.is_empty())))
        });
        runs_it.then_some(&download.program)
    })
}

fn container(out: &mut Sink, step: &Step) {
    for flag in &step.flags {
        let value = flag.value.as_ref().map_or("", Text::raw);
        let mounted = flag.value.as_ref().filter(|_| flag.role == Role::Mount).and_then(|spec| launch::mount(spec).0);
        let (at, message) = match (flag.name.raw(), &mounted) {
            ("--privileged", _) if value != "false" => {
                (&flag.name, "a privileged container has full control of the machine")
            }
            ("--use-api-socket", _) if value != "false" => {
                (&flag.name, "Docker's socket gives the container full control of the machine")
            }
            ("--pid", _) if value == "host" => {
                (&flag.name, "this container can see and signal every process on the machine")
            }
            ("--cap-add", _) if matches!(value.to_uppercase().trim_start_matches("CAP_"), "ALL" | "SYS_ADMIN") => {
                (&flag.name, "this capability lets the container break out")
            }
            (_, Some(source)) if source.raw().ends_with("docker.sock") => {
                (source, "Docker's socket gives the container full control of the machine")
            }
            (_, Some(source)) if is_whole_disk(source.raw()) => {
                (source, "this mount exposes the whole disk or home folder, with its keys")
            }
            _ => continue,
        };
        out.warning(at, message).help("Give the container only what the server needs. If it does need this, record an exception in mcpolicy.toml.");
    }
}

fn is_whole_disk(written: &str) -> bool {
    let is_nothing = |rest: &str| rest.trim_matches(path::SEPARATORS).is_empty();
    match path::anchor(written) {
        Anchor::Home(rest) => is_nothing(rest),
        Anchor::Absolute => match path::personal(written) {
            Some(path::Personal::Home(length)) => is_nothing(&written[length..]),
            _ => is_nothing(path::after_drive(written).unwrap_or(written)),
        },
        _ => template::leading(written)
            .is_some_and(|v| matches!(v.name, "HOME" | "USERPROFILE") && is_nothing(&written[v.range.end..])),
    }
}
