use super::{Rule, ServerContext, Sink};
use crate::policy::{Exposure, Policy};

pub const RULE: Rule = rule!("server-denied").on_server(check).binding().blocking();

fn check(cx: &ServerContext, out: &mut Sink) {
    for policy in cx.policies.iter().filter(|policy| !policy.deny.is_empty()) {
        let exposures: Vec<_> = cx.server.transports().map(|transport| Exposure::of(transport, cx.client())).collect();
        let denial = Policy::in_force(&policy.deny, cx.here())
            .find_map(|entry| Some((entry, exposures.iter().find_map(|e| e.to(entry))?)));
        let Some((entry, (at, is_uncertain))) = denial else { continue };
        let verb =
            if is_uncertain { "may match a deny entry, depending on a variable" } else { "is denied by the policy" };
        let reason = entry.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let help = if is_uncertain {
            "A variable in the command line or URL could be anything. Pass it through `env` or `headers`, or narrow the deny entry."
        } else {
            "Remove the server, or take it up with the policy's owners."
        };
        out.error(at, format!("`{}` {verb}{reason}", cx.server.name))
            .see(&entry.text, "denied here")
            .about(&entry.text)
            .rests_on(cx.server.behaviour())
            .help(help)
            .demanded_by = Some(policy.authority);
    }
}
