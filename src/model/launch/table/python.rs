//! Python's package managers and its interpreter.

use crate::model::Ecosystem::Pypi;
use crate::model::launch::launcher::Role::*;
use crate::model::launch::launcher::{Family, Flags, Launcher, Target};

// https://docs.astral.sh/uv/reference/cli/
const UV_FLAGS: Flags = &[
    (Switch, &["-q", "--quiet", "-v", "--verbose", "-n", "--no-cache", "--isolated", "--offline", "--refresh", "-U"]),
    (Switch, &["--upgrade", "--reinstall", "--no-progress", "--no-config", "--native-tls", "--system-certs", "--pre"]),
    (Switch, &["--managed-python", "--no-python-downloads", "--no-build", "--no-env-file", "--compile-bytecode"]),
    (Value, &["-p", "--python", "--python-preference", "--prerelease", "--resolution", "--exclude-newer", "--color"]),
    (Value, &["--link-mode", "-P", "--upgrade-package", "--refresh-package", "--reinstall-package"]),
    (Value, &["--python-platform", "--keyring-provider", "--index-strategy", "--torch-backend", "--fork-strategy"]),
    (Value, &["--upgrade-group", "--prerelease-package", "--exclude-newer-package", "--no-sources-package"]),
    (Value, &["--no-build-isolation-package", "--no-build-package", "--no-binary-package", "--no-editable-package"]),
    (ExtraPackage, &["-w", "--with"]),
    (Directory, &["--directory"]),
    (Input, &["--project", "--with-requirements", "--with-editable", "--config-file"]),
    (EnvFile, &["--env-file"]),
    (Redirect, &["--index", "--default-index", "-i", "--index-url", "--extra-index-url", "-f", "--find-links"]),
    (Redirect, &["-c", "--constraints", "-b", "--build-constraints", "--overrides", "--cache-dir", "-C"]),
    (Redirect, &["--config-setting", "--allow-insecure-host", "--trusted-host", "--config-settings-package"]),
    (Redirect, &["--constraint", "--build-constraint", "--override", "--config-settings"]),
];
const UV_RUN_FLAGS: Flags = &[
    (Switch, &["--frozen", "--locked", "--no-sync", "--no-project", "--active", "--exact", "--no-dev", "--dev"]),
    (Switch, &["--all-extras", "--all-groups", "--all-packages", "--no-editable", "-s", "--script"]),
    (InlineSwitch, &["-m", "--module"]),
    (Value, &["--extra", "--no-extra", "--group", "--no-group", "--only-group", "--package"]),
];
pub static UVX: Launcher =
    Launcher::new("uvx", Target::Package(Pypi), &[&[(Package, &["--from"])], UV_FLAGS]).of(Family::Runner);
static UV_RUN: Launcher = Launcher {
    registry: Pypi,
    ..Launcher::new("uv run", Target::FileOrCommand, &[UV_RUN_FLAGS, UV_FLAGS]).of(Family::Interpreter)
};
static UV_TOOL: Launcher =
    Launcher::new("uv tool", Target::Arguments, &[UV_FLAGS]).manages(Pypi).with(&[("run", &UVX), ("uvx", &UVX)]);
pub static UV: Launcher =
    Launcher::new("uv", Target::Arguments, &[UV_FLAGS]).manages(Pypi).with(&[("run", &UV_RUN), ("tool", &UV_TOOL)]);

// https://pipx.pypa.io/
const PIPX_FLAGS: Flags = &[
    (Switch, &["-q", "--quiet", "-v", "--verbose", "--no-cache", "--refresh"]),
    (Value, &["--python", "--backend", "--cooldown"]),
    (Package, &["--spec"]),
    (ExtraPackage, &["--with"]),
    (Redirect, &["-i", "--index-url", "--pip-args", "--python-args"]),
];
static PIPX_RUN: Launcher = Launcher::new("pipx run", Target::Package(Pypi), &[PIPX_FLAGS]);
pub static PIPX: Launcher =
    Launcher::new("pipx", Target::Arguments, &[PIPX_FLAGS]).manages(Pypi).with(&[("run", &PIPX_RUN)]);

// https://pip.pypa.io/en/stable/cli/pip/
pub static PIP: Launcher = Launcher::new("pip", Target::Arguments, &[]).manages(Pypi);

// https://docs.python.org/3/using/cmdline.html
const PYTHON_FLAGS: Flags = &[
    (Module, &["-m"]),
    (Code, &["-c"]),
    (Value, &["-W", "-X", "--check-hash-based-pycs"]),
    (Switch, &["-u", "-B", "-E", "-I", "-O", "-P", "-q", "-s", "-S", "-3"]),
];
pub static PYTHON: Launcher = Launcher::new("python", Target::File, &[PYTHON_FLAGS]).of(Family::Interpreter);

// The Python SDK's command, and FastMCP's
const MCP_FLAGS: Flags = &[(Value, &["-t", "--transport", "--with", "--port", "--host"])];
static MCP_RUN: Launcher = Launcher::new("mcp run", Target::FileOrCommand, &[MCP_FLAGS]);
static MCP_DEV: Launcher = Launcher::new("mcp dev", Target::FileOrCommand, &[MCP_FLAGS]).of(Family::Inspector);
pub static MCP: Launcher = Launcher::new("mcp", Target::Arguments, &[]).with(&[("run", &MCP_RUN), ("dev", &MCP_DEV)]);
