mod container;
mod mcp_remote;
mod wrappers;
mod wrong_launcher;

use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::Launch;
use crate::model::catalog::{self, Fact};
use crate::model::launch::{Family, Step};
use crate::syntax::{Text, edit};

pub const RULE: Rule = rule!("launcher-misuse").on_server(check).for_any_client().at_risk().depth(Depth::Target);

const NETWORK_TRANSPORTS: &[&str] = &["sse", "http", "streamable-http", "streamable_http", "streamableHttp"];

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch() else { return };
    wrong_launcher::check(out, launch);
    other_transport(cx, out, launch);
    // In a script, the commands before the last are only preparation.
    let last_container = launch.steps.iter().rposition(|step| step.family.is_container());
    for (index, step) in launch.steps.iter().enumerate() {
        wrappers::check(cx, out, step, index + 1 == launch.steps.len());
        match step.family {
            Family::DockerRun | Family::DockerExec if Some(index) == last_container => {
                container::check(cx, out, launch, step)
            }
            Family::McpRemote => mcp_remote::check(out, step),
            Family::Inspector => inspector(out, step),
            Family::Node | Family::Deno | Family::Bun => debugger(out, step),
            _ => {}
        }
    }
    if let Some(inspector) = launch.packages.iter().find(|package| catalog::says(package, Fact::IsClient)) {
        out.error(&inspector.spec, "the Inspector is a client for debugging, not a server")
            .help("Run the server's own command instead.");
    }
}

fn inspector(out: &mut Sink, step: &Step) {
    let program = &step.program;
    let finding = out.error(program, format!("`{program} dev` opens the Inspector, and serves nothing to the client"));
    match step.target.as_ref().filter(|word| matches!(word.raw(), "inspector" | "apps")) {
        Some(subcommand) => finding.help(format!("Write `run` in place of `dev {subcommand}`.")),
        None => {
            let dev = step.args.iter().find(|arg| **arg == *"dev");
            finding
                .help(format!("Write `{program} run`."))
                .fix(Safety::Unsafe, dev.and_then(|dev| edit::replace(dev, "run")))
        }
    };
}

/// A server that is told to listen on a port says nothing on standard output.
fn other_transport(cx: &ServerContext, out: &mut Sink, launch: &Launch) {
    let Some(last) = launch.steps.last() else { return };
    let is_network = |value: &Text| NETWORK_TRANSPORTS.contains(&value.raw());
    let in_arguments = last.args.iter().enumerate().find_map(|(index, word)| match word.split_once('=') {
        Some((name, value)) => (name == *"--transport").then_some(value),
        None => last.args.get(index + 1).filter(|_| *word == *"--transport").cloned(),
    });
    let mut settings = cx.server.env.iter().chain(&launch.assignments);
    let in_variables = || settings.find(|it| it.name == *"MCP_TRANSPORT").map(|it| it.value.clone());
    let Some(transport) = in_arguments.or_else(in_variables).filter(is_network) else { return };
    // A bridge is told the transport of the server that it connects to.
    let is_bridge = |step: &Step| matches!(step.family, Family::McpRemote | Family::Bridge);
    let may_be_url = |word: &Text| word.raw().contains("://") || word.raw().to_ascii_lowercase().contains("url");
    let names_a_bridge =
        |word: &Text| ["proxy", "bridge", "remote", "gateway"].iter().any(|it| word.raw().contains(it));
    let mut words = std::iter::once(&launch.command).chain(&launch.args);
    if !launch.steps.iter().any(is_bridge) && !words.any(|word| may_be_url(word) || names_a_bridge(word)) {
        let message = format!("with `{transport}`, the server listens on a port, and the client waits on its output");
        out.warning(&transport, message).help("Write `stdio`. Or start the server yourself, and give its `url` here.");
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
