//! The risks in an inventory, each once, with the repositories and people that have it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::inventory::{Exposure, ExposureKind};
use super::usage::Users;
use super::{Inventory, Record};
use crate::analysis::RiskKind;
use crate::policy::Objection;

/// The gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConcernKind {
    Malware,
    Vulnerable,
    Archived,
    Credential,
    Approval,
    Policy,
}

pub struct Concern<'i> {
    pub kind: ConcernKind,
    pub message: String,
    pub users: Users<'i>,
}

impl ConcernKind {
    pub const ALL: [Self; 6] =
        [Self::Malware, Self::Vulnerable, Self::Archived, Self::Credential, Self::Approval, Self::Policy];

    /// One word, for a badge.
    pub fn name(self) -> &'static str {
        match self {
            Self::Malware => "malware",
            Self::Vulnerable => "vulnerable",
            Self::Archived => "archived",
            Self::Credential => "credential",
            Self::Approval => "approval",
            Self::Policy => "policy",
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Malware => "Malware",
            Self::Vulnerable => "Vulnerable packages",
            Self::Archived => "Archived packages",
            Self::Credential => "Committed credentials",
            Self::Approval => "Broad auto-approvals",
            Self::Policy => "Policy failures",
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Malware => "Remove the server, and rotate every credential that it could read.",
            Self::Vulnerable => "Pin a version that has the fix.",
            Self::Archived => "Move to a server that is maintained.",
            Self::Credential => "Rotate each one: it stays in the repository's history.",
            Self::Approval => "List the tools that may run without asking.",
            Self::Policy => "Change the server, or add it to the policy.",
        }
    }
}

impl From<RiskKind> for ConcernKind {
    fn from(kind: RiskKind) -> Self {
        match kind {
            RiskKind::Malware => Self::Malware,
            RiskKind::Vulnerable => Self::Vulnerable,
            RiskKind::Archived => Self::Archived,
        }
    }
}

impl Record {
    pub(super) fn concerns(&self) -> Vec<(ConcernKind, String)> {
        let mut concerns: Vec<_> = self.risks.iter().map(|risk| (risk.kind.into(), risk.with_fix())).collect();
        if self.has_committed_credential {
            concerns.push((ConcernKind::Credential, format!("`{}` has a credential that git shares", self.name)));
        }
        if self.approves_all_tools() {
            concerns.push((ConcernKind::Approval, format!("every tool of `{}` runs without asking", self.identity)));
        }
        concerns.extend(self.policy.map(|objection| {
            let verb = if objection == Objection::Denied { "denies" } else { "does not allow" };
            (ConcernKind::Policy, format!("the policy {verb} `{}`", self.target))
        }));
        concerns
    }
}

/// By kind, and then the most widespread first.
pub fn all(inventory: &Inventory) -> Vec<Concern<'_>> {
    // Each credential has to be rotated, so those of two repositories stay apart.
    let mut found = BTreeMap::<(ConcernKind, String, Option<&str>), Users>::new();
    let mut under_blanket = HashSet::default();
    for Exposure { kind, message, client, place } in &inventory.exposures {
        let key = match kind {
            ExposureKind::CommittedCredential => {
                let file = place.checkout.as_ref().map_or(&place.path, |checkout| &checkout.path);
                (ConcernKind::Credential, format!("{message}, at `{file}:{}`", place.line), Some(&*place.repository))
            }
            ExposureKind::BlanketApproval => {
                under_blanket.insert((client, place.project_key()));
                (ConcernKind::Approval, message.clone(), None)
            }
        };
        found.entry(key).or_default().add(place);
    }
    for record in &inventory.servers {
        for (kind, message) in record.concerns() {
            let is_an_exposure = match kind {
                ConcernKind::Credential => true,
                ConcernKind::Approval => under_blanket.contains(&(&record.client, record.place.project_key())),
                _ => false,
            };
            if !is_an_exposure {
                let message = if record.is_on_offer() { message + ", in a plugin on offer" } else { message };
                found.entry((kind, message, None)).or_default().add(&record.place);
            }
        }
    }
    let concerns = found.into_iter().map(|((kind, message, _), users)| Concern { kind, message, users });
    let mut concerns: Vec<_> = concerns.collect();
    concerns.sort_by_key(|concern| (concern.kind, Reverse(concern.users.count())));
    concerns
}
