//! The entry nearest to a blocked server, and the difference in words. Both sides are masked before they come here.

use similar::{Algorithm, DiffOp};

use crate::base::prose;
use crate::model::Endpoint;
use crate::policy::{Entry, Matcher, SubjectKind};
use crate::values::path;
use crate::values::wildcard::Wildcard;

/// A set of hashed trigrams: comparing two is a few instructions, so every entry can be tried for every server.
#[derive(Clone, Copy)]
pub struct Signature {
    bits: [u64; 8],
    count: u32,
}

impl Signature {
    pub fn of(text: &str) -> Self {
        let mut bits = [0_u64; 8];
        for trigram in text.as_bytes().windows(3) {
            let folded = trigram.iter().fold(0_u32, |sum, byte| sum << 8 | u32::from(byte.to_ascii_lowercase()));
            let bit = folded.wrapping_mul(0x9e37_79b1) >> 23;
            bits[bit as usize / 64] |= 1 << (bit % 64);
        }
        Self { bits, count: bits.iter().map(|word| word.count_ones()).sum() }
    }

    /// From 0 to 1,000.
    fn likeness(&self, other: &Self) -> u32 {
        let shared: u32 = self.bits.iter().zip(other.bits).map(|(a, b)| (a & b).count_ones()).sum();
        1000 * shared / (self.count + other.count - shared).max(1)
    }
}

/// An entry of the same kind if there is one. The earliest wins a tie.
pub fn entry<'e>(
    entries: impl Iterator<Item = &'e Entry> + Clone,
    kind: SubjectKind,
    shown: &str,
) -> Option<&'e Entry> {
    let signature = Signature::of(shown);
    let distance = |entry: &&Entry| std::cmp::Reverse(entry.signature.likeness(&signature));
    let same_kind = entries.clone().filter(|entry| entry.kind().unwrap_or(SubjectKind::Command) == kind);
    same_kind.min_by_key(distance).or_else(|| entries.min_by_key(distance))
}

/// Why `entry` does not match the server that is `shown`.
pub fn difference(entry: &Entry, kind: SubjectKind, shown: &str) -> String {
    let written = entry.text.to_string();
    match (&entry.matcher, kind) {
        (Matcher::Command(_), SubjectKind::Command) => of_commands(&written, shown),
        (Matcher::Url(pattern), SubjectKind::Url) => {
            let Some(endpoint) = Endpoint::of_template(&shown.replace(crate::syntax::MASK, "${masked}")) else {
                return "the server's URL is not known until its variables are filled in".to_owned();
            };
            match pattern.mismatch(&endpoint) {
                _ if !pattern.can_match() => "the entry is neither a whole URL nor a plain host".to_owned(),
                Some("credentials") => "a URL with a user name or password matches no entry".to_owned(),
                Some("path") if written.split('/').nth(3).is_none_or(str::is_empty) => {
                    "the entry has no path, so it matches only the root".to_owned()
                }
                Some("query") => "the server's URL has a query, which the entry must cover too".to_owned(),
                Some(part) => format!("the {part} differs"),
                None => "a variable before the path could change the host".to_owned(),
            }
        }
        (Matcher::Package(_), SubjectKind::Command) => "the server does not run a package of this name".to_owned(),
        (_, SubjectKind::Command) => "the entry is for a URL, and the server is a command".to_owned(),
        (_, SubjectKind::Url) => "the entry is for a command, and the server is a URL".to_owned(),
    }
}

