//! Finds the value that follows a name. Where it ends depends on the syntax that it stands in.

use std::ops::Range;

use super::{judge, looks};
use crate::base::prose::is_one_of;
use crate::values::template;

const QUOTES: [char; 2] = ['"', '\''];
/// How far the text before a name is read, which keeps a long line linear.
const LOOK_BACK: usize = 256;
const LONGEST_KEY: usize = 40;
/// What may stand before the credential in an `Authorization` header.
const SCHEMES: &[&str] =
    &["bearer", "basic", "token", "apikey", "api-key", "key", "bot", "digest", "oauth", "jwt", "ssws", "sentry-bearer"];

pub struct Assignment<'t> {
    pub value: &'t str,
    /// `password: see the wiki` may assign nothing.
    pub may_be_prose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Syntax {
    /// `NAME=value`, `--flag=value` or `Header: value`, with nothing else in its argument or quotes.
    Alone,
    /// Pairs with one of these between them: a URL's query, or a connection string.
    Pairs(&'static [char]),
    /// One word of a command line or a sentence.
    Word,
    /// `"name": value`
    Json,
    /// `${NAME:-value}`
    Default,
}

/// The value given to the name at `name`, if any. `is_one_value` says that spaces do not divide `text` into words.
pub fn after(text: &str, name: Range<usize>, is_one_value: bool) -> Option<Assignment<'_>> {
    let before = &text[text.ceil_char_boundary(name.start.saturating_sub(LOOK_BACK))..name.start];
    let (sign, rest) = split_sign(&text[name.clone()], &text[name.end..])?;
    let name = &text[name];
    // `http://auth:8080` and `acme/auth:1.2`, though not Windows' `/password:x`.
    let is_in_address = before.strip_suffix('/').is_some_and(|start| !start.is_empty() && !start.ends_with(' '));
    // A script's `mcp:auth:start`, Maven's `group:auth:1.0`, and Python's `app.auth:app`.
    let is_in_name =
        !before.contains([' ', '=']) && (before.ends_with(':') || (before.ends_with('.') && name == "auth"));
    if sign == ":" && (is_in_address || is_in_name) {
        return None;
    }
    let quote = open_quote(before).filter(|_| !sign.contains(QUOTES));
    let opens_value = match quote {
        Some(at) => !before[at..].contains(' '),
        None => is_one_value && !before.contains(' '),
    };
    let syntax = syntax(before, name, sign, opens_value);
    let limit = Limit { quote: quote.map(|at| before.as_bytes()[at]), is_one_value: is_one_value || quote.is_some() };
    let may_be_prose =
        sign.trim() == ":" && syntax != Syntax::Alone && !name.starts_with('-') && !rest.starts_with(QUOTES);
    Some(Assignment { value: value(rest, syntax, limit), may_be_prose })
}

/// Whether a value follows `name`. This is cheap, and nearly always says no.
pub fn may_follow(name: &str, following: &str) -> bool {
    following.starts_with(['=', ':', ' ', ',', '"', '\'', '\\']) && split_sign(name, following).is_some()
}

/// `value` without the `Bearer` or its like that it starts with.
pub fn without_scheme(value: &str) -> &str {
    let (first, rest) =
        value.split_at(value.bytes().take(LONGEST_KEY).position(|byte| byte == b' ').unwrap_or(value.len()));
    if is_one_of(first, SCHEMES) { rest.trim_start() } else { value }
}

/// The length of the shell's word that `text` starts with.
pub fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() && !bytes[at].is_ascii_whitespace() {
        let opens_quote = matches!(bytes[at], b'"' | b'\'') && (at == 0 || b"=:'\"".contains(&bytes[at - 1]));
        at += match bytes[at] {
            b'\\' => 2,
            quote if opens_quote => memchr::memchr(quote, &bytes[at + 1..]).map_or(1, |length| length + 2),
            _ => 1,
        };
    }
    text.ceil_char_boundary(at)
}

