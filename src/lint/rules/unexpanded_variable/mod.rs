mod defaults;
mod lookalikes;
mod plugins;

use crate::base::prose;
use crate::lint::cure::{self, Start};
use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::shell::Shell;
use crate::model::launch::{Family, Step};
use crate::model::{Field, Severity, Surfaces};
use crate::syntax::edit::Edit;
use crate::syntax::{Text, edit};
use crate::values::template::{self, Form, Variable};

pub const RULE: Rule = rule!("unexpanded-variable").on_server(check).at_risk().depth(Depth::Spelling);

/// Some questions are asked for each reference, so a limit keeps a huge entry linear.
const MOST_SEARCHED: usize = 100;

struct Literal {
    text: Text,
    form: Form,
    surfaces: Surfaces,
    replacement: Option<(String, Safety)>,
}

fn check(cx: &ServerContext, out: &mut Sink) {
    let (mut literals, mut for_plugins) = (Vec::new(), Vec::new());
    for (field, value) in cx.server.values() {
        for variable in template::variables(value.raw()).filter(|variable| !plugins::is_supplied(cx, variable)) {
            let text = || value.slice(variable.range.clone());
            if plugins::is_for_plugins(&variable) {
                for_plugins.push(text());
                continue;
            }
            let surfaces = literal_on(cx, &variable);
            if !surfaces.is_empty()
                && is_meant(&variable, field, value)
                && !expands_later(cx, &variable, field, &text())
            {
                let text = text();
                let replacement = replacement(cx, &variable, &text);
                literals.push(Literal { form: variable.form, surfaces, replacement, text });
            }
        }
    }
    let (everywhere, somewhere): (Vec<_>, Vec<_>) = literals.into_iter().partition(|literal| literal.surfaces.is_all());
    report(cx, out, &everywhere);
    report(cx, out, &somewhere);
    plugins::report(cx, out, &for_plugins);
    defaults::check(cx, out);
    lookalikes::check(cx, out);
}

/// Variables that only some surfaces fill in are another rule's matter.
fn literal_on(cx: &ServerContext, variable: &Variable) -> Surfaces {
    let client = cx.client;
    let is_predefined =
        variable.form == Form::Braced && client.expands(Form::Other) && variable.name.starts_with(char::is_lowercase);
    match variable.form {
        Form::Braced | Form::Env if misspelt_location(variable.name).is_some() => Surfaces::all(),
        form if is_predefined || (form.is_location() && client.expands(form)) => Surfaces::empty(),
        Form::Input if client.expands(Form::Input) && !cx.file.declares_input(variable.name) => Surfaces::all(),
        Form::Braced if variable.name.starts_with("workspace") => Surfaces::all(),
        form => client.literal_on(form),
    }
}

/// The variable that was meant by `${workspacefolder}`, `${home}` or `${env:userHome}`.
fn misspelt_location(name: &str) -> Option<&'static str> {
    match name {
        _ if !name.starts_with(char::is_lowercase) => None,
        _ if prose::is_one_of(name, &["workspaceFolder", "workspace", "workspaceDir"]) => Some("${workspaceFolder}"),
        _ if prose::is_one_of(name, &["userHome", "home", "homeDir"]) => Some("${userHome}"),
        _ => None,
    }
}

/// A `$` or `%` is also at home in a password, a query or a pattern.
fn is_meant(variable: &Variable, field: Field, value: &Text) -> bool {
    let (name, following) = (variable.name, &value.raw()[variable.range.end..]);
    let is_shouted = name.len() > 1 && !name.contains(char::is_lowercase);
    let is_whole_word = !value.raw()[..variable.range.start].ends_with(char::is_alphanumeric);
    !value.part(name).holds_secret()
        && match variable.form {
            Form::Dollar => is_whole_word && (is_shouted || (name == "env" && following.starts_with(':'))),
            Form::Percent => is_shouted || (!matches!(field, Field::Url) && following.starts_with(['/', '\\'])),
            Form::Other => name.chars().all(|c| c.is_alphanumeric() || ":-_.".contains(c)) && !name.is_empty(),
            _ => true,
        }
}

/// A shell, an interpreter or `mcp-remote` may fill in what the client leaves.
fn expands_later(cx: &ServerContext, variable: &Variable, field: Field, text: &Text) -> bool {
    let Some(launch) = cx.server.launch().filter(|_| matches!(field, Field::Command | Field::Argument)) else {
        return false;
    };
    let is_braced = matches!(variable.form, Form::Braced | Form::BracedWithDefault);
    let is_header = |step: &Step| {
        let holder = step.args.partition_point(|arg| arg.span().end <= text.span().start);
        holder > 0 && step.args[holder - 1] == *"--header"
    };
    let by_shell = launch.shells_at(text.span()).any(|shell| match shell {
        Shell::Posix => {
            is_braced
                || variable.form == Form::Dollar
                || (variable.form == Form::Other && !variable.name.starts_with("env:"))
        }
        Shell::Cmd => variable.form == Form::Percent,
        Shell::Power => is_braced || matches!(variable.form, Form::Dollar | Form::Env),
    });
    by_shell
        || (variable.form == Form::Braced && launch.step(Family::McpRemote).is_some_and(is_header))
        || (launch.shells_at(text.span()).next().is_none() && launch.is_code(text.span()))
}

