//! Entries that can match nothing.

use crate::base::safe;
use crate::clients::CURSOR;
use crate::model::{ApprovalSyntax, Ecosystem};
use crate::policy::package::PackagePattern;
use crate::policy::{Entry, Matcher};
use crate::syntax::Text;
use crate::values::template::{self, Variable};

pub struct Unmatchable {
    pub cause: &'static str,
    /// The entry that was probably meant.
    pub instead: Option<String>,
}

/// Characters that a word processor or a web page puts in, and what was typed.
const TYPOGRAPHY: [(char, &str); 9] =
    [('\u{a0}', " "), ('\t', " "), ('“', ""), ('”', ""), ('‘', ""), ('’', ""), ('–', "-"), ('—', "--"), ('\u{ad}', "")];

/// For an entry that allows.
pub fn diagnose(entry: &Entry) -> Option<Unmatchable> {
    let written = || entry.text.to_string();
    let is_filled_in = |variable: &Variable| CURSOR.expands(variable.form);
    let (cause, instead) = match &entry.matcher {
        Matcher::Command(_) | Matcher::Url(_) if template::variables(entry.text.raw()).any(|it| is_filled_in(&it)) => (
            "Cursor fills in a server's variables before it compares, and leaves the entry's as they are",
            Some(template::expand(&written(), |variable| is_filled_in(variable).then_some("*"))),
        ),
        _ if let Some(unmatchable) = misspelling(entry) => return Some(unmatchable),
        Matcher::Url(pattern) if !pattern.can_match() => malformed_url(&written()),
        _ => return None,
    };
    Some(Unmatchable { cause, instead })
}

/// A deny reads a URL generously, so fewer spellings match nothing there.
pub fn diagnose_deny(entry: &Entry) -> Option<Unmatchable> {
    let written = entry.text.to_string();
    let (cause, instead) = match &entry.matcher {
        _ if let Some(unmatchable) = misspelling(entry) => return Some(unmatchable),
        Matcher::Url(pattern) if !pattern.can_reach() => {
            let after_scheme = written.strip_prefix("https").or(written.strip_prefix("http"));
            let host = after_scheme
                .filter(|rest| rest.starts_with([':', '/']))
                .map(|rest| rest.trim_start_matches([':', '/']));
            let host = host.filter(|host| !host.is_empty() && !host.contains([' ', ',']) && !written.contains("://"));
            ("it is not one URL, host or network", host.map(|host| format!("https://{host}")))
        }
        Matcher::Command(_) if written.contains("  ") => {
            ("arguments are joined by single spaces", Some(written.split_whitespace().collect::<Vec<_>>().join(" ")))
        }
        _ => return None,
    };
    Some(Unmatchable { cause, instead })
}

/// For a pattern under `[approvals] deny`.
pub fn diagnose_tools(pattern: &Text) -> Option<Unmatchable> {
    let written = pattern.to_string();
    let (cause, instead) = if let Some(meant) = in_colon_syntax(pattern) {
        ("it is in a client's syntax, and the policy uses `server:tool` for every client", Some(meant))
    } else if written.contains(is_typographic) {
        (TYPOGRAPHIC, Some(retyped(&written)))
    } else if written.contains(['^', '$', '|', '[', '(', '{', '\\', '?', '+', ','])
        || written.ends_with("_.*")
        || written.ends_with(":.*")
    {
        let plain = written.replace(['^', '$'], "").replace(".*", "*");
        (
            "it is not a regular expression or a list: only `*` is special",
            Some(plain).filter(|it| !it.contains(['|', '[', '(', '{', '\\', '?', '+', ','])),
        )
    } else {
        return None;
    };
    Some(Unmatchable { cause, instead })
}

/// `Mcp(server:tool)` or `mcp__server__tool`, perhaps after a `*:`, as `server:tool`.
pub fn in_colon_syntax(pattern: &Text) -> Option<String> {
    let pattern = pattern.trim();
    let inner = pattern.part(pattern.raw().strip_prefix("*:").unwrap_or(pattern.raw()));
    let (server, tool) = [ApprovalSyntax::Token, ApprovalSyntax::Underscores].iter().find_map(|it| it.split(&inner))?;
    Some(format!("{server}:{}", tool.map_or_else(|| "*".to_owned(), |tool| tool.to_string())))
}

const TYPOGRAPHIC: &str = "it holds a tab, a no-break space, a curly quote, a long dash or an invisible character";

/// What is wrong under both `[[allow]]` and `[[deny]]`.
fn misspelling(entry: &Entry) -> Option<Unmatchable> {
    let (raw, written) = (entry.text.raw(), || entry.text.to_string());
    let (cause, instead) = match &entry.matcher {
        _ if is_regex(raw) => (
            "entries are not regular expressions: only `*` is special",
            Some(written().trim_matches(['^', '$']).replace("\\.", ".").replace(".*", "*")),
        ),
        Matcher::Command(_) if raw.starts_with("http://") || raw.starts_with("https://") => {
            ("a URL needs a `url` entry, and this is a `command` entry", None)
        }
        Matcher::Command(_) if Ecosystem::split(raw).is_some() && !raw.contains(' ') => {
            ("a package needs a `package` entry, and this is a `command` entry", None)
        }
        _ if raw.contains(is_typographic) => (TYPOGRAPHIC, Some(retyped(&written()))),
        Matcher::Package(pattern) => return misnamed_package(pattern, &written()),
        _ => return None,
    };
    Some(Unmatchable { cause, instead })
}

fn misnamed_package(pattern: &PackagePattern, written: &str) -> Option<Unmatchable> {
    let name = pattern.name.parts().collect::<Vec<_>>().join("*");
    let is_scope = name.starts_with('@') && !name.trim_end_matches('/').contains(['/', '*']);
    let (cause, instead) = match pattern.ecosystem {
        _ if pattern.versions.as_ref().is_some_and(|(_, versions)| versions.is_empty()) => {
            ("no version is in its range", None)
        }
        _ if !name.chars().all(|c| c.is_ascii_alphanumeric() || "@/._-:*".contains(c)) => {
            ("it is not the name of one package", None)
        }
        Ecosystem::Npm if is_scope => {
            ("it names a scope, and no package in it", Some(format!("{}/*", written.trim_end_matches('/'))))
        }
        Ecosystem::Oci if name.ends_with('/') => ("it names no image", Some(format!("{written}*"))),
        Ecosystem::Npm if name.contains('/') && !name.starts_with(['@', '*']) => {
            ("a scope starts with `@`", Some(written.replacen(':', ":@", 1)))
        }
        Ecosystem::Pypi if name.contains(['/', '@']) => ("a name on PyPI has no scope", None),
        _ => return None,
    };
    Some(Unmatchable { cause, instead })
}

fn is_typographic(character: char) -> bool {
    !character.is_ascii_graphic()
        && character != ' '
        && character != '\n'
        && (safe::is_dangerous(character) || TYPOGRAPHY.iter().any(|(odd, _)| *odd == character))
}

fn retyped(text: &str) -> String {
    let typed = TYPOGRAPHY.iter().fold(text.to_owned(), |text, (odd, plain)| text.replace(*odd, plain));
    typed.replace(safe::is_dangerous, "")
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
