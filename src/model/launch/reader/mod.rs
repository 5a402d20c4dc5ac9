//! Follows a command line from program to program, guided by the table.

mod arguments;
mod glued;
mod operands;
mod options;

use super::launcher::{Family, Launcher, Role, Target};
use super::shell::{self, Shell};
use super::{Doubt, HostPath, Launch, PathKind, Step, flags, suspects, table, trust};
use crate::base::prose::is_one_of;
use crate::model::{Package, Setting};
use crate::syntax::{Span, Text};
use crate::values::path::{self, SEPARATORS};
use crate::values::template;

const MAX_DEPTH: usize = 16;
/// Programs and scripts in one launch. It bounds the work on any input.
const MAX_PARTS: usize = 200;

pub fn read_command(launch: &mut Launch, words: &[Text]) {
    Reader::new(launch).command(words, false);
    glued::suspect(launch, words);
    launch.remote_spans.sort_unstable();
    launch.remote_spans.dedup_by(|inner, outer| outer.contains(*inner));
}

pub fn read_script(launch: &mut Launch, script: &Text) {
    Reader::new(launch).script(script, Shell::Posix);
}

/// The folder that a relative path starts from.
#[derive(Clone, Copy)]
enum Origin {
    Client,
    RepositoryRoot,
    Unknown,
}

struct Reader<'l> {
    launch: &'l mut Launch,
    directory: Option<Text>,
    on_host: bool,
    origin: Origin,
    /// The last package only wraps a command, as `dotenv-cli` does.
    is_in_wrapper_package: bool,
    depth: usize,
    parts: usize,
}

impl<'l> Reader<'l> {
    fn new(launch: &'l mut Launch) -> Self {
        Self {
            launch,
            directory: None,
            on_host: true,
            origin: Origin::Client,
            is_in_wrapper_package: false,
            depth: 0,
            parts: 0,
        }
    }

    fn doubt(&mut self, at: &Text, reason: &'static str) {
        self.launch.doubt.get_or_insert_with(|| Doubt { at: at.clone(), reason });
    }

    fn path(&mut self, text: &Text, kind: PathKind) {
        let is_relative = matches!(path::anchor(text.raw()), path::Anchor::Relative(_));
        let paths = match self.origin {
            Origin::RepositoryRoot if is_relative => &mut self.launch.paths_from_root,
            Origin::Unknown if is_relative => return,
            _ => &mut self.launch.paths,
        };
        if self.on_host && !text.is_empty() {
            paths.push(HostPath { text: text.clone(), kind, base: self.directory.clone() });
        }
    }

