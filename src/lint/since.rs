//! `--since REV`: only what a commit did not have already, judged by that commit's policy.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::changes::{self, Listed};
use super::{Check, Finding, Report, Rule, Since};
use crate::analysis::discovery::Workspace;
use crate::analysis::{PolicyFiles, PolicyStore, Scan};
use crate::base::Error;
use crate::model::Severity;
use crate::policy::Authority;
use crate::system::{Origin, Tree};

const MERGE_FIRST: &str = " The policy in this change would pass it: merge the policy change first, on its own.";

pub struct Base<'b> {
    pub revision: &'b str,
    pub policy_files: &'b PolicyFiles,
    /// A commit is judged by the policy that it stages; only a pull request cannot bring its own.
    pub is_staged: bool,
    pub lists_changes: bool,
}

/// A commit, with the policies that it had.
struct Past {
    workspace: Workspace,
    policies: PolicyStore,
    has_invalid_policy: bool,
}

impl Base<'_> {
    /// `head` has the new policies, which are valid.
    pub fn compare(&self, head: Check) -> Result<Report, Error> {
        let roots = self.roots(head.scan.workspace)?;
        let (mut report, after) = run(head, self.lists_changes);
        head.lint_policies(&mut report);

        let past = self.past(head.scan.workspace, &roots, self.revision)?;
        let binding =
            if self.is_staged { head.scan.policies.clone() } else { past.policies.clone().or(head.scan.policies) };
        let head_as_bound = under(&binding, head);
        let is_changed = texts(&past.policies) != texts(head.scan.policies);
        if is_changed && !self.is_staged {
            report = under_old_policy(head_as_bound, report);
        }
        report.notices.extend(self.notice(&past, head.scan.policies, is_changed));

        let mut report = report.finish();
        let (old, before) = past.check(head_as_bound, self.lists_changes);
        let mut known = subtract(&mut report.findings, &old);
        // What the other side of a merge brings is not this commit's doing.
        if self.is_staged
            && !report.findings.is_empty()
            && let Ok(other) = self.past(head.scan.workspace, &roots, "MERGE_HEAD")
        {
            known += subtract(&mut report.findings, &other.check(head_as_bound, false).0);
        }
        let since = Since { revision: self.revision.to_owned(), known, changes: changes::between(&before, &after) };
        Ok(Report { since: Some(since), ..report })
    }

    /// The repositories that have a history to compare with.
    fn roots<'w>(&self, workspace: &'w Workspace) -> Result<Vec<&'w Path>, Error> {
        let trees = workspace.trees().map(|sites| &sites[0].tree).filter(|tree| tree.is_repository);
        let roots: Vec<_> = trees.map(|tree| &*tree.root).collect();
        if roots.is_empty() {
            return Err(Error::new("`--since` compares with a commit, and no git repository was found"));
        }
        // A submodule or a nested clone has its own history, in which REV means nothing. All that it has is new.
        let all: HashSet<_> = roots.iter().copied().collect();
        Ok(roots.into_iter().filter(|root| !root.ancestors().skip(1).any(|outer| all.contains(outer))).collect())
    }

    fn past(&self, workspace: &Workspace, roots: &[&Path], revision: &str) -> Result<Past, Error> {
        let mut trees = Vec::new();
        for root in roots {
            match Tree::repository(root, &Origin::Commit(revision.to_owned()), &workspace.system.buffers) {
                Ok(tree) => trees.push(Arc::new(tree)),
                Err(_) if revision == "HEAD" && Tree::is_unborn(root) => {}
                Err(error) => return Err(Error::new(format!("cannot compare with {revision}: {error}"))),
            }
        }
        let workspace = workspace.in_trees(&trees);
        let (policies, invalid) = self.policy_files.load(&workspace, &Rule::names());
        Ok(Past { workspace, policies, has_invalid_policy: !invalid.is_empty() })
    }

    fn notice(&self, past: &Past, new: &PolicyStore, is_changed: bool) -> Option<String> {
        let revision = self.revision;
        let own = |policies: &PolicyStore| -> Vec<_> {
            let own = policies.all().into_iter().filter(|policy| policy.authority == Authority::Repository);
            own.map(|policy| policy.source.path.clone()).collect()
        };
        let is_absent = |path: &std::path::PathBuf| {
            past.workspace.trees().any(|sites| sites[0].tree.relative(path).is_some() && !sites[0].tree.exists(path))
        };
        let (old, new) = (own(&past.policies), own(new));
        if self.is_staged {
            (new.is_empty() && !old.is_empty()).then(|| "This commit deletes the policy.".to_owned())
        } else if past.has_invalid_policy {
            Some(format!("The policy at {revision} is invalid, so the new one applies."))
        } else if old.iter().all(is_absent) && new.iter().any(is_absent) {
            Some(format!("{revision} has no policy, so the new one applies."))
        } else {
            is_changed.then(|| format!("This change edits the policy. The one at {revision} applies."))
        }
    }
}

