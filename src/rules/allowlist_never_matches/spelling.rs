//! Entries that are not written in their file's syntax.

use super::{Dead, unknown_server};
use crate::finding::Severity;
use crate::model::{Approval, ApprovalSyntax, Effect};
use crate::rules::FileContext;
use crate::syntax::Text;

const SYNTAXES: [ApprovalSyntax; 3] = [ApprovalSyntax::Token, ApprovalSyntax::Underscores, ApprovalSyntax::Colon];
const REGEX_CHARACTERS: [char; 10] = ['^', '$', '|', '[', '(', '{', '\\', '?', '+', ','];

pub fn check<'a>(cx: &FileContext, approval: &'a Approval) -> Option<Dead<'a>> {
    let (entry, syntax) = (approval.entry.trim(), approval.syntax);
    let is_known = |name: &str| unknown_server::is_known(cx, name);
    let written_in = SYNTAXES.into_iter().find_map(|syntax| Some((syntax, syntax.split(&entry)?)));
    let is_regex = |half: &Text| half.raw().contains(REGEX_CHARACTERS) || half.raw().contains(".*");
    let (cause, server, tool) = match written_in {
        Some((ApprovalSyntax::Colon, (server, _))) if server.raw().contains('(') && entry.raw().ends_with(')') => {
            loosely(cx, &entry, syntax)
        }
        Some((found, (server, tool))) if found != syntax => {
            ("it is in another file's syntax", server.to_string(), tool.map(|t| t.to_string()))
        }
        Some((_, (server, Some(tool)))) if server == *"mcp" && !is_known("mcp") && tool.raw().contains(':') => {
            let (server, tool) = tool.split_once(':')?;
            ("it is in another file's syntax", server.to_string(), Some(tool.to_string()))
        }
        Some((_, (server, tool))) if server.is_empty() || tool.as_ref().is_some_and(Text::is_empty) => {
            let or_any = |half: Text| if half.is_empty() { "*".to_owned() } else { half.to_string() };
            ("one half of it is empty", or_any(server), tool.map(or_any))
        }
        Some((_, (server, tool)))
            if (is_regex(&server) && !is_known(server.raw())) || tool.as_ref().is_some_and(is_regex) =>
        {
            let plain = |half: Text| half.to_string().trim_matches(['^', '$']).replace(".*", "*").replace(".+", "*");
            ("it is not a regular expression or a list: only `*` is special", plain(server), tool.map(plain))
        }
        Some(_) if approval.tools.is_none() => ("an allow rule must name its server in full", "*".to_owned(), None),
        Some(_) => return None,
        None => loosely(cx, &entry, syntax),
    };
    let server = unknown_server::nearest(cx, &server).map_or(server, |(near, _)| near);
    let tool = tool.unwrap_or_else(|| "*".to_owned());
    let is_too_broad = server.chars().all(|c| c == '*')
        && (tool == "*" || syntax == ApprovalSyntax::Underscores)
        && approval.effect == Effect::Allow;
    let is_usable = !is_too_broad
        && !server.is_empty()
        && !tool.contains(REGEX_CHARACTERS)
        && (is_known(&server) || !server.contains(REGEX_CHARACTERS));
    let advice = match syntax {
        _ if is_usable => "",
        ApprovalSyntax::Token => "Write one entry for each server or tool, as `Mcp(server:tool)` or `Mcp(server:*)`.",
        ApprovalSyntax::Underscores => {
            "Write one entry for each server or tool, as `mcp__server__tool` or `mcp__server`."
        }
        _ => "Write one entry for each server or tool, as `server:tool` or `server:*`.",
    };
    let instead = is_usable.then(|| syntax.spell(&server, &tool));
    Some(Dead {
        approval,
        severity: Severity::Warning,
        cause: cause.to_owned(),
        instead,
        advice,
        depends_on_user_file: false,
    })
}

/// A guess at the halves of an entry that is in nobody's syntax.
fn loosely(cx: &FileContext, entry: &Text, syntax: ApprovalSyntax) -> (&'static str, String, Option<String>) {
    let shown = entry.to_string();
    let token = shown.strip_suffix(')').and_then(|rest| rest.split_once('('));
    let (cause, inside) = match (token, syntax) {
        (Some((word, _)), _) if !word.trim().eq_ignore_ascii_case("mcp") => {
            return ("it names no MCP tool", String::new(), None);
        }
        (Some((word, inside)), ApprovalSyntax::Token) if word != "Mcp" => {
            ("the word must be written exactly `Mcp`", inside)
        }
        (Some((_, inside)), ApprovalSyntax::Token) => ("the server and the tool need a colon between them", inside),
        (Some((_, inside)), _) => ("it is in another file's syntax", inside),
        (None, ApprovalSyntax::Colon) => ("an entry without a colon is ignored", &*shown),
        (None, _) => ("it is not in this file's syntax", &*shown),
    };
    let inside = inside.strip_prefix("mcp_").filter(|_| !unknown_server::is_known(cx, inside)).unwrap_or(inside);
    let mut splits = inside
        .match_indices([':', ',', '/', '.', '_', ' '])
        .take(16)
        .map(|(at, sign)| (&inside[..at], sign, &inside[at + 1..]));
    let split = splits.find(|(server, sign, _)| matches!(*sign, ":" | ",") || unknown_server::is_known(cx, server));
    match split.filter(|_| !unknown_server::is_known(cx, inside)) {
        Some((server, _, tool)) => (
            cause,
            server.trim().to_owned(),
            Some(tool.trim_start_matches('_').trim().to_owned()).filter(|t| !t.is_empty()),
        ),
        None => (cause, inside.trim().to_owned(), None),
    }
}
