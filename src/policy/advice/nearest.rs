//! The entry nearest to a blocked server, and the difference in words. Both sides are masked before they come here.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use similar::{Algorithm, DiffOp};

use crate::base::{parallel, prose};
use crate::model::{Endpoint, Launch};
use crate::policy::{Entry, Matcher, SubjectKind};
use crate::syntax::Text;
use crate::values::path;
use crate::values::wildcard::Wildcard;

/// A set of hashed trigrams, so that comparing two texts is a few instructions.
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

/// Entries by the server that they are about, so that no other server's entry is ever called the nearest.
pub struct Index {
    /// In order of their text.
    by_server: HashMap<String, Vec<About>>,
}

struct About {
    entry: Arc<Entry>,
    shown: String,
    /// The folders that its script lies in, as far as they are fixed.
    folders: String,
    position: usize,
}

impl Index {
    pub fn of(entries: &[Arc<Entry>]) -> Self {
        let keys = parallel::map_many(entries, |entry| {
            let shown = entry.text.to_string();
            let key = match &entry.matcher {
                Matcher::Package(pattern) => Key::named(
                    pattern.ecosystem.prefix().to_owned() + &pattern.name.parts().collect::<Vec<_>>().join("*"),
                ),
                _ => Key::of(entry.kind().unwrap_or(SubjectKind::Command), &shown),
            };
            (key, shown)
        });
        let mut by_server = HashMap::<_, Vec<_>>::default();
        for (position, (Key { name, folders }, shown)) in keys.into_iter().enumerate() {
            let entry = Arc::clone(&entries[position]);
            by_server.entry(name).or_default().push(About { entry, shown, folders, position });
        }
        by_server.values_mut().for_each(|entries| entries.sort_by(|a, b| a.shown.cmp(&b.shown)));
        Self { by_server }
    }

    /// The entry for the same package, host or script whose text is most like the server's. The earliest wins a tie.
    pub fn nearest(&self, kind: SubjectKind, shown: &str, is_in_force: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        /// Of thousands of entries for one host, only this many on each side of the server's text are compared.
        const NEIGHBOURS: usize = 16;
        let (key, signature) = (Key::of(kind, shown), Signature::of(shown));
        let lists = key.with_wildcards().filter_map(|name| self.by_server.get(&name));
        let neighbours = lists.flat_map(|entries| {
            let middle = entries.partition_point(|about| *about.shown < *shown);
            &entries[middle.saturating_sub(NEIGHBOURS)..entries.len().min(middle + NEIGHBOURS)]
        });
        let is_same_script =
            |about: &About| about.folders.ends_with(&key.folders) || key.folders.ends_with(&about.folders);
        let candidates = neighbours.filter(|about| is_same_script(about) && is_in_force(&about.entry));
        let distance = |about: &&About| (Reverse(about.entry.signature.likeness(&signature)), about.position);
        candidates.min_by_key(distance).map(|about| &*about.entry)
    }
}

/// Which server a command line or a URL is about, whatever slips it has.
struct Key {
    /// A package, a host, or the file name of a script or a program.
    name: String,
    folders: String,
}

impl Key {
    fn named(name: String) -> Self {
        Self { name, folders: String::new() }
    }

    fn of(kind: SubjectKind, shown: &str) -> Self {
        let plain = shown.replace(['"', '\'', '“', '”'], "").replace(['–', '—'], "-").replace('\\', "/");
        let plain = plain.split_whitespace().collect::<Vec<_>>().join(" ");
        if kind == SubjectKind::Url || plain.starts_with("http://") || plain.starts_with("https://") {
            return Self::of_url(&plain);
        }
        let launch = Launch::new(Text::detached(plain.trim_start_matches('*')), Vec::new(), true);
        if let Some(url) = launch.bridged_url() {
            return Self::of_url(url.raw());
        } else if let Some(package) = launch.packages.first() {
            let is_whole_scope = package.name.ends_with("/*");
            let name = if is_whole_scope { &package.name } else { package.name.trim_end_matches('*') };
            return Self::named(package.ecosystem.prefix().to_owned() + name);
        }
        let Some(step) = launch.steps.last() else { return Self::named(plain) };
        let code = step.flags.last().filter(|flag| flag.role.runs_its_value()).and_then(|flag| flag.value.as_ref());
        let Some(script) = code.or(step.target.as_ref()).map(|script| script.raw().to_lowercase()) else {
            return Self::named(path::program_name(step.program.raw()).trim_end_matches('*').to_lowercase());
        };
        let mut parts = script.trim_end_matches('*').rsplit('/');
        let name = parts.next().unwrap_or_default().trim_start_matches('*').to_owned();
        let fixed = parts.take_while(|part| !part.contains(['*', '$', '~']) && !matches!(*part, "" | "." | ".."));
        Self { name, folders: fixed.fold(String::new(), |below, folder| format!("/{folder}{below}")) }
    }

