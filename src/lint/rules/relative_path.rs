use crate::base::prose;
use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::PathKind;
use crate::model::launch::shell::Shell;
use crate::model::{Launch, Severity, Surfaces};
use crate::syntax::Text;
use crate::syntax::edit::Edit;
use crate::values::path::{self, Anchor};
use crate::values::placeholder;
use crate::values::template::Form;

pub const RULE: Rule = rule!("relative-path").on_server(check).at_risk().depth(Depth::Location);

fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, client) = (cx.server, cx.client);
    let Some(launch) = server.launch().filter(|_| cx.project.is_users() || !client.starts_in_project) else { return };
    let is_relative = |text: &Text| matches!(path::anchor(text.raw()), Anchor::Relative(_));
    let ignores_cwd_on = client.surfaces_where(|runtime| !runtime.honours_cwd);
    // A `cwd` that does not move settles the matter wherever it is honoured.
    let surfaces =
        if server.cwd.as_ref().is_some_and(|cwd| !is_relative(cwd)) { ignores_cwd_on } else { Surfaces::all() };
    let paths = launch.paths.iter().filter(|path| path.base.is_none() && is_relative(&path.text));
    let paths =
        paths.filter(|path| path.kind != PathKind::Possible || cx.project.has(path.text.raw())).map(|path| &path.text);
    let cwd = server.cwd.iter().filter(|cwd| is_relative(cwd) && ignores_cwd_on.is_empty());
    let found: Vec<_> = paths.chain(cwd).filter(|text| placeholder::find(text.raw()).is_none()).collect();
    let Some(first) = found.first().filter(|_| !surfaces.is_empty()) else { return };

    let severity = match client.reference_prefix {
        _ if cx.project.is_users() => Severity::Error,
        Some(_) => Severity::Warning,
        // With no variables, a shared file has no better spelling.
        None => Severity::Note,
    };
    let label = match (cx.project.is_users(), surfaces.is_all()) {
        (_, false) => "the editor reportedly ignores `cwd`",
        (true, true) => "not relative to this file or to your project",
        (false, true) => "not always relative to the project",
    };
    let names = prose::quoted(&found, 3);
    let message = |count| {
        format!(
            "{names} {} on the folder that {} starts in",
            if count == 1 { "depends" } else { "depend" },
            client.name
        )
    };
    let Some(finding) = out.each(severity, found.iter().map(|text| (*text, label)), message) else { return };
    let can_anchor = client.expands(Form::Workspace) && cx.project.wants(Surfaces::EDITOR);
    finding.breaks(surfaces).help(help(cx, first, can_anchor));
    let starts_at_root = server.cwd.as_ref().is_none_or(|cwd| matches!(cwd.raw(), "." | "${workspaceFolder}"));
    if can_anchor && starts_at_root && !cx.project.is_users() {
        let is_there = |text: &&Text| cx.project.locate(text.raw()).is_some_and(|path| cx.project.may_have(&path));
        // In a line that is split into words, a folder with a space in its name would come apart.
        let is_own_word = !launch.args.is_empty() || launch.steps.iter().all(|step| step.args.is_empty());
        let is_safe =
            cx.project.is_editor_only() && !cx.project.has_allow_entries() && is_own_word && found.iter().all(is_there);
        finding.fix(Safety::safe_if(is_safe), found.iter().filter_map(|text| anchor(launch, text)));
    }
}

fn help(cx: &ServerContext, path: &Text, can_anchor: bool) -> String {
    let rest = match path.to_string().replace('\\', "/") {
        dot if dot == "." => String::new(),
        path => format!("/{}", path.trim_start_matches("./")),
    };
    let below_root =
        cx.server.cwd.as_ref().and_then(|cwd| Some(cwd.to_string().strip_prefix("${workspaceFolder}")?.to_owned()));
    let rest = format!("{}{rest}", below_root.unwrap_or_default().trim_end_matches('/'));
    let from_variable =
        cx.client.reference("PROJECT_ROOT").map(|root| format!("`{root}{rest}`, with PROJECT_ROOT exported"));
    match (can_anchor, from_variable) {
        (true, _) if cx.project.is_users() => {
            format!(
                "Write an absolute path, or `${{workspaceFolder}}{rest}` if you mean the project that is open in the editor."
            )
        }
        _ if cx.project.is_users() => "Write an absolute path.".to_owned(),
        (true, Some(from_variable)) if cx.project.wants(Surfaces::CLI) => format!(
            "Write `${{workspaceFolder}}{rest}` for the editor. The CLI reportedly leaves that as it is; to serve both, write {from_variable}."
        ),
        (true, _) => format!("Write `${{workspaceFolder}}{rest}`."),
        (false, Some(from_variable)) => {
            format!("Write {from_variable}, or install the server so that it runs by name.")
        }
        (false, None) => {
            "Install the server so that it runs by name, or define it in your user file with an absolute path."
                .to_owned()
        }
    }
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
