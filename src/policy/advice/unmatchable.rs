//! Entries that can match nothing.

use crate::clients::CURSOR;
use crate::policy::{Entry, Matcher};
use crate::values::template::{self, Variable};

pub struct Unmatchable {
    pub cause: &'static str,
    /// The entry that was probably meant.
    pub instead: Option<String>,
}

pub fn diagnose(entry: &Entry) -> Option<Unmatchable> {
    let raw = entry.text.raw();
    let written = || entry.text.to_string();
    let is_filled_in = |variable: &Variable| CURSOR.expands(variable.form);
    let (cause, instead) = match &entry.matcher {
        Matcher::Command(_) | Matcher::Url(_) if template::variables(raw).any(|variable| is_filled_in(&variable)) => (
            "Cursor fills in a server's variables before it compares, and leaves the entry's as they are",
            Some(template::expand(&written(), |variable| is_filled_in(variable).then_some("*"))),
        ),
        _ if is_regex(raw) => (
            "entries are not regular expressions: only `*` is special",
            Some(written().trim_matches(['^', '$']).replace("\\.", ".").replace(".*", "*")),
        ),
        Matcher::Command(_) if raw.starts_with("http://") || raw.starts_with("https://") => {
            ("a URL needs a `url` entry, and this is a `command` entry", None)
        }
        Matcher::Command(_) if raw.contains(['\u{a0}', '\t', '“', '”', '–', '—']) => (
            "it holds a tab, a no-break space, a curly quote or a long dash",
            Some(written().replace(['\u{a0}', '\t'], " ").replace(['“', '”'], "").replace('–', "-").replace('—', "--")),
        ),
        Matcher::Url(pattern) if !pattern.can_match() => malformed_url(&written()),
        _ => return None,
    };
    Some(Unmatchable { cause, instead })
}

/// `\.` in a Windows path and `.*` after a file's name are not regular expressions.
fn is_regex(entry: &str) -> bool {
    entry.starts_with('^')
        || entry.ends_with('$')
        || (entry.contains("\\.") && entry.contains("://"))
        || ["/.*", " .*", "@.*"].iter().any(|ending| entry.ends_with(ending))
}

fn malformed_url(written: &str) -> (&'static str, Option<String>) {
    if written.contains("://") {
        ("a URL with a user name or password matches no entry", None)
    } else if written.contains(' ') {
        ("a command needs a `command` entry, and this is a `url` entry", None)
    } else if written.contains(['/', ':']) {
        let scheme = if written.starts_with("localhost") || written.starts_with("127.") { "http" } else { "https" };
        let path = if written.contains('/') { "" } else { "/*" };
        ("an entry with a path or a port needs a scheme", Some(format!("{scheme}://{written}{path}")))
    } else {
        ("without a scheme, the only wildcard is a leading `*.`", Some(written.trim_matches(['*', '.']).to_owned()))
    }
}
