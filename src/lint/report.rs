//! What a check found.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Finding, Since};
use crate::analysis::discovery::Workspace;
use crate::analysis::{Decided, Obstacle, Unread};
use crate::model::{Severity, Surfaces};
use crate::policy::Exception;
use crate::syntax::Source;
use crate::system;

#[derive(Clone, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub files: Vec<String>,
    pub unread: Vec<Unread>,
    pub policies: Vec<String>,
    pub notices: Vec<String>,
    /// Findings that a policy excepts.
    pub waived: usize,
    /// Findings that `--fix` repaired.
    pub fixed: usize,
    pub since: Option<Since>,
    /// The repository's root, if there is just one.
    pub root: Option<PathBuf>,
    pub home: Option<PathBuf>,
    pub cwd: PathBuf,
    pub(super) unwanted: Vec<Unwanted>,
    pub(super) used_exceptions: HashSet<ExceptionId>,
    /// Projects that have no policy of their own.
    pub(super) ungoverned: usize,
}

/// A server that no fix may help to start.
#[derive(Clone)]
pub struct Unwanted {
    pub source: Arc<Source>,
    pub name: String,
    pub why: Obstacle,
    /// Where its client starts it as things stand.
    pub starts_on: Surfaces,
}

impl Unwanted {
    pub(super) fn of(Decided { file, server, decision }: Decided) -> Option<Self> {
        Some(Self {
            why: decision.unwanted()?,
            source: Arc::clone(file.source()),
            name: server.name.to_string(),
            starts_on: file.client().surfaces_where(|runtime| decision.client_obstacle(runtime).is_none()),
        })
    }
}

/// The file of an exception, and its offset there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ExceptionId(PathBuf, u32);

impl ExceptionId {
    pub(super) fn of(exception: &Exception) -> Self {
        Self(exception.at.source.path.clone(), exception.at.span.start)
    }
}

impl Report {
    pub fn about(workspace: &Workspace) -> Self {
        let outermost = workspace.sites.first().map(|site| &site.tree).filter(|tree| tree.is_repository);
        let root = outermost.filter(|outer| workspace.sites.iter().all(|site| site.root.starts_with(&outer.root)));
        Self {
            root: root.map(|tree| tree.root.clone()),
            home: workspace.system.home.clone(),
            cwd: workspace.system.cwd.clone(),
            ..Self::default()
        }
    }

    pub fn joined(mut self, part: Self) -> Self {
        self.findings.extend(part.findings);
        self.files.extend(part.files);
        self.unread.extend(part.unread);
        self.unwanted.extend(part.unwanted);
        self.used_exceptions.extend(part.used_exceptions);
        self.waived += part.waived;
        self.ungoverned += part.ungoverned;
        self
    }

    /// Puts everything in its stable order, without repeats.
    pub fn finish(mut self) -> Self {
        fn order(finding: &Finding) -> impl Ord {
            (&finding.at.source.name, finding.at.span.start, finding.rule.id, &finding.message, &finding.help)
        }
        self.findings.sort_by(|a, b| order(a).cmp(&order(b)));
        self.findings.dedup_by(|next, kept| {
            let is_repeat = order(next) == order(kept);
            kept.severity = if is_repeat { kept.severity.max(next.severity) } else { kept.severity };
            is_repeat
        });
        system::sort_names(&mut self.files);
        system::sort_names(&mut self.policies);
        self.unread.sort_unstable();
        self.unread.dedup();
        self
    }

    pub fn fails_at(&self, lowest: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity >= lowest)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
