//! Variables that a client supplies only to a plugin or an extension.

use std::path::Path;

use crate::lint::cure::{self, Start};
use crate::lint::{Safety, ServerContext, Sink};
use crate::model::Severity;
use crate::syntax::{Text, edit};
use crate::values::template::{self, Form, Variable};

const NAMES: [&str; 8] = [
    "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT",
    "PLUGIN_DATA", "extensionPath", "workspacePath",
];

pub fn is_for_plugins(variable: &Variable) -> bool {
    let is_named = matches!(variable.form, Form::Braced | Form::Env) && NAMES.contains(&variable.name);
    is_named || (variable.form == Form::Other && variable.name.starts_with("user_config."))
}

/// Whether the client fills this in here, as it does in a plugin's file.
pub fn is_supplied(cx: &ServerContext, variable: &Variable) -> bool {
    if variable.form != Form::Env && cx.file.kind.supplies(variable.name) {
        return !(is_for_plugins(variable) && cure::names_project_root(variable) && is_projects_too(cx));
    }
    // Claude Code puts this one in every server's environment, where a shell finds it.
    let is_exported = variable.name == "CLAUDE_PROJECT_DIR" && !cx.client.expands(Form::Env);
    is_exported && cx.server.launch().is_some_and(|launch| !launch.scripts.is_empty())
}

/// A plugin's own repository keeps its `.mcp.json` where a project's goes.
fn is_projects_too(cx: &ServerContext) -> bool {
    let path = &cx.file.source().path;
    cx.file.kind.spec.plugin.is_some() && cx.project.site.tree.relative(path) == Some(Path::new(".mcp.json"))
}

pub fn report(cx: &ServerContext, out: &mut Sink, found: &[Text]) {
    let Some(first) = found.first() else { return };
    let is_supplied = |text: &Text| template::leading(text.raw()).is_some_and(|it| cx.file.kind.supplies(it.name));
    let is_plugin_too = is_projects_too(cx) && found.iter().all(is_supplied);
    let (severity, owners, place) = match (is_plugin_too, cx.file.kind.spec.plugin.is_some()) {
        (true, _) => (Severity::Note, "plugins", "when it reads this file as a project's"),
        (false, true) => (Severity::Warning, "other kinds of plugin", "here"),
        (false, false) => (Severity::Warning, "plugins", "here"),
    };
    let message =
        |_| format!("`{first}` exists only in {owners}, so {} leaves it as literal text {place}", cx.client.name);
    let Some(finding) = out.each(severity, found.iter().map(|text| (text, "")), message) else { return };
    finding.about("plugin");
    let root =
        |text: &Text| template::leading(text.raw()).filter(cure::names_project_root).map(|it| it.name.to_owned());
    if cx.project.is_users() || !found.iter().all(|text| root(text).is_some()) {
        finding.help("Write the value itself, or install the plugin in place of copying its entry.");
    } else if is_plugin_too {
        finding.help(format!("Write `${{{}:-.}}`, which serves both.", root(first).unwrap_or_default()));
    } else if cure::can_anchor(cx) && cx.file.kind.spec.plugin.is_none() {
        let edits = found.iter().filter_map(|text| edit::replace(text, "${workspaceFolder}"));
        finding.help("If the files are in this project, write `${workspaceFolder}`.").fix(Safety::Unsafe, edits);
    } else {
        cure::prescribe(cx, Start::needed(cx), finding);
    }
}
