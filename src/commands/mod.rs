//! The command line. Each command has its arguments, its steps and its own rendering in one file or folder.

mod allowlist;
mod check;
mod doctor;
mod explain;
mod failure;
mod init;
mod lsp;
mod options;
mod output;
mod probe;
mod servers;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use failure::Failure;

/// Finds why an MCP server will not load in Cursor's editor, CLI or cloud agents, and whether your team allows it.
#[derive(Parser)]
#[command(name = "mcpolicy", version, after_help = "Exit status: 0 passed, 1 findings, 2 could not check.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that starting one command costs nothing for the options of the others.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Lint MCP configuration, and check it against the policy
    Check(check::Args),
    /// Say why each server does not work on this machine, and what to do
    Doctor(doctor::Args),
    /// Show where each server loads, or report on many repositories
    Servers(servers::Args),
    /// Draft, try and export an admin's allowlist, over many repositories
    #[command(subcommand)]
    Allowlist(allowlist::Command),
    /// Start or contact the servers, and check what they offer
    Probe(probe::Args),
    /// Write a first mcpolicy.toml that fits this repository
    Init(init::Args),
    /// Show one rule's page, or list the rules
    Explain(explain::Args),
    /// Show findings in an editor, as a language server
    Lsp(lsp::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Passed,
    Failed,
    CouldNotCheck,
}

impl Exit {
    fn of(has_failure: bool, has_unread: bool) -> Self {
        match (has_failure, has_unread) {
            (_, true) => Self::CouldNotCheck,
            (true, false) => Self::Failed,
            (false, false) => Self::Passed,
        }
    }
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Servers(args) => servers::run(&args),
        Command::Allowlist(command) => allowlist::run(&command),
        Command::Probe(args) => probe::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Completions { shell } => completions(shell),
    };
    let status = outcome.unwrap_or_else(|error| {
        output::complain(&error);
        Exit::CouldNotCheck
    });
    ExitCode::from(status as u8)
}

fn completions(shell: clap_complete::Shell) -> Result<Exit, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mcpolicy", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
