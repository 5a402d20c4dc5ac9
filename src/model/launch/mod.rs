//! The one place that understands `npx`, `uvx`, `docker run`, `cmd /c` and the like.

mod flags;
mod launcher;
mod paths;
mod reader;
pub mod shell;
mod sourced;
mod suspects;
mod table;
#[cfg(test)]
mod tests;
mod trust;

use super::{Package, Setting};
use crate::syntax::{Span, Text};
pub use launcher::{Family, Role, Variables};
use launcher::{Launcher, Target};
pub use paths::mount;
use shell::Shell;
pub use trust::can_load_code;

/// A command line, read through its wrappers to what finally runs.
pub struct Launch {
    pub command: Text,
    pub args: Vec<Text>,
    /// Each program in turn: `cmd`, then `npx`, then `tsx`.
    pub steps: Vec<Step>,
    pub packages: Vec<Package>,
    /// Packages that only wrap one of those, as in `npx dotenv-cli -- npx server`. They are suspects too.
    pub wrapper_packages: Vec<Package>,
    /// Packages that may run too: behind an alias, a path or a command, or by another reading of an unknown flag.
    pub suspects: Vec<Package>,
    pub paths: Vec<HostPath>,
    /// The relative paths in a Git alias, which runs at the repository's root.
    pub paths_from_root: Vec<HostPath>,
    /// Variables set on the way, by `env`, a shell or `docker -e`.
    pub assignments: Vec<Setting>,
    /// The parts that a shell reads.
    pub scripts: Vec<(Shell, Span)>,
    /// The parts that mean something in a container or on another machine.
    pub remote_spans: Vec<Span>,
    /// The first reason why something other than one registry package could run.
    pub doubt: Option<Doubt>,
    /// Wrappers are nested too deep to follow, so anything may run.
    pub exceeds_depth: bool,
}

pub struct Step {
    pub program: Text,
    pub args: Vec<Text>,
    /// The launcher's name in the table, such as `docker run`; empty for any other program.
    pub launcher: &'static str,
    pub family: Family,
    description: Option<&'static Launcher>,
    pub flags: Vec<Flag>,
    /// The package, image or script.
    pub target: Option<Text>,
    /// The arguments that are not the launcher's own.
    pub rest: Vec<Text>,
    /// The previous command's output is this one's input.
    pub is_piped: bool,
    pub on_host: bool,
}

pub struct Flag {
    pub name: Text,
    pub value: Option<Text>,
    pub role: Role,
}

pub struct HostPath {
    pub text: Text,
    pub kind: PathKind,
    /// The folder that a launcher changes to first.
    pub base: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    /// A program, script, folder or file that the launch cannot do without.
    Required,
    /// Something that may be created on first use.
    Optional,
    /// Where results, logs or a cache are written, which does no harm in any folder.
    Output,
    /// Perhaps no path at all, like `owner/repo`: it counts only if the project has such a file.
    Possible,
}

#[derive(Clone)]
pub struct Doubt {
    pub at: Text,
    /// Completes "it …".
    pub reason: &'static str,
}

/// The program and its arguments. With `splits_command`, a command that has no `args` is split, as Cursor does.
pub fn words(command: &Text, args: &[Text], splits_command: bool) -> Vec<Text> {
    if splits_command && args.is_empty() {
        shell::words(command)
    } else {
        std::iter::once(command).chain(args).cloned().collect()
    }
}

/// Splits only at a comma that another address follows, since a query may have commas too.
fn listed_addresses(list: &str) -> impl Iterator<Item = &str> {
    let mut rest = list;
    list.split(move |character: char| {
        rest = &rest[character.len_utf8()..];
        character == ',' && rest.split([',', '/']).next().is_some_and(|start| start.ends_with(':'))
    })
}

impl Launch {
    pub fn new(command: Text, args: Vec<Text>, splits_command: bool) -> Self {
        let words = words(&command, &args, splits_command);
        let mut launch = Self::empty(command, args);
        reader::read_command(&mut launch, &words);
        launch
    }

    /// A line that the client hands to a shell.
    pub fn of_script(script: &Text) -> Self {
        let mut launch = Self::empty(script.clone(), Vec::new());
        reader::read_script(&mut launch, script);
        launch
    }

    fn empty(command: Text, args: Vec<Text>) -> Self {
        Self {
            command,
            args,
            steps: Vec::with_capacity(1),
            packages: Vec::new(),
            wrapper_packages: Vec::new(),
            suspects: Vec::new(),
            paths: Vec::new(),
            paths_from_root: Vec::new(),
            assignments: Vec::new(),
            scripts: Vec::new(),
            remote_spans: Vec::new(),
            doubt: None,
            exceeds_depth: false,
        }
    }

    pub fn step(&self, family: Family) -> Option<&Step> {
        self.steps.iter().find(|step| step.family == family)
    }

    /// The packages that are known to run, and not merely suspected to, each with the arguments that it gets.
    pub fn running(&self) -> impl Iterator<Item = (&Package, &[Text])> {
        /// A real launch has one or two. This bounds the work on any input.
        const MOST: usize = 16;
        let asked_for = self.packages.iter().take(MOST).filter_map(|package| {
            let step = self.steps.iter().rfind(|step| step.concerns(package))?;
            let is_its_own = step.program.span().overlaps(package.spec.span());
            Some((package, if is_its_own { &step.args[..] } else { &step.rest[..] }))
        });
        let installed = self.steps.iter().filter(|step| step.family == Family::Unknown || step.runs_a_script());
        asked_for.chain(installed.filter_map(|step| {
            let word = step.target.as_ref().unwrap_or(&step.program).span();
            Some((self.suspects.iter().find(|package| word.contains(package.spec.span()))?, &step.rest[..]))
        }))
    }

