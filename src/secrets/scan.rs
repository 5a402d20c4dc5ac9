//! Looks inside one string: for known tokens, `name=value` pairs, URLs with passwords, and generated text.

use std::ops::Range;

use super::arguments::{Role, words};
use super::judge::{self, CREDENTIAL, Verdict};
use super::login::{self, Login};
use super::names::{self, Meaning, meaning};
use super::{Secret, assignment, identifier, looks, shapes};
use crate::base::prose::is_one_of;
use crate::syntax::{Node, Span, Text};
use crate::values::{placeholder, template};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// One value, spaces and all: a variable, a header, a URL or an argument.
    Setting,
    /// The name of a server, a tool or a package.
    Name,
    /// A command with its arguments.
    Line,
    Prose,
}

pub const PRIVATE_KEY: &str = "a private key";

/// What follows a name in an error message, as in "token: undefined" and "--token is required".
const COMPLAINTS: &[&str] = &["undefined", "missing", "required", "environment", "is", "or", "must", "flag", "option"];

#[derive(Default)]
pub struct Scanner {
    pub hidden: Vec<Span>,
    pub secrets: Vec<Secret>,
}

impl Scanner {
    pub fn key(&mut self, key: &Text) {
        self.generated_words(key, None, Place::Name);
    }

    pub fn number(&mut self, number: &Node, name: Option<&Text>) {
        let is_secret = |name: &Text| match meaning(name.raw()) {
            Meaning::Password | Meaning::Token => true,
            Meaning::Related => number.at.raw().len() >= 8,
            _ => false,
        };
        if name.is_some_and(is_secret) {
            self.hidden.push(number.at.span);
        }
    }

    pub fn value(&mut self, text: &Text, name: Option<&Text>, place: Place) {
        if is_only_variable(text.raw()) {
            return;
        }
        let place = if place == Place::Line { place } else { self.whole_value(text, name, place) };
        self.parts(text, name, place);
    }

    /// One item of a list of arguments.
    pub fn argument(&mut self, word: &Text, role: Role, previous: Option<&Text>) {
        let place = self.word(word, role, previous);
        self.parts(word, previous.filter(|_| role == Role::Value), place);
    }

    /// Judges a word of a command line as a whole, and says what kind of text it turned out to be.
    fn word(&mut self, word: &Text, role: Role, previous: Option<&Text>) -> Place {
        self.password_after_flag(word, role, previous);
        match role {
            Role::Script => Place::Line,
            Role::Value => self.whole_value(word, previous, Place::Setting),
            Role::Package if identifier::is_name(word.raw()) => self.whole_value(word, None, Place::Name),
            _ => self.whole_value(word, None, Place::Setting),
        }
    }

    fn password_after_flag(&mut self, word: &Text, role: Role, flag: Option<&Text>) {
        // A plain word or number may still be a project, a port or the rest of a flag's name.
        let mut password = |value: &Text| {
            let is_mixed = value.raw().contains(char::is_numeric) && value.raw().contains(char::is_alphabetic);
            let is_sure = is_mixed && !value.raw().contains(['=', ':', '/']);
            self.named(value, None, if is_sure { Meaning::Password } else { Meaning::Token });
        };
        match role {
            Role::Password => password(word),
            Role::JoinedPassword { is_sure: true } => self.named(&word.slice("-p".len()..), None, Meaning::Password),
            Role::JoinedPassword { is_sure: false } => password(&word.slice("-p".len()..)),
            Role::Login if let Some(login) = login::after_flag(word.raw()) => self.login(word, flag, login),
            _ => {}
        }
    }

