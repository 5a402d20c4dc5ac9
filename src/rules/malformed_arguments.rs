use super::{Rule, ServerContext, Sink, edits};
use crate::finding::{Edit, Safety, Severity};
use crate::model::launch::shell;
use crate::model::{Launch, path, template};
use crate::syntax::Text;

pub const RULE: Rule = rule!("malformed-arguments").on_server(check).at_risk();

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch().filter(|_| cx.server.defects.is_empty()) else { return };
    command(cx, out, launch);
    let mut faults = Vec::new();
    for (index, arg) in launch.args.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| launch.args[index].raw());
        let is_flag_value = previous
            .is_some_and(|flag| flag.starts_with('-') && !flag.contains(['=', ' ']) && !is_switch(launch, flag));
        let label = match arg.raw() {
            "" if !is_flag_value => "an empty argument",
            raw if !raw.contains([' ', '&', '|', '>']) || launch.is_code(arg.span()) => continue,
            "&&" | "||" | "|" | ">" | "2>&1" | "2>/dev/null" => "shell syntax, but no shell is involved",
            _ if is_glued(launch, arg, is_flag_value) => "several arguments in one",
            _ => continue,
        };
        if out.claim(arg) {
            faults.push((arg, label));
        }
    }
    let places =
        faults.iter().map(|(arg, label)| (arg.source().at(edits::quoted_span(arg).unwrap_or(arg.span())), *label));
    let message = |_| format!("`{}` does not get the arguments that were meant", cx.server.name);
    if let Some(finding) = out.each(Severity::Warning, places, message) {
        let glued = faults.iter().filter(|(arg, _)| arg.raw().contains(' '));
        finding
            .help("Each item of `args` reaches the program as one argument, exactly as written. Give each word an item of its own.")
            .fix(Safety::Unsafe, glued.filter_map(|(arg, _)| Some(Edit::new(edits::quoted_span(arg)?, items(&shell::words(arg))?))));
    }
}

fn is_switch(launch: &Launch, name: &str) -> bool {
    launch.steps.iter().flat_map(|step| &step.flags).take(64).any(|flag| flag.name == *name && flag.value.is_none())
}

fn is_glued(launch: &Launch, arg: &Text, is_flag_value: bool) -> bool {
    let raw = arg.raw();
    let Some((first, rest)) = raw.split_once(' ') else { return false };
    let is_flag = |word: &str| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic);
    let is_package = || {
        let is_python_range =
            rest.trim_start().starts_with(['@', '=', '<', '>', '~', '!']) || first.ends_with(['@', ',']);
        launch.packages.iter().any(|package| package.spec.span() == arg.span()) && !is_python_range
    };
    let has_later_flag = first.chars().all(|c| c.is_alphanumeric() || "@/._-".contains(c)) && is_flag(rest);
    !is_flag_value && ((is_flag(first) && !first.contains('=')) || has_later_flag || is_package())
}

fn command(cx: &ServerContext, out: &mut Sink, launch: &Launch) {
    let (command, client) = (&launch.command, cx.client());
    if command.raw().trim().is_empty() {
        out.error(command, "`command` is empty").help("Name the program to run, or delete the key.");
        return;
    }
    let is_split = client.splits_command && launch.args.is_empty();
    if !is_split && command.raw().trim() != command.raw() {
        out.error(command, "the spaces around this name are taken as part of it")
            .help("Remove them.")
            .fix(Safety::Unsafe, edits::replace(command, command.raw().trim()));
        return;
    }
    let Some((first, rest)) = command.raw().trim().split_once(' ').filter(|_| !out.is_claimed(command)) else { return };
    let next = rest.split(' ').next().unwrap_or(rest);
    // `C:\Program Files\x.exe`, but not `/usr/bin/node ./a.js`.
    let is_spaced_path = path::looks_like_path(first)
        && rest.contains(path::SEPARATORS)
        && !(path::looks_like_path(next) || next.starts_with(['-', '@']) || path::names_a_file(first))
        && Launch::new(command.part(first), Vec::new(), false).steps.iter().all(|step| step.launcher.is_empty())
        && template::leading(next).is_none();
    if is_split && is_spaced_path {
        out.warning(command, format!("without `args`, {} splits this path at its spaces", client.name))
            .help("Put quotes around the path inside the string, as in \"\\\"C:/Program Files/x.exe\\\"\".");
    } else if !is_split && !is_spaced_path {
        let finding = out
            .error(command, format!("{} takes all of this for the name of one program", client.name))
            .help("Keep the program alone in `command`, and move the other words to the start of `args`.");
        let words = shell::words(command);
        if let (Some((program, moved)), Some(first_arg)) =
            (words.split_first(), launch.args.first().and_then(edits::quoted_span))
            && let (Some(whole), Some(moved)) = (edits::quoted_span(command), items(moved))
        {
            let edits =
                [Edit::new(whole, edits::quote(program.raw())), Edit::new(first_arg.before(), format!("{moved}, "))];
            finding.fix(Safety::Unsafe, edits);
        }
    } else if is_split
        && launch.steps.first().is_some_and(|step| step.args.iter().any(|word| matches!(word.raw(), "&&" | "|" | "||")))
    {
        out.error(command, "this is shell syntax, but no shell is involved")
            .help("Put the line in a script, and run that.");
    } else {
        return;
    }
    out.claim(command);
}

fn items(words: &[Text]) -> Option<String> {
    (!words.is_empty()).then(|| words.iter().map(|word| edits::quote(word.raw())).collect::<Vec<_>>().join(", "))
}