fn replacement(cx: &ServerContext, variable: &Variable, text: &Text) -> Option<(String, Safety)> {
    let client = cx.client;
    let name = variable.name;
    if variable.form == Form::Input && client.expands(Form::Input) || text.holds_secret() || name == "env" {
        None
    } else if let Some(meant) = misspelt_location(name).filter(|_| cure::can_anchor(cx)) {
        Some((meant.to_owned(), Safety::Unsafe))
    } else if name.starts_with("workspace") {
        (cure::names_project_root(variable) && cure::can_anchor(cx))
            .then(|| ("${workspaceFolder}".to_owned(), Safety::Unsafe))
    } else if misspelt_location(name).is_some() {
        Some((client.reference("HOME")?, Safety::Unsafe))
    } else if variable.form == Form::Separator {
        Some(("/".to_owned(), Safety::Unsafe))
    } else if variable.form == Form::File {
        None
    } else {
        let words = name.rsplit(':').next()?.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let plain = words.collect::<Vec<_>>().join("_");
        let plain = if template::is_name(name) && variable.form != Form::Input { plain } else { plain.to_uppercase() };
        // The program may be expanding `$NAME` by itself, and a default would be lost.
        let is_same_thing = matches!(variable.form, Form::Braced | Form::Env | Form::BareEnv)
            && !name.contains(char::is_lowercase)
            && !is_own_setting(cx, name, text)
            && !may_be_servers_own(cx, text);
        Some((client.reference(&plain).filter(|_| template::is_name(&plain))?, Safety::safe_if(is_same_thing)))
    }
}

/// Whether the server may fill the text in by itself: from an env file, or because it is a template.
fn may_be_servers_own(cx: &ServerContext, reference: &Text) -> bool {
    let Some(launch) = cx.server.launch() else { return false };
    let is_template = |name: &Text| {
        let name = name.raw().to_ascii_lowercase();
        ["template", "format", "pattern"].iter().any(|word| name.contains(word))
    };
    let span = reference.span();
    let holder = launch.args.partition_point(|arg| arg.span().end < span.end);
    let is_argument = launch.args.get(holder).is_some_and(|arg| arg.span().contains(span));
    let mut around = launch.args.iter().take(holder + 1).skip(holder.saturating_sub(1));
    let mut settings = cx.server.env.iter().take(MOST_SEARCHED).filter(|setting| setting.value.span().contains(span));
    cx.server.env_file.is_some()
        || launch.args.iter().take(MOST_SEARCHED).any(|arg| arg.raw().contains(".env"))
        || (is_argument && around.any(is_template))
        || settings.any(|setting| is_template(&setting.name))
}

/// The author may expect the entry's own `env` to supply the variable, which it does not.
fn is_own_setting(cx: &ServerContext, name: &str, reference: &Text) -> bool {
    let mut settings = cx.server.env.iter().take(MOST_SEARCHED).filter(|setting| setting.name == *name);
    settings.any(|setting| !setting.value.span().contains(reference.span()) && !setting.value.raw().contains(name))
}

fn report(cx: &ServerContext, out: &mut Sink, literals: &[Literal]) {
    let Some(first) = literals.first() else { return };
    let is_sure =
        |literal: &Literal| matches!(literal.form, Form::Input | Form::EnvWithDefault | Form::Dollar | Form::Percent);
    let severity = if literals.iter().any(is_sure) { Severity::Error } else { Severity::Warning };
    let is_undeclared = first.form == Form::Input && cx.client.expands(Form::Input);
    let names = prose::quoted(literals.iter().map(|literal| &literal.text), 3);
    let message = |_| match is_undeclared {
        true => format!("{names} names no entry of `inputs`"),
        false => format!("{} leaves {names} as literal text", cx.client.who(first.surfaces)),
    };
    let label =
        |literal: &Literal| literal.replacement.as_ref().map(|(text, _)| format!("write {text}")).unwrap_or_default();
    let Some(finding) = out.each(severity, literals.iter().map(|literal| (&literal.text, label(literal))), message)
    else {
        return;
    };
    let has_default = |literal: &&Literal| matches!(literal.form, Form::BracedWithDefault | Form::EnvWithDefault);
    finding.breaks(first.surfaces).about(first.surfaces.bits()).help(match &first.replacement {
        _ if is_undeclared => "Add an input with this `id` to the top-level `inputs` list.".to_owned(),
        Some((text, _))
            if !template::leading(text).is_some_and(|it| it.form.is_location()) && !first.form.is_location() =>
        {
            let default = if literals.iter().any(|literal| has_default(&literal)) {
                " That form has no default value."
            } else {
                ""
            };
            format!("Write `{text}`, and export the variable before {} starts.{default}", cx.client.name)
        }
        Some((text, _)) => format!("Write `{text}`."),
        None => {
            let shown = first.text.to_string();
            let name = template::leading(&shown)
                .filter(|variable| !variable.form.is_location())
                .map_or("NAME", |variable| variable.name);
            format!("Write the value itself, or {}.", cx.client.environment_advice(name))
        }
    });
    let edits = |safety: Safety| -> Vec<Edit> {
        let fixable = literals.iter().filter(|literal| !has_default(literal));
        let edit = |literal: &Literal| {
            edit::replace(&literal.text, &literal.replacement.as_ref().filter(|(_, s)| *s == safety)?.0)
        };
        fixable.filter_map(edit).collect()
    };
    match edits(Safety::Safe) {
        safe if safe.is_empty() => finding.fix(Safety::Unsafe, edits(Safety::Unsafe)),
        safe => finding.fix(Safety::Safe, safe),
    };
    let is_root = template::leading(first.text.raw()).is_some_and(|variable| cure::names_project_root(&variable));
    if is_root && first.replacement.is_none() && !cx.project.is_users() && cx.server.launch().is_some() {
        cure::prescribe(cx, Start::needed(cx), finding);
    }
}
