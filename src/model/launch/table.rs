//! Launchers and their flags, from each one's own help. A flag that is not listed is never trusted by a policy.

use super::launcher::Role::*;
use super::launcher::{Family, Flags, Launcher, Target};
use super::shell::Shell;
use crate::model::Ecosystem::{Npm, Pypi};

/// `program` is in lower case, without its folder or extension.
pub fn find(program: &str) -> Option<&'static Launcher> {
    Some(match program {
        "npx" => &NPX,
        "npm" => &NPM,
        "pnpm" => &PNPM,
        "pnpx" | "pnx" => &PNPM_DLX,
        "yarn" => &YARN,
        "bun" => &BUN,
        "bunx" => &BUNX,
        "uv" => &UV,
        "uvx" => &UVX,
        "pipx" => &PIPX,
        "docker" | "podman" | "nerdctl" => &DOCKER,
        "node" | "nodejs" | "tsx" | "ts-node" | "vite-node" | "nodemon" => &NODE,
        "deno" => &DENO,
        "py" => &PYTHON,
        "java" => &JAVA,
        "dotnet" => &DOTNET,
        "php" => &PHP,
        "ruby" => &RUBY,
        "go" => &GO,
        "cargo" => &CARGO,
        "poetry" | "pipenv" | "pdm" | "hatch" | "bundle" => &PROJECT_TOOL,
        "mcp" | "fastmcp" => &MCP,
        "env" | "cross-env" | "export" | "set" => &ENV,
        "exec" | "command" | "nohup" | "call" => &EXEC,
        "sudo" | "doas" => &SUDO,
        "cd" | "pushd" | "set-location" => &CD,
        "source" | "." => &SOURCE,
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "fish" => &SH,
        "cmd" => &CMD,
        "powershell" | "pwsh" => &POWERSHELL,
        "jq" | "sed" | "awk" | "grep" | "tr" | "cut" => &FILTER,
        "wsl" => &WSL,
        "ssh" => &SSH,
        "mcp-remote" => &MCP_REMOTE,
        "supergateway" => &SUPERGATEWAY,
        "mcp-proxy" => &MCP_PROXY,
        _ if program.strip_prefix("python").is_some_and(|v| v.chars().all(|c| c.is_ascii_digit() || c == '.')) => {
            &PYTHON
        }
        _ => return None,
    })
}

/// A launcher that is started as a script, as in `node npx-cli.js`.
pub fn find_script(file_name: &str) -> Option<&'static Launcher> {
    match file_name {
        "npx-cli.js" => Some(&NPX),
        "npm-cli.js" => Some(&NPM),
        "pnpm.cjs" | "pnpm.mjs" => Some(&PNPM),
        "pnpx.cjs" | "pnpx.mjs" => Some(&PNPM_DLX),
        "yarn.js" | "yarn.cjs" => Some(&YARN),
        _ => None,
    }
}

// `npm help npx`
const NPM_FLAGS: Flags = &[
    (Switch, &["-y", "--yes", "--no", "--no-install", "-q", "--quiet", "-s", "--silent", "--verbose", "--offline"]),
    (Switch, &["--prefer-offline", "--prefer-online", "--ignore-scripts", "--no-audit", "--no-fund", "--force"]),
    (Switch, &["--legacy-peer-deps", "--no-update-notifier", "--no-progress", "--no-color", "--if-present"]),
    (Value, &["--loglevel", "--omit", "--include", "--before", "--min-release-age", "--noproxy", "--maxsockets"]),
    (Value, &["--fetch-timeout", "--fetch-retries", "--fetch-retry-mintimeout", "--fetch-retry-maxtimeout"]),
    (Redirect, &["-w", "--workspace"]),
    (Package, &["--package"]),
    (Directory, &["--prefix", "-C"]),
    (Redirect, &["--registry", "--reg", "--userconfig", "--globalconfig", "--cache", "--proxy", "--https-proxy"]),
    (Redirect, &["--ca", "--cafile", "--node-options", "--script-shell", "--shell", "--git", "--tag"]),
    (Script, &["-c", "--call"]),
];
static NPX: Launcher =
    Launcher::new("npx", Target::Package(Npm), &[&[(Package, &["-p"])], NPM_FLAGS]).of(Family::Runner);
