//! The commit that a change is compared with, and the policies that it had.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::changes::Wanted;
use super::{Run, run, under};
use crate::analysis::discovery::Workspace;
use crate::analysis::{PolicyFiles, PolicyStore, Scan, UnusablePolicy};
use crate::base::Error;
use crate::lint::{Check, Rule};
use crate::policy::{Authority, Policy};
use crate::system::{Origin, Tree};

pub struct Past {
    revision: String,
    workspace: Workspace,
    pub policies: PolicyStore,
    pub unusable: Vec<UnusablePolicy>,
    /// By its root, each repository as it was and as it is. One with no commit yet has no past.
    versions: HashMap<PathBuf, (Option<Arc<Tree>>, Arc<Tree>)>,
    /// The roots of the repositories that lie inside another.
    nested: Vec<PathBuf>,
}

impl Past {
    pub fn at(revision: &str, head: &Workspace, policy_files: &PolicyFiles) -> Result<Self, Error> {
        let repositories: Vec<_> = head.trees().map(|sites| &sites[0].tree).filter(|tree| tree.is_repository).collect();
        if repositories.is_empty() {
            return Err(Error::new("`--since` compares with a commit, and no git repository was found"));
        }
        let roots: HashSet<&Path> = repositories.iter().map(|tree| &*tree.root).collect();
        let (mut trees, mut versions, mut nested) = (Vec::new(), HashMap::default(), Vec::new());
        for now in repositories {
            // A submodule or a nested clone has its own history, in which REV means nothing. All that it has is new.
            let is_nested = now.root.ancestors().skip(1).any(|outer| roots.contains(outer));
            nested.extend(is_nested.then(|| now.root.clone()));
            let read = || Tree::repository(&now.root, &Origin::Commit(revision.to_owned()), &head.system.buffers);
            let then = match (!is_nested).then(read) {
                Some(Ok(tree)) => Some(Arc::new(tree)),
                Some(Err(error)) if revision != "HEAD" || !Tree::is_unborn(&now.root) => {
                    return Err(Error::new(format!("cannot compare with {revision}: {error}")));
                }
                _ => None,
            };
            trees.extend(then.clone());
            versions.insert(now.root.clone(), (then, Arc::clone(now)));
        }
        let workspace = head.in_trees(&trees);
        let (policies, unusable) = policy_files.load(&workspace, &Rule::names());
        Ok(Self { revision: revision.to_owned(), workspace, policies, unusable, versions, nested })
    }

    /// Falling back on the new policy would let a change bring its own.
    pub fn refusal(&self, unusable: &UnusablePolicy) -> Error {
        let (revision, name) = (&self.revision, &unusable.name);
        Error::new(match unusable.error.mistakes.first() {
            Some(mistake) => format!(
                "the policy at {revision} is invalid, so nothing can be judged by it ({name}:{}: {}). Repair it in a change of its own, and check that one without `--since`",
                mistake.at.start().line,
                mistake.message
            ),
            None => format!(
                "the policy at {revision} is needed to judge this change, but: {}. In a partial clone, `git show {revision}:{name}` fetches it",
                unusable.error.message
            ),
        })
    }

    /// Whether the path is in a submodule, a linked worktree or a clone inside the repository.
    pub fn is_nested(&self, path: &Path) -> bool {
        self.nested.iter().any(|root| path.starts_with(root))
    }

    /// Whether the change adds this path.
    pub fn is_added(&self, path: &Path) -> bool {
        self.versions_of(path).is_some_and(|(then, _)| then.as_ref().is_none_or(|tree| !tree.exists(path)))
    }

    /// Whether the change deletes this path, or moves it away.
    pub fn is_removed(&self, path: &Path) -> bool {
        self.versions_of(path).is_some_and(|(then, now)| then.is_some() && !now.exists(path)) && !self.is_added(path)
    }

    fn versions_of(&self, path: &Path) -> Option<&(Option<Arc<Tree>>, Arc<Tree>)> {
        path.ancestors().find_map(|root| self.versions.get(root))
    }

    /// The policy that the change removes and that `new`, or a new project in `folder`, most likely had before a move.
    pub fn moved_policy(&self, folder: &Path, new: Option<&Policy>) -> Option<&Arc<Policy>> {
        let root = &self.versions_of(folder)?.1.root;
        let lines: HashSet<_> = new.iter().flat_map(|policy| policy.source.text.lines()).collect();
        let likeness = |old: &&Arc<Policy>| {
            let same_lines = old.source.text.lines().filter(|line| lines.contains(line)).count();
            (same_lines, old.source.path.iter().filter(|part| folder.iter().any(|own| own == *part)).count())
        };
        let own = self.policies.all().into_iter().filter(|old| old.source.path.starts_with(root));
        own.filter(|old| self.is_removed(&old.source.path)).max_by_key(likeness)
    }

    /// The policies that judge the change: this commit's, even in a folder that has moved, and else the new ones.
    pub fn binding(&self, head: Scan) -> PolicyStore {
        let mut binding = self.policies.clone();
        let has_removed_one = self.policies.all().iter().any(|old| self.is_removed(&old.source.path));
        for site in head.workspace.sites.iter().filter(|_| has_removed_one) {
            let is_new = self.is_added(&site.root) || site.files.iter().any(|found| self.is_added(&found.path));
            if is_new && self.policies.for_site(site).repository.is_none() {
                let new = head.policies.for_site(site).repository;
                self.moved_policy(&site.root, new.as_deref()).inspect(|old| binding.apply_in(&site.root, old));
            }
        }
        binding.or(head.policies)
    }

    /// This commit's findings under the same policy as `head`, with those in the text of its own policy.
    pub fn run(&self, head: Check, wanted: Wanted) -> Run {
        let base = Check { scan: Scan { workspace: &self.workspace, ..head.scan }, ..head };
        let Run { mut report, listed } = run(base, wanted);
        under(&self.policies, base).lint_policies(&mut report);
        Run { report: report.finish(), listed }
    }

    /// Which policy applies, where that is not plain.
    pub fn notice(&self, head: Scan, edits_policy: bool, is_staged: bool) -> Option<String> {
        let is_own =
            |policy: &Policy| policy.authority == Authority::Repository && !self.is_nested(&policy.source.path);
        let has_own = |store: &PolicyStore| store.all().iter().any(|policy| is_own(policy));
        let is_first = self
            .policies
            .all()
            .iter()
            .all(|old| old.authority != Authority::Repository || self.is_added(&old.source.path));
        let revision = &self.revision;
        match (edits_policy, is_staged) {
            (false, _) => None,
            (true, true) => (!has_own(head.policies)).then(|| "This commit deletes the policy.".to_owned()),
            (true, false) if is_first && has_own(head.policies) => {
                Some(format!("{revision} has no policy, so the new one applies."))
            }
            (true, false) if has_own(head.policies) => {
                Some(format!("This change edits the policy. The one at {revision} applies."))
            }
            (true, false) => Some(format!("This change deletes the policy. The one at {revision} applies.")),
        }
    }
}
