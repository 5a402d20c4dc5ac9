//! HTTP with SSE, from revision 2024-11-05: one stream for all answers, which first names an address to post to.

use serde_json::Value;
use url::Url;

use super::http::{EventStream, Http};
use super::{Deadline, Fault, Header, Wire, expect_message};
use crate::model::observed::Address;

pub struct LegacySse {
    http: Http,
    endpoint: Url,
    events: EventStream,
}

impl LegacySse {
    pub fn open(address: &Address, deadline: Deadline) -> Result<Self, Fault> {
        let http = Http::new(address, deadline)?;
        let mut events = http.listen(&[])?;
        loop {
            let event = events.read()?.ok_or(Fault::Closed)?;
            if event.name == "endpoint" {
                return Ok(Self { endpoint: http.resolve(&http.url, event.data.trim())?, http, events });
            }
        }
    }
}

impl Wire for LegacySse {
    fn send(&mut self, message: &Value, _: &[Header]) -> Result<(), Fault> {
        self.http.post(&self.endpoint, message, &[]).map(drop)
    }

    fn receive(&mut self) -> Result<Value, Fault> {
        loop {
            let event = self.events.read()?.ok_or(Fault::Closed)?;
            if event.is_message() {
                return expect_message(event.data.as_bytes());
            }
        }
    }
}
