//! Codex reads a project's file only if the user's own calls that project trusted. A folder above it does not count.

use super::{Question, for_folder};
use crate::machine::host::Settings;
use crate::model::machine::{Consent, Lack};
use crate::syntax::Format;

pub fn consent(question: &Question) -> Consent {
    let host = question.host;
    if question.is_users {
        return Consent::Given;
    }
    let folder = host.folder_from("CODEX_HOME", ".codex");
    let settings = host.settings(&folder.join("config.toml"), Format::Toml);
    let projects = match &*settings {
        Settings::Read(root) => root.get("projects"),
        Settings::Absent if folder.is_dir() => None,
        Settings::Absent | Settings::Unknown => return Consent::Unknown,
    };
    let main = host.main_checkout();
    let mut folders = [Some(host.folder), Some(host.root()), main.as_deref()].into_iter().flatten();
    match folders.find_map(|folder| for_folder(projects, folder)?.text_at("trust_level")) {
        Some(level) if *level == *"trusted" => Consent::Given,
        level => {
            let cure = match level {
                Some(level) => format!("set this project's `trust_level` to \"trusted\" in {}", level.source().name),
                None => "run `codex` in this project, and trust the folder when it asks".to_owned(),
            };
            Consent::Lacking { lack: Lack::UntrustedFolder, cure }
        }
    }
}
