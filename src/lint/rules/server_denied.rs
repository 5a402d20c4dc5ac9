use crate::analysis::Obstacle;
use crate::lint::{Category, Rule, Safety, ServerContext, Sink};
use crate::model::{Remote, Server};
use crate::policy::{Denial, Entry, Ruling};
use crate::syntax::Text;
use crate::syntax::edit::{self, Edit};

pub const RULE: Rule = rule!("server-denied").on_server(check).category(Category::Policy).explains(&[Obstacle::Denied]);

fn check(cx: &ServerContext, out: &mut Sink) {
    for Ruling { policy, denial, .. } in &cx.decision.admission.rulings {
        let Some(Denial { entry, at, is_uncertain }) = denial else { continue };
        let verb =
            if *is_uncertain { "may match a deny entry, depending on a variable" } else { "is denied by the policy" };
        let reason = entry.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let help = match &entry.replacement {
            _ if *is_uncertain => "A variable in the command line or URL could be anything. Pass it through `env` or `headers`, or narrow the deny entry.".to_owned(),
            Some(replacement) => format!("The policy says to use `{replacement}` instead."),
            None => "Remove the server, or take it up with the policy's owners.".to_owned(),
        };
        let edits = replacement(cx.server, entry, at).filter(|_| !is_uncertain);
        out.error(at, format!("`{}` {verb}{reason}", cx.server.name))
            .see(&entry.text, "denied here")
            .about(&entry.text)
            .rests_on(cx.project.behaviour(cx.file, cx.running()))
            .help(help)
            .fix(Safety::Unsafe, edits.unwrap_or_default())
            .demanded_by = Some(policy.authority);
    }
}

/// The edits that put the entry's `replace_with` in the place of the text that it denies.
fn replacement(server: &Server, entry: &Entry, denied: &Text) -> Option<Vec<Edit>> {
    let new = entry.replacement.as_ref().filter(|new| !new.holds_secret())?;
    if let Some(pattern) = entry.package() {
        let mut packages = server.launches().flat_map(|launch| &launch.packages);
        let package = packages.find(|it| it.spec.span() == denied.span() && pattern.names(it) && !it.is_foreign)?;
        // Python's extras, as in `name[cli]`, stay with the name.
        let name_end = denied.raw().find(']').map_or(package.written_name.raw().len(), |bracket| bracket + 1);
        return Some(vec![edit::replace(denied, &pattern.spec(&denied.raw()[..name_end], new.raw()))?]);
    }
    // A query is the server's own setting, and only its owner knows whether the new address takes it.
    let mut edits = vec![edit::replace(denied, new.raw()).filter(|_| !denied.raw().contains('?'))?];
    let leaves_sse = |remote: &&Remote| remote.has_sse_address() && !Remote::new(new, None).is_sse();
    let declared = server.remote().filter(leaves_sse).and_then(|remote| remote.declared.as_ref());
    edits.extend(declared.filter(|declared| **declared == *"sse").and_then(|declared| edit::replace(declared, "http")));
    Some(edits)
}
