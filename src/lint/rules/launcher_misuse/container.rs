//! `docker run` and `docker exec`.

use crate::base::encoding;
use crate::lint::{Safety, ServerContext, Sink};
use crate::model::flow::{Arrival, Flow};
use crate::model::launch::{Family, Flag, Role, Step};
use crate::model::{Launch, Severity};
use crate::syntax::Text;
use crate::syntax::edit::{self, Edit};
use crate::values::{path, template};

/// Words in the options of servers, and in none of Docker's.
const SERVER_WORDS: &[&str] =
    &["transport", "stdio", "port", "host", "toolsets", "tools", "token", "key", "url", "mode", "verbose", "debug"];
const LOOPBACK_HOSTS: [&str; 2] = ["localhost", "127.0.0.1"];
/// A variable with one of these in its name says where the server itself is found, and not what it connects to.
const OWN_ADDRESS_WORDS: &[&str] =
    &["REDIRECT", "CALLBACK", "ORIGIN", "PUBLIC", "BIND", "LISTEN", "NO_PROXY", "ALLOWED"];

pub fn check(cx: &ServerContext, out: &mut Sink, launch: &Launch, step: &Step) {
    // With several flags glued into one argument, it is not known which were meant.
    let is_understood = step.flags.iter().all(|flag| !flag.name.raw().contains(' '));
    let Some(image) = step.target.as_ref().filter(|_| is_understood) else { return };
    step.flags.iter().filter(|flag| flag.role == Role::Env).for_each(|flag| variable_flag(out, flag));
    unknown_options(out, step);
    // After an unknown flag, what looks like the image may be that flag's value.
    if step.flags.last().is_some_and(|flag| flag.role == Role::Unknown && flag.value.is_none()) {
        return;
    }
    input(cx, out, step, image);
    quoted_values(cx, out, step);
    if step.family == Family::DockerRun {
        loopback(cx, out, launch, step);
        fixed_name(out, launch, step);
        // Otherwise the arguments belong to a launcher in the container.
        if launch.steps.iter().all(|step| step.on_host) {
            after_image(out, step, image);
        }
    }
}

