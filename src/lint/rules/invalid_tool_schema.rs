use crate::base::prose;
use crate::lint::{Rule, Sink, VisitContext};
use crate::model::Severity;

pub const RULE: Rule = rule!("invalid-tool-schema").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let mut flawed: Vec<_> = cx.tools().iter().filter_map(|tool| Some((&tool.name, tool.flaw.as_ref()?))).collect();
    flawed.sort_by_key(|(_, flaw)| !flaw.is_fatal);
    let Some(((tool, flaw), others)) = flawed.split_first() else { return };
    let (severity, effect) = match flaw.is_fatal {
        true => (Severity::Error, "For one such tool, a client discards all of the server's."),
        false => (Severity::Warning, "A client or a model may refuse the tool."),
    };
    let others = match others {
        [] => String::new(),
        _ => {
            let others = others
                .iter()
                .map(|(tool, flaw)| format!("`{tool}` (`{}` must be {})", cx.quote(&flaw.path), flaw.expected));
            format!(" Also invalid: {}.", prose::list(others, 5))
        }
    };
    let message = format!("in the tool `{tool}`, `{}` must be {}", cx.quote(&flaw.path), flaw.expected);
    out.report(severity, &cx.server.name, message)
        .help(format!("{effect} Correct the server, or use another release of it.{others}"));
}
