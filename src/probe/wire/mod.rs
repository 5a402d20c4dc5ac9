//! Carries JSON-RPC messages to a server and back, over each of the three transports.

mod events;
mod http;
mod legacy_sse;
#[cfg(target_os = "linux")]
mod orphans;
pub mod process;
mod stdio;
mod streamable;
mod tls;

use std::io::{self, Read};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::model::observed::{Fault, Header, MOST_OUTPUT};
pub use http::header;
pub use legacy_sse::LegacySse;
pub use stdio::Stdio;
pub use streamable::Streamable;

pub trait Wire {
    /// Only streamable HTTP has a use for `headers`.
    fn send(&mut self, message: &Value, headers: &[Header]) -> Result<(), Fault>;

    /// The next message, or batch of them.
    fn receive(&mut self) -> Result<Value, Fault>;
}

#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(duration: Duration) -> Self {
        Self(Instant::now() + duration)
    }

    pub fn remaining(self) -> Result<Duration, Fault> {
        self.0.checked_duration_since(Instant::now()).ok_or(Fault::TimedOut)
    }
}

/// The JSON-RPC message or batch in `bytes`, if that is what they hold.
fn parse(bytes: &[u8]) -> Option<Value> {
    let is_message = |value: &Value| {
        value["jsonrpc"] == "2.0" && ["method", "result", "error"].iter().any(|key| value.get(key).is_some())
    };
    let is_batch = |value: &Value| value.as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_message));
    serde_json::from_slice(bytes).ok().filter(|value| is_message(value) || is_batch(value))
}

/// As [`parse`], where nothing but a message may stand.
fn expect_message(bytes: &[u8]) -> Result<Value, Fault> {
    parse(bytes).ok_or_else(|| {
        Fault::Malformed(format!("sent something that is not JSON-RPC: {}", String::from_utf8_lossy(bytes)))
    })
}

/// A reader that fails past [`MOST_OUTPUT`], where `take` would pass for a clean end.
pub struct Capped<R> {
    reader: R,
    total: u64,
}

impl<R> Capped<R> {
    fn new(reader: R) -> Self {
        Self { reader, total: 0 }
    }
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.total += length as u64;
        if self.total > MOST_OUTPUT { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(length) }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.downcast::<ureq::Error>() {
            Ok(inner) => inner.into(),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Self::TooMuchOutput,
            Err(error) => Self::Network(crate::base::error::reason(&error)),
        }
    }
}

impl From<ureq::Error> for Fault {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::TimedOut,
            ureq::Error::Io(error) => error.into(),
            error => Self::Network(error.to_string()),
        }
    }
}
