//! What a launcher's own flags mean for the launch.

use super::Reader;
use crate::model::launch::launcher::{Family, Launcher, Role, Target, Variables};
use crate::model::launch::shell::Shell;
use crate::model::launch::{Flag, PathKind, paths, suspects, trust};
use crate::model::{Ecosystem, Package, Setting};
use crate::syntax::Text;
use crate::values::path::{self, Anchor};

impl Reader<'_> {
    pub(super) fn flag(&mut self, launcher: &Launcher, flag: &Flag) {
        let Some(value) = &flag.value else {
            if flag.role == Role::Unknown && launcher.target != Target::Relay {
                self.doubt(&flag.name, "passes the launcher a flag that mcpolicy does not know");
            }
            return;
        };
        let ecosystem = launcher.registry;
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
            Role::EnvFile => {
                // The policy reads the file, if it can tell which one that is.
                if value.raw().contains(' ') || path::anchor(value.raw()) == Anchor::Unknown {
                    self.doubt(value, "has an env file that cannot be located");
                }
                // uv takes a list, and dotenv and its kin carry on without the file.
                let is_required = !value.raw().contains(' ') && !matches!(launcher.variables, Variables::Loaded(_));
                let kind = if is_required && !flag.name.raw().ends_with("-if-exists") {
                    PathKind::Required
                } else {
                    PathKind::Optional
                };
                self.path(value, kind);
            }
            Role::Input | Role::File => {
                self.doubt(&flag.name, "reads a file that can change what runs");
                self.path(value, PathKind::Required);
            }
            Role::Redirect | Role::Unknown if launcher.target != Target::Relay => {
                self.doubt(&flag.name, "has a flag that can change where the code comes from");
                self.argument(value, Some(&flag.name));
                if launcher.family == Family::Node && flag.role == Role::Redirect && !path::looks_like_path(value.raw())
                {
                    let module = value.part(suspects::without_inner_path(value.raw()));
                    self.launch.suspects.push(Package::parse(Ecosystem::Npm, &module));
                }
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
