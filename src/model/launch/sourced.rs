//! The files from which a shell's line takes variables.

use super::shell::{self, Shell};
use super::{Launch, Step};
use crate::syntax::Text;
use crate::values::path::{self, Anchor};

impl Launch {
    /// As in `. ./.env`, `export $(cat .env | xargs)` and `source <(grep -v '^#' .env)`.
    pub fn sourced_files(&self) -> Vec<Text> {
        if self.scripts.is_empty() {
            return Vec::new();
        }
        let takes_variables = |step: &&Step| {
            step.on_host
                && (matches!(step.launcher, "source" | "env") || matches!(step.program.raw(), "eval" | "declare"))
        };
        let mut files = Vec::new();
        for step in self.steps.iter().filter(takes_variables) {
            files.extend(step.target.iter().filter(|file| step.launcher == "source" && holds_variables(file)).cloned());
            files.extend(step.args.iter().filter(|word| is_substitution(word)).flat_map(read_by));
        }
        files
    }
}

/// A profile in the home folder and a virtual environment's `activate` set up the machine, and not the server.
fn holds_variables(file: &Text) -> bool {
    let name = path::file_name(file.raw());
    let is_profile = matches!(path::anchor(file.raw()), Anchor::Home(_)) && !name.contains(".env");
    !is_substitution(file) && !is_profile && !name.starts_with("activate")
}

/// In `export A=$(cat file)`, the file holds only a value.
fn is_substitution(word: &Text) -> bool {
    ["$(", "<(", "`"].iter().any(|opening| word.raw().starts_with(opening))
}

/// The files that a substitution prints.
fn read_by(word: &Text) -> Vec<Text> {
    let mut files = Vec::new();
    for inside in shell::script(word, Shell::Posix).substitutions {
        let script = shell::script(&inside, Shell::Posix);
        files.extend(script.redirections.into_iter().filter(|file| !matches!(file.raw(), "/dev/null" | "1" | "2")));
        for command in &script.commands {
            let patterns = match command.words[0].raw() {
                "cat" => 0,
                "grep" | "egrep" | "sed" | "awk" => 1,
                _ => continue,
            };
            files.extend(command.words[1..].iter().filter(|word| !word.raw().starts_with('-')).skip(patterns).cloned());
        }
    }
    files
}
