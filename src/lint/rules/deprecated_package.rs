use crate::analysis::{Risk, RiskKind};
use crate::lint::{Category, Depth, Rule, ServerContext, Sink};
use crate::model::Severity;

pub const RULE: Rule =
    rule!("deprecated-package").on_server(check).category(Category::Security(3.0)).depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    for risk @ Risk { package, advisories, .. } in cx.decision.risks.iter().filter(|it| it.kind == RiskKind::Archived) {
        let severity = if risk.is_confirmed() { Severity::Warning } else { Severity::Note };
        let help = match advisories[0].instead {
            Some(successor) => format!("Move to its successor: {successor}"),
            None => format!("Move to a maintained server. See {}", advisories[0].source),
        };
        out.report(severity, &package.spec, risk.to_string()).about(package).rests_on(&package.name).help(help);
    }
}
