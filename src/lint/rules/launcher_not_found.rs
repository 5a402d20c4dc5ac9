use crate::lint::machine::{MachineContext, Step};
use crate::lint::{Rule, Sink};
use crate::model::machine::{Elsewhere, Launcher, Lookup};

pub const RULE: Rule = rule!("launcher-not-found").on_machine(Step::Launcher, check);

/// The launchers that are installed under another name.
const COMES_WITH: [(&str, &str); 6] =
    [("npx", "Node.js"), ("npm", "Node.js"), ("node", "Node.js"), ("uvx", "uv"), ("bunx", "Bun"), ("dnx", ".NET")];

const PATH_SETTING: &str = if cfg!(windows) { "your account's variables" } else { "your shell's profile" };

fn check(cx: &MachineContext, out: &mut Sink) {
    let Some(Launcher { word, interpreter, lookup }) = &cx.evidence.launcher else { return };
    let program = interpreter.clone().unwrap_or_else(|| word.to_string());
    let subject = match interpreter {
        Some(interpreter) => format!("`{word}` needs `{interpreter}`, which"),
        None => format!("`{word}`"),
    };
    let client = cx.client.name;
    match lookup {
        Lookup::Found { path, needs_shell: true } if cx.evidence.history.success().is_none() => {
            out.note(
                word,
                format!("`{word}` is {path} in this terminal, and an app started from the desktop may not find it"),
            )
            .help(format!("If the log says ENOENT, quit {client} and start it from this terminal."));
        }
        Lookup::Found { .. } => {}
        Lookup::NotExecutable { path } => {
            out.error(word, format!("{subject} is not executable")).help(format!("Run `chmod +x` on {path}."));
        }
        Lookup::Missing { is_path, has_own_path, elsewhere } => {
            let fault = match (is_path, has_own_path) {
                (true, _) => "does not exist",
                (false, true) => "is not on the PATH that the entry's `env` sets",
                (false, false) => "is not on PATH",
            };
            let Some(Elsewhere { folder, installer, is_on_path }) = elsewhere else {
                let help = if *is_path {
                    "Correct the path, or build or install what belongs there."
                } else {
                    &install(&program)
                };
                out.error(word, format!("{subject} {fault}")).help(help);
                return;
            };
            let file = program.rsplit(['/', '\\']).next().unwrap_or_default();
            let help = match (is_path, interpreter) {
                (true, Some(_)) => "Install it again, or correct the `#!` line at its start.".to_owned(),
                (true, None) if *is_on_path => format!("Write `{file}` alone in `command`: PATH has it."),
                (true, None) => format!("Write `{file}` alone in `command`, and add {folder} to PATH."),
                _ if *has_own_path => format!("Add {folder} to that PATH in full, or take PATH out of `env`."),
                // A full path in `command` would not do: `npx` then looks for `node` on PATH.
                _ => format!(
                    "Add {folder} to PATH in {PATH_SETTING}, then quit {client} and start it from a new terminal."
                ),
            };
            let place = match installer {
                Some(installer) => format!("{installer} has one in {folder}"),
                None => format!("there is one in {folder}"),
            };
            out.error(word, format!("{subject} {fault}, but {place}")).help(help);
        }
    }
}

fn install(program: &str) -> String {
    match COMES_WITH.iter().find(|(launcher, _)| *launcher == program) {
        Some((_, product)) => format!("Install {product}, which provides it, and start the client again."),
        None => "Install it, or correct the name. No shell is involved, so an alias does not count.".to_owned(),
    }
}
