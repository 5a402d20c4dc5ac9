//! Streamable HTTP: each message is a POST, answered with one JSON document or a stream of events.

use std::time::Duration;

use serde_json::Value;

use super::http::{EVENT_STREAM, EventStream, Http, JSON, header};
use super::{Deadline, Fault, Header, Wire, expect_message};
use crate::model::observed::Address;

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const USUAL_RETRY: Duration = Duration::from_secs(1);
const FAREWELL: Duration = Duration::from_secs(1);

pub struct Streamable {
    http: Http,
    session: Option<Header>,
    version: Option<Header>,
    /// What is left of the answer to the latest request.
    answer: Option<Answer>,
}

enum Answer {
    Whole(Value),
    Stream(Box<EventStream>),
}

impl Streamable {
    pub fn new(address: &Address, deadline: Deadline) -> Result<Self, Fault> {
        Ok(Self { http: Http::new(address, deadline)?, session: None, version: None, answer: None })
    }

    fn session_headers(&self) -> Vec<Header> {
        self.session.iter().chain(&self.version).cloned().collect()
    }

    /// A server may hang up after an event that has an id, and expect to be asked for the rest.
    fn resume(&self, ended: &EventStream) -> Result<EventStream, Fault> {
        let id = ended.last_id.as_ref().ok_or(Fault::Closed)?;
        std::thread::sleep(ended.retry.unwrap_or(USUAL_RETRY).min(self.http.deadline.remaining()?));
        let mut resumed = self.http.listen(&[self.session_headers(), vec![header("last-event-id", id)]].concat())?;
        (resumed.last_id, resumed.retry) = (Some(id.clone()), ended.retry);
        Ok(resumed)
    }
}

impl Wire for Streamable {
    fn send(&mut self, message: &Value, headers: &[Header]) -> Result<(), Fault> {
        self.version = headers.iter().find(|(name, _)| name == VERSION).cloned();
        let response = self.http.post(&self.http.url, message, &[self.session.as_slice(), headers].concat())?;
        if message["method"] == "initialize" {
            self.session = response.header(SESSION).map(|id| header(SESSION, id));
        }
        if message.get("method").is_some() && message.get("id").is_some() {
            self.answer = Some(match response {
                response if response.is(EVENT_STREAM) => Answer::Stream(Box::new(response.events())),
                response if response.is(JSON) => Answer::Whole(expect_message(&response.bytes()?)?),
                response => return Err(response.wrong_type()),
            });
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<Value, Fault> {
        let mut events = match self.answer.take().ok_or(Fault::Closed)? {
            Answer::Whole(message) => return Ok(message),
            Answer::Stream(events) => events,
        };
        loop {
            match events.read()? {
                Some(event) if event.is_message() => {
                    self.answer = Some(Answer::Stream(events));
                    return expect_message(event.data.as_bytes());
                }
                Some(_) => {}
                None => *events = self.resume(&events)?,
            }
        }
    }
}

impl Drop for Streamable {
    fn drop(&mut self) {
        if self.session.is_some() {
            self.http.deadline = Deadline::after(FAREWELL);
            // A server may decline to end a session, and that is no fault.
            let _ = self.http.delete(&self.session_headers());
        }
    }
}
