//! Keeps the caller's home folder out of the formats that get published.

use std::borrow::Cow;

use crate::lint::Report;
use crate::system::HomeSpellings;

impl Report {
    /// Only what is said changes. A file's path is from the repository's root, and must stay as it is.
    pub(super) fn without_home(&self) -> Cow<'_, Self> {
        let Some(home) = self.home.as_deref().map(HomeSpellings::of) else { return Cow::Borrowed(self) };
        let mut report = self.clone();
        let in_findings = report.findings.iter_mut().flat_map(|finding| {
            let labels = finding.related.iter_mut().map(|label| &mut label.message);
            [&mut finding.message, &mut finding.help, &mut finding.label].into_iter().chain(labels)
        });
        let changes = report.since.iter_mut().flat_map(|since| &mut since.changes);
        let in_changes = changes.flat_map(|it| [Some(&mut it.name), it.before.as_mut(), it.after.as_mut()]).flatten();
        let reasons = report.unread.iter_mut().map(|unread| &mut unread.reason);
        for text in in_findings.chain(in_changes).chain(reasons).chain(&mut report.notices) {
            home.hide_in(text);
        }
        Cow::Owned(report)
    }
}
