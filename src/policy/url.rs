//! URL entries, matched part by part as Cursor's dashboard does.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Subject;
use crate::model::Endpoint;
use crate::values::wildcard::{UNKNOWN, Wildcard};

pub struct UrlPattern {
    /// Cursor's older matcher first tries the entry as one plain wildcard.
    pub whole: Wildcard,
    /// `None` when the current matcher can match nothing with this entry.
    parts: Option<Parts>,
    /// A deny is read generously: without its scheme, port and query.
    loose: Parts,
}

struct Parts {
    scheme: Wildcard,
    host: Host,
    port: Port,
    /// With the query, and without a final slash. `None` is any.
    path: Option<Wildcard>,
}

enum Host {
    Name(Wildcard),
    /// `*.a.example` with no scheme, which takes in `a.example` itself.
    Domain(String),
    Network(IpNet),
}

#[derive(PartialEq)]
enum Port {
    Default,
    Any,
    Pattern(Wildcard),
}

impl UrlPattern {
    pub fn new(entry: &str) -> Self {
        let parts = match entry.split_once("://") {
            Some((scheme, rest)) => Some(Parts::of_url(scheme, rest)).filter(|_| !authority(rest).contains('@')),
            None => Parts::of_host(entry),
        };
        let rest = entry.split_once("://").map_or(entry, |(_, rest)| rest);
        let mut loose = Parts::of_host(entry).unwrap_or_else(|| {
            let rest = rest.split(['?', '#']).next().unwrap_or(rest);
            let (authority, path) = rest.split_at(authority(rest).len());
            let path = Some(plain_path(path)).filter(|path| !path.is_empty()).map(|path| Wildcard::new(&path));
            Parts { path, ..Parts::of_url("*", authority.rsplit('@').next().unwrap_or(authority)) }
        });
        loose.host = loose.host.as_resolved();
        Self { whole: Wildcard::new(entry), parts, loose }
    }

    pub fn can_match(&self) -> bool {
        self.parts.is_some()
    }

    /// For a deny, which is read generously: whether what stands for the host could be one.
    pub fn can_reach(&self) -> bool {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]".contains(c));
        match &self.loose.host {
            // What is left of a scheme that lost its colon or a slash.
            Host::Name(name) if matches!(name.literal(), Some("" | "http" | "https")) => false,
            Host::Name(name) => name.parts().all(is_name),
            Host::Domain(domain) => is_name(domain),
            Host::Network(_) => true,
        }
    }

    /// Pieces of text that are in every URL which this matches.
    pub(super) fn literals(&self) -> Vec<&str> {
        let Some(Parts { host, path, .. }) = &self.parts else { return self.whole.parts().collect() };
        let in_path = path
            .iter()
            .flat_map(Wildcard::parts)
            .flat_map(|part| part.split('?'))
            .map(|part| part.trim_end_matches('/'));
        match host {
            Host::Name(name) => name.parts().chain(in_path).collect(),
            Host::Domain(domain) => vec![domain],
            Host::Network(_) => Vec::new(),
        }
    }

    /// For a deny: pieces of text that are in the host of every URL which this may reach.
    pub(super) fn literals_of_host(&self) -> Vec<&str> {
        match &self.loose.host {
            Host::Name(name) => name.parts().collect(),
            Host::Domain(domain) => vec![domain],
            Host::Network(_) => Vec::new(),
        }
    }

    /// Whether it matches whatever the variables are.
    pub fn must_match(&self, subject: &Subject) -> bool {
        self.whole.matches_everything()
            || subject.endpoint.as_ref().is_some_and(|endpoint| !endpoint.has_open_authority && self.matches(endpoint))
    }

    fn matches(&self, endpoint: &Endpoint) -> bool {
        self.parts.as_ref().is_some_and(|parts| {
            parts.host.matches(&endpoint.host)
                && !endpoint.has_credentials
                && parts.scheme.matches(&endpoint.scheme)
                && parts.matches_port(endpoint)
                && parts.matches_path(endpoint)
        })
    }

    /// For a deny: whether the URL may lead to this host and path.
    pub fn may_reach(&self, subject: &Subject) -> bool {
        let Some(endpoint) = &subject.endpoint else {
            return subject.has_unknown() || self.whole.matches(&subject.text);
        };
        let mapped = mapped_ipv4(&endpoint.host);
        let host = mapped.as_deref().unwrap_or(endpoint.host.trim_end_matches('.'));
        let host_may_match = match &self.loose.host {
            host_pattern if !host.contains(UNKNOWN) => host_pattern.matches(host),
            Host::Name(name) => name.overlaps(&Wildcard::of_subject(host)),
            Host::Domain(domain) => Wildcard::new(&format!("*{domain}")).overlaps(&Wildcard::of_subject(host)),
            Host::Network(_) => !host.contains(|c: char| c.is_ascii_alphabetic()),
        };
        let path = plain_path(&endpoint.path);
        let path_may_match = |pattern: &Wildcard| {
            host.ends_with(UNKNOWN)
                || [path.clone(), format!("{path}/")].iter().any(|path| pattern.overlaps(&Wildcard::of_subject(path)))
        };
        (host_may_match && self.loose.path.as_ref().is_none_or(path_may_match)) || self.whole.matches(&subject.text)
    }

    /// The first part of the URL that this entry does not match.
    pub fn mismatch(&self, endpoint: &Endpoint) -> Option<&'static str> {
        let parts = self.parts.as_ref()?;
        let without_query = Endpoint { query: None, ..endpoint.clone() };
        let checks = [
            (parts.host.matches(&endpoint.host), "host"),
            (parts.scheme.matches(&endpoint.scheme), "scheme"),
            (parts.matches_port(endpoint), "port"),
            (!endpoint.has_credentials, "credentials"),
            (parts.matches_path(endpoint) || parts.matches_path(&without_query), "path"),
            (parts.matches_path(endpoint), "query"),
        ];
        checks.into_iter().find(|(matches, _)| !matches).map(|(_, part)| part)
    }

    /// Whether this matches all that `other` does. It may say no when unsure.
    pub fn covers(&self, other: &Self) -> bool {
        let (Some(wide), Some(narrow)) = (&self.parts, &other.parts) else { return false };
        let covers_host = match (&wide.host, &narrow.host) {
            (Host::Network(wide), Host::Network(narrow)) => wide.contains(narrow),
            (Host::Name(wide), Host::Name(narrow)) => wide.covers(narrow),
            (Host::Domain(domain), Host::Name(narrow)) if narrow.literal().is_none() => {
                Wildcard::new(&format!("*.{domain}")).covers(narrow)
            }
            (Host::Domain(_), Host::Domain(name)) => wide.host.matches(name),
            (_, Host::Name(narrow)) => narrow.literal().is_some_and(|name| wide.host.matches(name)),
            _ => false,
        };
        let covers_path = |wide: &Wildcard| narrow.path.as_ref().is_some_and(|narrow| wide.covers(narrow));
        covers_host
            && wide.scheme.covers(&narrow.scheme)
            && (wide.port == Port::Any || wide.port == narrow.port)
            && wide.path.as_ref().is_none_or(covers_path)
    }

    /// Whether the entry's host part matches `host`.
    pub fn admits_host(&self, host: &str) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.host.matches(host))
    }
}

