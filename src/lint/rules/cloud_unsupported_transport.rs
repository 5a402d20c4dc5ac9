use crate::analysis::Obstacle;
use crate::lint::{Rule, Safety, ServerContext, Sink};
use crate::model::launch::Family;
use crate::model::{Endpoint, Reach};
use crate::syntax::edit;

pub const RULE: Rule =
    rule!("cloud-unsupported-transport").on_server(check).explains(&[Obstacle::UnsupportedTransport]);

/// Hosted SSE endpoints and their streamable HTTP successors. The rule's page has the sources.
const SUCCESSORS: [(&str, &str); 4] = [
    ("mcp.atlassian.com", "https://mcp.atlassian.com/v1/mcp"),
    ("mcp.linear.app", "https://mcp.linear.app/mcp"),
    ("mcp.sentry.dev", "https://mcp.sentry.dev/mcp"),
    ("mcp.apify.com", "https://mcp.apify.com"),
];
const OR_DECLARE: &str =
    " If you use no cloud agents, set `[targets] surfaces = [\"editor\", \"cli\"]` in mcpolicy.toml.";

fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, surfaces) = (cx.server, cx.client.surfaces_where(|runtime| !runtime.speaks_sse));
    if surfaces.is_empty() {
        return;
    }
    let name = &server.name;
    let (finding, help) = if let Some(bridge) = server.launch().and_then(|launch| launch.step(Family::McpRemote)) {
        let direct = match server.destination() {
            Some((_, endpoint)) if let Some(successor) = successor(&endpoint) => format!("`\"url\": \"{successor}\"`"),
            Some((url, endpoint)) if !endpoint.looks_like_sse() && is_usable(&endpoint) => {
                format!("`\"url\": \"{url}\"`")
            }
            _ => "a `url` for the server's streamable HTTP endpoint".to_owned(),
        };
        let finding =
            out.warning(&bridge.program, format!("cloud agents do not support `mcp-remote`, which `{name}` runs"));
        (
            finding,
            format!(
                "Cursor needs no bridge: replace `command` and `args` with {direct}, and any `--header` with `headers`. Move the values from `env` there too."
            ),
        )
    } else if let Some(remote) = server.remote() {
        let declared = remote.declared.as_ref().filter(|declared| declared.raw().eq_ignore_ascii_case("sse"));
        let endpoint = remote.endpoint.as_ref().filter(|endpoint| endpoint.looks_like_sse());
        let Some(at) = declared.or(endpoint.map(|_| &remote.url)) else { return };
        let finding = out.warning(at, format!("cloud agents do not support SSE, which `{name}` uses")).about("sse");
        let retype = declared.and_then(|declared| edit::replace(declared, "http"));
        let with_type = if declared.is_some() { ", with `\"type\": \"http\"`" } else { "" };
        let help = match endpoint.map(successor) {
            Some(Some(successor)) => {
                let is_plain = endpoint.is_some_and(|endpoint| endpoint.query.is_none()) && !remote.url.holds_secret();
                finding.fix(
                    Safety::Unsafe,
                    edit::replace(&remote.url, successor).into_iter().chain(retype).filter(|_| is_plain),
                );
                format!("The vendor has retired this address. Use `{successor}`{with_type}.")
            }
            Some(None) => {
                format!("Use the server's streamable HTTP endpoint, usually `/mcp` in place of `/sse`{with_type}.")
            }
            None => {
                finding.fix(Safety::Unsafe, retype);
                "If the server speaks streamable HTTP at this address, write `\"type\": \"http\"`.".to_owned()
            }
        };
        (finding, help)
    } else {
        return;
    };
    finding.breaks(surfaces).help(help + if cx.project.targets.surfaces.is_empty() { OR_DECLARE } else { "" });
}

fn successor(endpoint: &Endpoint) -> Option<&'static str> {
    SUCCESSORS
        .iter()
        .find(|(host, _)| endpoint.host == *host && endpoint.looks_like_sse())
        .map(|(_, successor)| *successor)
}

fn is_usable(endpoint: &Endpoint) -> bool {
    endpoint.scheme == "https" || endpoint.reach == Reach::Loopback
}
