use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::Family;
use crate::model::{Field, Severity, Surfaces};
use crate::syntax::Text;
use crate::syntax::edit::Edit;
use crate::values::path::{self, Personal};
use crate::values::placeholder;
use crate::values::template::Form;

pub const RULE: Rule =
    rule!("machine-specific-path").on_server(check).for_any_client().at_risk().depth(Depth::Location);

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch().filter(|_| !cx.project.is_users() && !cx.file.kind.spec.is_for_container)
    else {
        return;
    };
    let mut found = Vec::new();
    for (field, value) in cx.server.values() {
        let is_for_container = matches!(field, Field::Env(_)) && launch.step(Family::DockerRun).is_some();
        for (start, personal) in path::personal_paths(value.raw()).filter(|_| !is_for_container) {
            let rest = &value.raw()[start..value.raw().floor_char_boundary(start + path::LONGEST)];
            let end = rest[2..].find([':', ';', '"', '\'']).map_or(rest.len(), |end| end + 2);
            let whole = value.part(&rest[..end]);
            if !launch.is_remote_at(whole.span()) && placeholder::find(whole.raw()).is_none() {
                found.push((whole, personal));
            }
        }
    }
    if found.is_empty() || !cx.project.shares(cx.file) {
        return;
    }
    let has_anchors = cx.client.expands(Form::Workspace) && cx.project.wants(Surfaces::EDITOR);
    let in_project: Vec<_> = found.iter().map(|(whole, _)| project_prefix(cx, whole)).collect();
    let label = |index: usize| if in_project[index].is_some() { "this is in the project" } else { "" };
    let places = found.iter().enumerate().map(|(index, (whole, _))| (whole, label(index)));
    let message = |count| {
        format!("`{}` has {} on one person's machine", cx.server.name, if count == 1 { "a path" } else { "paths" })
    };
    let Some(finding) = out.each(Severity::Warning, places, message) else { return };
    if !has_anchors {
        let start = cx
            .client
            .reference("PROJECT_ROOT")
            .map(|root| format!(", or start the path from `{root}` and export that"));
        finding.help(format!("Move the server to your own user file{}.", start.unwrap_or_default()));
        return;
    }
    finding.help("Start it from `${workspaceFolder}` or `${userHome}`, or move the server to your own user file.");
    let edits =
        found.iter().zip(in_project).filter_map(|((whole, personal), in_project)| match (in_project, personal) {
            (Some(length), _) => Some(Edit::new(whole.span_of(0..length), "${workspaceFolder}")),
            (None, Personal::Home(length)) if *length <= whole.raw().len() => {
                Some(Edit::new(whole.span_of(0..*length), "${userHome}"))
            }
            _ => None,
        });
    finding.fix(Safety::Unsafe, edits);
}

/// How much of the path is someone's checkout of this project.
fn project_prefix(cx: &ServerContext, whole: &Text) -> Option<usize> {
    const DEEPEST_CHECKOUT: usize = 12;
    let raw = whole.raw();
    let is_in_project = |rest: &str| path::names_a_file(rest) && cx.project.has(&format!(".{rest}"));
    raw.match_indices(path::SEPARATORS)
        .map(|(at, _)| at)
        .skip(2)
        .take(DEEPEST_CHECKOUT)
        .find(|&at| is_in_project(&raw[at..]))
}
