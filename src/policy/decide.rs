//! Whether the policies admit a server.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Allowance, Charge, Denial, Injection, Occasion, Policies, Policy};
use crate::clients::Client;
use crate::model::{Server, Severity, Targets};
use crate::syntax::Text;

/// A server, with all that decides what it will run.
pub struct Candidate<'c> {
    pub server: &'c Server,
    pub client: &'c Client,
    pub injections: Vec<Injection>,
    pub occasion: Occasion<'c>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Objection {
    NotAllowed,
    Denied,
}

#[derive(Default)]
pub struct Admission {
    /// One for each policy that has entries.
    pub rulings: Vec<Ruling>,
    /// The gravest objection of any policy.
    pub objection: Option<Objection>,
    /// The gravest one that `[rules]` has not lowered to a note or turned off.
    pub enforced: Option<Objection>,
}

/// What one policy's entries say.
pub struct Ruling {
    pub policy: Arc<Policy>,
    pub denial: Option<Denial>,
    /// One for each of the server's transports, or none if the policy has no `[[allow]]`.
    pub allowances: Vec<Allowance>,
    /// A key that changes a server which is defined where it cannot be seen, so that no entry can be tried.
    pub blind_override: Option<Text>,
}

impl Candidate<'_> {
    /// Some clients merge a project's entry into each developer's own entry of that name.
    pub fn blind_override(&self) -> Option<&Text> {
        let is_partial = self.client.merges_entries && self.server.transport.is_none();
        let mut keys = self.server.entry.members().iter().filter(|_| is_partial).map(|member| &member.key);
        keys.find(|key| self.client.schema.stdio.iter().chain(self.client.schema.remote).any(|it| **key == *it.0))
    }
}

impl Objection {
    /// The key under `[rules]` that sets how much it matters.
    pub const fn rule(self) -> &'static str {
        match self {
            Self::NotAllowed => "server-not-allowed",
            Self::Denied => "server-denied",
        }
    }
}

impl Ruling {
    fn objections(&self) -> impl Iterator<Item = Objection> {
        let is_unlisted =
            self.blind_override.is_some() || self.allowances.iter().any(|allowance| !allowance.is_allowed());
        is_unlisted.then_some(Objection::NotAllowed).into_iter().chain(self.denial.as_ref().map(|_| Objection::Denied))
    }
}

impl Policies {
    pub fn have_entries(&self) -> bool {
        self.iter().any(|policy| policy.has_entries())
    }

    pub fn decide(&self, candidate: &Candidate) -> Admission {
        let mut admission = Admission::default();
        for policy in self.iter().filter(|policy| policy.has_entries()) {
            let listed = candidate.server.transports().filter(|_| !policy.allow.is_empty());
            let ruling = Ruling {
                policy: Arc::clone(policy),
                blind_override: candidate.blind_override().cloned(),
                denial: policy.denial(candidate),
                allowances: listed.map(|transport| policy.allowance(candidate, transport)).collect(),
            };
            for objection in ruling.objections() {
                admission.objection = admission.objection.max(Some(objection));
                if self.enforces(objection, policy, candidate.occasion) {
                    admission.enforced = admission.enforced.max(Some(objection));
                }
            }
            admission.rulings.push(ruling);
        }
        admission
    }

    fn enforces(&self, objection: Objection, by: &Policy, occasion: Occasion) -> bool {
        let charge = Charge {
            rule: objection.rule(),
            server: None,
            severity: Severity::Error,
            breaks: Targets::ALL,
            demanded_by: Some(by.authority),
        };
        self.severity(charge, occasion) > Some(Severity::Note)
    }
}
