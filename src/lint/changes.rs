//! The servers and auto-approvals that were added, removed or changed since a commit.

use std::collections::BTreeMap;

use super::{Change, Item};
use crate::analysis::Analysis;
use crate::base::{self, prose};
use crate::model::Server;

/// A server or an approval, as one version of a repository has it.
pub struct Listed {
    item: Item,
    file: String,
    name: String,
    shown: String,
    /// A hash of all that it does, secrets included.
    behaviour: u64,
}

pub fn list(analysis: &Analysis) -> Vec<Listed> {
    let mut listed = Vec::new();
    for file in analysis.projects.iter().filter(|project| !project.is_users()).flat_map(|project| project.files()) {
        let mut add = |item, name, shown, behaviour| {
            listed.push(Listed { item, file: file.source().name.clone(), name, shown, behaviour });
        };
        for server in &file.servers {
            add(Item::Server, server.name.to_string(), describe(server), base::hash(server.behaviour()));
        }
        for tools in file.approvals.iter().filter_map(|approval| approval.allowed()) {
            add(Item::Approval, tools.to_string(), String::new(), 0);
        }
    }
    listed
}

fn describe(server: &Server) -> String {
    let runs = prose::list(server.transports(), 3);
    match prose::list(server.settings().map(|setting| &setting.name), 8) {
        names if names.is_empty() => runs,
        names => format!("{runs} (with {names})"),
    }
}

pub fn between(before: &[Listed], after: &[Listed]) -> Vec<Change> {
    let mut both = BTreeMap::<_, [Option<&Listed>; 2]>::new();
    for (side, version) in [before, after].into_iter().enumerate() {
        for listed in version {
            both.entry((listed.item, &listed.file, &listed.name)).or_default()[side] = Some(listed);
        }
    }
    let mut changes = Vec::new();
    for ((item, file, name), sides) in both {
        let [old, new] = sides.map(|side| side.map(|listed| (&listed.shown, listed.behaviour)));
        if old != new {
            let [before, after] = sides.map(|side| side.map(|listed| listed.shown.clone()));
            changes.push(Change { item, file: file.clone(), name: name.clone(), before, after });
        }
    }
    changes
}
