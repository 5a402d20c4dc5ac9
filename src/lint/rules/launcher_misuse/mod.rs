mod container;
mod mcp_remote;
mod wrappers;

use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::catalog::{self, Fact};
use crate::model::launch::{Family, Step};
use crate::syntax::edit;

pub const RULE: Rule = rule!("launcher-misuse").on_server(check).at_risk().depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch() else { return };
    // In a script, the commands before the last are only preparation.
    let last_container = launch.steps.iter().rposition(|step| step.family.is_container());
    for (index, step) in launch.steps.iter().enumerate() {
        wrappers::check(cx, out, step, index + 1 == launch.steps.len());
        match step.family {
            Family::DockerRun | Family::DockerExec if Some(index) == last_container => {
                container::check(cx, out, launch, step)
            }
            Family::McpRemote => mcp_remote::check(out, step),
            Family::Inspector => {
                out.error(
                    &step.program,
                    format!("`{} dev` opens the Inspector, and serves nothing to {}", step.program, cx.client.name),
                )
                .help(format!("Write `{} run`.", step.program))
                .fix(
                    Safety::Unsafe,
                    step.args.iter().find(|arg| **arg == *"dev").and_then(|dev| edit::replace(dev, "run")),
                );
            }
            Family::Node | Family::Deno | Family::Bun => debugger(out, step),
            _ => {}
        }
    }
    if let Some(inspector) = launch.packages.iter().find(|package| catalog::says(package, Fact::IsClient)) {
        out.error(&inspector.spec, "the Inspector is a client for debugging, not a server")
            .help("Run the server's own command instead.");
    }
}

fn debugger(out: &mut Sink, step: &Step) {
    for flag in step.flags_named(&["--inspect", "--inspect-brk", "--inspect-wait"]) {
        let finding = match flag.name.raw() {
            "--inspect" => out.note(&flag.name, "`--inspect` opens a debugger's port each time that the server starts"),
            _ => out.warning(
                &flag.name,
                format!("with `{}`, the server waits for a debugger and never answers", flag.name),
            ),
        };
        finding.help("Remove the flag when you have finished debugging.");
    }
}