static NPM_EXEC: Launcher =
    Launcher { reads_flags_anywhere: true, ..Launcher::new("npm exec", Target::Package(Npm), &[NPM_FLAGS]) };
static NPM_RUN: Launcher = Launcher {
    reads_flags_anywhere: true,
    ..Launcher::new("npm run", Target::Arguments, &[NPM_FLAGS]).of(Family::PackageScript)
};
static NPM: Launcher = Launcher::new("npm", Target::Arguments, &[NPM_FLAGS]).with(&[
    ("exec", &NPM_EXEC),
    ("x", &NPM_EXEC),
    ("run", &NPM_RUN),
    ("run-script", &NPM_RUN),
    ("start", &NPM_RUN),
]);

// https://pnpm.io/cli/dlx
const PNPM_FLAGS: Flags = &[
    (Switch, &["-s", "--silent", "-y", "--yes", "--ignore-workspace", "--use-stderr", "-w", "--workspace-root"]),
    (Value, &["--reporter", "--loglevel", "-F", "--filter", "--allow-build", "--cpu", "--os", "--libc", "--no-proxy"]),
    (InlineSwitch, &["-c", "--shell-mode"]),
    (Package, &["--package"]),
    (Directory, &["-C", "--dir"]),
    (Redirect, &["--registry", "--userconfig", "--env-file", "--store-dir", "--state-dir", "--npmrc-auth-file"]),
    (Redirect, &["--http-proxy", "--https-proxy"]),
];
static PNPM_DLX: Launcher = Launcher::new("pnpm dlx", Target::Package(Npm), &[PNPM_FLAGS]);
static PNPM_RUN: Launcher = Launcher::new("pnpm run", Target::Arguments, &[PNPM_FLAGS]).of(Family::PackageScript);
static PNPM_EXEC: Launcher = Launcher::new("pnpm exec", Target::Command, &[PNPM_FLAGS]);
static PNPM: Launcher = Launcher::new("pnpm", Target::Command, &[PNPM_FLAGS]).with(&[
    ("dlx", &PNPM_DLX),
    ("exec", &PNPM_EXEC),
    ("run", &PNPM_RUN),
    ("start", &PNPM_RUN),
]);

// https://yarnpkg.com/cli/dlx
const YARN_FLAGS: Flags =
    &[(Switch, &["-q", "--quiet", "-s", "--silent"]), (Package, &["-p", "--package"]), (Directory, &["--cwd"])];
static YARN_DLX: Launcher = Launcher::new("yarn dlx", Target::Package(Npm), &[YARN_FLAGS]);
static YARN: Launcher =
    Launcher::new("yarn", Target::Command, &[YARN_FLAGS]).with(&[("dlx", &YARN_DLX), ("run", &YARN), ("exec", &YARN)]);

// https://bun.com/docs/cli/bunx
const BUN_FLAGS: Flags = &[
    (Switch, &["-b", "--bun", "-y", "--no-install", "--silent", "--verbose", "--ignore-scripts", "--watch", "--hot"]),
    (Value, &["--minimum-release-age", "-F", "--filter", "--conditions", "-d", "--define", "--install", "--port"]),
    (Value, &["--shell", "-l", "--loader"]),
    (Redirect, &["-c", "--config", "--tsconfig-override"]),
    (Directory, &["--cwd"]),
    (Redirect, &["--registry", "--env-file", "--ca", "--cafile", "-r", "--preload", "--require", "--import"]),
];
static BUNX: Launcher =
    Launcher::new("bunx", Target::Package(Npm), &[&[(Package, &["-p", "--package"])], BUN_FLAGS]).of(Family::Runner);
