use crate::base::{self, prose};
use crate::lint::{FileContext, Rule, Sink};
use crate::model::Server;

pub const RULE: Rule = rule!("duplicate-server").on_file(check);

const MOST_SHOWN: usize = 3;

fn check(cx: &FileContext, out: &mut Sink) {
    if cx.file.servers.is_empty() {
        return;
    }
    let users = cx.project.surroundings.counterpart.as_ref().filter(|_| !cx.project.is_users());
    let users = users.into_iter().flat_map(|user| user.servers_of(cx.client).filter(|server| user.applies(server)));
    // A user's server that the project's replaces does not run beside it.
    let users = users.filter(|server| cx.project.servers_named(cx.client, server.name.raw()).next().is_none());
    let own = cx.file.servers.iter().filter(|server| cx.project.applies(server));
    let mut all: Vec<_> = own.chain(users).filter_map(|server| Some((fingerprint(server)?, server))).collect();
    // The sort is stable, so each group starts with its first entry in this file, if it has one.
    all.sort_by_key(|(fingerprint, _)| *fingerprint);
    let is_here = |server: &Server| server.name.location().is_in(cx.file.source());
    for group in all.chunk_by(|a, b| a.0 == b.0) {
        let first = group[0].1;
        let others = group[1..].iter().map(|(_, server)| *server).filter(|other| other.name != *first.name.raw());
        let others: Vec<_> = others.collect();
        if others.is_empty() || !is_here(first) {
            continue;
        }
        let (name, names) = (&first.name, prose::quoted(others.iter().map(|other| &other.name), MOST_SHOWN));
        let finding = out.note(name, format!("`{name}` is the same server as {names}, so its tools are repeated"));
        finding.help("Keep one of them, unless each signs in to its own account.");
        for other in others.iter().take(MOST_SHOWN) {
            finding.see(&other.name, "the same server");
        }
        finding.server = Some(name.to_string());
        finding.depends_on_user_file = !others.iter().any(|other| is_here(other));
    }
}

/// What the server is, however it is reached. Entries with different settings are different servers.
fn fingerprint(server: &Server) -> Option<u64> {
    let transport = server.transport.as_ref().filter(|_| !server.is_off && !server.is_for_other_readers)?;
    // A sum does not depend on their order.
    let settings = server.settings().map(|it| base::hash((it.name.raw(), it.value.raw()))).fold(0, u64::wrapping_add);
    let add = |sum: u64, word: &str| base::hash((sum, word));
    let is_plain_bridge =
        || server.launch().is_none_or(|launch| launch.args.last().is_some_and(|it| it.raw().contains("://")));
    Some(match server.remote().map(|remote| &remote.url).cloned().or_else(|| server.launch()?.bridged_url()) {
        Some(url) if is_plain_bridge() => add(settings, url.raw().trim_end_matches('/')),
        _ => transport.words().chain(&server.cwd).chain(&server.env_file).map(|word| word.raw()).fold(settings, add),
    })
}
