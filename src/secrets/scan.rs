//! Looks inside one string: for known tokens, `name=value` pairs, URLs with passwords, and generated text.

use std::ops::Range;

use super::judge::{self, CREDENTIAL, Verdict};
use super::login::{self, Login};
use super::names::{Meaning, meaning};
use super::{Secret, shapes};
use crate::base::prose::is_one_of;
use crate::syntax::{Node, Span, Text};
use crate::values::{placeholder, template};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// An environment variable or a header.
    Setting,
    Argument,
    Prose,
}

/// What follows a name in an error message, as in "token: undefined".
const COMPLAINTS: &[&str] = &["undefined", "missing", "required", "environment"];
const SCHEMES: [&str; 5] = ["Bearer ", "bearer ", "Basic ", "Token ", "token "];

#[derive(Default)]
pub struct Scanner {
    pub hidden: Vec<Span>,
    pub secrets: Vec<Secret>,
}

impl Scanner {
    pub fn key(&mut self, key: &Text) {
        if key.raw().len() >= 12 {
            self.generated_words(key, None);
        }
    }

    pub fn number(&mut self, number: &Node, name: Option<&Text>) {
        let is_secret = |name: &Text| match meaning(name.raw()) {
            Meaning::Password | Meaning::Token => true,
            Meaning::Related => number.at.raw().len() >= 8,
            Meaning::Identifier | Meaning::Neutral => false,
        };
        if name.is_some_and(is_secret) {
            self.hidden.push(number.at.span);
        }
    }

    pub fn value(&mut self, text: &Text, name: Option<&Text>, place: Place) {
        let meaning = name.map_or(Meaning::Neutral, |name| meaning(name.raw()));
        let is_next_flag = place == Place::Argument && text.raw().starts_with("--");
        if !matches!(meaning, Meaning::Identifier | Meaning::Neutral) && !is_next_flag {
            self.named(text, name, meaning);
        } else if place != Place::Prose {
            match judge::anonymous(text.raw()) {
                Verdict::Report(_) if meaning == Meaning::Identifier => self.record(text, name, Verdict::Hide),
                verdict => self.record(text, name, verdict),
            }
        }
        self.generated_words(text, name);
        self.assignments(text);
        self.logins(text, name);
        self.private_key(text, name);
    }

    fn record(&mut self, value: &Text, name: Option<&Text>, verdict: Verdict) {
        if verdict != Verdict::Harmless {
            self.hidden.push(value.span());
        }
        if let Verdict::Report(kind) = verdict {
            self.secrets.push(Secret { value: value.clone(), kind, name: name.cloned() });
        }
    }

    fn named(&mut self, text: &Text, name: Option<&Text>, meaning: Meaning) {
        let raw = text.raw().trim();
        let value = SCHEMES.iter().find_map(|scheme| raw.strip_prefix(scheme)).unwrap_or(raw).trim();
        self.record(&text.part(value), name, judge::named(value, meaning));
        for default in template::variables(value).filter_map(|variable| variable.default) {
            self.record(&text.part(default), name, judge::named(default, meaning));
        }
    }

    /// Tokens of a known shape, and any other word that looks generated.
    fn generated_words(&mut self, text: &Text, name: Option<&Text>) {
        let raw = text.raw();
        let mut token_end = 0;
        for range in word_ranges(raw) {
            let (before, word) = (&raw[..range.start], &raw[range.clone()]);
            if range.start < token_end {
                continue;
            } else if let Some((length, kind)) = shapes::token_at(&raw[range.start..]) {
                token_end = range.start + length;
                let token = text.slice(range.start..token_end);
                let is_made_up = judge::is_dummy(token.raw()) || placeholder::find(token.raw()).is_some();
                self.record(&token, name, if is_made_up { Verdict::Hide } else { Verdict::Report(kind) });
            } else if word.len() >= 10 && judge::is_opaque(word) && !is_revision(before, word) {
                let verdict = if opens_url(before, word) { Verdict::Report(CREDENTIAL) } else { Verdict::Hide };
                self.record(&text.part(word), name, verdict);
                self.hidden.push(text.span_of(rest_of_base64(raw, range)));
            }
        }
    }

    /// `name=value` in its many spellings, where the name suggests a credential.
    fn assignments(&mut self, text: &Text) {
        let raw = text.raw();
        // Each value is judged once, which keeps a long line of assignments linear.
        let mut judged_to = 0;
        for range in word_ranges(raw) {
            let (word, following) = (&raw[range.clone()], &raw[range.end..]);
            let Some(start) = value_start(word, following).filter(|_| range.start >= judged_to) else { continue };
            let (separator, rest) = following.split_at(start);
            let meaning = match meaning(word) {
                // Azure Functions takes its key as `?code=`.
                Meaning::Neutral if word == "code" && raw[..range.start].ends_with(['?', '&']) => Meaning::Related,
                Meaning::Identifier | Meaning::Neutral => continue,
                meaning => meaning,
            };
            let value = value_at(separator, rest);
            // In running text, "password: see the wiki" assigns nothing.
            let is_prose =
                !separator.contains(['=', '"', '\'', '-']) && !word.starts_with('-') && !judge::is_opaque(value);
            if is_prose && is_one_of(value, COMPLAINTS) {
                continue;
            }
            let hidden_before = self.hidden.len();
            self.named(&text.part(value), Some(&text.part(word)), if is_prose { Meaning::Related } else { meaning });
            judged_to = range.end + start + value.len();
            // A whole argument's value may hold spaces and punctuation, so nothing says where it ends.
            if range.start == 0 && separator == "=" && self.hidden.len() > hidden_before {
                self.hidden.push(text.part(rest).span());
            }
        }
    }

