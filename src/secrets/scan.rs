//! Looks inside one string: for known tokens, `name=value` pairs, URLs with passwords, and generated text.

use std::ops::Range;

use super::judge::{self, CREDENTIAL, Verdict};
use super::names::{Meaning, meaning};
use super::{Secret, shapes};
use crate::model::{placeholder, template};
use crate::syntax::{Node, Span, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// An environment variable or a header.
    Setting,
    Argument,
    Prose,
}

const SCHEMES: [&str; 5] = ["Bearer ", "bearer ", "Basic ", "Token ", "token "];

#[derive(Default)]
pub struct Scanner {
    pub hidden: Vec<Span>,
    pub secrets: Vec<Secret>,
}

impl Scanner {
    pub fn key(&mut self, key: &Text) {
        if key.raw().len() >= 12 {
            self.words(key, None);
        }
    }

    pub fn number(&mut self, number: &Node, name: Option<&Text>) {
        if name.is_some_and(|name| matches!(meaning(name.raw()), Meaning::Password | Meaning::Token)) {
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
        self.words(text, name);
        self.url_passwords(text, name);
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

    fn words(&mut self, text: &Text, outer_name: Option<&Text>) {
        let raw = text.raw();
        // Each value is judged once, which keeps a long line of assignments linear.
        let (mut judged_to, mut token_end) = (0, 0);
        for range in word_ranges(raw) {
            let (word, following) = (&raw[range.clone()], &raw[range.end..]);
            if range.start < token_end {
                continue;
            }
            if let Some((length, kind)) = shapes::token_at(&raw[range.start..]) {
                token_end = range.start + length;
                let token = text.slice(range.start..token_end);
                let is_made_up = judge::is_dummy(token.raw()) || placeholder::find(token.raw()).is_some();
                self.record(&token, outer_name, if is_made_up { Verdict::Hide } else { Verdict::Report(kind) });
                continue;
            }
            if word.len() >= 10 && judge::is_opaque(word) && !is_revision(&raw[..range.start], word) {
                let is_in_url_path = raw[..range.start].ends_with('/') && raw.starts_with("http");
                let is_capability =
                    is_in_url_path && !judge::is_hex(word) && judge::anonymous(word) == Verdict::Report(CREDENTIAL);
                let verdict = if is_capability { Verdict::Report(CREDENTIAL) } else { Verdict::Hide };
                self.record(&text.part(word), outer_name, verdict);
            }
            if range.start >= judged_to
                && let Some(start) = value_start(word, following)
                && let meaning @ (Meaning::Password | Meaning::Token | Meaning::Related) = meaning(word)
            {
                let is_whole_argument =
                    range.start == 0 && following.starts_with('=') && !following.contains([';', '&']);
                let value = value_at(&following[..start], &following[start..], is_whole_argument);
                // In running text, "password: see the wiki" assigns nothing.
                let is_prose = !following[..start].contains(['=', '"', '\'', '-']) && !word.starts_with('-');
                let meaning = if is_prose && !judge::is_opaque(value) { Meaning::Related } else { meaning };
                judged_to = range.end + start + value.len();
                self.named(&text.part(value), Some(&text.part(word)), meaning);
            }
        }
    }

    /// `scheme://user:password@host`, and `https://token@host`.
    fn url_passwords(&mut self, text: &Text, name: Option<&Text>) {
        if !text.raw().contains('@') || !text.raw().contains(':') {
            return;
        }
        for rest in text.raw().split("://").skip(1) {
            let address = rest.split([' ', '"', '\'']).next().unwrap_or(rest);
            let host_end =
                address.find('@').map(|at| address[at..].find(['/', '?']).map_or(address.len(), |end| at + end));
            let Some((user_info, _)) = host_end.and_then(|end| address[..end].rsplit_once('@')) else { continue };
            let first_variable_end = template::leading(user_info).map_or(0, |variable| variable.range.end);
            match user_info[first_variable_end..].split_once(':') {
                Some((user, _)) if user.contains('/') => {}
                Some((_, port)) if port.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok()) => {}
                Some((user, password)) if user == password => self.hidden.push(text.part(password).span()),
                Some((_, password)) => self.named(&text.part(password), name, Meaning::Password),
                None if user_info.contains('/') || !judge::is_opaque(user_info) => {}
                None => self.named(&text.part(user_info), name, Meaning::Related),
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
fn value_at<'t>(separator: &str, rest: &'t str, is_whole_argument: bool) -> &'t str {
    if let Some(quote) = separator.chars().next_back().filter(|c| "\"'".contains(*c)) {
        let backslashes = |text: &str| text.len() - text.trim_end_matches('\\').len();
        let depth = backslashes(&separator[..separator.len() - 1]);
        let closing = rest.match_indices(quote).find(|&(end, _)| backslashes(&rest[..end]) <= depth);
        return rest[..closing.map_or(rest.len(), |(end, _)| end)].trim_end_matches('\\');
    }
    if is_whole_argument && !rest.contains(" -") && rest.split(' ').count() <= 2 {
        return rest;
    }
    let scheme = SCHEMES.iter().find(|scheme| rest.starts_with(*scheme)).map_or(0, |scheme| scheme.len());
    let skipped = scheme + template::leading(&rest[scheme..]).map_or(0, |variable| variable.range.end);
    let closes_default = separator.ends_with(":-");
    let ends_value = |c: char| c.is_whitespace() || "&;\"',".contains(c) || (closes_default && c == '}');
    &rest[..rest[skipped..].find(ends_value).map_or(rest.len(), |end| skipped + end)]
}
