//! A `command` and `args` that no longer belong together.

use crate::lint::{ServerContext, Sink};
use crate::model::launch::Family;
use crate::values::path::{self, Anchor};

pub fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(launch) = cx.server.launch() else { return };
    let (Some(step), Some(first)) = (launch.steps.first(), launch.args.first()) else { return };
    let command = &launch.command;
    let mut switches = launch.args.iter().take_while(|arg| arg.raw().len() == 2 && arg.raw().starts_with('/'));
    if matches!(step.family, Family::Runner | Family::Node)
        && let Some(switch) = switches.find(|arg| arg.raw().eq_ignore_ascii_case("/c"))
    {
        out.error(switch, format!("`{switch}` is a switch of `cmd`, and here it goes to `{command}`"))
            .help("Let `args` start with what the program itself takes, or make `command` `cmd`.");
    } else if is_split_path(command.raw(), first.raw()) {
        out.error(command, "the program's path is split at a space, between `command` and `args`")
            .see(first, "the rest of it")
            .help("Put the whole path in `command`. Cursor splits it again unless `args` has at least one item.");
    }
}

/// Whether `command` ends inside the name of a macOS application, or of a system's folder that has a space.
fn is_split_path(command: &str, first_argument: &str) -> bool {
    let Anchor::Relative(rest) = path::anchor(first_argument) else { return false };
    let Some((folder, _)) = rest.split_once(path::SEPARATORS) else { return false };
    let is_in_applications = command.rsplit('/').nth(1) == Some("Applications");
    let last_name = path::file_name(command);
    (is_in_applications && folder.ends_with(".app"))
        || (last_name == "Program" && folder.starts_with("Files"))
        || (last_name == "Application" && folder == "Support")
}
