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

use crate::syntax::{Format, Node, Parsed, Source, Span, Text, env_file};
pub use judge::{PASSWORD, is_stock_password};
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

/// Hides all of an env file but its names, and returns the credentials worth a finding, in order.
pub fn conceal_env_file(source: &Arc<Source>) -> Vec<Secret> {
    let whole = Text::verbatim(source, source.whole());
    let (mut scanner, mut hidden, mut hidden_from) = (Scanner::default(), Vec::new(), 0);
    for (name, value) in env_file::assignments(whole.raw()) {
        let (name, value) = (whole.part(name), whole.part(value));
        // dotenv takes the rest of `ab#cd` for a comment, but it is part of the password all the same.
        let rest = &whole.raw()[value.span().start as usize..];
        let is_cut = !value.is_empty() && rest[value.raw().len()..].starts_with('#');
        let value = if is_cut { whole.part(rest.lines().next().unwrap_or(rest)) } else { value };
        scanner.key(&name);
        scanner.value(&value, Some(&name), Place::Setting);
        hidden.push(Span::new(hidden_from, name.span().start as usize));
        hidden_from = value.span().start as usize;
    }
    hidden.push(Span::new(hidden_from, source.text.len()));
    for comment in whole.raw().lines().filter(|line| line.trim_start().starts_with('#')) {
        scanner.value(&whole.part(comment), None, Place::Prose);
    }
    scanner.hidden.extend(hidden.into_iter().flat_map(|span| lines_of(&whole, span)));
    finish(source, scanner)
}

/// Line ends stay in view, so that each name keeps its line.
fn lines_of(whole: &Text, span: Span) -> impl Iterator<Item = Span> {
    whole.raw()[span.range()].lines().map(|line| whole.part(line).span())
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

/// `text` without what is surely a credential. Unlike masking, this can hide no run of words.
pub fn without_credentials(text: &str) -> String {
    const LONGEST_PASSWORD: usize = 32;
    // Any name that a tool usually has takes this way.
    if text.len() < shapes::SHORTEST_TOKEN && !text.contains([':', '=', ' ']) {
        return text.to_owned();
    }
    let source = Source::detached(text);
    let mut scanner = Scanner::default();
    scanner.value(&Text::verbatim(&source, source.whole()), None, Place::Prose);
    let has_no_room_for_words = |value: &str| {
        value.bytes().all(|byte| byte.is_ascii_graphic())
            && (value.len() <= LONGEST_PASSWORD || looks::is_opaque(value))
    };
    let sure =
        scanner.secrets.iter().filter(|it| it.kind == scan::PRIVATE_KEY || has_no_room_for_words(it.value.raw()));
    source.hide(sure.map(|secret| secret.value.span()).collect());
    source.masked(source.whole())
}

/// The credentials in one part of a file.
pub fn credentials_in(node: &Node) -> Vec<Secret> {
    let mut scanner = Scanner::default();
    walk::node(&mut scanner, node, None, Place::Prose);
    scanner.secrets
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
