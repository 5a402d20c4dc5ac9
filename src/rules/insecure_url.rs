use super::{Rule, ServerContext, Sink};
use crate::finding::{Edit, Safety};
use crate::model::Reach;

pub const RULE: Rule = rule!("insecure-url").on_server(check);

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some((url, endpoint)) = cx.server.destination() else { return };
    if !matches!(&*endpoint.scheme, "http" | "ws")
        || !matches!(endpoint.reach, Reach::Private | Reach::Public)
        || out.is_claimed(&url)
    {
        return;
    }
    let exposed = if cx.server.headers.is_empty() {
        "tool calls and their results"
    } else {
        "its headers, tool calls and results"
    };
    let scheme_end = url.raw().find(':').unwrap_or_default();
    // One port rarely serves both.
    let has_port = url.raw().split('/').nth(2).is_some_and(|authority| authority.contains(':'));
    out.warning(&url, format!("`{}` sends {exposed} over the network unencrypted", cx.server.name))
        .help(format!("Use `{}s://`.", endpoint.scheme))
        .fix(Safety::Unsafe, (!has_port).then(|| Edit::new(url.span_of(scheme_end..scheme_end), "s")));
}