impl Parts {
    fn of_host(entry: &str) -> Option<Self> {
        let name = entry.to_lowercase();
        let is_plain = |name: &str| !name.is_empty() && !name.contains(['*', '/', ':', ' ', '?']);
        let host = match (name.parse::<IpNet>(), name.parse::<IpAddr>(), name.strip_prefix("*.")) {
            (Ok(network), ..) => Host::Network(network),
            (_, Ok(address), _) => Host::Network(address.into()),
            (.., Some(domain)) if is_plain(domain) => Host::Domain(domain.to_owned()),
            _ if is_plain(&name) || name == "*" => Host::Name(Wildcard::new(&name)),
            _ => return None,
        };
        Some(Self { scheme: Wildcard::new("*"), host, port: Port::Any, path: None })
    }

    fn of_url(scheme: &str, rest: &str) -> Self {
        let scheme = scheme.to_lowercase();
        let (authority, path) = rest.split_at(authority(rest).len());
        let is_open_ended = path.is_empty() && authority.ends_with('*');
        let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.contains(']')) {
            Some((host, "*")) => (host, Port::Any),
            Some((host, port)) if matches!((&*scheme, port), ("https", "443") | ("http", "80")) => {
                (host, Port::Default)
            }
            Some((host, port)) => (host, Port::Pattern(Wildcard::new(port))),
            None if is_open_ended => (
                authority
                    .strip_suffix('*')
                    .filter(|host| !host.is_empty() && !host.ends_with('.'))
                    .unwrap_or(authority),
                Port::Any,
            ),
            None => (authority, Port::Default),
        };
        let path = path.split('#').next().unwrap_or(path).trim_end_matches('/');
        Self {
            scheme: Wildcard::new(&scheme),
            host: Host::Name(Wildcard::new(&host.to_lowercase())),
            port,
            path: (!is_open_ended && path != "/*").then(|| Wildcard::new(path)),
        }
    }

    fn matches_port(&self, endpoint: &Endpoint) -> bool {
        match &self.port {
            Port::Any => true,
            Port::Default => endpoint.port.is_none(),
            Port::Pattern(pattern) => endpoint.port.is_some_and(|port| pattern.matches(&port.to_string())),
        }
    }

    fn matches_path(&self, endpoint: &Endpoint) -> bool {
        let Some(pattern) = &self.path else { return true };
        let path = endpoint.path.trim_end_matches('/');
        let query = endpoint.query.as_ref().map(|query| format!("?{query}")).unwrap_or_default();
        pattern.matches(&format!("{path}{query}")) || pattern.matches(&format!("{path}/{query}"))
    }
}

