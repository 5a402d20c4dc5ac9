//! The language server. It shows what `check` finds, with an editor's unsaved text in place of the files.

mod actions;
mod caret;
mod checker;
mod completion;
mod diagnostics;
mod document;
mod hover;
mod lines;
mod protocol;
mod query;
mod server;
mod session;
mod vocabulary;
mod watch;
mod wire;

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;
use std::{io, panic, thread};

use super::options::PolicyPaths;
use super::{Exit, Failure, output};
use crate::system::System;
use checker::Checker;
use server::LanguageServer;
use session::Session;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds the user's files, in place of the home folder
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Also apply this policy, which the repository's cannot loosen
    #[arg(long, value_name = "FILE")]
    org_policy: Option<PathBuf>,
    /// Some editors pass this to every server.
    #[arg(long, hide = true)]
    stdio: bool,
}

enum Event {
    Message(Vec<u8>),
    /// A search has ended, and found these projects.
    Found(Vec<PathBuf>),
    InputClosed,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let policy_files = PolicyPaths { org_policy: args.org_policy.clone(), ..PolicyPaths::default() }.files()?;
    let session = Session::new(System::real(args.home.as_deref())?, policy_files);
    // A panic's own words may quote a file, and so a secret.
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        output::print_aside(&format!("mcpolicy has a bug at {place}\n"));
    }));

    let (sender, events) = mpsc::channel();
    let mut server = LanguageServer::new(Checker::new(session, sender.clone()));
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        let messages = std::iter::from_fn(|| wire::receive(&mut input)).map(Event::Message);
        messages.chain([Event::InputClosed]).try_for_each(|event| sender.send(event))
    });
    loop {
        let first = match server.checker.next_full_check() {
            Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        // Taking all that waits means that a burst of edits is checked once.
        for event in first.into_iter().chain(events.try_iter()) {
            if let Some(exit) = server.handle(event) {
                return Ok(exit);
            }
        }
        server.checker.catch_up();
    }
}

/// `None` if `work` panics. The work here changes little that outlasts it, so the server can go on.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(panic::AssertUnwindSafe(work)).ok()
}
