use super::{Rule, ServerContext, Sink};
use crate::finding::Severity;
use crate::model::advisory::{self, Kind};

pub const RULE: Rule = rule!("deprecated-package").on_server(check);

fn check(cx: &ServerContext, out: &mut Sink) {
    for package in cx.server.launches().flat_map(|launch| &launch.packages) {
        let archived = advisory::affecting(package).find(|advisory| advisory.kind == Kind::Archived);
        let Some(advisory) = archived.filter(|_| out.claim(&package.spec)) else { continue };
        let severity = if advisory.confirmed { Severity::Warning } else { Severity::Note };
        out.report(
            severity,
            &package.spec,
            format!("`{}` is archived, and gets no security fixes", package.written_name),
        )
        .about(package)
        .rests_on(&package.name)
        .help(match advisory.instead {
            Some(successor) => format!("Move to its successor: {successor}"),
            None => format!("Move to a maintained server. See {}", advisory.source),
        });
    }
}