static BUN_RUN: Launcher = Launcher::new("bun run", Target::FileOrCommand, &[BUN_FLAGS]).of(Family::Interpreter);
static BUN: Launcher = Launcher::new("bun", Target::FileOrCommand, &[BUN_FLAGS, &[(Code, &["-e", "--eval"])]])
    .of(Family::Bun)
    .with(&[("x", &BUNX), ("run", &BUN_RUN)]);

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
    (Input, &["--project", "--with-requirements", "--with-editable", "--env-file", "--config-file"]),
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
static UVX: Launcher =
    Launcher::new("uvx", Target::Package(Pypi), &[&[(Package, &["--from"])], UV_FLAGS]).of(Family::Runner);
static UV_RUN: Launcher =
    Launcher::new("uv run", Target::FileOrCommand, &[UV_RUN_FLAGS, UV_FLAGS]).of(Family::Interpreter);
static UV_TOOL: Launcher =
    Launcher::new("uv tool", Target::Arguments, &[UV_FLAGS]).with(&[("run", &UVX), ("uvx", &UVX)]);
static UV: Launcher = Launcher::new("uv", Target::Arguments, &[UV_FLAGS]).with(&[("run", &UV_RUN), ("tool", &UV_TOOL)]);

// https://pipx.pypa.io/
const PIPX_FLAGS: Flags = &[
    (Switch, &["-q", "--quiet", "-v", "--verbose", "--no-cache", "--refresh"]),
    (Value, &["--python", "--backend", "--cooldown"]),
    (Package, &["--spec"]),
    (ExtraPackage, &["--with"]),
    (Redirect, &["-i", "--index-url", "--pip-args", "--python-args"]),
];
static PIPX_RUN: Launcher = Launcher::new("pipx run", Target::Package(Pypi), &[PIPX_FLAGS]);
static PIPX: Launcher = Launcher::new("pipx", Target::Arguments, &[PIPX_FLAGS]).with(&[("run", &PIPX_RUN)]);

// https://docs.docker.com/reference/cli/docker/container/run/, with podman's additions
const DOCKER_RUN_FLAGS: Flags = &[
    (Switch, &["-i", "--rm", "--interactive", "-t", "--tty", "-d", "--detach", "--init", "-q", "--quiet", "-P"]),
    (Env, &["-e", "--env"]),
    (Mount, &["-v", "--volume", "--mount"]),
    (Switch, &["--read-only", "--privileged", "--publish-all", "--no-healthcheck", "--replace", "--sig-proxy"]),
    (Input, &["--env-file", "--label-file"]),
    (Redirect, &["--entrypoint", "--health-cmd", "--runtime", "--volumes-from", "--init-path", "--authfile"]),
    (Value, &["--name", "--network", "--net", "-p", "--publish", "--pull", "--platform", "-u", "--user", "-w"]),
    (Value, &["--workdir", "-l", "--label", "-m", "--memory", "--memory-swap", "--memory-reservation", "--cpus", "-c"]),
    (Value, &["--cpu-shares", "--cpuset-cpus", "--cpu-period", "--cpu-quota", "--add-host", "-h", "--hostname", "-a"]),
    (Value, &["--attach", "--cap-add", "--cap-drop", "--security-opt", "--device", "--dns", "--dns-search", "--gpus"]),
    (
        Value,
        &["--dns-option", "--expose", "--group-add", "--ipc", "--pid", "--pids-limit", "--uts", "--userns", "--ip"],
    ),
    (Value, &["--link", "--log-driver", "--log-opt", "--network-alias", "--restart", "--shm-size", "--stop-signal"]),
    (Value, &["--stop-timeout", "--sysctl", "--tmpfs", "--ulimit", "--cgroupns", "--cidfile", "--annotation", "--tz"]),
    (Value, &["--mac-address", "--domainname", "--isolation", "--storage-opt", "--volume-driver", "--pod", "--secret"]),
    (Value, &["--blkio-weight", "--blkio-weight-device", "--cgroup-parent", "--cpu-count", "--cpu-percent", "--ip6"]),
    (Value, &["--cpu-rt-period", "--cpu-rt-runtime", "--cpuset-mems", "--detach-keys", "--device-cgroup-rule"]),
    (Value, &["--device-read-bps", "--device-read-iops", "--device-write-bps", "--device-write-iops"]),
    (Value, &["--health-interval", "--health-retries", "--health-start-interval", "--health-start-period"]),
    (Value, &["--health-timeout", "--io-maxbandwidth", "--io-maxiops", "--kernel-memory", "--link-local-ip"]),
    (Value, &["--memory-swappiness", "--oom-score-adj"]),
];
const DOCKER_FLAGS: Flags = &[
    (Switch, &["-D", "--debug", "--tls", "--tlsverify"]),
    (Value, &["-l", "--log-level", "--tlscacert", "--tlscert", "--tlskey"]),
    (Redirect, &["--config", "-c", "--context", "-H", "--host", "--connection", "--url", "--root"]),
];
const COMPOSE_FLAGS: Flags = &[(Input, &["-f", "--file", "--project-directory"]), (Value, &["--profile"])];
static DOCKER_RUN: Launcher = Launcher::new("docker run", Target::Image, &[DOCKER_RUN_FLAGS]).of(Family::DockerRun);
static DOCKER_EXEC: Launcher =
    Launcher::new("docker exec", Target::RemoteCommand(1), &[DOCKER_RUN_FLAGS]).of(Family::DockerExec);
