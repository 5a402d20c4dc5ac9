//! Follows a command line from program to program, guided by the table.

use super::launcher::{Family, Launcher, Role, Target};
use super::shell::{self, Shell};
use super::{Doubt, Flag, HostPath, Launch, PathKind, Step, flags, paths, suspects, table, trust};
use crate::base::prose::is_one_of;
use crate::model::{Ecosystem, Package, Setting};
use crate::syntax::{Span, Text};
use crate::values::path::{self, SEPARATORS};
use crate::values::template;

const MAX_DEPTH: usize = 16;
/// Programs and scripts in one launch. It bounds the work on any input.
const MAX_PARTS: usize = 200;

pub fn read_command(launch: &mut Launch, words: &[Text]) {
    Reader::new(launch).command(words, false);
    launch.remote_spans.sort_unstable();
    launch.remote_spans.dedup_by(|inner, outer| outer.contains(*inner));
}

pub fn read_script(launch: &mut Launch, script: &Text) {
    Reader::new(launch).script(script, Shell::Posix);
}

struct Reader<'l> {
    launch: &'l mut Launch,
    directory: Option<Text>,
    on_host: bool,
    depth: usize,
    parts: usize,
}

impl<'l> Reader<'l> {
    fn new(launch: &'l mut Launch) -> Self {
        Self { launch, directory: None, on_host: true, depth: 0, parts: 0 }
    }

    fn doubt(&mut self, at: &Text, reason: &'static str) {
        self.launch.doubt.get_or_insert_with(|| Doubt { at: at.clone(), reason });
    }

