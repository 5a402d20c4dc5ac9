//! Completes keys, values, variables and approvals.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::caret::{Caret, Slot};
use super::protocol::TextEdit;
use super::query::{Query, Spot};
use super::vocabulary::Vocabulary;
use crate::base::safe;
use crate::clients::Client;
use crate::clients::keys::{Holds, Word};
use crate::lint::Rule;
use crate::model::ApprovalSyntax;
use crate::syntax::{Format, MASK, Span, edit};
use crate::values::template;

pub const TRIGGERS: [&str; 3] = ["\"", "$", "["];

/// Each is offered where the client fills it in. `NAME` is left to be typed.
const VARIABLES: [&str; 5] = ["${env:NAME}", "${NAME}", "${input:NAME}", "${workspaceFolder}", "${userHome}"];

/// The protocol's `CompletionItemKind`.
#[derive(Clone, Copy)]
enum Kind {
    Variable = 6,
    Key = 10,
    Value = 12,
}

struct Item {
    label: String,
    kind: Kind,
    about: String,
    replaces: Span,
    /// The text to put there, in front of the caret and behind it.
    text: (String, String),
}

pub fn suggest(query: &Query) -> Option<Value> {
    let spot = query.spot()?;
    let (text, caret) = (&query.document.text, &spot.caret);
    let written = &text[caret.span.range()];
    // A string that is not closed yet runs to the end of its line, and that may hold other things.
    let quote = written.chars().next().filter(|first| matches!(first, '"' | '\''));
    let is_open = quote.is_some_and(|quote| !written[1..].ends_with(quote));
    let replaces = if is_open { Span { end: caret.offset as u32, ..caret.span } } else { caret.span };

    let mut items = if caret.is_on_key() { keys(&spot, replaces) } else { values(&spot, replaces) };
    if let Vocabulary::Client(kind) = spot.vocabulary
        && quote.is_some()
        && !caret.is_on_key()
        && spot.vocabulary.below_entry(&caret.path).is_some()
    {
        items.extend(variables(kind.client, text, caret));
    }
    let lines = query.document.lines();
    let render = |(rank, Item { label, kind, about, replaces, text: (front, back) }): (usize, Item)| {
        let is_snippet = query.session.abilities.expands_snippets && !back.is_empty();
        let new_text = if is_snippet { format!("{}$0{}", escaped(&front), escaped(&back)) } else { front + &back };
        // An editor matches this against the text that is replaced.
        let opening = quote.filter(|_| replaces.start == caret.span.start).map(String::from).unwrap_or_default();
        json!({
            "label": safe::line(&label),
            "kind": kind as u8,
            "documentation": { "kind": "markdown", "value": about },
            "filterText": format!("{opening}{label}{opening}"),
            "sortText": format!("{rank:06}"),
            "insertTextFormat": if is_snippet { 2 } else { 1 },
            "textEdit": TextEdit { range: lines.range(replaces), new_text },
        })
    };
    Some(items.into_iter().enumerate().map(render).collect())
}

fn escaped(snippet_text: &str) -> String {
    snippet_text.replace('\\', r"\\").replace('$', r"\$").replace('}', r"\}")
}