    /// Judges `text` by its name or else by its looks, and says what kind of text it turned out to be.
    fn whole_value(&mut self, text: &Text, name: Option<&Text>, place: Place) -> Place {
        let (raw, meaning) = (text.raw(), name.map_or(Meaning::Neutral, |name| meaning(name.raw())));
        let place = match meaning {
            _ if meaning.suggests_credential() => {
                self.named(text, name, meaning);
                place
            }
            Meaning::Name | Meaning::Id if identifier::is_name(raw) => Place::Name,
            _ if place == Place::Setting && identifier::is_package(raw) => Place::Name,
            _ if place == Place::Prose => place,
            _ => {
                match judge::anonymous(raw) {
                    Verdict::Report(_) if meaning == Meaning::Pointer => self.record(text, name, Verdict::Hide),
                    Verdict::Hide if place == Place::Name => {}
                    verdict => self.record(text, name, verdict),
                }
                place
            }
        };
        if !(meaning == Meaning::Id && looks::is_hex(raw)) {
            self.generated_words(text, name, place);
        }
        place
    }

    /// Looks for the credentials that other text surrounds.
    fn parts(&mut self, text: &Text, name: Option<&Text>, place: Place) {
        let bytes = text.raw().as_bytes();
        if place == Place::Line {
            self.command_line(text, 0);
        }
        let mut signs = memchr::memchr3_iter(b'=', b':', b' ', bytes);
        let has_sign = signs.any(|at| !bytes[at..].starts_with(b"://"));
        let has_at = memchr::memchr(b'@', bytes).is_some();
        let is_connection = has_at && name.is_some_and(|name| names::is_connection(name.raw()));
        if !has_sign && !is_connection && !text.raw().contains("://") {
            return;
        }
        if place != Place::Line && (text.raw().starts_with('-') || text.raw().contains(" -")) {
            for (word, role, previous) in words(text) {
                self.password_after_flag(&word, role, previous.as_ref());
            }
        }
        if has_sign && place != Place::Name {
            self.assignments(text, place);
        }
        if has_at {
            self.logins(text, name, place, is_connection);
        }
        self.private_key(text, name);
    }

    /// `depth` counts the quotes around `line`.
    fn command_line(&mut self, line: &Text, depth: usize) {
        const DEEPEST_QUOTE: usize = 2;
        if !line.raw().contains(char::is_whitespace) || depth > DEEPEST_QUOTE {
            let place = if identifier::is_name(line.raw()) { Place::Name } else { Place::Setting };
            return self.generated_words(line, None, place);
        }
        for (word, role, previous) in words(line) {
            if self.word(&word, role, previous.as_ref()) == Place::Line {
                self.command_line(&word, depth + 1);
            }
        }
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
        let whole = text.raw().trim();
        let value = if meaning == Meaning::Password { whole } else { assignment::without_scheme(whole) };
        self.record(&text.part(value), name, judge::named(value, meaning));
        for default in template::variables(value).filter_map(|variable| variable.default) {
            self.record(&text.part(default), name, judge::named(default, meaning));
        }
    }

    /// Tokens of a known shape, and any other word that looks generated.
    fn generated_words(&mut self, text: &Text, name: Option<&Text>, place: Place) {
        let raw = text.raw();
        if raw.len() < looks::SHORTEST_GENERATED {
            return;
        }
        let mut token_end = 0;
        for range in word_ranges(raw) {
            let (before, word) = (&raw[..range.start], &raw[range.clone()]);
            if range.start < token_end {
                continue;
            } else if let Some((length, kind)) = shapes::token_at(&raw[range.start..]) {
                token_end = range.start + length;
                let token = text.slice(range.start..token_end);
                let is_made_up = looks::is_dummy(token.raw()) || placeholder::find(token.raw()).is_some();
                self.record(&token, name, if is_made_up { Verdict::Hide } else { Verdict::Report(kind) });
            } else if word.len() >= looks::SHORTEST_GENERATED
                && looks::is_opaque(word)
                && !identifier::stands_at(raw, range.clone(), place == Place::Name)
            {
                let verdict = if opens_url(before, word) { Verdict::Report(CREDENTIAL) } else { Verdict::Hide };
                self.record(&text.part(word), name, verdict);
                self.hidden.push(text.span_of(rest_of_base64(raw, range)));
            }
        }
    }