impl Past {
    /// Its findings under the same policy as `head`, with those in the text of its own policy.
    fn check(&self, head: Check, lists_changes: bool) -> (Vec<Finding>, Vec<Listed>) {
        let base = Check { scan: Scan { workspace: &self.workspace, ..head.scan }, ..head };
        let (mut report, listed) = run(base, lists_changes);
        under(&self.policies, base).lint_policies(&mut report);
        (report.finish().findings, listed)
    }
}

fn under<'c>(policies: &'c PolicyStore, check: Check<'c>) -> Check<'c> {
    Check { scan: Scan { policies, ..check.scan }, ..check }
}

/// The findings outside the policies' own text, and the servers and approvals if they are wanted.
fn run(check: Check, lists: bool) -> (Report, Vec<Listed>) {
    let parts = check.scan.stream(|it| (check.part(&it), if lists { changes::list(&it) } else { Vec::new() }));
    let (parts, listed): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    (check.gather(parts), listed.into_iter().flatten().collect())
}

/// The findings under the commit's policy, with those in the text of the new one.
fn under_old_policy(head: Check, with_new: Report) -> Report {
    let (mut report, _) = run(head, false);
    let fails = |finding: &Finding| finding.severity > Severity::Note;
    let still_failing: HashSet<_> = with_new.findings.iter().filter(|finding| fails(finding)).map(identity).collect();
    for finding in &mut report.findings {
        if fails(finding) && !still_failing.contains(&identity(finding)) {
            finding.help.push_str(MERGE_FIRST);
        }
    }
    let is_in_policy = |finding: &&Finding| finding.client.is_none() && finding.rule.reads_policy();
    report.findings.extend(with_new.findings.iter().filter(is_in_policy).cloned());
    report
}

fn texts(policies: &PolicyStore) -> Vec<(&str, Vec<&str>)> {
    let sources = policies.all().into_iter().map(|policy| &policy.source);
    sources.map(|source| (source.name.as_str(), source.text.lines().collect())).collect()
}

fn identity(finding: &Finding) -> (&'static str, &str, Option<&str>, &str, u64) {
    (
        finding.rule.id,
        &finding.at.source.name,
        finding.server.as_deref(),
        &finding.identity.subject,
        finding.identity.launch,
    )
}

/// Removes the findings that `old` has, and counts them. Each piece of old evidence excuses one new piece.
fn subtract(findings: &mut Vec<Finding>, old: &[Finding]) -> usize {
    let mut credit = HashMap::<_, (usize, Severity)>::default();
    for finding in old {
        for evidence in &finding.identity.evidence {
            credit.entry((identity(finding), *evidence)).or_insert((0, finding.severity)).0 += 1;
        }
    }
    let mut is_old = Vec::new();
    for finding in findings.iter() {
        is_old.push(
            !finding.is_inexcusable
                && finding.identity.evidence.iter().all(|evidence| {
                    let Some((left, severity)) = credit.get_mut(&(identity(finding), *evidence)) else { return false };
                    let is_excused =
                        *left > 0 && (finding.severity <= *severity || finding.identity.rests_on_ignored_file);
                    *left -= usize::from(is_excused);
                    is_excused
                }),
        );
    }
    let mut verdicts = is_old.iter();
    findings.retain(|_| verdicts.next() == Some(&false));
    is_old.len() - findings.len()
}