fn input(cx: &ServerContext, out: &mut Sink, step: &Step, image: &Text) {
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

fn fixed_name(out: &mut Sink, launch: &Launch, step: &Step) {
    // A script may remove the old container, or make up a name.
    let is_cleared = !launch.scripts.is_empty() || step.flags_named(&["--rm", "--replace"]).next().is_some();
    if let Some(flag) = step.flags_named(&["--name"]).next().filter(|_| !is_cleared) {
        out.warning(&flag.name, "the stopped container keeps this name, so the server starts only once")
            .help("Remove `--name`, and add `--rm`.");
    }
}

fn variable_flag(out: &mut Sink, flag: &Flag) {
    let Some(value) = &flag.value else { return };
    let blanked = template::blanked(value.raw());
    let name = value.slice(..blanked.find('=').unwrap_or(blanked.len()));
    let is_reference = template::leading(name.raw()).is_some_and(|variable| variable.range.end == name.raw().len());
    let message = if name.raw().len() == blanked.len() && (is_reference || name.holds_secret()) {
        format!("`{}` takes a variable's name, and is given a value", flag.name)
    } else if blanked[..name.raw().len()].contains([' ', ':']) {
        format!("`{}` takes `NAME` or `NAME=value`, with no space or colon", flag.name)
    } else {
        return;
    };
    out.warning(value, message).help(format!("Write `{} NAME`, and set NAME among the entry's variables.", flag.name));
}

/// Podman has many more options than the table, and so may a later Docker.
fn unknown_options(out: &mut Sink, step: &Step) {
    let is_docker = path::program_name(step.program.raw()) == "docker";
    for flag in step.flags.iter().filter(|flag| flag.role == Role::Unknown && flag.name.raw().starts_with("--")) {
        let is_for_server = flag.name.raw().rsplit('-').next().is_some_and(|word| SERVER_WORDS.contains(&word));
        if is_docker {
            let severity = if is_for_server { Severity::Warning } else { Severity::Note };
            out.report(severity, &flag.name, format!("`{}` is not known to have `{}`", step.launcher, flag.name))
                .help("If the option is the server's, move it after the image.");
        }
    }
}

fn after_image(out: &mut Sink, step: &Step, image: &Text) {
    let is_dockers = |index: usize| {
        let word = step.rest[index].raw();
        let next = step.rest.get(index + 1).map_or("", Text::raw);
        let (option, value) = word.split_once('=').unwrap_or((word, next));
        let variable = value.split('=').next().unwrap_or(value);
        // A server may have an option of the same name, so the value must look like Docker's too.
        match step.role_of(option) {
            Role::Env => {
                template::is_name(variable) && !variable.contains(char::is_lowercase) && (value.contains(['=', '_']))
            }
            Role::Mount => value.contains(":/") || value.contains("type="),
            Role::EnvFile => !step.has(Role::Mount),
            _ => matches!((option, value), ("--rm" | "--add-host", _) | ("--network" | "--net", "host")),
        }
    };
    let misplaced = (0..step.rest.len()).filter(|&index| is_dockers(index)).map(|index| (&step.rest[index], ""));
    let message = |_| format!("an option after the image goes to the server, and not to `{}`", step.launcher);
    if let Some(finding) = out.each(Severity::Warning, misplaced, message) {
        finding.help(format!("Move it, with its value, before `{image}`."));
    }
}

/// Docker, unlike a shell or dotenv, keeps quotation marks as part of a value.
fn quoted_values(cx: &ServerContext, out: &mut Sink, step: &Step) {
    for (at, written) in step.env_files() {
        let Some(bytes) = cx.project.locate(written).and_then(|path| cx.project.site.tree.read(&path).ok()) else {
            continue;
        };
        let (text, _) = encoding::decode(&bytes);
        let fault = text.lines().enumerate().find_map(|(index, line)| {
            let (name, value) = line.trim().split_once('=').filter(|(name, _)| !name.starts_with('#'))?;
            let is_quoted =
                ['"', '\''].iter().any(|quote| value.len() > 1 && value.starts_with(*quote) && value.ends_with(*quote));
            let fault = if name.contains(' ') { "refuses the space or `export`" } else { "keeps the quotation marks" };
            (is_quoted || name.contains(' ')).then_some((index + 1, fault))
        });
        if let Some((line, fault)) = fault {
            let finding = out.warning(at, format!("`{}` {fault} on line {line} of `{at}`", step.launcher));
            finding.help("Write each line as NAME=value, with nothing around the name or the value.");
            finding.identity.rests_on_ignored_file = true;
        }
    }
}

fn loopback(cx: &ServerContext, out: &mut Sink, launch: &Launch, step: &Step) {
    let is_shared =
        |flag: &Flag| flag.value.as_ref().is_some_and(|it| *it == *"host" || it.raw().starts_with("container:"));
    if step.flags_named(&["--network", "--net"]).any(is_shared) || step.flags_named(&["--pod"]).next().is_some() {
        return;
    }
    let Some(flow) = Flow::of(cx.server) else { return };
    let is_candidate = |value: &Text| LOOPBACK_HOSTS.iter().any(|host| value.raw().contains(host));
    let settings = cx.server.env.iter().chain(&launch.assignments).filter(|setting| is_candidate(&setting.value));
    let arriving = settings.filter_map(|setting| {
        let name = setting.name.raw().to_ascii_uppercase();
        let arrives = matches!(flow.arrival(setting.name.raw()), Arrival::Given(_));
        (arrives && !OWN_ADDRESS_WORDS.iter().any(|word| name.contains(word))).then_some(&setting.value)
    });
    let hosts = arriving.chain(step.rest.iter().filter(|word| word.raw().contains("://"))).filter_map(|value| {
        let mut words = value.raw().split(['/', '@', ':', '=', ';', ',']);
        words.find(|word| LOOPBACK_HOSTS.contains(word)).map(|host| (value.part(host).location(), ""))
    });
    // Some images put the host's address in its place by themselves.
    let message = |_| "inside a container, localhost is the container, and not your machine".to_owned();
    if let Some(finding) = out.each(Severity::Note, hosts, message) {
        finding
            .help("Write `host.docker.internal`. On Linux, also add `--add-host=host.docker.internal:host-gateway`.");
    }
}
