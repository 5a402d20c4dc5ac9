//! Env files. Nothing is expanded: no result may depend on the caller's environment.

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The `NAME=value` pairs in order. Lines that are no assignment are skipped, as dotenv loaders do.
pub fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = text;
    let mut in_key_block = false;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let (line, following) = rest.split_once(LINE_ENDS).unwrap_or((rest, ""));
            // The last line of an unquoted PEM key ends in `=`, and must not pass for a name.
            let is_key_data = in_key_block;
            in_key_block = (in_key_block || line.contains("-----BEGIN")) && !line.contains("-----END");
            let Some((name, value)) = line.split_once('=').filter(|_| !is_key_data) else {
                rest = following;
                continue;
            };
            let value_start = line.len() - value.trim_start().len();
            let name = name.trim();
            let name = name.strip_prefix("export").filter(|n| n.starts_with([' ', '\t'])).map_or(name, str::trim);
            if !is_name(name) || value.starts_with('=') {
                rest = following;
                continue;
            }
            if let Some((value, after)) = quoted(&rest[value_start..]) {
                rest = after.split_once(LINE_ENDS).map_or("", |(_, following)| following);
                in_key_block = false;
                return Some((name, value));
            }
            rest = following;
            return Some((name, value.split(" #").next().unwrap_or(value).trim()));
        }
        None
    })
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// A quoted value, which may span lines, and the text after it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| "\"'`".contains(*c))?;
    let body = &text[1..];
    let (end, _) = body.match_indices(quote).find(|&(end, _)| quote != '"' || !body[..end].ends_with('\\'))?;
    Some((&body[..end], &body[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_forms_that_people_write() {
        let text = "# note=1\r\nexport A=1\r\n  B = two words # why\r\n\r\nC='x # y'\rD=\"a\\\"b\"\nE=\n";
        let pairs: Vec<_> = assignments(text).collect();
        assert_eq!(pairs, [("A", "1"), ("B", "two words"), ("C", "x # y"), ("D", "a\\\"b"), ("E", "")]);
    }

    #[test]
    fn lines_inside_a_value_are_not_names() {
        let text = "A=\"one\ninner=two\"\nKEY=-----BEGIN X-----\nbody=\n-----END X-----\npadded==\nB=2";
        assert_eq!(assignments(text).map(|(name, _)| name).collect::<Vec<_>>(), ["A", "KEY", "B"]);
    }
}
