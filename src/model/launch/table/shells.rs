//! Shells, their built-in commands, and the ways to another machine.

use crate::model::launch::launcher::Role::*;
use crate::model::launch::launcher::Variables::{Added, Dropped};
use crate::model::launch::launcher::{Family, Flags, Launcher, Target};
use crate::model::launch::shell::Shell;

// https://www.gnu.org/software/coreutils/env
const ENV_FLAGS: Flags = &[
    (Switch, &["-i", "--ignore-environment"]),
    (Value, &["-u", "--unset"]),
    (Directory, &["-C", "--chdir"]),
    (Script, &["-S", "--split-string"]),
];
pub static ENV: Launcher = Launcher::new("env", Target::Command(0), &[ENV_FLAGS]).of(Family::Env).transparent();
pub static EXEC: Launcher = Launcher::new("exec", Target::Command(0), &[]).transparent();
pub static SUDO: Launcher =
    Launcher::new("sudo", Target::Command(0), &[&[(Value, &["-u", "--user", "-g", "--group"])]]);
pub static FILTER: Launcher = Launcher::new("filter", Target::Expression, &[]);
pub static CD: Launcher = Launcher::new("cd", Target::Directory, &[]);
pub static SOURCE: Launcher = Launcher::new("source", Target::File, &[]).of(Family::Interpreter).variables(Added);

// https://www.gnu.org/software/bash/manual/html_node/Invoking-Bash.html
const SH_FLAGS: Flags = &[
    (InlineSwitch, &["-c"]),
    (Switch, &["-l", "--login", "-i", "-e", "-u", "-x", "--noprofile", "--norc"]),
    (Value, &["-o", "-O"]),
    (Redirect, &["--init-file", "--rcfile"]),
];
pub static SH: Launcher = Launcher::new("sh", Target::File, &[SH_FLAGS]).of(Family::Sh);

// https://learn.microsoft.com/windows-server/administration/windows-commands/cmd
const CMD_FLAGS: Flags = &[(RestIsScript, &["/c", "/k"]), (Switch, &["/s", "/q", "/d", "/a", "/u"])];
pub static CMD: Launcher =
    Launcher { shell: Shell::Cmd, ..Launcher::new("cmd", Target::Arguments, &[CMD_FLAGS]).of(Family::Cmd) };

// https://learn.microsoft.com/powershell/module/microsoft.powershell.core/about/about_pwsh
const POWERSHELL_FLAGS: Flags = &[
    (RestIsScript, &["-Command", "-c"]),
    (File, &["-File", "-f"]),
    (Code, &["-EncodedCommand", "-enc", "-ec", "-e"]),
    (Directory, &["-WorkingDirectory", "-wd"]),
    (Switch, &["-NoProfile", "-nop", "-NoLogo", "-nol", "-NonInteractive", "-noni"]),
    (Value, &["-ExecutionPolicy", "-ex", "-ep", "-WindowStyle", "-w", "-InputFormat", "-OutputFormat"]),
];
pub static POWERSHELL: Launcher = Launcher {
    shell: Shell::Power,
    ..Launcher::new("powershell", Target::FileOrCommand, &[POWERSHELL_FLAGS]).of(Family::PowerShell)
};

// https://learn.microsoft.com/windows/wsl/basic-commands
const WSL_FLAGS: Flags =
    &[(Switch, &["-e", "--exec"]), (Value, &["--cd", "-d", "--distribution", "-u", "--user", "--shell-type"])];
pub static WSL: Launcher =
    Launcher::new("wsl", Target::RemoteCommand(0), &[WSL_FLAGS]).of(Family::Wsl).variables(Dropped).transparent();

const SSH_FLAGS: Flags = &[(Input, &["-i", "-F"]), (Value, &["-p", "-l", "-o", "-J", "-L", "-R"])];
pub static SSH: Launcher = Launcher::new("ssh", Target::RemoteCommand(1), &[SSH_FLAGS]).variables(Dropped);
