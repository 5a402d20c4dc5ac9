//! A first policy, which allows the servers that a repository has today.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{Decided, Project};
use crate::base::safe;
use crate::clients::Client;
use crate::model::{Launch, Package, Server, Transport};
use crate::policy::advice::{suggest, too_broad};
use crate::policy::{Candidate, Entry, Injection, SubjectKind, package};
use crate::syntax::Text;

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
    /// The first lines of each `[[allow]]`, with the variables that it must permit.
    pub entries: BTreeMap<String, Vec<Injection>>,
    /// Each server that has no entry, with the reason.
    pub left_out: BTreeSet<String>,
    /// Each server whose entry admits more than that server, with an example.
    pub loose: BTreeSet<String>,
}

struct Drafted {
    lines: String,
    /// What else it admits.
    excess: Option<String>,
}

impl Draft {
    pub fn add(&mut self, project: &Project) {
        for decided @ Decided { file, decision, .. } in project.decided().filter(|it| project.shares(it.file)) {
            let (server, client) = (decided.running(), file.client());
            let about =
                |what: &str| safe::line(&format!("`{}` in {}: {what}", server.name, file.source().name)).into_owned();
            if let Some(malware) = decision.malware() {
                self.left_out.insert(about(&malware.to_string()));
                continue;
            }
            let occasion = project.occasion(&file.source().path);
            if (Candidate { server, client, injections: Vec::new(), occasion }).blind_override().is_some() {
                self.left_out.insert(about("it changes a server that only a developer's own file defines"));
            }
            for transport in server.transports() {
                match self.allow(server, transport, client, project.injections(file, server)) {
                    Ok(excess) => self.loose.extend(excess.as_deref().map(about)),
                    Err(why) => drop(self.left_out.insert(about(why))),
                }
            }
        }
    }

    /// Adds an entry for one transport. Says what else that entry admits, or why there can be none.
    pub fn allow(
        &mut self,
        server: &Server,
        transport: &Transport,
        client: &Client,
        mut injections: Vec<Injection>,
    ) -> Result<Option<String>, &'static str> {
        match transport.launch() {
            Some(launch) => injections.extend(launch.assignments.iter().filter_map(Injection::of)),
            None => injections.clear(),
        }
        let Drafted { lines, excess } = entry_for(server, transport, client)?;
        if injections.iter().any(|injection| injection.name.is_none()) {
            return Err("its env file cannot be read");
        }
        self.entries.entry(lines).or_default().extend(injections);
        Ok(excess)
    }

    /// The text of each `[[allow]]`.
    pub fn tables(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|(lines, injections)| {
            let env = suggest::env_line(injections).map(|line| line + "\n").unwrap_or_default();
            format!("[[allow]]\n{lines}\n{env}")
        })
    }

    pub fn render(&self) -> String {
        let mut text = HEADER.to_owned();
        text.push_str(
            "\n# With any [[allow]], a server that matches none is an error, in a developer's own files too.",
        );
        text.extend(self.tables().map(|table| format!("\n{table}")));
        if self.entries.is_empty() {
            text.push_str("\n# [[allow]]\n# package = \"npm:@your-scope/*\"\n");
        }
        text
    }
}

/// A command entry is the tightest, and can go in Cursor's dashboard as it is. But a wildcard before the package could
/// stand for another package, and there a package entry is tighter.
fn entry_for(server: &Server, transport: &Transport, client: &Client) -> Result<Drafted, &'static str> {
    let kind = SubjectKind::of(transport);
    let pattern = suggest::entry_for(kind, &transport.to_string(), client);
    let launch = transport
        .launch()
        .filter(|launch| package::doubt(server, launch).is_none() && launch.wrapper_packages.is_empty());
    let run = launch.and_then(|launch| Some((launch, launch.packages.first().filter(|it| !it.spec.holds_secret())?)));
    let fixes = |package: &Package| {
        let fixed_start = pattern.as_deref().map_or("", |pattern| pattern.split('*').next().unwrap_or_default());
        fixed_start.split(' ').any(|word| word == package.spec.raw())
    };
    if let Some((launch, package)) = run.filter(|(_, package)| !fixes(package)) {
        return Ok(package_entry(launch, package, client));
    }
    let pattern = pattern?;
    let excess = pattern.contains('*').then(|| {
        let example = too_broad::excess(&Entry::of_kind(kind, &Text::detached(&pattern))).map(|excess| excess.example);
        let example = example.unwrap_or_else(|| pattern.replace('*', "anything"));
        format!("a `*` stands for what differs by person, and also admits `{example}`")
    });
    Ok(Drafted { lines: suggest::policy_line(kind, &pattern), excess })
}

fn package_entry(launch: &Launch, package: &Package, client: &Client) -> Drafted {
    let mut lines = format!("package = \"{package}\"");
    let as_written = package.version.as_ref().map(Text::to_string).filter(|it| package.ecosystem.range(it).is_some());
    let version = package.pin().or(as_written);
    lines.extend(version.iter().map(|version| format!("\nversion = \"{version}\"")));
    let arguments = launch.arguments_of(package).iter().map(|it| suggest::with_wildcards(&it.to_string(), client));
    let arguments: Vec<_> = arguments.filter(|argument| !matches!(argument.trim(), "*" | "")).collect();
    if !arguments.is_empty() {
        lines += &format!("\n{}", suggest::list_line("require_args", arguments));
    }
    let versions = if version.is_some() { "" } else { "any version, and " };
    Drafted { lines, excess: Some(format!("its package entry also admits {versions}further arguments")) }
}