    /// The env files that programs on the way load: the word that names each, and its path.
    pub fn env_files(&self) -> impl Iterator<Item = (&Text, &str)> {
        self.steps.iter().flat_map(Step::env_files)
    }

    /// The shells that read the text at `span`.
    pub fn shells_at(&self, span: Span) -> impl Iterator<Item = Shell> {
        self.scripts.iter().filter(move |(_, script)| script.contains(span)).map(|(shell, _)| *shell)
    }

    /// Whether the text at `span` is source code or a shell's line, with a syntax of its own.
    pub fn is_code(&self, span: Span) -> bool {
        let mut code = self.steps.iter().filter_map(|step| step.flags.last()).filter(|flag| flag.role == Role::Code);
        self.shells_at(span).next().is_some()
            || code.any(|flag| flag.value.as_ref().is_some_and(|code| code.span().contains(span)))
    }

    pub fn is_remote_at(&self, span: Span) -> bool {
        self.remote_spans[..self.remote_spans.partition_point(|part| part.start <= span.start)]
            .last()
            .is_some_and(|part| part.contains(span))
    }

    /// Every HTTP address among the arguments: a bridge may connect to any of them.
    pub fn urls(&self) -> impl Iterator<Item = Text> {
        std::iter::once(&self.command).chain(&self.args).flat_map(|word| {
            word.raw().split([' ', '"', '\'', ';', '|', '(', ')']).flat_map(listed_addresses).filter_map(|piece| {
                let scheme_end = piece.find("://")?;
                let start = piece[..scheme_end].trim_end_matches(char::is_alphabetic).len();
                let is_web =
                    ["http", "https", "ws", "wss"].iter().any(|s| piece[start..scheme_end].eq_ignore_ascii_case(s));
                is_web.then(|| word.part(if start > 0 { piece[start..].trim_end_matches('}') } else { piece }))
            })
        })
    }

    /// The address that `mcp-remote` or a similar bridge connects to.
    pub fn bridged_url(&self) -> Option<Text> {
        self.step(Family::McpRemote).or(self.step(Family::Bridge)).and_then(|_| self.urls().next())
    }
}

impl Step {
    pub fn variables(&self) -> Variables {
        self.description.map_or(Variables::Kept, |launcher| launcher.variables)
    }

    /// Whether the package is its program, or is among its arguments.
    pub fn concerns(&self, package: &Package) -> bool {
        std::iter::once(&self.program).chain(&self.args).any(|word| word.span().overlaps(package.spec.span()))
    }

    pub fn has(&self, role: Role) -> bool {
        self.flags.iter().any(|flag| flag.role == role)
    }

    /// The folder that its last option of that kind changes to.
    pub fn directory(&self) -> Option<&Text> {
        self.flags.iter().rfind(|flag| flag.role == Role::Directory)?.value.as_ref()
    }

    /// Whether it runs a file or a package's script, which may do anything.
    pub fn runs_a_script(&self) -> bool {
        let is_script_runner = matches!(self.family, Family::NpmScript | Family::PnpmScript | Family::YarnScript);
        (is_script_runner || self.family.is_interpreter()) && self.target.is_some()
    }

    /// The word that names each env file, and its path. A file that is loaded unasked goes by the program's name.
    pub fn env_files(&self) -> impl Iterator<Item = (&Text, &str)> {
        // Deno's `--env-file` takes a value only after `=`, and so is not in its table.
        let names_one = |flag: &&Flag| flag.role == Role::EnvFile || flag.name == *"--env-file";
        let named = self.flags.iter().filter(names_one).filter_map(|flag| flag.value.as_ref());
        let unasked = match self.variables() {
            Variables::Loaded(file) if !self.has(Role::EnvFile) => Some((&self.program, file)),
            _ => None,
        };
        named.map(|file| (file, file.raw())).chain(unasked)
    }

    /// The flags that the launcher takes for its own, though they follow the command that they were meant for.
    pub fn swallowed_flags(&self) -> impl Iterator<Item = &Flag> {
        let runs_it = self.description.is_some_and(|launcher| launcher.target != Target::Relay);
        let start = self.target.as_ref().filter(|_| runs_it).map_or(u32::MAX, |target| target.span().end);
        self.flags.iter().filter(move |flag| flag.role == Role::Unknown && flag.name.span().start >= start)
    }

    /// For a shell that was not told to run its command: the word that stands where `-c` or `/c` should.
    pub fn in_place_of_switch(&self) -> Option<&Text> {
        // `cmd` finds its switch anywhere on the line.
        let is_switch =
            |word: &Text| ["/c", "/k", "/r"].iter().any(|it| word.raw().to_ascii_lowercase().starts_with(it));
        match self.family {
            Family::Cmd if !self.args.iter().any(is_switch) => self.target.as_ref().or(self.args.first()),
            Family::Sh => self.target.as_ref().filter(|word| reader::stands_for_a_switch(word)),
            _ => None,
        }
    }

    /// Whether a flag of this name exists for the launcher.
    pub fn role_of(&self, flag: &str) -> Role {
        self.description.map_or(Role::Unknown, |launcher| launcher.role(flag))
    }

    pub fn flags_named<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Flag> {
        self.flags.iter().filter(|flag| names.contains(&flag.name.raw()))
    }

    /// Also finds one letter of a cluster such as `-it`.
    pub fn switch(&self, long: &str, letter: char) -> Option<&Flag> {
        self.flags.iter().find(|flag| {
            let name = flag.name.raw();
            let is_off = flag.value.as_ref().is_some_and(|value| *value == *"false");
            !is_off && (name == long || (!name.starts_with("--") && name.contains(letter)))
        })
    }
}
