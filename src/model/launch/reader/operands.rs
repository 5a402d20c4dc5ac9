//! What a launcher runs: a package, an image, a script or another command.

use super::{Origin, Reader, find, stands_for_a_switch};
use crate::model::launch::launcher::{Family, Launcher, Role, Target};
use crate::model::launch::shell::{self, Shell};
use crate::model::launch::{Flag, PathKind, suspects, table};
use crate::model::{Ecosystem, Package};
use crate::syntax::Text;
use crate::values::{path, template};

impl Reader<'_> {
    pub(super) fn target(&mut self, launcher: &Launcher, operands: &[Text], flags: &[Flag]) {
        let (first, rest) = (&operands[0], &operands[1..]);
        let is_file =
            |text: &str| path::names_a_file(text.split(':').next().unwrap_or(text)) || path::looks_like_path(text);
        if let Some(spec) = first.raw().strip_prefix("npm:").filter(|_| launcher.name.starts_with("deno")) {
            let spec = first.part(suspects::without_inner_path(spec));
            return self.run_package(Ecosystem::Npm, &spec, rest);
        }
        match launcher.target {
            Target::Package(Ecosystem::Pypi) if path::has_extension(first.raw(), &["py"]) => self.file(first, rest),
            Target::Package(ecosystem) if flags.iter().any(|flag| flag.role == Role::Package) => {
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
                if !launcher.is_transparent {
                    self.doubt(first, "runs something in a container or on another machine");
                }
                self.mark_remote(&operands[skipped..], true);
            }
            Target::File if launcher.family == Family::Sh && stands_for_a_switch(first) => {
                self.doubt(first, "runs a script");
                self.unknown_program(operands);
            }
            Target::File => self.file(first, rest),
            Target::FileOrCommand if is_file(first.raw()) => self.file(first, rest),
            Target::FileOrCommand if launcher.shell == Shell::Power => {
                shell::join(operands).inspect(|line| self.script(line, Shell::Power));
            }
            Target::FileOrCommand => self.wrapped(launcher, operands, 0),
            Target::Command(skipped) => self.wrapped(launcher, operands, skipped),
            Target::Directory => self.change_directory(operands.last().unwrap_or(first)),
            Target::Arguments => {
                self.doubt(first, "runs something other than a package");
                self.unknown_program(operands);
            }
            Target::GitCommand => self.git_command(first, rest, flags),
            Target::Relay => self.arguments(operands),
            Target::Expression => self.doubt(first, "runs something other than a package"),
        }
    }

    fn run_package(&mut self, ecosystem: Ecosystem, spec: &Text, args: &[Text]) {
        self.package(ecosystem, spec);
        let name = self.launch.packages.last().map(|package| package.written_name.clone());
        let name = name.as_ref().unwrap_or(spec);
        let tool = find(name).filter(|_| !name.raw().contains('/'));
        self.is_in_wrapper_package = tool.is_some_and(|tool| tool.is_transparent && tool.family != Family::Bridge);
        self.run_tool(name, args);
    }

    fn wrapped(&mut self, launcher: &Launcher, operands: &[Text], skipped: usize) {
        if !launcher.is_transparent {
            self.doubt(&operands[0], "runs a command through a wrapper that can change it");
        }
        self.command(&operands[skipped..], false);
    }

    /// `git -c 'alias.x=!LINE' x` runs the line at the repository's root, with any further arguments after it.
    fn git_command(&mut self, name: &Text, args: &[Text], flags: &[Flag]) {
        self.doubt(name, "runs something other than a package");
        let line = flags.iter().rev().find_map(|flag| {
            let (key, value) = flag.value.as_ref()?.split_once('=')?;
            let is_its_alias = key.raw().eq_ignore_ascii_case(&format!("alias.{}", name.raw()));
            Some(value.part(value.raw().strip_prefix('!')?)).filter(|_| is_its_alias)
        });
        if let Some(line) = line {
            let is_elsewhere = self.directory.is_some() || flags.iter().any(|flag| flag.name != *"-c");
            self.origin = if is_elsewhere { Origin::Unknown } else { Origin::RepositoryRoot };
            self.script(&line, Shell::Posix);
            self.launch.suspects.extend(suspects::among(args));
        }
        self.unknown_program(args);
    }

    fn file(&mut self, file: &Text, args: &[Text]) {
        self.doubt(file, "runs a script");
        self.launch.suspects.extend(suspects::in_word(file));
        // FastMCP writes `server.py:object`; Deno's `jsr:` names are no paths.
        match file.raw().split_once(".py:") {
            Some((stem, _)) => self.path(&file.slice(..stem.len() + ".py".len()), PathKind::Required),
            None if file.raw().starts_with("jsr:") || *file == *"-" => {}
            None => self.path(file, PathKind::Required),
        }
        match table::find_script(path::file_name(file.raw())) {
            Some(launcher) => self.run(Some(launcher), file, args, false),
            None => self.unknown_program(args),
        }
    }

    /// A package's command, which may be a launcher itself, as `tsx` is.
    fn run_tool(&mut self, name: &Text, args: &[Text]) {
        match find(name).filter(|_| !name.raw().contains('/')) {
            Some(launcher) => self.run(Some(launcher), name, args, false),
            None => self.unknown_program(args),
        }
    }

    pub(super) fn module(&mut self, module: &Text, args: &[Text]) {
        self.doubt(module, "runs a Python module, which any installed package may supply");
        let top_level = module.split_once('.').map_or_else(|| module.clone(), |(top, _)| top);
        self.launch.suspects.push(Package::parse(Ecosystem::Pypi, &top_level));
        self.run_tool(module, args);
    }

    pub(super) fn package(&mut self, ecosystem: Ecosystem, spec: &Text) {
        if std::mem::take(&mut self.is_in_wrapper_package)
            && let Some(wrapper) = self.launch.packages.pop()
        {
            self.launch.suspects.push(wrapper.clone());
            self.launch.wrapper_packages.push(wrapper);
        }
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
}
