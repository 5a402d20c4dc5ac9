//! A server as a child process: one message to a line, and a record of whatever else it writes.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::Value;

use super::process::{Process, lock, wait_briefly};
use super::{Capped, Deadline, Fault, Header, Wire, parse};
use crate::model::observed::{Output, Program};

const STDERR_KEPT: usize = 16 << 10;
const LINES_AHEAD: usize = 64;
const POLL: Duration = Duration::from_millis(50);

/// Each pipe has a thread, so that a server that stops reading or never stops writing cannot outlast the deadline.
pub struct Stdio {
    process: Process,
    deadline: Deadline,
    input: Sender<String>,
    lines: Receiver<io::Result<Vec<u8>>>,
    noise: Option<(usize, String)>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
}

impl Stdio {
    pub fn start(program: &Program, deadline: Deadline) -> Result<Self, Fault> {
        if !program.folder.is_dir() {
            return Err(Fault::CannotStart("its `cwd` is not a folder".to_owned()));
        }
        let mut command = Command::new(executable(program));
        command.args(&program.args).current_dir(&program.folder).env_clear().envs(&program.env);
        command.stdin(process::Stdio::piped()).stdout(process::Stdio::piped()).stderr(process::Stdio::piped());
        let process = Process::spawn(command).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Fault::NoSuchCommand,
            _ => Fault::CannotStart(crate::base::error::reason(&error)),
        })?;
        let mut child = process.child();
        let pipes = child.stdin().take().zip(child.stdout().take()).zip(child.stderr().take());
        drop(child);
        let ((mut stdin, stdout), errors) = pipes.expect("all three streams are piped");

        let (input, unwritten) = mpsc::channel::<String>();
        thread::spawn(move || unwritten.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (read, lines) = mpsc::sync_channel(LINES_AHEAD);
        thread::spawn(move || BufReader::new(Capped::new(stdout)).split(b'\n').try_for_each(|line| read.send(line)));
        let stderr = Arc::default();
        let tail = Arc::clone(&stderr);
        let stderr_reader = thread::spawn(move || keep_tail(errors, &tail));
        Ok(Self { process, deadline, input, lines, noise: None, stderr, stderr_reader })
    }

    /// Closes the server's input, which asks it to exit, and then insists.
    pub fn stop(self) -> Output {
        let Self { process, input, noise, stderr, stderr_reader, .. } = self;
        drop(input);
        process.linger();
        drop(process);
        wait_briefly(|| stderr_reader.is_finished());
        let mut tail = lock(&stderr);
        let is_cut = tail.len() == STDERR_KEPT;
        let text = String::from_utf8_lossy(tail.make_contiguous());
        // A line that was cut may begin in the middle of a secret, which nothing would then recognise.
        let whole_lines = if is_cut { text.split_once('\n').map_or("", |(_, rest)| rest) } else { &text };
        Output { noise, stderr: whole_lines.to_owned() }
    }
}

impl Wire for Stdio {
    fn send(&mut self, message: &Value, _: &[Header]) -> Result<(), Fault> {
        // If the server has gone, waiting for its answer will say how it ended.
        let _ = self.input.send(format!("{message}\n"));
        Ok(())
    }

    fn receive(&mut self) -> Result<Value, Fault> {
        loop {
            match self.lines.recv_timeout(self.deadline.remaining()?.min(POLL)) {
                Ok(line) => {
                    let line = line?;
                    if let Some(message) = parse(&line) {
                        return Ok(message);
                    } else if !line.trim_ascii().is_empty() {
                        self.noise.get_or_insert_with(|| (0, String::from_utf8_lossy(&line).into_owned())).0 += 1;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.process.linger().map_or(Fault::Closed, Fault::Exited));
                }
                // A child can hold the pipe open. After a launcher's success, that child may be the server.
                Err(RecvTimeoutError::Timeout) => {
                    if let Some(status) = self.process.status().filter(|status| !status.success()) {
                        return Err(Fault::Exited(status));
                    }
                }
            }
        }
    }
}

fn keep_tail(mut stream: impl Read, tail: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 8 << 10];
    while let Ok(length @ 1..) = stream.read(&mut buffer) {
        let mut tail = lock(tail);
        tail.extend(&buffer[..length]);
        let excess = tail.len().saturating_sub(STDERR_KEPT);
        tail.drain(..excess);
    }
}

#[cfg(unix)]
fn executable(program: &Program) -> PathBuf {
    if program.command.contains('/') { program.folder.join(&program.command) } else { (&program.command).into() }
}

/// Cursor finds shims such as `npx.cmd`, which the system's own search does not.
#[cfg(windows)]
fn executable(program: &Program) -> PathBuf {
    program.find(&program.command).unwrap_or_else(|| (&program.command).into())
}
