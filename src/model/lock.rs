//! `mcpolicy.lock`: the tools that each of a project's servers had when it was last probed.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::{atomic, encoding, json};
use crate::model::Server;
use crate::secrets;
use crate::system::Tree;

pub const LOCK_FILE: &str = "mcpolicy.lock";
const VERSION: u64 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lock {
    pub servers: BTreeMap<String, Record>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// The hash of the server's entry, which tells whether the record is still about the same server.
    pub entry: String,
    /// The hash of each tool's definition, by its name.
    pub tools: BTreeMap<String, String>,
}

impl Lock {
    /// The lock in a project's folder, if there is one.
    pub fn read(tree: &Tree, folder: &Path) -> io::Result<Option<Self>> {
        let path = folder.join(LOCK_FILE);
        if !tree.exists(&path) {
            return Ok(None);
        }
        Self::parse(&encoding::decode(&tree.read(&path)?).0).map(Some).map_err(io::Error::other)
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        // The parser's own words could quote the file.
        let invalid = |error: serde_json::Error| {
            format!("it is invalid at line {}; delete it and run `mcpolicy probe --lock`", error.line())
        };
        match serde_json::from_str::<Versioned>(text).map_err(invalid)?.version {
            VERSION => serde_json::from_str(text).map_err(invalid),
            other => Err(format!("it has version {other}, and this mcpolicy reads only version {VERSION}")),
        }
    }

    /// Replaces the file in one step. A link in its place is replaced too, and never followed.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let text = json::to_string(&serde_json::json!({ "version": VERSION, "servers": self.servers }));
        atomic::replace(&folder.join(LOCK_FILE), text.as_bytes(), None)
    }

    /// The record under this server's name, whatever its entry was then.
    pub fn record(&self, server: &Server) -> Option<&Record> {
        self.servers.get(&server.name.to_string())
    }

    /// The names of the server's tools, unless its entry has changed since they were recorded.
    pub fn tools(&self, server: &Server) -> Option<Vec<String>> {
        let record = self.record(server).filter(|record| record.entry == entry_hash(server))?;
        Some(record.names().collect())
    }
}

impl Record {
    /// Masked again, since anyone may have edited the file.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.tools.keys().map(|name| secrets::masked(name))
    }
}

/// The first 128 bits of the SHA-256, in hexadecimal.
pub fn hash(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Over the values as reports show them: no secret can be guessed from it, and replacing one keeps the record.
pub fn entry_hash(server: &Server) -> String {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for (field, value) in server.values() {
        values.entry(field.to_string()).or_default().push(value.to_string());
    }
    hash(&serde_json::json!(values).to_string())
}

/// Tools that share a name share a line, with a hash that depends on them all.
pub fn by_name(tools: impl Iterator<Item = (String, String)>) -> BTreeMap<String, String> {
    let mut tools: Vec<_> = tools.collect();
    tools.sort_unstable();
    let combine = |same: &[(String, String)]| match same {
        [only] => only.clone(),
        _ => (same[0].0.clone(), hash(&same.iter().map(|(_, hash)| hash.as_str()).collect::<String>())),
    };
    tools.chunk_by(|a, b| a.0 == b.0).map(combine).collect()
}
