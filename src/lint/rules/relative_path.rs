use super::missing_path;
use crate::base::prose;
use crate::lint::cure::{self, Start};
use crate::lint::{Depth, Finding, Rule, Safety, ServerContext, Sink};
use crate::model::launch::PathKind;
use crate::model::launch::shell::Shell;
use crate::model::{Launch, Severity, Surfaces};
use crate::syntax::Text;
use crate::syntax::edit::Edit;
use crate::values::path::{self, Anchor};
use crate::values::placeholder;
use crate::values::template::Form;

pub const RULE: Rule = rule!("relative-path").on_server(check).at_risk().depth(Depth::Location);

const OR_ACCEPT: &str =
    " If everyone starts at the root, set `relative-path = \"off\"` under `[rules]` in mcpolicy.toml.";

fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, client) = (cx.server, cx.client);
    let Some(launch) = server.launch().filter(|_| cx.project.is_users() || !client.starts_in_project) else { return };
    let is_relative = |text: &Text| matches!(path::anchor(text.raw()), Anchor::Relative(_));
    let ignores_cwd_on = client.surfaces_where(|runtime| !runtime.honours_cwd);
    // A `cwd` that does not move settles the matter wherever it is honoured.
    let surfaces =
        if server.cwd.as_ref().is_some_and(|cwd| !is_relative(cwd)) { ignores_cwd_on } else { Surfaces::all() };
    let paths = launch.paths.iter().filter(|path| path.base.is_none() && is_relative(&path.text));
    let paths = paths.filter(|path| path.kind != PathKind::Possible || cx.project.has(path.text.raw()));
    let cwd = server.cwd.iter().filter(|cwd| is_relative(cwd) && ignores_cwd_on.is_empty());
    // In a project such a value is usually a folder for output, which does no harm wherever it is.
    let is_dotted = |text: &&Text| is_relative(text) && path::looks_like_path(text.raw());
    let is_on_host = launch.steps.iter().all(|step| !step.family.is_container());
    let has_no_base = launch.paths.iter().all(|path| path.base.is_none());
    let in_env = server.env.iter().map(|setting| &setting.value).filter(is_dotted);
    let in_env = in_env.filter(|_| cx.project.is_users() && is_on_host && has_no_base && server.cwd.is_none());
    let cwd = cwd.chain(in_env);
    let found = paths.map(|path| (&path.text, path.kind)).chain(cwd.map(|cwd| (cwd, PathKind::Required)));
    let (found, kinds): (Vec<_>, Vec<_>) = found.filter(|(text, _)| is_one_path(text.raw())).unzip();
    if found.is_empty() || surfaces.is_empty() {
        return;
    }
    if cx.project.is_users() {
        return in_users_file(cx, out, &found, surfaces);
    }
    if let Some(root) = cx.file.kind.plugin_root() {
        return in_plugin(cx, out, &found, root);
    }
    let starts_at_root = server.cwd.as_ref().is_none_or(|cwd| matches!(cwd.raw(), "." | "${workspaceFolder}"));
    let is_there = |text: &Text| cx.project.locate(text.raw()).is_some_and(|path| cx.project.may_have(&path));
    // A database or a log is made on first use, and a folder beside the project cannot be looked at.
    let is_missing = |text: &Text| cx.project.locate(text.raw()).is_some() && !is_there(text);
    let works_at_root = found.iter().zip(&kinds).all(|(text, kind)| *kind != PathKind::Required || !is_missing(text));
    let is_only_output = kinds.iter().all(|kind| *kind == PathKind::Output);
    // A file that is not there fails from every folder.
    let is_gone = |text: &Text, kind| {
        kind == PathKind::Required && server.cwd.is_none() && missing_path::is_missing(cx, text.raw())
    };
    let found: Vec<_> =
        found.into_iter().zip(kinds).filter(|(text, kind)| !is_gone(text, *kind)).map(|(text, _)| text).collect();
    if found.is_empty() {
        return;
    }
    let has_workspace = client.expands(Form::Workspace);
    let is_harmless =
        is_only_output || (works_at_root && (!has_workspace || (cx.project.is_editor_only() && starts_at_root)));
    // A runtime that knows no workspace starts servers wherever it was started itself.
    let adrift_on = client.literal_on(Form::Workspace);
    let (surfaces, label) = match (surfaces.is_all(), works_at_root) {
        (false, _) => (surfaces, "the editor reportedly ignores `cwd`"),
        (true, false) => (surfaces, "not at the project's root"),
        (true, true) if is_only_output => (surfaces, "written in whichever folder that is"),
        (true, true) if cx.project.wants(adrift_on) => (adrift_on, "works from the project's root only"),
        (true, true) => (surfaces, "works from the project's root only"),
    };
    let severity = if is_harmless { Severity::Note } else { Severity::Warning };
    let finding = report(cx, out, severity, &found, label, surfaces);
    if cure::can_anchor(cx) || !surfaces.intersects(adrift_on) {
        finding.help(format!("Write `{}`.", anchored(cx, found[0])));
    } else {
        cure::prescribe(cx, Start::Anywhere, finding);
        finding.help += if is_harmless || !works_at_root { "" } else { OR_ACCEPT };
    }
    if cure::can_anchor(cx) && starts_at_root {
        // In a line that is split into words, a folder with a space in its name would come apart.
        let is_own_word = !launch.args.is_empty() || launch.steps.iter().all(|step| step.args.is_empty());
        let is_safe = is_harmless && !cx.project.has_allow_entries() && found.iter().all(|text| is_there(text));
        let edits = found.iter().filter_map(|text| anchor(launch, text)).filter(|_| is_own_word);
        finding.fix(Safety::safe_if(is_safe), edits).titled("Start the path from `${workspaceFolder}`");
    }
    if !works_at_root {
        finding.fix = None;
        finding.help.insert_str(0, "Correct the path first. ");
    }
}

