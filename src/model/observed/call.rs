//! The one tool call that the user asked for, and how it ended.

use serde::Serialize;
use serde_json::Value;

use super::fault::says_unauthorized;
use super::{Fault, Redactor};

const LONGEST_TEXT: usize = 20_000;

pub struct Call {
    pub tool: String,
    pub arguments: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Result,
    /// The server wants more from the user before it goes on.
    InputRequired,
    /// A result with `isError`.
    ToolError,
    RpcError,
    Unauthorized,
    Timeout,
    /// The connection broke.
    Failed,
}

#[derive(Clone)]
pub struct Answer {
    pub outcome: Outcome,
    /// The result's content, fit to be shown.
    pub text: String,
    /// Why there is no result.
    pub fault: Option<Fault>,
}

impl Answer {
    pub fn new(answer: Result<Value, Fault>, redactor: &Redactor) -> Self {
        let text = answer.as_ref().map(content).unwrap_or_default();
        let outcome = match &answer {
            Ok(result) if result["resultType"] == "input_required" => Outcome::InputRequired,
            Ok(result) if result["isError"] != true => Outcome::Result,
            Ok(_) if says_unauthorized(&text) => Outcome::Unauthorized,
            Ok(_) => Outcome::ToolError,
            Err(fault) if fault.is_unauthorized() => Outcome::Unauthorized,
            Err(Fault::Rpc(_)) => Outcome::RpcError,
            Err(Fault::TimedOut) => Outcome::Timeout,
            Err(_) => Outcome::Failed,
        };
        Self { outcome, text: redactor.clipped(&text, LONGEST_TEXT), fault: answer.err() }
    }
}

impl Outcome {
    /// Completes "the call …".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Result => "returned a result",
            Self::InputRequired => "asked for more input, which the probe does not give",
            Self::ToolError => "returned a result with `isError`",
            Self::RpcError => "got a JSON-RPC error",
            Self::Unauthorized => "was refused as unauthorized",
            Self::Timeout => "timed out",
            Self::Failed => "failed",
        }
    }
}

/// The text blocks, with a word for each block of another kind; failing those, the structured content.
fn content(result: &Value) -> String {
    let blocks = result["content"].as_array().into_iter().flatten().map(|block| match block["text"].as_str() {
        Some(text) => text.to_owned(),
        None => format!("[{}]", block["type"].as_str().unwrap_or("unknown content")),
    });
    match (blocks.collect::<Vec<_>>().join("\n"), result.get("structuredContent")) {
        (text, Some(structured)) if text.is_empty() => format!("{structured:#}"),
        (text, _) => text,
    }
}
