//! Starts servers so that each can be ended with all that it started, and sees that they are.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::Deadline;
use crate::base::Error;

/// How long a server gets to act on each request to end: enough for `docker run` to pass it on.
const GRACE: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(2);
const INTERRUPTED: i32 = 130;

type Group = Arc<Mutex<Box<dyn ChildWrapper>>>;

static RUNNING: Mutex<Vec<Group>> = Mutex::new(Vec::new());

/// While it lives, a signal ends every server before it ends this process.
pub struct Supervisor {
    #[cfg(target_os = "linux")]
    orphans: super::orphans::Orphans,
}

impl Supervisor {
    pub fn start() -> Result<Arc<Self>, Error> {
        let supervisor = Arc::new(Self {
            #[cfg(target_os = "linux")]
            orphans: super::orphans::Orphans::adopt(),
        });
        let on_signal = Arc::clone(&supervisor);
        let interrupt = move || {
            // The lock is never released, so nothing more starts and no report blames a server for ending.
            let _running = on_signal.end_all();
            std::process::exit(INTERRUPTED);
        };
        on_signal_to_end(interrupt).map_err(|error| Error::new(format!("cannot watch for Ctrl-C: {error}")))?;
        Ok(supervisor)
    }

    pub fn finish(&self) {
        drop(self.end_all());
    }

    fn end_all(&self) -> MutexGuard<'static, Vec<Group>> {
        let running = lock(&RUNNING);
        end(&running);
        #[cfg(target_os = "linux")]
        self.orphans.end();
        running
    }
}

/// Servers have sessions of their own, so no signal from the terminal reaches them.
#[cfg(unix)]
fn on_signal_to_end(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    Ok(())
}

#[cfg(windows)]
fn on_signal_to_end(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

/// A server's process and its descendants, which end when this is dropped.
pub struct Process(Group);

impl Process {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        // A session of its own also keeps a server from reading the terminal.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut running = lock(&RUNNING);
        let group = Arc::new(Mutex::new(command.spawn()?));
        running.push(Arc::clone(&group));
        Ok(Self(group))
    }

    pub fn child(&self) -> MutexGuard<'_, Box<dyn ChildWrapper>> {
        lock(&self.0)
    }

    pub fn status(&self) -> Option<ExitStatus> {
        status(&self.0)
    }

    /// Waits a moment for it to exit by itself.
    pub fn linger(&self) -> Option<ExitStatus> {
        wait_briefly(|| self.status().is_some());
        self.status()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(std::slice::from_ref(&self.0));
        lock(&RUNNING).retain(|group| !Arc::ptr_eq(group, &self.0));
    }
}

/// Signalling fails when a group is empty already, which is the aim.
fn end(groups: &[Group]) {
    let have_exited = || groups.iter().all(|group| status(group).is_some());
    #[cfg(unix)]
    {
        groups.iter().for_each(|group| drop(lock(group).signal(nix::sys::signal::SIGTERM as i32)));
        wait_briefly(have_exited);
    }
    groups.iter().for_each(|group| drop(lock(group).start_kill()));
    wait_briefly(have_exited);
}

/// Asks the leader alone: waiting on the group loses its status while another member lives.
fn status(group: &Group) -> Option<ExitStatus> {
    lock(group).inner_mut().try_wait().ok().flatten()
}

pub fn wait_briefly(mut is_done: impl FnMut() -> bool) {
    let deadline = Deadline::after(GRACE);
    while !is_done() && deadline.remaining().is_ok() {
        std::thread::sleep(POLL);
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
