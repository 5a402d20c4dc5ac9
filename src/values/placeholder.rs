//! Recognises template text that someone was meant to replace.

use std::ops::Range;

use super::template;
use crate::base::prose::is_one_of;

/// Words that open or close an instruction, as in `YOUR_KEY`, `replace-me` and `TOKEN_GOES_HERE`.
const OPENERS: &[&str] = &["your", "yourapi", "insert", "enter", "paste", "replace", "put", "add"];
const THINGS: &[&str] = &["key", "token", "secret", "password", "path", "url", "id", "me", "with", "your", "value"];
const WHOLE_WORDS: &[&str] =
    &["changeme", "change_me", "change-me", "replaceme", "redacted", "placeholder", "todo_fill", "yourusername"];
const WHOLE_VALUES: &[&str] = &["TODO", "TBD", "FIXME", "...", "…"];

/// Where `value` holds a placeholder, if it does.
pub fn find(value: &str) -> Option<Range<usize>> {
    let bracketed = value.strip_prefix(['[', '{']).and_then(|inner| inner.strip_suffix([']', '}']));
    let is_cut_short = value.strip_suffix("...").is_some_and(|start| start.ends_with(['-', '_']));
    if WHOLE_VALUES.contains(&value) || bracketed.is_some_and(is_shouted) || is_cut_short || is_prose_instruction(value)
    {
        return Some(0..value.len());
    }
    let found = marked(value).or_else(|| path_to(value)).or_else(|| telling_word(value))?;
    let names_a_variable =
        |variable: template::Variable| variable.default.is_none() && variable.range.contains(&found.start);
    (!template::variables(value).any(names_a_variable)).then_some(found)
}

/// `<name>`, `{{name}}` and `***REMOVED***`.
fn marked(value: &str) -> Option<Range<usize>> {
    let start = memchr::memchr3(b'<', b'{', b'*', value.as_bytes())?;
    // Nearly every brace opens a variable.
    if !value.as_bytes()[start..].windows(2).any(|pair| matches!(pair, [b'<', _] | b"{{" | b"**")) {
        return None;
    }
    let between = |open: &str, close: &str| {
        let start = start + value[start..].find(open)?;
        let length = value[start + open.len()..].find(close)?;
        Some((start..start + open.len() + length + close.len(), &value[start + open.len()..][..length]))
    };
    let angled = between("<", ">").filter(|(range, inner)| {
        let is_markup_or_regex = value.contains("</") || value.contains("/>") || value[..range.start].ends_with("(?");
        let is_redirect_or_bound = inner.starts_with([' ', '=', '(', '<', '&']) || inner.ends_with([' ', ',', '2']);
        let is_address = inner.contains('@') && !inner.contains("your");
        inner.contains(char::is_alphabetic) && !(is_markup_or_regex || is_redirect_or_bound || is_address)
    });
    let moustache = || between("{{", "}}").filter(|(_, inner)| is_shouted(inner));
    let starred = || between("***", "***").filter(|(_, inner)| inner.is_empty() || is_shouted(inner));
    angled.or_else(moustache).or_else(starred).map(|(range, _)| range)
}

fn is_shouted(name: &str) -> bool {
    name.len() > 2 && name.trim().chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

fn path_to(value: &str) -> Option<Range<usize>> {
    let bytes = value.as_bytes();
    let to = memchr::memchr2_iter(b'/', b'\\', bytes).find(|&slash| {
        let is =
            |range: Range<usize>, word: &[u8]| bytes.get(range).is_some_and(|part| part.eq_ignore_ascii_case(word));
        is(slash + 1..slash + 3, b"to")
            && is(slash.saturating_sub(4)..slash, b"path")
            && matches!(bytes.get(slash + 3), None | Some(b'/' | b'\\'))
    })?;
    Some(to - 4..to + 3)
}

fn telling_word(value: &str) -> Option<Range<usize>> {
    let mut start = 0;
    for word in value.as_bytes().split(|&byte| !(byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')) {
        let opens_default = word.starts_with(b"-") && value[..start].ends_with(':');
        let range = start + usize::from(opens_default)..start + word.len();
        start = range.end + 1;
        if word.len() >= 3 && is_telling(&value[range.clone()], word.len() == value.len()) {
            return Some(range);
        }
    }
    None
}

fn is_telling(word: &str, is_whole_value: bool) -> bool {
    let is_crossed_out = |part: &str| part.len() >= 3 && part.bytes().all(|byte| matches!(byte, b'x' | b'X'));
    let is_joint = |byte: &u8| matches!(byte, b'_' | b'-');
    let (Some(first_joint), Some(last_joint)) =
        (word.as_bytes().iter().position(is_joint), word.as_bytes().iter().rposition(is_joint))
    else {
        return is_one_of(word, WHOLE_WORDS) || (is_crossed_out(word) && (is_whole_value || word.len() >= 6));
    };
    let (first, last) = (&word[..first_joint], &word[last_joint + 1..]);
    let names_a_thing =
        || word.split(['_', '-']).skip(1).any(|part| is_one_of(part, THINGS)) || is_one_of(first, THINGS);
    let is_upper_case = || !word.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_flag = first.is_empty();
    let asks_for_yours = || {
        let parts = || word[..last_joint].split(['_', '-']);
        let Some(place) = parts().position(|part| part.eq_ignore_ascii_case("your")) else { return false };
        // In `know-your-customer`, it is only a word of a name.
        place == 0 || is_upper_case() || is_one_of(first, OPENERS) || word.split(['_', '-']).any(is_asked_for)
    };
    !is_flag
        && (asks_for_yours()
            || is_crossed_out(last)
            || is_one_of(word, WHOLE_WORDS)
            || (last.eq_ignore_ascii_case("here") && (is_upper_case() || names_a_thing()))
            || (is_one_of(first, OPENERS) && names_a_thing() && (is_upper_case() || is_one_of(last, &["me"]))))
}

fn is_asked_for(word: &str) -> bool {
    const PLACES: &[&str] = &[
        "api", "name", "username", "project", "org", "company", "domain", "host", "server", "team", "account", "here",
    ];
    (is_one_of(word, THINGS) && !word.eq_ignore_ascii_case("your")) || is_one_of(word, PLACES)
}

/// "Your API key" or "paste token here".
fn is_prose_instruction(value: &str) -> bool {
    let Some((first, rest)) = value.split_once(' ') else { return false };
    is_one_of(first, OPENERS)
        && rest.split(' ').count() <= 5
        && rest.split(' ').any(|word| THINGS[..4].iter().any(|thing| word.eq_ignore_ascii_case(thing)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_template_text() {
        for value in [
            "<token>", "--ref=<project-ref>", "YOUR_KEY", "Bearer your-token", "sk-your-key", "API_KEY_HERE",
            "/path/to/server.js", "C:\\PATH\\TO\\x", "xxxx", "ghp_xxxxxxxx", "***REMOVED***", "{{API_KEY}}",
            "REPLACE_ME", "paste your token", "${KEY:-your_key}",
        ] {
            assert!(find(value).is_some(), "{value}");
        }
    }

    #[test]
    fn passes_over_look_alikes() {
        for value in [
            "${env:YOUR_TOKEN}", "Ada <ada@example.com>", "(?<name>a)", "mcp>=1,<2", "run < in > out", "<b>x</b>",
            "{{.Names}}", "todo", "@here/maps-mcp", "--add-path", "/opt/xpath/tools", "You are your team's helper",
            "https://mcp.know-your-customer.dev/mcp", "bring-your-own-model",
        ] {
            assert_eq!(find(value), None, "{value}");
        }
    }
}
