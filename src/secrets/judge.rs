//! Judges a value by its looks and by the name that it is given to.

use super::names::Meaning;
use crate::base::prose::is_one_of;
use crate::values::{path, placeholder, template};

pub const CREDENTIAL: &str = "a credential";
pub const PASSWORD: &str = "a password";

/// Values that every tutorial uses: worth hiding, not worth a finding.
const STOCK_PASSWORDS: &[&str] = &[
    "password", "postgres", "root", "admin", "secret", "pass", "test", "guest", "example", "mysql", "redis", "dev",
    "user", "local", "neo4j", "mongo", "123456", "mypassword", "mysecretpassword", "minioadmin", "dummy",
];
const SETTINGS: &[&str] = &["true", "false", "yes", "no", "on", "off", "none", "null", "0", "1", "oauth", "basic", "*"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Harmless,
    Hide,
    Report(&'static str),
}

pub fn named(value: &str, meaning: Meaning) -> Verdict {
    if matches!(meaning, Meaning::Identifier | Meaning::Neutral) || value.is_empty() || is_one_of(value, SETTINGS) {
        return Verdict::Harmless;
    }
    // Someone typed the real thing inside the template's brackets.
    let unwrapped = value.trim_start_matches(['<', '$', '{']).trim_end_matches(['>', '}']);
    let is_wrapped = unwrapped.len() + 2 <= value.len() && unwrapped.len() >= 20 && is_base64(unwrapped);
    if is_wrapped
        && is_opaque(unwrapped)
        && unwrapped.contains(char::is_lowercase)
        && placeholder::find(unwrapped).is_none()
    {
        return Verdict::Report(CREDENTIAL);
    }
    if is_reference(value) || is_only_placeholder(value) {
        return Verdict::Harmless;
    }
    let is_address = value.contains("://") || (path::looks_like_path(value) && !is_base64(value));
    let is_stand_in = placeholder::find(value).is_some() || is_dummy(value) || value.contains("${");
    let has_digit_and_letter = value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
    let is_one_word = !value.contains(' ');
    match meaning {
        Meaning::Password if is_address || is_stand_in || is_one_of(value, STOCK_PASSWORDS) || value.len() < 4 => {
            Verdict::Hide
        }
        Meaning::Password => Verdict::Report(PASSWORD),
        _ if is_address && !value.contains("://") && looks_typed(path::file_name(value)) => Verdict::Hide,
        _ if is_address => Verdict::Harmless,
        _ if is_stand_in => Verdict::Hide,
        Meaning::Token if (value.len() >= 12 && is_opaque(value)) || looks_typed(value) => Verdict::Report(CREDENTIAL),
        Meaning::Token if is_one_word && has_digit_and_letter && longest_run(value) >= 16 => {
            Verdict::Report(CREDENTIAL)
        }
        Meaning::Token => Verdict::Hide,
        _ if is_one_word && value.len() >= 20 && is_opaque(value) => Verdict::Report(CREDENTIAL),
        _ if value.len() >= 8 => Verdict::Hide,
        _ => Verdict::Harmless,
    }
}

/// A whole argument or setting whose name says nothing.
pub fn anonymous(value: &str) -> Verdict {
    if value.len() < 8 || value.starts_with('-') {
        return Verdict::Harmless;
    } else if !is_base64(value) {
        return if looks_typed(value) { Verdict::Hide } else { Verdict::Harmless };
    }
    let is_commit = value.len() == 40 && is_hex(value);
    let could_be_an_id = is_uuid(value) || is_commit || value.starts_with("0x");
    if longest_run(value) >= 28 && is_opaque(value) && !could_be_an_id && !value.contains('/') && !is_dummy(value) {
        return Verdict::Report(CREDENTIAL);
    }
    let mixes_kinds = longest_run(value) == value.len() && pieces(value) > 2;
    let is_encoded = is_opaque(value) && (!value.contains('/') || (value.len() >= 40 && !value.contains('-')));
    if mixes_kinds || is_encoded { Verdict::Hide } else { Verdict::Harmless }
}

/// A password as people make them up: letters, a digit and a symbol, in one word.
fn looks_typed(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 8
        && has(|byte| b"!#%&?$".contains(byte))
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_alphabetic)
        && !has(|byte| b" /\\{=".contains(byte))
}

/// Whether part of `text` looks generated, and not like words.
pub fn is_opaque(text: &str) -> bool {
    runs(text).any(|run| {
        if run.len() < 10 {
            return false;
        }
        let pieces = pieces(run);
        let vowels = run.bytes().filter(|byte| b"aeiouAEIOU".contains(byte)).count();
        let is_hash = is_hex(run) && run.len() >= 12 && pieces > 1;
        is_hash || (pieces >= 3 && (run.len() * 2 < pieces * 7 || vowels * 4 < run.len()))
    }) || is_uuid(text)
}

pub fn is_uuid(text: &str) -> bool {
    text.len() == 36 && text.split('-').all(is_hex) && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Made up for an example: `sk-1234567890`, one letter repeated, or saying so.
pub fn is_dummy(value: &str) -> bool {
    let longest = runs(value).max_by_key(|run| run.len()).unwrap_or(value).as_bytes();
    let steps = longest.windows(2).filter(|pair| pair[1] == pair[0] || pair[1] == pair[0].wrapping_add(1)).count();
    (longest.len() >= 8 && steps * 10 >= longest.len() * 8)
        || value.ends_with("EXAMPLE")
        || value.ends_with("EXAMPLEKEY")
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Variables and nothing else of substance, or the name of one.
fn is_reference(value: &str) -> bool {
    let is_upper_snake = |name: &str| template::is_name(name) && !name.contains(|c: char| c.is_ascii_lowercase());
    let remainder = template::expand(value, |variable| {
        let is_spelt_as_one = !matches!(variable.form, template::Form::Dollar | template::Form::Percent);
        let is_spelt_as_one = is_spelt_as_one && !(variable.form == template::Form::Other && is_opaque(variable.name));
        (is_spelt_as_one || (is_upper_snake(variable.name) && !is_opaque(variable.name))).then_some("")
    });
    (remainder.len() < value.len() && longest_run(&remainder) == 0)
        || (is_upper_snake(value) && value.contains('_') && !is_opaque(value) && !value.contains(char::is_numeric))
        || value.starts_with("$(")
        || value.starts_with("${{ secrets.")
        || value.starts_with("process.env.")
}

fn is_only_placeholder(value: &str) -> bool {
    placeholder::find(value).is_some_and(|range| range.len() == value.len()) && !is_opaque(value) && !looks_typed(value)
}

fn is_base64(text: &str) -> bool {
    text.trim_end_matches('=').bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte))
        && !(text.starts_with('/') && text.matches('/').count() * 12 > text.len())
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

fn longest_run(text: &str) -> usize {
    runs(text).map(str::len).max().unwrap_or(0)
}

/// How many words and numbers a run falls into: `getUser2` is three.
fn pieces(run: &str) -> usize {
    let starts_piece = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    1 + run.as_bytes().windows(2).filter(starts_piece).count()
}