/// Splits what follows a name into its sign (`=`, `: `, `":`, `:-`, or a space after a flag) and the rest.
fn split_sign<'t>(name: &str, following: &'t str) -> Option<(&'t str, &'t str)> {
    let is_version = |text: &str| text.split_once('.').is_some_and(|(major, _)| major.parse::<u16>().is_ok());
    let after_sign = match following.trim_start_matches(['\\', '"', '\'']).trim_start_matches(' ') {
        rest if rest.starts_with("://") => return None,
        rest if rest.strip_prefix("==").is_some_and(|rest| is_version(&rest[..rest.floor_char_boundary(8)])) => {
            return None;
        }
        rest if rest.starts_with(":-") => &rest[2..],
        rest if rest.starts_with(['=', ':']) => &rest[1..],
        rest if name.starts_with('-') && rest.starts_with(',') => &rest[1..],
        rest if rest.starts_with("--") => return None,
        _ if following.starts_with(' ') && (name.starts_with('-') || name == "Bearer") => following,
        _ => return None,
    };
    Some(following.split_at(following.len() - after_sign.trim_start_matches(' ').len()))
}

/// Where the quote is that the end of `before` stands in.
fn open_quote(before: &str) -> Option<usize> {
    let at = before.rfind(QUOTES)?;
    let lead = before[..at].trim_end_matches('\\');
    (lead.is_empty() || lead.ends_with([' ', '=', ':', ',', '[', '{', '('])).then_some(at)
}

fn syntax(before: &str, name: &str, sign: &str, opens_value: bool) -> Syntax {
    let is_variable = name != "PWD" && !name.contains(char::is_lowercase);
    // A connection string's key may have spaces in it, as `Client Secret` does.
    let before_key = before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ' ' || c == '.');
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '.';
    let follows_pair = || before.trim_end().rsplit(' ').next().is_some_and(|word| word.contains('='));
    let starts_line = before.trim_end_matches(is_in_name).trim_end_matches(' ').ends_with('\n');
    let opens_value = opens_value || starts_line;
    match (sign.trim(), before.chars().next_back()) {
        (":-", _) => Syntax::Default,
        _ if sign.contains(QUOTES) => Syntax::Json,
        (":", Some('{' | ',')) => Syntax::Json,
        (":", _) if opens_value || is_one_of(name, &["cookie", "authorization"]) => Syntax::Alone,
        ("=", Some('?' | '&')) => Syntax::Pairs(&['&']),
        ("=", Some(';')) => Syntax::Pairs(&[';']),
        ("=", Some(',')) => Syntax::Pairs(&[',']),
        ("=", _) if is_variable || name.starts_with('-') => {
            if opens_value {
                Syntax::Alone
            } else {
                Syntax::Word
            }
        }
        ("=", _) if before_key.ends_with(';') => Syntax::Pairs(&[';']),
        ("=", Some(' ')) if follows_pair() || before.contains(" = ") => Syntax::Pairs(&[' ']),
        ("=", _) if opens_value => Syntax::Pairs(&[';', ' ']),
        _ => Syntax::Word,
    }
}

/// What surrounds the assignment.
#[derive(Clone, Copy)]
struct Limit {
    quote: Option<u8>,
    is_one_value: bool,
}

impl Limit {
    /// Whether what surrounds the assignment ends where `rest` starts.
    fn is_reached(self, rest: &str) -> bool {
        let closes = |after: &str| after.is_empty() || after.starts_with([' ', ',', ';', ')', ']', '}', '\n']);
        let unescaped = rest.strip_prefix('\\').unwrap_or(rest);
        let is_closing_quote =
            self.quote.is_some_and(|quote| unescaped.strip_prefix(char::from(quote)).is_some_and(closes));
        is_closing_quote || rest.starts_with('\n') || rest.starts_with(" --")
    }
}

