mod stranded;
mod unfed;
mod uninherited;
mod vault;

use crate::base::prose;
use crate::clients::Inherited;
use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::flow::Flow;
use crate::model::launch::shell::Shell;
use crate::model::launch::{Family, Step};
use crate::model::{Launch, Server, Severity, Surfaces, Systems, Targets};
use crate::syntax::Text;
use crate::values::path;
use crate::values::template::{Form, Variable};

pub const RULE: Rule = rule!("missing-environment").on_server(check).at_risk().depth(Depth::Advice);

const NAMES_SHOWN: usize = 8;
/// What `cmd`, PowerShell and batch files need to find and start programs.
const WRAPPER_NEEDS: [&str; 2] = ["PATHEXT", "ComSpec"];

fn check(cx: &ServerContext, out: &mut Sink) {
    unfed::check(cx, out);
    vault::check(cx, out);
    let (Some(launch), Some(flow)) = (cx.server.launch(), Flow::of(cx.server)) else { return };
    stranded::check(cx, out, launch, &flow);
    let may_read = uninherited::may_read(launch);
    for runtime in cx.client.runtimes {
        if may_read {
            uninherited::check(cx, out, launch, &flow, runtime);
        }
        // With an env file, another rule names what is missing.
        if let Some(inherited) = runtime.inherits.as_ref().filter(|_| cx.server.env_file.is_none()) {
            windows_wrapper(cx, out, launch, inherited, runtime.surfaces);
        }
    }
}

/// Whether a shell on the user's machine, or a bridge, fills in this variable if the client leaves it as it is.
fn is_filled_in_later(launch: &Launch, text: &Text, variable: &Variable) -> bool {
    let span = text.span_of(variable.range.clone());
    let in_header = || {
        let words = launch.step(Family::McpRemote).map_or(&[][..], |bridge| &bridge.args);
        let before = &words[..words.partition_point(|word| word.span().end <= span.start)];
        before.last().is_some_and(|word| *word == *"--header")
    };
    !launch.is_remote_at(span)
        && (launch.shells_at(span).any(|shell| shell == Shell::Posix) || (variable.form == Form::Braced && in_header()))
}

/// The word that names each env file of the entry or its wrappers, and the file's path.
fn loaded_files(server: &Server) -> impl Iterator<Item = (&Text, &str)> {
    let by_wrappers = server.launch().into_iter().flat_map(Launch::env_files);
    server.env_file.iter().map(|file| (file, file.raw())).chain(by_wrappers)
}

fn windows_wrapper(cx: &ServerContext, out: &mut Sink, launch: &Launch, inherited: &Inherited, surfaces: Surfaces) {
    let is_wrapper = |step: &&Step| {
        matches!(step.family, Family::Cmd | Family::PowerShell)
            || (step.family == Family::Unknown && path::has_extension(step.program.raw(), &["cmd", "bat"]))
    };
    let Some(step) = launch.steps.first().filter(is_wrapper) else { return };
    let is_set = |name: &str| {
        prose::is_one_of(name, inherited.on_windows)
            || cx.server.env.iter().any(|setting| setting.name.raw().eq_ignore_ascii_case(name))
    };
    let lacking: Vec<_> = WRAPPER_NEEDS.into_iter().filter(|name| !is_set(name)).collect();
    let Some(first) = lacking.first() else { return };
    // Not every wrapper needs them, so this fails a check only for a team that asks for the CLI.
    let severity = if cx.project.targets.surfaces.intersects(surfaces) { Severity::Warning } else { Severity::Note };
    out.report(
        severity,
        &step.program,
        format!(
            "on Windows, {} does not pass on {}, which this wrapper may need",
            cx.client.who(surfaces),
            prose::list(&lacking, 2)
        ),
    )
    .breaks(Targets { surfaces, systems: Systems::WINDOWS })
    .help(format!(
        "Run the program directly, or add each to `env`, as in `\"{first}\": \"{}\"`.",
        cx.client.reference(first).unwrap_or_default()
    ));
}
