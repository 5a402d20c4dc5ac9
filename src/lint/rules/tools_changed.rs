use crate::base::prose;
use crate::lint::{Rule, Sink, VisitContext};
use crate::model::lock::{LOCK_FILE, Record};
use crate::secrets;

pub const RULE: Rule = rule!("tools-changed").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let (lock, is_locking) = (cx.lock.filter(|_| !cx.project.is_users()), cx.survey.options.is_locking);
    let Some((lock, now)) = lock.zip(cx.probed.record()) else { return };
    let (name, help) = (&cx.server.name, "Review its tools, then run `mcpolicy probe --lock` and commit the file.");
    let Some(before) = lock.record(cx.server) else {
        if !is_locking {
            out.note(name, format!("{LOCK_FILE} has no record of `{name}`")).about("unrecorded").help(help);
        }
        return;
    };
    let (changed, added): (Vec<_>, Vec<_>) = unmatched(&now, before).partition(|tool| before.tools.contains_key(*tool));
    let removed = unmatched(before, &now).filter(|tool| !now.tools.contains_key(*tool)).collect();
    let changes = [("added", added), ("removed", removed), ("changed", changed)];
    let changes = changes
        .iter()
        .filter(|(_, tools)| !tools.is_empty())
        .map(|(verb, tools)| format!("{verb} {}", prose::quoted(tools.iter().map(|tool| secrets::masked(tool)), 5)));
    let changes = changes.collect::<Vec<_>>().join("; ");
    if !changes.is_empty() {
        let message = format!("since {LOCK_FILE} was written, `{name}` has {changes}");
        match is_locking {
            true => out
                .note(name, message)
                .help("Commit the new record only if that is meant: a missing variable can hide tools."),
            false => out.warning(name, message).help(help),
        };
    } else if !is_locking && before.entry != now.entry {
        let message = format!("the entry for `{name}` has changed, so `check` ignores its record in {LOCK_FILE}");
        out.note(name, message).about("stale").help("Its tools are the same. Run `mcpolicy probe --lock`.");
    }
}

/// By hash, which covers the name: a recorded name may be masked for one person and not for another.
fn unmatched<'r>(record: &'r Record, other: &'r Record) -> impl Iterator<Item = &'r String> {
    let known: foldhash::HashSet<_> = other.tools.values().collect();
    record.tools.iter().filter(move |(_, hash)| !known.contains(hash)).map(|(name, _)| name)
}
