//! References that the client fills in from its own environment, though the value is somewhere else.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{NAMES_SHOWN, is_filled_in_later, loaded_files};
use crate::base::prose;
use crate::lint::{Finding, ServerContext, Sink};
use crate::model::{EnvFile, Setting, Severity};
use crate::syntax::Text;
use crate::values::template::{self, Form};

const DOTENV: &str = ".env";
/// An entry may set these anew, and the client has them all the same.
const ALWAYS_SET: [&str; 3] = ["PATH", "HOME", "USER"];

pub fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, client) = (cx.server, cx.client);
    if server.env.iter().all(is_passed_on) && loaded_files(server).next().is_none() && !cx.project.has_dotenv() {
        return;
    }
    let mut unfed = references_by_name(cx);
    if unfed.is_empty() {
        return;
    }
    let mut in_env = Vec::new();
    for setting @ Setting { name, .. } in &server.env {
        if !is_passed_on(setting) {
            in_env.extend(unfed.remove(name.raw()).filter(|_| !ALWAYS_SET.contains(&name.raw())).into_iter().flatten());
        } else if server.env_file.is_some() && client.runtimes.iter().any(|runtime| !runtime.loads_env_file) {
            // The team exports it, for the runtime that does not load the file.
            unfed.remove(name.raw());
        }
    }
    if let Some(finding) = report(cx, out, Severity::Warning, &in_env, "env") {
        finding.help("Write the value here, or let the server read the variable by itself.");
    }

    let mut defined_in = |file: &str| match cx.project.env_file(file) {
        EnvFile::Names(names) => names.iter().filter_map(|name| unfed.remove(name.as_str())).flatten().collect(),
        EnvFile::Absent | EnvFile::Unreadable => Vec::new(),
    };
    let mut in_file = |severity, names: &[Text], file: &str| {
        if let Some(finding) = report(cx, out, severity, names, file) {
            finding.help(format!("Export it before starting {}, or let the server read it by itself.", client.name));
            finding.identity.rests_on_ignored_file = true;
        }
    };
    for (at, file) in loaded_files(server) {
        in_file(Severity::Warning, &defined_in(file), &if *at == *file { at.to_string() } else { file.to_owned() });
    }
    let in_dotenv = defined_in(DOTENV);
    if !in_dotenv.is_empty() && !is_dotenv_exported(cx) {
        in_file(Severity::Note, &in_dotenv, DOTENV);
    }
}

/// As in `"A": "${env:A}"`.
fn is_passed_on(setting: &Setting) -> bool {
    template::variables(setting.value.raw()).any(|variable| setting.name == *variable.name)
}

/// The name in each reference that only the client's environment can fill.
fn references_by_name<'c>(cx: &ServerContext<'c>) -> HashMap<&'c str, Vec<Text>> {
    let mut by_name = HashMap::<_, Vec<_>>::default();
    for (_, text) in cx.server.values() {
        for variable in template::variables(text.raw()).filter(|variable| cx.client.expands(variable.form)) {
            // Where the client has no such variable it leaves the shell's forms alone, and the next reader gets its turn.
            let has_second_reader =
                || cx.server.launch().is_some_and(|launch| is_filled_in_later(launch, text, &variable));
            if variable.form == Form::Env
                || (matches!(variable.form, Form::Braced | Form::Dollar) && !has_second_reader())
            {
                by_name.entry(variable.name).or_default().push(text.part(variable.name));
            }
        }
    }
    by_name
}

fn report<'o>(
    cx: &ServerContext,
    out: &'o mut Sink,
    severity: Severity,
    names: &[Text],
    source: &str,
) -> Option<&'o mut Finding> {
    out.each(severity, names.iter().map(|name| (name, "")), |_| {
        let listed = prose::list(names.iter().map(Text::to_string).collect::<BTreeSet<_>>(), NAMES_SHOWN);
        format!("{} takes {listed} from its own environment, and not from `{source}`", cx.client.name)
    })
}

/// Some clients load the project's `.env` for themselves, and direnv and mise export it to whatever starts there.
fn is_dotenv_exported(cx: &ServerContext) -> bool {
    let dotenv = cx.project.locate(DOTENV);
    cx.project.env_files_of(cx.file, cx.server).iter().any(|loaded| loaded.path == dotenv)
        || [".envrc", "mise.toml", ".mise.toml"].iter().any(|file| cx.project.has(file))
}
