mod pasted;
mod shifted;

use crate::analysis::Obstacle;
use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::{Family, Role, Step, shell};
use crate::model::{Defect, Launch, Severity};
use crate::syntax::edit::Edit;
use crate::syntax::{Text, edit};
use crate::values::{path, placeholder, template};

pub const RULE: Rule = rule!("malformed-arguments")
    .on_server(check_all)
    .explains(&[Obstacle::CannotStart])
    .at_risk()
    .depth(Depth::Spelling);

const SHELL_OPERATORS: [&str; 6] = ["&&", "||", "|", ">", "2>&1", "2>/dev/null"];
/// Each argument is looked up among the flags and packages, so a limit keeps a huge command line linear.
const MOST_SEARCHED: usize = 64;
const ONE_EACH: &str =
    "Each item of `args` reaches the program as one argument, exactly as written. Give each word an item of its own.";

fn check_all(cx: &ServerContext, out: &mut Sink) {
    check(cx, out);
    pasted::check(cx, out);
    shifted::check(cx, out);
}

fn check(cx: &ServerContext, out: &mut Sink) {
    // Where `command` or `args` has the wrong shape, the words are only a guess.
    let is_misshapen =
        |defect: &Defect| matches!(defect, Defect::WrongKind { key, .. } if key == "`command`" || key == "`args`");
    let Some(launch) = cx.server.launch().filter(|_| !cx.server.defects.iter().any(is_misshapen)) else { return };
    if placeholder::find(launch.command.raw()).is_none() {
        command(cx, out, launch);
    }
    // Until the command is right, it is not known whose arguments these are.
    if out.findings.last().is_some_and(|last| last.rule.id == RULE.id) {
        return;
    }
    let faults: Vec<_> =
        (0..launch.args.len()).filter_map(|index| Some((&launch.args[index], fault(launch, index)?))).collect();
    let places = faults.iter().map(|(arg, label)| (arg.source().at(arg.quoted_span().unwrap_or(arg.span())), *label));
    let message = |_| format!("`{}` does not get the arguments that were meant", cx.server.name);
    if let Some(finding) = out.each(Severity::Warning, places, message) {
        finding.help(ONE_EACH).fix(Safety::Unsafe, faults.iter().filter_map(|(arg, _)| split(launch, arg)));
    } else if let Some(step) = launch.steps.first() {
        incomplete(out, step);
    }
}

fn fault(launch: &Launch, index: usize) -> Option<&'static str> {
    let arg = &launch.args[index];
    let previous = index.checked_sub(1).map(|index| launch.args[index].raw());
    let is_flag_value =
        || previous.is_some_and(|flag| is_flag(flag) && !flag.contains(['=', ' ']) && !is_switch(launch, flag));
    Some(match arg.raw() {
        "" if !is_flag_value() => "an empty argument",
        raw if has_lost_backslash(raw) => "a backslash became a control character: write each one twice",
        raw if raw.starts_with(['–', '—']) => "a typographic dash, not a hyphen",
        raw if !raw.contains([' ', '&', '|', '>']) || is_flag_value() || launch.is_code(arg.span()) => return None,
        raw if SHELL_OPERATORS.contains(&raw) => "shell syntax, but no shell is involved",
        _ if is_glued(launch, arg) => "several arguments in one",
        _ => return None,
    })
}

/// In JSON, `C:\temp` holds a tab.
fn has_lost_backslash(raw: &str) -> bool {
    matches!(raw.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..] | [b'.', ..])
        && raw.contains(char::is_control)
        && !raw.contains(' ')
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic)
}

fn is_switch(launch: &Launch, name: &str) -> bool {
    launch
        .steps
        .iter()
        .flat_map(|step| &step.flags)
        .take(MOST_SEARCHED)
        .any(|flag| flag.name == *name && flag.value.is_none())
}

fn is_glued(launch: &Launch, arg: &Text) -> bool {
    let Some((first, rest)) = arg.raw().split_once(' ') else { return false };
    let is_python_range = rest.trim_start().starts_with(['@', '=', '<', '>', '~', '!']) || first.ends_with(['@', ',']);
    let is_package =
        launch.packages.iter().take(MOST_SEARCHED).any(|package| package.spec.span() == arg.span()) && !is_python_range;
    let has_later_flag = first.chars().all(|c| c.is_alphanumeric() || "@/._-".contains(c)) && is_flag(rest);
    (is_flag(first) && !first.contains('=')) || has_later_flag || is_package
}

