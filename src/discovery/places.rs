//! How a path is named in a report.

use std::path::{Path, PathBuf};

use super::Scope;

/// Where the program runs. Both are canonical.
#[derive(Clone)]
pub struct Places {
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
}

impl Places {
    /// A path as reports give it: with `/`, and from the working directory or from `~`.
    pub fn name(&self, path: &Path, scope: Scope) -> String {
        let in_home = || Some(Path::new("~").join(path.strip_prefix(self.home.as_ref()?).ok()?));
        let shown = match path.strip_prefix(&self.cwd) {
            _ if scope == Scope::User
                && let Some(shown) = in_home() =>
            {
                shown
            }
            Ok(below) => below.to_owned(),
            // From outside the home folder, a relative path into it would spell out its name.
            Err(_)
                if self.home.as_ref().is_some_and(|home| !self.cwd.starts_with(home))
                    && let Some(shown) = in_home() =>
            {
                shown
            }
            Err(_) => pathdiff::diff_paths(path, &self.cwd).unwrap_or_else(|| path.to_owned()),
        };
        match shown.to_string_lossy() {
            name if name.is_empty() => ".".to_owned(),
            // At the start of a line, a CI runner would take `::` for a command.
            name if name.trim_start().starts_with("::") => format!("./{name}"),
            name if cfg!(windows) => name.replace('\\', "/"),
            name => name.into_owned(),
        }
    }
}
