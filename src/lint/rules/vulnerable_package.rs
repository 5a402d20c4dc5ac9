use crate::analysis::{Obstacle, Risk, RiskKind};
use crate::lint::{Category, Depth, Rule, Safety, ServerContext, Sink};
use crate::model::{Ecosystem, Severity};
use crate::syntax::edit;

pub const RULE: Rule = rule!("vulnerable-package")
    .on_server(check)
    .category(Category::Security(8.0))
    .explains(&[Obstacle::Malware])
    .depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    for risk @ Risk { package, advisories, upgrade, .. } in
        cx.decision.risks.iter().filter(|it| it.kind != RiskKind::Archived)
    {
        let is_malware = risk.kind == RiskKind::Malware;
        let severity = match (is_malware, risk.is_confirmed()) {
            (true, _) => Severity::Error,
            (false, true) => Severity::Warning,
            (false, false) => Severity::Note,
        };
        let cure = match upgrade {
            Some(fixed) => format!("Use version {fixed} or later."),
            None if is_malware => cure_for_malware(risk),
            None => "No version is known to be free of it: move to another server.".to_owned(),
        };
        let finding = out.report(severity, &package.spec, risk.to_string());
        finding.is_inexcusable = is_malware;
        let edit = package.exact_version().zip(*upgrade).and_then(|(written, fixed)| edit::replace(&written, fixed));
        finding.help(format!("{cure} See {}", advisories[advisories.len() - 1].source)).fix(Safety::Unsafe, edit);
    }
}

fn cure_for_malware(risk: &Risk) -> String {
    let imitated = risk.advisories.iter().find_map(|advisory| Ecosystem::split(advisory.instead?));
    let more = match imitated {
        Some((Ecosystem::Pypi, real)) => format!(" The real server is a Python package: run `uvx {real}`."),
        Some((_, real)) => format!(" The real server is `{real}`."),
        None if risk.package.is_command => {
            " If another package installs this command, run that by its name.".to_owned()
        }
        None => String::new(),
    };
    format!("Remove it, and rotate every credential on the machines that ran it.{more}")
}
