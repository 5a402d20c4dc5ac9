//! Inventories that developers sent in.

use std::path::Path;

use super::RiskNote;
use super::inventory::{FORMAT_NAME, Inventory, VERSION};
use crate::analysis::Risk;
use crate::base::{Error, encoding};
use crate::clients::Client;
use crate::model::Launch;
use crate::model::advisory::Advisories;
use crate::policy::SubjectKind;
use crate::syntax::Text;
use crate::system;

const MAX_INVENTORY_SIZE: u64 = 256 << 20;

impl Inventory {
    /// The inventories that `path` is, or holds directly. Other files are not an error here.
    pub fn sent_in(path: &Path) -> Result<Vec<Self>, Error> {
        let mut files: Vec<_> = match std::fs::read_dir(path) {
            Ok(entries) => entries
                .flatten()
                .map(|entry| entry.path())
                .filter(|file| file.extension().is_some_and(|e| e == "json"))
                .collect(),
            Err(_) => vec![path.to_owned()],
        };
        files.sort();
        files.iter().filter_map(|file| Self::read(file).transpose()).collect()
    }

    fn read(file: &Path) -> Result<Option<Self>, Error> {
        let unusable = |why: String| Error::new(format!("cannot read the inventory {}: {why}", file.display()));
        let bytes = match system::read_file(file, MAX_INVENTORY_SIZE) {
            Ok(bytes) => bytes,
            // A path that is not on disk may be in a commit, and the search for projects will say.
            Err(_) if file.is_dir() || file.symlink_metadata().is_err() => return Ok(None),
            Err(error) => return Err(unusable(crate::base::error::reason(&error))),
        };
        let (text, _) = encoding::decode(&bytes);
        if !text.contains(&format!("\"{FORMAT_NAME}\"")) {
            return Ok(None);
        }
        let mut inventory: Self =
            serde_json::from_str(&text).map_err(|error| unusable(format!("it is damaged at line {}", error.line())))?;
        if inventory.version != VERSION {
            return Err(unusable(format!(
                "it has version {}, and this mcpolicy reads version {VERSION}",
                inventory.version
            )));
        }
        if inventory.servers.iter().any(|record| Client::named(&record.client).is_none()) {
            return Err(unusable("one of its servers has a `client` that this mcpolicy does not know".to_owned()));
        }
        let sender = file.file_stem().unwrap_or_default().to_string_lossy();
        for record in &mut inventory.servers {
            record.target = crate::secrets::masked(&record.target);
            // The sender's advisories may be older than ours.
            if record.kind == Some(SubjectKind::Command) {
                let launch = Launch::new(Text::detached(&record.target), Vec::new(), true);
                let ours: Vec<_> = Risk::in_launch(&launch, Advisories::default()).iter().map(RiskNote::from).collect();
                record.risks.retain(|theirs| ours.iter().all(|risk| risk.kind != theirs.kind));
                record.risks.extend(ours);
            }
            record.repository = if record.is_personal() {
                format!("{sender} (personal)")
            } else {
                format!("{} ({sender})", record.repository)
            };
        }
        Ok(Some(inventory))
    }
}
