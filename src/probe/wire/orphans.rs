//! Catches the processes that leave their server's group, as a browser or a daemon does. Only Linux allows it.

use std::fs;

use nix::sys::signal::{SIGKILL, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

use super::process::wait_briefly;

pub struct Orphans {
    /// Children that came with the process, from a shell that ran it with `exec`. No server started those.
    inherited: Vec<Pid>,
}

impl Orphans {
    /// From now on, a descendant whose parent ends becomes a child of this process.
    pub fn adopt() -> Self {
        // Where a sandbox forbids it, the process groups still apply.
        let _ = nix::sys::prctl::set_child_subreaper(true);
        Self { inherited: children().collect() }
    }

    /// Each round ends one generation, which hands its own children on to the next round.
    pub fn end(&self) {
        wait_briefly(|| {
            let orphans: Vec<_> = children().filter(|child| !self.inherited.contains(child)).collect();
            for &orphan in &orphans {
                let _ = kill(orphan, SIGKILL).and_then(|()| waitpid(orphan, Some(WaitPidFlag::WNOHANG)));
            }
            orphans.is_empty()
        });
    }
}

fn children() -> impl Iterator<Item = Pid> {
    fs::read_dir("/proc").into_iter().flatten().filter_map(|entry| {
        let id: i32 = entry.ok()?.file_name().to_str()?.parse().ok()?;
        // "id (name) state parent …", where the name may hold anything.
        let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
        let parent: u32 = String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
        (parent == std::process::id()).then(|| Pid::from_raw(id))
    })
}