    fn of_url(url: &str) -> Self {
        let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
        let authority = after_scheme.split(['/', '?', '#', ',', ';']).next().unwrap_or_default();
        let host = authority.rsplit('@').next().unwrap_or_default();
        let host = host.rsplit_once(':').filter(|(_, port)| !port.contains(']')).map_or(host, |(host, _)| host);
        Self::named(format!("//{}", host.trim_end_matches(['*', '.']).to_lowercase()))
    }

    /// The name, and those under which an entry for its whole domain or scope would stand.
    fn with_wildcards(&self) -> impl Iterator<Item = String> {
        let mut names = vec![self.name.clone()];
        if let Some(host) = self.name.strip_prefix("//") {
            names.push(format!("//*.{host}"));
            names.extend(host.match_indices('.').map(|(dot, _)| format!("//*{}", &host[dot..])));
        } else if let Some((scope, _)) = self.name.rsplit_once('/') {
            names.push(format!("{scope}/*"));
        }
        names.into_iter()
    }
}

/// Why `entry` does not match the server that is `shown`.
pub fn difference(entry: &Entry, kind: SubjectKind, shown: &str) -> String {
    let written = entry.text.to_string();
    match (&entry.matcher, kind) {
        _ if written.strip_prefix(shown).is_some_and(|rest| rest.starts_with([',', ';', '\t'])) => {
            "the entry goes on with what looks like further columns of a spreadsheet".to_owned()
        }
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
        (|text| text.replace(['"', '\'', '“', '”'], ""), "the quotes differ: arguments are joined without any"),
        (|text| text.replace(['–', '—'], "-"), "a typographic dash stands for a hyphen"),
        (
            |text| text.split(' ').collect::<std::collections::BTreeSet<_>>().into_iter().collect(),
            "the arguments are in another order",
        ),
    ];
    if entry == server {
        return if entry.contains("${") {
            "variables are filled in before the comparison"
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
    fn only_an_entry_for_the_same_server_is_near() {
        use SubjectKind::{Command, Url};
        for (kind, entry, server, is_near) in [
            (Command, "npx @a/x@1", "cmd /c npx -y @a/x@2", true),
            (Command, "*npx –y @a/x@1", "npx -y @a/x@1", true),
            (Command, "npx -y @a/*", "npx @a/x", true),
            (Command, "npx -y @a/x@1", "npx -y @a/y@1", false),
            (Command, "npx -y docs@1", "uvx docs==1", false),
            (Command, "node C:/a/b.js", "node C:\\a\\b.js", true),
            (Command, "node */tools/b.js", "node ./tools/b.js --x", true),
            (Command, "node docs/index.js", "node mail/index.js", false),
            (Command, "/usr/bin/acme --a", "acme --b", true),
            (Url, "https://a.test/mcp", "http://A.test:81/sse", true),
            (Url, "https://*.a.test/mcp", "https://x.y.a.test/sse", true),
            (Url, "https://mcp.a.test/mcp", "https://mcp.b.test/mcp", false),
        ] {
            let index = Index::of(&[Arc::new(Entry::of_kind(kind, &Text::detached(entry)))]);
            assert_eq!(index.nearest(kind, server, |_| true).is_some(), is_near, "{entry} for {server}");
        }
    }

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
