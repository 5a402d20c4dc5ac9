//! Finds credentials. What is surely one is reported; what might be one is only hidden.

mod broken;
mod judge;
mod login;
mod names;
mod scan;
mod shapes;

use std::sync::Arc;

use aho_corasick::AhoCorasick;

use crate::syntax::{Format, Node, Parsed, Source, Span, Text, Value};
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
        visit(&mut scanner, root, None, Place::Prose);
    }
    for duplicate in &parsed.duplicates {
        visit(&mut scanner, &duplicate.lost.value, Some(&duplicate.lost.key), place_within(&duplicate.lost.key));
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

/// For text that has no structure: an allowlist, or what a server wrote.
pub fn conceal_lines(source: &Arc<Source>) {
    let mut scanner = Scanner::default();
    let whole = Text::verbatim(source, source.whole());
    for line in whole.raw().lines() {
        scanner.value(&whole.part(line), None, Place::Prose);
    }
    finish(source, scanner);
}

/// `text` from outside any file, fit to be shown.
pub fn masked(text: &str) -> String {
    let source = Source::detached(text);
    conceal_lines(&source);
    source.masked(source.whole())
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

fn place_within(key: &Text) -> Place {
    match key.raw() {
        "env" | "headers" | "http_headers" | "environment" | "default" => Place::Setting,
        "args" => Place::Argument,
        _ => Place::Prose,
    }
}

fn visit(scanner: &mut Scanner, node: &Node, name: Option<&Text>, place: Place) {
    match &node.value {
        Value::String(text) => scanner.value(text, name, place),
        Value::Number => scanner.number(node, name),
        Value::Array(items) if place == Place::Argument => {
            let mut flag = None;
            for item in items.iter() {
                visit(scanner, item, flag, place);
                flag = item.text().filter(|text| text.raw().starts_with('-') && !text.raw().contains('='));
            }
        }
        Value::Array(items) => items.iter().for_each(|item| visit(scanner, item, name, place)),
        Value::Object(members) => {
            for member in members.iter() {
                scanner.key(&member.key);
                let inner = if place == Place::Setting { place } else { place_within(&member.key) };
                visit(scanner, &member.value, Some(&member.key), inner);
            }
        }
        Value::Null | Value::Bool(_) | Value::Date => {}
    }
}
