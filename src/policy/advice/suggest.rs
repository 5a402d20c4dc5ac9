//! The narrowest entry that admits a server on everyone's machine.

use std::collections::BTreeSet;

use super::{too_broad, unmatchable};
use crate::clients::Client;
use crate::policy::{Entry, Injection, Subject, SubjectKind};
use crate::secrets;
use crate::syntax::{MASK, Text, edit};
use crate::values::path::{self, Personal};
use crate::values::template;

/// Wildcards stand only where a value differs by person or is secret. The error says why there is no such entry.
pub fn entry_for(kind: SubjectKind, shown: &str, client: &Client) -> Result<String, &'static str> {
    let mut pattern = with_wildcards(shown, client);
    let homes: Vec<_> = path::personal_paths(&pattern).filter(|_| kind == SubjectKind::Command).collect();
    for (start, personal) in homes.into_iter().rev() {
        if let Personal::Home(length) = personal
            && let Some(account) = pattern[start..start + length].rfind(path::SEPARATORS).filter(|&slash| slash > 0)
        {
            // An account's name may have spaces, but an option or another path is the next argument.
            let name = &pattern[start + account + 1..start + length];
            let length = name.split(" -").next().unwrap_or(name).trim_end().len();
            pattern.replace_range(start + account + 1..start + account + 1 + length, "*");
        }
    }
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    if pattern.contains(char::is_control) {
        return Err("it holds a line break or another control character");
    }
    let entry = Entry::of_kind(kind, &Text::detached(&pattern));
    let subject = Subject::new(kind, shown, client);
    if too_broad::excess(&entry).is_some_and(|excess| excess.is_wide_open) {
        Err("a wildcard in its place would admit any server")
    } else if entry.must_match(&subject) && unmatchable::diagnose(&entry).is_none() {
        Ok(entry.text.raw().to_owned())
    } else {
        Err(match (kind, &subject.endpoint) {
            (SubjectKind::Url, Some(endpoint)) if endpoint.has_credentials => {
                "its URL has a user name or password in it"
            }
            (SubjectKind::Url, _) if subject.has_unknown() => "a variable stands before the path of its URL",
            (SubjectKind::Url, _) => "its URL is not valid",
            (SubjectKind::Command, _) => "it has stray spaces or characters that an entry cannot match",
        })
    }
}

/// `shown` with a `*` for each variable that the client fills in, and for each secret.
pub fn with_wildcards(shown: &str, client: &Client) -> String {
    template::expand(shown, |variable| client.expands(variable.form).then_some("*")).replace(MASK, "*")
}

/// The line of `mcpolicy.toml` for an entry.
pub fn policy_line(kind: SubjectKind, pattern: &str) -> String {
    format!("{} = {}", kind.key(), edit::quote(pattern))
}

/// The line that permits these variables. There is none for an env file that cannot be read.
pub fn env_line(injections: &[Injection]) -> Option<String> {
    let names: Option<BTreeSet<_>> = injections.iter().map(|it| it.name.as_deref().map(secrets::masked)).collect();
    Some(list_line("env", names.filter(|names| !names.is_empty())?))
}

/// A line of `mcpolicy.toml` that gives a key a list of strings.
pub fn list_line(key: &str, items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| edit::quote(&item)).collect();
    format!("{key} = [{}]", items.join(", "))
}
