//! Variables that the entry defines, and that never arrive.

use super::NAMES_SHOWN;
use crate::base::prose;
use crate::lint::{Safety, ServerContext, Sink};
use crate::model::flow::Flow;
use crate::model::launch::{Family, Role, Step};
use crate::model::{Launch, Setting, Severity};
use crate::secrets;
use crate::syntax::Text;
use crate::syntax::edit::{self, Edit};

pub fn check(cx: &ServerContext, out: &mut Sink, launch: &Launch, flow: &Flow) {
    match (flow.boundary, launch.step(Family::McpRemote)) {
        // A line of Docker's env file may name a variable to pass on.
        (Some(boundary), _) if boundary.has(Role::EnvFile) => {}
        (Some(boundary), _) => {
            at_boundary(cx, out, boundary, &flow.stranded());
            env_file_at_boundary(cx, out, boundary);
        }
        (None, Some(_)) if !cx.server.env.is_empty() && !flow.has_unknown_steps() => {
            at_bridge(out, &flow.unmentioned())
        }
        (None, _) => {}
    }
}

fn at_boundary(cx: &ServerContext, out: &mut Sink, boundary: &Step, stranded: &[&Setting]) {
    // An option in the wrong place, or glued to its value, has a finding of its own.
    let is_mangled = |word: &Text| word.raw().starts_with("-e ") || word.raw().starts_with("--env-file");
    let names: Vec<_> = stranded.iter().map(|setting| &setting.name).collect();
    let Some(first) = names.first().filter(|_| !boundary.args.iter().any(is_mangled)) else { return };
    let (place, cure) = match boundary.family {
        Family::Wsl => {
            ("WSL", format!("Add `\"WSLENV\": \"{}\"` to `{}`.", joined(&names, ":"), cx.client.schema.env_key))
        }
        Family::DockerRun => ("the container", format!("Pass on each, as in `-e {first}`, before the image.")),
        Family::DockerExec => {
            ("the container", format!("Pass on each, as in `-e {first}`, before the container's name."))
        }
        _ => ("the other machine", "Set it there: ssh passes on only what both ends are configured for.".to_owned()),
    };
    let message = |count| {
        let verb = if count == 1 { "does" } else { "do" };
        format!("{} {verb} not reach {place}", prose::list(&names, NAMES_SHOWN))
    };
    let places = names.iter().map(|name| (*name, format!("set for `{}` only", boundary.program)));
    // Either end's configuration may pass variables through ssh.
    let severity = if boundary.launcher == "ssh" { Severity::Note } else { Severity::Warning };
    let Some(finding) = out.each(severity, places, message) else { return };
    finding.help(cure);
    let is_plain = names.iter().all(|name| !name.holds_secret()) && !cx.project.has_allow_entries();
    let image = boundary.target.as_ref().filter(|_| boundary.family.is_container() && is_plain);
    let is_an_argument =
        |at: &_| cx.server.launch().is_some_and(|it| it.args.iter().any(|arg| arg.quoted_span() == Some(*at)));
    let flags: String = names.iter().map(|name| format!("\"-e\", {}, ", edit::quote(name.raw()))).collect();
    finding.fix(
        Safety::Unsafe,
        image.and_then(Text::quoted_span).filter(is_an_argument).map(|at| Edit::new(at.before(), flags)),
    );
}

fn joined(names: &[&Text], separator: &str) -> String {
    names.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

fn env_file_at_boundary(cx: &ServerContext, out: &mut Sink, boundary: &Step) {
    let Some(file) = cx.server.env_file.as_ref().filter(|_| boundary.family.is_container()) else { return };
    let may_pass_on = |value: &Text| !value.raw().contains('=') || value.raw().contains('$');
    let mut passed = boundary.flags.iter().filter(|flag| flag.role == Role::Env).filter_map(|flag| flag.value.as_ref());
    if !passed.any(may_pass_on) && cx.server.launch().is_some_and(|launch| launch.scripts.is_empty()) {
        out.warning(file, format!("the variables in `{file}` do not reach the container"))
            .label(format!("loaded for `{}` only", boundary.program))
            .help(format!("Pass the file with `--env-file` to `{}` instead.", boundary.launcher));
    }
}

fn at_bridge(out: &mut Sink, unmentioned: &[&Setting]) {
    let is_token =
        |name: &&Text| secrets::is_credential_name(name.raw()) || name.raw().eq_ignore_ascii_case("authorization");
    let names: Vec<_> = unmentioned.iter().map(|setting| &setting.name).filter(is_token).collect();
    let message = |_| format!("no header sends {}, so the server does not get it", prose::list(&names, NAMES_SHOWN));
    if let Some(finding) =
        out.each(Severity::Warning, names.iter().map(|name| (*name, "set for the bridge only")), message)
    {
        finding.help(format!("Add `--header` and `Authorization: Bearer ${{{}}}` to `args`, or remove it.", names[0]));
    }
}
