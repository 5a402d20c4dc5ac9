//! Puts servers before a policy as a client's list would meet them: with no repository and no path.

use std::sync::Arc;

use jiff::civil::Date;

use crate::analysis::RiskKind;
use crate::clients::CURSOR;
use crate::commands::allowlist::Fleet;
use crate::commands::servers::{Definition, Rebuilt};
use crate::model::Launch;
use crate::model::advisory::Advisories;
use crate::policy::advice::too_broad;
use crate::policy::{Allowance, Breach, Entries, Entry, Limits, Occasion, Policies, Policy, SubjectKind};
use crate::syntax::Text;
use crate::values::wildcard::Wildcard;

/// Stands for a wildcard, since the policy judges a variable by every value that it could have.
const ANYTHING: &str = "${env:ANYTHING}";

pub struct Judge {
    pub policy: Arc<Policy>,
    policies: Policies,
    advisories: Advisories,
    today: Date,
}

#[derive(Clone)]
pub struct Refusal {
    /// A clause about the server. `None` when no entry matches it.
    pub cause: Option<String>,
    /// The allow entry that comes closest.
    pub entry: Option<Arc<Entry>>,
    /// It is denied or malware, so no further entry would admit it.
    pub is_final: bool,
}

impl Judge {
    /// A client's list holds everywhere, so a deny for some places counts for all.
    pub fn new(mut policy: Policy, fleet: &Fleet) -> Self {
        let everywhere = |entry: Arc<Entry>| {
            let entry = Arc::into_inner(entry).expect("a policy that was just parsed shares no entry");
            let limits = Limits { expires: entry.limits.expires, ..Limits::default() };
            Arc::new(Entry { limits, ..entry })
        };
        policy.deny = Entries::denying(Vec::from(policy.deny).into_iter().map(everywhere).collect());
        let policy = Arc::new(policy);
        Self {
            policies: Policies { organisation: Some(Arc::clone(&policy)), repository: None },
            policy,
            advisories: fleet.advisories,
            today: fleet.today,
        }
    }

