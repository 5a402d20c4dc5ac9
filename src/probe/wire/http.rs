//! HTTP for one server. Every request goes through here, and none leaves the configured origin.

use std::io::{BufReader, Read};

use serde_json::Value;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request};
use ureq::{Agent, Body, BodyReader};
use url::Url;

use super::events::Events;
use super::{Capped, Deadline, Header, tls};
use crate::model::observed::fault::RpcError;
use crate::model::observed::{Address, Fault};
use crate::model::{Endpoint, Reach};

const MOST_REDIRECTS: usize = 5;
pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

pub struct Http {
    pub url: Url,
    pub deadline: Deadline,
    agent: Agent,
    configured: HeaderMap,
}

/// An answer that reports success.
pub struct Response(ureq::http::Response<Body>);

pub type EventStream = Events<BufReader<Capped<BodyReader<'static>>>>;

impl Http {
    pub fn new(address: &Address, deadline: Deadline) -> Result<Self, Fault> {
        let url = Url::parse(&address.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Fault::CannotStart("its `url` is not an HTTP address".to_owned()))?;
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // A server may close an idle connection just as the next request is sent.
            .max_idle_connections(0)
            .user_agent(concat!("mcpolicy/", env!("CARGO_PKG_VERSION")));
        if url.scheme() == "https" {
            config = config.tls_config(tls::config(address.ca_bundle.as_deref())?);
        }
        if Endpoint::parse(url.as_str()).is_ok_and(|endpoint| endpoint.reach == Reach::Loopback) {
            config = config.proxy(None);
        }
        Ok(Self { url, deadline, agent: config.build().into(), configured: header_map(&address.headers)? })
    }

    pub fn post(&self, url: &Url, message: &Value, headers: &[Header]) -> Result<Response, Fault> {
        let usual = [header("accept", &format!("{JSON}, {EVENT_STREAM}")), header("content-type", JSON)];
        self.exchange(Method::POST, url, &[&usual, headers].concat(), Some(message))
    }

    pub fn listen(&self, headers: &[Header]) -> Result<EventStream, Fault> {
        let headers = [&[header("accept", EVENT_STREAM)], headers].concat();
        match self.exchange(Method::GET, &self.url, &headers, None)? {
            response if response.is(EVENT_STREAM) => Ok(response.events()),
            response => Err(response.wrong_type()),
        }
    }

    pub fn delete(&self, headers: &[Header]) -> Result<Response, Fault> {
        self.exchange(Method::DELETE, &self.url, headers, None)
    }

    /// Where a reference that the server gave leads, if that is the configured origin.
    pub fn resolve(&self, base: &Url, reference: &str) -> Result<Url, Fault> {
        match base.join(reference) {
            Ok(url) if url.origin() == self.url.origin() => Ok(url),
            Ok(url) => Err(Fault::OtherOrigin(url.origin().ascii_serialization())),
            Err(_) => Err(Fault::Malformed("pointed to an invalid address".to_owned())),
        }
    }

