//! What git's own files say of a checkout. They are read directly, since a process costs more than a whole check.

use std::fs;
use std::path::{Path, PathBuf};

use super::{MAX_FILE_SIZE, read_file};

/// The folder that holds this checkout's index. For a worktree or a submodule, `.git` is a file that names it.
pub fn git_folder(root: &Path) -> PathBuf {
    let usual = root.join(".git");
    let named = || Some(root.join(text_of(&usual)?.strip_prefix("gitdir:")?.trim()));
    match fs::metadata(&usual) {
        Ok(found) if found.is_file() => named().unwrap_or(usual),
        Ok(_) => usual,
        Err(_) => root.to_owned(),
    }
}

/// The folder that all of a repository's worktrees share.
fn common_folder(root: &Path) -> PathBuf {
    let own = git_folder(root);
    let shared = text_of(&own.join("commondir")).and_then(|path| dunce::canonicalize(own.join(path.trim())).ok());
    shared.unwrap_or(own)
}

/// The checkout that the one at `root` is a worktree of.
pub fn main_checkout(root: &Path) -> Option<PathBuf> {
    let common = common_folder(root);
    common.parent().filter(|main| common.ends_with(".git") && *main != root).map(Path::to_owned)
}

fn text_of(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read_file(path, MAX_FILE_SIZE).ok()?).into_owned())
}

/// The values of `key` in the repository's own configuration, each with the header of its section.
fn settings(root: &Path, key: &str) -> Vec<(String, String)> {
    let config = text_of(&common_folder(root).join("config")).unwrap_or_default();
    let mut section = "";
    let mut found = Vec::new();
    for line in config.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            section = header.split(']').next().unwrap_or(header);
        } else if let Some((_, value)) = line.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case(key))
        {
            found.push((section.to_owned(), value.trim().trim_matches('"').to_owned()));
        }
    }
    found
}

pub fn uses_sha256(root: &Path) -> bool {
    settings(root, "objectformat").iter().any(|(_, format)| format == "sha256")
}

/// The same in every clone and worktree: the last name in the address of `origin`, or else of the first remote. With no
/// remote, it is the name of the first checkout's folder.
pub fn name(root: &Path) -> String {
    let remotes = settings(root, "url").into_iter().filter(|(section, _)| section.starts_with("remote "));
    let address = remotes.min_by_key(|(section, _)| section != "remote \"origin\"").map(|(_, url)| url);
    let address = address.unwrap_or_else(|| common_folder(root).to_string_lossy().into_owned());
    let is_name = |part: &&str| !matches!(*part, "" | "." | ".." | ".git" | ".bare");
    let folder = || root.file_name()?.to_str();
    let name = address.rsplit(['/', '\\', ':']).find(is_name).or_else(folder).unwrap_or_default();
    name.strip_suffix(".git").unwrap_or(name).to_owned()
}
