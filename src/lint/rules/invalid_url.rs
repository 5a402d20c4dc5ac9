use crate::analysis::Obstacle;
use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::{Endpoint, Field, Severity};
use crate::values::{path, placeholder, template};

pub const RULE: Rule =
    rule!("invalid-url").on_server(check).explains(&[Obstacle::CannotStart]).at_risk().depth(Depth::Target);

const DOCUMENTS: &[&str] = &["json", "html", "htm", "md", "txt", "yaml", "yml", "zip", "git"];
/// Sites whose pages describe servers, without `www.` or the top-level domain.
const CATALOGUES: &[&str] = &["github", "npmjs", "pypi", "hub.docker"];

fn check(cx: &ServerContext, out: &mut Sink) {
    in_values(cx, out);
    let Some(remote) = cx.server.remote() else { return };
    let url = &remote.url;
    let has_own_scheme =
        url.raw().split_once("://").is_some_and(|(scheme, _)| cx.client.schema.url_schemes.contains(&scheme));
    if has_own_scheme || placeholder::find(url.raw()).is_some() {
        return;
    }
    let endpoint_help = "Use the address of the server's MCP endpoint, which usually ends in `/mcp`.";
    let (severity, message, help) = match &remote.endpoint {
        None if template::variables(url.raw()).next().is_some()
            && (url.raw().starts_with(['$', '%', '{']) || url.raw().contains("://")) =>
        {
            return;
        }
        None if !url.raw().contains("://") => {
            (Severity::Error, "this URL has no scheme", "Start it with `https://`, or `http://` for localhost.")
        }
        None => (
            Severity::Error,
            "this is not a valid URL",
            "Check the host and the port. A local program needs `command`, not `url`.",
        ),
        Some(endpoint) => match endpoint.scheme.as_str() {
            "http" | "https" if is_catalogue(&endpoint.host) => (
                Severity::Error,
                "this is a page about a server, not a server",
                "Follow the page's instructions to get a `command` or a `url`.",
            ),
            "http" | "https" if path::has_extension(&endpoint.path, DOCUMENTS) => {
                (Severity::Warning, "this URL names a document, not an MCP endpoint", endpoint_help)
            }
            "http" | "https" if url.raw().trim().contains(' ') => {
                (Severity::Warning, "this URL has a space in it", "Remove the space, or write `%20`.")
            }
            "http" | "https" if endpoint.path.contains("//") && !endpoint.path.contains("://") => {
                (Severity::Warning, "this URL's path has a doubled slash", "Remove one of the slashes.")
            }
            "http" | "https" if let Some(meant) = misspelt_ending(&endpoint.path) => {
                (Severity::Warning, "the end of this URL is not that of an MCP endpoint", meant)
            }
            "http" | "https" if has_misplaced_query(endpoint) => (
                Severity::Warning,
                "this URL's query is mistyped",
                "Start it with one `?`, and join its parts with `&`.",
            ),
            // A host that is there for MCP alone often serves it at the root.
            "http" | "https"
                if endpoint.path == "/" && !endpoint.has_open_authority && !endpoint.host.contains("mcp") =>
            {
                (Severity::Note, "this URL has no path, and few servers answer at the root", endpoint_help)
            }
            "http" | "https" if endpoint.host == "0.0.0.0" => (
                Severity::Note,
                "`0.0.0.0` is an address to listen on, and Windows cannot connect to it",
                "Write `127.0.0.1`.",
            ),
            "http" | "https" => return,
            scheme if scheme.contains(crate::values::wildcard::UNKNOWN) => return,
            _ => (Severity::Error, "a server's URL must start with `https://` or `http://`", endpoint_help),
        },
    };
    out.report(severity, url, message).help(help);
}

fn is_catalogue(host: &str) -> bool {
    let site = host.strip_suffix(".com").or_else(|| host.strip_suffix(".org"));
    site.is_some_and(|site| CATALOGUES.contains(&site.trim_start_matches("www.")))
}

fn has_misplaced_query(endpoint: &Endpoint) -> bool {
    match &endpoint.query {
        Some(query) => query.split_once('?').is_some_and(|(first, rest)| !first.contains("http") && rest.contains('=')),
        None => endpoint.path.split_once('&').is_some_and(|(_, rest)| rest.contains('=')),
    }
}

/// Help for a path that ends almost as an endpoint's does.
fn misspelt_ending(path: &str) -> Option<&'static str> {
    let mut parts = path.trim_end_matches('/').rsplit('/');
    match (parts.next()?, parts.next()?) {
        ("sse", "sse") | ("mcp", "sse") => Some("The ending is there twice. Keep one."),
        ("mpc" | "see", _) => Some("Did you mean `/mcp` or `/sse`?"),
        ("health" | "healthz", "") => Some("That is a health check. The endpoint usually ends in `/mcp`."),
        ("messages", "") => Some("An SSE server takes replies there. Its address usually ends in `/sse`."),
        (last, _) if last.ends_with([',', ';', ')']) || last.ends_with("%22") || last.ends_with("%60") => {
            Some("Remove the punctuation that was copied with the address.")
        }
        _ => None,
    }
}

/// An address that the server is given, in an argument or a variable.
fn in_values(cx: &ServerContext, out: &mut Sink) {
    for (field, value) in cx.server.values().filter(|(field, _)| !matches!(field, Field::Command)) {
        let address = match value.raw().split_once('=') {
            Some((flag, address)) if flag.starts_with("--") => address,
            _ => value.raw(),
        };
        // Without a scheme, the server's own URL gets a finding of its own.
        if has_broken_scheme(address) && (!matches!(field, Field::Url) || address.contains("://")) {
            let address = value.part(address);
            out.warning(&address, format!("`{address}` has a mistyped scheme"))
                .help("Start it with `https://` or `http://`, once.");
        }
    }
}

fn has_broken_scheme(address: &str) -> bool {
    let Some(rest) = address.strip_prefix("https").or_else(|| address.strip_prefix("http")) else { return false };
    match rest.strip_prefix("://") {
        Some(host) => host.starts_with("http://") || host.starts_with("https://") || host.starts_with([' ', '/']),
        None => [":/", "//", ";//", ":\\"].iter().any(|slip| rest.starts_with(slip)),
    }
}
