//! What one conversation with one server came to.

use std::time::Duration;

use super::{Answer, Fault, Tool};

/// How far a server came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// It was started or contacted, and did not finish the handshake.
    #[default]
    Start,
    Handshake,
    Tools,
}

#[derive(Clone, Default)]
pub struct Visit {
    pub transport: &'static str,
    /// Until the tools were listed, or it was clear that they would not be.
    pub elapsed: Duration,
    pub version: Option<&'static str>,
    pub declares_tools: bool,
    pub instructions: Option<Instructions>,
    pub tools: Option<Vec<Tool>>,
    pub prompts: Option<usize>,
    pub resources: Option<usize>,
    /// Why there is no list of tools.
    pub fault: Option<Fault>,
    pub answer: Option<Answer>,
    pub output: Output,
}

/// What a server tells the model about itself.
#[derive(Clone)]
pub struct Instructions {
    /// Without the values that the server was given.
    pub text: String,
    pub hash: String,
}

impl Visit {
    pub fn stage(&self) -> Stage {
        match (&self.tools, self.version) {
            (Some(_), _) => Stage::Tools,
            (None, Some(_)) => Stage::Handshake,
            (None, None) => Stage::Start,
        }
    }

    /// The size of the tool list in bytes.
    pub fn size(&self) -> Option<usize> {
        Some(self.tools.as_ref()?.iter().map(|tool| tool.size).sum())
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Handshake => "handshake",
            Self::Tools => "tools",
        }
    }
}

/// What a server wrote besides its messages.
#[derive(Clone, Default)]
pub struct Output {
    /// How many lines of standard output were not JSON-RPC, and the first of them.
    pub noise: Option<(usize, String)>,
    /// The last whole lines of standard error.
    pub stderr: String,
}

impl Output {
    /// Whether standard error has this variable's name as a word. A short name would turn up by chance.
    pub fn mentions(&self, name: &str) -> bool {
        name.len() > 3 && self.stderr.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == name)
    }
}
