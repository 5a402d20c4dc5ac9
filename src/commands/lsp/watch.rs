//! The files whose changes on disk the editor is asked to report.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use super::session::Session;
use super::wire;
use crate::analysis::discovery::POLICY_FILE;
use crate::clients::FileKind;
use crate::model::lock::LOCK_FILE;

const METHOD: &str = "workspace/didChangeWatchedFiles";
/// The protocol's `WatchKind`.
const CHANGED: u8 = 2;
const CREATED_OR_DELETED: u8 = 1 | 4;
/// Files that rules read beside the clients' own.
const CONSULTED: [&str; 6] = [".env*", "*.env", ".gitignore", ".npmrc", ".yarnrc.yml", "package.json"];

/// The watchers that the editor has been given.
#[derive(Default)]
pub struct Watched(Vec<Value>);

impl Watched {
    pub fn update(&mut self, session: &Session) {
        let Some(wanted) = session.abilities.watches_files.then(|| watchers(session)).filter(|it| *it != self.0) else {
            return;
        };
        let mut registration = json!({ "id": METHOD, "method": METHOD });
        if !self.0.is_empty() {
            // The misspelling is the protocol's.
            wire::request("client/unregisterCapability", json!({ "unregisterations": [registration] }));
        }
        registration["registerOptions"] = json!({ "watchers": wanted });
        wire::request("client/registerCapability", json!({ "registrations": [registration] }));
        self.0 = wanted;
    }
}

fn watchers(session: &Session) -> Vec<Value> {
    let names = FileKind::all().flat_map(FileKind::project_paths).filter_map(|path| path.rsplit('/').next());
    let names: BTreeSet<_> = names.chain([POLICY_FILE, LOCK_FILE]).chain(CONSULTED).collect();
    let mut watchers: Vec<_> =
        names.iter().map(|name| json!({ "globPattern": format!("**/{name}"), "kind": CHANGED })).collect();
    // A server's command may name any file.
    watchers.push(json!({ "globPattern": "**/*", "kind": CREATED_OR_DELETED }));
    if session.abilities.watches_outside_folders {
        let in_home = FileKind::all().filter_map(|kind| Some(session.disk.home.as_ref()?.join(kind.spec.user?.here())));
        let outside: Vec<_> = in_home.chain(session.policy_files.organisation.clone()).collect();
        // An editor can watch only in a folder that exists.
        let nearest =
            outside.iter().filter_map(|path| path.ancestors().find(|it| it.parent().is_some_and(Path::is_dir)));
        watchers.extend(nearest.collect::<BTreeSet<_>>().into_iter().filter_map(of_one_file));
    }
    watchers
}

/// A pattern with a slash would make the editor watch all of the home folder.
fn of_one_file(path: &Path) -> Option<Value> {
    let folder = Url::from_file_path(path.parent()?).ok()?;
    Some(json!({ "globPattern": { "baseUri": folder.as_str(), "pattern": path.file_name()?.to_str()? } }))
}

/// Whether a client's file or folder, or a policy, has come or gone, or the ignore rules have changed.
pub fn may_change_projects(changes: &Value) -> bool {
    let parts = FileKind::all().flat_map(FileKind::project_paths).flat_map(|path| path.split('/'));
    let telling: BTreeSet<_> = parts.chain([POLICY_FILE, ".git"]).collect();
    changes.as_array().into_iter().flatten().any(|change| {
        let name = change["uri"].as_str().and_then(|uri| uri.rsplit('/').next()).unwrap_or_default();
        name == ".gitignore" || (change["type"] != CHANGED && telling.iter().any(|part| fits(part, name)))
    })
}

fn fits(part: &str, name: &str) -> bool {
    part.strip_prefix('*').map_or(part == name, |ending| name.ends_with(ending))
}
