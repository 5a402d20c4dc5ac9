//! Finds credentials. What is surely one is reported; what might be one is only hidden.

mod arguments;
mod assignment;
mod broken;
mod identifier;
mod judge;
mod login;
mod looks;
mod names;
mod scan;
mod shapes;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::Arc;

use aho_corasick::AhoCorasick;

use crate::syntax::{Format, Parsed, Source, Span, Text};
pub use judge::PASSWORD;
use names::Meaning;
use scan::{Place, Scanner};

pub struct Secret {
    pub value: Text,
    /// What it appears to be: "a GitHub token", "a password".
    pub kind: &'static str,
    /// The variable, header or flag that it is given to.
    pub name: Option<Text>,
}

/// Tells `source` what to hide, and returns the credentials worth a finding, in order.
pub fn conceal(source: &Arc<Source>, format: Format, parsed: &Parsed) -> Vec<Secret> {
    let mut scanner = Scanner::default();
    if let Some(root) = &parsed.root {
        walk::node(&mut scanner, root, None, Place::Prose);
    }
    for duplicate in &parsed.duplicates {
        walk::member(&mut scanner, &duplicate.lost, Place::Prose);
    }
    for &comment in &parsed.comments {
        scanner.value(&Text::verbatim(source, comment), None, Place::Prose);
    }
    if parsed.fault.is_some() {
        scanner.hidden.extend(broken::values(&source.text, format));
    }
    finish(source, scanner)
}

pub fn is_credential_name(name: &str) -> bool {
    matches!(names::meaning(name), Meaning::Password | Meaning::Token)
}

/// For a list with a command or a URL on each line.
pub fn conceal_lines(source: &Arc<Source>) {
    conceal_each_line(source, Place::Line);
}

/// `text` from outside any file, fit to be shown.
pub fn masked(text: &str) -> String {
    let source = Source::detached(text);
    conceal_each_line(&source, Place::Prose);
    source.masked(source.whole())
}

fn conceal_each_line(source: &Arc<Source>, place: Place) {
    let mut scanner = Scanner::default();
    let whole = Text::verbatim(source, source.whole());
    for line in whole.raw().lines() {
        scanner.value(&whole.part(line), None, place);
    }
    finish(source, scanner);
}

fn finish(source: &Arc<Source>, scanner: Scanner) -> Vec<Secret> {
    let Scanner { mut hidden, mut secrets } = scanner;
    hidden.extend(repeats(&source.text, &secrets));
    source.hide(hidden);
    secrets.sort_by_key(|secret| secret.value.span().start);
    secrets.dedup_by(|next, kept| {
        let same = kept.value.span().overlaps(next.value.span());
        if same && next.kind != judge::CREDENTIAL {
            kept.kind = next.kind;
        }
        same
    });
    secrets
}

/// A credential is just as secret in a place that does not give it away.
fn repeats(text: &str, secrets: &[Secret]) -> Vec<Span> {
    const DISTINCTIVE_LENGTH: std::ops::Range<usize> = 8..200;
    let values = secrets.iter().flat_map(|secret| [secret.value.raw(), &text[secret.value.span().range()]]);
    let mut values: Vec<_> = values.filter(|value| DISTINCTIVE_LENGTH.contains(&value.len())).collect();
    values.sort_unstable();
    values.dedup();
    if values.is_empty() {
        return Vec::new();
    }
    let searcher = AhoCorasick::builder().kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA)).build(values);
    searcher.map_or_else(
        |_| vec![Span::new(0, text.len())],
        |searcher| searcher.find_iter(text).map(|found| found.range().into()).collect(),
    )
}
