//! The editor's record of what each server offers: a folder for each server, and in it a file for each tool.

use std::path::{Path, PathBuf};

use super::id::Id;
use crate::machine::host::{self, Host};
use crate::model::machine::{Ending, ToolCache};
use crate::model::observed::Redactor;

pub const FOLDER: &str = "mcps";
/// Cursor adds this tool itself, for signing in.
const SIGN_IN_TOOL: &str = "mcp_auth";

#[derive(Default)]
pub struct Caches(pub Vec<(Id, PathBuf)>);

impl Caches {
    pub fn find(host: &Host, project_folder: &Path) -> Self {
        let mut folders = host.list(&project_folder.join(FOLDER));
        folders.retain(|(name, _)| !name.ends_with("~staging") && !name.ends_with("~prev"));
        folders.sort_by_cached_key(|(_, path)| std::cmp::Reverse(host::modified(path)));
        Self(folders.into_iter().map(|(name, path)| (Id(name), path)).collect())
    }

    pub fn read(&self, host: &Host, ids: &[Id], redactor: &Redactor) -> Option<ToolCache> {
        let (_, folder) = self.0.iter().find(|(id, _)| ids.contains(id))?;
        let (tools, status) = (tool_names(host, &folder.join("tools")), host.text(&folder.join("STATUS.md")));
        let is_known = |tools: &Vec<_>| !tools.is_empty() || status.is_some() || has_metadata(folder);
        let Some(tools) = tools.filter(is_known) else {
            host.unknown_layout(folder);
            return None;
        };
        let failure =
            |status: String| if status.contains("authentication") { Ending::NeedsSignIn } else { Ending::Failed };
        Some(ToolCache {
            tools: tools.iter().filter(|name| *name != SIGN_IN_TOOL).map(|name| redactor.name(name)).collect(),
            has_prompts_or_resources: ["prompts", "resources"].iter().any(|it| !host.list(&folder.join(it)).is_empty()),
            failure: status.map(failure),
        })
    }
}

fn has_metadata(folder: &Path) -> bool {
    folder.join("SERVER_METADATA.json").exists()
}

/// A file's name is not enough: some characters of the tool's are replaced in it.
fn tool_names(host: &Host, folder: &Path) -> Option<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Tool {
        name: String,
    }
    // A tool may be called `auth`, and a file of that name stays closed wherever it is.
    let name_in = |file: &str, path: &Path| match crate::system::is_token_store(path) {
        true => file.strip_suffix(".json").map(str::to_owned),
        false => serde_json::from_str::<Tool>(&host.text(path)?).ok().map(|tool| tool.name),
    };
    let files = host.list(folder).into_iter().filter(|(file, _)| file.ends_with(".json"));
    files.map(|(file, path)| name_in(&file, &path)).collect()
}
