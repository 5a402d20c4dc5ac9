//! The servers, approvals and lock records that a change adds, removes or alters, and the verdicts that it turns.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Past;
use crate::analysis::{Analysis, Decided, Project};
use crate::base::{self, prose};
use crate::model::Server;
use crate::model::lock::{LOCK_FILE, Lock, Record};
use crate::secrets;
use crate::system::System;

#[derive(Clone)]
pub struct Change {
    pub item: Item,
    /// As in "added", "lowered" or "will block".
    pub verb: &'static str,
    pub file: String,
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    /// A line of a policy.
    Policy,
    /// A server on which the old policy and the new disagree.
    Verdict,
    /// A server's record in the lock.
    Lock,
    Server,
    Approval,
}

#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub servers: bool,
    pub verdicts: bool,
}

/// One item, as one version of a repository has it.
pub struct Listed {
    item: Item,
    path: PathBuf,
    file: String,
    name: String,
    shown: String,
    /// A hash of all that matters about it, secrets included. For a verdict, whether the policy refuses the server.
    substance: u64,
}

pub fn list(analysis: &Analysis, system: &System, wanted: Wanted) -> Vec<Listed> {
    let mut listed = Vec::new();
    let mut add = |item, path: &Path, name, shown, substance| {
        listed.push(Listed { item, path: path.to_owned(), file: system.name(path), name, shown, substance });
    };
    for project in analysis.projects.iter().filter(|project| !project.is_users()) {
        for decided @ Decided { file, decision, .. } in project.decided().filter(|_| wanted.servers || wanted.verdicts)
        {
            let server = decided.running();
            let (path, name) = (&file.source().path, || server.name.to_string());
            if wanted.servers {
                add(Item::Server, path, name(), describe(server), project.behaviour(file, server));
            }
            if wanted.verdicts {
                add(Item::Verdict, path, name(), describe(server), u64::from(decision.admission.enforced.is_some()));
            }
        }
        for file in project.files().iter().filter(|_| wanted.servers) {
            for tools in file.approvals.iter().filter_map(|approval| approval.allowed()) {
                add(Item::Approval, &file.source().path, tools.to_string(), String::new(), 0);
            }
        }
        for (name, shown, substance) in lock_records(project) {
            add(Item::Lock, &project.site.root.join(LOCK_FILE), name, shown, substance);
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

fn lock_records(project: &Project) -> Vec<(String, String, u64)> {
    match Lock::read(&project.site.tree, &project.site.root) {
        Ok(lock) => {
            let clients = lock.iter().flat_map(|lock| &lock.clients);
            let records = clients.flat_map(|(client, records)| records.iter().map(move |record| (client, record)));
            let row = |(client, (name, record)): (&String, (&String, &Record))| {
                let name = secrets::without_credentials(&format!("{name} ({client})"));
                (name, prose::list(record.tools.keys(), 12), base::hash(serde_json::to_string(record).ok()))
            };
            records.map(row).collect()
        }
        Err(_) => vec![("every server".to_owned(), "a file that cannot be read".to_owned(), 0)],
    }
}

/// The items that differ, each as it is on the two sides.
fn differing<'l>(
    before: &'l [Listed],
    after: &'l [Listed],
    keeps: impl Fn(Item) -> bool,
) -> Vec<[Option<&'l Listed>; 2]> {
    let mut both = BTreeMap::<_, [Option<&Listed>; 2]>::new();
    for (side, version) in [before, after].into_iter().enumerate() {
        for listed in version.iter().filter(|listed| keeps(listed.item)) {
            both.entry((listed.item, &listed.file, &listed.name)).or_default()[side] = Some(listed);
        }
    }
    let differs = |[old, new]: &[Option<&Listed>; 2]| {
        old.map(|it| (&it.shown, it.substance)) != new.map(|it| (&it.shown, it.substance))
    };
    both.into_values().filter(differs).collect()
}

pub fn between(before: &[Listed], after: &[Listed], past: &Past) -> Vec<Change> {
    let pairs = differing(before, after, |item| item != Item::Verdict);
    // What leaves with a deleted file and comes back unchanged in a new one has only moved.
    let likeness = |it: &Listed| base::hash((it.item, it.path.file_name(), &it.name, it.substance));
    let mut sides = HashMap::<u64, [usize; 2]>::default();
    let move_of = |pair: &[Option<&Listed>; 2]| match pair {
        [Some(old), None] if past.is_removed(&old.path) => Some((likeness(old), 0)),
        [None, Some(new)] if past.is_added(&new.path) => Some((likeness(new), 1)),
        _ => None,
    };
    pairs.iter().filter_map(move_of).for_each(|(key, side)| sides.entry(key).or_default()[1 - side] += 1);

    let mut changes = Vec::new();
    for pair in pairs {
        let twins = move_of(&pair).and_then(|(key, side)| sides.get_mut(&key).map(|counts| &mut counts[side]));
        let has_moved = twins.filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let (verb, listed) = match pair {
            [None, Some(new)] => (if has_moved { "moved" } else { "added" }, new),
            [Some(old), None] if !has_moved => ("removed", old),
            [Some(old), Some(new)] if old.shown == new.shown && new.item == Item::Server => {
                ("changed (a value that is not shown)", new)
            }
            [Some(_), Some(new)] => ("changed", new),
            _ => continue,
        };
        changes.push(change(verb, listed, pair));
    }
    changes
}

/// The same files under the old policy and under the new.
pub fn in_verdicts(with_old: &[Listed], with_new: &[Listed]) -> Vec<Change> {
    let turned = differing(with_old, with_new, |item| item == Item::Verdict).into_iter().filter_map(|pair| {
        let (verb, listed) = match pair {
            [_, Some(new)] if new.substance != 0 => ("will block", new),
            [Some(_), Some(new)] => ("will admit", new),
            [Some(old), None] => ("will not check", old),
            [None, _] => return None,
        };
        Some(change(verb, listed, [None, Some(listed)]))
    });
    turned.collect()
}

fn change(verb: &'static str, listed: &Listed, sides: [Option<&Listed>; 2]) -> Change {
    let [before, after] = sides.map(|side| side.map(|listed| listed.shown.clone()));
    Change { item: listed.item, verb, file: listed.file.clone(), name: listed.name.clone(), before, after }
}
