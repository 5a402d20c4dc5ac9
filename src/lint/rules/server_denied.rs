use crate::analysis::Obstacle;
use crate::lint::{Category, Rule, ServerContext, Sink};
use crate::policy::{Denial, Ruling};

pub const RULE: Rule = rule!("server-denied").on_server(check).category(Category::Policy).explains(&[Obstacle::Denied]);

fn check(cx: &ServerContext, out: &mut Sink) {
    for Ruling { policy, denial, .. } in &cx.decision.admission.rulings {
        let Some(Denial { entry, at, is_uncertain }) = denial else { continue };
        let verb =
            if *is_uncertain { "may match a deny entry, depending on a variable" } else { "is denied by the policy" };
        let reason = entry.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let help = if *is_uncertain {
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
