mod missing_tool;
mod policy;
mod spelling;
mod unknown_server;

use crate::clients::FileRole;
use crate::lint::{FileContext, Rule, Safety, Sink};
use crate::model::{Approval, ApprovalSyntax, Effect, Severity, Surfaces};
use crate::syntax::{Text, edit};

pub const RULE: Rule = rule!("allowlist-never-matches")
    .on_file(check_file)
    .on_policy(policy::check)
    .on_approvals(missing_tool::check_probed);

/// Why an entry is dead, and the entry that would match.
struct Dead<'a> {
    approval: &'a Approval,
    severity: Severity,
    cause: String,
    instead: Option<String>,
    advice: &'static str,
    depends_on_user_file: bool,
}

fn check_file(cx: &FileContext, out: &mut Sink) {
    let start = out.findings.len();
    let mut servers = unknown_server::Known::new(cx);
    let written = cx.file.approvals.iter().filter(|approval| approval.syntax != ApprovalSyntax::Setting);
    let mut dead: Vec<_> =
        written.filter_map(|approval| spelling::check(cx, approval).or_else(|| servers.check(approval))).collect();
    dead.sort_by(|a, b| (&a.cause, a.severity).cmp(&(&b.cause, b.severity)));
    for group in dead.chunk_by(|a, b| a.cause == b.cause && a.severity == b.severity) {
        report(out, group);
    }
    missing_tool::check_locked(cx, out);
    unknown_server::check_switches(cx, out);
    other_tools(cx, out);
    if cx.file.role() == FileRole::CliPermissions {
        out.narrow_since(start, Surfaces::CLI);
    }
}

fn report(out: &mut Sink, group: &[Dead]) {
    let first = &group[0];
    let label = |dead: &Dead| dead.instead.as_ref().map(|instead| format!("write {instead}")).unwrap_or_default();
    let effect = if first.approval.effect == Effect::Deny { "denies nothing" } else { "never matches" };
    let effect = if first.severity == Severity::Note { "may never match" } else { effect };
    let message = |_| format!("`{}` {effect}: {}", first.approval.entry, first.cause);
    let Some(finding) = out.each(first.severity, group.iter().map(|dead| (&dead.approval.entry, label(dead))), message)
    else {
        return;
    };
    finding.depends_on_user_file = first.depends_on_user_file;
    finding.about(&first.cause).help(match &first.instead {
        Some(instead) => format!("Write `{instead}`. {}", first.advice).trim_end().to_owned(),
        None => first.advice.to_owned(),
    });
    // A repaired entry starts to approve, or to deny, what it did not before.
    let repairable = group.iter().filter(|dead| !dead.approval.entry.holds_secret());
    finding
        .fix(Safety::Unsafe, repairable.filter_map(|dead| edit::replace(&dead.approval.entry, dead.instead.as_ref()?)));
}

/// The entries for the terminal and for files, where they are in another file's syntax.
fn other_tools(cx: &FileContext, out: &mut Sink) {
    const TOKENS: [(&str, &str); 6] = [
        ("Shell", "Shell"),
        ("Bash", "Shell"),
        ("Read", "Read"),
        ("Write", "Write"),
        ("Edit", "Write"),
        ("WebFetch", "WebFetch"),
    ];
    let Some(root) = cx.file.document.root() else { return };
    let token = |entry: &Text| {
        let (word, inside) = entry.raw().strip_suffix(')')?.split_once('(')?;
        let (_, right) = TOKENS.iter().find(|(known, _)| word.eq_ignore_ascii_case(known))?;
        Some((word == *right, *right, entry.part(inside)))
    };
    let mut dead = Vec::new();
    if cx.file.role() == FileRole::Permissions {
        let commands = root.texts_at("terminalAllowlist").filter_map(|entry| Some((entry, token(entry)?)));
        dead.extend(
            commands
                .filter(|(_, (_, word, _))| *word == "Shell")
                .map(|(entry, (.., command))| (entry, command.to_string())),
        );
    } else if let Some(permissions) = root.get("permissions").filter(|_| cx.file.role() == FileRole::CliPermissions) {
        let entries = permissions
            .texts_at("allow")
            .chain(permissions.texts_at("deny"))
            .filter_map(|entry| Some((entry, token(entry)?)));
        dead.extend(
            entries
                .filter(|(_, (is_right, ..))| !is_right)
                .map(|(entry, (_, word, inside))| (entry, format!("{word}({inside})"))),
        );
    }
    let places = dead.iter().map(|(entry, instead)| (*entry, format!("write {instead}")));
    if let Some(finding) = out
        .each(Severity::Warning, places, |_| format!("`{}` never matches: it is in another file's syntax", dead[0].0))
    {
        let repairable = dead.iter().filter(|(entry, _)| !entry.holds_secret());
        finding
            .help(format!("Write `{}`.", dead[0].1))
            .fix(Safety::Unsafe, repairable.filter_map(|(entry, instead)| edit::replace(entry, instead)));
    }
}
