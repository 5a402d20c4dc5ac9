//! The preview.

use similar::TextDiff;

use super::{Rewrite, format_of};
use crate::base::safe;
use crate::model::document::Document;

impl Rewrite {
    /// A unified diff of the two texts, each masked first.
    pub fn diff(&self) -> String {
        let old = &self.original;
        let new = Document::open(old.path.clone(), old.name.clone(), self.text.as_bytes(), format_of(old)).source;
        let (before, after) = (old.masked(old.whole()), new.masked(new.whole()));
        let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&before, &after);
        let name = safe::line(&old.name);
        let unified = diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
        let lines = unified.split_inclusive('\n').map(|line| {
            let content = line.strip_suffix("\r\n").or_else(|| line.strip_suffix('\n')).unwrap_or(line);
            content.split('\t').map(safe::line).collect::<Vec<_>>().join("\t") + &line[content.len()..]
        });
        safe::without_commands(lines.collect())
    }
}
