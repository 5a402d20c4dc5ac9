mod bridge;

use crate::analysis::Obstacle;
use crate::lint::{Rule, Safety, ServerContext, Sink};
use crate::model::launch::Family;
use crate::model::{Endpoint, Reach, Severity, catalog};
use crate::syntax::edit;

pub const RULE: Rule =
    rule!("cloud-unsupported-transport").on_server(check).explains(&[Obstacle::UnsupportedTransport]);

const OR_DECLARE: &str =
    " If you use no cloud agents, set `[targets] surfaces = [\"editor\", \"cli\"]` in mcpolicy.toml.";

fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, surfaces) = (cx.server, cx.client.surfaces_where(|runtime| !runtime.speaks_sse));
    if surfaces.is_empty() {
        return;
    }
    let name = &server.name;
    // No cloud agent would use a user's own server, or one on a loopback address.
    let severity = || {
        let is_local = server.destination().is_some_and(|(_, endpoint)| endpoint.reach == Reach::Loopback);
        let is_moot = (is_local || cx.project.is_users()) && !cx.project.targets.surfaces.intersects(surfaces);
        if is_moot { Severity::Note } else { Severity::Warning }
    };
    let (finding, help) = if let Some(bridge) = server.launch().and_then(|launch| launch.step(Family::McpRemote)) {
        // The address, and what stays of the one that is written. A query may hold a restriction such as `readonly`.
        let direct = server.destination().and_then(|(url, endpoint)| match catalog::successor(&endpoint) {
            Some(successor) => Some((successor, super::retired_server::query_of(&url))),
            None => (!endpoint.looks_like_sse() && is_usable(&endpoint)).then_some((String::new(), url)),
        });
        let message = format!("cloud agents do not support `mcp-remote`, which `{name}` runs");
        let finding = out.report(severity(), &bridge.program, message);
        let edits =
            direct.as_ref().and_then(|(new, kept)| bridge::replace(cx, bridge, &format!("{new}{}", kept.raw())));
        finding
            .fix(Safety::Unsafe, edits.into_iter().flatten())
            .titled("Connect to the URL without `mcp-remote`")
            .leaves_to_do("sign in again if the server asks, since the bridge kept its own tokens");
        let direct = match direct {
            Some((new, kept)) => format!("`\"url\": \"{new}{kept}\"`"),
            None => "a `url` for the server's streamable HTTP endpoint".to_owned(),
        };
        let has_headers = bridge.args.iter().any(|arg| *arg == *"--header");
        let headers = if has_headers { " Move each `--header` to `headers`, with its value from `env`." } else { "" };
        (finding, format!("Cursor needs no bridge: replace `command` and `args` with {direct}.{headers}"))
    } else if let Some(remote) = server.remote() {
        let declared = remote.declared.as_ref().filter(|declared| declared.raw().eq_ignore_ascii_case("sse"));
        let endpoint = remote.endpoint.as_ref().filter(|endpoint| endpoint.looks_like_sse());
        let Some(at) = declared.or(endpoint.map(|_| &remote.url)) else { return };
        // A retired address fails everywhere, and another rule names its successor.
        if remote.endpoint.as_ref().and_then(catalog::retirement).is_some() {
            return;
        }
        let message = format!("cloud agents do not support SSE, which `{name}` uses");
        let finding = out.report(severity(), at, message).about("sse");
        let retype = declared.and_then(|declared| edit::replace(declared, "http"));
        let with_type = if declared.is_some() { ", with `\"type\": \"http\"`" } else { "" };
        let help = match endpoint {
            Some(_) => {
                format!("Use the server's streamable HTTP endpoint, usually `/mcp` in place of `/sse`{with_type}.")
            }
            None => {
                finding.fix(Safety::Unsafe, retype).leaves_to_do("check that the server speaks streamable HTTP");
                "If the server speaks streamable HTTP at this address, write `\"type\": \"http\"`.".to_owned()
            }
        };
        (finding, help)
    } else {
        return;
    };
    finding.breaks(surfaces).help(help + if cx.project.targets.surfaces.is_empty() { OR_DECLARE } else { "" });
}

fn is_usable(endpoint: &Endpoint) -> bool {
    endpoint.scheme == "https" || endpoint.reach == Reach::Loopback
}
