//! Variables that the entry uses, and that nothing defines at that point.

use std::collections::BTreeSet;

use crate::base::{encoding, prose};
use crate::clients::Runtime;
use crate::lint::{Safety, ServerContext, Sink};
use crate::model::flow::{Arrival, Flow};
use crate::model::launch::shell::Shell;
use crate::model::launch::{Family, Role, Step};
use crate::model::{EnvFile, Field, Launch, Severity};
use crate::secrets;
use crate::syntax::{Text, edit, env_file};
use crate::values::path;
use crate::values::template::{self, Form, Variable};

const NAMES_SHOWN: usize = 8;
const VAULT_SCHEME: &str = "op://";

/// What `docker -e`, a shell or a bridge takes from an environment that this runtime has cut down.
pub fn not_inherited(cx: &ServerContext, out: &mut Sink, launch: &Launch, flow: Flow, runtime: &Runtime) {
    let flags = launch.steps.iter().filter(|step| step.on_host).flat_map(|step| &step.flags);
    let passed = flags.filter(|flag| flag.role == Role::Env).filter_map(|flag| flag.value.clone());
    let read = launch.args.iter().flat_map(|arg| {
        let is_left_over = |variable: &Variable| {
            matches!(variable.form, Form::Dollar | Form::Braced)
                && !(runtime.expands)(variable.form)
                && is_filled_in_later(launch, arg, variable)
                // A script may set variables of its own, in many ways.
                && secrets::is_credential_name(variable.name)
                && arg.raw().matches(variable.name).count() == 1
        };
        template::variables(arg.raw()).filter(is_left_over).map(|variable| arg.part(variable.name)).collect::<Vec<_>>()
    });
    let is_lacking = |name: &Text| {
        !passes_on(runtime, name.raw()) && matches!(flow.arrival_on_host(|it| *name == *it), Arrival::Inherited)
    };
    let names: Vec<_> = passed.filter(|name| template::is_name(name.raw())).chain(read).filter(is_lacking).collect();
    let message = |_| {
        let who = cx.client.who(runtime.surfaces);
        format!("{who} does not pass on {}, so the server starts without", prose::list(&names, NAMES_SHOWN))
    };
    let Some(finding) = out.each(Severity::Warning, names.iter().map(|name| (name, "not in `env`")), message) else {
        return;
    };
    let first = names[0].to_string();
    finding.breaks(runtime.surfaces).help(match cx.client.reference(&first) {
        Some(reference) => format!("Add `\"{first}\": \"{reference}\"` to `env`."),
        None => format!("Add `env_vars = [\"{first}\"]`."),
    });
    // An unset variable would arrive as the literal reference.
    let distinct: BTreeSet<_> = names.iter().map(Text::raw).collect();
    let additions: Option<Vec<_>> =
        distinct.iter().map(|name| Some((name.to_string(), cx.client.reference(name)?))).collect();
    let is_showable = names.iter().all(|name| !name.holds_secret());
    let edit = additions.filter(|_| is_showable).and_then(|additions| edit::add_to_env(&cx.server.entry, additions));
    finding.fix(Safety::Unsafe, edit);
}

fn passes_on(runtime: &Runtime, name: &str) -> bool {
    runtime.inherits.as_ref().is_none_or(|inherited| inherited.on_unix.contains(&name))
}

/// Whether a shell on the user's machine, or a bridge, fills in this variable if the client leaves it as it is.
fn is_filled_in_later(launch: &Launch, text: &Text, variable: &Variable) -> bool {
    let span = text.span_of(variable.range.clone());
    let is_header = |pair: &[Text]| pair[0] == *"--header" && pair[1].span().contains(span);
    let in_header = || launch.step(Family::McpRemote).is_some_and(|bridge| bridge.args.windows(2).any(is_header));
    !launch.is_remote_at(span)
        && (launch.shells_at(span).any(|shell| shell == Shell::Posix) || (variable.form == Form::Braced && in_header()))
}

/// References that the client fills in from its own environment, though the value is somewhere else.
pub fn references(cx: &ServerContext, out: &mut Sink) {
    let (server, client) = (cx.server, cx.client);
    let mut by_source = Vec::<(Source, Vec<Text>)>::new();
    for (field, text) in server.values() {
        for variable in template::variables(text.raw()) {
            let reads_environment =
                matches!(variable.form, Form::Env | Form::Braced | Form::Dollar) && client.expands(variable.form);
            // Where the client has no such variable it leaves this form alone, and the next reader gets its turn.
            let has_second_reader = || {
                variable.form != Form::Env && server.launch().is_some_and(|it| is_filled_in_later(it, text, &variable))
            };
            if !reads_environment || has_second_reader() {
                continue;
            }
            let Some(source) = source_of(cx, field, variable.name) else { continue };
            match by_source.iter_mut().find(|(known, _)| *known == source) {
                Some((_, names)) => names.push(text.part(variable.name)),
                None => by_source.push((source, vec![text.part(variable.name)])),
            }
        }
    }
    for (source, names) in by_source {
        let (severity, place) = match &source {
            Source::Env => (Severity::Warning, "`env`".to_owned()),
            Source::File(file) => (Severity::Warning, format!("`{file}`")),
            Source::Dotenv => (Severity::Note, "`.env`".to_owned()),
        };
        let listed = prose::list(names.iter().map(Text::to_string).collect::<BTreeSet<_>>(), NAMES_SHOWN);
        let message = |_| format!("{} takes {listed} from its own environment, and not from {place}", client.name);
        let Some(finding) = out.each(severity, names.iter().map(|name| (name, "")), message) else { continue };
        finding.identity.rests_on_ignored_file = source != Source::Env;
        finding.help(match source {
            Source::Env => "Write the value here, or let the server read the variable by itself.".to_owned(),
            _ => format!("Export it before starting {}, or let the server read the variable by itself.", client.name),
        });
    }
}

