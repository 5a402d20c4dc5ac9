use crate::lint::cure::{self, Start};
use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::Family;
use crate::model::{Field, Launch, Severity};
use crate::syntax::Text;
use crate::syntax::edit::Edit;
use crate::values::path::{self, Personal};
use crate::values::placeholder;

pub const RULE: Rule =
    rule!("machine-specific-path").on_server(check).for_any_client().at_risk().depth(Depth::Location);

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch().filter(|_| !cx.file.kind.spec.is_for_container) else { return };
    if cx.project.is_users() || !personal(cx, out, launch) {
        short_lived(out, launch);
    }
}

/// Returns whether there was such a path.
fn personal(cx: &ServerContext, out: &mut Sink, launch: &Launch) -> bool {
    let mut found = Vec::new();
    for (field, value) in cx.server.values() {
        let is_for_container = matches!(field, Field::Env(_)) && launch.step(Family::DockerRun).is_some();
        for (start, personal) in path::personal_paths(value.raw()).filter(|_| !is_for_container) {
            let rest = &value.raw()[start..value.raw().floor_char_boundary(start + path::LONGEST)];
            let end = rest[2..].find([':', ';', '"', '\'']).map_or(rest.len(), |end| end + 2);
            let whole = value.part(&rest[..end]);
            if !launch.is_remote_at(whole.span()) && placeholder::find(whole.raw()).is_none() {
                found.push((whole, personal, field));
            }
        }
    }
    if found.is_empty() || !cx.project.shares(cx.file) {
        return false;
    }
    let checkouts: Vec<_> = found.iter().map(|(whole, ..)| cure::checkout_length(cx, whole.raw())).collect();
    let label = |checkout: &Option<usize>| if checkout.is_some() { "this is in the project" } else { "" };
    let places = found.iter().zip(&checkouts).map(|((whole, ..), checkout)| (whole, label(checkout)));
    let message = |count| {
        format!("`{}` has {} on one person's machine", cx.server.name, if count == 1 { "a path" } else { "paths" })
    };
    let Some(finding) = out.each(Severity::Warning, places, message) else { return false };
    let is_on_line = |(.., field): &(Text, Personal, Field)| matches!(field, Field::Command | Field::Argument);
    if !cx.file.kind.spec.is_modelled {
        finding.help("Name a program without its folder, or keep the server out of the repository.");
    } else if cure::can_anchor(cx) {
        let edits =
            found.iter().zip(checkouts).filter_map(|((whole, personal, _), checkout)| match (checkout, personal) {
                (Some(length), _) => Some(Edit::new(whole.span_of(0..length), "${workspaceFolder}")),
                (None, Personal::Home(length)) if *length <= whole.raw().len() => {
                    Some(Edit::new(whole.span_of(0..*length), "${userHome}"))
                }
                _ => None,
            });
        finding
            .help("Start it from `${workspaceFolder}` or `${userHome}`, or move the server to your own user file.")
            .fix(Safety::Unsafe, edits)
            .leaves_to_do("see that everyone has the files at that path");
    } else if checkouts.iter().all(Option::is_some) && found.iter().all(is_on_line) {
        cure::prescribe(cx, Start::needed(cx), finding);
    } else {
        let from_home = cx.client.reference("HOME").map(|home| format!(" and a personal one from `{home}`"));
        finding.help(format!(
            "Move the server to your own user file. To share it, name a program without its folder, and start a \
             project's file from the project's root{}.",
            from_home.unwrap_or_default()
        ));
    }
    true
}

fn short_lived(out: &mut Sink, launch: &Launch) {
    let Some((text, fate)) = launch.paths.iter().find_map(|it| Some((&it.text, path::short_lived(it.text.raw())?)))
    else {
        return;
    };
    out.warning(text, format!("`{text}` is in a folder that {}", fate.end)).about("short-lived").help(fate.instead);
}
