//! What each client's admin list can say, and how it is written. docs/admins.md has the sources.

use serde_json::{Value, json};

use super::{Export, Item, Judge, Use, by_name};
use crate::base::{json, safe};
use crate::clients::Client;
use crate::commands::allowlist::list::as_line;
use crate::model::Endpoint;
use crate::policy::advice::suggest;
use crate::policy::{Entries, Entry, Match, Policy, SubjectKind};
use crate::syntax::MASK;
use crate::values::template;
use crate::values::wildcard::Wildcard;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum AdminList {
    /// One entry a line, for the dashboard
    Cursor,
    /// Claude Code's managed-settings.json
    Claude,
    /// Copilot's managed-settings.json, which VS Code reads too
    Copilot,
    /// Codex's requirements.toml
    Codex,
    /// Gemini CLI's system settings.json
    Gemini,
}

impl AdminList {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cursor => "Cursor",
            Self::Claude => "Claude Code",
            Self::Copilot => "Copilot",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    pub(super) fn governs(self, client: &Client) -> bool {
        let ids: &[&str] = match self {
            Self::Cursor => &["cursor"],
            Self::Claude => &["claude"],
            Self::Copilot => &["copilot", "vscode"],
            Self::Codex => &["codex"],
            Self::Gemini => &["gemini"],
        };
        ids.contains(&client.id)
    }

    pub(super) fn goes_by_name(self) -> bool {
        matches!(self, Self::Codex | Self::Gemini)
    }

    pub(super) fn has_deny_list(self) -> bool {
        matches!(self, Self::Claude | Self::Copilot)
    }

    pub fn allows_all_when_empty(self) -> bool {
        matches!(self, Self::Cursor | Self::Gemini)
    }

    /// Cursor joins a command's words, and the others compare each.
    pub(super) fn is_same(self, a: &[String], b: &[String]) -> bool {
        a == b || (self == Self::Cursor && a.join(" ") == b.join(" "))
    }

    /// Whether one of the entries that were carried over already admits this server, as this client matches.
    pub(super) fn covers(self, carried: &Entries, used: &Use) -> bool {
        let words = &used.records[0].definition.words;
        let matches_here = |entry: &Entry| match used.subject.kind {
            _ if self == Self::Cursor => true,
            SubjectKind::Command => entry.text.raw().split(' ').eq(words),
            SubjectKind::Url => Wildcard::new(entry.text.raw()).matches(&used.subject.text),
        };
        matches!(carried.first_match(&used.subject, matches_here), Match::Admitted(_))
    }

    /// A Command or URL entry in this client's terms, which match no more than it does.
    pub(super) fn translate(self, entry: &Entry) -> Result<Vec<Item>, String> {
        let (name, text) = (self.name(), entry.text.raw());
        let Some(kind) = entry.kind() else { return Err(format!("{name} has no package entries")) };
        let words = match kind {
            _ if self.goes_by_name() => return Err(format!("{name} needs each server's name")),
            _ if self == Self::Cursor => vec![vec![as_line(kind, text).ok_or(NO_LINE)?.text.to_string()]],
            _ if !is_literal(text) => return Err(format!("{name} would fill in its variable")),
            SubjectKind::Command if text.contains('*') => return Err(format!("{name} has no wildcards in commands")),
            SubjectKind::Command => vec![text.split(' ').map(str::to_owned).collect()],
            SubjectKind::Url => {
                let patterns = url_patterns(text).ok_or_else(|| format!("{name} has no such pattern for hosts"))?;
                patterns.into_iter().map(|pattern| vec![pattern]).collect()
            }
        };
        Ok(words.into_iter().map(|words| Item::new(kind, words)).collect())
    }

    /// The entry that admits this server, and nothing that the policy does not.
    pub(super) fn exact(self, judge: &Judge, used: &Use) -> Result<Item, String> {
        let (record, kind) = (used.records[0], used.subject.kind);
        if self == Self::Cursor {
            let pattern = suggest::with_wildcards(&record.target, used.client);
            let entry = as_line(kind, &pattern).filter(|entry| entry.must_match(&used.subject)).ok_or(NO_LINE)?;
            if pattern.contains('*') && (!judge.admits_all(kind, &pattern) || judge.hazard_in(&entry).is_some()) {
                return Err("a `*` for its variable or secret would admit more than the policy does".to_owned());
            }
            return Ok(Item::new(kind, vec![pattern]));
        }
        let name = if self.goes_by_name() { record.name.clone() } else { String::new() };
        let mut words = record.definition.words.clone();
        if !is_literal(&record.target) || !is_literal(&name) {
            return Err(format!(
                "{} needs exact text, and the server has a variable, a secret or an unprintable part",
                self.name()
            ));
        } else if kind == SubjectKind::Url && self.has_deny_list() {
            let patterns = url_patterns(&record.target).filter(|_| !record.target.contains('*'));
            words = patterns.ok_or_else(|| format!("{} would take its URL for a wider pattern", self.name()))?;
        } else if used.client.splits_command && words.len() == 1 && words[0].contains(' ') {
            return Err(format!("its arguments are inside `command`, which {} does not split", self.name()));
        }
        Ok(Item { name, is_sse: record.definition.is_sse, ..Item::new(kind, words) })
    }

