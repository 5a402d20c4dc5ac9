//! What a change does to the text of each policy, line by line. Comments, order and layout do not count.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Change, Item, Past};
use crate::analysis::Scan;
use crate::model::Severity;
use crate::policy::Policy;
use crate::syntax::{Member, Node, Text};

/// An entry, an exception, a rule's level or one item of a list.
struct Line {
    shown: String,
    /// With its secrets, for comparing only.
    raw: String,
}

pub fn between(past: &Past, head: Scan) -> Vec<Change> {
    let mut unmatched: HashMap<_, _> = past.policies.all().into_iter().map(|old| (&old.source.path, old)).collect();
    let mut changes = Vec::new();
    for new in head.policies.all().into_iter().filter(|new| !past.is_nested(&new.source.path)) {
        let path = &new.source.path;
        let moved = || past.moved_policy(path.parent()?, Some(new)).and_then(|old| unmatched.get(&old.source.path));
        let old = unmatched.get(path).or_else(|| moved().filter(|_| past.is_added(path))).copied();
        let mut add = |verb, name: String| {
            changes.push(Change {
                item: Item::Policy,
                verb,
                file: new.source.name.clone(),
                name,
                before: None,
                after: None,
            });
        };
        match old {
            Some(old) => {
                unmatched.remove(&old.source.path);
                if old.source.path != *path {
                    add("moved", format!("the policy, from {}", old.source.name));
                }
                compare(old, new, &mut add);
            }
            None if past.is_added(path) => {
                add("added", "the policy".to_owned());
                lines(new).into_iter().for_each(|line| add("added", line.shown));
                levels(None, new, &mut add);
            }
            // The commit has it too, and it could not be used there.
            None if past.unusable.iter().any(|it| it.name == new.source.name) => {
                add("repaired", "the policy".to_owned())
            }
            None => {}
        }
    }
    let mut deleted: Vec<_> = unmatched.into_values().filter(|old| past.is_removed(&old.source.path)).collect();
    deleted.sort_by_key(|old| &old.source.name);
    changes.extend(deleted.into_iter().map(deletion));
    changes
}

fn deletion(old: &Arc<Policy>) -> Change {
    let (file, name) = (old.source.name.clone(), "the policy".to_owned());
    Change { item: Item::Policy, verb: "deleted", file, name, before: None, after: None }
}

fn compare(old: &Policy, new: &Policy, add: &mut impl FnMut(&'static str, String)) {
    if old.source.text == new.source.text {
        return;
    }
    let (before, after) = (lines(old), lines(new));
    for (verb, own, other) in [("removed", &before, &after), ("added", &after, &before)] {
        let kept: HashSet<_> = other.iter().map(|line| &line.raw).collect();
        own.iter().filter(|line| !kept.contains(&line.raw)).for_each(|line| add(verb, line.shown.clone()));
    }
    levels(Some(old), new, add);
}

fn levels(old: Option<&Policy>, new: &Policy, add: &mut impl FnMut(&'static str, String)) {
    let line = |rule, level: Option<Severity>| format!("[rules] {rule} = \"{}\"", level.map_or("off", Severity::name));
    for &(rule, level) in &new.levels {
        let verb = match old.and_then(|old| old.level(rule)) {
            Some(before) if before == level => continue,
            Some(before) if before < level => "raised",
            Some(_) => "lowered",
            None if level <= Some(Severity::Note) => "lowered",
            None => "set",
        };
        add(verb, line(rule, level));
    }
    let dropped = old.iter().flat_map(|old| &old.levels).filter(|(rule, _)| new.level(rule).is_none());
    dropped.for_each(|&(rule, level)| add("removed", line(rule, level)));
}

/// All but the levels.
fn lines(policy: &Policy) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut add = |write: &dyn Fn(fn(&Text) -> String) -> String| {
        lines.push(Line { shown: write(Text::to_string), raw: write(|text| text.raw().to_owned()) });
    };
    for Member { key: section, value } in policy.root.iter().flat_map(Node::members).filter(|it| it.key != *"rules") {
        for table in value.items() {
            let mut members: Vec<_> = table.members().iter().collect();
            members.sort_by_key(|member| {
                (!["command", "url", "package", "rule"].contains(&member.key.raw()), member.key.raw())
            });
            add(&|show| {
                let keys: Vec<_> =
                    members.iter().map(|it| format!("{} = {}", it.key, written(&it.value, show))).collect();
                format!("[[{section}]] {}", keys.join(", "))
            });
        }
        for Member { key, value } in value.members() {
            value.items().iter().for_each(|item| add(&|show| format!("[{section}] {key}: {}", written(item, show))));
        }
    }
    lines
}

fn written(value: &Node, show: fn(&Text) -> String) -> String {
    match value.scalar() {
        Some(text) => format!("\"{}\"", show(&text)),
        None => format!("[{}]", value.items().iter().map(|item| written(item, show)).collect::<Vec<_>>().join(", ")),
    }
}
