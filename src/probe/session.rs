//! The client's side of the protocol: either lifecycle, and requests on top of it.

use serde_json::{Value, json};

use super::param_headers;
use super::shape::{self, Shape};
use super::wire::{Wire, header};
use crate::model::observed::fault::{RpcError, strings};
use crate::model::observed::{Fault, Header, LEGACY, MODERN, MOST_OUTPUT, MOST_PAGES};

pub struct Session<'w> {
    wire: &'w mut dyn Wire,
    last_id: u64,
    /// Empty until one is agreed.
    pub version: &'static str,
    capabilities: Value,
    pub instructions: Option<String>,
}

impl<'w> Session<'w> {
    /// Opens with `initialize`, as Cursor does, so a server that speaks old and new revisions answers as it would there.
    pub fn open(wire: &'w mut dyn Wire) -> Result<Self, Fault> {
        let mut session = Self { wire, last_id: 0, version: "", capabilities: Value::Null, instructions: None };
        let refusal = match session.initialize(LEGACY[0]) {
            Ok(()) => return Ok(session),
            Err(fault @ (Fault::Rpc(_) | Fault::Status { code: 400, .. })) if session.version.is_empty() => fault,
            Err(fault) => return Err(fault),
        };
        let offered = if let Fault::Rpc(error) = &refusal { error.supported.clone() } else { Vec::new() };
        match LEGACY[1..].iter().find(|version| offered.iter().any(|offer| offer == *version)) {
            Some(older) => session.initialize(older)?,
            None => session.discover().map_err(|fault| match fault {
                Fault::Rpc(error) if !error.supported.is_empty() => Fault::Versions(error.supported),
                Fault::Versions(_) | Fault::Refused { .. } => fault,
                // The server knows nothing of the newer revision, so its first answer is the one that says why.
                _ if offered.is_empty() => refusal,
                _ => Fault::Versions(offered),
            })?,
        }
        Ok(session)
    }

