//! Finds the file that a command names, as a client does before it starts a server.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::model::observed::Program;

const USUAL_PATHEXT: &str = ".COM;.EXE;.BAT;.CMD";

impl Program {
    /// The file that runs for `name`, given this program's folder and PATH.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.candidates(name).iter().find_map(|path| executable(path))
    }

    pub fn candidates(&self, name: &str) -> Vec<PathBuf> {
        let start = &self.folder;
        if is_path(name) {
            return vec![start.join(name)];
        }
        let path = self.env.get(OsStr::new("PATH"));
        let listed = path.into_iter().flat_map(env::split_paths).map(|folder| start.join(folder));
        // Windows looks in the working directory first.
        cfg!(windows).then(|| start.clone()).into_iter().chain(listed).map(|folder| folder.join(name)).collect()
    }
}

pub fn is_path(name: &str) -> bool {
    name.contains(std::path::is_separator)
}

/// The file that runs for this path. Windows tries each ending in PATHEXT.
pub fn executable(path: &Path) -> Option<PathBuf> {
    if !cfg!(windows) {
        return may_run(path).then(|| path.to_owned());
    }
    let endings = env::var("PATHEXT").unwrap_or_else(|_| USUAL_PATHEXT.to_owned());
    with_endings(path, &endings).into_iter().find(|path| may_run(path))
}

/// Node.js installs a shell script named `npx` beside `npx.cmd`, and Windows cannot run that.
fn with_endings(path: &Path, endings: &str) -> Vec<PathBuf> {
    let endings = endings.split(';').filter_map(|ending| ending.trim().strip_prefix('.'));
    let added = endings.map(|ending| path.with_added_extension(ending.to_ascii_lowercase()));
    path.extension().map(|_| path.to_owned()).into_iter().chain(added).collect()
}

fn may_run(path: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
    }
    // An app's alias, such as the Store's `python`, is a link that cannot be followed.
    #[cfg(not(unix))]
    path.symlink_metadata().is_ok_and(|found| !found.is_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_tries_each_ending_and_never_the_bare_name() {
        let tried = |name: &str| with_endings(name.as_ref(), ".EXE; .CMD;");
        assert_eq!(tried("npx"), ["npx.exe", "npx.cmd"].map(PathBuf::from));
        assert_eq!(tried("python3.12"), ["python3.12", "python3.12.exe", "python3.12.cmd"].map(PathBuf::from));
    }
}