    fn deeper(&mut self, at: &Text, read: impl FnOnce(&mut Self)) {
        self.parts += 1;
        if self.depth == MAX_DEPTH || self.parts > MAX_PARTS {
            self.launch.exceeds_depth = true;
            return self.doubt(at, "has too many wrappers or commands to follow");
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    fn script(&mut self, text: &Text, shell: Shell) {
        self.launch.scripts.push((shell, text.span()));
        let script = shell::script(text, shell);
        let has_percent_variable = shell == Shell::Cmd && text.raw().matches('%').count() > 1;
        if has_percent_variable || template::variables(text.raw()).any(|variable| !variable.form.is_location()) {
            self.doubt(text, "hands a variable to a shell");
        }
        if let Some(file) =
            script.redirections.iter().find(|to| !is_one_of(to.raw(), &["/dev/null", "nul", "$null", "1", "2"]))
        {
            self.doubt(file, "has the shell read or write a file");
        }
        for inner in &script.substitutions {
            self.doubt(inner, "runs a second shell command");
            self.deeper(inner, |reader| reader.script(inner, shell));
        }
        for (index, command) in script.commands.iter().enumerate().take(MAX_PARTS + 1) {
            if index > 0 {
                self.doubt(&command.words[0], "runs a second shell command");
            }
            self.command(without_keywords(&command.words), command.is_piped);
        }
    }

    fn command(&mut self, words: &[Text], is_piped: bool) {
        let assignments = words.iter().map_while(assignment);
        let count = self.launch.assignments.len();
        self.launch.assignments.extend(assignments);
        let Some((program, args)) = words[self.launch.assignments.len() - count..].split_first() else { return };
        if program.raw().contains("://") {
            return self.arguments(words);
        }
        if program.raw().contains(SEPARATORS) {
            self.path(program, PathKind::Required);
        }
        let launcher = find(program);
        if launcher.is_none() {
            self.doubt(program, "runs a program that is not a package launcher");
            self.launch.suspects.extend(suspects::in_word(program));
            if template::variables(path::file_name(program.raw())).next().is_some() {
                self.launch.suspects.extend(suspects::among(args));
            } else {
                self.launch.suspects.extend(suspects::behind_command(program));
            }
        } else if !trust::is_installed(program.raw()) {
            self.doubt(program, "uses a launcher that is not the system's own");
        }
        self.run(launcher, program, args, is_piped);
    }

    fn run(&mut self, launcher: Option<&'static Launcher>, program: &Text, args: &[Text], is_piped: bool) {
        let mut step = Step {
            program: program.clone(),
            args: args.to_vec(),
            launcher: "",
            family: Family::Unknown,
            description: None,
            flags: Vec::new(),
            target: None,
            rest: Vec::new(),
            is_piped,
            on_host: self.on_host,
        };
        let index = self.launch.steps.len();
        self.deeper(program, |reader| match launcher {
            Some(launcher) => reader.launcher(launcher, args, &mut step),
            None => {
                reader.unknown_program(args);
                step.rest = args.to_vec();
            }
        });
        self.launch.steps.insert(index, step);
    }

    fn launcher(&mut self, outer: &'static Launcher, args: &[Text], step: &mut Step) {
        let flags::Split { launcher, mut operands, unsure } = flags::split(outer, args, &mut step.flags);
        if let Some(value) = unsure {
            self.suspect_other_reading(outer, &step.program, &[&args[..value - 1], &args[value + 1..]].concat());
        }
        (step.launcher, step.family, step.description) = (launcher.name, launcher.family, Some(launcher));
        for flag in &step.flags {
            self.flag(launcher, flag);
        }
        let has = |role| step.flags.iter().any(|flag| flag.role == role);
        if has(Role::Unknown) && launcher.takes_a_package() {
            // An unknown flag may name a package, or take any number of values.
            let unknown = step.flags.iter().filter(|flag| flag.role == Role::Unknown);
            for word in unknown.filter_map(|flag| flag.value.as_ref()).chain(&operands) {
                let package = Package::parse(launcher.registry, word);
                self.launch.suspects.push(package.aliased().unwrap_or(package));
            }
        }
        if launcher.is_package_manager {
            self.launch.suspects.extend(suspects::installed_by(launcher.registry, &operands));
        }
        if let Some(program) = step.flags_named(&["--entrypoint"]).last().and_then(|flag| flag.value.as_ref())
            && let Some((inner, (_image, args))) = find(program).zip(operands.split_first())
        {
            self.suspect_other_reading(inner, program, args);
        }
        let last = step.flags.last().map(|flag| (flag.role, flag.value.as_ref()));
        match (last, operands.split_first()) {
            (Some((Role::RestIsScript, _)), _) => {
                shell::join(&operands).inspect(|line| self.script(line, launcher.shell));
            }
            (Some((Role::Module, Some(module))), _) => self.module(module, &operands),
            (Some((Role::File | Role::Code, _)), _) => self.arguments(&operands),
            (_, Some((module, rest))) if has(Role::InlineSwitch) && launcher.target == Target::FileOrCommand => {
                self.module(module, rest);
            }
            (_, Some((script, _))) if has(Role::InlineSwitch) => self.script(script, launcher.shell),
            (_, Some(_)) => {
                self.target(launcher, &operands, &step.flags);
                step.target = Some(operands.remove(0));
            }
            (_, None) => {}
        }
        step.rest = operands;
    }

    /// Whatever would run if the launcher were given `args` instead is a suspect.
    fn suspect_other_reading(&mut self, launcher: &'static Launcher, program: &Text, args: &[Text]) {
        let mut other = Launch::empty(program.clone(), Vec::new());
        let mut reader = Reader { depth: self.depth, parts: self.parts, ..Reader::new(&mut other) };
        reader.run(Some(launcher), program, args, false);
        self.parts = reader.parts;
        self.launch.exceeds_depth |= other.exceeds_depth;
        self.launch.suspects.extend(other.packages.into_iter().chain(other.suspects));
    }

    fn change_directory(&mut self, directory: &Text) {
        self.path(directory, PathKind::Required);
        self.directory = Some(directory.clone());
    }

    fn mark_remote(&mut self, words: &[Text], is_command: bool) {
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return };
        self.launch.remote_spans.push(Span { start: first.span().start, end: last.span().end });
        let was_on_host = std::mem::replace(&mut self.on_host, false);
        match words {
            [line] if is_command && line.raw().contains(' ') => self.script(line, Shell::Posix),
            _ if is_command => self.command(words, false),
            _ => self.unknown_program(words),
        }
        self.on_host = was_on_host;
    }
}

fn find(program: &Text) -> Option<&'static Launcher> {
    let name = path::program_name(program.raw());
    table::find(name).or_else(|| table::find(&name.to_ascii_lowercase()))
}

/// Whether a shell's first operand is a misspelt `-c`, or a command that needs `-c` before it.
pub fn stands_for_a_switch(word: &Text) -> bool {
    let program = word.raw().split(' ').next().unwrap_or_default();
    shell::is_misspelt_switch(word.raw())
        || table::find(program).is_some_and(|it| it.installs() || it.family.is_interpreter())
}

fn assignment(word: &Text) -> Option<Setting> {
    let (name, value) = word.split_once('=')?;
    let name = name.part(name.raw().strip_prefix("$env:").unwrap_or(name.raw()));
    (!name.raw().contains(['/', '\\', ' ']) && !name.raw().starts_with('-')).then_some(Setting { name, value })
}

fn without_keywords(words: &[Text]) -> &[Text] {
    let is_keyword = |word: &Text| matches!(word.raw(), "if" | "then" | "else" | "elif" | "do" | "while" | "{" | "!");
    &words[words.iter().take_while(|word| is_keyword(word)).count()..]
}