static COMPOSE_RUN: Launcher =
    Launcher::new("docker compose run", Target::RemoteCommand(1), &[&[(Switch, &["-T"])], DOCKER_RUN_FLAGS])
        .of(Family::Compose);
static COMPOSE: Launcher = Launcher::new("docker compose", Target::Arguments, &[COMPOSE_FLAGS, DOCKER_RUN_FLAGS])
    .of(Family::Compose)
    .with(&[("run", &COMPOSE_RUN), ("exec", &COMPOSE_RUN)]);
static DOCKER: Launcher = Launcher::new("docker", Target::Arguments, &[DOCKER_FLAGS]).with(&[
    ("run", &DOCKER_RUN),
    ("exec", &DOCKER_EXEC),
    ("compose", &COMPOSE),
    ("container", &DOCKER),
]);

// https://nodejs.org/api/cli.html, with tsx's and ts-node's additions
const NODE_FLAGS: Flags = &[
    (Code, &["-e", "--eval", "-p", "--print", "--run"]),
    (Redirect, &["-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file-if-exists"]),
    (Input, &["--env-file", "--tsconfig", "-P", "--project", "--openssl-config"]),
    (Value, &["-C", "--conditions", "--disable-warning", "--dns-result-order", "--input-type", "--inspect-port"]),
    (Value, &["--title", "--unhandled-rejections", "--max-http-header-size", "--redirect-warnings", "--watch-path"]),
    (Value, &["--allow-fs-read", "--allow-fs-write", "--localstorage-file", "--icu-data-dir", "--disable-proto"]),
    (Value, &["--experimental-default-type", "--ignore", "--include", "--exclude", "--ext", "--delay"]),
];
static NODE: Launcher = Launcher::new("node", Target::File, &[NODE_FLAGS]).of(Family::Node).with(&[("watch", &NODE)]);

// https://docs.deno.com/runtime/reference/cli/run/ (the `--allow-*` flags take a value only after `=`)
const DENO_FLAGS: Flags = &[
    (
        Switch,
        &["-A", "--allow-all", "-q", "--quiet", "--no-prompt", "--no-lock", "--no-config", "--no-check", "-R", "-W"],
    ),
    (
        Switch,
        &["--allow-read", "--allow-write", "--allow-net", "--allow-env", "--allow-sys", "--allow-run", "-N", "-E"],
    ),
    (Value, &["--ext", "--location", "--seed", "-L", "--log-level", "--conditions", "--minimum-dependency-age"]),
    (Value, &["--node-modules-linker", "--cpu-prof-dir", "--cpu-prof-name", "--cpu-prof-interval"]),
    (Input, &["-c", "--config", "--import-map", "--lock", "--cert"]),
    (Redirect, &["--preload", "--require"]),
];
static DENO_TASK: Launcher = Launcher::new("deno task", Target::Arguments, &[DENO_FLAGS, &[(Directory, &["--cwd"])]]);
static DENO_X: Launcher = Launcher::new(
    "deno x",
    Target::Package(Npm),
    &[&[(Package, &["-p", "--package"]), (Switch, &["-y", "--yes"])], DENO_FLAGS],
);
static DENO: Launcher = Launcher::new("deno", Target::File, &[DENO_FLAGS]).of(Family::Deno).with(&[
    ("run", &DENO),
    ("serve", &DENO),
    ("x", &DENO_X),
    ("task", &DENO_TASK),
    ("eval", &DENO_TASK),
]);

