//! The names under which the editor logs and caches a server. Hyphens make them ambiguous, so they are built, and
//! never taken apart.

use std::path::Path;

/// An id holds the place of its project among a workspace's roots, and few workspaces have more.
const MOST_ROOTS: usize = 10;

/// As it stands in a folder's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id(pub String);

impl Id {
    pub fn new(id: &str) -> Self {
        let spaced = id.chars().map(|c| if c.is_whitespace() { '_' } else { c });
        let mut kept: Vec<_> = spaced.filter(|c| c.is_ascii_alphanumeric() || "_.-".contains(*c)).collect();
        kept.dedup_by(|next, last| *next == '.' && *last == '.');
        Self(kept.into_iter().collect())
    }

    pub fn of_user(name: &str) -> Vec<Self> {
        vec![Self::new(&format!("user-{name}"))]
    }

    pub fn of_project(folder: &Path, name: &str) -> Vec<Self> {
        let root = folder.file_name().unwrap_or_default().to_string_lossy();
        (0..MOST_ROOTS).map(|index| Self::new(&format!("project-{index}-{root}-{name}"))).collect()
    }

    pub fn of_plugin(plugin: &str, name: &str) -> Self {
        Self::new(&format!("plugin-{plugin}-{name}"))
    }

    /// What registered the server, if none of the known files did.
    pub fn origin(&self) -> Option<&'static str> {
        if self.0.starts_with("plugin-") {
            Some("a plugin")
        } else {
            (self.0.starts_with("user-") && self.0.contains("-extension-")).then_some("an extension")
        }
    }

    /// This id, and then what stands before each of its dots, from the last.
    pub fn and_shorter(&self) -> impl Iterator<Item = Self> {
        let shorter = self.0.rmatch_indices('.').map(|(dot, _)| Self(self.0[..dot].to_owned()));
        std::iter::once(self.clone()).chain(shorter)
    }

    pub fn without_workspace(&self) -> Self {
        Self(self.0.split(".workspaceId").next().unwrap_or_default().to_owned())
    }
}

/// The name of a project's folder under `~/.cursor/projects`.
pub fn slug(path: &Path) -> String {
    let path = path.to_string_lossy();
    path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_paths_and_ids_as_cursor_does() {
        assert_eq!(slug("/home/ana/My Repo_v1.é".as_ref()), "home-ana-My-Repo-v1");
        assert_eq!(Id::new("user-my db:é..x").0, "user-my_db.x");
    }
}
