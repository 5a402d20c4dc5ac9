//! Works out byte edits until nothing more can be fixed, then previews or writes them.

mod diff;
mod guard;
mod offer;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Finding, Report};
use crate::analysis::discovery::Workspace;
use crate::base::{Error, prose};
use crate::syntax::edit::Edit;
use crate::syntax::{self, Format, Source, Span};
use crate::system::{Buffers, Origin};
use guard::Guard;
pub use offer::{Fix, Safety};

/// One repair can uncover another, and a round that does harm is tried again, but never many times in a row.
const MAX_ROUNDS: usize = 30;

pub struct FixPlan {
    pub rewrites: Vec<Rewrite>,
    /// Why some fixes were left out, and what the user must still do.
    pub notices: Vec<String>,
}

pub struct Rewrite {
    pub original: Arc<Source>,
    pub text: String,
    pub repairs: usize,
}

/// `check` runs the whole check as if the files held the buffers' text.
pub fn plan(
    before: &Report,
    includes_unsafe: bool,
    check: impl Fn(&Buffers) -> Result<Report, Error>,
) -> Result<FixPlan, Error> {
    let mut rewrites = BTreeMap::<PathBuf, Rewrite>::new();
    let (mut buffers, mut guard, mut latest) = (Buffers::default(), Guard::default(), None);
    let mut tasks = BTreeMap::<String, Vec<String>>::new();
    for _ in 0..MAX_ROUNDS {
        let current = latest.as_ref().unwrap_or(before);
        let (mut round, mut repaired) = (Vec::new(), Vec::new());
        for findings in current.findings.chunk_by(|a, b| a.at.is_in(&b.at.source)) {
            let (chosen, edits) = choose(findings, includes_unsafe, &guard);
            if let Some(rewrite) = rewrite(&findings[0].at.source, &edits, chosen.len()) {
                round.push(rewrite);
                repaired.extend(chosen);
            }
        }
        if round.is_empty() {
            break;
        }
        let mut trial = buffers.clone();
        round.iter().for_each(|rewrite| trial.insert(rewrite.original.path.clone(), &rewrite.text));
        let after = check(&trial)?;
        if !guard.accepts(current, &repaired, &after) {
            continue;
        }
        for finding in repaired {
            let Some(task) = finding.fix.as_ref().and_then(Fix::still_to_do) else { continue };
            tasks.entry(task).or_default().push(finding.server.as_ref().unwrap_or(&finding.at.source.name).clone());
        }
        for next in round {
            match rewrites.get_mut(&next.original.path) {
                Some(rewrite) => (rewrite.text, rewrite.repairs) = (next.text, rewrite.repairs + next.repairs),
                None => drop(rewrites.insert(next.original.path.clone(), next)),
            }
        }
        (buffers, latest) = (trial, Some(after));
    }
    let mut notices = guard.notices;
    notices.extend(tasks.into_iter().map(|(task, subjects)| reminder(&task, subjects)));
    Ok(FixPlan { rewrites: rewrites.into_values().collect(), notices })
}

impl FixPlan {
    /// Leaves out each file that a second client reads through a link, even one outside the paths that were checked.
    pub fn sparing_shared_files(mut self, checked: &Workspace) -> Result<Self, Error> {
        let trees = checked.sites.iter().map(|site| &site.tree).filter(|tree| tree.is_repository);
        let is_rewritten = |root: &&PathBuf| self.rewrites.iter().any(|it| it.original.path.starts_with(root));
        let roots: BTreeSet<_> = trees.map(|tree| &tree.root).collect();
        let roots: Vec<_> = roots.into_iter().filter(is_rewritten).cloned().collect();
        if roots.is_empty() {
            return Ok(self);
        }
        let whole = Workspace::discover(&roots, &Origin::WorkingTree, checked.system.clone(), false)?;
        for Rewrite { original, .. } in self.rewrites.extract_if(.., |it| whole.has_two_readers(&it.original.path)) {
            let name = &original.name;
            self.notices.push(format!("{name} was left as it is, since another client reads it through a link."));
        }
        Ok(self)
    }
}

fn reminder(task: &str, mut subjects: Vec<String>) -> String {
    const MOST_NAMED: usize = 8;
    subjects.sort_unstable();
    subjects.dedup();
    format!("Still to do for {}: {task}.", prose::quoted(subjects, MOST_NAMED))
}

/// The findings of one file whose fixes do not touch an earlier one's, and their edits in order.
fn choose<'f>(findings: &'f [Finding], includes_unsafe: bool, guard: &Guard) -> (Vec<&'f Finding>, Vec<&'f Edit>) {
    let is_one_at_a_time = guard.suspects(&findings[0].at.source.path);
    let (mut chosen, mut edits, mut servers) = (Vec::new(), BTreeMap::<Span, &Edit>::new(), HashSet::default());
    for finding in findings {
        let Some(fix) = finding.fix.as_ref().filter(|fix| includes_unsafe || fix.safety == Safety::Safe) else {
            continue;
        };
        let is_free = |edit: &Edit| {
            let nearest = edits.range(..=Span { start: edit.span.end, end: u32::MAX }).next_back();
            nearest.is_none_or(|(taken, _)| taken.end < edit.span.start)
        };
        let is_possible = guard.permits(finding) && fix.edits.iter().all(is_free);
        if is_possible && (!is_one_at_a_time || servers.insert(&finding.server)) {
            edits.extend(fix.edits.iter().map(|edit| (edit.span, edit)));
            chosen.push(finding);
        }
    }
    (chosen, edits.into_values().collect())
}

/// The file after the edits, unless it would no longer parse.
fn rewrite(source: &Arc<Source>, edits: &[&Edit], repairs: usize) -> Option<Rewrite> {
    let (mut text, mut next) = (String::new(), 0);
    for edit in edits {
        text.push_str(source.text.get(next..edit.span.start as usize)?);
        text.push_str(&edit.text);
        next = edit.span.end as usize;
    }
    if repairs == 0 {
        return None;
    }
    text.push_str(&source.text[next..]);
    let parse = |text: &str| syntax::parse(&Source::detached(text), format_of(source));
    let parsed = parse(&text);
    // Two keys renamed to the same one would lose a value.
    let loses_a_key = !parsed.duplicates.is_empty() && parsed.duplicates.len() > parse(&source.text).duplicates.len();
    (parsed.fault.is_none() && !loses_a_key && text != source.text).then(|| Rewrite {
        original: Arc::clone(source),
        text,
        repairs,
    })
}

fn format_of(source: &Source) -> Format {
    if source.path.extension().is_some_and(|extension| extension == "toml") { Format::Toml } else { Format::Json }
}