    /// `name=value` in its many spellings, where the name suggests a credential.
    fn assignments(&mut self, text: &Text, place: Place) {
        let raw = text.raw();
        // Each value is judged once, which keeps a long line of assignments linear.
        let mut judged_to = 0;
        for range in word_ranges(raw) {
            let (name, following) = (&raw[range.clone()], &raw[range.end..]);
            if range.start < judged_to || !assignment::may_follow(name, following) {
                continue;
            }
            let meaning = match meaning(name) {
                // Azure Functions takes its key as `?code=`.
                Meaning::Neutral if name == "code" && raw[..range.start].ends_with(['?', '&']) => Meaning::Related,
                meaning if meaning.suggests_credential() => meaning,
                _ => continue,
            };
            let Some(found) = assignment::after(raw, range, place == Place::Setting) else { continue };
            let is_prose = found.may_be_prose && !looks::is_opaque(found.value);
            if (is_prose || (place == Place::Prose && following.starts_with(' '))) && is_one_of(found.value, COMPLAINTS)
            {
                continue;
            }
            self.named(
                &text.part(found.value),
                Some(&text.part(name)),
                if is_prose { Meaning::Related } else { meaning },
            );
            judged_to = found.value.as_ptr().addr() + found.value.len() - raw.as_ptr().addr();
        }
    }

    /// A user's name with a password, in a URL or a DSN.
    fn logins(&mut self, text: &Text, name: Option<&Text>, place: Place, is_connection: bool) {
        let raw = text.raw();
        let whole = (place == Place::Setting).then_some(raw);
        let in_dsns =
            whole.into_iter().chain(raw.split_whitespace()).filter_map(|it| login::without_scheme(it, is_connection));
        for login in login::in_urls(raw, place != Place::Prose).chain(in_dsns) {
            self.login(text, name, login);
        }
    }

    fn login(&mut self, text: &Text, name: Option<&Text>, Login { user, password, is_sure }: Login) {
        match password {
            Some(password) if is_sure && password != user => self.named(&text.part(password), name, Meaning::Password),
            Some(password) => self.hidden.push(text.part(password).span()),
            None => {}
        }
        // A token can stand in the user's place.
        if user.len() >= 12 && !user.contains(['.', '$', '-', '_']) || looks::is_opaque(user) && password.is_none() {
            self.named(&text.part(user), name, Meaning::Related);
        }
    }

    fn private_key(&mut self, text: &Text, name: Option<&Text>) {
        const HEADER_END: &str = "PRIVATE KEY-----";
        if text.raw().len() > 64
            && let Some((_, body)) = text.raw().split_once(HEADER_END)
        {
            let body = body.split("-----END").next().unwrap_or(body);
            let verdict = if body.len() > 40 { Verdict::Report(PRIVATE_KEY) } else { Verdict::Hide };
            self.record(&text.part(body), name, verdict);
        }
    }
}

/// `${env:NAME}` or `Bearer ${NAME}`, which most settings are. The name is too short to be a token typed in its place.
fn is_only_variable(text: &str) -> bool {
    let braced =
        text.strip_prefix("Bearer ").unwrap_or(text).strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    braced.map(|inside| inside.strip_prefix("env:").unwrap_or(inside)).is_some_and(|name| {
        name.len() < shapes::SHORTEST_TOKEN && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    })
}

fn word_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.as_bytes().split(|&byte| !names::is_name_character(char::from(byte))).filter_map(move |word| {
        let range = start..start + word.len();
        start = range.end + 1;
        (word.len() > 1).then_some(range)
    })
}

/// Some services put the only key in the URL's path.
fn opens_url(before: &str, word: &str) -> bool {
    let is_webhook = word.len() >= 24 && before[..before.floor_char_boundary(80)].contains("hook");
    let is_long_enough = is_webhook || judge::anonymous(word) == Verdict::Report(CREDENTIAL);
    before.starts_with("http")
        && before.ends_with('/')
        && !looks::is_hex(word)
        && !looks::is_uuid(word)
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
