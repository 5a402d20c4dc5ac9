use crate::lint::{Rule, Sink, VisitContext};
use crate::model::observed::{Fault, Stage};

pub const RULE: Rule = rule!("server-unreachable").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let Some(fault) = cx.visit.fault.as_ref().filter(|fault| !fault.is_unauthorized()) else { return };
    let stage = cx.visit.stage();
    let label = match fault {
        Fault::NoSuchCommand | Fault::CannotStart(_) => "",
        _ if stage == Stage::Start => "before the handshake ended",
        _ => "when asked for its tools",
    };
    out.error(cx.head(), format!("`{}` {}", cx.server.name, cx.describe(fault)))
        .label(label)
        .about(stage.name())
        .breaks(cx.invocation.surface)
        .help(cx.help(advice(fault, cx.invocation.program().is_some())));
}

fn advice(fault: &Fault, is_local: bool) -> &'static str {
    match fault {
        Fault::NoSuchCommand => "Install it, or correct the name. It is looked for on PATH, and no shell is involved.",
        Fault::CannotStart(_) => "Correct the entry, or the file that it names.",
        Fault::TimedOut if is_local => {
            "See that it serves MCP on stdio, and ends and flushes each line. If it is only slow to start, raise --timeout."
        }
        Fault::TimedOut => "See that the address is right. If the server is only slow, raise --timeout.",
        Fault::OtherOrigin(_) => "Headers go only to the configured origin. If you trust the other, write it in `url`.",
        Fault::Rejected { .. } => {
            "Clients built on the official SDK refuse this. Correct the server, or use another release of it."
        }
        Fault::Versions(_) => "Use a release of the server that speaks one of those.",
        Fault::Exited(_) | Fault::Closed if is_local => "Run the command by hand to see all that it says.",
        Fault::Network(_) => "See that the server is running, and that the address is right.",
        Fault::Status { code: ..500, .. } | Fault::Malformed(_) if !is_local => {
            "See that `url` is the server's MCP endpoint."
        }
        _ => "The fault is in the server; its log may say more.",
    }
}
