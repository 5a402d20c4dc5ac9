//! What a script can ask for, and the answers that follow from it.

use std::collections::HashMap;
use std::io::Write;
use std::{env, fs};

use serde::Deserialize;
use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    tools: Vec<Value>,
    /// Lists each tool this many times, with a number after its name.
    copies: Option<usize>,
    /// Tools that are listed only when the variable is set.
    tools_with: HashMap<String, Vec<Value>>,
    /// With 0, the pages never end.
    page_size: Option<usize>,
    /// Gives the last page an empty cursor, which leads back to the first.
    ends_with_empty_cursor: bool,
    capabilities: Option<Value>,
    /// The only revision that it speaks. By default, it accepts the one that `initialize` asks for.
    protocol: Option<String>,
    /// The result of a call. By default, its folder, arguments and environment.
    result: Option<Value>,
    /// The error to answer a method with.
    errors: HashMap<String, Value>,
    /// The answer to a method, without `jsonrpc` and `id`, valid or not.
    answers: HashMap<String, serde_json::Map<String, Value>>,
    instructions: Option<String>,
    /// A method that it never answers.
    ignores: Option<String>,
    /// A file that gets a line for each message or HTTP request.
    log: Option<String>,

    pub delay_ms: u64,
    pub stdout: Option<String>,
    pub stderr: Option<String>,
    /// Variables without which it exits.
    pub needs: Vec<String>,
    pub exit: Option<i32>,
    pub floods: bool,
    /// Pings the client before it lists its tools.
    pub pings: bool,
    /// Starts two children, writes all three ids here, and outstays the end of its input.
    pub pid_file: Option<String>,

    pub wants_header: Option<String>,
    /// A fixed answer for a path: status, headers and body.
    pub routes: HashMap<String, (u16, HashMap<String, String>, String)>,
    /// Answers with events, and not with one document.
    pub streams: bool,
    /// Hangs up before each answer, and gives it when the stream is resumed.
    pub hangs_up: bool,
    /// Where the legacy transport says to post.
    pub endpoint: Option<String>,
}

/// `text` with each `{NAME}` replaced by that variable, and `{args}` by the arguments.
pub fn fill(text: &str) -> String {
    let args = ("args".to_owned(), env::args().skip(2).collect::<Vec<_>>().join(" "));
    env::vars().chain([args]).fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), &value))
}

impl Script {
    pub fn is_modern(&self) -> bool {
        self.protocol.as_deref() >= Some(MODERN)
    }

    pub fn log(&self, entry: &Value) {
        if let Some(file) = &self.log {
            let mut file = fs::File::options().create(true).append(true).open(file).unwrap();
            file.write_all(format!("{entry}\n").as_bytes()).unwrap();
        }
    }

    pub fn answer(&self, message: &Value) -> Option<Value> {
        self.log(message);
        let (id, method) = (message.get("id")?, message["method"].as_str()?);
        if let Some(members) = self.answers.get(method) {
            let envelope = [("jsonrpc".to_owned(), json!("2.0")), ("id".to_owned(), id.clone())];
            return Some(envelope.into_iter().chain(members.clone()).collect());
        }
        match self.outcome(method, &message["params"]) {
            _ if self.ignores.as_deref() == Some(method) => None,
            Ok(result) => Some(json!({ "jsonrpc": "2.0", "id": id, "result": result })),
            Err(error) => Some(json!({ "jsonrpc": "2.0", "id": id, "error": error })),
        }
    }

    fn outcome(&self, method: &str, params: &Value) -> Result<Value, Value> {
        let capabilities = self.capabilities.clone().unwrap_or(json!({ "tools": {} }));
        let meta = |key: &str| &params["_meta"][format!("io.modelcontextprotocol/{key}")];
        let is_introduced = *meta("protocolVersion") == json!(self.protocol) && meta("clientCapabilities").is_object();
        match method {
            _ if self.errors.contains_key(method) => Err(self.errors[method].clone()),
            _ if self.is_modern() && !is_introduced => {
                Err(json!({ "code": -32022, "message": "Wrong version", "data": { "supported": [self.protocol] } }))
            }
            "server/discover" if self.is_modern() => {
                Ok(json!({ "supportedVersions": [self.protocol], "capabilities": capabilities }))
            }
            "initialize" => {
                let version = self.protocol.as_deref().or(params["protocolVersion"].as_str());
                let info = json!({ "name": "mock", "version": "1" });
                let mut greeting =
                    json!({ "protocolVersion": version, "capabilities": capabilities, "serverInfo": info });
                self.instructions.iter().for_each(|text| greeting["instructions"] = fill(text).into());
                Ok(greeting)
            }
            "tools/list" => Ok(self.page(params["cursor"].as_str().map_or(0, |at| at.parse().unwrap_or(0)))),
            "prompts/list" => Ok(json!({ "prompts": [{ "name": "a" }] })),
            "resources/list" => {
                Ok(json!({ "resources": [{ "name": "a", "uri": "a:a" }, { "name": "b", "uri": "a:b" }] }))
            }
            "tools/call" => Ok(self.result.clone().unwrap_or_else(surroundings)),
            _ => Err(json!({ "code": -32601, "message": "Method not found" })),
        }
    }

    fn page(&self, start: usize) -> Value {
        let unlocked = self.tools_with.iter().filter(|(name, _)| env::var_os(name).is_some());
        let tools = self.tools.iter().chain(unlocked.flat_map(|(_, tools)| tools));
        let mut tools: Vec<Value> = tools.map(|tool| serde_json::from_str(&fill(&tool.to_string())).unwrap()).collect();
        if let Some(copies) = self.copies {
            tools = tools.iter().cycle().take(tools.len() * copies).cloned().collect();
            for (number, tool) in tools.iter_mut().enumerate() {
                tool["name"] = format!("{}_{number}", tool["name"].as_str().unwrap()).into();
            }
        }
        let end = self.page_size.map_or(tools.len(), |size| tools.len().min(start + size));
        let mut page = json!({ "tools": tools[start..end] });
        if end < tools.len() {
            page["nextCursor"] = end.to_string().into();
        } else if self.ends_with_empty_cursor {
            page["nextCursor"] = "".into();
        }
        page
    }
}

fn surroundings() -> Value {
    let facts = json!({
        "folder": env::current_dir().unwrap(),
        "args": env::args().skip(2).collect::<Vec<_>>(),
        "env": env::vars().map(|(name, value)| (name, value.into())).collect::<serde_json::Map<_, _>>(),
    });
    json!({ "content": [{ "type": "text", "text": format!("{facts:#}") }] })
}
