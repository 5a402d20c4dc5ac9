//! `.gitignore` files, each read and compiled when a question first needs it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Tree;
use crate::base::encoding::decode;

#[derive(Default)]
pub struct IgnoreFiles {
    by_folder: RwLock<HashMap<PathBuf, Option<Arc<Gitignore>>>>,
}

impl IgnoreFiles {
    /// Goes down from the root, since nothing inside an ignored folder can be brought back.
    pub fn matches(&self, tree: &Tree, path: &Path, is_folder: bool) -> bool {
        let Some(relative) = tree.relative(path) else { return false };
        let mut in_force = Vec::new();
        let mut current = tree.root.clone();
        relative.iter().any(|part| {
            in_force.extend(self.of_folder(tree, &current));
            current.push(part);
            let is_folder = is_folder || current.as_os_str().len() < path.as_os_str().len();
            let nearest_word =
                in_force.iter().rev().map(|file| file.matched(&current, is_folder)).find(|m| !m.is_none());
            matches!(nearest_word, Some(Match::Ignore(_)))
        })
    }

    fn of_folder(&self, tree: &Tree, folder: &Path) -> Option<Arc<Gitignore>> {
        if let Some(known) = self.by_folder.read().unwrap_or_else(PoisonError::into_inner).get(folder) {
            return known.clone();
        }
        let names = if folder == tree.root && tree.is_repository {
            &[".git/info/exclude", ".gitignore"][..]
        } else {
            &[".gitignore"]
        };
        let mut builder = GitignoreBuilder::new(folder);
        let files = names.iter().map(|name| folder.join(name)).filter(|file| tree.exists(file));
        for bytes in files.filter_map(|file| tree.read(&file).ok()) {
            for line in decode(&bytes).0.lines() {
                // Git skips a pattern that it cannot read.
                let _ = builder.add_line(None, line);
            }
        }
        let compiled = builder.build().ok().filter(|file| !file.is_empty()).map(Arc::new);
        self.by_folder.write().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned(), compiled.clone());
        compiled
    }
}