    pub fn occasion(&self) -> Occasion<'_> {
        Occasion { repository: "", path: None, today: self.today }
    }

    /// The entry that admits the server. A policy that only denies admits it with none.
    pub fn admit(&self, server: &Rebuilt) -> Result<Option<Arc<Entry>>, Refusal> {
        let refuse = |cause| Err(Refusal { cause: Some(cause), entry: None, is_final: true });
        let mut risks = server.risks(self.advisories).into_iter();
        if let Some(malware) = risks.find(|risk| risk.kind == RiskKind::Malware) {
            return refuse(malware.to_string());
        }
        let Some(ruling) = server.admission(&self.policies, self.occasion()).rulings.pop() else { return Ok(None) };
        if let Some(denial) = ruling.denial {
            return refuse(format!("line {} denies it", line_of(&denial.entry)));
        }
        // The first that is refused, or else that of the transport which the client uses.
        let (entry, cause) = match ruling.allowances.into_iter().min_by_key(Allowance::is_allowed) {
            None => return Ok(None),
            Some(Allowance::Allowed(entry)) => return Ok(Some(entry)),
            Some(Allowance::NoMatch) => return Err(Refusal { cause: None, entry: None, is_final: false }),
            Some(Allowance::Doubtful(entry, doubt)) => (entry, format!("the launch {}", doubt.reason)),
            Some(Allowance::OtherVersion(entry)) => (entry, "its entry is for other versions".to_owned()),
            Some(Allowance::WrongArguments(entry, Breach::Lacks(pattern) | Breach::Undoes { pattern, .. })) => {
                (entry, format!("its entry requires the argument `{pattern}`"))
            }
            Some(Allowance::WrongArguments(entry, Breach::Has { pattern, .. })) => {
                (entry, format!("its entry forbids the argument `{pattern}`"))
            }
            Some(Allowance::Injected(entry, injections)) => match &injections[0].name {
                Some(name) => (entry, format!("it sets {name}, which its entry's `env` does not list")),
                None => (entry, "its env file cannot be read".to_owned()),
            },
            Some(Allowance::Uncertain(entry, why)) => (entry, why.to_owned()),
            Some(Allowance::Lapsed(entry)) => {
                let cause = format!("its entry {}", self.lapse(&entry).unwrap_or_default());
                (entry, cause)
            }
        };
        Err(Refusal { cause: Some(cause), entry: Some(entry), is_final: false })
    }

    /// Why the entry does not hold for everyone today. It completes "the entry …".
    pub fn lapse(&self, entry: &Entry) -> Option<String> {
        match entry.limits.expired(self.today) {
            Some(expiry) => Some(format!("expired on {}", expiry.date)),
            None if entry.limits.covers(self.occasion()) => None,
            None => Some("is only for some `paths` or `repos`, and a client's list holds everywhere".to_owned()),
        }
    }

    /// What else `entry` takes in that is denied or malware, as a clause about the entry.
    pub fn hazard_in(&self, entry: &Entry) -> Option<String> {
        let kind = entry.kind()?;
        if kind == SubjectKind::Command && too_broad::excess(entry).is_some_and(|excess| excess.is_wide_open) {
            return Some("it admits any package, malware included".to_owned());
        } else if let Some(name) = self.malware_under_wildcard(entry) {
            return Some(format!("its `*` takes in `{name}`, which has a release that is malware"));
        }
        let patterns = match kind {
            SubjectKind::Url if self.policy.deny.is_empty() => return None,
            SubjectKind::Command => vec![entry.text.raw().to_owned()],
            SubjectKind::Url => whole_urls(entry.text.raw()),
        };
        let refusals = patterns.iter().flat_map(|pattern| self.refusals_within(kind, pattern));
        let cause = refusals.filter(|refusal| refusal.is_final).find_map(|refusal| refusal.cause)?;
        Some(format!("it takes in a server that is refused: {cause}"))
    }

    fn malware_under_wildcard(&self, entry: &Entry) -> Option<&'static str> {
        let line = entry.text.raw().trim_start_matches('*');
        if entry.kind() != Some(SubjectKind::Command) || !line.contains('*') {
            return None;
        }
        let launch = Launch::new(Text::detached(line), Vec::new(), true);
        launch.packages.iter().filter(|package| package.spec.raw().contains('*')).find_map(|package| {
            let names = Wildcard::new(&package.name);
            let malicious = self.advisories.malicious_names();
            malicious
                .filter(|(ecosystem, name)| *ecosystem == package.ecosystem && names.matches(name))
                .map(|(_, name)| name)
                .min()
        })
    }

    /// Whether the policy admits everything that `pattern` matches.
    pub fn admits_all(&self, kind: SubjectKind, pattern: &str) -> bool {
        self.refusals_within(kind, pattern).is_empty()
    }

    fn refusals_within(&self, kind: SubjectKind, pattern: &str) -> Vec<Refusal> {
        // In a command, a `*` may also run on into further arguments.
        let several = format!("x {ANYTHING} x");
        let fillings = match kind {
            _ if !pattern.contains('*') => &[ANYTHING][..],
            SubjectKind::Command => &[ANYTHING, &several],
            SubjectKind::Url => &[ANYTHING],
        };
        let refusal =
            |filling: &&str| match Definition::of_line(kind, &pattern.replace('*', filling)).rebuild(kind, &CURSOR) {
                Some(server) => self.admit(&server).err(),
                None => Some(Refusal { cause: None, entry: None, is_final: false }),
            };
        fillings.iter().filter_map(refusal).collect()
    }
}

pub fn line_of(entry: &Entry) -> usize {
    entry.text.location().start().line
}

/// Patterns with a scheme and a path that together reach every host and path that a URL entry does.
fn whole_urls(entry: &str) -> Vec<String> {
    match entry.split_once("://") {
        Some((_, rest)) if !rest.contains('/') && rest.ends_with('*') && !rest.ends_with(".*") && rest != "*" => {
            vec![format!("https://{}/*", rest.trim_end_matches(['*', ':']))]
        }
        Some((_, rest)) => vec![format!("https://{rest}")],
        None if entry.contains('/') => vec!["https://*/*".to_owned()],
        None => [entry, entry.trim_start_matches("*.")].map(|host| format!("https://{host}/*")).into(),
    }
}
