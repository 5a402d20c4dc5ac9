//! npm's settings file, as its `ini` package reads it.

/// Each key with its value, without quotes or comments.
pub fn settings(text: &str) -> impl Iterator<Item = (String, String)> {
    let pairs = text.split(['\r', '\n']).filter_map(|line| line.split_once('='));
    let plain = pairs.map(|(key, value)| (unquoted(key).trim_end_matches("[]").to_owned(), unquoted(value)));
    plain.filter(|(key, _)| !key.is_empty())
}

fn unquoted(written: &str) -> String {
    // JavaScript counts a byte order mark as a space.
    let written = written.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let within = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
    match within('\'').or(within('"').and(Some(written))) {
        Some(quoted) => serde_json::from_str(quoted).unwrap_or_else(|_| quoted.to_owned()),
        None => written.split([';', '#']).next().unwrap_or_default().trim_end().to_owned(),
    }
}
