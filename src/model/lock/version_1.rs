//! Reads the first version of the lock, which had Cursor's servers only, and a hash in place of each tool's text.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Lock, LockedTool, Record};

#[derive(Deserialize)]
struct OldLock {
    servers: BTreeMap<String, OldRecord>,
}

#[derive(Deserialize)]
struct OldRecord {
    entry: String,
    tools: BTreeMap<String, String>,
}

pub fn migrate(text: &str) -> serde_json::Result<Lock> {
    let tool = |(name, hash)| (name, LockedTool { text: BTreeMap::new(), hash });
    let record = |(name, OldRecord { entry, tools })| {
        (name, Record { entry, is_migrated: true, instructions: None, tools: tools.into_iter().map(tool).collect() })
    };
    let records = serde_json::from_str::<OldLock>(text)?.servers.into_iter().map(record).collect();
    Ok(Lock { clients: BTreeMap::from([("cursor".to_owned(), records)]) })
}
