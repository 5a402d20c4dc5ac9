use crate::analysis::Obstacle;
use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::{Endpoint, Reach, Remote, Severity};
use crate::syntax::{Text, edit};

pub const RULE: Rule = rule!("transport-mismatch")
    .on_server(check)
    .for_any_client()
    .explains(&[Obstacle::WrongTransport])
    .at_risk()
    .depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(remote) = cx.server.remote().filter(|_| cx.server.defects.is_empty()) else { return };
    if cx.file.kind.spec.takes_only_commands {
        out.warning(&remote.url, format!("{} starts only commands from this file, and skips a URL", cx.client.name))
            .help(
                "Add it as a connector in the app's settings. Or run `npx -y mcp-remote` with the URL as its argument.",
            );
    }
    let Some(endpoint) = remote.endpoint.as_ref().filter(|_| cx.file.kind.spec.is_modelled) else { return };
    unopened_sse(cx, out, remote);
    sse_under_streamable_key(cx, out, remote);
    if let Some(declared) = remote.declared.as_ref().filter(|it| cx.client.schema.remote_types.contains(&it.raw())) {
        sse_at_streamable_address(cx, out, declared, endpoint);
        wrong_scheme(cx, out, remote, declared, endpoint);
    }
}

/// Some clients fall back to SSE by themselves, some must be told, and some cannot speak it.
fn unopened_sse(cx: &ServerContext, out: &mut Sink, remote: &Remote) {
    let is_stopped = |runtime| cx.decision.client_obstacle(runtime) == Some(Obstacle::WrongTransport);
    let Some(runtime) = cx.client.runtimes.iter().find(|runtime| is_stopped(*runtime)) else { return };
    let message = format!("{} will not open the SSE address of `{}`", runtime.name, cx.server.name);
    let finding = out.error(&remote.url, message).breaks(runtime.surfaces);
    let streamable = "the server's streamable HTTP endpoint, usually `/mcp` in place of `/sse`.";
    if (runtime.opens_sse)(Some("sse")) {
        let retype = remote.declared.as_ref().and_then(|declared| edit::replace(declared, "sse"));
        finding.help(format!("Write `\"type\": \"sse\"`, or use {streamable}")).fix(Safety::Unsafe, retype);
    } else {
        finding.help(format!("It speaks no SSE. Use {streamable}"));
    }
}

/// A client with two keys for a URL takes the one that is not `url` for streamable HTTP.
fn sse_under_streamable_key(cx: &ServerContext, out: &mut Sink, remote: &Remote) {
    let keys = cx.client.schema.url_keys.iter().filter(|key| **key != "url" && remote.has_sse_address());
    for key in keys.filter_map(|key| cx.server.entry.member(key)).map(|member| &member.key) {
        out.warning(key, format!("`{key}` is for streamable HTTP, and this address is for SSE"))
            .help("Write `url`, or use the server's streamable HTTP endpoint.")
            .fix(Safety::Unsafe, edit::replace(key, "url"));
    }
}

fn sse_at_streamable_address(cx: &ServerContext, out: &mut Sink, declared: &Text, endpoint: &Endpoint) {
    if *declared != *"sse" || !endpoint.looks_streamable() {
        return;
    }
    // Some web frameworks serve SSE at `/mcp` while in development.
    let severity = if endpoint.reach == Reach::Public { Severity::Warning } else { Severity::Note };
    out.report(severity, declared, format!("`{}` asks for SSE at an address for streamable HTTP", cx.server.name))
        .label("the URL ends in `/mcp`")
        .help("Write `\"type\": \"http\"`. If the server speaks only SSE, its address usually ends in `/sse`.")
        .fix(Safety::Unsafe, edit::replace(declared, "http"));
}

fn wrong_scheme(cx: &ServerContext, out: &mut Sink, remote: &Remote, declared: &Text, endpoint: &Endpoint) {
    let is_socket = matches!(&*endpoint.scheme, "ws" | "wss");
    if is_socket && *declared != *"ws" && cx.client.schema.remote_types.contains(&"ws") {
        out.error(declared, format!("`{declared}` cannot connect to a WebSocket address"))
            .see(&remote.url, "the address")
            .help("Write `\"type\": \"ws\"`, or use the server's `https://` address.")
            .fix(Safety::Unsafe, edit::replace(declared, "ws"));
    }
}
