//! Switches that limit what a server may do, wherever in its entry they stand.

use crate::model::{Server, Transport};
use crate::syntax::Text;

/// What each kind makes a server, and how its switches end once case and punctuation are set aside.
const KINDS: [(&str, &[&str]); 3] = [
    ("read-only", &["readonly", "readonlymode", "nowrite", "disablewrite", "disablewrites"]),
    ("restricted", &["restricted", "lockdown", "lockdownmode", "safemode"]),
    ("isolated", &["isolated"]),
];
/// A switch that starts so means the opposite.
const NEGATIONS: [&str; 3] = ["no", "not", "un"];
const OFF: [&str; 4] = ["false", "0", "no", "off"];

pub struct Restriction {
    pub kind: &'static str,
    pub at: Text,
    /// False where a variable leaves it to each user.
    pub is_certain: bool,
}

/// One of each kind.
pub fn all_in(server: &Server) -> Vec<Restriction> {
    let words: Vec<_> = server.transport.iter().flat_map(Transport::words).collect();
    let following = words.iter().skip(1).map(|word| word.raw()).chain([""]);
    let in_words =
        words.iter().zip(following).flat_map(|(word, next)| switches(word.raw(), next).map(move |it| (it, *word)));
    let in_settings = server.settings().map(|setting| ((setting.name.raw(), setting.value.raw()), &setting.name));
    let mut found: Vec<Restriction> = Vec::new();
    for ((name, value), at) in in_words.chain(in_settings) {
        let is_off = OFF.iter().any(|off| value.trim().eq_ignore_ascii_case(off));
        let kind = kind_of(name).filter(|_| !is_off).or_else(|| kind_of(value).filter(|_| is_mode(name)));
        if let Some(kind) = kind.filter(|kind| found.iter().all(|known| known.kind != *kind)) {
            found.push(Restriction {
                kind,
                at: at.clone(),
                is_certain: !value.starts_with('$') || name.starts_with('-'),
            });
        }
    }
    found
}

/// The names and values in a flag, an assignment, a header or a URL. A bare flag's value may be the next word.
fn switches<'w>(word: &'w str, next: &'w str) -> impl Iterator<Item = (&'w str, &'w str)> {
    // A URL's host and a file's path may have any name.
    let switches = match word.split_once("://") {
        Some((_, address)) => address.split_once(['/', '?']).map_or("", |(_, rest)| rest),
        None if word.starts_with('-') || word.contains(['=', ':']) => word,
        None => "",
    };
    let is_url = word.contains("://");
    let parts = switches.split(move |c| is_url && matches!(c, '/' | '?' | '&'));
    parts.map(move |part| part.split_once(['=', ':']).unwrap_or((part, if is_url { "" } else { next })))
}

fn kind_of(name: &str) -> Option<&'static str> {
    let plain: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let is_switch = |end: &&str| plain.strip_suffix(end).is_some_and(|start| !NEGATIONS.contains(&start));
    KINDS.iter().find(|(_, ends)| ends.iter().any(is_switch)).map(|(kind, _)| *kind)
}

/// As in `--access-mode=restricted`.
fn is_mode(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with("mode") || name.ends_with("access")
}
