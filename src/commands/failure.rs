//! An `Error`, with the mistakes in a file that caused it.

use crate::base::Error;
use crate::lint::{Finding, Rule};
use crate::model::Severity;
use crate::policy::{InvalidPolicy, Mistake};

/// Heads a mistake in the policy's text, which is drawn like a finding but which no rule reports.
const MISTAKE: &Rule = &Rule::new("policy", "");

pub struct Failure {
    pub message: String,
    /// The causes that have a place in a file.
    pub details: Vec<Finding>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), details: Vec::new() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error.message)
    }
}

impl From<InvalidPolicy> for Failure {
    fn from(invalid: InvalidPolicy) -> Self {
        let finding =
            |Mistake { at, message, help }| Finding { help, ..Finding::new(MISTAKE, Severity::Error, at, message) };
        Self { message: invalid.message, details: invalid.mistakes.into_iter().map(finding).collect() }
    }
}
