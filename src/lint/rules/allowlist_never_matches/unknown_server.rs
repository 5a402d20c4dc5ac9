//! Entries that name no server that is defined.

use foldhash::HashMap;

use super::Dead;
use crate::base::prose;
use crate::lint::{FileContext, Sink};
use crate::model::{Approval, ApprovalSyntax, Effect, Severity, ToolPattern};
use crate::syntax::Text;

/// Past this many servers, looking for a near name for each entry would cost more than it helps.
const MOST_COMPARED: usize = 500;
/// An id has a few parts between hyphens. Trying more would make a huge entry quadratic.
pub const MOST_PARTS: usize = 16;

/// Remembers what was found for each server's name, since many entries share one.
pub struct Known<'c> {
    cx: &'c FileContext<'c>,
    is_defined: HashMap<String, bool>,
}

impl<'c> Known<'c> {
    pub fn new(cx: &'c FileContext<'c>) -> Self {
        Self { cx, is_defined: HashMap::default() }
    }

    pub fn check<'a>(&mut self, approval: &'a Approval) -> Option<Dead<'a>> {
        let (cx, tools) = (self.cx, approval.tools.as_ref()?);
        let name = &tools.server_name;
        if *self.is_defined.entry(name.clone()).or_insert_with(|| is_defined(cx, tools, approval.syntax)) {
            return None;
        }
        let dead = |severity, cause, meant: Option<(String, bool)>, advice| Dead {
            approval,
            severity,
            cause,
            advice,
            depends_on_user_file: meant.as_ref().is_some_and(|(_, is_users)| *is_users),
            instead: meant.map(|(server, _)| approval.syntax.spell(&server, &tools.tool_name)),
        };
        if let Some((plain, is_users)) = without_prefix(cx, name) {
            let meant = ToolPattern::new(&plain, &tools.tool_name);
            let others = cx.project.files().iter().flat_map(|file| &file.approvals).take(MOST_COMPARED);
            let is_covered = others
                .filter(|other| other.effect == approval.effect)
                .filter_map(|other| other.tools.as_ref())
                .any(|other| other.covers(&meant));
            let cause = format!("`{name}` is Cursor's internal id for `{plain}`");
            return Some(match is_covered {
                true => dead(Severity::Note, cause, None, "Another entry covers the plain name, so this one can go."),
                false => {
                    dead(Severity::Warning, cause, Some((plain, is_users)), "Entries use the server's key in mcp.json.")
                }
            });
        }
        let cause = format!("no server is named `{name}`");
        if let Some(near) = nearest(cx, name) {
            return Some(dead(Severity::Warning, cause, Some(near), ""));
        }
        // Other clients have servers that no file shows, such as connectors, and a needless deny does no harm.
        if switches(cx).any(|switched| *switched == **name) {
            return Some(dead(Severity::Note, cause, None, "Use the server's new name, or delete the entry."));
        }
        if cx.client.has_unlisted_servers {
            return None;
        }
        let is_plugins = name.starts_with("plugin-") || name.starts_with("cursor-");
        let defines_servers = !cx.project.is_users() && cx.project.servers_of(cx.client).next().is_some();
        Some(match defines_servers && !is_plugins && approval.effect == Effect::Allow {
            true => dead(
                Severity::Warning,
                cause,
                None,
                "Add the server to the project, or move the entry to the file in your home folder.",
            ),
            false => dead(Severity::Note, cause, None, "That is fine if a plugin or another file defines it."),
        })
    }
}

/// The names of the project's servers that a settings file turns on or off.
fn switches<'c>(cx: &'c FileContext) -> impl Iterator<Item = &'c Text> {
    let root = cx.file.document.root().filter(|_| !cx.project.is_users());
    root.into_iter()
        .flat_map(|root| root.texts_at("enabledMcpjsonServers").chain(root.texts_at("disabledMcpjsonServers")))
}

