use crate::base::prose;
use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::Severity;
use crate::model::launch::PathKind;
use crate::values::path::{self, Anchor};
use crate::values::placeholder;

pub const RULE: Rule = rule!("missing-path").on_server(check).at_risk().depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    let server = cx.server;
    let Some(launch) = server.launch() else { return };
    let required = launch.paths.iter().filter(|path| path.kind == PathKind::Required);
    let required = required.map(|path| (&path.text, path.base.as_ref().or(server.cwd.as_ref())));
    let mut missing = Vec::new();
    for (text, base) in required.chain(server.cwd.iter().chain(&server.env_file).map(|text| (text, None))) {
        let is_relative = matches!(path::anchor(text.raw()), Anchor::Relative(_));
        let written = match base.filter(|_| is_relative) {
            // What lies in a folder that is itself wrong needs no finding of its own.
            Some(base) if is_missing(cx, base.raw()) => continue,
            Some(base) => format!("{}/{}", base.raw(), text.raw()),
            None => text.raw().to_owned(),
        };
        if is_missing(cx, &written) && placeholder::find(&written).is_none() {
            missing.push(text);
        }
    }
    let message =
        |count| format!("{} {} not exist", prose::quoted(&missing, 3), if count == 1 { "does" } else { "do" });
    if let Some(finding) = out.each(Severity::Warning, missing.iter().map(|text| (*text, "")), message) {
        finding.help(match cx.project.is_users() {
            true => "Correct the path, or install the server there.",
            false => "Correct the path, or commit the file. If it is built or personal, add it to .gitignore, and this check passes.",
        });
    }
}

fn is_missing(cx: &ServerContext, written: &str) -> bool {
    // Windows finds `tool.cmd` for `tool`, and Node finds `server.js` for `server`.
    let mut paths = ["", ".js", ".cmd", ".exe"].iter().map(|suffix| cx.project.locate(&format!("{written}{suffix}")));
    paths.all(|path| path.is_some_and(|path| !cx.project.may_have(&path)))
}