/// A placeholder, a quoted path or a whole command line only looks relative.
fn is_one_path(text: &str) -> bool {
    let starts_as_path = text.starts_with(|c: char| c.is_alphanumeric() || "._-@[(+".contains(c));
    starts_as_path && !text.contains(" -") && placeholder::find(text).is_none()
}

/// A path that is not in the plugin is meant for the project of whoever installs it.
fn in_plugin(cx: &ServerContext, out: &mut Sink, found: &[&Text], root: &str) {
    let is_own_file = |text: &&Text| path::names_a_file(text.raw()) && cx.project.has(text.raw());
    let own: Vec<_> = found.iter().copied().filter(is_own_file).collect();
    let Some(first) = own.first().filter(|_| cx.server.cwd.is_none()) else { return };
    report(cx, out, Severity::Warning, &own, "a plugin's server does not start in the plugin", Surfaces::all())
        .help(format!("Write `${{{root}}}/{}`.", first.to_string().trim_start_matches("./")));
}

fn in_users_file(cx: &ServerContext, out: &mut Sink, found: &[&Text], surfaces: Surfaces) {
    let label = match surfaces.is_all() {
        true => "not relative to this file or to your project",
        false => "the editor reportedly ignores `cwd`",
    };
    let finding = report(cx, out, Severity::Error, found, label, surfaces);
    finding.help(match cx.client.expands(Form::Workspace) && cx.project.wants(Surfaces::EDITOR) {
        true => format!(
            "Write an absolute path. In the editor alone, `{}` means the project that is open.",
            anchored(cx, found[0])
        ),
        false => "Write an absolute path.".to_owned(),
    });
}

fn report<'o>(
    cx: &ServerContext,
    out: &'o mut Sink,
    severity: Severity,
    found: &[&Text],
    label: &str,
    surfaces: Surfaces,
) -> &'o mut Finding {
    let message = |count| {
        let verb = if count == 1 { "depends" } else { "depend" };
        format!("{} {verb} on the folder that {} starts in", prose::quoted(found, 3), cx.client.who(surfaces))
    };
    let finding = out.each(severity, found.iter().map(|text| (*text, label)), message);
    finding.expect("there is a path to report").breaks(surfaces)
}

/// The path from `${workspaceFolder}`, by way of the `cwd` that the editor ignores.
fn anchored(cx: &ServerContext, path: &Text) -> String {
    let cwd = cx.server.cwd.as_ref().map(Text::to_string).unwrap_or_default();
    let folder = match path::anchor(&cwd) {
        Anchor::Workspace(below) | Anchor::Relative(below) => below,
        _ => "",
    };
    let path = path.to_string();
    let parts = folder.split(path::SEPARATORS).chain(path.split(path::SEPARATORS));
    let parts = parts.filter(|part| !matches!(*part, "" | "."));
    std::iter::once("${workspaceFolder}").chain(parts).collect::<Vec<_>>().join("/")
}

fn anchor(launch: &Launch, path: &Text) -> Option<Edit> {
    if launch.shells_at(path.span()).any(|shell| shell != Shell::Cmd) {
        return None;
    }
    let is_dotted = path.raw().split(path::SEPARATORS).next() == Some(".");
    Some(if is_dotted {
        Edit::new(path.span_of(0..1), "${workspaceFolder}")
    } else {
        Edit::new(path.span().before(), "${workspaceFolder}/")
    })
}
