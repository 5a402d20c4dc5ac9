//! Reads the OSV records that `--advisories` names.

use std::path::{Path, PathBuf};

use crate::base::error::{self, Error};
use crate::base::{encoding, parallel};
use crate::model::advisory::{Advisories, Advisory, osv};
use crate::system;

/// Far above the limit for other files, since a whole database may come as one.
const MAX_SIZE: u64 = 2 << 30;

/// Each path is a file of records, or a folder of such files at any depth.
pub fn read_advisories(paths: &[PathBuf]) -> Result<Advisories, Error> {
    let mut added = Vec::new();
    for path in paths {
        let files = if path.is_dir() { files_in(path)? } else { vec![path.clone()] };
        for advisories in parallel::map(&files, |file| read_file(file)) {
            added.extend(advisories?);
        }
    }
    Ok(Advisories::with(added))
}

/// Hidden folders are left out: a database's clone keeps its own settings there.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).follow_links(true).build() {
        let entry = entry.map_err(|failure| cannot_read(folder, &failure.to_string()))?;
        if entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("json") || end == "jsonl") {
            files.push(entry.into_path());
        }
    }
    files.sort_unstable();
    if files.is_empty() { Err(cannot_read(folder, "it has no .json files")) } else { Ok(files) }
}

fn read_file(path: &Path) -> Result<Vec<Advisory>, Error> {
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")) {
        return Err(cannot_read(path, "unpack it, and name the folder"));
    }
    let bytes = system::read_file(path, MAX_SIZE).map_err(|failure| cannot_read(path, &error::reason(&failure)))?;
    osv::parse(&encoding::decode(&bytes).0).map_err(|reason| cannot_read(path, &reason))
}

fn cannot_read(path: &Path, reason: &str) -> Error {
    Error::new(format!("cannot read OSV records from {} (--advisories): {reason}", path.display()))
}
