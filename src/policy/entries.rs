//! A list of entries, indexed so that a server is compared only with the few that could match it.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use super::advice::nearest;
use super::by_ends::ByEnds;
use super::{Entry, Subject, SubjectKind};

/// Below this many entries, trying each is quicker than building an index.
const WORTH_AN_INDEX: usize = 32;
const TOO_MANY_TO_SORT: usize = 256;

#[derive(Default)]
pub struct Entries {
    all: Vec<Arc<Entry>>,
    /// A deny is read generously, so less of its text is sure to be in what it matches.
    are_denies: bool,
    by_literal: OnceLock<Option<ByLiteral>>,
    by_ends: OnceLock<ByEnds>,
    by_server: OnceLock<nearest::Index>,
}

pub enum Match<'e> {
    Admitted(&'e Arc<Entry>),
    /// This entry may match, for the reason given.
    Uncertain(&'e Arc<Entry>, &'static str),
    Blocked,
}

/// Files each entry under one piece of text that everything it matches must contain.
struct ByLiteral {
    literals: AhoCorasick,
    /// For each literal, the places of its entries in the list.
    filed: Vec<Vec<usize>>,
    /// The entries that have no such text, as a network has none.
    unfiled: Vec<usize>,
    /// For each entry, which of its literals it is filed under.
    chosen: Vec<Option<usize>>,
}

impl Entries {
    pub fn denying(all: Vec<Arc<Entry>>) -> Self {
        Self { all, are_denies: true, ..Self::default() }
    }

    /// What Cursor's dashboard would say of the entries for which `is_in_force` holds: the first that matches decides.
    pub fn first_match<'e>(&'e self, subject: &Subject, is_in_force: impl Fn(&Entry) -> bool) -> Match<'e> {
        let candidates = self.mentioned_in(|| subject.searchable());
        if let Some(entry) = candidates.iter().find(|entry| is_in_force(entry) && entry.must_match(subject)) {
            return Match::Admitted(entry);
        }
        let uncertain = |entry: &'e Arc<Entry>| Some(Match::Uncertain(entry, entry.uncertainty(subject)?));
        let found = match if subject.has_unknown() { self.fitting(subject, candidates) } else { Some(candidates) } {
            Some(few) => few.into_iter().filter(|entry| is_in_force(entry)).find_map(uncertain),
            None => self.all.iter().filter(|entry| is_in_force(entry)).find_map(uncertain),
        };
        found.unwrap_or(Match::Blocked)
    }

    /// The entry that comes closest to the server that is `shown`, of those that are about the same server.
    pub fn nearest(&self, kind: SubjectKind, shown: &str, is_in_force: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        self.by_server.get_or_init(|| nearest::Index::of(&self.all)).nearest(kind, shown, is_in_force)
    }

    /// In order, the other entries that admit all that `entry` does.
    pub fn covering(&self, entry: &Entry) -> impl Iterator<Item = &Arc<Entry>> {
        let text = entry.text.raw();
        let candidates =
            self.mentioned_in(|| format!("{text}\n{}\n{}", text.to_lowercase(), entry.literals().join("\n")));
        candidates.into_iter().filter(move |other| !std::ptr::eq(&***other, entry) && other.covers(entry))
    }

    /// In order, at least all the entries that match something within this text.
    pub fn mentioned_in(&self, text: impl FnOnce() -> String) -> Vec<&Arc<Entry>> {
        let build = || (self.all.len() >= WORTH_AN_INDEX).then(|| ByLiteral::of(&self.all, self.are_denies)).flatten();
        let Some(index) = self.by_literal.get_or_init(build) else { return self.all.iter().collect() };
        let mut found: Vec<_> = index.literals.find_overlapping_iter(&text()).map(|it| it.pattern()).collect();
        found.sort_unstable();
        found.dedup();
        self.at(found.into_iter().flat_map(|literal| &index.filed[literal]).chain(&index.unfiled).copied())
    }

    /// In order, at least the entries that could match a subject with variables. `None` if so many could that trying
    /// the list from its start is quicker. `mentioned` are those that its text mentions.
    pub(super) fn fitting<'e>(
        &'e self,
        subject: &Subject,
        mentioned: Vec<&'e Arc<Entry>>,
    ) -> Option<Vec<&'e Arc<Entry>>> {
        let chosen = &self.by_literal.get()?.as_ref()?.chosen;
        let index = self.by_ends.get_or_init(|| ByEnds::of(&self.all, chosen));
        let places: Vec<_> = index.fitting(subject).take(TOO_MANY_TO_SORT).collect();
        let mentioned = mentioned.into_iter().map(|entry| self.all.element_offset(entry));
        (places.len() < TOO_MANY_TO_SORT).then(|| self.at(places.into_iter().chain(mentioned.flatten())))
    }

    fn at(&self, places: impl Iterator<Item = usize>) -> Vec<&Arc<Entry>> {
        let mut places: Vec<_> = places.collect();
        places.sort_unstable();
        places.into_iter().map(|place| &self.all[place]).collect()
    }
}

