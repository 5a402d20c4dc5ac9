//! A launcher that is given something which it cannot run.

use crate::lint::Sink;
use crate::model::launch::{Family, Flag, Role, Step};
use crate::model::{Ecosystem, Launch, Package};
use crate::syntax::Text;
use crate::values::path;

const JAVASCRIPT: &[&str] = &["js", "mjs", "cjs", "ts"];

pub fn check(out: &mut Sink, launch: &Launch) {
    let in_steps = launch.steps.iter().find_map(|step| {
        repeated(step).or_else(|| foreign_flag(step)).or_else(|| wrong_operand(step)).or_else(|| no_subcommand(step))
    });
    if let Some((at, message, help)) = in_steps.or_else(|| wrong_registry(launch)).or_else(|| lone_scope(launch)) {
        out.error(at, message).help(help);
    }
    underscores(out, launch);
}

/// Where, what is wrong, and the cure.
type Fault<'t> = (&'t Text, String, &'static str);

fn repeated(step: &Step) -> Option<Fault<'_>> {
    let program = path::program_name(step.program.raw());
    let takes_no_command = matches!(step.launcher, "uv" | "docker" | "npm" | "node" | "python" | "uvx");
    let again = step.args.first().filter(|first| takes_no_command && **first == *program)?;
    Some((again, format!("`{again}` is both the command and its first argument"), "Remove it from `args`."))
}

/// These launchers exit at a flag that they do not have.
fn foreign_flag(step: &Step) -> Option<Fault<'_>> {
    let is_strict = matches!(step.launcher, "uvx" | "uv run" | "pipx run");
    step.flags.iter().filter(|flag| is_strict && flag.role == Role::Unknown).find_map(|Flag { name, .. }| {
        let help = match name.raw() {
            "-y" | "--yes" => "Remove it. It belongs to `npx`, and this launcher asks no question.",
            "-m" => "Remove it. It belongs to `python`, and this launcher takes a package.",
            _ => return None,
        };
        Some((name, format!("`{}` has no option `{name}`, and exits at once", step.launcher), help))
    })
}

fn wrong_operand(step: &Step) -> Option<Fault<'_>> {
    let module = step.flags.iter().find(|flag| flag.role == Role::Module).and_then(|flag| flag.value.as_ref());
    if let Some(module) = module.filter(|it| it.raw().contains(path::SEPARATORS) || it.raw().ends_with(".py")) {
        let help = "Remove `-m`, or write the module's name, as in `tools.server`.";
        return Some((module, "`-m` takes a module's name, and not a file".to_owned(), help));
    }
    let target = step.target.as_ref()?;
    let is_file = |extensions| path::has_extension(target.raw(), extensions);
    let has_flag = |names| step.flags_named(names).next().is_some();
    let is_package = || target.raw().starts_with('@') || target.raw().contains("mcp-") || target.raw().contains("-mcp");
    let help = match step.launcher {
        "node" if is_file(&["py"]) => "Run it with `python` or `uv run`.",
        "python" if is_file(JAVASCRIPT) => "Run it with `node`.",
        "node" if has_flag(&["-y"]) => "Write `npx` in its place.",
        "npm" if is_package() => "Write `npx` in its place.",
        "uv" if is_file(&["py"]) => "Put `run` before the script.",
        "uv" if is_package() => "Write `uvx` in its place, or put `run` first.",
        "docker" if step.family == Family::Plain && has_flag(&["-i", "-it", "--rm"]) => "Put `run` before the options.",
        _ => return None,
    };
    Some((&step.program, format!("`{}` cannot run `{target}` like this", step.program), help))
}

fn no_subcommand(step: &Step) -> Option<Fault<'_>> {
    let is_understood = step.flags.iter().all(|flag| flag.role != Role::Unknown);
    let lacks_one = matches!(step.launcher, "uv" | "docker" | "npm" | "pipx") && step.target.is_none() && is_understood;
    let folder = step.flags.iter().filter(|flag| flag.role == Role::Directory).find_map(|flag| flag.value.as_ref());
    if let Some(file) = folder.filter(|folder| folder.raw().ends_with(".py")) {
        return Some((
            file,
            "this option takes a folder, and is given a script".to_owned(),
            "Name its folder here, and then `run` and the script.",
        ));
    }
    lacks_one.then(|| {
        (&step.program, format!("`{}` is given nothing to do", step.program), "Add `run` and what to run to `args`.")
    })
}

/// PyPI takes `_` for `-` in a package's name, but uv then looks for a command that is spelt exactly as it was given.
fn underscores(out: &mut Sink, launch: &Launch) {
    let asked = launch.steps.iter().find(|step| step.launcher == "uvx" && !step.has(Role::Package));
    let package = asked.and_then(|step| launch.packages.iter().rfind(|package| step.concerns(package)));
    if let Some(package) =
        package.filter(|it| it.written_name.raw().contains('_') && it.has_plain_name() && !it.is_foreign)
    {
        let name = &package.written_name;
        out.note(name, format!("uv looks for a command spelt `{name}`, and most packages spell theirs with hyphens"))
            .help("If it does not start, write hyphens here, or name the package with `--from` and then its command.");
    }
}

fn wrong_registry(launch: &Launch) -> Option<Fault<'_>> {
    launch.packages.iter().find_map(|package| {
        let spec = package.spec.raw();
        let (kind, help) = match package.ecosystem {
            Ecosystem::Pypi if spec.starts_with('@') && spec.contains('/') => ("an npm", "Run it with `npx -y`."),
            Ecosystem::Npm if package.name.contains("==") && !package.is_foreign => {
                ("a Python", "Run it with `uvx`. For an npm package, write `@` before the version.")
            }
            _ => return None,
        };
        Some((&package.spec, format!("`{}` is written as {kind} package", package.spec), help))
    })
}

fn lone_scope(launch: &Launch) -> Option<Fault<'_>> {
    let is_lone = |it: &&Package| it.name.starts_with('@') && !it.name.contains('/') && it.has_plain_name();
    let name = &launch.packages.iter().filter(|it| it.ecosystem == Ecosystem::Npm).find(is_lone)?.written_name;
    Some((name, format!("npm refuses `{name}` as a package's name"), "Remove the `@`, or write `@scope/name` in full."))
}
