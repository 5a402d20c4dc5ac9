//! Streamable HTTP at `/mcp`, and the legacy transport at `/sse` and `/old`. It insists on the headers that are due.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;
use std::thread;

use serde_json::{Value, json};

use crate::script::{MODERN, Script};

const SESSION: &str = "one";
const EVENTS: (&str, &str) = ("content-type", "text/event-stream");

struct Server<'s> {
    script: &'s Script,
    legacy_stream: Mutex<Option<TcpStream>>,
    withheld: Mutex<Value>,
}

struct Request {
    method: String,
    path: String,
    headers: HashMap<String, String>,
    message: Value,
}

pub fn serve(script: &Script) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    println!("{}", listener.local_addr().unwrap());
    let server = &Server { script, legacy_stream: Mutex::default(), withheld: Mutex::default() };
    thread::scope(|scope| {
        for stream in listener.incoming().flatten() {
            scope.spawn(move || server.handle(&Request::read(&stream)?, stream));
        }
    });
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let mut words = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').map(str::to_owned);
        let pairs = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = pairs.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body)?;
        let message = serde_json::from_slice(&body).unwrap_or_default();
        Ok(Self { method: words.next().unwrap(), path: words.next().unwrap(), headers, message })
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

impl Server<'_> {
    fn handle(&self, request: &Request, stream: TcpStream) -> io::Result<()> {
        let script = self.script;
        script.log(&json!({ "http": request.method, "path": request.path, "headers": request.headers }));
        if let Some((status, headers, body)) = script.routes.get(&request.path) {
            let headers: Vec<_> = headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
            return respond(&stream, *status, &headers, &body.replace("{key}", request.header("x-key")));
        }
        match (request.method.as_str(), request.path.as_str()) {
            _ if script.wants_header.as_ref().is_some_and(|name| request.header(name).is_empty()) => {
                respond(&stream, 401, &[], "")
            }
            ("POST", "/mcp") => self.streamable(request, &stream),
            ("GET", "/mcp") if request.header("last-event-id") == "1" => {
                respond(&stream, 200, &[EVENTS], &format!("data: {}\n\n", self.withheld.lock().unwrap()))
            }
            ("GET", "/sse" | "/old") => {
                let endpoint = script.endpoint.as_deref().unwrap_or("/messages");
                let mut kept = self.legacy_stream.lock().unwrap();
                respond(kept.insert(stream), 200, &[EVENTS], &format!("event: endpoint\r\ndata: {endpoint}\r\n\r\n"))
            }
            ("POST", "/messages") => {
                if let Some(answer) = script.answer(&request.message) {
                    write!(self.legacy_stream.lock().unwrap().as_ref().unwrap(), "event: message\ndata: {answer}\n\n")?;
                }
                respond(&stream, 202, &[], "")
            }
            _ => respond(&stream, 404, &[], ""),
        }
    }

    fn streamable(&self, request: &Request, mut stream: &TcpStream) -> io::Result<()> {
        let (script, message, version) = (self.script, &request.message, request.header("mcp-protocol-version"));
        let has_headers = match script.is_modern() {
            _ if message["method"] == "initialize" => true,
            true => version == MODERN && message["method"] == request.header("mcp-method"),
            false => !version.is_empty() && request.header("mcp-session-id") == SESSION,
        };
        if !has_headers || request.header("accept") != "application/json, text/event-stream" {
            return respond(stream, 400, &[], "a header is missing");
        }
        let session = ("mcp-session-id", SESSION);
        let document = [("content-type", "application/json; charset=utf-8"), session];
        match script.answer(message) {
            None if message.get("id").is_none() => respond(stream, 202, &[], ""),
            None => respond(stream, 200, &[EVENTS], ": thinking\n\n").and_then(|()| stream.read(&mut [0]).map(drop)),
            Some(answer) if script.is_modern() && answer.get("error").is_some() => {
                respond(stream, 400, &document, &answer.to_string())
            }
            Some(answer) if script.hangs_up => {
                *self.withheld.lock().unwrap() = answer;
                respond(stream, 200, &[EVENTS, session], "id: 1\nretry: 1\ndata:\n\n")
            }
            Some(answer) if script.streams => {
                let aside = json!({ "jsonrpc": "2.0", "method": "notifications/message", "params": {} });
                respond(stream, 200, &[EVENTS, session], &format!("data: {aside}\n\ndata: {answer}\n\n"))
            }
            Some(answer) => respond(stream, 200, &document, &answer.to_string()),
        }
    }
}

/// The body ends when the connection does.
fn respond(mut stream: &TcpStream, status: u16, headers: &[(&str, &str)], body: &str) -> io::Result<()> {
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    stream.write_all(format!("HTTP/1.1 {status} Mock\r\nconnection: close\r\n{headers}\r\n{body}").as_bytes())
}
