//! Which of Cursor's programs are here, and their versions. Neither is run: starting the CLI may update it.

use std::path::PathBuf;

use super::{cache, project_folder};
use crate::clients::CURSOR;
use crate::machine::consent::cursor::{APPROVALS, DISABLED};
use crate::machine::host::Host;
use crate::machine::numbers;
use crate::model::Surfaces;
use crate::model::machine::Installed;

const MAC_APP: &str = "Applications/Cursor.app/Contents/Resources/app";
const SYSTEM_APPS: [&str; 3] =
    ["/usr/share/cursor/resources/app", "/opt/Cursor/resources/app", "C:/Program Files/cursor/resources/app"];
/// What the editor installs on the far side of Remote SSH and WSL.
pub const REMOTE_SERVER: &str = ".cursor-server";

struct Bug {
    surface: Surfaces,
    fixed_in: &'static str,
    /// Completes "Before that version, it …".
    effect: &'static str,
}

const BUGS: [Bug; 4] = [
    Bug {
        surface: Surfaces::EDITOR,
        fixed_in: "1.3",
        effect: "runs an edited server without asking again (CVE-2025-54136)",
    },
    Bug {
        surface: Surfaces::CLI,
        fixed_in: "2025.09.17",
        effect: "starts a repository's servers without asking (CVE-2025-64109)",
    },
    Bug {
        surface: Surfaces::CLI,
        fixed_in: "2026.03",
        effect: "neither fills in `${NAME}` nor reads permissions.json",
    },
    Bug {
        surface: Surfaces::CLI,
        fixed_in: "2026.07.06",
        effect: "fails on an address with a port in an admin's network allowlist",
    },
];

/// The editor's data folder on each system, and on a remote host.
pub fn data_folders(host: &Host) -> Vec<PathBuf> {
    let folders = [
        host.folder_from("XDG_CONFIG_HOME", ".config").join("Cursor"),
        host.in_home("Library/Application Support/Cursor"),
        host.folder_from("APPDATA", "AppData/Roaming").join("Cursor"),
        host.in_home(REMOTE_SERVER).join("data"),
    ];
    folders.into_iter().filter(|folder| folder.is_dir()).collect()
}

/// Also says what is absent, and which known bugs these versions have.
pub fn installed(host: &Host) -> Vec<Installed> {
    let installed = find(host);
    if installed.is_empty() {
        host.notice("Cursor was not found here, so nothing is known of its approvals, logs or tools.");
    }
    for Installed { surface, version } in &installed {
        let Some(version) = version else { continue };
        let has = |bug: &&Bug| bug.surface == *surface && numbers(version) < numbers(bug.fixed_in);
        for Bug { fixed_in, effect, .. } in BUGS.iter().filter(has) {
            host.notice(format!("Update {}: before version {fixed_in}, it {effect}.", CURSOR.who(*surface)));
        }
    }
    installed
}

fn find(host: &Host) -> Vec<Installed> {
    let has_editor = !data_folders(host).is_empty() || project_folder(host, host.folder).join(cache::FOLDER).is_dir();
    let roots = [Some(host.root().to_owned()), host.main_checkout()];
    let states = roots.iter().flatten().map(|root| project_folder(host, root));
    let states = states.flat_map(|folder| [APPROVALS, DISABLED, ".workspace-trusted"].map(|file| folder.join(file)));
    let has_cli = states.chain([host.in_home(".cursor/cli-config.json")]).any(|file| file.exists());

    let found = [(Surfaces::EDITOR, editor_version(host), has_editor), (Surfaces::CLI, cli_version(host), has_cli)];
    let found = found.into_iter().filter(|(_, version, has_state)| version.is_some() || *has_state);
    found.map(|(surface, version, _)| Installed { surface, version }).collect()
}

fn local_app_data(host: &Host) -> PathBuf {
    host.folder_from("LOCALAPPDATA", "AppData/Local")
}

fn editor_version(host: &Host) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Product {
        version: String,
    }
    let own = [host.in_home(MAC_APP), local_app_data(host).join("Programs/cursor/resources/app")];
    let shared = SYSTEM_APPS.iter().map(PathBuf::from).chain([PathBuf::from("/").join(MAC_APP)]);
    let mut apps = own.into_iter().chain(shared.filter(|app| app.has_root() && !host.is_home_given));
    let product = apps.find_map(|app| serde_json::from_str::<Product>(&host.text(&app.join("product.json"))?).ok());
    product.map(|product| product.version).filter(|version| is_version(version))
}

/// The one that the CLI's link leads to, or else the newest. An `agent` on PATH may be another product.
fn cli_version(host: &Host) -> Option<String> {
    let folders =
        [host.in_home(".local/share/cursor-agent/versions"), local_app_data(host).join("cursor-agent/versions")];
    let versions = folders.iter().flat_map(|folder| host.list(folder)).filter(|(name, _)| is_version(name));
    let links = ["agent", "cursor-agent"].map(|link| dunce::canonicalize(host.in_home(".local/bin").join(link)));
    let is_active = |folder: &PathBuf| links.iter().flatten().any(|program| program.starts_with(folder));
    versions.max_by_key(|(name, folder)| (is_active(folder), numbers(name))).map(|(name, _)| name)
}

fn is_version(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
}
