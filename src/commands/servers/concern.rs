//! The risks in an inventory, each once, with the repositories and people that have it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::inventory::ExposureKind;
use super::record::Refusal;
use super::usage::Users;
use super::{Inventory, Place, Record};
use crate::analysis::RiskKind;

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
    pub places: Vec<&'i Place>,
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
        let mut concerns: Vec<_> = self.risks.iter().map(|risk| (risk.kind.into(), risk.message.clone())).collect();
        if self.has_committed_credential {
            concerns.push((ConcernKind::Credential, format!("`{}` has a credential that git shares", self.name)));
        }
        if self.approves_all_tools() {
            concerns.push((ConcernKind::Approval, format!("every tool of `{}` runs without asking", self.identity)));
        }
        concerns.extend(self.policy.map(|refusal| {
            let verb = if refusal == Refusal::Denied { "denies" } else { "does not allow" };
            (ConcernKind::Policy, format!("the policy {verb} `{}`", self.target))
        }));
        concerns
    }
}

/// By kind, and then the most widespread first.
pub fn all<'i>(inventory: &'i Inventory) -> Vec<Concern<'i>> {
    let mut places = BTreeMap::<_, Vec<&Place>>::new();
    let mut under_blanket = HashSet::default();
    for exposure in &inventory.exposures {
        let kind = match exposure.kind {
            ExposureKind::CommittedCredential => ConcernKind::Credential,
            ExposureKind::BlanketApproval => {
                under_blanket.insert((&exposure.client, exposure.place.project_key()));
                ConcernKind::Approval
            }
        };
        places.entry((kind, exposure.message.clone())).or_default().push(&exposure.place);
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
                places.entry((kind, message)).or_default().push(&record.place);
            }
        }
    }
    let concern = |((kind, message), places): (_, Vec<&'i Place>)| {
        let mut users = Users::default();
        places.iter().for_each(|place| users.add(place));
        Concern { kind, message, users, places }
    };
    let mut concerns: Vec<_> = places.into_iter().map(concern).collect();
    concerns.sort_by_key(|concern| (concern.kind, Reverse(concern.users.count())));
    concerns
}
