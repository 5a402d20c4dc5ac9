//! Why a conversation with a server ended early.

use std::process::ExitStatus;

use serde_json::Value;

/// Its text is the server's own, and must pass through a [`super::Redactor`] before it is shown.
#[derive(Clone, Debug)]
pub enum Fault {
    NoSuchCommand,
    /// Nothing was started or contacted, for this reason.
    CannotStart(String),
    Exited(ExitStatus),
    Closed,
    TimedOut,
    TooMuchOutput,
    /// The pages of a list do not end.
    Endless,
    Network(String),
    Status {
        code: u16,
        body: String,
    },
    /// HTTP 401 or 403.
    Refused {
        code: u16,
        body: String,
        offers_oauth: bool,
    },
    /// A redirect or an `endpoint` event leads to this other origin.
    OtherOrigin(String),
    Rpc(RpcError),
    /// The server speaks only these revisions.
    Versions(Vec<String>),
    /// The official client would refuse the answer to this method.
    Rejected {
        method: String,
        reason: String,
    },
    /// Completes "the server …".
    Malformed(String),
}

#[derive(Clone, Debug)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    /// The revisions that the server offers in place of the one that was asked for.
    pub supported: Vec<String>,
}

impl RpcError {
    pub fn of(error: &Value) -> Self {
        Self {
            code: error["code"].as_i64().unwrap_or_default(),
            message: error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned),
            supported: strings(&error["data"]["supported"]),
        }
    }
}

impl Fault {
    pub fn is_unauthorized(&self) -> bool {
        match self {
            Self::Refused { .. } => true,
            Self::Rpc(error) => matches!(error.code, 401 | 403) || says_unauthorized(&error.message),
            _ => false,
        }
    }

    /// Whether the URL may still serve the other HTTP transport.
    pub fn suggests_other_transport(&self) -> bool {
        matches!(self, Self::Status { code: 400 | 404 | 405, .. })
    }
}

/// The protocol has no code for this, so a server that checks credentials itself can only say it in words.
pub fn says_unauthorized(text: &str) -> bool {
    const PHRASES: [&str; 6] = [
        "unauthorized", "unauthorised", "unauthenticated", "not authenticated", "authentication required",
        "403 forbidden",
    ];
    let text = text.to_lowercase();
    let is_part_of_name = |c: char| c.is_alphanumeric() || "-_/".contains(c);
    let mut found = PHRASES.iter().flat_map(|phrase| text.match_indices(phrase));
    found.any(|(at, phrase)| {
        !text[at + phrase.len()..].starts_with(['-', '/']) && !text[..at].ends_with(is_part_of_name)
    })
}

/// The strings in a JSON list.
pub fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}
