use crate::base::prose;
use crate::clients::Inherited;
use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::{Family, Role, Step};
use crate::model::{Launch, Severity, Surfaces, Systems, Targets};
use crate::syntax::{Text, edit};
use crate::values::{path, template};

pub const RULE: Rule = rule!("missing-environment").on_server(check).at_risk().depth(Depth::Advice);

/// What `cmd`, PowerShell and batch files need to find and start programs.
const WRAPPER_NEEDS: [&str; 2] = ["PATHEXT", "ComSpec"];

fn check(cx: &ServerContext, out: &mut Sink) {
    // With an env file, another rule names what is missing.
    let Some(launch) = cx.server.launch().filter(|_| cx.server.env_file.is_none()) else { return };
    for runtime in cx.client.runtimes {
        let Some(inherited) = &runtime.inherits else { continue };
        passed_through(cx, out, launch, inherited, runtime.surfaces);
        windows_wrapper(cx, out, launch, inherited, runtime.surfaces);
    }
}

fn passed_through(cx: &ServerContext, out: &mut Sink, launch: &Launch, inherited: &Inherited, surfaces: Surfaces) {
    if launch.assignments.is_empty() {
        return;
    }
    let assigned = launch.assignments.iter().filter(|setting| !setting.value.is_empty()).chain(&cx.server.env);
    let given = assigned.map(|setting| &setting.name).chain(&cx.server.forwarded).map(Text::raw);
    let available: foldhash::HashSet<_> = given.chain(inherited.on_unix.iter().copied()).collect();
    let flags = launch
        .steps
        .iter()
        .filter(|step| step.on_host)
        .flat_map(|step| &step.flags)
        .filter(|flag| flag.role == Role::Env);
    let names: Vec<_> = flags
        .filter_map(|flag| flag.value.as_ref())
        .filter(|name| template::is_name(name.raw()) && !available.contains(name.raw()))
        .collect();
    let message = |_| {
        format!(
            "{} does not pass on {}, so the container starts without",
            cx.client.who(surfaces),
            prose::list(&names, 8)
        )
    };
    let Some(finding) = out.each(Severity::Warning, names.iter().map(|name| (*name, "not in `env`")), message) else {
        return;
    };
    let first = names[0].to_string();
    finding.breaks(surfaces).help(match cx.client.reference(&first) {
        Some(reference) => format!("Add `\"{first}\": \"{reference}\"` to `env`."),
        None => format!("Add `env_vars = [\"{first}\"]`."),
    });
    // An unset variable would arrive as the literal reference.
    let distinct: std::collections::BTreeSet<_> = names.iter().map(|name| name.raw()).collect();
    let additions: Option<Vec<_>> =
        distinct.iter().map(|name| Some((name.to_string(), cx.client.reference(name)?))).collect();
    let is_showable = names.iter().all(|name| !name.holds_secret());
    finding.fix(
        Safety::Unsafe,
        additions.filter(|_| is_showable).and_then(|additions| edit::add_to_env(&cx.server.entry, additions)),
    );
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
