//! Small helpers for words: lists, plurals and near misses.

use std::fmt::Display;

/// "1 file", "2 files", "3 entries".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry").or_else(|| noun.strip_suffix("cy"))) {
        (1, _) => format!("1 {noun}"),
        (_, Some(_)) => format!("{number} {}ies", &noun[..noun.len() - 1]),
        _ if noun.ends_with('x') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// "a, b and c", or "a, b and 5 more" past `most` items.
pub fn list(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// As [`list`], with each item in backticks.
pub fn quoted(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    struct Quoted<T>(T);
    impl<T: Display> Display for Quoted<T> {
        fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(out, "`{}`", self.0)
        }
    }
    list(items.into_iter().map(Quoted), most)
}

/// In any case.
pub fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// How far `word` is from `known`, if it could be a slip for it.
pub fn slip_distance(word: &str, known: &str) -> Option<usize> {
    const LONGEST_NAME: usize = 80;
    if word.len().abs_diff(known.len()) > 4 || word.len() > LONGEST_NAME {
        return None;
    }
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let (word, known) = (letters(word), letters(known));
    let allowed = match word.len().max(known.len()) {
        0..=3 => 0,
        4..=8 => 1,
        _ => 2,
    };
    Some(strsim::osa_distance(&word, &known)).filter(|distance| *distance <= allowed)
}

/// The known word that `word` is most likely a slip for.
pub fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    known.into_iter().filter_map(|known| Some((slip_distance(word, known)?, known))).min().map(|(_, known)| known)
}

/// Advice for a word that is none of `known`.
pub fn suggest(word: &str, known: &[&str]) -> String {
    /// Only the rules are more.
    const MOST_LISTED: usize = 20;
    let completes =
        || known.iter().copied().find(|known| word.len() > 3 && (known.contains(word) || word.contains(known)));
    match nearest(word, known.iter().copied()).or_else(completes) {
        Some(near) => format!("Did you mean `{near}`?"),
        None if known.len() > MOST_LISTED => "Run `mcpolicy explain` for the list.".to_owned(),
        None => format!("The choices are {}.", quoted(known, MOST_LISTED)),
    }
}

/// "950 B", "41 KB".
pub fn size(bytes: usize) -> String {
    if bytes < 1000 { format!("{bytes} B") } else { format!("{} KB", (bytes + 500) / 1000) }
}
