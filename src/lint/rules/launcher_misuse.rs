use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::{Family, Step};
use crate::syntax::edit::Edit;
use crate::syntax::{Text, edit};

pub const RULE: Rule = rule!("launcher-misuse").on_server(check).at_risk().depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch() else { return };
    // In a script, the commands before the last are only preparation.
    let last_container = launch.steps.iter().rposition(|step| step.family.is_container());
    for (index, step) in launch.steps.iter().enumerate() {
        match step.family {
            Family::DockerRun | Family::DockerExec if Some(index) == last_container => container(cx, out, step),
            Family::PackageScript => package_script(cx, out, step),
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
    if let Some(inspector) = launch.packages.iter().find(|package| package.name == "@modelcontextprotocol/inspector") {
        out.error(&inspector.spec, "the Inspector is a client for debugging, not a server")
            .help("Run the server's own command instead.");
    }
}

fn container(cx: &ServerContext, out: &mut Sink, step: &Step) {
    // With several flags glued into one argument, it is not known which were meant.
    let is_understood = step.flags.iter().all(|flag| !flag.name.raw().contains(' '));
    let Some(image) = step.target.as_ref().filter(|_| is_understood) else { return };
    let (launcher, tty) = (step.launcher, step.switch("--tty", 't'));
    if let Some(flag) = step.switch("--detach", 'd') {
        out.error(&flag.name, "a detached container has no input or output to speak MCP on")
            .help("Use `-i` in place of `-d`.");
    } else if step.switch("--interactive", 'i').is_none() {
        let first = step.flags.first().map_or(image, |flag| &flag.name);
        let at = step.args.iter().find(|arg| arg.span().start == first.span().start).and_then(Text::quoted_span);
        let edit = at.map(|at| Edit::new(at.before(), format!("\"-i\",{}", edit::separator(&image.source().at(at)))));
        out.error(&step.program, format!("without `-i`, `{launcher}` closes the server's input, and it exits at once"))
            .help(if tty.is_some() {
                "Use `-i` in place of `-t`.".to_owned()
            } else {
                format!("Add `-i` after `{launcher}`.")
            })
            .fix(Safety::safe_if(!cx.project.has_allow_entries()), edit.filter(|_| tty.is_none()));
    } else if let Some(flag) = tty {
        out.warning(&flag.name, "`-t` asks for a terminal, and a client gives a server none")
            .help("Use `-i` without `-t`.");
    }
}

fn package_script(cx: &ServerContext, out: &mut Sink, step: &Step) {
    let is_silent = step.flags_named(&["-s", "--silent"]).next().is_some()
        || step.flags_named(&["--loglevel"]).any(|flag| flag.value.as_ref().is_some_and(|level| *level == *"silent"))
        || cx.server.env.iter().any(|setting| {
            setting.name.raw().eq_ignore_ascii_case("npm_config_loglevel") && setting.value == *"silent"
        });
    if !is_silent {
        out.warning(
            &step.program,
            format!("`{}` prints a banner on standard output, where only JSON-RPC may go", step.launcher),
        )
        .help("Add `--silent` before `run`, or run the script's own command.");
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