// https://docs.python.org/3/using/cmdline.html
const PYTHON_FLAGS: Flags = &[
    (Module, &["-m"]),
    (Code, &["-c"]),
    (Value, &["-W", "-X", "--check-hash-based-pycs"]),
    (Switch, &["-u", "-B", "-E", "-I", "-O", "-P", "-q", "-s", "-S", "-3"]),
];
static PYTHON: Launcher = Launcher::new("python", Target::File, &[PYTHON_FLAGS]).of(Family::Interpreter);

// https://docs.oracle.com/en/java/javase/17/docs/specs/man/java.html
const JAVA_FLAGS: Flags = &[
    (File, &["-jar"]),
    (Code, &["-m", "--module"]),
    (Redirect, &["-cp", "-classpath", "--class-path", "-p", "--module-path"]),
    (Value, &["--add-modules", "--add-opens", "--add-exports", "--add-reads", "--enable-native-access", "--source"]),
];
static JAVA: Launcher = Launcher::new("java", Target::Arguments, &[JAVA_FLAGS]);

// https://learn.microsoft.com/dotnet/core/tools/dotnet-run
const DOTNET_FLAGS: Flags = &[
    (Input, &["--project", "--file"]),
    (Value, &["-c", "--configuration", "-f", "--framework", "-lp", "--launch-profile", "-v", "--verbosity", "-r"]),
];
static DOTNET_RUN: Launcher = Launcher::new("dotnet run", Target::Arguments, &[DOTNET_FLAGS]);
static DOTNET: Launcher = Launcher::new("dotnet", Target::FileOrCommand, &[]).with(&[("run", &DOTNET_RUN)]);

// https://www.php.net/manual/en/features.commandline.options.php
static PHP: Launcher =
    Launcher::new("php", Target::File, &[&[(File, &["-f"]), (Code, &["-r"]), (Value, &["-d", "-c", "-S", "-t"])]])
        .of(Family::Interpreter);

// `ruby --help`
const RUBY_FLAGS: Flags = &[(Code, &["-e", "-S"]), (Directory, &["-C"]), (Value, &["-r", "-I", "-E", "--enable"])];
static RUBY: Launcher = Launcher::new("ruby", Target::File, &[RUBY_FLAGS]).of(Family::Interpreter);

// https://pkg.go.dev/cmd/go
static GO: Launcher =
    Launcher::new("go", Target::Arguments, &[&[(Directory, &["-C"]), (Value, &["-mod", "-tags", "-ldflags"])]])
        .with(&[("run", &GO)]);

// https://doc.rust-lang.org/cargo/commands/cargo-run.html
const CARGO_FLAGS: Flags = &[
    (Input, &["--manifest-path"]),
    (Value, &["-p", "--package", "--bin", "--example", "-F", "--features", "--profile"]),
];
static CARGO: Launcher = Launcher::new("cargo", Target::Arguments, &[CARGO_FLAGS]).with(&[("run", &CARGO)]);

static PROJECT_TOOL: Launcher =
    Launcher::new("project tool", Target::FileOrCommand, &[&[(Directory, &["-C", "--directory"])]])
        .with(&[("run", &PROJECT_TOOL), ("exec", &PROJECT_TOOL)]);

