//! What the decision says of a server, what a client does with a key, and what a rule is for.

use serde_json::{Value, json};

use super::query::{Query, Spot};
use super::vocabulary::Vocabulary;
use crate::analysis::{Decided, Obstacle, Project};
use crate::commands::explain;
use crate::lint::{Rule, Status, Statuses};
use crate::policy::{Allowance, Entry, Ruling};
use crate::report::markdown::{code, escape};

pub fn explain(query: &Query) -> Option<Value> {
    let spot = query.spot().filter(|spot| !spot.caret.span.range().is_empty())?;
    let text = of_rule(&spot).or_else(|| of_key(&spot)).or_else(|| of_server(query, &spot))?;
    let range = query.document.lines().range(spot.caret.span);
    Some(json!({ "contents": { "kind": "markdown", "value": text }, "range": range }))
}

fn of_rule(Spot { vocabulary, caret, .. }: &Spot) -> Option<String> {
    Rule::named(&caret.word).filter(|_| matches!(vocabulary, Vocabulary::Policy)).map(explain::page)
}

fn of_key(Spot { vocabulary, caret, .. }: &Spot) -> Option<String> {
    match (vocabulary.key(&caret.path, &caret.word), vocabulary) {
        _ if !caret.is_on_key() => None,
        (_, Vocabulary::Client(kind)) if !kind.spec.is_modelled => None,
        (Some(key), _) => Some(key.about).filter(|about| !about.is_empty()),
        (None, Vocabulary::Client(kind)) if vocabulary.below_entry(&caret.path).is_some_and(<[_]>::is_empty) => {
            Some(format!("{} does not know this key in a server's entry.", kind.client.name))
        }
        (None, _) => None,
    }
}

/// A user's server has a decision for each policy in use, and the worst is shown.
fn of_server(query: &Query, spot: &Spot) -> Option<String> {
    let span = spot.caret.span;
    let in_each = spot.projects.iter().filter_map(|project| {
        let file = project.file_at(query.path)?;
        let named = file.servers.iter().find(|server| span.contains(server.name.span()));
        let server = named.or_else(|| file.server_at(span))?;
        Some((project, project.decided_in(file).find(|decided| std::ptr::eq(decided.server, server))?))
    });
    let (project, decided) = in_each.max_by_key(|(_, decided)| decided.decision.admission.objection)?;
    Some(verdict(project, decided))
}

fn verdict(project: &Project, decided: Decided) -> String {
    let (client, server, statuses) = (decided.file.client(), decided.running(), Statuses::of(project));
    let on_runtimes = client.runtimes.iter().map(|runtime| {
        let Status { state, reason, .. } = statuses.on(decided, runtime);
        let reason = reason.map(|reason| format!(" ({})", escape(reason))).unwrap_or_default();
        format!("- {}: **{}**{reason}", runtime.name, state.name())
    });
    let mut paragraphs = vec![code(&server.name.to_string()), on_runtimes.collect::<Vec<_>>().join("\n")];
    // A server that is off, shadowed or dropped has that for its reason, and is one edit away from running.
    let is_named = client.runtimes.iter().any(|it| decided.decision.obstacle(it) == Some(Obstacle::Malware));
    let malware = decided.decision.malware().filter(|_| !is_named);
    paragraphs.extend(malware.map(|malware| format!("{}.", escape(&malware.to_string()))));
    if let Some(transport) = &server.transport {
        let list = if client.has_dashboard { "The admin's allowlist" } else { "The policy" };
        paragraphs.push(format!("{list} is compared with {}", code(&transport.to_string())));
    }
    paragraphs.extend(decided.decision.admission.rulings.iter().flat_map(ruling));
    paragraphs.join("\n\n")
}

fn ruling(Ruling { policy, denial, allowances, .. }: &Ruling) -> Vec<String> {
    let file = code(&policy.source.name);
    let cite = |entry: &Entry| {
        let reason = entry.reason.as_ref().map(|reason| format!(": {}", escape(&reason.to_string())));
        let line = entry.text.location().start().line;
        format!("{} ({file}, line {line}){}", code(&entry.text.to_string()), reason.unwrap_or_default())
    };
    if let Some(denial) = denial {
        return vec![format!("Denied by {}", cite(&denial.entry))];
    }
    let said = allowances.iter().map(|allowance| match allowance {
        Allowance::Allowed(entry) => format!("Admitted by {}", cite(entry)),
        _ => format!("No entry in {file} admits it."),
    });
    said.collect()
}