    /// A user's name with a password: in a URL, in a DSN, or after `--user`.
    fn logins(&mut self, text: &Text, name: Option<&Text>) {
        let is_user_flag = name.is_some_and(|name| matches!(name.raw(), "-u" | "--user" | "--login"));
        let may_be_address = text.raw().contains('@') && text.raw().contains([':', '/']);
        if !is_user_flag && !may_be_address {
            return;
        }
        let addresses = text.raw().split([' ', '"']).filter_map(login::find);
        let by_flag = is_user_flag.then(|| login::after_flag(text.raw())).flatten();
        for Login { user, password, is_sure } in addresses.chain(by_flag) {
            match password {
                Some(password) if is_sure && password != user => {
                    self.named(&text.part(password), name, Meaning::Password)
                }
                Some(password) => self.hidden.push(text.part(password).span()),
                None => {}
            }
            // A token can stand in the user's place.
            if user.len() >= 12 && !user.contains(['.', '$', '-', '_']) || judge::is_opaque(user) && password.is_none()
            {
                self.named(&text.part(user), name, Meaning::Related);
            }
        }
    }

    fn private_key(&mut self, text: &Text, name: Option<&Text>) {
        const HEADER_END: &str = "PRIVATE KEY-----";
        if text.raw().len() > 64
            && let Some((_, body)) = text.raw().split_once(HEADER_END)
        {
            let body = body.split("-----END").next().unwrap_or(body);
            let verdict = if body.len() > 40 { Verdict::Report("a private key") } else { Verdict::Hide };
            self.record(&text.part(body), name, verdict);
        }
    }
}

fn word_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.as_bytes().split(|&byte| !(byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')).filter_map(
        move |word| {
            let range = start..start + word.len();
            start = range.end + 1;
            (word.len() > 1).then_some(range)
        },
    )
}

/// An image digest or a git commit, which pins a version and opens nothing.
fn is_revision(before: &str, word: &str) -> bool {
    judge::is_hex(word) && (before.ends_with("sha256:") || (before.ends_with(['@', '#']) && word.len() <= 40))
}

/// Some services put the only key in the URL's path.
fn opens_url(before: &str, word: &str) -> bool {
    let is_webhook = word.len() >= 24 && before[..before.floor_char_boundary(80)].contains("hook");
    let is_long_enough = is_webhook || judge::anonymous(word) == Verdict::Report(CREDENTIAL);
    before.starts_with("http")
        && before.ends_with('/')
        && !judge::is_hex(word)
        && !judge::is_uuid(word)
        && is_long_enough
}

/// Base64 has `+` and `/` in it, which cut it into words that are too short to be noticed.
fn rest_of_base64(text: &str, word: Range<usize>) -> Range<usize> {
    const REACH: usize = 64;
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let start = word.start - text.as_bytes()[..word.start].iter().rev().take(REACH).take_while(is_part).count();
    let end = word.end + text.as_bytes()[word.end..].iter().take(REACH).take_while(is_part).count();
    if text[start..end].contains('+') || text[end..].starts_with("==") { start..end } else { word }
}

/// Where the value begins in what follows a name: `=x`, `: x`, `":"x`, `:-x`, or a space after a flag.
fn value_start(name: &str, following: &str) -> Option<usize> {
    let after_name = following.trim_start_matches(['\\', '"', '\'']);
    let after_sign = match after_name.trim_start_matches(' ') {
        rest if rest.starts_with("://") => return None,
        rest if rest.starts_with(":-") => &rest[2..],
        rest if rest.starts_with(['=', ':']) => &rest[1..],
        rest if name.starts_with('-') && rest.starts_with(',') => &rest[1..],
        rest if rest.len() < following.len() && (name.starts_with('-') || name == "Bearer") => rest,
        _ => return None,
    };
    let spaced = after_sign.trim_start_matches(' ');
    let value = spaced.trim_start_matches('\\').strip_prefix(['"', '\'']).unwrap_or(spaced);
    (!value.starts_with("--")).then_some(following.len() - value.len())
}

/// The value that `rest` starts with, given the `separator` that led up to it.
fn value_at<'t>(separator: &str, rest: &'t str) -> &'t str {
    if let Some(quote) = separator.chars().next_back().filter(|c| "\"'".contains(*c)) {
        let backslashes = |text: &str| text.len() - text.trim_end_matches('\\').len();
        let depth = backslashes(&separator[..separator.len() - 1]);
        let closing = rest.match_indices(quote).find(|&(end, _)| backslashes(&rest[..end]) <= depth);
        return rest[..closing.map_or(rest.len(), |(end, _)| end)].trim_end_matches('\\');
    }
    // ODBC puts a value with semicolons in braces.
    if let Some(braced) = rest.strip_prefix('{').filter(|braced| !braced.starts_with(['"', '\\', '{'])) {
        return braced.split('}').next().unwrap_or(braced);
    }
    let scheme = SCHEMES.iter().find(|scheme| rest.starts_with(*scheme)).map_or(0, |scheme| scheme.len());
    let skipped = scheme + template::leading(&rest[scheme..]).map_or(0, |variable| variable.range.end);
    let closes_default = separator.ends_with(":-");
    let ends_value = |c: char| c.is_whitespace() || "&;\"',".contains(c) || (closes_default && c == '}');
    &rest[..rest[skipped..].find(ends_value).map_or(rest.len(), |end| skipped + end)]
}
