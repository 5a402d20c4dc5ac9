use crate::base::prose;
use crate::lint::machine::{HistoryContext, Step};
use crate::lint::{Rule, Sink};
use crate::model::lock::LOCK_FILE;
use crate::model::machine::{Ending, ToolCache};

pub const RULE: Rule = rule!("stale-tool-cache").on_history(Step::Tools, check);

const NAMES_SHOWN: usize = 5;
const RESET: &str = "Quit Cursor completely and start it again; reloading the window is not enough.";

fn check(cx: &HistoryContext, out: &mut Sink) {
    let Some(cache) = &cx.history.cache else { return };
    // The log has the cause, and the cache only the effect.
    let ending = cx.history.attempt.as_ref().map(|attempt| attempt.ending);
    if matches!(ending, Some(Ending::Failed | Ending::NeedsSignIn | Ending::Empty)) {
        return;
    }
    let name = cx.name;
    let probe = format!("{RESET} If that does not help, `mcpolicy probe` shows what the server offers.");
    match cache.failure {
        Some(Ending::NeedsSignIn) => {
            out.warning(name, format!("Cursor's tool cache says that `{name}` needs a sign-in"))
                .help("Sign in to it in Cursor's MCP settings.");
        }
        Some(_) => {
            out.warning(name, format!("Cursor's tool cache says that `{name}` failed, and not why")).help(probe);
        }
        None if cache.tools.is_empty() && !cache.has_prompts_or_resources => {
            out.warning(name, format!("Cursor's tool cache has no tools for `{name}`")).help(probe);
        }
        None => against_lock(cx, cache, out),
    }
}

fn against_lock(cx: &HistoryContext, cache: &ToolCache, out: &mut Sink) {
    let Some((lock, client, server)) = cx.locked else { return };
    let Some(locked) = lock.tools(client.id, server) else { return };
    let is_wanted = |tool: &str| {
        server.entry.get("enabledTools").is_none() || server.entry.texts_at("enabledTools").any(|it| *it == *tool)
    };
    let lacking: Vec<_> = locked.keys().filter(|tool| !cache.tools.contains(tool) && is_wanted(tool)).collect();
    let extra: Vec<_> = cache.tools.iter().filter(|tool| !locked.contains_key(*tool)).collect();
    let differences = [("lacks", &lacking), ("has", &extra)].into_iter().filter(|(_, tools)| !tools.is_empty());
    let differences: Vec<_> =
        differences.map(|(verb, tools)| format!("{verb} {}", prose::quoted(tools, NAMES_SHOWN))).collect();
    if differences.is_empty() {
        return;
    }
    let switches = if lacking.is_empty() { "" } else { " See that no tool is turned off in its MCP settings." };
    out.warning(
        cx.name,
        format!("unlike {LOCK_FILE}, Cursor's tool cache for `{}` {}", cx.name, differences.join(", and ")),
    )
    .help(format!("{RESET}{switches} If the server has changed, review that with `mcpolicy probe`."));
}
