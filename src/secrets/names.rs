//! What the name of a variable, header or flag says about its value.

use crate::base::prose::is_one_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Any literal value is a secret.
    Password,
    /// A value that looks generated is a secret.
    Token,
    /// The name mentions a credential without being one's name, as in `API_KEY_PROD`.
    Related,
    /// The value identifies something, or says where a credential is kept.
    Identifier,
    Neutral,
}

const PASSWORDS: &[&str] = &["password", "passwd", "passphrase"];
const SHORT_PASSWORDS: &[&str] = &["pass", "pwd", "pw"];
const TOKENS: &[&str] = &["token", "secret", "key", "authorization", "credential", "credentials", "cookie", "bearer"];
const SHORT_TOKENS: &[&str] = &["pat", "auth", "jwt", "sig", "signature", "session", "tokens", "keys", "secrets"];
const IDENTIFIERS: &[&str] = &[
    "id", "ids", "uuid", "guid", "sha", "hash", "digest", "checksum", "commit", "rev", "revision", "ref", "project",
    "tenant", "account", "org", "workspace", "database", "address", "version", "name", "file", "path", "dir", "model",
    "method", "type", "mode", "env", "var", "fingerprint", "page", "folder", "bucket", "team", "app", "subscription",
];
const NOT_SECRET: &[&str] = &["public", "publishable", "pub", "anon"];
/// A key of one of these is an id.
const KEYED: &[&str] = &["project", "partition", "sort", "primary", "cache", "issue", "space"];

pub fn meaning(name: &str) -> Meaning {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_' || c == '-');
    let ends_with_one_of = |suffixes: &[&str]| suffixes.iter().any(|suffix| ends_with(name, suffix));
    let last = words(name).last().unwrap_or(name);
    if ends_with_one_of(PASSWORDS) || is_one_of(last, SHORT_PASSWORDS) {
        Meaning::Password
    } else if ends_with_one_of(TOKENS) || is_one_of(last, SHORT_TOKENS) {
        let is_id = |(thing, key): (&str, &str)| is_one_of(thing, KEYED) && is_one_of(key, &["key", "keys"]);
        if words(name).any(|word| is_one_of(word, NOT_SECRET)) || words(name).zip(words(name).skip(1)).any(is_id) {
            Meaning::Identifier
        } else {
            Meaning::Token
        }
    } else if is_one_of(last, IDENTIFIERS) {
        Meaning::Identifier
    } else if last.len() < name.len() && words(name).any(|word| is_one_of(word, PASSWORDS) || is_one_of(word, TOKENS)) {
        Meaning::Related
    } else {
        Meaning::Neutral
    }
}

fn ends_with(name: &str, suffix: &str) -> bool {
    name.len() >= suffix.len() && name.as_bytes()[name.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

/// Splits `snake_case`, `kebab-case` and `camelCase`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let ends_word = |pair: &[u8]| {
            !pair[1].is_ascii_alphanumeric() || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        };
        let length = rest.as_bytes().windows(2).position(ends_word).map_or(rest.len(), |last| last + 1);
        let word;
        (word, rest) = rest.split_at(length);
        (!word.is_empty()).then_some(word)
    })
}
