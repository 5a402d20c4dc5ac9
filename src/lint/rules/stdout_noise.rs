use crate::base::prose;
use crate::lint::{Rule, Sink, VisitContext};

pub const RULE: Rule = rule!("stdout-noise").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let Some((count, first)) = &cx.visit.output.noise else { return };
    let cure = match first.trim() {
        "{" => "Each message must be on one line, without indentation.",
        _ => "Send logs and banners to standard error.",
    };
    let (lines, first) = (prose::count(*count, "line"), cx.quote(first));
    out.warning(cx.head(), format!("`{}` writes text that is not JSON-RPC to standard output", cx.server.name))
        .about("")
        .help(format!("It wrote {lines} of it, starting with «{first}». {cure}"));
}
