use crate::base::prose;
use crate::lint::{Rule, Sink, VisitContext};
use crate::model::Severity;
use crate::model::observed::describe;

pub const RULE: Rule = rule!("no-tools").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let (name, visit) = (&cx.server.name, cx.visit);
    let (Some(tools), Some(most)) = (&visit.tools, cx.probed.tools()) else { return };
    let offers_other_things = visit.prompts > Some(0) || visit.resources > Some(0);
    let (severity, message, advice) = if !tools.is_empty() {
        let lacking: Vec<_> = most.iter().filter(|tool| tools.iter().all(|own| own.name != tool.name)).collect();
        if tools.len() == most.len() || lacking.is_empty() {
            return;
        }
        let (who, lacking) = (describe(cx.invocation.surface), prose::quoted(lacking.iter().map(|tool| &tool.name), 5));
        (Severity::Warning, format!("in {who}, `{name}` lacks {lacking}"), "Compare what each surface passes to it.")
    } else if visit.declares_tools {
        let advice =
            "Many servers hide their tools until a credential or a setting is given; look for one that is missing.";
        (Severity::Warning, format!("`{name}` connects, but lists no tools"), advice)
    } else if offers_other_things && most.is_empty() {
        (Severity::Note, format!("`{name}` has no tools, only prompts or resources"), "That is fine if it is meant.")
    } else {
        let advice =
            "A client asks only for what the handshake declares: the server must add `tools` to its capabilities.";
        (Severity::Warning, format!("`{name}` connects, but does not declare that it has tools"), advice)
    };
    out.report(severity, name, message).breaks(cx.invocation.surface).help(cx.help(advice));
}
