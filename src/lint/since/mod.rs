//! `--since REV`: only what a commit did not have already, judged by that commit's policy.

mod changes;
mod known;
mod past;
mod policy_changes;

use foldhash::HashSet;

use super::{Check, Finding, Report};
use crate::analysis::{PolicyFiles, PolicyStore, Scan};
use crate::base::{Error, prose};
use crate::model::Severity;
pub use changes::{Change, Item};
use changes::{Listed, Wanted};
use past::Past;

const MERGE_FIRST: &str = " The policy in this change would pass it: merge the policy change first, on its own.";

#[derive(Clone)]
pub struct Since {
    pub revision: String,
    /// Findings that are left out because the revision has them too.
    pub known: usize,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy)]
pub struct Base<'b> {
    pub revision: &'b str,
    pub policy_files: &'b PolicyFiles,
    /// A commit is judged by the policy that it stages; only a pull request cannot bring its own.
    pub is_staged: bool,
    /// Whether to list the servers and approvals that changed. Changes to a policy or a lock are always listed.
    pub lists_servers: bool,
}

/// One run of the rules over one version of the files.
struct Run {
    report: Report,
    listed: Vec<Listed>,
}

impl Base<'_> {
    /// `head` has the new policies, which are valid.
    pub fn compare(self, head: Check) -> Result<Report, Error> {
        let past = Past::at(self.revision, head.scan.workspace, self.policy_files)?;
        if let Some(unusable) = past.unusable.first().filter(|_| !self.is_staged) {
            return Err(past.refusal(unusable));
        }
        let old_policies = past.binding(head.scan);
        let mut changes = policy_changes::between(&past, head.scan);
        let edits_policy = !changes.is_empty();
        let wanted = Wanted { servers: self.lists_servers, verdicts: edits_policy };

        let mut with_new = run(head, wanted);
        head.lint_policies(&mut with_new.report);
        let paths = |store: &PolicyStore| Vec::from_iter(store.all().iter().map(|policy| policy.source.path.clone()));
        // A change can also put a policy out of use without touching it.
        let may_differ = edits_policy || paths(&past.policies) != paths(head.scan.policies);
        let with_old = may_differ.then(|| run(under(&old_policies, head), wanted));
        changes.extend(with_old.iter().flat_map(|old| changes::in_verdicts(&old.listed, &with_new.listed)));
        let mut notices = Vec::from_iter(past.notice(head.scan, edits_policy, self.is_staged));
        let (binding, Run { report, listed }) = match with_old {
            Some(with_old) if self.is_staged => {
                notices.extend(two_pull_requests(&past, under(&old_policies, head), with_old.report, &with_new.report));
                (head, with_new)
            }
            Some(Run { report, listed }) => {
                (under(&old_policies, head), Run { report: with_policy_findings(report, with_new.report), listed })
            }
            None => (head, with_new),
        };

        let mut report = report.finish();
        let before = past.run(binding, Wanted { verdicts: false, ..wanted });
        let mut known = known::subtract(&mut report.findings, &before.report.findings, &past);
        // What the other side of a merge brings is not this commit's doing.
        if self.is_staged
            && !report.findings.is_empty()
            && let Ok(other) = Past::at("MERGE_HEAD", head.scan.workspace, self.policy_files)
        {
            known +=
                known::subtract(&mut report.findings, &other.run(binding, Wanted::default()).report.findings, &other);
        }
        changes.extend(changes::between(&before.listed, &listed, &past));
        report.notices.extend(notices);
        report.since = Some(Since { revision: self.revision.to_owned(), known, changes });
        Ok(report)
    }
}

/// For a hook that does not compare with a commit: says if what is staged relies on its own change to the policy.
pub fn staged_notice(head: Check, policy_files: &PolicyFiles, report: &Report) -> Option<String> {
    let mut sites =
        head.scan.workspace.trees().flat_map(|sites| sites.chunk_by(|a, b| a.policy == b.policy)).map(|same| &same[0]);
    if !sites.any(|site| site.policy.as_ref().is_some_and(|policy| site.tree.differs_from_head(policy))) {
        return None;
    }
    let past = Past::at("HEAD", head.scan.workspace, policy_files).ok()?;
    let old_policies = past.binding(head.scan);
    let bound = under(&old_policies, head);
    two_pull_requests(&past, bound, run(bound, Wanted::default()).report, report)
}

/// The hook judges a commit by its own policy, and the pull request check will judge it by the old one.
fn two_pull_requests(past: &Past, bound: Check, with_old: Report, with_new: &Report) -> Option<String> {
    let mut findings = with_old.finish().findings;
    let still_failing = failing(with_new);
    findings.retain(|finding| finding.severity > Severity::Note && !still_failing.contains(&known::identity(finding)));
    if !findings.is_empty() {
        known::subtract(&mut findings, &past.run(bound, Wanted::default()).report.findings, past);
    }
    let mut names: Vec<_> = findings.iter().map(|it| it.server.as_deref().unwrap_or(&it.at.source.name)).collect();
    names.dedup();
    (!names.is_empty()).then(|| {
        format!(
            "This commit changes the policy and relies on that change for {}. A pull request is judged by the policy of its base, so this needs two: merge the policy change first.",
            prose::quoted(names, 4)
        )
    })
}

fn under<'c>(policies: &'c PolicyStore, check: Check<'c>) -> Check<'c> {
    Check { scan: Scan { policies, ..check.scan }, ..check }
}

/// Finds all but what is in the policies' own text.
fn run(check: Check, wanted: Wanted) -> Run {
    let parts = check.scan.stream(|it| (check.part(&it), changes::list(&it, &check.scan.workspace.system, wanted)));
    let (parts, listed): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    Run { report: check.gather(parts), listed: listed.into_iter().flatten().collect() }
}

fn failing(report: &Report) -> HashSet<known::Key<'_>> {
    report.findings.iter().filter(|finding| finding.severity > Severity::Note).map(known::identity).collect()
}

/// The findings under the old policy, and those in the text of the new one.
fn with_policy_findings(mut with_old: Report, with_new: Report) -> Report {
    let still_failing = failing(&with_new);
    for finding in &mut with_old.findings {
        if finding.severity > Severity::Note && !still_failing.contains(&known::identity(finding)) {
            finding.help.push_str(MERGE_FIRST);
        }
    }
    let is_in_policy = |finding: &&Finding| finding.client.is_none() && finding.rule.reads_policy();
    with_old.findings.extend(with_new.findings.iter().filter(is_in_policy).cloned());
    with_old
}
