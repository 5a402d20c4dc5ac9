//! Known problems with MCP packages, from `data/advisories.tsv`.

use std::sync::LazyLock;

use super::{Ecosystem, Package};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Vulnerable,
    Malicious,
    Archived,
}

pub struct Advisory {
    ecosystem: Ecosystem,
    name: &'static str,
    pub kind: Kind,
    pub affected: &'static str,
    /// The fixed version, or an archived package's successor.
    pub instead: Option<&'static str>,
    pub id: Option<&'static str>,
    /// Whether a second source confirms the range.
    pub confirmed: bool,
    pub source: &'static str,
}

const TABLE: &str = include_str!("../../data/advisories.tsv");

static ADVISORIES: LazyLock<Vec<Advisory>> = LazyLock::new(|| TABLE.lines().skip(1).filter_map(parse_row).collect());

fn parse_row(row: &'static str) -> Option<Advisory> {
    let cells: Vec<_> = row.split('\t').collect();
    let [package, kind, affected, instead, id, confirmed, _checked, source] = cells[..] else { return None };
    let (ecosystem, name) = Ecosystem::split(package)?;
    let kind = match kind {
        "vulnerable" => Kind::Vulnerable,
        "malicious" => Kind::Malicious,
        "archived" => Kind::Archived,
        _ => return None,
    };
    let given = |cell| Some(cell).filter(|cell| *cell != "-");
    let confirmed = confirmed == "yes";
    Some(Advisory { ecosystem, name, kind, affected, instead: given(instead), id: given(id), confirmed, source })
}

/// The advisories that hold for every version that this launch could get.
pub fn affecting(package: &Package) -> impl Iterator<Item = &'static Advisory> {
    ADVISORIES.iter().filter(move |advisory| {
        advisory.name == package.name
            && advisory.ecosystem == package.ecosystem
            && !package.is_foreign
            && advisory
                .ecosystem
                .range(advisory.affected)
                .is_some_and(|affected| package.versions().lies_within(&affected))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_complete() {
        for row in TABLE.lines().skip(1) {
            let advisory = parse_row(row).unwrap_or_else(|| panic!("unreadable: {row}"));
            assert!(advisory.ecosystem.range(advisory.affected).is_some(), "{row}");
            assert_eq!(advisory.name, advisory.ecosystem.normalise(advisory.name));
            assert!(advisory.source.starts_with("https://"), "{row}");
            assert!(row.split('\t').nth(6).unwrap().parse::<jiff::civil::Date>().is_ok(), "{row}");
        }
    }
}
