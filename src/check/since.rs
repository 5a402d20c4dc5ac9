//! `--since REV`: only what a commit did not have already, judged by that commit's policy.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Check, changes};
use crate::Error;
use crate::finding::{Authority, Finding, Severity};
use crate::policy::{Loaded, PolicyFiles};
use crate::project::Overlay;
use crate::report::{Report, Since};
use crate::rules::{Context, Rule};
use crate::tree::{Origin, Tree, Workspace};

pub struct Base<'b> {
    pub revision: &'b str,
    pub policy_files: &'b PolicyFiles,
    /// A commit is judged by the policy that it stages; only a pull request cannot bring its own.
    pub keeps_new_policy: bool,
    pub lists_changes: bool,
}

impl Base<'_> {
    /// `head` has the new policies, which are valid.
    pub fn compare(&self, head: Check) -> Result<Report, Error> {
        let revision = self.revision;
        let roots = self.roots(head.workspace)?;
        let inspect = |cx: &Context, _: &[Finding]| if self.lists_changes { changes::state(cx) } else { Vec::new() };
        let (mut report, after) = head.run(inspect);
        head.lint_policies(&mut report);
        let mut since = Since { revision: revision.to_owned(), known: 0, changes: Vec::new() };
        // Listing a large commit takes longer than all the rest, and a clean change does not need it.
        if self.keeps_new_policy && report.findings.is_empty() && !self.lists_changes {
            roots.iter().try_for_each(|tree| {
                Tree::verify_commit(&tree.root, revision).map_err(|error| self.unreadable(error))
            })?;
            return Ok(Report { since: Some(since), ..report }.finish());
        }

        let origin = Origin::Commit(revision.to_owned());
        let trees = roots
            .iter()
            .map(|tree| Tree::repository(&tree.root, &origin).map(Arc::new).map_err(|error| self.unreadable(error)));
        let workspace = head.workspace.in_trees(&trees.collect::<Result<Vec<_>, _>>()?);
        let (own, notice) = self.own_policies(&workspace, head.policies);
        let binding = if self.keeps_new_policy { head.policies.clone() } else { own.clone().or(head.policies) };
        let is_changed = !self.keeps_new_policy && texts(&own) != texts(head.policies);
        if is_changed {
            report = under_old_policy(Check { policies: &binding, ..head }, report);
        }
        let changed = is_changed.then(|| format!("This change edits the policy. The one at {revision} applies."));
        report.notices.extend(notice.filter(|_| !self.keeps_new_policy).or(changed));

        let base = Check { workspace: &workspace, policies: &binding, overlay: &Overlay::default(), ..head };
        let (mut old, before) = base.run(inspect);
        Check { policies: &own, ..base }.lint_policies(&mut old);
        let mut report = report.finish();
        since.known = subtract(&mut report.findings, &old.finish().findings);
        since.changes = changes::between(before, after);
        Ok(Report { since: Some(since), ..report })
    }

    /// The repositories that have a history to compare with.
    fn roots<'w>(&self, workspace: &'w Workspace) -> Result<Vec<&'w Arc<Tree>>, Error> {
        let trees: Vec<_> = workspace.trees().map(|sites| &sites[0].tree).filter(|tree| tree.is_repository).collect();
        if trees.is_empty() {
            return Err(Error::new("`--since` compares with a commit, and no git repository was found"));
        }
        // A submodule or a nested clone has its own history, in which REV means nothing. All that it has is new.
        let is_nested =
            |tree: &Tree| trees.iter().any(|outer| outer.root != tree.root && tree.root.starts_with(&outer.root));
        let is_first_commit = |tree: &Tree| self.revision == "HEAD" && Tree::is_unborn(&tree.root);
        Ok(trees.iter().copied().filter(|tree| !is_nested(tree) && !is_first_commit(tree)).collect())
    }

    fn unreadable(&self, error: std::io::Error) -> Error {
        Error::new(format!("cannot compare with {}: {error}", self.revision))
    }

    /// The policies as they were at the commit, and a notice wherever the new one has to stand in.
    fn own_policies(&self, workspace: &Workspace, new: &Loaded) -> (Loaded, Option<String>) {
        let revision = self.revision;
        let invalid = || Some(format!("The policy at {revision} is invalid, so the new one applies."));
        match self.policy_files.load(workspace, &Rule::names()) {
            Err(_) => (new.clone(), invalid()),
            Ok((own, unusable)) if !unusable.is_empty() => (own, invalid()),
            Ok((own, _)) => {
                let is_new = |path: &std::path::Path| {
                    workspace.trees().any(|sites| sites[0].tree.relative(path).is_some() && !sites[0].tree.exists(path))
                };
                let has_none = own
                    .all()
                    .iter()
                    .all(|policy| is_new(&policy.source.path) || policy.authority != Authority::Repository);
                let applies = has_none && new.all().iter().any(|policy| is_new(&policy.source.path));
                (own, applies.then(|| format!("{revision} has no policy, so the new one applies.")))
            }
        }
    }
}

/// The findings under the commit's policy, with those that the new policy's own text has.
fn under_old_policy(head: Check, with_new: Report) -> Report {
    let (mut report, _) = head.run(|_, _| ());
    let fails = |finding: &&Finding| finding.severity > Severity::Note;
    let still_failing: foldhash::HashSet<_> = with_new.findings.iter().filter(fails).map(identity).collect();
    for finding in report.findings.iter_mut().filter(|finding| finding.severity > Severity::Note) {
        if !still_failing.contains(&identity(finding)) {
            finding
                .help
                .push_str(" The policy in this change would pass it: merge the policy change first, on its own.");
        }
    }
    drop(still_failing);
    report.findings.extend(
        with_new
            .findings
            .into_iter()
            .filter(|finding| finding.client.is_none() && Rule::named(finding.rule).is_some_and(Rule::reads_policy)),
    );
    report
}

fn texts(policies: &Loaded) -> Vec<(&str, Vec<&str>)> {
    policies
        .all()
        .into_iter()
        .map(|policy| (policy.source.name.as_str(), policy.source.text.lines().collect()))
        .collect()
}

fn identity(finding: &Finding) -> (&'static str, &str, Option<&str>, &str) {
    (finding.rule, &finding.at.source.name, finding.server.as_deref(), &finding.subject)
}

/// Removes the findings that `old` has, and counts them. Each piece of old evidence excuses one new piece.
fn subtract(findings: &mut Vec<Finding>, old: &[Finding]) -> usize {
    let mut credit = HashMap::<_, usize>::default();
    for finding in old {
        finding.evidence.iter().for_each(|evidence| *credit.entry((identity(finding), *evidence)).or_default() += 1);
    }
    let is_new: Vec<bool> = findings
        .iter()
        .map(|finding| {
            let mut spend = |evidence: &u64| {
                credit.get_mut(&(identity(finding), *evidence)).filter(|left| **left > 0).map(|left| *left -= 1)
            };
            !finding.evidence.iter().all(|evidence| spend(evidence).is_some())
        })
        .collect();
    drop(credit);
    let mut verdicts = is_new.iter();
    findings.retain(|_| verdicts.next() == Some(&true));
    is_new.len() - findings.len()
}