impl ByLiteral {
    /// Each entry goes under the literal that the fewest others share, and of those the longest.
    fn of(entries: &[Arc<Entry>], are_denies: bool) -> Option<Self> {
        let literals = if are_denies { Entry::literals_as_deny } else { Entry::literals };
        let choices: Vec<_> = entries.iter().map(|entry| literals(entry)).collect();
        let mut sharing = HashMap::<&str, usize>::default();
        choices.iter().flatten().for_each(|literal| *sharing.entry(literal).or_default() += 1);
        let (mut filed, mut unfiled) = (HashMap::<&str, Vec<usize>>::default(), Vec::new());
        let rarest = |literals: &Vec<&str>| {
            let usable = (0..literals.len()).filter(|&at| !literals[at].is_empty());
            usable.min_by_key(|&at| (sharing[literals[at]], std::cmp::Reverse(literals[at].len())))
        };
        let chosen: Vec<_> = choices.iter().map(rarest).collect();
        for (place, literals) in choices.iter().enumerate() {
            match chosen[place] {
                Some(at) => filed.entry(literals[at]).or_default().push(place),
                None => unfiled.push(place),
            }
        }
        let (literals, filed): (Vec<_>, Vec<_>) = filed.into_iter().unzip();
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA));
        Some(Self { literals: builder.build(literals).ok()?, filed, unfiled, chosen })
    }
}

impl Deref for Entries {
    type Target = [Arc<Entry>];

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl From<Entries> for Vec<Arc<Entry>> {
    fn from(entries: Entries) -> Self {
        entries.all
    }
}

impl FromIterator<Arc<Entry>> for Entries {
    fn from_iter<I: IntoIterator<Item = Arc<Entry>>>(entries: I) -> Self {
        Self { all: entries.into_iter().collect(), ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients::CURSOR;
    use crate::syntax::Text;

    fn random(rng: &mut fastrand::Rng, kind: SubjectKind, blank: &str) -> String {
        let choices: [&[&str]; 4] = match kind {
            SubjectKind::Command => {
                [&["npx", "uvx", "/bin/npx"], &[" -y ", " "], &["a", "ab", "@b/C"], &["", "@1", " --x"]]
            }
            SubjectKind::Url => [
                &["https://", "HTTP://", ""],
                &["a.test", "B.a.test", "10.0.0.1", "a.test:81"],
                &["", "/", "/Mcp", "/m/"],
                &["", "?x=1"],
            ],
        };
        choices.map(|parts| if rng.u8(0..10) == 0 { blank } else { rng.choice(parts).unwrap() }).concat()
    }

    #[test]
    fn the_index_gives_the_same_answer_as_trying_every_entry() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut seen = [0; 3];
        for kind in [SubjectKind::Command, SubjectKind::Url].repeat(30) {
            let entry = |_| Arc::new(Entry::of_kind(kind, &Text::detached(&random(&mut rng, kind, "*"))));
            let entries: Entries = (0..WORTH_AN_INDEX).map(entry).collect();
            for _ in 0..50 {
                let variable = if rng.bool() { "${env:A}" } else { "${workspaceFolder}" };
                let subject = Subject::new(kind, &random(&mut rng, kind, variable), &CURSOR);
                let admitting = entries.iter().find(|entry| entry.must_match(&subject)).map(|entry| (0, entry));
                let uncertain =
                    entries.iter().find(|entry| entry.uncertainty(&subject).is_some()).map(|entry| (1, entry));
                let found = match entries.first_match(&subject, |_| true) {
                    Match::Admitted(entry) => Some((0, entry)),
                    Match::Uncertain(entry, _) => Some((1, entry)),
                    Match::Blocked => None,
                };
                seen[found.map_or(2, |(outcome, _)| outcome)] += 1;
                let shown =
                    |it: Option<(usize, &Arc<Entry>)>| it.map(|(outcome, entry)| (outcome, entry.text.to_string()));
                assert_eq!(shown(found), shown(admitting.or(uncertain)), "{}", subject.text);
            }
        }
        assert!(seen.iter().all(|count| *count > 50), "{seen:?}");
    }
}