/// Where a variable is defined, if not in the client's environment.
#[derive(PartialEq)]
enum Source {
    Env,
    /// An env file that is loaded for the server, by its masked name.
    File(String),
    /// The project's `.env`, which nothing in the entry loads.
    Dotenv,
}

fn source_of(cx: &ServerContext, field: Field, name: &str) -> Option<Source> {
    let server = cx.server;
    let defines =
        |file: &str| matches!(cx.project.env_file(file), EnvFile::Names(names) if names.iter().any(|it| it == name));
    if let Some(own) = server.env.iter().find(|setting| setting.name == *name) {
        let is_passed_on = template::variables(own.value.raw()).any(|variable| variable.name == name);
        // `"A": "${env:A}"` says that the team exports it. So may `PATH`, which is always there.
        if !is_passed_on {
            return (!matches!(name, "PATH" | "HOME" | "USER")).then_some(Source::Env);
        } else if !matches!(field, Field::Env(key) if *key == *name)
            || cx.client.runtimes.len() > 1 && server.env_file.is_some()
        {
            return None;
        }
    }
    let wrappers = server.launch().into_iter().flat_map(Launch::env_files);
    let mut loaded = server.env_file.iter().map(|file| (file, file.raw())).chain(wrappers);
    if let Some((at, file)) = loaded.find(|(_, file)| defines(file)) {
        return Some(Source::File(if *at == *file { at.to_string() } else { file.to_owned() }));
    }
    // direnv and mise export the file for whatever starts in the folder.
    let is_exported = || [".envrc", "mise.toml", ".mise.toml"].iter().any(|file| cx.project.has(file));
    (!cx.client.expands(Form::Dollar) && defines(".env") && !is_exported()).then_some(Source::Dotenv)
}

/// Only `op run` puts a secret in place of an `op://` reference, and only in a variable.
pub fn vault_references(cx: &ServerContext, out: &mut Sink) {
    let (server, launch) = (cx.server, cx.server.launch());
    let in_values =
        server.values().filter(|(_, text)| text.raw().trim_start_matches("Bearer ").starts_with(VAULT_SCHEME));
    let mut places: Vec<_> = in_values.map(|(field, text)| (matches!(field, Field::Env(_)), text)).collect();
    let files =
        server.env_file.iter().map(|file| (file, file.raw())).chain(launch.into_iter().flat_map(Launch::env_files));
    places.extend(files.filter(|(_, file)| has_vault_reference(cx, file)).map(|(at, _)| (true, at)));
    if places.is_empty() || may_call_the_vault(cx) {
        return;
    }
    let has_op_run = launch.is_some_and(|launch| launch.step(Family::OnePassword).is_some());
    let unresolved =
        places.into_iter().filter(|(is_variable, _)| !(has_op_run && *is_variable)).map(|(_, at)| (at, ""));
    let message = |_| format!("nothing resolves this `{VAULT_SCHEME}` reference, so the server gets it as text");
    if let Some(finding) = out.each(Severity::Warning, unresolved, message) {
        finding.help(match launch {
            Some(_) => "Put the reference in `env`, and start the server with `op run --` before its command.",
            None => "Use a variable here, and start the client itself under `op run`.",
        });
    }
}

fn has_vault_reference(cx: &ServerContext, file: &str) -> bool {
    let Some(bytes) = cx.project.locate(file).and_then(|path| cx.project.site.tree.read(&path).ok()) else {
        return false;
    };
    let (text, _) = encoding::decode(&bytes);
    env_file::assignments(&text).any(|(_, value)| value.starts_with(VAULT_SCHEME))
}

/// A script of the team's, `op read`, or a server that has a token for the vault may resolve references by itself.
fn may_call_the_vault(cx: &ServerContext) -> bool {
    let Some(launch) = cx.server.launch().filter(|launch| launch.step(Family::OnePassword).is_none()) else {
        return false;
    };
    let may_call = |(index, step): (usize, &Step)| match step.family {
        Family::Unknown => index + 1 < launch.steps.len() || step.program.raw().contains(path::SEPARATORS),
        Family::Sh | Family::PowerShell | Family::NpmScript | Family::PnpmScript => step.runs_a_script(),
        _ => step.launcher == "op",
    };
    launch.steps.iter().enumerate().any(may_call) || cx.server.env.iter().any(|it| it.name.raw().starts_with("OP_"))
}
