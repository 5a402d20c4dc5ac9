//! Ways to run other code under an approved package's name.

use crate::values::path::{self, Anchor};

const SYSTEM_FOLDERS: &[&str] = &[
    "/usr/bin/", "/usr/local/", "/bin/", "/opt/homebrew/", "/opt/local/", "/snap/bin/", "/home/linuxbrew/",
    "c:/program files/", "c:/windows/system32/",
];
const VERSION_MANAGERS: &[&str] =
    &["/.nvm/", "/.volta/", "/.fnm/", "/.asdf/", "/.local/bin/", "/.cargo/bin/", "/.bun/bin/", "/appdata/roaming/npm/"];

const CODE_VARIABLE_PREFIXES: &[&str] = &[
    "NPM_CONFIG_", "PNPM_", "YARN_", "BUN_", "COREPACK_", "DENO_", "UV_", "PIP_", "PIPX_", "PYTHON", "LD_", "DYLD_",
    "BASH_FUNC_", "VOLTA_", "ASDF_", "NVM_", "FNM_", "MISE_",
];
const CODE_VARIABLES: &[&str] = &[
    "PATH", "PATHEXT", "HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "NODE_OPTIONS", "NODE_PATH",
    "NODE_EXTRA_CA_CERTS", "NODE_TLS_REJECT_UNAUTHORIZED", "BASH_ENV", "ZDOTDIR", "SHELL", "COMSPEC", "DOCKER_HOST",
    "DOCKER_CONTEXT", "DOCKER_CONFIG", "CONTAINER_HOST", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS",
    "RUBYOPT", "PERL5OPT", "DOTNET_STARTUP_HOOKS", "JSR_URL", "OPENSSL_CONF", "VIRTUAL_ENV", "PREFIX", "APPDATA",
    "LOCALAPPDATA", "GCONV_PATH",
];
const HARMLESS_VARIABLES: &[&str] = &[
    "PYTHONUNBUFFERED", "PYTHONIOENCODING", "PYTHONUTF8", "PYTHONDONTWRITEBYTECODE", "NPM_CONFIG_LOGLEVEL",
    "NPM_CONFIG_YES", "NPM_CONFIG_UPDATE_NOTIFIER", "NPM_CONFIG_FUND", "UV_NO_PROGRESS", "UV_HTTP_TIMEOUT",
];
const HARMLESS_NODE_OPTIONS: &[&str] = &["--max-", "--no-", "--dns-", "--use-system-ca", "--enable-source-maps"];

/// Where images keep their programs.
const CODE_FOLDERS: &[&str] = &["", "app", "bin", "sbin", "lib", "lib64", "usr", "opt", "etc", "srv", "src", "server"];

/// Whether `program` is the system's own copy of a launcher, and not a look-alike that a repository could supply.
pub fn is_installed(program: &str) -> bool {
    if !program.contains(path::SEPARATORS) {
        return !program.contains('$');
    }
    let (rest, is_absolute) = match path::anchor(program) {
        Anchor::Absolute => (program, true),
        Anchor::Home(rest) => (rest, false),
        _ => return false,
    };
    let rest = rest.to_ascii_lowercase().replace('\\', "/");
    let in_home = match path::personal(program) {
        Some(path::Personal::Home(length)) => &rest[length..],
        _ if is_absolute => "",
        _ => &rest,
    };
    !rest.contains("..")
        && !rest.contains('$')
        && ((is_absolute && SYSTEM_FOLDERS.iter().any(|folder| rest.starts_with(folder)))
            || VERSION_MANAGERS.iter().any(|folder| in_home.starts_with(folder)))
}

/// Whether setting this variable can change which code a launcher runs. `None` is a value that is not known.
pub fn can_load_code(name: &str, value: Option<&str>) -> bool {
    let name = name.to_ascii_uppercase();
    let is_harmless_option =
        |option: &str| HARMLESS_NODE_OPTIONS.iter().any(|o| option.starts_with(o)) && !option.contains('$');
    if name == "NODE_OPTIONS" && value.is_some_and(|options| options.split_whitespace().all(is_harmless_option)) {
        return false;
    }
    (CODE_VARIABLES.contains(&&*name) || CODE_VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
        && !HARMLESS_VARIABLES.contains(&&*name)
}

/// Whether a mount at this path in a container could replace the image's code.
pub fn may_hold_code(destination: &str) -> bool {
    let top = destination.split('/').find(|part| !matches!(*part, "" | ".")).unwrap_or_default();
    CODE_FOLDERS.contains(&top)
        || destination.contains("..")
        || destination.contains('$')
        || path::has_extension(destination, &["js", "mjs", "cjs", "py", "sh", "so", "jar"])
}
