use crate::analysis::{Obstacle, Risk, RiskKind};
use crate::lint::{Category, Depth, Rule, Safety, ServerContext, Sink};
use crate::model::Severity;
use crate::syntax::edit;
use crate::values::version::Version;

pub const RULE: Rule = rule!("vulnerable-package")
    .on_server(check)
    .category(Category::Security(8.0))
    .explains(&[Obstacle::Malware])
    .depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    for risk @ Risk { package, advisories, .. } in cx.decision.risks.iter().filter(|it| it.kind != RiskKind::Archived) {
        let is_malware = risk.kind == RiskKind::Malware;
        let severity = match (is_malware, risk.is_confirmed()) {
            (true, _) => Severity::Error,
            (false, true) => Severity::Warning,
            (false, false) => Severity::Note,
        };
        let fixed = advisories
            .iter()
            .filter_map(|advisory| advisory.instead)
            .max_by_key(|fixed| Version::parse(package.ecosystem.scheme(), fixed));
        let cure = match fixed {
            Some(fixed) => format!("Use version {fixed} or later."),
            None if is_malware => "Remove it, and rotate every credential on the machines that ran it.".to_owned(),
            None => "No version is fixed: move to another server.".to_owned(),
        };
        let finding = out.report(severity, &package.spec, risk.to_string());
        finding.is_inexcusable = is_malware;
        finding.help(format!("{cure} See {}", advisories[advisories.len() - 1].source)).fix(
            Safety::Unsafe,
            package.exact_version().zip(fixed).and_then(|(written, fixed)| edit::replace(&written, fixed)),
        );
    }
}
