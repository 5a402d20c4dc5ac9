use crate::base::prose;
use crate::lint::probed::lock_command;
use crate::lint::{Rule, Sink, VisitContext};
use crate::model::lock::{Changes, LOCK_FILE, Rewording};

pub const RULE: Rule = rule!("tools-changed").on_visit(check);

const REWORDINGS_SHOWN: usize = 8;

fn check(cx: &VisitContext, out: &mut Sink) {
    let Some((lock, now)) = cx.project.lock().zip(cx.probed.record()) else { return };
    let (name, is_locking, relock) = (&cx.server.name, cx.survey.options.is_locking, lock_command(cx.client));
    let review = format!("Review the tools with --show-tools, then run `{relock}` and commit the file.");
    let Some(before) = lock.record(cx.client.id, cx.server) else {
        if !is_locking {
            out.note(name, format!("{LOCK_FILE} has no record of `{name}`")).about("unrecorded").help(review);
        }
        return;
    };
    let changes = Changes::between(before, &now);
    if let Some(summary) = changes.summary() {
        let message = format!("since {LOCK_FILE} was written, `{name}` has {summary}");
        let words = rewordings(&changes);
        match is_locking {
            true => out
                .note(name, message)
                .help(words + "Commit the new record only if that is meant: a missing variable can hide tools."),
            false => out.warning(name, message).help(words + &review),
        };
    } else if !is_locking && before.staleness(cx.server).is_some() {
        let message = format!("{LOCK_FILE} is stale for `{name}`, so `check` ignores its record");
        out.note(name, message).about("stale").help(format!("Its tools are the same. Run `{relock}`."));
    } else if !is_locking && before.is_migrated && now.instructions.is_some() {
        out.note(name, format!("{LOCK_FILE} has no record of the instructions that `{name}` gives"))
            .about("migrated")
            .help(review);
    }
}

/// One sentence for each piece of text that differs, to stand before the advice.
fn rewordings(changes: &Changes) -> String {
    let is_of_new_tool = |it: &Rewording| it.tool.is_some_and(|tool| changes.added.contains(&tool));
    let worded: Vec<_> = changes.rewordings.iter().filter(|it| !(it.after.is_empty() && is_of_new_tool(it))).collect();
    let sentence = |it: &&Rewording| match it.words() {
        words if words.is_empty() => format!("{} was added or removed. ", it.subject()),
        words => format!("{}: «{words}» ", it.subject()),
    };
    let mut sentences: String = worded.iter().take(REWORDINGS_SHOWN).map(sentence).collect();
    if let more @ 1.. = worded.len().saturating_sub(REWORDINGS_SHOWN) {
        sentences += &format!("Text differs in {} more. ", prose::count(more, "place"));
    }
    let unworded = changes.changed.iter().filter(|name| worded.iter().all(|it| it.tool != Some(name)));
    match prose::quoted(unworded, REWORDINGS_SHOWN) {
        names if names.is_empty() => sentences,
        names => format!("{sentences}In {names}, the words are the same and the schema or the hints differ. "),
    }
}
