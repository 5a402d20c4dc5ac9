//! The lists of Codex and Gemini CLI, in which each name stands for one server.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use super::{AdminList, Item};
use crate::base::json;
use crate::policy::SubjectKind;

/// The first item under a name decides what it means. Codex can also take alternatives for one of its words.
pub(super) fn keep_one_meaning(target: AdminList, items: &mut [Result<Item, String>]) {
    let mut meanings = HashMap::<String, (SubjectKind, Vec<String>, Option<usize>)>::default();
    for result in items {
        let Ok(item) = result else { continue };
        let (kind, words, varying) =
            meanings.entry(item.name.clone()).or_insert_with(|| (item.kind, item.words.clone(), None));
        let differences: Vec<_> = (0..words.len()).filter(|&at| item.words.get(at) != Some(&words[at])).collect();
        let fits = match differences[..] {
            _ if (*kind, words.len()) != (item.kind, item.words.len()) => false,
            [] => true,
            // Alternatives for two words would also admit their mixtures.
            [at] => {
                target == AdminList::Codex && (at > 0 || *kind == SubjectKind::Url) && *varying.get_or_insert(at) == at
            }
            _ => false,
        };
        if !fits {
            let (client, name, first) = (target.name(), &item.name, words.join(" "));
            *result = Err(format!("{client} takes one server for each name, and `{name}` is `{first}`"));
        }
    }
}

/// `items` are in order of their names.
pub(super) fn codex_requirements(items: &[Item]) -> String {
    if items.is_empty() {
        return "[mcp_servers]\n".to_owned();
    }
    let tables = items.chunk_by(|a, b| a.name == b.name).map(|alternatives| {
        let Item { name, kind, words, .. } = &alternatives[0];
        let choices = |at: usize| alternatives.iter().map(|item| &*item.words[at]).collect::<BTreeSet<_>>();
        let identity = match kind {
            SubjectKind::Url if alternatives.len() == 1 => format!("url = {}", quoted(&words[0])),
            SubjectKind::Url => format!("url = {}", matcher(&choices(0))),
            // A plain string for the command would admit any arguments.
            SubjectKind::Command => {
                let args: String = (1..words.len()).map(|at| format!("\n  {},", matcher(&choices(at)))).collect();
                let end = if args.is_empty() { "" } else { "\n" };
                format!("command = {{ executable = {}, args = [{args}{end}] }}", quoted(&words[0]))
            }
        };
        let is_bare =
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        format!("[mcp_servers.{}]\nidentity = {{ {identity} }}\n", if is_bare { name.clone() } else { quoted(name) })
    });
    tables.collect::<Vec<_>>().join("\n")
}

fn matcher(choices: &BTreeSet<&str>) -> String {
    match choices.first() {
        Some(only) if choices.len() == 1 => format!("{{ match = \"exact\", value = {} }}", quoted(only)),
        _ => {
            let escaped: Vec<_> = choices.iter().map(|choice| escape_regex(choice)).collect();
            format!("{{ match = \"regex\", expression = {} }}", quoted(&format!("^(?:{})$", escaped.join("|"))))
        }
    }
}

fn escape_regex(text: &str) -> String {
    let escape = |character: char| "\\.+*?()|[]{}^$".contains(character).then_some('\\').into_iter().chain([character]);
    text.chars().flat_map(escape).collect()
}

/// A JSON string is a TOML string too.
fn quoted(text: &str) -> String {
    json::to_string(&text).trim_end().to_owned()
}

/// `allowed` holds only names, so each name is also defined here, where a user cannot redefine it.
pub(super) fn gemini_settings(items: &[Item]) -> String {
    let definition = |Item { kind, words, is_sse, .. }: &Item| match kind {
        SubjectKind::Command => json!({ "command": words[0], "args": words[1..] }),
        SubjectKind::Url if *is_sse => json!({ "url": words[0], "type": "sse" }),
        SubjectKind::Url => json!({ "httpUrl": words[0] }),
    };
    let servers: Map<String, Value> = items.iter().map(|item| (item.name.clone(), definition(item))).collect();
    json::to_string(&json!({ "mcp": { "allowed": servers.keys().collect::<Vec<_>>() }, "mcpServers": servers }))
}
