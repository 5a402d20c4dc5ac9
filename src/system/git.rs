//! Runs the `git` program, in ways that run nothing that a repository configures.

use std::env;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use super::{MAX_FILE_SIZE, repository_root, too_large};

/// A hook's variables describe the repository that is being committed to, and would misdirect git in any other.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

fn command(root: &Path, args: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-replace-objects", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-C"]).arg(root);
    git.args(args).envs([
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_ALLOW_PROTOCOL", ""),
        ("LC_ALL", "C"),
    ]);
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }
    // `git commit -a` and `git commit FILE` stage into an index of their own.
    if let Some(index) = env::var_os("GIT_INDEX_FILE")
        && let Ok(here) = dunce::canonicalize(".")
        && repository_root(&here) == Some(root)
    {
        git.env("GIT_INDEX_FILE", root.join(index));
    }
    git
}

fn not_started(error: io::Error) -> io::Error {
    io::Error::other(format!("the `git` program could not be run: {error}"))
}

pub fn output(root: &Path, args: &[&str]) -> io::Result<Vec<u8>> {
    let output = command(root, args).stdin(Stdio::null()).output().map_err(not_started)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let reason = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
    Err(io::Error::new(io::ErrorKind::InvalidData, format!("git says: {reason}")))
}

/// Tells an unknown revision from other failures, since it has a cure.
pub fn explain(error: io::Error, revision: &str) -> io::Error {
    let said = error.to_string().to_lowercase();
    if !["not a valid object", "not a tree object"].iter().any(|sign| said.contains(sign)) {
        return error;
    }
    let cure = match revision.strip_prefix("origin/") {
        _ if revision.contains(['~', '^']) => "git fetch --unshallow".to_owned(),
        Some(branch) => format!("git fetch --depth=1 origin {branch}:refs/remotes/origin/{branch}"),
        None if revision == "HEAD" => return io::Error::other("the repository has no commit yet"),
        None if revision.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            format!("git fetch --depth=1 origin {revision}")
        }
        None => format!("git fetch --depth=1 origin {revision}:{revision}"),
    };
    io::Error::other(format!("the repository has no commit `{revision}`; in a shallow clone, run `{cure}`"))
}

/// One `git cat-file --batch` that serves any number of reads.
pub struct Blobs {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn start(root: &Path) -> io::Result<Self> {
        let mut git = command(root, &["cat-file", "--batch"]);
        let mut process =
            git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(not_started)?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, replies })
    }

    /// After an error the reply may be half read, so the caller must not ask again.
    pub fn read(&mut self, id: &[u8]) -> io::Result<Vec<u8>> {
        self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&[id, b"\n"].concat())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header.trim_end().split(' ').nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other("git does not have its content; is this a partial clone?"))?;
        if size > MAX_FILE_SIZE {
            return Err(too_large(MAX_FILE_SIZE));
        }
        let mut content = vec![0; size as usize + 1];
        self.replies.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
