use super::{Rule, ServerContext, Sink, edits};
use crate::finding::{Safety, Severity};
use crate::model::advisory::{self, Kind};
use crate::prose;
use crate::values::version;

pub const RULE: Rule = rule!("vulnerable-package").on_server(check);

fn check(cx: &ServerContext, out: &mut Sink) {
    for package in cx.server.launches().flat_map(|launch| &launch.packages) {
        let advisories: Vec<_> =
            advisory::affecting(package).filter(|advisory| advisory.kind != Kind::Archived).collect();
        let Some(last) = advisories.last().filter(|_| out.claim(&package.spec)) else { continue };
        let is_malicious = advisories.iter().any(|advisory| advisory.kind == Kind::Malicious);
        let severity = match advisories.iter().any(|advisory| advisory.confirmed) {
            false => Severity::Note,
            true if is_malicious => Severity::Error,
            true => Severity::Warning,
        };
        let ids = match prose::list(advisories.iter().filter_map(|advisory| advisory.id), 6) {
            ids if ids.is_empty() => ids,
            ids => format!(" ({ids})"),
        };
        let fixed = advisories.iter().filter_map(|advisory| advisory.instead).max_by_key(|fixed| version::exact(fixed));
        let cure = match fixed {
            Some(fixed) => format!("Use version {fixed} or later."),
            None if is_malicious => "Remove it, and rotate every credential on the machines that ran it.".to_owned(),
            None => "No version is fixed: move to another server.".to_owned(),
        };
        let exact = package.version.as_ref().map(|written| written.part(written.raw().trim_start_matches('=')));
        let exact = exact.filter(|written| version::exact(written.raw()).is_some());
        out.report(
            severity,
            &package.spec,
            format!(
                "`{}` {}{ids}",
                package.spec,
                if is_malicious { "is malware" } else { "has a known vulnerability" }
            ),
        )
        .help(format!("{cure} See {}", last.source))
        .fix(Safety::Unsafe, exact.zip(fixed).and_then(|(written, fixed)| edits::replace(&written, fixed)));
    }
}