    fn path(&mut self, text: &Text, kind: PathKind) {
        if self.on_host && !text.is_empty() {
            self.launch.paths.push(HostPath { text: text.clone(), kind, base: self.directory.clone() });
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
        (step.launcher, step.family) = (launcher.name, launcher.family);
        for flag in &step.flags {
            self.flag(launcher, flag);
        }
        let has = |role| step.flags.iter().any(|flag| flag.role == role);
        if has(Role::Unknown)
            && let Target::Package(ecosystem) = package_target(launcher.target)
        {
            // An unknown flag may name a package, or take any number of values.
            let unknown = step.flags.iter().filter(|flag| flag.role == Role::Unknown);
            for word in unknown.filter_map(|flag| flag.value.as_ref()).chain(&operands) {
                let package = Package::parse(ecosystem, word);
                self.launch.suspects.push(package.aliased().unwrap_or(package));
            }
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
                self.target(launcher, &operands, has(Role::Package));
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

    fn flag(&mut self, launcher: &Launcher, flag: &Flag) {
        let Some(value) = &flag.value else {
            if flag.role == Role::Unknown && launcher.target != Target::Relay {
                self.doubt(&flag.name, "passes the launcher a flag that mcpolicy does not know");
            }
            return;
        };
        let ecosystem = match launcher.target {
            Target::Package(ecosystem) => ecosystem,
            _ if launcher.name.starts_with("uv") => Ecosystem::Pypi,
            _ => Ecosystem::Npm,
        };
        match flag.role {
            Role::Package => self.package(ecosystem, value),
            Role::ExtraPackage => {
                self.doubt(value, "installs a second package");
                requirements(value.raw()).for_each(|spec| self.package(ecosystem, &value.part(spec)));
            }
            Role::Directory => {
                self.doubt(&flag.name, "runs in a folder whose files can replace the package");
                self.change_directory(value);
            }
            Role::Input | Role::File => {
                self.doubt(&flag.name, "reads a file that can change what runs");
                self.path(value, PathKind::Required);
            }
            Role::Redirect | Role::Unknown if launcher.target != Target::Relay => {
                self.doubt(&flag.name, "has a flag that can change where the code comes from");
                self.argument(value, Some(&flag.name));
            }
            Role::Code => self.doubt(&flag.name, "runs code given on the command line"),
            Role::Script => {
                self.doubt(&flag.name, "runs a second shell command");
                self.script(value, Shell::Posix);
            }
            Role::Env => {
                let (name, value) = value.split_once('=').unwrap_or_else(|| (value.clone(), value.slice(..0)));
                self.launch.remote_spans.push(value.span());
                self.launch.assignments.push(Setting { name, value });
            }
            Role::Mount => {
                let (source, destination) = paths::mount(value);
                source.iter().for_each(|source| self.path(source, PathKind::Optional));
                self.launch.remote_spans.extend(destination.iter().map(Text::span));
                if destination.is_some_and(|destination| trust::may_hold_code(destination.raw())) {
                    self.doubt(value, "mounts files where the image may keep its code");
                }
            }
            Role::Value if matches!(launcher.target, Target::Image | Target::RemoteCommand(_)) => {
                self.launch.remote_spans.push(value.span());
            }
            Role::Value if flag.name == *"--python" || flag.name == *"-p" => {
                if !trust::is_installed(value.raw()) {
                    self.doubt(value, "uses an interpreter that is not the system's own");
                }
                self.argument(value, None);
            }
            _ => {}
        }
    }

    fn target(&mut self, launcher: &Launcher, operands: &[Text], has_package_flag: bool) {
        let (first, rest) = (&operands[0], &operands[1..]);
        let is_file =
            |text: &str| path::names_a_file(text.split(':').next().unwrap_or(text)) || path::looks_like_path(text);
        if let Some(spec) = first.raw().strip_prefix("npm:").filter(|_| launcher.name.starts_with("deno")) {
            let spec = first.part(suspects::without_inner_path(spec));
            return self.run_package(Ecosystem::Npm, &spec, rest);
        }
        match launcher.target {
            Target::Package(ecosystem) if has_package_flag => {
                let command = Package::parse(ecosystem, first);
                if !self.launch.packages.iter().any(|package| package.command_name() == command.name) {
                    self.doubt(first, "runs a command that is not named after the package");
                    self.launch.suspects.push(Package::of_command(ecosystem, first));
                }
                self.run_tool(first, rest);
            }
            Target::Package(ecosystem) => self.run_package(ecosystem, first, rest),
            Target::Image => {
                self.package(Ecosystem::Oci, first);
                let is_command = rest.first().is_some_and(|word| word.raw().starts_with('/') || find(word).is_some());
                self.mark_remote(rest, is_command);
            }
            Target::RemoteCommand(skipped) => {
                if launcher.family != Family::Wsl {
                    self.doubt(first, "runs something in a container or on another machine");
                }
                self.mark_remote(&operands[skipped..], true);
            }
            Target::File | Target::FileOrCommand if launcher.target == Target::File || is_file(first.raw()) => {
                self.doubt(first, "runs a script");
                self.launch.suspects.extend(suspects::in_word(first));
                // FastMCP writes `server.py:object`; Deno's `jsr:` names are no paths.
                match first.raw().split_once(".py:") {
                    Some((stem, _)) => self.path(&first.slice(..stem.len() + 3), PathKind::Required),
                    None if first.raw().starts_with("jsr:") || *first == *"-" => {}
                    None => self.path(first, PathKind::Required),
                }
                match table::find_script(path::file_name(first.raw())) {
                    Some(launcher) => self.run(Some(launcher), first, rest, false),
                    None => self.unknown_program(rest),
                }
            }
            Target::FileOrCommand if launcher.shell == Shell::Power => {
                shell::join(operands).inspect(|line| self.script(line, Shell::Power));
            }
            Target::File | Target::FileOrCommand | Target::Command => {
                if !matches!(launcher.name, "env" | "exec" | "mcp-proxy") {
                    self.doubt(first, "runs a command through a wrapper that can change it");
                }
                self.command(operands, false);
            }
            Target::Directory => self.change_directory(operands.last().unwrap_or(first)),
            Target::Arguments => {
                self.doubt(first, "runs something other than a package");
                self.unknown_program(operands);
            }
            Target::Relay => self.arguments(operands),
            Target::Expression => self.doubt(first, "runs something other than a package"),
        }
    }

    fn run_package(&mut self, ecosystem: Ecosystem, spec: &Text, args: &[Text]) {
        self.package(ecosystem, spec);
        let name = self.launch.packages.last().map(|package| package.written_name.clone());
        self.run_tool(name.as_ref().unwrap_or(spec), args);
    }

    /// A package's command, which may be a launcher itself, as `tsx` is.
    fn run_tool(&mut self, name: &Text, args: &[Text]) {
        match find(name).filter(|_| !name.raw().contains('/')) {
            Some(launcher) => self.run(Some(launcher), name, args, false),
            None => self.unknown_program(args),
        }
    }

    fn module(&mut self, module: &Text, args: &[Text]) {
        self.doubt(module, "runs a Python module, which any installed package may supply");
        let top_level = module.split_once('.').map_or_else(|| module.clone(), |(top, _)| top);
        self.launch.suspects.push(Package::parse(Ecosystem::Pypi, &top_level));
        self.run_tool(module, args);
    }

    fn package(&mut self, ecosystem: Ecosystem, spec: &Text) {
        let package = Package::parse(ecosystem, spec);
        if package.is_foreign {
            self.doubt(spec, "installs from an alias, a git repository, a URL or a folder");
            self.launch.suspects.extend(package.aliased());
            self.argument(spec, None);
        } else if template::variables(spec.raw()).next().is_some() {
            self.doubt(spec, "lets a variable choose the package");
        } else if !package.has_plain_name() {
            self.doubt(spec, "asks for something that is not a package's name");
        } else if !self.launch.packages.is_empty() {
            self.doubt(spec, "installs a second package");
        }
        self.launch.packages.push(package);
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

    /// Any program may be a wrapper, as in `op run -- npx ...`, so a launcher among its arguments is followed.
    fn unknown_program(&mut self, args: &[Text]) {
        let installs = |word: &str| table::find(path::program_name(word)).is_some_and(Launcher::installs);
        // In `--manager npm --verbose`, it is probably just a word.
        let is_mere_word = |index: usize| {
            let next = args.get(index + 1).map(Text::raw);
            next.is_none_or(|next| next.starts_with("--") && !args[index].raw().ends_with('x'))
        };
        let is_launcher = |index: usize| {
            let follows_dashes = index > 0 && args[index - 1] == *"--" && find(&args[index]).is_some();
            follows_dashes || (installs(args[index].raw()) && !is_mere_word(index))
        };
        let (own, wrapped) = args.split_at((0..args.len()).find(|&index| is_launcher(index)).unwrap_or(args.len()));
        self.arguments(own);
        if let Some(mention) = own.iter().position(|word| installs(word.raw())) {
            self.launch.suspects.extend(suspects::among(&own[mention + 1..]));
        }
        // A substitution has been read as a script already.
        let is_line = |arg: &&Text| arg.raw().contains(' ') && !arg.raw().starts_with(['$', '`']);
        for line in own.iter().filter(is_line).filter(|line| line.raw().split([' ', '=']).any(installs)) {
            self.doubt(line, "passes on a second command");
            let line =
                line.split_once('=').filter(|(flag, _)| flag.raw().starts_with('-')).map_or(line.clone(), |p| p.1);
            self.deeper(&line, |reader| reader.script(&line, Shell::Posix));
        }
        if let Some(launcher) = wrapped.first() {
            self.doubt(launcher, "passes on a second command");
            self.command(wrapped, false);
        }
    }

    fn arguments(&mut self, args: &[Text]) {
        let mut flag = None;
        for arg in args {
            let is_flag = arg.raw().starts_with('-');
            match arg.split_once('=') {
                Some((name, value)) if is_flag => self.argument(&value, Some(&name)),
                _ if is_flag => {}
                _ => self.argument(arg, flag),
            }
            flag = (is_flag && !arg.raw().contains('=')).then_some(arg);
        }
    }

    fn argument(&mut self, value: &Text, flag: Option<&Text>) {
        self.launch.suspects.extend(suspects::in_word(value));
        if let Some(kind) = paths::argument_kind(value.raw(), flag.map(Text::raw)) {
            self.path(value, kind);
        }
    }
}

fn find(program: &Text) -> Option<&'static Launcher> {
    let name = path::program_name(program.raw());
    table::find(name).or_else(|| table::find(&name.to_ascii_lowercase()))
}

/// The parts of `a[x,y]>=1,<2,b`: a comma in brackets or before an operator separates nothing.
fn requirements(list: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut in_brackets) = (list, false);
    list.split(move |character: char| {
        rest = &rest[character.len_utf8()..];
        in_brackets = (in_brackets || character == '[') && character != ']';
        character == ',' && !in_brackets && !rest.trim_start().starts_with(['<', '>', '=', '!', '~'])
    })
    .map(str::trim)
}

fn package_target(target: Target) -> Target {
    if target == Target::Image { Target::Package(Ecosystem::Oci) } else { target }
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
