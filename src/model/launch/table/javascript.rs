//! JavaScript's package managers and runtimes.

use crate::model::Ecosystem::Npm;
use crate::model::launch::launcher::Role::*;
use crate::model::launch::launcher::{Family, Flags, Launcher, Target};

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
pub static NPX: Launcher =
    Launcher::new("npx", Target::Package(Npm), &[&[(Package, &["-p"])], NPM_FLAGS]).of(Family::Runner);
static NPM_EXEC: Launcher = Launcher::new("npm exec", Target::Package(Npm), &[NPM_FLAGS]).flags_anywhere();
static NPM_RUN: Launcher =
    Launcher::new("npm run", Target::Arguments, &[NPM_FLAGS]).of(Family::NpmScript).flags_anywhere();
static NPM_START: Launcher =
    Launcher::new("npm start", Target::Arguments, &[NPM_FLAGS]).of(Family::NpmScript).flags_anywhere();
pub static NPM: Launcher = Launcher::new("npm", Target::Arguments, &[NPM_FLAGS]).manages(Npm).with(&[
    ("exec", &NPM_EXEC),
    ("x", &NPM_EXEC),
    ("run", &NPM_RUN),
    ("run-script", &NPM_RUN),
    ("start", &NPM_START),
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
pub static PNPM_DLX: Launcher = Launcher::new("pnpm dlx", Target::Package(Npm), &[PNPM_FLAGS]);
static PNPM_RUN: Launcher = Launcher::new("pnpm run", Target::Arguments, &[PNPM_FLAGS]).of(Family::PnpmScript);
static PNPM_START: Launcher = Launcher::new("pnpm start", Target::Arguments, &[PNPM_FLAGS]).of(Family::PnpmScript);
static PNPM_EXEC: Launcher = Launcher::new("pnpm exec", Target::Command(0), &[PNPM_FLAGS]);
pub static PNPM: Launcher = Launcher::new("pnpm", Target::Command(0), &[PNPM_FLAGS]).manages(Npm).with(&[
    ("dlx", &PNPM_DLX),
    ("exec", &PNPM_EXEC),
    ("run", &PNPM_RUN),
    ("start", &PNPM_START),
]);

// https://yarnpkg.com/cli/dlx
const YARN_FLAGS: Flags =
    &[(Switch, &["-q", "--quiet", "-s", "--silent"]), (Package, &["-p", "--package"]), (Directory, &["--cwd"])];
static YARN_DLX: Launcher = Launcher::new("yarn dlx", Target::Package(Npm), &[YARN_FLAGS]);
pub static YARN: Launcher = Launcher::new("yarn", Target::Command(0), &[YARN_FLAGS])
    .manages(Npm)
    .of(Family::YarnScript)
    .with(&[("dlx", &YARN_DLX), ("run", &YARN), ("exec", &YARN)]);

// https://bun.com/docs/cli/bunx
const BUN_FLAGS: Flags = &[
    (Switch, &["-b", "--bun", "-y", "--no-install", "--silent", "--verbose", "--ignore-scripts", "--watch", "--hot"]),
    (Value, &["--minimum-release-age", "-F", "--filter", "--conditions", "-d", "--define", "--install", "--port"]),
    (Value, &["--shell", "-l", "--loader"]),
    (Redirect, &["-c", "--config", "--tsconfig-override"]),
    (Directory, &["--cwd"]),
    (EnvFile, &["--env-file"]),
    (Redirect, &["--registry", "--ca", "--cafile", "-r", "--preload", "--require", "--import"]),
];
pub static BUNX: Launcher =
    Launcher::new("bunx", Target::Package(Npm), &[&[(Package, &["-p", "--package"])], BUN_FLAGS]).of(Family::Runner);
static BUN_RUN: Launcher = Launcher::new("bun run", Target::FileOrCommand, &[BUN_FLAGS]).of(Family::Interpreter);
pub static BUN: Launcher = Launcher::new("bun", Target::FileOrCommand, &[BUN_FLAGS, &[(Code, &["-e", "--eval"])]])
    .manages(Npm)
    .of(Family::Bun)
    .with(&[("x", &BUNX), ("run", &BUN_RUN)]);

// https://nodejs.org/api/cli.html, with tsx's and ts-node's additions
const NODE_FLAGS: Flags = &[
    (Code, &["-e", "--eval", "-p", "--print", "--run"]),
    (Redirect, &["-r", "--require", "--import", "--loader", "--experimental-loader"]),
    (EnvFile, &["--env-file", "--env-file-if-exists"]),
    (Input, &["--tsconfig", "-P", "--project", "--openssl-config"]),
    (Value, &["-C", "--conditions", "--disable-warning", "--dns-result-order", "--input-type", "--inspect-port"]),
    (Value, &["--title", "--unhandled-rejections", "--max-http-header-size", "--redirect-warnings", "--watch-path"]),
    (Value, &["--allow-fs-read", "--allow-fs-write", "--localstorage-file", "--icu-data-dir", "--disable-proto"]),
    (Value, &["--experimental-default-type", "--ignore", "--include", "--exclude", "--ext", "--delay"]),
];
pub static NODE: Launcher =
    Launcher::new("node", Target::File, &[NODE_FLAGS]).of(Family::Node).with(&[("watch", &NODE)]);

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
pub static DENO: Launcher = Launcher::new("deno", Target::File, &[DENO_FLAGS]).of(Family::Deno).with(&[
    ("run", &DENO),
    ("serve", &DENO),
    ("x", &DENO_X),
    ("task", &DENO_TASK),
    ("eval", &DENO_TASK),
]);
