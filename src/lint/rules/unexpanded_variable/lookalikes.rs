//! Text that is meant to be filled in, and is no variable that any client would find.

use crate::base::prose;
use crate::lint::{Safety, ServerContext, Sink};
use crate::model::launch::{Family, PathKind};
use crate::model::{Field, Severity};
use crate::secrets;
use crate::syntax::Text;
use crate::syntax::edit::{self, Edit};
use crate::values::path::SEPARATORS;
use crate::values::template::{self, Form};

pub fn check(cx: &ServerContext, out: &mut Sink) {
    substitutions(cx, out);
    bare_names(cx, out);
    tildes(cx, out);
    mistyped(cx, out);
    references_for_names(cx, out);
}

/// `$(...)` and the syntax of CI systems.
fn substitutions(cx: &ServerContext, out: &mut Sink) {
    let mut found = Vec::new();
    let may_substitute = |text: &str| text.as_bytes().windows(2).any(|pair| matches!(pair, b"$(" | b"{{" | [b'`', _]));
    for (_, value) in cx.server.values().filter(|(_, value)| may_substitute(value.raw())) {
        let enclosed = |(open, close): (&str, &str)| {
            let start = value.raw().find(open).filter(|&start| !value.raw()[..start].ends_with('$'))?;
            let rest = &value.raw()[start + open.len()..];
            let length = rest.find(close).filter(|_| rest.trim_start().starts_with(char::is_alphabetic))?;
            Some(value.slice(start..start + open.len() + length + close.len()))
        };
        let text = [("$(", ")"), ("${{", "}}")].into_iter().find_map(enclosed);
        // Further in, backticks are more likely to be Markdown or SQL.
        let text = text.or_else(|| enclosed(("`", "`")).filter(|_| value.raw().starts_with('`')));
        let is_code = || {
            cx.server.launch().is_some_and(|launch| launch.is_code(value.span()) || launch.step(Family::Sh).is_some())
        };
        found.extend(text.filter(|text| !text.holds_secret() && !is_code()));
    }
    let message =
        |_| format!("{} runs no shell, and leaves {} as literal text", cx.client.name, prose::quoted(&found, 3));
    if let Some(finding) = out.each(Severity::Warning, found.iter().map(|text| (text, "")), message) {
        finding
            .about("substitution")
            .help(format!("Work the value out beforehand: {}.", cx.client.environment_advice("NAME")));
    }
}

/// A whole value that asks for a variable in a programming language's syntax, or with a brace astray.
fn mistyped(cx: &ServerContext, out: &mut Sink) {
    const SPELLINGS: [(&str, &str); 7] =
        [("process.env.", ""), ("env:", ""), ("env.", ""), ("${env:", ""), ("${", ""), ("$ {", "}"), ("${ ", " }")];
    for (_, value) in cx.server.values().filter(|(field, _)| matches!(field, Field::Env(_) | Field::Header(_))) {
        let written = value.raw().strip_prefix("Bearer ").unwrap_or(value.raw());
        let is_shouted = |name: &&str| template::is_name(name) && !name.contains(char::is_lowercase);
        let name_in = |(open, close): &(&str, &str)| written.strip_prefix(open)?.strip_suffix(close).filter(is_shouted);
        let Some(name) = SPELLINGS.iter().find_map(name_in).filter(|_| !value.holds_secret()) else { continue };
        let written = value.part(written);
        out.warning(&written, format!("{} leaves `{written}` as literal text", cx.client.name))
            .help(format!("Instead, {}.", cx.client.environment_advice(name)))
            .fix(Safety::Unsafe, cx.client.reference(name).and_then(|reference| edit::replace(&written, &reference)));
    }
}

/// The opposite slip: a key that takes a variable's name is given a reference, or more than a name.
fn references_for_names(cx: &ServerContext, out: &mut Sink) {
    let names = cx.server.header_variables().chain(&cx.server.forwarded);
    let found: Vec<&Text> = names.filter(|name| !template::is_name(name.raw()) || name.holds_secret()).collect();
    let message = |_| format!("{} takes `{}` for the name of a variable", cx.client.name, found[0]);
    if let Some(finding) = out.each(Severity::Warning, found.iter().map(|name| (*name, "")), message) {
        finding.about("name").help("Write only the variable's name here, as in `API_TOKEN`, and export the value.");
    }
}

