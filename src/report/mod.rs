//! The formats that a report is written in.

mod changes;
mod concise;
mod excerpt;
mod github;
mod gitlab;
mod home;
pub mod json;
pub mod markdown;
pub mod page;
mod sarif;
mod style;
pub mod summary;
pub mod table;
pub mod text;

use std::path::Path;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use crate::lint::{Finding, Report};
use crate::syntax::Source;
pub use style::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    /// For reading in a terminal, with the cause and the cure
    Text,
    /// One `path:line:col` line for each finding
    Concise,
    Json,
    /// GitHub Actions annotations
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitLab Code Quality
    Gitlab,
    /// A summary for a review
    Markdown,
}

impl Report {
    pub fn render(&self, format: ReportFormat, style: Style) -> String {
        match format {
            ReportFormat::Text => text::render(self, style),
            ReportFormat::Concise => concise::render(self, style),
            ReportFormat::Json => crate::base::json::to_string(&json::JsonReport::of(self)),
            ReportFormat::Github => github::render(&self.without_home()),
            ReportFormat::Sarif => sarif::render(&self.without_home()),
            ReportFormat::Gitlab => gitlab::render(&self.without_home()),
            ReportFormat::Markdown => markdown::render(&self.without_home()),
        }
    }

    /// A file's path from the repository's root, which is what a code host expects.
    fn stable_path(&self, source: &Source) -> String {
        self.path_from_root(&source.path, &source.name)
    }

    /// `name` stands for a user's file, and for one outside the repository.
    fn path_from_root(&self, path: &Path, name: &str) -> String {
        match self.root.as_ref().and_then(|root| path.strip_prefix(root).ok()).filter(|_| !name.starts_with("~/")) {
            Some(path) => path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
            None => name.to_owned(),
        }
    }

    /// One for each finding. They hold no line number and no secret, so they last across edits.
    fn fingerprints(&self) -> impl Iterator<Item = String> {
        let mut seen = HashMap::<[u8; 16], u32>::default();
        self.findings.iter().map(move |finding| {
            let mut hasher = Sha256::new();
            let path = self.stable_path(&finding.at.source);
            for part in
                [finding.rule.id, &path, finding.server.as_deref().unwrap_or_default(), &finding.identity.subject]
            {
                hasher.update(part);
                hasher.update([0]);
            }
            let digest: [u8; 16] = std::array::from_fn({
                let digest = hasher.finalize();
                move |index| digest[index]
            });
            let twins = seen.entry(digest).or_default();
            *twins += 1;
            format!("{:032x}", u128::from_be_bytes(digest).wrapping_add(u128::from(*twins - 1)))
        })
    }
}

/// The message and the help as one paragraph.
fn full_message(finding: &Finding) -> String {
    format!("{}. {}", finding.message, finding.help)
}