fn keys(Spot { vocabulary, caret, .. }: &Spot, replaces: Span) -> Vec<Item> {
    let is_json = vocabulary.format() == Format::Json;
    let item = |Word { name, about, holds, .. }: Word| {
        let key = if is_json { edit::quote(&name) } else { name.clone() };
        let member =
            |open: &str, close: &str| (format!("{key}{}{open}", if is_json { ": " } else { " = " }), close.to_owned());
        let starts_table = !is_json && caret.path.is_empty();
        let text = match (caret.slot, holds) {
            (Slot::Header { brackets: 1 }, Holds::Object) | (Slot::Header { brackets: 2 }, Holds::Objects) => {
                (key, String::new())
            }
            (Slot::Header { .. }, _) => return None,
            (Slot::Key { has_value: true }, _) => (key, String::new()),
            (_, Holds::Object) if starts_table => (format!("[{key}]"), String::new()),
            (_, Holds::Objects) if starts_table => (format!("[[{key}]]"), String::new()),
            (_, Holds::Text) => member("\"", "\""),
            (_, Holds::List | Holds::Objects) => member("[", "]"),
            (_, Holds::Object) => member("{", "}"),
            (_, Holds::Other) => member("", ""),
        };
        Some(Item { label: name, kind: Kind::Key, about, replaces, text })
    };
    let missing = vocabulary.keys(&caret.path).into_iter().filter(|key| !caret.siblings.contains(&key.name));
    missing.filter_map(item).collect()
}

fn values(spot: &Spot, replaces: Span) -> Vec<Item> {
    let Spot { vocabulary, caret, .. } = spot;
    let item = |label: String, is_text: bool, about: String| {
        let text = (if is_text { edit::quote(&label) } else { label.clone() }, String::new());
        Item { label, kind: Kind::Value, about, replaces, text }
    };
    if let Some(syntax) = vocabulary.approval_syntax(&caret.path).filter(|_| caret.slot == Slot::Item) {
        return approvals(spot, syntax).into_iter().map(|entry| item(entry, true, String::new())).collect();
    }
    let key = caret.path.split_last().and_then(|(name, above)| vocabulary.key(above, name));
    let Some(key) = key.filter(|key| (key.holds == Holds::List) == (caret.slot == Slot::Item)) else {
        return Vec::new();
    };
    let about = |choice: &str| Rule::named(choice).map(Rule::summary).unwrap_or_default();
    key.choices.iter().map(|choice| item(choice.clone(), key.holds != Holds::Other, about(choice))).collect()
}

/// Each tool that a lock has for a server, and then each whole server.
fn approvals(spot: &Spot, syntax: ApprovalSyntax) -> Vec<String> {
    let (mut tools, mut servers) = (BTreeSet::new(), BTreeSet::new());
    for project in &spot.projects {
        for (file, server) in project.servers() {
            if matches!(spot.vocabulary, Vocabulary::Client(kind) if kind.client != file.client()) {
                continue;
            }
            let name = server.name.to_string();
            let locked = project.lock().and_then(|lock| lock.tools(file.client().id, server));
            tools.extend(locked.into_iter().flatten().map(|(tool, _)| syntax.spell(&name, tool)));
            servers.insert(syntax.spell(&name, "*"));
        }
    }
    tools.into_iter().chain(servers).filter(|entry| !entry.contains(MASK)).collect()
}

/// The variables that continue a `$` in front of the caret.
fn variables(client: &Client, text: &str, caret: &Caret) -> Vec<Item> {
    let typed = &text[caret.span.start as usize..caret.offset];
    let Some(begun) = typed.rfind('$').map(|dollar| &typed[dollar..]) else { return Vec::new() };
    // An editor may have closed the brace already.
    let is_closed = begun.starts_with("${") && text[caret.offset..].starts_with('}');
    let replaces = Span::new(caret.offset - begun.len(), caret.offset + usize::from(is_closed));
    let item = |variable: &&str| {
        let form = template::leading(variable).map(|it| it.form).filter(|form| client.expands(*form))?;
        let literal_on = client.literal_on(form);
        let about = match literal_on.is_empty() {
            true => String::new(),
            false => format!("It stays as literal text in {}.", client.who(literal_on)),
        };
        let (front, back) = variable.split_once("NAME").unwrap_or((variable, ""));
        let text = (front.to_owned(), back.to_owned());
        front.starts_with(begun).then(|| Item {
            label: (*variable).to_owned(),
            kind: Kind::Variable,
            about,
            replaces,
            text,
        })
    };
    VARIABLES.iter().filter_map(item).collect()
}