// The Python SDK's command, and FastMCP's
const MCP_FLAGS: Flags = &[(Value, &["-t", "--transport", "--with", "--port", "--host"])];
static MCP_RUN: Launcher = Launcher::new("mcp run", Target::FileOrCommand, &[MCP_FLAGS]);
static MCP_DEV: Launcher = Launcher::new("mcp dev", Target::FileOrCommand, &[MCP_FLAGS]).of(Family::Inspector);
static MCP: Launcher = Launcher::new("mcp", Target::Arguments, &[]).with(&[("run", &MCP_RUN), ("dev", &MCP_DEV)]);

// https://www.gnu.org/software/coreutils/env
const ENV_FLAGS: Flags = &[
    (Switch, &["-i", "--ignore-environment"]),
    (Value, &["-u", "--unset"]),
    (Directory, &["-C", "--chdir"]),
    (Script, &["-S", "--split-string"]),
];
static ENV: Launcher = Launcher::new("env", Target::Command, &[ENV_FLAGS]).of(Family::Env);
static EXEC: Launcher = Launcher::new("exec", Target::Command, &[]);
static SUDO: Launcher = Launcher::new("sudo", Target::Command, &[&[(Value, &["-u", "--user", "-g", "--group"])]]);
static FILTER: Launcher = Launcher::new("filter", Target::Expression, &[]);
static CD: Launcher = Launcher::new("cd", Target::Directory, &[]);
static SOURCE: Launcher = Launcher::new("source", Target::File, &[]).of(Family::Interpreter);

// https://www.gnu.org/software/bash/manual/html_node/Invoking-Bash.html
const SH_FLAGS: Flags = &[
    (InlineSwitch, &["-c"]),
    (Switch, &["-l", "--login", "-i", "-e", "-u", "-x", "--noprofile", "--norc"]),
    (Value, &["-o", "-O"]),
    (Redirect, &["--init-file", "--rcfile"]),
];
static SH: Launcher = Launcher::new("sh", Target::File, &[SH_FLAGS]).of(Family::Sh);

// https://learn.microsoft.com/windows-server/administration/windows-commands/cmd
const CMD_FLAGS: Flags = &[(RestIsScript, &["/c", "/k"]), (Switch, &["/s", "/q", "/d", "/a", "/u"])];
static CMD: Launcher =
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
static POWERSHELL: Launcher = Launcher {
    shell: Shell::Power,
    ..Launcher::new("powershell", Target::FileOrCommand, &[POWERSHELL_FLAGS]).of(Family::PowerShell)
};

// https://learn.microsoft.com/windows/wsl/basic-commands
const WSL_FLAGS: Flags = &[(Switch, &["-e", "--exec"]), (Value, &["--cd", "-d", "--distribution", "-u", "--user"])];
static WSL: Launcher = Launcher::new("wsl", Target::RemoteCommand(0), &[WSL_FLAGS]).of(Family::Wsl);

const SSH_FLAGS: Flags = &[(Input, &["-i", "-F"]), (Value, &["-p", "-l", "-o", "-J", "-L", "-R"])];
static SSH: Launcher = Launcher::new("ssh", Target::RemoteCommand(1), &[SSH_FLAGS]);

// https://github.com/punkpeye/mcp-remote
static MCP_REMOTE: Launcher =
    Launcher::new("mcp-remote", Target::Relay, &[&[(Value, &["--header", "--transport"])]]).of(Family::McpRemote);

// https://github.com/supercorp-ai/supergateway
const SUPERGATEWAY_FLAGS: Flags = &[
    (Script, &["--stdio"]),
    (Value, &["--sse", "--streamableHttp", "--outputTransport", "--port", "--logLevel", "--oauth2Bearer", "--header"]),
];
static SUPERGATEWAY: Launcher = Launcher {
    reads_flags_anywhere: true,
    ..Launcher::new("supergateway", Target::Relay, &[SUPERGATEWAY_FLAGS]).of(Family::Bridge)
};

// https://github.com/sparfenyuk/mcp-proxy
static MCP_PROXY: Launcher =
    Launcher::new("mcp-proxy", Target::Command, &[&[(Value, &["--transport", "--port", "--host", "--log-level"])]])
        .of(Family::Bridge);