    fn initialize(&mut self, wanted: &str) -> Result<(), Fault> {
        let params = json!({ "protocolVersion": wanted, "capabilities": {}, "clientInfo": client_info() });
        let mut result = self.request("initialize", params, Vec::new())?;
        let chosen = result["protocolVersion"].as_str().ok_or_else(|| lacks("initialize", "protocolVersion"))?;
        let known = LEGACY.into_iter().find(|version| *version == chosen);
        self.version = known.ok_or_else(|| Fault::Versions(vec![chosen.to_owned()]))?;
        require(shape::HANDSHAKE, &result, "initialize")?;
        self.take_in(&mut result);
        self.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }), Vec::new())
    }

    fn discover(&mut self) -> Result<(), Fault> {
        self.version = MODERN;
        let mut result = self.request("server/discover", json!({}), Vec::new())?;
        self.take_in(&mut result);
        match strings(&result["supportedVersions"]) {
            offered if offered.is_empty() => Err(lacks("server/discover", "supportedVersions")),
            offered if offered.iter().any(|version| version == MODERN) => Ok(()),
            offered => Err(Fault::Versions(offered)),
        }
    }

    fn take_in(&mut self, greeting: &mut Value) {
        self.capabilities = greeting["capabilities"].take();
        self.instructions = greeting["instructions"].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    }

    /// Whether the server declares `tools`, `prompts` or `resources`.
    pub fn offers(&self, kind: &str) -> bool {
        !self.capabilities[kind].is_null()
    }

    /// Every page of the server's `tools`, `prompts` or `resources`. A client may not ask for what is not declared.
    pub fn list(&mut self, kind: &str) -> Result<Vec<Value>, Fault> {
        let (method, mut items, mut size) = (format!("{kind}/list"), Vec::new(), 0);
        if !self.offers(kind) {
            return Ok(items);
        }
        let mut params = json!({});
        for _ in 0..MOST_PAGES {
            // An empty cursor is a valid one, but some servers mean "no more" by it, and then refuse it or start over.
            let may_be_past_end = params["cursor"] == "";
            let mut page = match self.request(&method, params, Vec::new()) {
                Err(Fault::Rpc(_)) if may_be_past_end => return Ok(items),
                page => page?,
            };
            if self.version != MODERN {
                require(shape::PAGE, &page, &method)?;
            }
            size += page.to_string().len() as u64;
            if size > MOST_OUTPUT {
                return Err(Fault::TooMuchOutput);
            }
            let listed = page[kind].as_array_mut().ok_or_else(|| lacks(&method, kind))?;
            if may_be_past_end && listed.first() == items.first() {
                return Ok(items);
            }
            items.append(listed);
            match page["nextCursor"].as_str() {
                Some(cursor) => params = json!({ "cursor": cursor }),
                None => return Ok(items),
            }
        }
        Err(Fault::Endless)
    }

    pub fn call(&mut self, name: &str, arguments: &Value, input_schema: &Value) -> Result<Value, Fault> {
        let headers =
            if self.version == MODERN { param_headers::headers(name, arguments, input_schema) } else { Vec::new() };
        self.request("tools/call", json!({ "name": name, "arguments": arguments }), headers)
    }

    /// The result, which is an object.
    fn request(&mut self, method: &str, mut params: Value, mut headers: Vec<Header>) -> Result<Value, Fault> {
        if self.version == MODERN {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientInfo": client_info(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            headers.push(header("mcp-method", method));
        }
        self.last_id += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }), headers)?;
        loop {
            let batch = match self.wire.receive()? {
                Value::Array(batch) => batch,
                message => vec![message],
            };
            for mut message in batch {
                // The official client also accepts the id as a string. An error has none if the request was unreadable.
                let id = message["id"].as_u64().or_else(|| message["id"].as_str()?.parse().ok());
                let is_answer = id == Some(self.last_id);
                if message.get("method").is_some() {
                    self.reply(&message)?;
                } else if !message["error"].is_null() && (is_answer || message["id"].is_null()) {
                    return Err(Fault::Rpc(RpcError::of(&message["error"])));
                } else if is_answer {
                    require_nothing_else(&message, method)?;
                    return Some(message["result"].take())
                        .filter(Value::is_object)
                        .ok_or_else(|| lacks(method, "result"));
                }
            }
        }
    }

    /// A legacy server may ask something of the client, and wait for the answer before it gives its own.
    fn reply(&mut self, message: &Value) -> Result<(), Fault> {
        let Some(id) = message.get("id").filter(|_| self.version != MODERN) else { return Ok(()) };
        let reply = match message["method"].as_str() {
            Some("ping") => json!({ "jsonrpc": "2.0", "id": id, "result": {} }),
            _ => json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "Method not found" } }),
        };
        self.send(&reply, Vec::new())
    }

    fn send(&mut self, message: &Value, mut headers: Vec<Header>) -> Result<(), Fault> {
        if !self.version.is_empty() {
            headers.push(header("mcp-protocol-version", self.version));
        }
        self.wire.send(message, &headers)
    }
}

fn client_info() -> Value {
    json!({ "name": "mcpolicy", "version": env!("CARGO_PKG_VERSION") })
}

fn require(shape: Shape, result: &Value, method: &str) -> Result<(), Fault> {
    let Some(flaw) = shape.flaw(result, "") else { return Ok(()) };
    Err(Fault::Rejected { method: method.to_owned(), reason: format!("`{}` must be {}", flaw.path, flaw.expected) })
}

/// The official client drops an answer with any further key, even `"error": null`, and goes on waiting.
fn require_nothing_else(answer: &Value, method: &str) -> Result<(), Fault> {
    let mut keys = answer.as_object().into_iter().flat_map(|members| members.keys());
    let Some(key) = keys.find(|key| !matches!(key.as_str(), "jsonrpc" | "id" | "result")) else { return Ok(()) };
    Err(Fault::Rejected { method: method.to_owned(), reason: format!("`{key}` must not stand beside `result`") })
}

fn lacks(method: &str, key: &str) -> Fault {
    Fault::Malformed(format!("answered `{method}` without a valid `{key}`"))
}
