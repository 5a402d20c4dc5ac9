//! Versions and ranges by each registry's own rules, as sets that can be compared.

mod notation;
mod npm;
mod pypi;
#[cfg(test)]
mod tests;

use std::ops::Bound;

use version_ranges::Ranges;

/// The rules by which a registry orders its versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Semver,
    Pep440,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Semver(js_semver::Version),
    Pep440(pep440_rs::Version),
}

impl Version {
    pub fn parse(scheme: Scheme, text: &str) -> Option<Self> {
        match scheme {
            Scheme::Semver => npm::version(text).map(Self::Semver),
            Scheme::Pep440 => pypi::version(text).map(Self::Pep440),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Versions {
    /// What a tag such as `latest` may lead to.
    Any,
    Semver(Box<npm::Set>),
    Pep440(Ranges<pep440_rs::Version>),
    /// One image, of a version that cannot be told from here.
    Digest(String),
}

impl Versions {
    /// What a launcher may install when asked for `text`.
    pub fn requested(scheme: Scheme, text: &str) -> Self {
        let versions = match scheme {
            Scheme::Semver => npm::requested(text).map(Box::new).map(Self::Semver),
            Scheme::Pep440 => pypi::requested(text).map(Self::Pep440),
        };
        // A request that no version meets was probably misread, and must not pass for a harmless one.
        versions.filter(|versions| !versions.is_empty()).unwrap_or(Self::Any)
    }

    /// A range in a policy or an advisory, where npm's operators and pip's both work.
    pub fn range(scheme: Scheme, text: &str) -> Option<Self> {
        let alternatives = notation::alternatives(text)?;
        match scheme {
            Scheme::Semver => npm::range(&alternatives).map(Box::new).map(Self::Semver),
            Scheme::Pep440 => pypi::range(&alternatives).map(Self::Pep440),
        }
    }

    /// Every version whose place in the order is within one of these pairs of bounds.
    pub fn between(scheme: Scheme, intervals: &[Interval<&str>]) -> Option<Self> {
        Some(match scheme {
            Scheme::Semver => Self::Semver(Box::new(npm::Set::of(&parse_intervals(intervals, npm::version)?))),
            Scheme::Pep440 => Self::Pep440(parse_intervals(intervals, pypi::version)?),
        })
    }

    /// Whether `allowed` admits each of these. For npm, it admits a prerelease only if it names one of that version.
    pub fn subset_of(&self, allowed: &Self) -> bool {
        match (self, allowed) {
            (Self::Semver(own), Self::Semver(allowed)) => own.satisfies(allowed),
            _ => self.lies_within(allowed),
        }
    }

    /// Whether each of these, prerelease or not, is between the bounds of `other`.
    pub fn lies_within(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Semver(own), Self::Semver(other)) => own.lies_within(other),
            (Self::Pep440(own), Self::Pep440(other)) => own.subset_of(other),
            (Self::Digest(own), Self::Digest(other)) => own == other,
            _ => other.is_everything(),
        }
    }

    /// Whether none of these, prerelease or not, can be between the bounds of `other`.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Semver(own), Self::Semver(other)) => own.lies_outside(other),
            (Self::Pep440(own), Self::Pep440(other)) => own.is_disjoint(other),
            (Self::Digest(own), Self::Digest(other)) => own != other,
            _ => other.is_empty(),
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Semver(set) => set.is_empty(),
            Self::Pep440(set) => set.is_empty(),
            Self::Any | Self::Digest(_) => false,
        }
    }

    /// Whether it has no upper bound.
    pub fn has_newest(&self) -> bool {
        match self {
            Self::Any => true,
            Self::Semver(set) => set.is_open_ended(),
            Self::Pep440(set) => is_open_ended(set),
            Self::Digest(_) => false,
        }
    }

    fn is_everything(&self) -> bool {
        match self {
            Self::Any => true,
            Self::Semver(set) => set.has_every_release(),
            Self::Pep440(set) => pypi::has_every_release(set),
            Self::Digest(_) => false,
        }
    }
}

pub type Interval<V> = (Bound<V>, Bound<V>);

fn is_open_ended<V: Ord + Clone>(versions: &Ranges<V>) -> bool {
    matches!(versions.bounding_range(), Some((_, Bound::Unbounded)))
}

fn parse_intervals<V: Ord + Clone>(intervals: &[Interval<&str>], parse: fn(&str) -> Option<V>) -> Option<Ranges<V>> {
    let bound = |bound: Bound<&str>| match bound {
        Bound::Included(text) => parse(text).map(Bound::Included),
        Bound::Excluded(text) => parse(text).map(Bound::Excluded),
        Bound::Unbounded => Some(Bound::Unbounded),
    };
    intervals.iter().map(|&(lower, upper)| Some((bound(lower)?, bound(upper)?))).collect()
}
