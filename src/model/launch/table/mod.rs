//! Launchers and their flags, from each one's own help. A flag that is not listed is never trusted by a policy.

mod bridges;
mod containers;
mod javascript;
mod languages;
mod python;
mod shells;
mod wrappers;

use super::launcher::Launcher;

/// `program` is in lower case, without its folder or extension.
pub fn find(program: &str) -> Option<&'static Launcher> {
    Some(match program {
        "npx" => &javascript::NPX,
        "npm" => &javascript::NPM,
        "pnpm" => &javascript::PNPM,
        "pnpx" | "pnx" => &javascript::PNPM_DLX,
        "yarn" => &javascript::YARN,
        "bun" => &javascript::BUN,
        "bunx" => &javascript::BUNX,
        "uv" => &python::UV,
        "uvx" => &python::UVX,
        "pip" | "pip3" => &python::PIP,
        "pipx" => &python::PIPX,
        "docker" | "podman" | "nerdctl" => &containers::DOCKER,
        "node" | "nodejs" | "tsx" | "ts-node" | "vite-node" | "nodemon" => &javascript::NODE,
        "deno" => &javascript::DENO,
        "py" => &python::PYTHON,
        "java" => &languages::JAVA,
        "dotnet" => &languages::DOTNET,
        "php" => &languages::PHP,
        "ruby" => &languages::RUBY,
        "go" => &languages::GO,
        "cargo" => &languages::CARGO,
        "poetry" | "pipenv" | "pdm" | "hatch" | "bundle" => &languages::PROJECT_TOOL,
        "mcp" | "fastmcp" => &python::MCP,
        "env" | "cross-env" | "export" | "set" => &shells::ENV,
        "exec" | "command" | "nohup" | "call" => &shells::EXEC,
        "sudo" | "doas" => &shells::SUDO,
        "cd" | "pushd" | "set-location" => &shells::CD,
        "source" | "." => &shells::SOURCE,
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "fish" => &shells::SH,
        "cmd" => &shells::CMD,
        "powershell" | "pwsh" => &shells::POWERSHELL,
        "jq" | "sed" | "awk" | "grep" | "tr" | "cut" => &shells::FILTER,
        "wsl" => &shells::WSL,
        "ssh" => &shells::SSH,
        "op" => &wrappers::OP,
        "dotenv" | "dotenv-cli" => &wrappers::DOTENV,
        "dotenvx" => &wrappers::DOTENVX,
        "env-cmd" => &wrappers::ENV_CMD,
        "doppler" => &wrappers::DOPPLER,
        "infisical" => &wrappers::INFISICAL,
        "aws-vault" => &wrappers::AWS_VAULT,
        "git" => &wrappers::GIT,
        "timeout" => &wrappers::TIMEOUT,
        "nice" => &wrappers::NICE,
        "mcp-remote" => &bridges::MCP_REMOTE,
        "supergateway" => &bridges::SUPERGATEWAY,
        "mcp-proxy" => &bridges::MCP_PROXY,
        _ if program.strip_prefix("python").is_some_and(|v| v.chars().all(|c| c.is_ascii_digit() || c == '.')) => {
            &python::PYTHON
        }
        _ => return None,
    })
}

/// A launcher that is started as a script, as in `node npx-cli.js`.
pub fn find_script(file_name: &str) -> Option<&'static Launcher> {
    match file_name {
        "npx-cli.js" => Some(&javascript::NPX),
        "npm-cli.js" => Some(&javascript::NPM),
        "pnpm.cjs" | "pnpm.mjs" => Some(&javascript::PNPM),
        "pnpx.cjs" | "pnpx.mjs" => Some(&javascript::PNPM_DLX),
        "yarn.js" | "yarn.cjs" => Some(&javascript::YARN),
        _ => None,
    }
}
