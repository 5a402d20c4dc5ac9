//! Versions and ranges as npm and pip write them, as sets that can be compared.

use semver::{Prerelease, Version};

pub type Versions = version_ranges::Ranges<Version>;

/// `1.2.3`, `v1.2.3-beta.1`, or Python's `1.2.3rc1`. Missing parts are zero; the count given is returned too.
fn parse(text: &str) -> Option<(Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
    let numeric = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let numbers = text[..numeric].trim_end_matches('.').split('.').map(|number| number.parse::<u32>().ok());
    let numbers: Vec<u32> = numbers.collect::<Option<_>>().filter(|numbers: &Vec<_>| numbers.len() <= 3)?;
    let number = |index: usize| numbers.get(index).copied().map_or(0, u64::from);
    let mut version = Version::new(number(0), number(1), number(2));
    match text[numeric..].trim_start_matches('-') {
        "" | "x" | "X" | "*" | "x.x" | "*.*" => {}
        post if post.starts_with("post") => {}
        pre => version.pre = Prerelease::new(pre).ok()?,
    }
    Some((version, numbers.len()))
}

pub fn exact(text: &str) -> Option<Version> {
    parse(text).filter(|_| !text.ends_with(['*', 'x', 'X'])).map(|(version, _)| version)
}

/// A bare full version means that version alone, as in npm; `1.2` means any `1.2.x`.
pub fn range(text: &str) -> Option<Versions> {
    text.split("||").try_fold(Versions::empty(), |all, alternative| {
        let mut words = alternative.split([' ', ',']).filter(|word| !word.is_empty()).peekable();
        words.peek()?;
        let mut versions = Versions::full();
        while let Some(word) = words.next() {
            let (operator, version) = word.split_at(word.find(|c| !"<>=!~^".contains(c)).unwrap_or(word.len()));
            let version = if version.is_empty() { words.next()? } else { version };
            versions = versions.intersection(&comparator(operator, version)?);
        }
        Some(all.union(&versions))
    })
}

fn comparator(operator: &str, text: &str) -> Option<Versions> {
    if text == "*" {
        return Some(Versions::full());
    }
    let (version, given) = parse(text)?;
    let Version { major, minor, patch, .. } = version;
    // Every version that shares the first `parts` numbers, from this one on.
    let family = |parts: usize| {
        let next = match parts {
            1 => Version::new(major + 1, 0, 0),
            2 => Version::new(major, minor + 1, 0),
            _ => Version::new(major, minor, patch + 1),
        };
        Versions::between(version.clone(), next)
    };
    let is_whole = given == 3 || (matches!(operator, "==" | "===" | "!=") && !text.ends_with('*'));
    let named = if is_whole { Versions::singleton(version.clone()) } else { family(given) };
    let at_most = || named.union(&Versions::strictly_lower_than(version.clone()));
    Some(match operator {
        "" | "=" | "==" | "===" => named.clone(),
        "!=" => named.complement(),
        ">=" => Versions::higher_than(version.clone()),
        "<" => Versions::strictly_lower_than(version.clone()),
        "<=" => at_most(),
        ">" => at_most().complement(),
        "~" => family(given.min(2)),
        "~=" => family((given - 1).max(1)),
        "^" => family(given.min(if major > 0 {
            1
        } else if minor > 0 {
            2
        } else {
            3
        })),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_mean_what_npm_and_pip_mean() {
        for (range_text, inside, outside) in [
            ("1.2.3", "1.2.3", "1.2.4"),
            ("1.2", "1.2.9", "1.3.0"),
            ("==1.2", "1.2.0", "1.2.1"),
            ("==1.2.*", "1.2.1", "1.3"),
            ("^0.2.1", "0.2.9", "0.3.0"),
            ("~=1.4", "1.9", "2.0"),
            (">= 1.2, <2", "1.2.0", "2.0.0"),
            (">1.2", "1.3.0", "1.2.5"),
            ("<=0.6.2 || >=2025.1.14", "2025.01.14", "0.6.3"),
            ("<1.0.0", "1.0.0rc1", "1.0.0.post1"),
        ] {
            let versions = range(range_text).unwrap();
            assert!(versions.contains(&exact(inside).unwrap()), "{inside} in {range_text}");
            assert!(!versions.contains(&exact(outside).unwrap()), "{outside} in {range_text}");
        }
        for unreadable in ["latest", "", ">=", "=>1", "1.2.3.4"] {
            assert_eq!(range(unreadable), None, "{unreadable}");
        }
    }
}