fn of_commands(entry: &str, server: &str) -> String {
    type Spelling = (fn(&str) -> String, &'static str);
    const SPELLINGS: [Spelling; 6] = [
        (|text| text.split_whitespace().collect::<Vec<_>>().join(" "), "the spacing differs: look for a double space"),
        (|text| text.replace('\\', "/"), "the slashes point the other way"),
        (str::to_lowercase, "upper and lower case differ"),
        (|text| text.replace(['"', '\'', '“', '”'], ""), "the quotes differ: Cursor joins the arguments without any"),
        (|text| text.replace(['–', '—'], "-"), "a typographic dash stands for a hyphen"),
        (
            |text| text.split(' ').collect::<std::collections::BTreeSet<_>>().into_iter().collect(),
            "the arguments are in another order",
        ),
    ];
    if entry == server {
        return if entry.contains("${") {
            "Cursor fills in variables before it compares"
        } else {
            "a masked value differs"
        }
        .to_owned();
    }
    if let Some((_, words)) = SPELLINGS.iter().find(|(plain, _)| Wildcard::new(&plain(entry)).matches(&plain(server))) {
        return (*words).to_owned();
    }
    let changes = changes(entry, server);
    let clauses = changes.iter().map(|(in_entry, in_server)| match (&**in_entry, &**in_server) {
        ("", missing) => format!("the entry lacks `{missing}`"),
        (extra, "") => format!("the entry has an extra `{extra}`"),
        (a, b) => format!("{}the entry has `{a}` where the server has `{b}`", kind_of_change(a, b)),
    });
    prose::list(clauses, 3)
}

/// The runs of words that differ: the entry's, and the server's.
pub fn changes(entry: &str, server: &str) -> Vec<(String, String)> {
    const MOST_WORDS: usize = 200;
    let (old, new): (Vec<_>, Vec<_>) =
        (entry.split_whitespace().take(MOST_WORDS).collect(), server.split_whitespace().take(MOST_WORDS).collect());
    let mut changes = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (old, new) = (&old[operation.old_range()], &new[operation.new_range()]);
        if matches!(operation, DiffOp::Equal { .. }) || Wildcard::new(&old.join(" ")).matches(&new.join(" ")) {
            continue;
        }
        // Words that are alike pair up from the end, as a package does after a missing flag.
        let is_pair = |(a, b): &(&&str, &&str)| Wildcard::new(a).matches(b) || !kind_of_change(a, b).is_empty();
        let heads = old.iter().zip(new).take_while(is_pair).count();
        let tails = old[heads..].iter().rev().zip(new[heads..].iter().rev()).take_while(is_pair).count();
        let pairs = |old: &[&str], new: &[&str]| {
            old.iter().zip(new).map(|(a, b)| (a.to_string(), b.to_string())).collect::<Vec<_>>()
        };
        changes.extend(pairs(&old[..heads], &new[..heads]));
        changes.push((old[heads..old.len() - tails].join(" "), new[heads..new.len() - tails].join(" ")));
        changes.extend(pairs(&old[old.len() - tails..], &new[new.len() - tails..]));
    }
    changes.retain(|(in_entry, in_server)| !Wildcard::new(in_entry).matches(in_server));
    changes
}

fn kind_of_change(in_entry: &str, in_server: &str) -> &'static str {
    fn unversioned(word: &str) -> &str {
        let version = word.match_indices(['@', '=', ':']).map(|(at, _)| at).find(|&at| at > 1);
        &word[..version.unwrap_or(word.len())]
    }
    let has_folder = |word: &str| word.contains(path::SEPARATORS);
    if in_entry.replace('\\', "/") == in_server.replace('\\', "/") {
        "the slashes point the other way: "
    } else if path::program_name(in_entry) == path::program_name(in_server) && !in_entry.starts_with('@') {
        if has_folder(in_entry) == has_folder(in_server) {
            "the program is spelt differently: "
        } else {
            "a full path against a bare name: "
        }
    } else if unversioned(in_entry) == unversioned(in_server) && !in_entry.starts_with('-') && !in_entry.contains("://")
    {
        "the version differs: "
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_usual_slips() {
        for (entry, server, expected) in [
            ("npx x@1", "npx -y x@1", "the entry lacks `-y`"),
            ("npx  -y x", "npx -y x", "the spacing differs: look for a double space"),
            ("node C:/a/b.js", "node C:\\a\\b.js", "the slashes point the other way"),
            (
                "/bin/npx x",
                "npx x",
                "a full path against a bare name: the entry has `/bin/npx` where the server has `npx`",
            ),
            ("npx @a/x@1", "npx @a/x@2", "the version differs: the entry has `@a/x@1` where the server has `@a/x@2`"),
            ("npx @a/x@*", "npx -y @a/x@2", "the entry lacks `-y`"),
        ] {
            assert_eq!(of_commands(entry, server), expected);
        }
    }
}
