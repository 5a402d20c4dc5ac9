//! `mcpolicy.lock`: what each of a project's servers told the model when it was last probed.

mod change;
mod record;
mod version_1;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::{atomic, encoding, json};
use crate::model::Server;
use crate::model::observed::passage;
use crate::secrets;
use crate::system;
use crate::system::Tree;
pub use change::{Changes, Rewording};
pub use record::{LockedTool, Record, Staleness, entry_hash};

pub const LOCK_FILE: &str = "mcpolicy.lock";
const VERSION: u64 = 2;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lock {
    /// By the client's id, and then by the server's name.
    pub clients: BTreeMap<String, BTreeMap<String, Record>>,
}

impl Lock {
    /// The lock in a project's folder, if there is one.
    pub fn read(tree: &Tree, folder: &Path) -> io::Result<Option<Self>> {
        let path = folder.join(LOCK_FILE);
        if tree.exists(&path) { Self::parse(&tree.read(&path)?).map(Some) } else { Ok(None) }
    }

    /// The record under this server's name, whatever its entry was then. `client` is the client's id.
    pub fn record(&self, client: &str, server: &Server) -> Option<&Record> {
        let records = self.clients.get(client)?;
        records.get(server.name.raw()).or_else(|| records.get(&key(server)))
    }

    /// The server's tools by their names, unless its record is missing or stale.
    pub fn tools(&self, client: &str, server: &Server) -> Option<&BTreeMap<String, LockedTool>> {
        let record = self.record(client, server).filter(|record| record.staleness(server).is_none())?;
        Some(&record.tools)
    }

    /// Applies `change` to the lock as it is on disk now, while other runs wait, and returns the result.
    ///
    /// The file is replaced in one step. A link in its place is replaced too, and no file is made to hold nothing.
    pub fn update(folder: &Path, change: impl FnOnce(&mut Self)) -> io::Result<Option<Self>> {
        let _turn = wait_for_turn(folder);
        let path = folder.join(LOCK_FILE);
        let mut lock = match system::read_file(&path, system::MAX_FILE_SIZE) {
            Err(error) if system::is_absent(&error) => Self::default(),
            bytes => Self::parse(&bytes?)?,
        };
        change(&mut lock);
        lock.clients.retain(|_, records| !records.is_empty());
        if lock.clients.is_empty() && !path.exists() {
            return Ok(None);
        }
        let text = json::to_string(&serde_json::json!({ "version": VERSION, "clients": lock.clients }));
        let text = passage::escaped_in_json(&text);
        if text.len() as u64 > system::MAX_FILE_SIZE {
            return Err(io::Error::other("it would be too large to read back"));
        }
        atomic::replace(&path, text.as_bytes(), None)?;
        Ok(Some(lock))
    }

    fn parse(bytes: &[u8]) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        // The parser's own words could quote the file.
        let invalid = |error: serde_json::Error| {
            let line = error.line();
            io::Error::other(format!("it is invalid at line {line}; restore it from git, or delete it and probe again"))
        };
        let text = encoding::decode(bytes).0;
        let mut lock: Self = match serde_json::from_str::<Versioned>(&text).map_err(invalid)?.version {
            1 => version_1::migrate(&text).map_err(invalid)?,
            VERSION => serde_json::from_str(&text).map_err(invalid)?,
            other => {
                return Err(io::Error::other(format!("it has version {other}; this mcpolicy reads up to {VERSION}")));
            }
        };
        lock.clients.values_mut().flat_map(BTreeMap::values_mut).for_each(Record::drop_credentials_from_names);
        Ok(lock)
    }
}

/// The name that a server is recorded under.
pub fn key(server: &Server) -> String {
    secrets::without_credentials(server.name.raw())
}

/// The first 128 bits of the SHA-256, in hexadecimal.
pub fn hash(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Holds back other runs until the result is dropped. On a file system that cannot lock, nothing is held back.
fn wait_for_turn(folder: &Path) -> Option<File> {
    // The lock file itself is about to be replaced, and Windows cannot lock a folder.
    let stand_in = || std::env::temp_dir().join(format!("mcpolicy-{}", hash(&folder.to_string_lossy())));
    let file = if cfg!(windows) { File::create(stand_in()) } else { File::open(folder) };
    file.ok().filter(|file| file.lock().is_ok())
}
