use crate::lint::{Category, Rule, Safety, ServerContext, Sink};
use crate::model::{Endpoint, Reach, Transport};
use crate::syntax::Text;
use crate::syntax::edit::Edit;

pub const RULE: Rule = rule!("insecure-url").on_server(check).category(Category::Security(5.5));

fn check(cx: &ServerContext, out: &mut Sink) {
    for (url, endpoint) in cx.running().transports().filter_map(Transport::destination) {
        if matches!(&*endpoint.scheme, "http" | "ws") && matches!(endpoint.reach, Reach::Private | Reach::Public) {
            report(cx, out, &url, &endpoint);
        }
    }
}

fn report(cx: &ServerContext, out: &mut Sink, url: &Text, endpoint: &Endpoint) {
    let exposed = if cx.running().headers.is_empty() {
        "tool calls and their results"
    } else {
        "its headers, tool calls and results"
    };
    let scheme_end = url.raw().find(':').unwrap_or_default();
    // One port rarely serves both.
    let has_port = url.raw().split('/').nth(2).is_some_and(|authority| authority.contains(':'));
    out.warning(url, format!("`{}` sends {exposed} over the network unencrypted", cx.server.name))
        .help(format!("Use `{}s://`.", endpoint.scheme))
        .fix(Safety::Unsafe, (!has_port).then(|| Edit::new(url.span_of(scheme_end..scheme_end), "s")));
}
