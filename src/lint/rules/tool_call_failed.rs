use crate::base::prose;
use crate::lint::{Rule, Sink, VisitContext};
use crate::model::observed::Outcome;

pub const RULE: Rule = rule!("tool-call-failed").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let Some((call, answer)) = cx.survey.options.call.as_ref().zip(cx.visit.answer.as_ref()) else { return };
    let advice = match answer.outcome {
        Outcome::Result | Outcome::InputRequired | Outcome::Unauthorized => return,
        _ if cx.tools().iter().all(|tool| tool.raw_name() != Some(&call.tool)) => {
            match prose::nearest(&call.tool, cx.tools().iter().map(|tool| tool.name.as_str())) {
                Some(near) => &format!("The server lists no such tool. Did you mean `{near}`?"),
                None => "The server lists no such tool; `--format json` shows the ones that it has.",
            }
        }
        Outcome::ToolError => "The connection is sound: the tool ran, and reported this itself.",
        Outcome::RpcError => "The server did not take the request. Compare the arguments with the tool's schema.",
        Outcome::Timeout => "The call may still take effect. Cursor reportedly gives up after about 30 seconds.",
        Outcome::Failed => "The fault is in the server; its log may say more.",
    };
    let detail = match &answer.fault {
        Some(fault) => format!("the server {}", cx.describe(fault)),
        None => format!("«{}»", cx.quote(&answer.text)),
    };
    let tool = cx.quote(&call.tool);
    out.error(&cx.server.name, format!("the call to `{tool}` {}: {detail}", answer.outcome.phrase()))
        .about(tool)
        .breaks(cx.invocation.surface)
        .help(cx.help(advice));
}
