//! Programs that prepare an environment and then run a command.

use crate::model::launch::launcher::Role::*;
use crate::model::launch::launcher::Variables::{Added, Loaded};
use crate::model::launch::launcher::{Family, Flags, Launcher, Target};

// https://developer.1password.com/docs/cli/reference/commands/run/
const OP_FLAGS: Flags = &[
    (Switch, &["--no-masking", "--cache", "--no-color"]),
    (Value, &["--account", "--environment"]),
    (EnvFile, &["--env-file"]),
];
static OP_RUN: Launcher = wrapper("op run", 0, &[OP_FLAGS]).of(Family::OnePassword).transparent();
pub static OP: Launcher =
    Launcher::new("op", Target::Arguments, &[OP_FLAGS]).variables(Added).with(&[("run", &OP_RUN)]);

// https://github.com/entropitor/dotenv-cli, and https://github.com/theskumar/python-dotenv for `dotenv run`
const DOTENV_FLAGS: Flags = &[
    (Switch, &["-o", "--override", "--no-override", "--no-expand", "-q", "--quiet"]),
    (EnvFile, &["-e", "-f", "--file"]),
];
static DOTENV_RUN: Launcher =
    Launcher::new("dotenv run", Target::Command(0), &[DOTENV_FLAGS]).variables(Loaded(".env")).transparent();
pub static DOTENV: Launcher =
    wrapper("dotenv", 0, &[DOTENV_FLAGS]).variables(Loaded(".env")).transparent().with(&[("run", &DOTENV_RUN)]);

// https://dotenvx.com/docs/advanced/run. It is not transparent, because it runs any `$(...)` in its files.
const DOTENVX_FLAGS: Flags = &[
    (Switch, &["-o", "--overload", "-q", "--quiet", "--strict"]),
    (EnvFile, &["-f", "--env-file"]),
    (Value, &["-e", "--env", "-l", "--log-level", "--convention", "--ignore"]),
];
static DOTENVX_RUN: Launcher =
    Launcher::new("dotenvx run", Target::Command(0), &[DOTENVX_FLAGS]).variables(Loaded(".env"));
pub static DOTENVX: Launcher =
    Launcher::new("dotenvx", Target::Arguments, &[DOTENVX_FLAGS]).with(&[("run", &DOTENVX_RUN)]);

// https://github.com/toddbluhm/env-cmd. It is not transparent, because its files may be JavaScript.
const ENV_CMD_FLAGS: Flags =
    &[(EnvFile, &["-f", "--file"]), (Value, &["-e", "--environments"]), (Switch, &["--silent", "--no-override"])];
pub static ENV_CMD: Launcher = Launcher::new("env-cmd", Target::Command(0), &[ENV_CMD_FLAGS]).variables(Added);

// https://docs.doppler.com/docs/accessing-secrets
const DOPPLER_FLAGS: Flags = &[
    (Value, &["-p", "--project", "-c", "--config", "--only-secrets"]),
    (Switch, &["--silent", "--forward-signals", "--preserve-env", "--no-fallback", "--no-check-version"]),
    (Script, &["--command"]),
];
static DOPPLER_RUN: Launcher = wrapper("doppler run", 0, &[DOPPLER_FLAGS]).variables(Added).transparent();
pub static DOPPLER: Launcher =
    Launcher::new("doppler", Target::Arguments, &[DOPPLER_FLAGS]).with(&[("run", &DOPPLER_RUN)]);

// https://infisical.com/docs/cli/commands/run
const INFISICAL_FLAGS: Flags = &[
    (Value, &["-e", "--env", "--path", "--projectId", "--tags", "--log-level"]),
    (Switch, &["--silent", "--recursive"]),
    (Script, &["-c", "--command"]),
];
static INFISICAL_RUN: Launcher = wrapper("infisical run", 0, &[INFISICAL_FLAGS]).variables(Added).transparent();
pub static INFISICAL: Launcher =
    Launcher::new("infisical", Target::Arguments, &[INFISICAL_FLAGS]).with(&[("run", &INFISICAL_RUN)]);

// https://github.com/99designs/aws-vault/blob/master/USAGE.md
const AWS_VAULT_FLAGS: Flags =
    &[(Value, &["-d", "--duration", "--region", "--prompt", "--backend"]), (Switch, &["-n", "--no-session"])];
static AWS_VAULT_EXEC: Launcher = wrapper("aws-vault exec", 1, &[AWS_VAULT_FLAGS]).variables(Added).transparent();
pub static AWS_VAULT: Launcher =
    Launcher::new("aws-vault", Target::Arguments, &[AWS_VAULT_FLAGS]).with(&[("exec", &AWS_VAULT_EXEC)]);

// https://git-scm.com/docs/git-config#Documentation/git-config.txt-alias
pub static GIT: Launcher = Launcher::new("git", Target::GitCommand, &[&[(Value, &["-c"]), (Directory, &["-C"])]]);

// https://www.gnu.org/software/coreutils/manual/
pub static TIMEOUT: Launcher =
    Launcher::new("timeout", Target::Command(1), &[&[(Value, &["-s", "--signal", "-k", "--kill-after"])]])
        .transparent();
pub static NICE: Launcher =
    Launcher::new("nice", Target::Command(0), &[&[(Value, &["-n", "--adjustment"])]]).transparent();

/// One that takes every flag before `--` for its own. Its command follows `skipped` other operands.
const fn wrapper(name: &'static str, skipped: usize, flags: &'static [Flags]) -> Launcher {
    Launcher::new(name, Target::Command(skipped), flags).flags_anywhere()
}
