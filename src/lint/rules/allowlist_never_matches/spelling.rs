//! Entries that are not written in their file's syntax.

use super::{Dead, unknown_server};
use crate::lint::FileContext;
use crate::model::approval::identifier;
use crate::model::{Approval, ApprovalSyntax, Effect, Severity};
use crate::syntax::Text;

const SYNTAXES: [ApprovalSyntax; 3] = [ApprovalSyntax::Token, ApprovalSyntax::Underscores, ApprovalSyntax::Colon];
const OTHER_SYNTAX: &str = "it is in another file's syntax";
const REGEX_CHARACTERS: [char; 10] = ['^', '$', '|', '[', '(', '{', '\\', '?', '+', ','];

/// Why an entry is dead, and its server and tool as they were probably meant.
type Reading = (&'static str, String, Option<String>);

pub fn check<'a>(cx: &FileContext, approval: &'a Approval) -> Option<Dead<'a>> {
    let (cause, server, tool) = misspelling(cx, approval)?;
    let (syntax, is_known) = (approval.syntax, |name: &str| unknown_server::is_known(cx, name));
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

fn misspelling(cx: &FileContext, approval: &Approval) -> Option<Reading> {
    let entry = approval.entry.trim();
    let is_known = |name: &Text| unknown_server::is_known(cx, name.raw());
    let is_regex = |half: &Text| half.raw().contains(REGEX_CHARACTERS) || half.raw().contains(".*");
    let is_token = |server: &Text| server.raw().contains('(') && entry.raw().ends_with(')');
    let written_in = SYNTAXES.into_iter().find_map(|syntax| Some((syntax, syntax.split(&entry)?)));
    let Some((syntax, (server, tool))) =
        written_in.filter(|(syntax, (server, _))| *syntax != ApprovalSyntax::Colon || !is_token(server))
    else {
        return Some(loosely(cx, &entry, approval.syntax));
    };
    let after_prefix =
        tool.as_ref().filter(|_| server == *"mcp" && !is_known(&server)).and_then(|rest| rest.split_once(':'));
    if syntax != approval.syntax {
        Some((OTHER_SYNTAX, server.to_string(), tool.map(|tool| tool.to_string())))
    } else if let Some((server, tool)) = after_prefix {
        Some((OTHER_SYNTAX, server.to_string(), Some(tool.to_string())))
    } else if server.is_empty() || tool.as_ref().is_some_and(Text::is_empty) {
        let or_any = |half: Text| if half.is_empty() { "*".to_owned() } else { half.to_string() };
        Some(("one half of it is empty", or_any(server), tool.map(or_any)))
    } else if let Some(reading) =
        in_underscores(&server, tool.as_ref()).filter(|_| syntax == ApprovalSyntax::Underscores)
    {
        Some(reading)
    } else if (is_regex(&server) && !is_known(&server)) || tool.as_ref().is_some_and(is_regex) {
        let plain = |half: Text| half.to_string().trim_matches(['^', '$']).replace(".*", "*").replace(".+", "*");
        Some(("it is not a regular expression or a list: only `*` is special", plain(server), tool.map(plain)))
    } else {
        approval.tools.is_none().then(|| ("an allow rule must name its server in full", "*".to_owned(), None))
    }
}

/// Slips in `mcp__server__tool`, which takes no colon, no brackets, and only the characters of an identifier.
fn in_underscores(server: &Text, tool: Option<&Text>) -> Option<Reading> {
    let (server, tool) = (server.to_string(), tool.map(Text::to_string));
    let cut = |half: &str| half.split([':', '(']).next().unwrap_or_default().to_owned();
    let or_all = |tool: &str| Some(cut(tool)).filter(|tool| !tool.is_empty());
    let last = tool.as_ref().unwrap_or(&server);
    if last.ends_with(')') || last.ends_with(":*") {
        let cause = "`:*` and brackets are for tools such as Bash, and an MCP rule takes neither";
        return Some((cause, cut(&server), tool.as_deref().and_then(or_all)));
    }
    if let Some((server, tool)) = server.split_once(':').filter(|_| tool.is_none()) {
        return Some(("the server and the tool need two underscores between them", server.to_owned(), or_all(tool)));
    }
    let is_respelled =
        |half: &String| !half.contains(REGEX_CHARACTERS) && !half.contains(".*") && identifier(half) != *half;
    (is_respelled(&server) || tool.iter().any(is_respelled)).then_some((
        "a rule has `_` for each dot, space or other sign in a name",
        server,
        tool,
    ))
}

/// A guess at the halves of an entry that is in nobody's syntax.
fn loosely(cx: &FileContext, entry: &Text, syntax: ApprovalSyntax) -> Reading {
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
        (Some((_, inside)), _) => (OTHER_SYNTAX, inside),
        (None, ApprovalSyntax::Colon) => ("an entry without a colon is ignored", &*shown),
        (None, _) => ("it is not in this file's syntax", &*shown),
    };
    let inside = inside.strip_prefix("mcp_").filter(|_| !unknown_server::is_known(cx, inside)).unwrap_or(inside);
    let mut splits = inside
        .match_indices([':', ',', '/', '.', '_', ' '])
        .take(unknown_server::MOST_PARTS)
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
