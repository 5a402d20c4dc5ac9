//! Works out byte edits until nothing more can be fixed, then previews or writes them.

mod diff;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Finding, Report, Safety, Unwanted};
use crate::base::Error;
use crate::model::Surfaces;
use crate::syntax::edit::Edit;
use crate::syntax::{self, Format, Source, Span};
use crate::system::Buffers;

/// One repair can uncover another, but never many in a row.
const MAX_ROUNDS: usize = 10;

pub struct FixPlan {
    pub rewrites: Vec<Rewrite>,
    /// Why some fixes were left out.
    pub notices: Vec<String>,
}

pub struct Rewrite {
    pub original: Arc<Source>,
    pub text: String,
    pub repairs: usize,
}

/// The files, and the servers in them, whose fixes turned out to start an unwanted server. `None` is every fix there.
type Banned = HashSet<(PathBuf, Option<String>)>;

/// `check` runs the whole check as if the files held the buffers' text.
pub fn plan(
    before: &Report,
    includes_unsafe: bool,
    check: impl Fn(&Buffers) -> Result<Report, Error>,
) -> Result<FixPlan, Error> {
    let mut rewrites = BTreeMap::<PathBuf, Rewrite>::new();
    let (mut buffers, mut banned) = (Buffers::default(), Banned::default());
    let (mut latest, mut notices) = (None, Vec::new());
    for _ in 0..MAX_ROUNDS {
        let current = latest.as_ref().unwrap_or(before);
        let in_files = current.findings.chunk_by(|a, b| a.at.is_in(&b.at.source));
        let round: Vec<_> = in_files.filter_map(|findings| repair(findings, includes_unsafe, &banned)).collect();
        if round.is_empty() {
            break;
        }
        let mut trial = buffers.clone();
        round.iter().for_each(|rewrite| trial.insert(rewrite.original.path.clone(), &rewrite.text));
        let after = check(&trial)?;
        // A fix can reveal what a server runs, so only the outcome shows for certain that it woke none.
        let woken = woken(current, &after);
        for Unwanted { source, name, why, .. } in &woken {
            if banned.insert((source.path.clone(), Some(name.clone()))) {
                notices.push(format!(
                    "A fix was left out of {}: it would start `{name}`, and {}.",
                    source.name,
                    why.describe()
                ));
            } else {
                banned.insert((source.path.clone(), None));
            }
        }
        if woken.is_empty() {
            for next in round {
                match rewrites.get_mut(&next.original.path) {
                    Some(rewrite) => (rewrite.text, rewrite.repairs) = (next.text, rewrite.repairs + next.repairs),
                    None => drop(rewrites.insert(next.original.path.clone(), next)),
                }
            }
            (buffers, latest) = (trial, Some(after));
        }
    }
    Ok(FixPlan { rewrites: rewrites.into_values().collect(), notices })
}

/// The unwanted servers that start somewhere that they did not before.
fn woken<'a>(before: &Report, after: &'a Report) -> Vec<&'a Unwanted> {
    let started: HashMap<_, _> = before.unwanted.iter().map(|it| ((&it.source.path, &it.name), it.starts_on)).collect();
    let started_on = |it: &Unwanted| started.get(&(&it.source.path, &it.name)).copied().unwrap_or(Surfaces::empty());
    after.unwanted.iter().filter(|server| !started_on(server).contains(server.starts_on)).collect()
}

/// One file with every fix that does not touch an earlier one, unless it would no longer parse.
fn repair(findings: &[Finding], includes_unsafe: bool, banned: &Banned) -> Option<Rewrite> {
    let source = &findings.first()?.at.source;
    let is_banned = |server: Option<String>| !banned.is_empty() && banned.contains(&(source.path.clone(), server));
    let mut chosen = BTreeMap::<Span, &Edit>::new();
    let mut repairs = 0;
    for fix in findings
        .iter()
        .filter(|finding| !is_banned(None) && !is_banned(finding.server.clone()))
        .filter_map(|finding| finding.fix.as_ref())
        .filter(|fix| includes_unsafe || fix.safety == Safety::Safe)
    {
        let is_free = |edit: &Edit| {
            let nearest = chosen.range(..=Span { start: edit.span.end, end: u32::MAX }).next_back();
            nearest.is_none_or(|(taken, _)| taken.end < edit.span.start)
        };
        if fix.edits.iter().all(is_free) {
            chosen.extend(fix.edits.iter().map(|edit| (edit.span, edit)));
            repairs += 1;
        }
    }
    let (mut text, mut next) = (String::new(), 0);
    for edit in chosen.values() {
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
