//! Copilot CLI lists the servers that are off in its settings. Its trusted folders are in `config.json`, which stays
//! closed, since it can hold a token.

use super::Question;
use crate::model::machine::Consent;
use crate::syntax::Format;

pub fn consent(question: &Question) -> Consent {
    let file = question.host.folder_from("COPILOT_HOME", ".copilot").join("settings.json");
    let settings = question.host.settings(&file, Format::Json);
    match settings.root() {
        Some(root) if question.is_listed(root, "disabledMcpServers") => {
            question.switched_off(&file, "take its name out of `disabledMcpServers` there")
        }
        _ if question.is_users => Consent::Given,
        _ => Consent::Unknown,
    }
}
