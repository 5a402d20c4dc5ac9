//! Known problems with packages: those in `data/advisories.tsv`, and any that a team adds as OSV records.

pub mod osv;

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use super::{Ecosystem, Package, tsv};
use crate::values::version::{Interval, Version, Versions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdvisoryKind {
    Vulnerable,
    Malicious,
    Archived,
}

/// Its text is `'static` because advisories are read once, and are needed until the process ends.
pub struct Advisory {
    ecosystem: Ecosystem,
    name: &'static str,
    pub kind: AdvisoryKind,
    affected: Affected,
    /// Worked out on first use, since most advisories are about packages that no server runs.
    versions: OnceLock<Option<Versions>>,
    /// The fixed version, or an archived package's successor.
    pub instead: Option<&'static str>,
    pub id: Option<&'static str>,
    /// Whether a second source confirms the range.
    pub confirmed: bool,
    pub source: &'static str,
}

enum Affected {
    Range(&'static str),
    Intervals(Vec<Interval<&'static str>>),
}

/// The built-in advisories, and those that were added.
#[derive(Clone, Copy, Default)]
pub struct Advisories {
    added: Option<&'static ByName>,
}

type ByName = HashMap<&'static str, Vec<Advisory>>;

const TABLE: &str = include_str!("../../../data/advisories.tsv");

static BUILT_IN: LazyLock<ByName> = LazyLock::new(|| by_name(tsv::rows(TABLE).filter_map(Advisory::parse)));

fn by_name(advisories: impl Iterator<Item = Advisory>) -> ByName {
    let mut by_name = ByName::default();
    advisories.for_each(|advisory| by_name.entry(advisory.name).or_default().push(advisory));
    by_name
}

impl Advisory {
    fn parse([package, kind, affected, instead, id, confirmed, _checked, source]: tsv::Row<8>) -> Option<Self> {
        let (ecosystem, name) = Ecosystem::split(package?)?;
        let kind = match kind? {
            "vulnerable" => AdvisoryKind::Vulnerable,
            "malicious" => AdvisoryKind::Malicious,
            "archived" => AdvisoryKind::Archived,
            _ => return None,
        };
        let (affected, versions, confirmed) = (Affected::Range(affected?), OnceLock::new(), confirmed == Some("yes"));
        Some(Self { ecosystem, name, kind, affected, versions, instead, id, confirmed, source: source? })
    }

    fn versions(&self) -> Option<&Versions> {
        let parse = || match &self.affected {
            Affected::Range(range) => self.ecosystem.range(range),
            Affected::Intervals(intervals) => Versions::between(self.ecosystem.scheme(), intervals),
        };
        self.versions.get_or_init(parse).as_ref()
    }

    /// A launch that names no version gets the newest.
    fn covers(&self, requested: &Versions) -> bool {
        self.versions().is_some_and(|affected| match requested {
            Versions::Any => affected.has_newest(),
            _ => requested.lies_within(affected),
        })
    }
}

impl Advisories {
    pub fn with(added: Vec<Advisory>) -> Self {
        Self { added: (!added.is_empty()).then(|| &*Box::leak(Box::new(by_name(added.into_iter())))) }
    }

    /// The packages of which some version is malware, in no order.
    pub fn malicious_names(self) -> impl Iterator<Item = (Ecosystem, &'static str)> {
        let all = BUILT_IN.values().chain(self.added.into_iter().flat_map(ByName::values)).flatten();
        all.filter(|advisory| advisory.kind == AdvisoryKind::Malicious)
            .map(|advisory| (advisory.ecosystem, advisory.name))
    }

    /// The advisories that hold for every version that this launch could get.
    pub fn affecting(self, package: &Package) -> Vec<&'static Advisory> {
        let mut about = self.about(package).peekable();
        if about.peek().is_none() {
            return Vec::new();
        }
        let requested = package.versions();
        about.filter(|advisory| advisory.covers(&requested)).collect()
    }

    /// The first fixed version above what the launch asks for that has no advisory of its own.
    pub fn upgrade(self, package: &Package) -> Option<&'static str> {
        let scheme = package.ecosystem.scheme();
        let flaws = || self.about(package).filter(|advisory| advisory.kind != AdvisoryKind::Archived);
        let fixes = |advisory: &Advisory| Some((Version::parse(scheme, advisory.instead?)?, advisory.instead?));
        let requested = package.versions();
        let (lowest, _) = flaws().filter(|advisory| advisory.covers(&requested)).filter_map(fixes).max()?;
        let is_clean = |version: &str| {
            let version = Versions::requested(scheme, version);
            !flaws().any(|advisory| advisory.covers(&version))
        };
        let candidates = flaws().filter_map(fixes).filter(|(version, text)| *version >= lowest && is_clean(text));
        candidates.min().map(|(_, text)| text)
    }

    fn about(self, package: &Package) -> impl Iterator<Item = &'static Advisory> {
        let named = std::iter::once(&*BUILT_IN).chain(self.added).filter_map(|all| all.get(&*package.name)).flatten();
        named.filter(|advisory| advisory.ecosystem == package.ecosystem && !package.is_foreign)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_complete() {
        for cells @ [.., checked, _] in tsv::rows::<8>(TABLE) {
            let advisory = Advisory::parse(cells).unwrap_or_else(|| panic!("unreadable: {cells:?}"));
            let scheme = advisory.ecosystem.scheme();
            assert!(advisory.versions().is_some_and(|versions| !versions.is_empty()), "{cells:?}");
            if let Some(fixed) = advisory.instead.filter(|_| advisory.kind == AdvisoryKind::Vulnerable) {
                assert!(!advisory.covers(&Versions::requested(scheme, fixed)), "{cells:?}");
                assert!(Version::parse(scheme, fixed).is_some(), "{cells:?}");
            }
            assert_eq!(advisory.name, advisory.ecosystem.normalise(advisory.name));
            assert!(advisory.source.starts_with("https://"), "{cells:?}");
            assert!(checked.unwrap().parse::<jiff::civil::Date>().is_ok(), "{cells:?}");
        }
    }
}
