//! Env files, as the `dotenv` package for Node.js reads them.
//!
//! No variable is expanded: no result may depend on the caller's environment.

const LINE_ENDS: [char; 2] = ['\n', '\r'];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The names and values in order, each value as it is written between its quotes. Other lines are skipped.
pub fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(is_space);
            if rest.is_empty() {
                return None;
            }
            let Some((name, after_sign)) = without_export(rest).and_then(name_of).or_else(|| name_of(rest)) else {
                rest = after_line(rest);
                continue;
            };
            let (value, after_value) = quoted(after_sign).unwrap_or_else(|| bare(after_sign));
            rest = after_line(after_value);
            // The last line of an unquoted PEM key ends in `=`. To call it a name would be to show it.
            let is_key_data = matches!(value, "" | "=") && rest.trim_start().starts_with("-----END");
            if !is_key_data {
                return Some((name, value));
            }
        }
    })
}

/// The names and values that a process gets: as [`assignments`], with `\n` and `\r` decoded between double quotes.
pub fn variables(text: &str) -> impl Iterator<Item = (&str, String)> {
    assignments(text).map(|(name, value)| {
        let is_double_quoted = text[..value.as_ptr().addr() - text.as_ptr().addr()].ends_with('"');
        let value = value.replace("\r\n", "\n");
        (name, if is_double_quoted { value.replace("\\n", "\n").replace("\\r", "\r") } else { value })
    })
}

/// As Cursor's editor reads the file: each line by itself, with no `export` and no comment after a value.
pub fn by_line(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once('=')).map(|(name, value)| (name.trim(), unquoted(value.trim())))
}

fn unquoted(value: &str) -> &str {
    QUOTES.iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}

fn without_export(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("export").filter(|rest| rest.starts_with(is_space))?;
    Some(rest.trim_start_matches(is_space))
}

/// The name that `text` starts with, and what follows its `=` or `: `.
fn name_of(text: &str) -> Option<(&str, &str)> {
    let length = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c)).filter(|&length| length > 0)?;
    let (name, rest) = text.split_at(length);
    let after_colon = || rest.strip_prefix(":\r\n").or_else(|| rest.strip_prefix(':')?.strip_prefix(is_space));
    Some((name, rest.trim_start_matches(is_space).strip_prefix('=').or_else(after_colon)?))
}

/// A quoted value, which may span lines, and the text after it. Only a comment may follow the closing quote.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(is_space);
    let quote = text.chars().next().filter(|c| QUOTES.contains(c))?;
    let body = &text[1..];
    let mut closing = None;
    for (end, _) in body.match_indices(quote) {
        let following = body[end + 1..].trim_start_matches(|c| is_space(c) && !LINE_ENDS.contains(&c));
        if following.is_empty() || following.starts_with(['#', '\n', '\r']) {
            closing = Some((&body[..end], following));
        }
        // An escaped quote closes the value only if no later one can, as in `"C:\dir\"`.
        if !body[..end].ends_with('\\') {
            break;
        }
    }
    closing
}

/// A value that runs to a `#` or the end of its line, and the text after it.
fn bare(text: &str) -> (&str, &str) {
    let (value, rest) = text.split_at(text.find(['#', '\n', '\r']).unwrap_or(text.len()));
    (unquoted(value.trim_matches(is_space)), rest)
}

fn after_line(text: &str) -> &str {
    text.split_once(LINE_ENDS).map_or("", |(_, rest)| rest)
}

/// JavaScript counts a byte order mark as a space.
fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(text: &str) -> Vec<(&str, &str)> {
        assignments(text).collect()
    }

    #[test]
    fn reads_the_forms_that_people_write() {
        let text = "# note=1\r\nexport A=1\r\n  B = two words # why\r\n\r\nC='x # y'\rD=\"a\\\"b\"\nE=\nF: 6\nG:7";
        assert_eq!(
            pairs(text),
            [("A", "1"), ("B", "two words"), ("C", "x # y"), ("D", "a\\\"b"), ("E", ""), ("F", "6")]
        );
    }

    #[test]
    fn ends_a_value_where_dotenv_does() {
        assert_eq!(pairs("A=x#c\nB==x\n1C=3"), [("A", "x"), ("B", "=x"), ("1C", "3")]);
        assert_eq!(pairs("A=\"C:\\dir\\\"\nB=\"2\""), [("A", "C:\\dir\\"), ("B", "2")]);
        assert_eq!(pairs("A=\"open\nB=2\nC=\"3\""), [("A", "\"open"), ("B", "2"), ("C", "3")]);
    }

    #[test]
    fn only_double_quotes_decode_line_breaks() {
        let values: Vec<_> = variables("A=\"1\\n2\"\nB='1\\n2'").map(|(_, value)| value).collect();
        assert_eq!(values, ["1\n2", "1\\n2"]);
    }

    #[test]
    fn read_by_line_no_quote_or_comment_hides_anything() {
        let pairs: Vec<_> = by_line("# A=1\r\nB=\"open\r\nC=x#y\r\nD='4'").collect();
        assert_eq!(pairs, [("B", "\"open"), ("C", "x#y"), ("D", "4")]);
    }

    #[test]
    fn lines_inside_a_value_are_not_names() {
        let text = "A=\"one\ninner=two\"\nKEY=-----BEGIN X-----\nbody\npadded==\n-----END X-----\nB=2";
        assert_eq!(assignments(text).map(|(name, _)| name).collect::<Vec<_>>(), ["A", "KEY", "B"]);
    }

    #[test]
    fn the_start_of_a_key_hides_no_later_line() {
        assert_eq!(pairs("# it starts with -----BEGIN\nA=1"), [("A", "1")]);
        assert_eq!(pairs("KEY=-----BEGIN X\nA=1\n-----END X"), [("KEY", "-----BEGIN X"), ("A", "1")]);
    }
}
