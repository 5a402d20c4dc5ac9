//! Works out byte edits until nothing more can be fixed, then previews or writes them.

mod diff;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::Error;
use crate::check::Report;
use crate::finding::{Edit, Finding, Safety};
use crate::project::Overlay;
use crate::syntax::{self, Format, Source, Span};

/// One repair can uncover another, but never many in a row.
const MAX_ROUNDS: usize = 10;

pub struct Plan {
    pub rewrites: Vec<Rewrite>,
    /// The report from before any edit.
    pub before: Report,
}

pub struct Rewrite {
    pub original: Arc<Source>,
    pub text: String,
    pub repairs: usize,
}

/// `check` runs the whole check as if the files held the overlay's contents.
pub fn plan(includes_unsafe: bool, check: impl Fn(&Overlay) -> Result<Report, Error>) -> Result<Plan, Error> {
    let mut rewrites = BTreeMap::<PathBuf, Rewrite>::new();
    let mut overlay = Overlay::default();
    let before = check(&overlay)?;
    let mut latest = None;
    for _ in 0..MAX_ROUNDS {
        let findings = &latest.as_ref().unwrap_or(&before).findings;
        let mut has_changed = false;
        for in_file in findings.chunk_by(|a, b| a.at.is_in(&b.at.source)) {
            let source = &in_file[0].at.source;
            let Some((text, repairs)) = repair(source, in_file, includes_unsafe) else { continue };
            overlay.insert(source.path.clone(), text.clone().into_bytes());
            let fresh = || Rewrite { original: Arc::clone(source), text: String::new(), repairs: 0 };
            let rewrite = rewrites.entry(source.path.clone()).or_insert_with(fresh);
            (rewrite.text, rewrite.repairs, has_changed) = (text, rewrite.repairs + repairs, true);
        }
        if !has_changed {
            break;
        }
        latest = Some(check(&overlay)?);
    }
    Ok(Plan { rewrites: rewrites.into_values().collect(), before })
}

/// The text with every fix that does not touch an earlier one, unless it would no longer parse.
fn repair(source: &Source, findings: &[Finding], includes_unsafe: bool) -> Option<(String, usize)> {
    let mut chosen = BTreeMap::<Span, &Edit>::new();
    let mut repairs = 0;
    for fix in findings
        .iter()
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
    (parsed.fault.is_none() && !loses_a_key && text != source.text).then_some((text, repairs))
}

fn format_of(source: &Source) -> Format {
    if source.path.extension().is_some_and(|extension| extension == "toml") { Format::Toml } else { Format::Json }
}