    fn exchange(&self, method: Method, url: &Url, own: &[Header], body: Option<&Value>) -> Result<Response, Fault> {
        let mut headers = self.configured.clone();
        headers.extend(header_map(own)?);
        let mut url = url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let response = self.request(&method, &url, &headers, body)?;
            // The other redirects turn a POST into a GET, which would lose the message.
            let keeps_method = matches!(response.status(), 307 | 308) || method == Method::GET;
            match (response.status(), response.header("location")) {
                (200..=299, _) => return Ok(response),
                (code @ 300..=399, Some(location)) => {
                    url = self.resolve(&url, location)?;
                    if !keeps_method {
                        return Err(Fault::Status { code, body: format!("moved to {}", url.path()) });
                    }
                }
                (code @ (401 | 403), _) => {
                    let offers_oauth = self.offers_oauth(&response);
                    return Err(Fault::Refused {
                        code,
                        offers_oauth,
                        body: String::from_utf8_lossy(&response.explanation()).into_owned(),
                    });
                }
                _ => return Err(response.into_fault()),
            }
        }
        Err(Fault::Malformed("redirects in a circle".to_owned()))
    }

    fn request(
        &self,
        method: &Method,
        url: &Url,
        headers: &HeaderMap,
        body: Option<&Value>,
    ) -> Result<Response, Fault> {
        let request = Request::builder().method(method).uri(url.as_str()).body(()).map_err(ureq::Error::Http)?;
        let mut request =
            self.agent.configure_request(request).timeout_global(Some(self.deadline.remaining()?)).build();
        request.headers_mut().clone_from(headers);
        Ok(Response(match body {
            Some(body) => self.agent.run(request.map(|()| body.to_string()))?,
            None => self.agent.run(request)?,
        }))
    }

    /// By the challenge, or else by the well-known documents, which are public and get none of the entry's headers.
    fn offers_oauth(&self, refusal: &Response) -> bool {
        const RESOURCE: &str = "/.well-known/oauth-protected-resource";
        let mut challenges = refusal.0.headers().get_all("www-authenticate").iter();
        let documents = [
            (format!("{RESOURCE}{}", self.url.path().trim_end_matches('/')), "authorization_servers"),
            (RESOURCE.to_owned(), "authorization_servers"),
            // Before revision 2025-06-18, a server was its own authorization server.
            ("/.well-known/oauth-authorization-server".to_owned(), "token_endpoint"),
        ];
        let fetch = |path: &str| {
            let url = Url::parse(&self.url.origin().ascii_serialization()).ok()?.join(path).ok()?;
            let bytes = self.request(&Method::GET, &url, &HeaderMap::new(), None).and_then(Response::bytes).ok()?;
            serde_json::from_slice::<Value>(&bytes).ok()
        };
        challenges.any(|challenge| challenge.to_str().is_ok_and(|text| text.contains("resource_metadata")))
            || documents.iter().any(|(path, key)| fetch(path).is_some_and(|document| document.get(key).is_some()))
    }
}

impl Response {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.0.headers().get(name)?.to_str().ok()
    }

    pub fn is(&self, media_type: &str) -> bool {
        self.0.body().mime_type().is_some_and(|found| found.trim().eq_ignore_ascii_case(media_type))
    }

    pub fn wrong_type(&self) -> Fault {
        let found = self.0.body().mime_type().unwrap_or("no content type");
        Fault::Malformed(format!("answered HTTP {} with {found}, which is no MCP message", self.status()))
    }

    pub fn events(self) -> EventStream {
        Events::new(BufReader::new(self.reader()))
    }

    pub fn bytes(self) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        self.reader().read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn reader(self) -> Capped<BodyReader<'static>> {
        Capped::new(self.0.into_body().into_reader())
    }

    /// The body of an error, unless it is a page for a browser.
    fn explanation(self) -> Vec<u8> {
        if self.is("text/html") { Vec::new() } else { self.bytes().unwrap_or_default() }
    }

    /// From revision 2026-07-28 on, an error in the protocol comes with an error status too.
    fn into_fault(self) -> Fault {
        const MODERN_ERRORS: [i64; 5] = [-32020, -32021, -32022, -32601, -32602];
        let (code, body) = (self.status(), self.explanation());
        match super::parse(&body).and_then(|message| message.get("error").map(RpcError::of)) {
            Some(error) if MODERN_ERRORS.contains(&error.code) => Fault::Rpc(error),
            Some(error) => Fault::Status { code, body: error.message },
            None => Fault::Status { code, body: String::from_utf8_lossy(&body).into_owned() },
        }
    }
}

pub fn header(name: &str, value: &str) -> Header {
    (name.to_owned(), value.to_owned())
}

fn header_map(headers: &[Header]) -> Result<HeaderMap, Fault> {
    let parse = |(name, value): &Header| {
        let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok());
        parsed.ok_or_else(|| Fault::CannotStart(format!("the header `{name}` has a character that HTTP forbids")))
    };
    headers.iter().map(parse).collect()
}
