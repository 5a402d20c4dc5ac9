//! A first policy, which allows the servers that a repository has today.

use std::collections::BTreeSet;

use crate::analysis::{Decided, Project};
use crate::base::safe;
use crate::clients::Client;
use crate::model::{EnvFile, Package, Server, Transport};
use crate::policy::advice::suggest;
use crate::policy::{SubjectKind, package};

const HEADER: &str = r#"# The MCP policy for this repository. `mcpolicy check` enforces it.

# Declare where servers must work: faults there become errors, and faults elsewhere go quiet.
# [targets]
# surfaces = ["editor", "cli", "cloud"]
# systems = ["linux", "macos", "windows"]

# Tools that must always ask first.
# [approvals]
# deny = ["*:delete_*"]
"#;

#[derive(Default)]
pub struct Draft {
    /// The keys of each `[[allow]]`.
    pub entries: BTreeSet<String>,
    /// Each server that has no entry, with the reason.
    pub left_out: BTreeSet<String>,
}

impl Draft {
    pub fn add(&mut self, project: &Project) {
        for Decided { file, server, decision } in project.decided().filter(|it| project.shares(it.file)) {
            let mut leave_out = |why: &str| {
                self.left_out
                    .insert(safe::line(&format!("`{}` in {}: {why}", server.name, file.source().name)).into_owned());
            };
            if let Some(malware) = decision.malware() {
                leave_out(&malware.to_string());
                continue;
            }
            for transport in server.transports() {
                match entry_for(server, transport, &project.env_file_of(server), file.client()) {
                    Ok(entry) => drop(self.entries.insert(entry)),
                    Err(why) => leave_out(why),
                }
            }
        }
    }

    pub fn render(&self) -> String {
        let mut text = HEADER.to_owned();
        text.push_str(
            "\n# With any [[allow]], a server that matches none is an error, in a developer's own files too.",
        );
        text.extend(self.entries.iter().map(|entry| format!("\n[[allow]]\n{entry}\n")));
        if self.entries.is_empty() {
            text.push_str("\n# [[allow]]\n# package = \"npm:@your-scope/*\"\n");
        }
        text
    }
}

/// An exact entry can go in Cursor's dashboard as it is. Where one would need a wildcard, a package entry is tighter.
fn entry_for(
    server: &Server,
    transport: &Transport,
    env_file: &EnvFile,
    client: &Client,
) -> Result<String, &'static str> {
    let kind = SubjectKind::of(transport);
    let launch = transport.launch().filter(|launch| package::doubt(server, launch, env_file).is_none());
    let package = launch.and_then(|launch| launch.packages.first()).filter(|package| !package.spec.holds_secret());
    match (suggest::entry_for(kind, &transport.to_string(), client), package) {
        (Ok(pattern), _) if !pattern.contains('*') => Ok(suggest::policy_line(kind, &pattern)),
        (_, Some(package)) => Ok(package_lines(package)),
        (pattern, None) => pattern.map(|pattern| suggest::policy_line(kind, &pattern)),
    }
}

fn package_lines(package: &Package) -> String {
    let pinned = package.pin();
    format!("package = \"{package}\"{}", pinned.map(|pin| format!("\nversion = \"{pin}\"")).unwrap_or_default())
}
