//! The servers and auto-approvals that were added, removed or changed since a commit.

use std::collections::BTreeMap;

use super::{Change, Item};
use crate::model::Server;
use crate::rules::Context;
use crate::{finding, prose};

/// By kind, file and name: how it reads, and a hash of all that it does.
pub type State = Vec<((Item, String, String), (String, u64))>;

pub fn state(cx: &Context) -> State {
    let mut state = State::new();
    for file in cx.project.files.iter().filter(|_| !cx.project.is_users()) {
        let key = |item, name: String| (item, file.source().name.clone(), name);
        for server in &file.servers {
            let hash = finding::hash(server.behaviour());
            state.push((key(Item::Server, server.name.to_string()), (describe(server), hash)));
        }
        let approvals = file.approvals.iter().filter_map(|approval| approval.allowed());
        state.extend(approvals.map(|tools| (key(Item::Approval, tools.to_string()), (String::new(), 0))));
    }
    state
}

fn describe(server: &Server) -> String {
    let runs = prose::list(server.transports(), 3);
    match prose::list(server.env.iter().chain(&server.headers).map(|setting| &setting.name), 8) {
        names if names.is_empty() => runs,
        names => format!("{runs} (with {names})"),
    }
}

pub fn between(before: Vec<State>, after: Vec<State>) -> Vec<Change> {
    let mut both = BTreeMap::<_, [Option<(String, u64)>; 2]>::new();
    for (side, states) in [before, after].into_iter().enumerate() {
        for (key, value) in states.into_iter().flatten() {
            both.entry(key).or_default()[side] = Some(value);
        }
    }
    let changed = both.into_iter().filter(|(_, [before, after])| before != after);
    let text = |side: Option<(String, u64)>| side.map(|(text, _)| text);
    changed
        .map(|((item, file, name), [before, after])| Change {
            item,
            file,
            name,
            before: text(before),
            after: text(after),
        })
        .collect()
}
