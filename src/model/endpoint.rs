//! A server's URL, as far as it can be known before its variables are filled in.

use url::{Host, Url};

use crate::values::template;
use crate::values::wildcard::UNKNOWN;

/// Survives URL parsing in a host, a path or a query, and then becomes [`UNKNOWN`] again.
const MARK: &str = "x0unknown0x";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Loopback,
    Private,
    Public,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub scheme: String,
    pub host: String,
    /// `None` for the scheme's default.
    pub port: Option<u16>,
    pub path: String,
    pub query: Option<String>,
    pub has_credentials: bool,
    /// A variable stands before the path, where its value could name any host at all.
    pub has_open_authority: bool,
    pub reach: Reach,
}

impl Endpoint {
    /// `None` also when a variable stands for the scheme.
    pub fn of_template(url: &str) -> Option<Self> {
        let is_reference = |variable: &template::Variable| url[variable.range.clone()].ends_with('}');
        Self::parse(&template::expand(url, |variable| is_reference(variable).then_some(MARK))).ok()
    }

    /// `subject` may hold [`UNKNOWN`].
    pub fn parse(subject: &str) -> Result<Self, url::ParseError> {
        let marked = subject.replace(UNKNOWN, MARK);
        let authority = marked.split_once("://").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
        let has_open_authority = authority.is_some_and(|authority| authority.contains(MARK));
        let url = match Url::parse(&marked) {
            Err(url::ParseError::InvalidPort) if has_open_authority => {
                Url::parse(&marked.replacen(&format!(":{MARK}"), ":1", 1))?
            }
            parsed => parsed?,
        };
        let restore = |part: &str| {
            if part.contains(MARK) { part.replace(MARK, UNKNOWN.encode_utf8(&mut [0; 4])) } else { part.to_owned() }
        };
        let host = url.host().ok_or(url::ParseError::EmptyHost)?;
        Ok(Self {
            scheme: restore(url.scheme()),
            host: restore(url.host_str().unwrap_or_default()),
            port: url.port(),
            path: restore(url.path()),
            query: url.query().map(restore),
            has_credentials: !url.username().is_empty() || url.password().is_some(),
            has_open_authority,
            reach: reach(&host),
        })
    }

    /// Streamable HTTP's conventional address.
    pub fn looks_streamable(&self) -> bool {
        self.path.trim_end_matches('/').ends_with("/mcp")
    }

    /// The legacy transport's conventional address.
    pub fn looks_like_sse(&self) -> bool {
        self.path.trim_end_matches('/').ends_with("/sse")
    }
}

fn reach(host: &Host<&str>) -> Reach {
    const PRIVATE_SUFFIXES: &[&str] = &[".local", ".internal", ".lan", ".home.arpa", ".localdomain"];
    match *host {
        Host::Ipv4(address) if address.is_loopback() || address.is_unspecified() => Reach::Loopback,
        Host::Ipv4(address) if address.is_private() || address.is_link_local() => Reach::Private,
        Host::Ipv4(address) if address.octets()[0] == 100 && address.octets()[1] & 0xc0 == 64 => Reach::Private,
        Host::Ipv6(address) if address.is_loopback() || address.is_unspecified() => Reach::Loopback,
        Host::Ipv6(address) if address.is_unique_local() || address.is_unicast_link_local() => Reach::Private,
        Host::Domain(name) if name.contains(MARK) => Reach::Unknown,
        Host::Domain("localhost" | "host.docker.internal") => Reach::Loopback,
        Host::Domain(name) if name.ends_with(".localhost") => Reach::Loopback,
        Host::Domain(name) if !name.contains('.') || PRIVATE_SUFFIXES.iter().any(|end| name.ends_with(end)) => {
            Reach::Private
        }
        _ => Reach::Public,
    }
}
