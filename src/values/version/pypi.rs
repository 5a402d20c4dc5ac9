//! PEP 440. A local label, as in `1.0+cpu`, is left out: PyPI takes no version that has one.

use pep440_rs::{Version, VersionSpecifier};
use version_ranges::Ranges;

use super::notation::{self, Comparator};
use super::npm;

/// The crate adds one to a number in order to bound a range, so the longest numbers would overflow.
const MAX_DIGITS: usize = u64::MAX.ilog10() as usize;

pub fn version(text: &str) -> Option<Version> {
    text.parse().ok().map(Version::without_local)
}

/// A bare version, as in `uvx name@1.2`, is that version alone.
pub fn requested(text: &str) -> Option<Ranges<Version>> {
    version(text).map(Ranges::singleton).or_else(|| all_of(&notation::comparators(text)?, specifier))
}

pub fn range(alternatives: &[Vec<Comparator>]) -> Option<Ranges<Version>> {
    alternatives.iter().try_fold(Ranges::empty(), |all, comparators| Some(all.union(&all_of(comparators, meeting)?)))
}

pub fn has_every_release(versions: &Ranges<Version>) -> bool {
    Ranges::higher_than(Version::new([0])).subset_of(versions)
}

fn all_of(comparators: &[Comparator], read: fn(Comparator) -> Option<Ranges<Version>>) -> Option<Ranges<Version>> {
    comparators.iter().try_fold(Ranges::full(), |all, one| Some(all.intersection(&read(*one)?)))
}

fn specifier(Comparator { operator, version }: Comparator) -> Option<Ranges<Version>> {
    let public = version.split('+').next()?;
    let is_bounded = public.split(|c: char| !c.is_ascii_digit()).all(|number| number.len() <= MAX_DIGITS);
    let specifier = format!("{operator}{public}").parse::<VersionSpecifier>().ok().filter(|_| is_bounded)?;
    let bound = specifier.version();
    // `<2.post1` keeps out only its own prereleases. The crate would keep out `2rc1` as well.
    if operator == "<" && bound.is_post() && !bound.any_prerelease() {
        return Some(Ranges::strictly_lower_than(bound.clone().with_dev(Some(0))));
    }
    Some(specifier.into())
}

/// npm's operators keep npm's meaning, in which a bare `1.2` is any `1.2.x`.
fn meeting(comparator: Comparator) -> Option<Ranges<Version>> {
    let Comparator { operator, version } = comparator;
    let is_family = version.trim_start_matches('v').splitn(2, '.').all(|number| number.parse::<u64>().is_ok());
    let native = match operator {
        "" | "=" if is_family => specifier(Comparator { operator: "==", version: &format!("{version}.*") }),
        "" | "=" => specifier(Comparator { operator: "==", version }),
        "!=" => meeting(Comparator { operator: "==", version }).map(|equal| equal.complement()),
        // PEP 440 asks for two numbers here, but the meaning of one is plain.
        "~=" if !version.contains('.') => specifier(Comparator { operator, version: &format!("{version}.0") }),
        _ => specifier(comparator),
    };
    native.or_else(|| {
        let operator = if operator.starts_with('=') { "" } else { operator };
        let bounds = npm::bounds_of(Comparator { operator, version })?;
        all_of(&notation::comparators(&bounds)?, npm_bound)
    })
}

fn npm_bound(Comparator { operator, version }: Comparator) -> Option<Ranges<Version>> {
    if version == "*" {
        return Some(Ranges::full());
    }
    // npm writes `<2.0.0-0` to keep out the prereleases of 2, which PEP 440's `<2.0.0` does by itself.
    let version = version.strip_suffix("-0").unwrap_or(version);
    let operator = if operator.is_empty() { "==" } else { operator };
    // A prerelease that PEP 440 has no word for sorts before those that it has.
    let earliest = || Some(format!("{}.dev0", version.split_once('-')?.0));
    specifier(Comparator { operator, version }).or_else(|| specifier(Comparator { operator, version: &earliest()? }))
}
