//! Claude Code keeps its switches and approvals in `~/.claude.json`, by project, and in its three settings files.

use std::path::{Path, PathBuf};

use super::{Question, for_folder};
use crate::model::machine::{Consent, Lack};
use crate::syntax::{Format, Node};
use crate::system::join;

const MOVED_BY: &str = "CLAUDE_CONFIG_DIR";
const PROJECTS_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

pub fn consent(question: &Question) -> Consent {
    let host = question.host;
    let state_file = host.folder_from(MOVED_BY, "").join(".claude.json");
    let state = host.settings(&state_file, Format::Json);
    let Some(state) = state.root() else { return Consent::Unknown };
    // A worktree may be recorded under its main checkout.
    let main = host.main_checkout();
    let folders = [Some(host.folder), Some(host.root()), main.as_deref()].into_iter().flatten();
    let records: Vec<_> = folders.filter_map(|folder| for_folder(state.get("projects"), folder)).collect();
    if records.iter().any(|record| question.is_listed(record, "disabledMcpServers")) {
        return question.switched_off(&state_file, "type `/mcp` in Claude Code, and enable it");
    } else if question.is_users {
        return Consent::Given;
    }

    let users_file = host.folder_from(MOVED_BY, ".claude").join("settings.json");
    let mut places: Vec<(PathBuf, Node)> = records.iter().map(|it| (state_file.clone(), (*it).clone())).collect();
    for file in PROJECTS_SETTINGS.iter().map(|file| join(host.folder, file)).chain([users_file.clone()]) {
        let settings = host.settings(&file, Format::Json);
        if settings.is_unknown() {
            return Consent::Unknown;
        }
        places.extend(settings.root().map(|root| (file, root.clone())));
    }
    if let Some((file, _)) = places.iter().find(|(_, it)| question.is_listed(it, "disabledMcpjsonServers")) {
        return question.switched_off(file, "take its name out of `disabledMcpjsonServers` there");
    }
    let is_set = |settings: &Node, key| settings.get(key).is_some_and(|flag| flag.is(true));
    let approves =
        |it: &Node| is_set(it, "enableAllProjectMcpServers") || question.is_listed(it, "enabledMcpjsonServers");
    let approving: Vec<&Path> = places.iter().filter(|(_, it)| approves(it)).map(|(file, _)| &**file).collect();
    // Only the user's own settings count in a folder that is not trusted.
    let is_trusted = records.iter().any(|record| is_set(record, "hasTrustDialogAccepted"));
    let lack = match approving[..] {
        [] => Lack::NeverApproved,
        _ if is_trusted || approving.contains(&&*users_file) => return Consent::Given,
        _ => Lack::UntrustedFolder,
    };
    Consent::Lacking { lack, cure: "run `claude` in this project, and agree when it asks".to_owned() }
}
