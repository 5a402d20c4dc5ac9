//! Has a launch load the env file that its client does not.

use std::sync::Arc;

use crate::lint::ServerContext;
use crate::model::launch::{Family, Flag, Role};
use crate::model::{EnvFile, Launch, Surfaces};
use crate::syntax::Text;
use crate::values::path;

pub(super) const IN_GENERAL: &str = "Have the launch load the file, as `node --env-file=FILE` and `uv run --env-file=FILE` \
    do. `mcpolicy explain env-file-not-loaded` shows how for other programs.";

/// The programs that take `--env-file` before the script or the package.
const SELF_LOADING: [&str; 5] = ["node", "uv", "uvx", "bun", "deno"];
/// For any other program. The file's name and `--` follow.
const WRAPPER: [&str; 4] = ["npx", "-y", "dotenv-cli@11.0.0", "-e"];
/// Endings of the committed file that stands for one that git ignores.
const TWINS: [&str; 4] = ["", ".example", ".sample", ".template"];

/// The key that names an env file, whether or not the client knows it, and the file.
pub fn named_by<'c>(cx: &ServerContext<'c>) -> Option<(&'static str, &'c Text)> {
    ["envFile", "env_file"].into_iter().find_map(|key| Some((key, cx.server.entry.text_at(key)?)))
}

/// Where the client does not load the entry's env file.
pub fn unloaded_on(cx: &ServerContext) -> Surfaces {
    cx.client.surfaces_where(|runtime| cx.server.env_file.is_none() || !runtime.loads_env_file)
}

/// The names that the file sets, or else its twin. `None` if there is neither.
pub fn names(cx: &ServerContext, file: &Text) -> Option<Arc<[String]>> {
    TWINS.iter().find_map(|twin| match cx.project.env_file(&format!("{}{twin}", file.raw())) {
        EnvFile::Names(names) => Some(names),
        EnvFile::Absent | EnvFile::Unreadable => None,
    })
}

/// Whether, on one of the team's targets, the file may hold something that reaches the server in no other way.
pub fn is_needed(cx: &ServerContext) -> bool {
    let Some((_, file)) = named_by(cx).filter(|_| cx.project.wants(unloaded_on(cx))) else { return false };
    let in_env: foldhash::HashSet<_> = cx.server.env.iter().map(|setting| setting.name.raw()).collect();
    !is_loaded_by_launch(cx, file)
        && names(cx, file).is_none_or(|names| names.iter().any(|name| !in_env.contains(name.as_str())))
}

/// Whether the command line names the file, or a package script that it runs does.
pub fn is_loaded_by_launch(cx: &ServerContext, file: &Text) -> bool {
    let Some(launch) = cx.server.launch() else { return false };
    let name = path::file_name(file.raw());
    let names_it = |line: &str| line.split([' ', '=', ';', '"', '\'']).any(|word| path::file_name(word) == name);
    let is_run = |script: &str| launch.args.iter().any(|arg| *arg == *script);
    std::iter::once(&launch.command).chain(&launch.args).any(|word| names_it(word.raw()))
        || super::package_scripts(cx.project).any(|(script, line)| is_run(script) && names_it(line))
}

/// The words that load `file`, and where among `words` they go.
pub(super) fn loader(launch: &Launch, words: &[Text], file: &str) -> (usize, Vec<String>) {
    let own_place = launch.steps.first().and_then(|step| {
        // With `-e NAME`, Docker takes the value from its own environment.
        let passes_on = |flag: &Flag| flag.role == Role::Env && flag.value.iter().any(|it| !it.raw().contains('='));
        let is_for_container = step.family == Family::DockerRun && !step.flags.iter().any(passes_on);
        let loads_it = is_for_container || SELF_LOADING.contains(&path::program_name(step.program.raw()));
        let target = step.target.as_ref().filter(|_| loads_it)?;
        // Clients expand `~` only at the start of an argument, and uv changes folder before it looks for the file.
        let is_found = !file.starts_with('~') && !launch.steps.iter().any(|step| step.has(Role::Directory));
        let is_usable = is_found && step.launcher != "uv" && step.launcher != "deno task";
        let place = words.iter().position(|word| word.span() == target.span()).filter(|_| is_usable)?;
        Some(place - usize::from(words[..place].last().is_some_and(|word| *word == *"--")))
    });
    match own_place {
        Some(place) => (place, vec![format!("--env-file={file}")]),
        None => (0, WRAPPER.into_iter().chain([file, "--"]).map(str::to_owned).collect()),
    }
}
