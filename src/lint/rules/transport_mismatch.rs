use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::{Endpoint, Reach, Remote, Severity};
use crate::syntax::{Text, edit};

pub const RULE: Rule = rule!("transport-mismatch").on_server(check).at_risk().depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(remote) = cx.server.remote().filter(|_| cx.server.defects.is_empty()) else { return };
    let Some(endpoint) = &remote.endpoint else { return };
    if let Some(declared) = remote.declared.as_ref().filter(|it| cx.client.schema.remote_types.contains(&it.raw())) {
        sse_at_streamable_address(cx, out, declared, endpoint);
        wrong_scheme(cx, out, remote, declared, endpoint);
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
