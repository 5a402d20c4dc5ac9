//! Lines that give away why a server failed, in a client's log or on standard error, from `data/failures.tsv`.
//!
//! A pattern is looked for anywhere in a line, in any case and with either slash. `*` stands for any text, and `{}` for
//! a name that the meaning and the cure repeat. The most telling rows come first, and `same` repeats the row above.

use std::sync::LazyLock;

use super::tsv;

/// What a line says of the attempt that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Why it failed, if it did. A server that works may print such a line too.
    Explains,
    /// That it failed, even after a handshake, and why.
    Fails,
    /// Only how the client noticed. The server's own words say more.
    Follows,
}

pub struct Diagnosis<'l> {
    pub line: &'l str,
    pub role: Role,
    /// A clause, as in "Docker is not running".
    pub meaning: String,
    /// One or more sentences.
    pub cure: String,
}

struct Signature {
    /// In lower case.
    pattern: String,
    role: Role,
    meaning: &'static str,
    cure: &'static str,
}

const TABLE: &str = include_str!("../../data/failures.tsv");
const NAME: &str = "{}";

static SIGNATURES: LazyLock<Vec<Signature>> = LazyLock::new(|| {
    let mut signatures = Vec::<Signature>::new();
    for row in tsv::rows(TABLE) {
        signatures.extend(parse_row(row, signatures.last()));
    }
    signatures
});

fn parse_row(row: tsv::Row<5>, above: Option<&Signature>) -> Option<Signature> {
    let [Some(pattern), Some(role), Some(meaning), cure, Some(_source)] = row else { return None };
    let cure = cure.unwrap_or_default();
    let role = match role {
        "explains" => Role::Explains,
        "fails" => Role::Fails,
        "follows" => Role::Follows,
        _ => return None,
    };
    let (meaning, cure) = if meaning == "same" { above.map(|it| (it.meaning, it.cure))? } else { (meaning, cure) };
    Some(Signature { pattern: pattern.to_ascii_lowercase(), role, meaning, cure })
}

/// The most telling of these lines. They must be masked already, since the answer quotes them.
pub fn diagnose(lines: &[impl AsRef<str>]) -> Option<Diagnosis<'_>> {
    let lines: Vec<_> = lines.iter().map(|line| (line.as_ref(), folded(line.as_ref()))).collect();
    SIGNATURES.iter().find_map(|signature| {
        let (line, name) = lines.iter().find_map(|(line, folded)| Some((*line, &line[signature.find(folded)?])))?;
        let fill = |text: &str| text.replace(NAME, name);
        Some(Diagnosis { line, role: signature.role, meaning: fill(signature.meaning), cure: fill(signature.cure) })
    })
}

/// Whether this line alone shows that a server does not work.
pub fn is_failure(line: &str) -> bool {
    let line = folded(line);
    SIGNATURES.iter().any(|signature| signature.role == Role::Fails && signature.find(&line).is_some())
}

/// Every byte keeps its place.
fn folded(line: &str) -> String {
    line.to_ascii_lowercase().replace('\\', "/")
}

impl Signature {
    /// If the line matches, where its name stands. That range is empty for a pattern without one.
    fn find(&self, line: &str) -> Option<std::ops::Range<usize>> {
        let (mut next, mut name) = (0, 0..0);
        for piece in self.pattern.split('*') {
            let (before, after) = piece.split_once(NAME).map_or((piece, None), |(before, after)| (before, Some(after)));
            next += line[next..].find(before)? + before.len();
            let Some(after) = after else { continue };
            // A server chooses this text and a cure repeats it, so it may be nothing but a name.
            let is_in_name = |c: char| (c.is_ascii_alphanumeric() || "@/._-".contains(c)) && !after.starts_with(c);
            let rest = line[next..].trim_start_matches(is_in_name);
            name = next..line.len() - rest.len();
            if name.is_empty() || line[name.clone()].starts_with('.') || !rest.starts_with(after) {
                return None;
            }
            next = name.end;
        }
        Some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meaning(lines: &[&str]) -> Option<String> {
        diagnose(lines).map(|diagnosis| diagnosis.meaning)
    }

    #[test]
    fn every_row_is_read_and_none_is_hidden_by_an_earlier_one() {
        assert_eq!(SIGNATURES.len(), TABLE.lines().count() - 1);
        for Signature { pattern, meaning: expected, cure, .. } in SIGNATURES.iter() {
            let line = pattern.replace('*', "x").replace(NAME, "Name");
            assert_eq!(meaning(&[&line]), Some(expected.replace(NAME, "Name")), "{pattern}");
            assert!(pattern.contains(NAME) || !format!("{expected}{cure}").contains(NAME), "{pattern}");
        }
    }

    #[test]
    fn a_cause_beats_its_consequence() {
        let lines = ["MCP error -32000: Connection closed", "ModuleNotFoundError: No module named 'httpx'", "bye"];
        assert_eq!(meaning(&lines).unwrap(), "Python cannot find the module `httpx`");
        assert_eq!(meaning(&["Server running on stdio", "No stored tokens found"]), None);
    }

    #[test]
    fn knows_npxs_cache_with_either_slash_and_with_its_hash_masked() {
        let cure = |path: &str| diagnose(&[format!("Error: Cannot find module '{path}'")]).unwrap().cure;
        assert!(cure(r"C:\Users\é\npm-cache\_npx\9f3A\node_modules\a.js").contains("`_npx`"));
        assert!(cure("~/.npm/_npx/••••/node_modules/a.js").contains("`_npx`"));
        assert!(!cure("~/shop/a.js").contains("`_npx`"));
    }

    #[test]
    fn repeats_nothing_but_a_name() {
        assert_eq!(meaning(&["KeyError: 'a; run this'"]), None);
    }
}
