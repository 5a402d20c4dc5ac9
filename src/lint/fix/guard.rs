//! Judges fixes by their outcome: none may start an unwanted server, or bring a failing finding.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::analysis::State;
use crate::lint::{Finding, Report, Unwanted};
use crate::model::{Severity, Surfaces};

/// A file, and a server in it or else the file as a whole.
type Place = (PathBuf, Option<String>);

#[derive(Default)]
pub struct Guard {
    /// Where a fix turned out to start an unwanted server. For a file as a whole, that is every fix in it.
    banned: HashSet<Place>,
    /// The rules whose fixes brought a failing finding there.
    banned_rules: HashSet<(Place, &'static str)>,
    /// The files in which several fixes did so together. They get one fix a round for each place, to tell which it was.
    suspect: HashSet<PathBuf>,
    /// Why fixes were left out.
    pub notices: Vec<String>,
}

fn place(finding: &Finding) -> Place {
    (finding.at.source.path.clone(), finding.server.clone())
}

impl Guard {
    pub fn permits(&self, finding: &Finding) -> bool {
        if self.banned.is_empty() && self.banned_rules.is_empty() {
            return true;
        }
        let place = place(finding);
        !self.banned.contains(&(place.0.clone(), None))
            && !self.banned.contains(&place)
            && !self.banned_rules.contains(&(place, finding.rule.id))
    }

    pub fn suspects(&self, path: &Path) -> bool {
        self.suspect.contains(path)
    }

    /// Whether the fixes of `repaired` may stay. If not, the next attempt leaves out or sets apart those to blame.
    pub fn accepts(&mut self, before: &Report, repaired: &[&Finding], after: &Report) -> bool {
        self.wakes_none(before, after) && self.brings_no_failure(before, repaired, after)
    }

    /// A fix can reveal what a server runs, so only the outcome shows for certain that it woke none.
    fn wakes_none(&mut self, before: &Report, after: &Report) -> bool {
        let started: HashMap<_, _> =
            before.unwanted.iter().map(|it| ((&it.source.path, &it.name), it.starts_on)).collect();
        let started_on =
            |it: &Unwanted| started.get(&(&it.source.path, &it.name)).copied().unwrap_or(Surfaces::empty());
        let woken: Vec<_> = after.unwanted.iter().filter(|it| !started_on(it).contains(it.starts_on)).collect();
        for Unwanted { source, name, why, .. } in &woken {
            if self.banned.insert((source.path.clone(), Some(name.clone()))) {
                let (file, why) = (&source.name, why.describe());
                self.notices.push(format!("A fix was left out of {file}: it would start `{name}`, and {why}."));
            } else {
                self.banned.insert((source.path.clone(), None));
            }
        }
        woken.is_empty()
    }

    fn brings_no_failure(&mut self, before: &Report, repaired: &[&Finding], after: &Report) -> bool {
        let known: HashSet<_> = failing(before).map(|finding| (place(finding), finding.rule.id)).collect();
        let mut by_place = HashMap::<_, Vec<_>>::default();
        repaired.iter().for_each(|finding| by_place.entry(place(finding)).or_default().push(*finding));
        let mut is_harmless = true;
        for new in failing(after).filter(|finding| !known.contains(&(place(finding), finding.rule.id))) {
            let nearest = by_place.get(&place(new)).or_else(|| by_place.get(&(new.at.source.path.clone(), None)));
            let Some(fixes) = nearest.filter(|fixes| !fixes.iter().all(|finding| only_uncovers(finding))) else {
                continue;
            };
            is_harmless = false;
            let [culprit] = fixes[..] else {
                self.suspect.insert(new.at.source.path.clone());
                continue;
            };
            if self.banned_rules.insert((place(culprit), culprit.rule.id)) {
                self.notices.push(format!(
                    "The fix for {} at {}:{} was left out, since it would bring {}: {}.",
                    culprit.rule.id,
                    culprit.at.source.name,
                    culprit.at.start().line,
                    new.rule.id,
                    new.message
                ));
            }
        }
        is_harmless
    }
}

fn failing(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| finding.severity > Severity::Note)
}

/// Whether its fix lets the client read entries that it could not read before. Their faults were there all along.
fn only_uncovers(finding: &Finding) -> bool {
    finding.rule.uncovers_entries || finding.rule.explains.iter().any(|obstacle| obstacle.state() == State::Dropped)
}
