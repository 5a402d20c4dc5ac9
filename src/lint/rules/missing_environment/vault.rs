//! Only `op run` puts a secret in place of an `op://` reference, and only in a variable.

use super::loaded_files;
use crate::base::encoding;
use crate::lint::{ServerContext, Sink};
use crate::model::launch::{Family, Step};
use crate::model::{Field, Severity};
use crate::syntax::env_file;
use crate::values::path;

const VAULT_SCHEME: &str = "op://";

pub fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, launch) = (cx.server, cx.server.launch());
    let in_values = server
        .values()
        .filter(|(_, text)| text.raw().strip_prefix("Bearer ").unwrap_or(text.raw()).starts_with(VAULT_SCHEME));
    let mut places: Vec<_> = in_values.map(|(field, text)| (matches!(field, Field::Env(_)), text)).collect();
    places.extend(loaded_files(server).filter(|(_, file)| has_vault_reference(cx, file)).map(|(at, _)| (true, at)));
    if places.is_empty() || may_call_the_vault(cx) {
        return;
    }
    let has_op_run = launch.is_some_and(|launch| launch.step(Family::OnePassword).is_some());
    let unresolved =
        places.into_iter().filter(|(is_variable, _)| !(has_op_run && *is_variable)).map(|(_, at)| (at, ""));
    let message = |_| format!("nothing resolves this `{VAULT_SCHEME}` reference, so the server gets it as text");
    if let Some(finding) = out.each(Severity::Warning, unresolved, message) {
        finding.help(match launch {
            Some(_) => "Put the reference among the entry's variables, and start the server with `op run --` before its command.",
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