/// `--token API_TOKEN`, where the value of API_TOKEN was meant.
fn bare_names(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch().filter(|_| !cx.server.env.is_empty()) else { return };
    let found = launch.args.iter().enumerate().find_map(|(index, arg)| {
        let (flag, value) = match arg.raw().split_once('=') {
            Some(halves) => halves,
            None => (launch.args[..index].last()?.raw(), arg.raw()),
        };
        let is_name = value.contains('_') && template::is_name(value) && !value.contains(char::is_lowercase);
        // `-e NAME` and `--token-env NAME` do ask for a name.
        let wants_value = || {
            let option = flag.strip_prefix("--").unwrap_or_default();
            !option.contains("env") && !option.contains("var") && secrets::is_credential_name(option)
        };
        let is_set = || cx.server.env.iter().any(|setting| setting.name == *value);
        (is_name && wants_value() && is_set()).then(|| (flag, arg.part(value)))
    });
    let Some((flag, name)) = found else { return };
    out.warning(&name, format!("`{flag}` gets the text `{name}`, not the value of that variable"))
        .help(format!(
            "Leave the option out if the server reads the variable itself. If not, {}.",
            cx.client.environment_advice(&name.to_string())
        ))
        .fix(Safety::Unsafe, cx.client.reference(name.raw()).and_then(|reference| edit::replace(&name, &reference)));
}

/// A `~` in the path of a program or its script. Other paths are left alone, since many servers expand it themselves.
fn tildes(cx: &ServerContext, out: &mut Sink) {
    tildes_for_the_server(cx, out);
    // The clients that have a variable for the home folder expand `~` too.
    let Some(launch) = cx.server.launch().filter(|_| !cx.client.expands(Form::Home)) else { return };
    let has_tilde = |text: &str| text.strip_prefix('~').is_some_and(|rest| rest.starts_with(SEPARATORS));
    let paths = launch.paths.iter().filter(|path| has_tilde(path.text.raw()) && !launch.is_code(path.text.span()));
    let is_launchers = |span| {
        launch.steps.iter().any(|step| {
            let values = step.flags.iter().filter_map(|flag| flag.value.as_ref());
            values.chain(&step.target).chain([&step.program]).any(|word| word.span().contains(span))
        })
    };
    let paths = paths.filter(|path| path.kind != PathKind::Possible && is_launchers(path.text.span()));
    let cwd = cx.server.values().filter(|(field, cwd)| matches!(field, Field::Cwd) && has_tilde(cwd.raw()));
    let found: Vec<_> = paths.map(|path| &path.text).chain(cwd.map(|(_, cwd)| cwd)).map(|it| it.slice(..1)).collect();
    let message = |_| format!("{} runs no shell, and leaves `~` as literal text", cx.client.name);
    let Some(finding) = out.each(Severity::Warning, found.iter().map(|tilde| (tilde, "")), message) else { return };
    finding.about("tilde").help("Write the home folder's full path.");
    if let Some(home) = cx.client.reference("HOME") {
        let edits = found.iter().map(|tilde| Edit::new(tilde.span(), &home));
        finding.help(format!("Write `{home}`.")).fix(Safety::Unsafe, edits);
    }
}

/// No client expands a `~` in a variable or after `=`. Some servers do, so this is a note.
fn tildes_for_the_server(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch() else { return };
    let tilde_in = |(field, value): (Field, &Text)| {
        let start = match field {
            Field::Env(_) => 0,
            Field::Argument if value.raw().starts_with("--") => value.raw().find('=')? + 1,
            _ => return None,
        };
        (value.raw()[start..].starts_with("~/") && !launch.is_code(value.span())).then(|| value.slice(start..=start))
    };
    let found: Vec<_> = cx.server.values().filter_map(tilde_in).collect();
    let message = |_| format!("{} leaves this `~` for the server to expand, and many do not", cx.client.name);
    if let Some(finding) = out.each(Severity::Note, found.iter().map(|tilde| (tilde, "")), message) {
        let home = cx.client.reference("HOME").map(|home| format!("`{home}`"));
        finding.about("inner tilde").help(format!("Write {}.", home.as_deref().unwrap_or("the full path")));
    }
}
