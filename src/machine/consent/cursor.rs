//! Cursor's CLI keeps two lists for each project: the servers that are off, and a key for each approved entry.

use std::path::Path;

use super::{Question, approval_key};
use crate::machine::cursor::project_folder;
use crate::machine::host::{Host, Settings};
use crate::model::machine::{Consent, Lack};
use crate::syntax::Format;

pub const APPROVALS: &str = "mcp-approvals.json";
pub const DISABLED: &str = "mcp-disabled.json";

pub fn consent(question: &Question) -> Consent {
    let Question { host, server, .. } = *question;
    if !question.installed.contains(question.runtime.surfaces) {
        return Consent::Unknown;
    }
    let (name, folder) = (server.name.raw(), project_folder(host, host.root()));
    let cure = format!("run `agent mcp enable {}` in this project", question.argument());
    let Some(disabled) = strings(host, &folder.join(DISABLED)) else { return Consent::Unknown };
    if disabled.iter().any(|id| id == name) {
        return question.switched_off(&folder.join(DISABLED), cure);
    } else if question.is_users {
        return Consent::Given;
    } else if host.root() != host.folder {
        host.notice("Cursor's CLI reads only the `.cursor` folder at the repository's root, and not this project's.");
        return Consent::Unknown;
    }
    let Some(approved) = strings(host, &folder.join(APPROVALS)) else { return Consent::Unknown };
    if approval_key::all(server, question.runtime, host.root()).any(|key| approved.contains(&key)) {
        return Consent::Given;
    }
    let has_any = |keys: &[String]| keys.iter().any(|key| approval_key::is_for(key, name));
    let is_approved_in =
        |main: &Path| strings(host, &project_folder(host, main).join(APPROVALS)).is_some_and(|keys| has_any(&keys));
    let lack = match host.main_checkout() {
        _ if has_any(&approved) => Lack::Outdated,
        Some(main) if is_approved_in(&main) => Lack::OnlyInMainCheckout(host.name(&main)),
        _ => Lack::NeverApproved,
    };
    Consent::Lacking { lack, cure }
}

/// An absent file is an empty list. `None` is for a file that is no list of strings.
fn strings(host: &Host, path: &Path) -> Option<Vec<String>> {
    match &*host.settings(path, Format::Json) {
        Settings::Absent => Some(Vec::new()),
        Settings::Unknown => None,
        Settings::Read(root) => {
            let strings: Option<Vec<_>> = root.items().iter().map(|it| Some(it.text()?.raw().to_owned())).collect();
            let strings = strings.filter(|_| root.is_array());
            if strings.is_none() {
                host.unknown_layout(path);
            }
            strings
        }
    }
}
