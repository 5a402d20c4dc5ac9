//! Why a command could not do its job: exit status 2.

use crate::finding::Finding;

pub struct Error {
    pub message: String,
    /// Mistakes in a policy, each with its span.
    pub details: Vec<Finding>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), details: Vec::new() }
    }
}

impl std::fmt::Debug for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entry(&self.message).entries(self.details.iter().map(|detail| &detail.message)).finish()
    }
}

/// An I/O error's words, without the system's number.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
