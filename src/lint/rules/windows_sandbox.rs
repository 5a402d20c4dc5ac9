use crate::lint::{Category, Rule, ServerContext, Sink};
use crate::model::Systems;
use crate::policy::{Allowance, Ruling};

pub const RULE: Rule = rule!("windows-sandbox").on_server(check).category(Category::Policy).at_risk();

fn check(cx: &ServerContext, out: &mut Sink) {
    let Some(transport) = cx.server.transport.as_ref().filter(|_| cx.client.has_dashboard) else { return };
    for Ruling { policy, allowances, .. } in &cx.decision.admission.rulings {
        let Some(Allowance::Allowed(entry)) = allowances.first() else { continue };
        let Some(network) = entry.network.as_ref().filter(|network| network.is_sandboxed) else { continue };
        out.warning(transport.head(), format!("`{}` cannot start on Windows, which has no sandbox for `{}`", cx.server.name, network.mode))
            .see(&network.mode, "the first entry that matches sets this mode")
            .breaks(Systems::WINDOWS)
            .help("Set the entry to No sandbox in the dashboard and `network = \"no-sandbox\"` here, or use the server's URL form.")
            .demanded_by = Some(policy.authority);
    }
}
