use crate::lint::{Rule, Sink, VisitContext};
use crate::model::Severity;
use crate::model::observed::{Fault, Outcome};

pub const RULE: Rule = rule!("auth-required").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let refused_call = cx.visit.answer.as_ref().filter(|answer| answer.outcome == Outcome::Unauthorized);
    let fault = cx.visit.fault.as_ref().filter(|fault| fault.is_unauthorized());
    let (what, fault) = match (fault, refused_call) {
        (Some(_), _) => ("wants credentials", fault),
        (None, Some(answer)) => ("lists its tools but refuses the call as unauthorized", answer.fault.as_ref()),
        (None, None) => return,
    };
    let has_headers = !cx.server.headers.is_empty();
    let (oauth, advice) = match fault {
        Some(Fault::Refused { offers_oauth: true, .. }) if has_headers => {
            (", and offers OAuth", "It did not accept the entry's headers. Correct them, or remove them and sign in.")
        }
        Some(Fault::Refused { offers_oauth: true, .. }) => (
            ", and offers OAuth",
            "Sign in from the client. The probe does not use that sign-in, so it can check no further.",
        ),
        Some(Fault::Refused { code: 403, .. }) => {
            (", and offers no OAuth", "It may want a credential in `headers`, or refuse this host, origin or account.")
        }
        Some(Fault::Refused { .. }) if has_headers => {
            (", and offers no OAuth", "It did not accept the entry's headers. See that the token is current.")
        }
        Some(Fault::Refused { .. }) => (", and offers no OAuth", "Add the header that it expects to `headers`."),
        _ => ("", "See that the server's credential is set, current, and has the scopes that it needs."),
    };
    let detail = fault.map(|fault| format!(": it {}{oauth}", cx.describe(fault))).unwrap_or_default();
    let words = match fault {
        Some(Fault::Refused { body, .. }) => Some(body),
        _ => refused_call.map(|answer| &answer.text),
    };
    let words = words.filter(|words| !words.trim().is_empty()).map(|words| format!("It said «{}». ", cx.quote(words)));
    // A call that was asked for and failed is an error, however it failed.
    let severity = if cx.survey.options.call.is_some() { Severity::Error } else { Severity::Warning };
    out.report(severity, cx.head(), format!("`{}` {what}{detail}", cx.server.name))
        .about(what)
        .breaks(cx.invocation.surface)
        .help(words.unwrap_or_default() + &cx.help(advice));
}