/// Where it is unclear which words belong together, as in `--name My Project`, there is no fix.
fn split(launch: &Launch, arg: &Text) -> Option<Edit> {
    let words = Some(shell::words(arg)).filter(|words| words.len() > 1 && !arg.raw().contains(['\'', '"']))?;
    let is_launchers = launch
        .steps
        .first()
        .is_some_and(|step| step.family != Family::Unknown && step.rest.iter().all(|own| own.span() != arg.span()));
    let is_clear = is_launchers || words.windows(2).all(|pair| pair.iter().any(|word| is_flag(word.raw())));
    Some(Edit::new(arg.quoted_span().filter(|_| is_clear)?, edit::items(&words)))
}

fn incomplete(out: &mut Sink, step: &Step) {
    let has = |role| step.flags.iter().any(|flag| flag.role == role);
    let asks_for_nothing = step.target.is_none() && step.flags.iter().all(|flag| flag.role == Role::Switch);
    if step.family == Family::Runner && asks_for_nothing {
        out.error(&step.program, format!("`{}` is given no package to run", step.program))
            .help("Add the package to `args`.");
    } else if let [script, next, ..] = &step.rest[..]
        && has(Role::InlineSwitch)
        && step.family == Family::Sh
        && !script.raw().contains([' ', '$'])
    {
        out.warning(next, format!("`-c` runs only `{script}`, without the arguments after it"))
            .help("Put the whole command line in one item.");
    }
}

fn command(cx: &ServerContext, out: &mut Sink, launch: &Launch) {
    let (command, client) = (&launch.command, cx.client.name);
    let raw = command.raw();
    let is_split = cx.client.splits_command && launch.args.is_empty();
    let is_shell_line = launch
        .assignments
        .first()
        .is_some_and(|setting| setting.name.span().start == command.span().start)
        || (is_split && raw.split(' ').any(|word| SHELL_OPERATORS[..3].contains(&word)) && launch.scripts.is_empty());
    if raw.trim().is_empty() {
        out.error(command, "`command` is empty").help("Name the program to run, or delete the key.");
    } else if raw.starts_with("http://") || raw.starts_with("https://") {
        out.error(command, "this is an address, not a program").help("Rename the key to `url`.");
    } else if has_lost_backslash(raw) {
        out.error(command, "a backslash here became a control character").help("Write each backslash twice.");
    } else if is_shell_line {
        out.error(command, "this is shell syntax, but no shell is involved")
            .help(format!("Put variables in `{}`, and a longer line in a script.", cx.client.schema.env_key));
    } else if !is_split && raw.trim() != raw {
        out.error(command, "the spaces around this name are taken as part of it")
            .help("Remove them.")
            .fix(Safety::Unsafe, edit::replace(command, raw.trim()));
    } else if is_split && is_spaced_path(command) {
        out.warning(command, format!("without `args`, {client} splits this path at its spaces"))
            .help("Put quotes around the path inside the string, as in \"\\\"C:/Program Files/x.exe\\\"\".");
    } else if !is_split && raw.contains(' ') && !is_spaced_path(command) {
        out.error(command, format!("{client} takes all of this for the name of one program"))
            .help("Keep the program alone in `command`, and move the other words to the start of `args`.")
            .fix(Safety::Unsafe, move_words(launch).into_iter().flatten());
    }
}

/// `C:\Program Files\x.exe`, but not `/usr/bin/node ./a.js`.
fn is_spaced_path(command: &Text) -> bool {
    let Some((first, rest)) = command.raw().trim().split_once(' ') else { return false };
    let next = rest.split(' ').next().unwrap_or(rest);
    path::looks_like_path(first)
        && rest.contains(path::SEPARATORS)
        && !(path::looks_like_path(next) || next.starts_with(['-', '@']) || path::names_a_file(first))
        && template::leading(next).is_none()
        && Launch::new(command.part(first), Vec::new(), false).steps.iter().all(|step| step.family == Family::Unknown)
}

fn move_words(launch: &Launch) -> Option<[Edit; 2]> {
    let words = shell::words(&launch.command);
    let (program, moved) = words.split_first().filter(|(_, moved)| !moved.is_empty())?;
    let first_arg = launch.args.first()?.quoted_span()?;
    Some([
        Edit::new(launch.command.quoted_span()?, edit::quote(program.raw())),
        Edit::new(first_arg.before(), edit::items(moved) + ", "),
    ])
}
