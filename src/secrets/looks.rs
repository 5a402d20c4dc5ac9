//! What a piece of text looks like: generated, typed as a password, or made of words.

use crate::base::prose::is_one_of;

/// A shorter run of letters and digits is not taken for generated.
pub const SHORTEST_GENERATED: usize = 10;
/// Generated names and ids are shorter than this, and few keys are.
const SHORTEST_KEY: usize = 28;
const SHORT_WORDS: &[&str] = &["by", "id", "to", "of", "in", "on", "or", "is", "db"];

/// Whether part of `text` looks generated, and not like words.
pub fn is_opaque(text: &str) -> bool {
    runs(text).any(is_opaque_run) || is_uuid(text)
}

/// Whether part of `text` is both generated and too long to be a name.
pub fn is_as_long_as_a_key(text: &str) -> bool {
    runs(text).any(|run| run.len() >= SHORTEST_KEY && is_opaque_run(run))
}

fn is_opaque_run(run: &str) -> bool {
    if run.len() < SHORTEST_GENERATED {
        return false;
    }
    let count = pieces(run).count();
    let is_hash = is_hex(run) && run.len() >= 12 && count > 1;
    let has_short_pieces = run.len() * 2 < count * 7;
    let has_few_vowels = || run.bytes().filter(is_vowel).count() * 4 < run.len();
    is_hash || (count >= 3 && (has_short_pieces || has_few_vowels()) && !is_camel_case(run))
}

/// Two words or more make up two thirds of the run, as in `k8sGetPods`.
fn is_camel_case(run: &str) -> bool {
    let (count, length) = pieces(run)
        .filter(|piece| is_word(piece))
        .fold((0, 0), |(count, length), word| (count + 1, length + word.len()));
    count >= 2 && length * 3 >= run.len() * 2 && run.contains(char::is_uppercase)
}

/// Whether `piece` could be spoken: it has a vowel for each five letters, and none of the rarest letters side by side.
fn is_word(piece: &str) -> bool {
    let bytes = piece.as_bytes();
    let is_rare = |byte: &u8| b"jqxzwvk".contains(&byte.to_ascii_lowercase());
    let is_clash = |pair: &[u8]| is_rare(&pair[0]) && is_rare(&pair[1]);
    let is_spoken = bytes.iter().filter(|&byte| is_vowel(byte) || *byte == b'y').count() * 5 >= bytes.len()
        && !bytes.windows(2).any(is_clash);
    (bytes.len() >= 3 && bytes[1..].iter().all(u8::is_ascii_lowercase) && is_spoken) || is_one_of(piece, SHORT_WORDS)
}

/// Whether a program could have named a setting so: `db`, `UID`, `sslmode`, `Initial Catalog`, `useSSL`.
pub fn could_be_key(key: &str) -> bool {
    let first = runs(key).next().and_then(|run| pieces(run).next()).unwrap_or_default().to_ascii_lowercase();
    let is_abbreviated = ["db", "uid", "pwd", "ssl", "tls", "dsn", "app"].iter().any(|start| first.starts_with(start));
    is_abbreviated || (key.len() >= 4 && key.ends_with(char::is_alphabetic) && is_word(&first))
}

/// Generated text in short groups, such as `k8Jq-2mZp-9xLw-4vBn`.
pub fn is_grouped_code(text: &str) -> bool {
    let is_mixed =
        |run: &&str| run.contains(char::is_uppercase) && pieces(run).count() >= 2 && !pieces(run).any(is_word);
    text.len() >= 14 && text.contains(char::is_lowercase) && runs(text).filter(is_mixed).count() >= 3
}

/// A password as people make them up: letters, a digit and a symbol, in one word.
pub fn is_typed_password(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 8
        && has(|byte| matches!(byte, b'!' | b'#' | b'%' | b'&' | b'?' | b'$'))
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_alphabetic)
        && !has(|byte| b" /\\{=".contains(byte))
}

/// One run of three pieces or more, with a digit in it: `passw0rd`, `MyWinter2031`.
pub fn is_mixed_word(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && value.contains(|c: char| c.is_ascii_digit())
        && pieces(value).count() > 2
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

pub fn is_base64(text: &str) -> bool {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'_' | b'-');
    let is_path = || text.starts_with('/') && text.matches('/').count() * 12 > text.len();
    text.trim_end_matches('=').bytes().all(is_digit) && !is_path()
}

pub fn longest_run(text: &str) -> usize {
    runs(text).map(str::len).max().unwrap_or(0)
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

/// The words and numbers that a run falls into: `getUser2` is three.
fn pieces(run: &str) -> impl Iterator<Item = &str> {
    let continues = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let mut end = 0;
    run.as_bytes().chunk_by(continues).map(move |piece| {
        end += piece.len();
        &run[end - piece.len()..end]
    })
}

fn is_vowel(byte: &u8) -> bool {
    matches!(byte.to_ascii_lowercase(), b'a' | b'e' | b'i' | b'o' | b'u')
}
