//! Shells, script runners and other wrappers that do not hand on the command as it was meant.

use std::path::PathBuf;

use crate::base::encoding;
use crate::lint::{Safety, ServerContext, Sink};
use crate::model::Severity;
use crate::model::launch::{Family, Role, Step, shell};
use crate::syntax::{Text, edit, npmrc};

/// The first versions that keep their banner off standard output.
const QUIET_PNPM: u32 = 12;
const QUIET_YARN: u32 = 2;

pub fn check(cx: &ServerContext, out: &mut Sink, step: &Step, is_last: bool) {
    if let Some(word) = step.in_place_of_switch() {
        lost_switch(out, step, word);
    }
    let swallowed = step.swallowed_flags().map(|flag| (&flag.name, ""));
    let message = |_| format!("`{}` takes this option for its own, so the server does not get it", step.launcher);
    if let Some(finding) = out.each(Severity::Warning, swallowed, message) {
        let place = if step.family == Family::NpmScript { "the server's options" } else { "the server's command" };
        finding.help(format!("Put `--` before {place}."));
    }
    if is_last {
        late_options(out, step);
    }
    if let Some(severity) = banner(cx, step).filter(|_| !is_silent(cx, step)) {
        let message = format!("`{}` prints a banner on standard output, where only JSON-RPC may go", step.launcher);
        out.report(severity, &step.program, message)
            .help(format!("Add `--silent` after `{}`, or run the script's own command.", step.program));
    }
}

fn lost_switch(out: &mut Sink, step: &Step, word: &Text) {
    let (switch, rest) =
        if step.family == Family::Cmd { ("/c", "") } else { ("-c", ", with the command as one argument") };
    let message = format!("without `{switch}`, `{}` does not run this command", step.program);
    let finding = out.error(word, message);
    if shell::is_misspelt_switch(word.raw()) {
        let cause = if word.raw().contains(':') { " Git Bash takes `/c` for a drive, and rewrites it." } else { "" };
        finding.help(format!("Write `{switch}` here{rest}.{cause}"));
        finding.fix(Safety::Unsafe, edit::replace(word, switch).filter(|_| step.family == Family::Cmd));
    } else {
        finding.help(format!("Put `{switch}` before it{rest}."));
    }
}

/// uv stops reading its own options at the package or the script.
fn late_options(out: &mut Sink, step: &Step) {
    let is_late = |pair: &&[Text]| match (pair[0].raw(), step.role_of(pair[0].raw())) {
        ("--with", Role::ExtraPackage) | ("--with-requirements", Role::Input) => true,
        ("--from", Role::Package) => pair[1].raw().starts_with("git+"),
        _ => false,
    };
    let Some(target) = &step.target else { return };
    for pair in step.rest.windows(2).filter(is_late) {
        out.warning(
            &pair[0],
            format!("after `{target}`, `{}` goes to the server, and not to `{}`", pair[0], step.launcher),
        )
        .help(format!("Move it, with its value, before `{target}`."));
    }
}

/// How sure it is that this step prints a banner. That depends on the version, which `packageManager` may name.
fn banner(cx: &ServerContext, step: &Step) -> Option<Severity> {
    let major = |tool: &str| {
        let named = |path: &PathBuf| Some(cx.project.json_at(path)?["packageManager"].as_str()?.to_owned());
        let manager = upwards(cx, step, "package.json").iter().find_map(named)?;
        manager.strip_prefix(tool)?.split('.').next()?.parse::<u32>().ok()
    };
    match step.family {
        Family::NpmScript => Some(Severity::Warning),
        Family::PnpmScript => {
            major("pnpm@").map_or(Some(Severity::Note), |it| (it < QUIET_PNPM).then_some(Severity::Warning))
        }
        Family::YarnScript if step.target.is_none() || !upwards(cx, step, ".yarnrc.yml").is_empty() => None,
        Family::YarnScript => major("yarn@").is_none_or(|it| it < QUIET_YARN).then_some(Severity::Warning),
        _ => None,
    }
}

/// The files of this name in the folder that the step runs in, and in those above it in the repository.
fn upwards(cx: &ServerContext, step: &Step, name: &str) -> Vec<PathBuf> {
    let site = &cx.project.site;
    let start =
        step.directory().and_then(|folder| cx.project.locate(folder.raw())).unwrap_or_else(|| site.root.clone());
    let paths = site.tree.upwards_from(&start).map(|folder| folder.join(name));
    paths.filter(|path| site.tree.exists(path)).collect()
}

fn is_silent(cx: &ServerContext, step: &Step) -> bool {
    let is_silence = |value: &Text| *value == *"silent";
    let silences = |path: &PathBuf| {
        let bytes = cx.project.site.tree.read(path).unwrap_or_default();
        npmrc::settings(&encoding::decode(&bytes).0).any(|(key, value)| key == "loglevel" && value == "silent")
    };
    step.flags_named(&["-s", "--silent"]).next().is_some()
        || (step.family == Family::NpmScript && upwards(cx, step, ".npmrc").first().is_some_and(silences))
        || step.flags_named(&["--loglevel", "--reporter"]).any(|flag| flag.value.as_ref().is_some_and(is_silence))
        || cx.server.env.iter().any(|setting| match &*setting.name.raw().to_ascii_lowercase() {
            "npm_config_loglevel" => is_silence(&setting.value),
            name => name == "yarn_silent",
        })
}
