//! JSON-RPC messages, each behind a `Content-Length` header.

use std::io::{self, BufRead, Read, Write};

use serde_json::{Value, json};

const LENGTH_HEADER: &str = "content-length:";

/// The errors that JSON-RPC defines.
#[derive(Clone, Copy)]
pub enum RpcError {
    NotJson = -32700,
    InvalidRequest = -32600,
    UnknownMethod = -32601,
    InvalidParams = -32602,
    Bug = -32603,
}

/// The next message's body, or `None` once the input has ended. Whatever stands between messages is passed over.
pub fn receive(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a length that was too short, the rest of that body stands in front of the header.
        if let Some((_, number)) = line.rsplit_once(LENGTH_HEADER) {
            length = number.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}

/// An editor's text need not be valid Unicode. To refuse it would leave the server with an older text than the editor's.
pub fn parse(body: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(body);
    serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text))).ok()
}

fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\uD800".len();
    let unit = |text: &str| u16::from_str_radix(text.get(..ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(start) = rest.find('\\') {
        mended.push_str(&rest[..start]);
        rest = &rest[start..];
        let units = [rest, rest.get(ESCAPE..).unwrap_or_default()].into_iter().map_while(unit);
        let (kept, length) = match char::decode_utf16(units).next() {
            Some(Ok(character)) => (None, ESCAPE * character.len_utf16()),
            Some(Err(_)) => (Some(r"\uFFFD"), ESCAPE),
            None => (None, rest.ceil_char_boundary(r"\n".len())),
        };
        mended.push_str(kept.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

pub fn notify(method: &str, params: Value) {
    send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
}

/// Nothing waits for the answer.
pub fn request(method: &str, params: Value) {
    send(&json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }));
}

pub fn reply(id: &Value, outcome: Result<Value, RpcError>) {
    send(&match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(refusal) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": refusal as i32, "message": refusal.describe() } })
        }
    });
}

fn send(message: &Value) {
    // Standard output is flushed at each line end, so this one makes the whole message one write.
    let body = format!("{message}\n");
    let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
    // An editor that has gone closes the input too, and that ends the server.
    let _ = io::stdout().write_all(framed.as_bytes());
}

impl RpcError {
    fn describe(self) -> &'static str {
        match self {
            Self::NotJson => "the message is not JSON",
            Self::InvalidRequest => "the message is not a request that can be answered now",
            Self::UnknownMethod => "mcpolicy does not have this method",
            Self::InvalidParams => "the parameters do not fit the method",
            Self::Bug => "mcpolicy has a bug; its log says where",
        }
    }
}
