//! The terms in which the table describes a launcher.

use super::shell::Shell;
use crate::model::Ecosystem;

/// What a flag does. All but the switches take a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Switch,
    /// A switch after which the first operand is a module or a shell's script, not a file.
    InlineSwitch,
    Value,
    /// A file or folder that must exist.
    Input,
    /// A file of variables for what it starts.
    EnvFile,
    /// The folder to run in.
    Directory,
    /// The package to install; the first operand is then a command in it.
    Package,
    ExtraPackage,
    /// Changes where packages come from, or loads other code.
    Redirect,
    /// Ends the launcher's flags with the file to run.
    File,
    /// Ends them with the module to run.
    Module,
    /// Ends them with source code.
    Code,
    /// A line for a shell.
    Script,
    /// Everything that follows is a line for a shell.
    RestIsScript,
    Env,
    Mount,
    Unknown,
}

impl Role {
    pub fn runs_its_value(self) -> bool {
        matches!(self, Self::File | Self::Module | Self::Code | Self::Script | Self::RestIsScript | Self::InlineSwitch)
    }

    pub fn takes_value(self) -> bool {
        !matches!(self, Self::Switch | Self::InlineSwitch | Self::RestIsScript | Self::Unknown)
    }
}

/// What the first operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Package(Ecosystem),
    Image,
    File,
    /// A file if it looks like one, or else a command.
    FileOrCommand,
    /// A command, after this many other operands.
    Command(usize),
    /// A command that runs in a container or on another machine, after this many other operands.
    RemoteCommand(usize),
    /// A shell's `cd`.
    Directory,
    /// A command of git's, which may be an alias for a shell's line.
    GitCommand,
    /// Operands are plain arguments.
    Arguments,
    /// A program in a small language, in which `.` and `/` name no files.
    Expression,
    /// As `Arguments`, for a program that only relays to a URL.
    Relay,
}

/// What the rules tell launchers apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A program that is not in the table.
    Unknown,
    /// In the table, with no rule of its own.
    Plain,
    /// `npx`, `uvx` and `bunx`, which do nothing without a package.
    Runner,
    NpmScript,
    PnpmScript,
    /// Also runs a dependency's command.
    YarnScript,
    DockerRun,
    DockerExec,
    Compose,
    Node,
    Deno,
    Bun,
    /// Any other that runs a program from its input.
    Interpreter,
    /// `mcp dev`.
    Inspector,
    Env,
    Sh,
    Cmd,
    PowerShell,
    Wsl,
    /// `op run`, which puts secrets in place of `op://` references.
    OnePassword,
    McpRemote,
    /// Any other that relays to a URL.
    Bridge,
}

impl Family {
    pub fn is_container(self) -> bool {
        matches!(self, Self::DockerRun | Self::DockerExec | Self::Compose)
    }

    pub fn is_interpreter(self) -> bool {
        matches!(self, Self::Sh | Self::PowerShell | Self::Node | Self::Deno | Self::Bun | Self::Interpreter)
    }
}

/// What a launcher does to the variables of the program that it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variables {
    Kept,
    /// It adds some from a vault, a profile or a script, which cannot be seen from here.
    Added,
    /// It adds those in this file, unless a flag names another.
    Loaded(&'static str),
    /// It passes on only those that it is told to.
    Dropped,
}

pub type Flags = &'static [(Role, &'static [&'static str])];

pub struct Launcher {
    pub name: &'static str,
    pub family: Family,
    pub target: Target,
    /// Searched in order, so a launcher's own flags come before shared ones.
    pub flags: &'static [Flags],
    pub subcommands: &'static [(&'static str, &'static Launcher)],
    pub shell: Shell,
    /// The launcher reads its own flags after the operand too, up to `--`.
    pub reads_flags_anywhere: bool,
    pub variables: Variables,
    /// It runs its command as written and nothing else, so a package entry sees through it.
    pub is_transparent: bool,
    /// It has a subcommand such as `install`.
    pub is_package_manager: bool,
    /// Where the packages that it names come from.
    pub registry: Ecosystem,
}

impl Launcher {
    pub const fn new(name: &'static str, target: Target, flags: &'static [Flags]) -> Self {
        Self {
            name,
            family: Family::Plain,
            target,
            flags,
            subcommands: &[],
            shell: Shell::Posix,
            reads_flags_anywhere: false,
            variables: Variables::Kept,
            is_transparent: false,
            is_package_manager: false,
            registry: match target {
                Target::Package(ecosystem) => ecosystem,
                Target::Image => Ecosystem::Oci,
                _ => Ecosystem::Npm,
            },
        }
    }

    pub const fn of(self, family: Family) -> Self {
        Self { family, ..self }
    }

    pub const fn flags_anywhere(self) -> Self {
        Self { reads_flags_anywhere: true, ..self }
    }

    pub const fn variables(self, variables: Variables) -> Self {
        Self { variables, ..self }
    }

    pub const fn manages(self, registry: Ecosystem) -> Self {
        Self { is_package_manager: true, registry, ..self }
    }

    pub const fn transparent(self) -> Self {
        Self { is_transparent: true, ..self }
    }

    pub const fn with(self, subcommands: &'static [(&'static str, &'static Launcher)]) -> Self {
        Self { subcommands, ..self }
    }

    pub fn role(&self, flag: &str) -> Role {
        let is_flag =
            |known: &&str| if self.shell == Shell::Posix { *known == flag } else { known.eq_ignore_ascii_case(flag) };
        let mut groups = self.flags.iter().flat_map(|flags| flags.iter());
        groups.find(|(_, names)| names.iter().any(is_flag)).map_or(Role::Unknown, |(role, _)| *role)
    }

    /// Whether it, or one of its subcommands, fetches a package or an image and runs it.
    pub fn installs(&self) -> bool {
        let nested = self.subcommands.iter().flat_map(|(_, inner)| inner.subcommands);
        self.takes_a_package() || self.subcommands.iter().chain(nested).any(|(_, inner)| inner.takes_a_package())
    }

    pub fn takes_a_package(&self) -> bool {
        matches!(self.target, Target::Package(_) | Target::Image)
    }

    pub fn is_flag(&self, word: &str) -> bool {
        word.len() > 1 && word.starts_with(if self.shell == Shell::Cmd { '/' } else { '-' })
    }
}
