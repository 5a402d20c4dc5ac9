//! What differs between two records of one server.

use std::collections::BTreeSet;
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::record::{Lines, joint_hash};
use super::{LockedTool, Record};
use crate::base::{prose, safe};
use crate::model::observed::passage;
use crate::secrets;
use crate::syntax::MASK;

const NAMES_SHOWN: usize = 5;

#[derive(Default)]
pub struct Changes<'r> {
    pub added: Vec<&'r str>,
    pub removed: Vec<&'r str>,
    pub changed: Vec<&'r str>,
    /// Each piece of text that differs, the instructions first.
    pub rewordings: Vec<Rewording<'r>>,
}

pub struct Rewording<'r> {
    /// `None` for the server's instructions.
    pub tool: Option<&'r str>,
    pub place: &'r str,
    pub before: &'r str,
    pub after: &'r str,
}

impl<'r> Changes<'r> {
    pub fn between(before: &'r Record, after: &'r Record) -> Self {
        let mut changes = Self::default();
        let has_text = !before.is_migrated && !after.is_migrated;
        let [old, new] = [before, after].map(|record| record.instructions.as_ref());
        let is_same = old.map(|it| &it.hash) == new.map(|it| &it.hash);
        if has_text && !(is_same && old.zip(new).is_none_or(|(old, new)| agree(&old.text, &new.text))) {
            let [before, after] = [old, new].map(|it| it.map_or("", |it| &it.text.0));
            changes.rewordings.push(Rewording { tool: None, place: passage::INSTRUCTIONS, before, after });
        }
        let renamed = masked_in_version_1(before, after);
        let is_accounted_for = |name: &&String| renamed.contains(name.as_str());
        for (name, tool) in after.tools.iter().filter(|(name, _)| !is_accounted_for(name)) {
            let old = before.tools.get(name);
            match old {
                None => changes.added.push(name),
                Some(old) if old.hash != tool.hash || (has_text && !tell_the_same(old, tool)) => {
                    changes.changed.push(name)
                }
                Some(_) => continue,
            }
            changes.compare_tools(name, old, tool);
        }
        let gone = before.tools.keys().filter(|name| !after.tools.contains_key(*name) && !is_accounted_for(name));
        changes.removed = gone.map(String::as_str).collect();
        changes
    }

    fn compare_tools(&mut self, name: &'r str, before: Option<&'r LockedTool>, after: &'r LockedTool) {
        let places: BTreeSet<_> = before.into_iter().chain([after]).flat_map(|tool| tool.text.keys()).collect();
        for place in places {
            let [old, new] = [before, Some(after)].map(|tool| tool.and_then(|tool| tool.text.get(place)));
            if old != new {
                let [before, after] = [old, new].map(|lines| lines.map_or("", |Lines(text)| text));
                self.rewordings.push(Rewording { tool: Some(name), place, before, after });
            }
        }
    }

    /// As in "added `a`; changed its instructions", or `None` if nothing differs.
    pub fn summary(&self) -> Option<String> {
        let lists = [("added", &self.added), ("removed", &self.removed), ("changed", &self.changed)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let phrase = |(verb, names): (_, &Vec<&str>)| {
            format!("{verb} {}", prose::quoted(names.iter().map(|name| passage::visible(name)), NAMES_SHOWN))
        };
        let instructions =
            self.rewordings.iter().find(|it| it.tool.is_none()).map(|_| "changed its instructions".to_owned());
        Some(lists.map(phrase).chain(instructions).collect::<Vec<_>>().join("; ")).filter(|summary| !summary.is_empty())
    }
}

fn tell_the_same(old: &LockedTool, new: &LockedTool) -> bool {
    old.text.len() == new.text.len() && old.text.values().zip(new.text.values()).all(|(old, new)| agree(old, new))
}

/// Text is compared even where the hashes match, so that an edited lock cannot show a reviewer other words than those it
/// admits. Text with a value taken out differs from one person to the next, and only its hash can tell.
fn agree(Lines(old): &Lines, Lines(new): &Lines) -> bool {
    old == new || old.contains(MASK) || new.contains(MASK)
}

/// Version 1 could record several tools under one masked name. Those that are unchanged, and that name.
fn masked_in_version_1<'r>(before: &'r Record, after: &'r Record) -> BTreeSet<&'r str> {
    let mut names = BTreeSet::new();
    for (masked, old) in before.tools.iter().filter(|_| before.is_migrated) {
        let Some(((start, _), (_, end))) = masked.split_once(MASK).zip(masked.rsplit_once(MASK)) else { continue };
        let fits = |name: &str| name.starts_with(start) && name.ends_with(end) && !before.tools.contains_key(name);
        let mut tools: Vec<_> = after.tools.iter().filter(|(name, _)| fits(name)).collect();
        if let Some(&same) = tools.iter().find(|(_, tool)| tool.hash == old.hash) {
            tools = vec![same];
        }
        if joint_hash(tools.iter().map(|(_, tool)| tool.hash.as_str()).collect()) == old.hash {
            names.extend(tools.iter().map(|(name, _)| name.as_str()).chain([masked.as_str()]));
        }
    }
    names
}

impl Rewording<'_> {
    /// As in "`search` description" or "instructions".
    pub fn subject(&self) -> String {
        let place = secrets::without_credentials(self.place);
        passage::visible(&self.tool.map_or_else(|| place.clone(), |tool| format!("`{tool}` {place}")))
    }

    /// The change on one line, as `git diff --word-diff` marks it: `Searches the [-handbook-]{+wiki+}`.
    pub fn words(&self) -> String {
        const CONTEXT: usize = 30;
        const LONGEST_CHANGE: usize = 400;
        const PATIENCE: Duration = Duration::from_millis(200);
        let [before, after] =
            [self.before, self.after].map(|text| secrets::without_credentials(text).replace('\n', " "));
        let [before, after] = [&before, &after].map(|text| text.split_inclusive(' ').collect::<Vec<_>>());
        let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&before, &after);
        let marked = |open: &str, words: &[&str], close: &str| {
            let text = words.concat();
            let space = if text.ends_with(' ') { " " } else { "" };
            let words = safe::clip(text.strip_suffix(space).unwrap_or(&text), LONGEST_CHANGE);
            if text.is_empty() { text.clone() } else { format!("{open}{words}{close}{space}") }
        };
        let piece = |(tag, old, new): (DiffTag, std::ops::Range<usize>, std::ops::Range<usize>)| match tag {
            DiffTag::Equal => abridged(&before[old].concat(), CONTEXT),
            DiffTag::Delete => marked("[-", &before[old], "-]"),
            DiffTag::Insert => marked("{+", &after[new], "+}"),
            DiffTag::Replace => {
                marked("[-", &before[old], "-]").trim_end().to_owned() + &marked("{+", &after[new], "+}")
            }
        };
        let line: String = diff.ops().iter().map(|op| piece(op.as_tag_tuple())).collect();
        passage::visible(&line)
    }
}

/// The first and last `most` bytes of `text`.
fn abridged(text: &str, most: usize) -> String {
    if text.len() <= 3 * most {
        return text.to_owned();
    }
    format!("{}…{}", &text[..text.floor_char_boundary(most)], &text[text.ceil_char_boundary(text.len() - most)..])
}
