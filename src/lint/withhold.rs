//! Takes away the fixes that must not be offered.

use foldhash::HashMap;

use super::{Category, Finding, Unwanted};
use crate::analysis::discovery::Workspace;
use crate::analysis::{Project, State};

pub fn fixes(workspace: &Workspace, project: &Project, unwanted: &[Unwanted], findings: &mut [Finding]) {
    let mut by_name = HashMap::default();
    for server in unwanted {
        by_name.entry((&*server.source.name, None)).or_insert(server);
        by_name.insert((&*server.source.name, Some(&*server.name)), server);
    }
    for finding in findings {
        let Some(fix) = finding.fix.take() else { continue };
        let Some(file) = project.file_at(&finding.at.source.path) else { continue };
        let (document, source) = (&file.document, file.source());
        let is_intact = !document.is_broken() && document.encoding.is_utf8();
        let is_ours = !project.is_users() || workspace.is_named(&source.path);
        // Rewritten text could lose what made it recognisable, and then show in a diff.
        let moves_secret =
            fix.edits.iter().any(|edit| edit.span.start < edit.span.end && !source.hidden_in(edit.span).is_empty());

        let drops_file = file.client().runtimes.iter().any(|runtime| runtime.drops_whole_file)
            && finding.rule.explains.iter().any(|obstacle| obstacle.state() == State::Dropped);
        let affects_loading = finding.rule.puts_at_risk || !finding.rule.explains.is_empty();
        let woken = match (finding.rule.category, finding.server.as_deref()) {
            // These replace what runs, and do not help it to start.
            (Category::Security(_) | Category::Policy, _) => None,
            (_, Some(name)) if !drops_file => by_name.get(&(&*source.name, Some(name))),
            _ => by_name.get(&(&*source.name, None)).filter(|_| affects_loading),
        };
        if let Some(Unwanted { name, why, .. }) = woken {
            finding.help += &format!(" No fix is offered, since it could start `{name}`, and {}.", why.describe());
        } else if workspace.has_two_readers(&source.path) {
            finding.help +=
                " Another client reads this file through a link and may need it as it is: give each its own copy.";
        } else if is_intact && is_ours && !moves_secret {
            finding.fix = Some(fix);
        }
    }
}