fn value(rest: &str, syntax: Syntax, limit: Limit) -> &str {
    let quoted = quoted(rest, syntax);
    if let Some((inside, _)) = quoted.as_ref().filter(|_| syntax == Syntax::Json) {
        return inside;
    }
    let scheme = rest.len() - without_scheme(rest).len();
    if let Some(length) = stand_in_length(&rest[scheme..], limit) {
        return &rest[..scheme + length];
    }
    let start = quoted.as_ref().map_or(scheme, |&(_, length)| length);
    let word_end =
        if syntax == Syntax::Word && limit.quote.is_none() { scheme + word_length(&rest[scheme..]) } else { 0 };
    let ends_value = |at: usize, character: char| match syntax {
        Syntax::Alone => false,
        Syntax::Pairs(['&']) if character == ' ' => !limit.is_one_value,
        Syntax::Pairs(separators) => {
            separators.contains(&character) && separates(&rest[..at], character, &rest[at + 1..])
        }
        Syntax::Word => at >= word_end && character.is_whitespace(),
        Syntax::Json => matches!(character, ',' | '}' | ']') || character.is_whitespace(),
        Syntax::Default => character == '}',
    };
    let mut characters = rest[start..].char_indices().map(|(at, character)| (start + at, character));
    let end = characters.find(|&(at, character)| ends_value(at, character) || limit.is_reached(&rest[at..]));
    let mut value = &rest[..end.map_or(rest.len(), |(at, _)| at)];
    if syntax == Syntax::Word {
        value = value.strip_suffix("&&").or_else(|| value.strip_suffix([';', ','])).unwrap_or(value);
    }
    match quoted {
        Some((inside, length)) if value.trim_end_matches([' ', ';']).len() <= length => inside,
        _ => value,
    }
}

/// The inside of the quotes or ODBC's braces that `rest` starts with, and the length with them.
fn quoted(rest: &str, syntax: Syntax) -> Option<(&str, usize)> {
    // In JSON within JSON, the quotes that count have as many backslashes as the first.
    let opening = rest.trim_start_matches('\\');
    let depth = rest.len() - opening.len();
    let closer = match opening.chars().next()? {
        '{' if matches!(syntax, Syntax::Pairs(_)) => '}',
        quote @ ('"' | '\'') => quote,
        _ => return None,
    };
    let body = &opening[1..];
    let takes_backslashes = !matches!(syntax, Syntax::Pairs([';', ..])) && (closer, syntax) != ('\'', Syntax::Word);
    let mut closers = body.match_indices(closer).map(|(at, _)| at);
    while let Some(at) = closers.next() {
        let backslashes = at - body[..at].trim_end_matches('\\').len();
        let is_escaped = takes_backslashes && backslashes % (2 * depth + 2) > depth;
        if body[at + 1..].starts_with(closer) && matches!(syntax, Syntax::Pairs(_)) && !is_escaped {
            // Connection strings escape by doubling.
            closers.next();
        } else if !is_escaped {
            return Some((&body[..at - backslashes.min(depth)], depth + at + 2));
        }
    }
    Some((body, rest.len()))
}

/// The length of a variable or a policy's `*` that is all of the value, whatever syntax follows.
fn stand_in_length(rest: &str, limit: Limit) -> Option<usize> {
    let variable = template::leading(rest).filter(judge::is_meant_as_variable).map(|variable| variable.range.end);
    let length = variable.or_else(|| (!limit.is_one_value && rest.starts_with("* ")).then_some(1))?;
    rest[length..].starts_with([' ', ';', '&', ',', '"', '\'']).then_some(length)
}

/// Whether the `separator` between `value` and `following` is one, and no symbol in a password.
fn separates(value: &str, separator: char, following: &str) -> bool {
    let near = &following[..following.floor_char_boundary(LONGEST_KEY)];
    let Some((key, _)) = near.split_once('=') else { return following.is_empty() };
    let key = key.trim();
    let is_plain =
        |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte) || (byte, separator) == (b' ', ';');
    let is_encoded = || value.bytes().rev().take(LOOK_BACK).all(|byte| is_plain(byte) || b"%<>*".contains(&byte));
    key.bytes().all(is_plain) && (looks::could_be_key(key) || (separator == '&' && value.len() >= 8 && is_encoded()))
}
