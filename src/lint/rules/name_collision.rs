use crate::base::prose;
use crate::lint::{Rule, ServerContext, Sink};
use crate::model::{Server, Setting, Severity};

pub const RULE: Rule = rule!("name-collision").on_server(check);

fn check(cx: &ServerContext, out: &mut Sink) {
    let (ours, client) = (cx.server, cx.client);
    let Some(theirs) = cx.project.namesake(client, ours).filter(|_| !cx.project.is_users()) else { return };
    let project_wins = theirs.only_in.is_none();
    let (winner, loser, whose) = if project_wins { (ours, theirs, "the project's") } else { (theirs, ours, "your") };
    if winner.is_for_other_readers || (!winner.defects.is_empty() && !client.invalid_entry_hides) {
        return;
    }
    let (name, file) = (&ours.name, &theirs.name.source().name);
    let lost = losses(winner, loser);
    let is_equivalent = lost.is_empty() && losses(loser, winner).is_empty();
    let finding = if is_equivalent {
        out.note(name, format!("`{name}` is defined in the same way in {file}"))
            .help("Delete one of the two, so that they cannot drift apart.")
    } else {
        let loss = if lost.is_empty() { String::new() } else { format!(", so you lose {}", prose::list(&lost, 12)) };
        out.report(Severity::Warning, name, format!("`{name}` is also defined in {file}, and {whose} definition wins"))
            .help(format!(
                "The two are not merged{loss}. Rename one to keep both, or delete the one that you do not want."
            ))
    };
    let (our_label, their_label) = if project_wins {
        ("this one is used", "this one is hidden")
    } else {
        ("this one is hidden", "this one is used")
    };
    finding.label(our_label).see(&theirs.name, their_label).depends_on_user_file = true;
}

/// What `loser` has that `winner` does not. Values of variables and headers are left out: they may be secret.
fn losses(winner: &Server, loser: &Server) -> Vec<String> {
    let words = |server: &'_ Server| {
        server.transport.iter().flat_map(|t| t.words()).map(|word| word.raw().to_owned()).collect::<Vec<_>>()
    };
    let mut lost = Vec::new();
    if let Some(transport) = loser.transport.as_ref().filter(|_| words(winner) != words(loser)) {
        lost.push(format!("`{transport}`"));
    }
    let kinds = [
        ("variable", &winner.env, &loser.env),
        ("header", &winner.headers, &loser.headers),
        ("OAuth setting", &winner.oauth, &loser.oauth),
    ];
    for (kind, kept, settings) in kinds {
        let kept: foldhash::HashMap<_, _> =
            kept.iter().map(|setting| (setting.name.raw(), setting.value.raw())).collect();
        lost.extend(settings.iter().filter_map(|Setting { name, value }| match kept.get(name.raw()) {
            None => Some(format!("the {kind} {name}")),
            Some(kept) => (*value != **kept).then(|| format!("the value of {name}")),
        }));
    }
    let is_compared =
        |key: &str| matches!(key, "command" | "args" | "url" | "env" | "headers" | "auth" | "oauth" | "type");
    let others =
        loser.entry.members().iter().filter(|member| !is_compared(member.key.raw()) && !member.value.is_blank());
    let differing = others.filter(|member| {
        member.key != *"description"
            && !winner.entry.get(member.key.raw()).is_some_and(|kept| kept.same_as(&member.value))
    });
    lost.extend(differing.map(|member| format!("`{}`", member.key)));
    lost
}
