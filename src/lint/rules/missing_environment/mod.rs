mod stranded;
mod undefined;

use crate::base::prose;
use crate::clients::Inherited;
use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::flow::Flow;
use crate::model::launch::{Family, Step};
use crate::model::{Launch, Severity, Surfaces, Systems, Targets};
use crate::values::path;

pub const RULE: Rule = rule!("missing-environment").on_server(check).at_risk().depth(Depth::Advice);

/// What `cmd`, PowerShell and batch files need to find and start programs.
const WRAPPER_NEEDS: [&str; 2] = ["PATHEXT", "ComSpec"];

fn check(cx: &ServerContext, out: &mut Sink) {
    undefined::references(cx, out);
    undefined::vault_references(cx, out);
    let (Some(launch), Some(flow)) = (cx.server.launch(), Flow::of(cx.server)) else { return };
    stranded::check(cx, out, launch, flow);
    for runtime in cx.client.runtimes {
        undefined::not_inherited(cx, out, launch, flow, runtime);
        // With an env file, another rule names what is missing.
        if let Some(inherited) = runtime.inherits.as_ref().filter(|_| cx.server.env_file.is_none()) {
            windows_wrapper(cx, out, launch, inherited, runtime.surfaces);
        }
    }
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