impl Host {
    /// As a resolver sees it: without a final dot, and with other scripts in their ASCII form.
    fn as_resolved(&self) -> Self {
        let resolved = |name: &str| {
            let labels = name.trim_end_matches('.').split('.').map(|label| match url::Host::parse(label) {
                Ok(url::Host::Domain(ascii)) if !label.is_ascii() => ascii,
                _ => label.to_owned(),
            });
            labels.collect::<Vec<_>>().join(".")
        };
        match self {
            Self::Name(name) => Self::Name(Wildcard::new(&resolved(&name.parts().collect::<Vec<_>>().join("*")))),
            Self::Domain(domain) => Self::Domain(resolved(domain)),
            Self::Network(network) => Self::Network(*network),
        }
    }

    fn matches(&self, host: &str) -> bool {
        match self {
            Self::Name(pattern) => pattern.matches(host),
            Self::Domain(domain) => {
                host.strip_suffix(domain).is_some_and(|above| above.is_empty() || above.ends_with('.'))
            }
            Self::Network(network) => {
                host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| network.contains(&ip))
            }
        }
    }
}

/// `[::ffff:a01:101]` reaches 10.1.1.1.
fn mapped_ipv4(host: &str) -> Option<String> {
    let address: std::net::Ipv6Addr = host.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?;
    address.to_ipv4_mapped().map(|address| address.to_string())
}

fn authority(after_scheme: &str) -> &str {
    after_scheme.split(['/', '?', '#']).next().unwrap_or(after_scheme)
}

/// One spelling for the paths that a server is likely to treat alike.
fn plain_path(path: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy().to_lowercase();
    decoded.split('/').filter(|part| !part.is_empty()).flat_map(|part| ["/", part]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients::CURSOR;
    use crate::policy::SubjectKind;

    fn subject(url: &str) -> Subject {
        Subject::new(SubjectKind::Url, url, &CURSOR)
    }

    #[test]
    fn allows_as_cursor_does() {
        for (entry, url, expected) in [
            ("https://*.b.test/*", "https://x.y.b.test/p", true),
            ("https://*.b.test/*", "https://b.test/p", false),
            ("https://*.b.test/*", "https://c.test/.b.test/p", false),
            ("https://*.b.test/*", "https://x.b.test:8443/p", false),
            ("https://b.test/mcp", "https://B.TEST:443/mcp/", true),
            ("https://b.test/mcp", "https://b.test/MCP", false),
            ("https://b.test/mcp", "https://b.test/mcp?x=1", false),
            ("https://b.test", "https://b.test/mcp", false),
            ("https://b.test/*", "https://b.test", true),
            ("https://b.test/*", "http://b.test/p", false),
            ("https://b.test/*", "https://u:p@b.test/p", false),
            ("https://b.test*", "https://b.test:81/p", true),
            ("https://b.test*", "https://b.test.c.test/p", false),
            ("*.b.test", "http://b.test:81/p", true),
            ("b.test/mcp", "https://b.test/mcp", false),
            ("*b.test*", "https://b.test/mcp", false),
            ("http://localhost:*/mcp", "http://localhost:3000/mcp", true),
            ("http://[::1]:*/mcp", "http://[::1]:3000/mcp", true),
            ("10.0.0.0/8", "http://10.1.1.1/p", true),
            ("https://b.test/*", "https://b.test/${env:P}", true),
            ("https://*.b.test/*", "https://${env:TENANT}.b.test/p", false),
        ] {
            assert_eq!(UrlPattern::new(entry).must_match(&subject(url)), expected, "{entry} on {url}");
        }
    }

    #[test]
    fn denies_every_spelling_of_an_address() {
        for (entry, url, expected) in [
            ("https://b.test/mcp", "http://u@B.test.:81//%6Dcp/?x=1", true),
            ("https://b.test/mcp", "https://b.test/other", false),
            ("https://b.test", "https://b.test/mcp", true),
            ("b.test/mcp/*", "https://b.test/mcp", true),
            ("https://b.test/mcp", "${env:URL}", true),
            ("https://b.test/mcp", "https://${env:HOST}/mcp", true),
            ("https://b.test/mcp", "http://localhost:${env:PORT}/mcp", false),
        ] {
            assert_eq!(UrlPattern::new(entry).may_reach(&subject(url)), expected, "{entry} on {url}");
        }
    }
}