    pub fn render(self, export: &Export) -> String {
        match self {
            Self::Cursor => export.items.iter().map(|item| format!("{}\n", item.entry.text)).collect(),
            Self::Claude | Self::Copilot => managed_settings(self, export),
            Self::Codex => by_name::codex_requirements(&export.items),
            Self::Gemini => by_name::gemini_settings(&export.items),
        }
    }

    /// What the policy says and no list of this client's can.
    pub(super) fn caveats(self, policy: &Policy, items: &[Item]) -> Vec<String> {
        let name = self.name();
        let has_commands = items.iter().any(|item| item.kind == SubjectKind::Command);
        let has_network = policy.allow.iter().any(|entry| entry.network.is_some());
        let caveats = [
            (
                has_commands && self != Self::Gemini,
                format!("{name} does not look at a server's `env` or `cwd`, so only `mcpolicy check` enforces those."),
            ),
            (self == Self::Cursor && has_network, "Set each entry's `network` mode in the dashboard.".to_owned()),
            (
                self == Self::Gemini,
                "These definitions start for every user, and replace a user's own of the same name. \
                 Add any `env` or `headers` that they need."
                    .to_owned(),
            ),
            (!policy.denied_tools.is_empty(), "The list is about servers, so [approvals] is not in it.".to_owned()),
        ];
        caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, caveat)| caveat).collect()
    }
}

const NO_LINE: &str = "a line of plain text cannot express it";

fn is_literal(text: &str) -> bool {
    template::variables(text).next().is_none() && !text.contains(MASK) && !text.contains(safe::is_dangerous)
}

/// Each has a path, since without one Claude Code would admit every path and VS Code none.
fn url_patterns(entry: &str) -> Option<Vec<String>> {
    let Some((scheme, rest)) = entry.split_once("://") else {
        let hosts = std::iter::once(entry).chain(entry.strip_prefix("*."));
        let is_host = !entry.contains(['/', ':']) && entry != "*";
        let on_both_schemes = |host| ["https", "http"].map(|scheme| format!("{scheme}://{host}/*"));
        return is_host.then(|| hosts.flat_map(on_both_schemes).collect());
    };
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (authority, path) = match authority.strip_suffix('*') {
        Some(host) if path.is_empty() => (if host.ends_with(':') { authority } else { host }, "/*"),
        _ => (authority, path),
    };
    let fixed = authority.trim_start_matches("*.").trim_end_matches(":*");
    let endpoint = Endpoint::parse(&format!("{scheme}://{fixed}/")).ok()?;
    if fixed.contains('*') || fixed.ends_with('.') || endpoint.has_credentials {
        return None;
    }
    let default_port = if endpoint.scheme == "https" { ":443" } else { ":80" };
    let authority = authority.trim_end_matches(default_port).to_lowercase();
    let slash = if path.starts_with('/') { "" } else { "/" };
    Some(vec![format!("{}://{authority}{slash}{path}", endpoint.scheme)])
}

fn managed_settings(target: AdminList, export: &Export) -> String {
    let entries = |items: &[Item]| -> Value {
        let entry = |item: &Item| match item.kind {
            SubjectKind::Command => json!({ "serverCommand": item.words }),
            SubjectKind::Url => json!({ "serverUrl": item.words[0] }),
        };
        items.iter().map(entry).collect()
    };
    let mut settings = json!({});
    if target == AdminList::Claude {
        // Otherwise a user's or a project's own list adds to this one.
        settings["allowManagedMcpServersOnly"] = json!(true);
    }
    settings["allowedMcpServers"] = entries(&export.items);
    if !export.denied.is_empty() {
        settings["deniedMcpServers"] = entries(&export.denied);
    }
    json::to_string(&settings)
}