pub fn check_switches(cx: &FileContext, out: &mut Sink) {
    let Some(root) = cx.file.document.root() else { return };
    let is_off =
        |name: &&Text| root.texts_at("disabledMcpjsonServers").take(MOST_COMPARED).any(|off| *off == *name.raw());
    for name in root.texts_at("enabledMcpjsonServers").filter(is_off) {
        out.warning(name, format!("`{name}` stays off, since `disabledMcpjsonServers` names it too"))
            .help("Keep it in one of the two lists.");
    }
    for name in switches(cx).filter(|name| !is_known(cx, name.raw())) {
        let message = format!("no server is named `{name}`, so this turns nothing on or off");
        match nearest(cx, name.raw()) {
            Some((near, _)) => out.warning(name, message).help(format!("Write `{near}`.")),
            None => out.note(name, message).help("Use the server's name in .mcp.json, or delete this one."),
        };
    }
}

/// Each server that an entry in this file could mean, and whether it is from a user's file beside a project.
fn servers<'c>(cx: &'c FileContext) -> impl Iterator<Item = (&'c Text, bool)> {
    let own = cx.project.servers_of(cx.client).map(|server| (&server.name, false));
    own.chain(cx.project.surroundings.other_servers.of(cx.client).map(|name| (name, !cx.project.is_users())))
}

/// As [`servers`], for one name in any case.
fn named<'c>(cx: &'c FileContext, name: &str) -> Option<(&'c Text, bool)> {
    let own = cx.project.servers_named(cx.client, name).next().map(|server| (&server.name, false));
    own.or_else(|| Some((cx.project.surroundings.other_servers.find(cx.client, name)?, !cx.project.is_users())))
}

pub fn is_known(cx: &FileContext, name: &str) -> bool {
    named(cx, name).is_some()
}

fn is_defined(cx: &FileContext, tools: &ToolPattern, syntax: ApprovalSyntax) -> bool {
    match tools.server.literal() {
        Some(name) if is_known(cx, name) => true,
        Some(_) if syntax != ApprovalSyntax::Underscores => false,
        Some(_) => servers(cx).take(MOST_COMPARED).any(|(server, _)| tools.names_server(server.raw())),
        None => {
            tools.server.matches_everything()
                || servers(cx)
                    .enumerate()
                    .any(|(tried, (server, _))| tried == MOST_COMPARED || tools.names_server(server.raw()))
        }
    }
}

/// `user-docs`, `project-0-shop-docs` and `plugin-acme-docs` are all `docs`.
fn without_prefix(cx: &FileContext, name: &str) -> Option<(String, bool)> {
    let rest = cx.client.id_prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let tails = std::iter::once(rest)
        .chain(rest.match_indices('-').map(|(at, _)| &rest[at + 1..]).filter(|_| !name.starts_with("user-")));
    tails.take(MOST_PARTS).find_map(|tail| named(cx, tail)).map(|(name, is_users)| (name.to_string(), is_users))
}

/// A defined server whose name `name` is probably a slip for.
pub fn nearest(cx: &FileContext, name: &str) -> Option<(String, bool)> {
    fn core(name: &str) -> String {
        let words = name
            .split(['-', '_', ' '])
            .filter(|word| !word.eq_ignore_ascii_case("mcp") && !word.eq_ignore_ascii_case("server"));
        words.collect()
    }
    if is_known(cx, name) || name.chars().all(|c| c == '*') {
        return None;
    }
    let wanted = core(name);
    let distances = servers(cx).take(MOST_COMPARED).filter_map(|(server, is_users)| {
        let known = server.raw();
        let by_core =
            || prose::slip_distance(&wanted, &core(known)).filter(|_| !wanted.is_empty()).map(|distance| distance + 1);
        Some((prose::slip_distance(name, known).or_else(by_core)?, is_users, server))
    });
    distances
        .min_by_key(|(distance, is_users, _)| (*distance, *is_users))
        .map(|(_, is_users, server)| (server.to_string(), is_users))
}
