//! What the advisories say of the packages that a server runs.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::prose;
use crate::model::advisory::{Advisories, Advisory, AdvisoryKind};
use crate::model::catalog::{self, Fact};
use crate::model::{Launch, Package};

const IDS_SHOWN: usize = 6;

/// From least to most grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RiskKind {
    Archived,
    Vulnerable,
    Malware,
}

pub struct Risk {
    pub kind: RiskKind,
    pub package: Package,
    /// At least one.
    pub advisories: Vec<&'static Advisory>,
    /// For a vulnerability, the first fixed version that has none of its own.
    pub upgrade: Option<&'static str>,
}

impl Risk {
    /// Includes the packages that only may run, where the command line is not fully understood.
    pub fn in_launch(launch: &Launch, known: Advisories) -> Vec<Self> {
        let (mut risks, mut seen) = (Vec::new(), BTreeSet::new());
        for package in launch.packages.iter().chain(&launch.suspects) {
            let affecting = known.affecting(package);
            if affecting.is_empty() || catalog::says(package, Fact::Generic) {
                continue;
            }
            let (archived, flaws): (Vec<_>, Vec<_>) =
                affecting.into_iter().partition(|advisory| advisory.kind == AdvisoryKind::Archived);
            let is_malware = flaws.iter().any(|advisory| advisory.kind == AdvisoryKind::Malicious);
            let flaw = if is_malware { RiskKind::Malware } else { RiskKind::Vulnerable };
            for (kind, advisories) in [(flaw, flaws), (RiskKind::Archived, archived)] {
                if !advisories.is_empty() && seen.insert((kind, package.spec.span().start)) {
                    let upgrade = known.upgrade(package).filter(|_| kind == RiskKind::Vulnerable);
                    risks.push(Self { kind, package: package.clone(), advisories, upgrade });
                }
            }
        }
        risks
    }

    /// Whether a second source confirms it.
    pub fn is_confirmed(&self) -> bool {
        self.advisories.iter().any(|advisory| advisory.confirmed)
    }
}

/// One sentence, without its full stop.
impl fmt::Display for Risk {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let package = &self.package;
        let written = if self.kind == RiskKind::Archived { &package.written_name } else { &package.spec };
        // A name that an advisory lists is no secret, even in a file whose values are all masked.
        let name = if written.holds_secret() { package.name.clone() } else { written.to_string() };
        let mut ids: Vec<_> = self.advisories.iter().filter_map(|advisory| advisory.id).collect();
        ids.sort_unstable();
        ids.dedup();
        let ids = prose::list(ids, IDS_SHOWN);
        let ids = if ids.is_empty() { ids } else { format!(" ({ids})") };
        match self.kind {
            RiskKind::Malware => write!(out, "`{name}` is malware{ids}"),
            RiskKind::Vulnerable => write!(out, "`{name}` has a known vulnerability{ids}"),
            RiskKind::Archived => write!(out, "`{name}` is no longer maintained, and gets no security fixes"),
        }
    }
}
