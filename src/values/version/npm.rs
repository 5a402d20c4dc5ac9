//! npm's rules, which also serve for the tags of images.

use std::ops::Bound::{Excluded, Included, Unbounded};

use js_semver::{PreRelease, Range, Version};
use version_ranges::Ranges;

use super::notation::{self, Comparator};

/// Major, minor and patch.
type Release = [u64; 3];

/// npm treats prereleases apart: `^1.4` spans `1.5.0-beta`, but never installs it.
#[derive(Clone, Debug)]
pub struct Set {
    span: Ranges<Version>,
    releases: Ranges<Release>,
    /// The prereleases in the span whose release a bound names with a prerelease of its own.
    prereleases: Ranges<Version>,
}

impl Set {
    pub fn of(span: &Ranges<Version>) -> Self {
        let bounds = span.iter().flat_map(|(lower, upper)| [lower, upper]);
        let named = bounds.filter_map(|bound| match bound {
            Included(version) | Excluded(version) if !version.pre_release.is_empty() => Some(prereleases_of(version)),
            _ => None,
        });
        let releases = span.iter().map(|(lower, upper)| {
            let first = match lower {
                Included(version) => release(version),
                Excluded(version) => release_after(version),
                Unbounded => Release::default(),
            };
            let end = match upper {
                Included(version) => Excluded(release_after(version)),
                Excluded(version) => Excluded(release(version)),
                Unbounded => Unbounded,
            };
            (Included(first), end)
        });
        Self { span: span.clone(), releases: releases.collect(), prereleases: span.intersection(&named.collect()) }
    }

    fn union(self, other: Self) -> Self {
        Self {
            span: self.span.union(&other.span),
            releases: self.releases.union(&other.releases),
            prereleases: self.prereleases.union(&other.prereleases),
        }
    }

    pub fn satisfies(&self, other: &Self) -> bool {
        self.releases.subset_of(&other.releases) && self.prereleases.subset_of(&other.prereleases)
    }

    pub fn lies_within(&self, other: &Self) -> bool {
        self.releases.subset_of(&other.releases) && self.prereleases.subset_of(&other.span)
    }

    pub fn lies_outside(&self, other: &Self) -> bool {
        self.releases.is_disjoint(&other.releases) && self.prereleases.is_disjoint(&other.span)
    }

    pub fn is_empty(&self) -> bool {
        self.releases.is_empty() && self.prereleases.is_empty()
    }

    pub fn is_open_ended(&self) -> bool {
        super::is_open_ended(&self.releases)
    }

    pub fn has_every_release(&self) -> bool {
        Ranges::higher_than(Release::default()).subset_of(&self.releases)
    }
}

fn release(version: &Version) -> Release {
    [version.major, version.minor, version.patch]
}

fn release_after(version: &Version) -> Release {
    [version.major, version.minor, version.patch + u64::from(version.pre_release.is_empty())]
}

fn prereleases_of(version: &Version) -> super::Interval<Version> {
    let release = Version::new(version.major, version.minor, version.patch);
    let first = Version { pre_release: PreRelease::new("0").unwrap_or_default(), ..release.clone() };
    (Included(first), Excluded(release))
}

/// npm also installs from loose spellings, such as `2025.01.14` and `1.0.0rc1`.
pub fn version(text: &str) -> Option<Version> {
    let loose = || padded(text).filter(|_| text.matches('.').count() == 2);
    Version::parse(text).ok().or_else(|| Version::parse(&loose()?).ok())
}

pub fn requested(text: &str) -> Option<Set> {
    if let Some(version) = version(text) {
        return Some(Set::of(&Ranges::singleton(version)));
    }
    let sets = spelled_out(text)?.split("||").map(|bounds| Some(Set::of(&span(bounds)?))).collect::<Option<Vec<_>>>();
    sets?.into_iter().reduce(Set::union)
}

pub fn range(alternatives: &[Vec<Comparator>]) -> Option<Set> {
    let set = |comparators: &Vec<Comparator>| {
        let span = comparators.iter().try_fold(Ranges::full(), |all, one| Some(all.intersection(&meeting(*one)?)));
        Some(Set::of(&span?))
    };
    alternatives.iter().map(set).collect::<Option<Vec<_>>>()?.into_iter().reduce(Set::union)
}

/// The range in plain bounds, as npm reads it: `^1.4` is `>=1.4.0 <2.0.0-0`.
fn spelled_out(range: &str) -> Option<String> {
    // A date, as in `24.04`, has zeros that the strict grammar refuses.
    let without_zeros = || {
        let part = |part: &str| part.parse::<u64>().map_or_else(|_| part.to_owned(), |number| number.to_string());
        range.split('.').map(part).collect::<Vec<_>>().join(".")
    };
    Range::parse(range).or_else(|_| Range::parse(&without_zeros())).ok().map(|range| range.to_string())
}

/// As `spelled_out`, for one comparator whose version may be written as pip writes it.
pub fn bounds_of(Comparator { operator, version }: Comparator) -> Option<String> {
    spelled_out(&format!("{operator}{version}")).or_else(|| spelled_out(&format!("{operator}{}", padded(version)?)))
}

/// The versions between plain bounds.
fn span(bounds: &str) -> Option<Ranges<Version>> {
    notation::comparators(bounds)?.into_iter().try_fold(Ranges::full(), |all, bound| {
        let side = match bound.operator {
            _ if bound.version == "*" => Ranges::full(),
            // To npm this is no bound, so a build such as `0.0.0-canary` is inside it.
            ">=" if bound.version == "0.0.0" => Ranges::full(),
            ">=" => Ranges::higher_than(version(bound.version)?),
            ">" => Ranges::strictly_higher_than(version(bound.version)?),
            "<=" => Ranges::lower_than(version(bound.version)?),
            "<" => Ranges::strictly_lower_than(version(bound.version)?),
            _ => Ranges::singleton(version(bound.version)?),
        };
        Some(all.intersection(&side))
    })
}

/// pip's operators keep pip's meaning, in which `==1.2` is `1.2.0` alone.
fn meeting(Comparator { operator, version: written }: Comparator) -> Option<Ranges<Version>> {
    let native = |operator: &str, version: &str| span(&bounds_of(Comparator { operator, version })?);
    let whole = padded(written).filter(|_| Version::parse(written).is_err()).unwrap_or_else(|| written.to_owned());
    match operator {
        "==" | "===" => native("", &whole),
        "!=" => Some(native("", &whole)?.complement()),
        "~=" => {
            let numbers = written.split('-').next()?;
            let family = numbers.rsplit_once('.').map_or(numbers, |(family, _)| family);
            Some(native(">=", &whole)?.intersection(&native("", family)?))
        }
        _ => native(operator, written),
    }
}

/// `1.2.0-rc1` for `1.2rc1` or `1.2-rc1`.
fn padded(text: &str) -> Option<String> {
    let (head, suffix) = text.split_at(text.find('-').unwrap_or(text.len()));
    let version = super::pypi::version(head).filter(|version| version.release().len() <= 3)?;
    let number = |index: usize| version.release().get(index).copied().unwrap_or(0);
    let prerelease = version.pre().map(|pre| format!("-{}{}", pre.kind, pre.number)).unwrap_or_default();
    Some(format!("{}.{}.{}{prerelease}{suffix}", number(0), number(1), number(2)))
}
