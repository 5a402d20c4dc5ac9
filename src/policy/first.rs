//! A first policy, which allows the servers that a repository has today.

use std::collections::BTreeSet;

use super::{Kind, package, tight};
use crate::clients::Client;
use crate::model::{EnvFile, Package, Server, Transport};
use crate::values::version;

const HEADER: &str = r#"# The MCP policy for this repository. `mcpolicy check` enforces it.

# Declare where servers must work: faults there become errors, and faults elsewhere go quiet.
# [targets]
# surfaces = ["editor", "cli", "cloud"]
# systems = ["linux", "macos", "windows"]

# Tools that must always ask first.
# [approvals]
# deny = ["*:delete_*"]
"#;

/// The keys of the entry that admits a server, or why there is none.
pub type Line = Result<String, String>;

/// An exact entry can go in Cursor's dashboard as it is. Where one would need a wildcard, a package entry is tighter.
pub fn entry_for(
    server: &Server,
    transport: &Transport,
    env_file: &EnvFile,
    client: &Client,
) -> Result<String, &'static str> {
    let kind = Kind::of(transport);
    let launch = transport.launch().filter(|launch| package::doubt(server, launch, env_file).is_none());
    let package = launch.and_then(|launch| launch.packages.first()).filter(|package| !package.spec.holds_secret());
    match (tight::entry_for(kind, &transport.to_string(), client), package) {
        (Ok(pattern), _) if !pattern.contains('*') => Ok(tight::policy_line(kind, &pattern)),
        (_, Some(package)) => Ok(package_lines(package)),
        (pattern, None) => pattern.map(|pattern| tight::policy_line(kind, &pattern)),
    }
}

fn package_lines(package: &Package) -> String {
    let pinned = package.versions().as_singleton().map(ToString::to_string).filter(|pin| version::range(pin).is_some());
    format!("package = \"{package}\"{}", pinned.map(|pin| format!("\nversion = \"{pin}\"")).unwrap_or_default())
}

pub fn render(lines: &BTreeSet<Line>) -> String {
    let mut text = HEADER.to_owned();
    if lines.iter().any(Result::is_err) && lines.iter().any(Result::is_ok) {
        text.push_str("\n# Once these servers can be listed, delete the [rules] table to enforce the list.\n");
        text.extend(lines.iter().filter_map(|line| line.as_ref().err()).map(|why| format!("# - {why}\n")));
        text.push_str("[rules]\nserver-not-allowed = \"note\"\n");
    }
    text.push_str("\n# With any [[allow]], a server that matches none is an error, in a developer's own files too.");
    text.extend(lines.iter().flatten().map(|line| format!("\n[[allow]]\n{line}\n")));
    if !lines.iter().any(Result::is_ok) {
        text.push_str("\n# [[allow]]\n# package = \"npm:@your-scope/*\"\n");
    }
    text
}
