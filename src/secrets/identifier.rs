//! Hosts, packages, tools and ids, whose names often look generated and are no secret.

use std::ops::Range;

use super::looks;
use super::names::{Meaning, is_name_character, meaning};
use crate::values::path;

const LONGEST_HOST: usize = 253;

/// Whether `text` could be names and versions alone, with no address, query or assignment among them.
pub fn is_name(text: &str) -> bool {
    let has_lone_equals = || text.contains('=') && text.split("==").any(|part| part.contains('='));
    let has_scheme = text.contains(':') && text.contains("://");
    !(has_scheme || text.contains(['?', '!', '#', '&', ';', '{', '"']) || has_lone_equals())
}

/// Whether the word at `word`, though it looks generated, stands where a name or an id does.
pub fn stands_at(text: &str, word: Range<usize>, is_name: bool) -> bool {
    let (before, written) = (&text[..word.start], &text[word.clone()]);
    if is_revision(before, written) || is_in_host(text, word) {
        return true;
    }
    let given_to = before.strip_suffix('=').and_then(|before| before.rsplit(|c: char| !is_name_character(c)).next());
    let meaning = given_to.map_or(Meaning::Neutral, meaning);
    let is_in_path = || before.ends_with(path::SEPARATORS) && path::looks_like_path(text) && !looks::is_base64(text);
    let is_named = is_name || matches!(meaning, Meaning::Name | Meaning::Id) || is_scoped(before);
    (meaning == Meaning::Id && looks::is_hex(written))
        || (!looks::is_as_long_as_a_key(written) && (is_named || is_in_path()))
}

/// An image digest or a git commit, which pins a version and opens nothing.
fn is_revision(before: &str, word: &str) -> bool {
    looks::is_hex(word) && (before.ends_with("sha256:") || (before.ends_with(['@', '#']) && word.len() <= 40))
}

/// Whether the word at `word` is part of a host's name.
fn is_in_host(text: &str, word: Range<usize>) -> bool {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.*".contains(byte);
    let start = word.start - text.as_bytes()[..word.start].iter().rev().take(LONGEST_HOST).take_while(is_part).count();
    let end = word.end + text.as_bytes()[word.end..].iter().take(LONGEST_HOST).take_while(is_part).count();
    let (before, host, after) = (&text[..start], text[start..end].trim_end_matches('.'), &text[end..]);
    let has_no_port = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_user = after.starts_with('@') || after.strip_prefix(':').is_some_and(has_no_port);
    if is_user {
        return false;
    } else if before.ends_with("://") {
        return host.contains('.') || !looks::is_as_long_as_a_key(host);
    }
    let is_domain = |(_, last): (_, &str)| last.len() >= 2 && last.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_in_path = before.ends_with(path::SEPARATORS) || path::names_a_file(host);
    host.rsplit_once('.').is_some_and(is_domain) && !is_in_path && !host.contains(char::is_uppercase)
}

/// Whether `argument` is spelt as only a package or an image is: `@scope/name`, `owner/image`, `name@1.2`, `name==1.2`.
pub fn is_package(argument: &str) -> bool {
    let is_version = |(_, version): (_, &str)| {
        let is_numbered = version.trim_start_matches(['^', '~', 'v']).starts_with(|c: char| c.is_ascii_digit());
        version == "latest" || (is_numbered && version.chars().all(|c| is_name_character(c) || "^~.".contains(c)))
    };
    let is_spec = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"@/._-:^~[],".contains(&byte);
    let pinned = argument.contains('=').then(|| argument.split_once("==")).flatten();
    let name = pinned.map_or(argument, |(name, _)| name);
    let has_version = argument.rsplit_once('@').or(pinned).is_some_and(is_version);
    let has_owner = name.split_once('/').is_some_and(|(owner, _)| !owner.is_empty() && !owner.contains('.'));
    (has_version || has_owner) && name.bytes().all(is_spec) && !name.starts_with('-') && !name.contains("://")
}

/// Whether a word that follows `before` is a scope or a scoped package, as in a URL, a path or a log.
fn is_scoped(before: &str) -> bool {
    let is_part = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c);
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_HOST))..];
    let before_name = before.trim_end_matches(is_part);
    let before_scope = before_name.strip_suffix('/').map_or(before_name, |scope| scope.trim_end_matches(is_part));
    before_scope.strip_suffix('@').is_some_and(|rest| !rest.ends_with(|c: char| c.is_ascii_alphanumeric()))
}
