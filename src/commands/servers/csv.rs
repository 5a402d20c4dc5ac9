//! One row for each server, for a spreadsheet.

use super::Inventory;
use crate::base::safe;
use crate::model::Surfaces;

const COLUMNS: [&str; 16] = [
    "repository", "path", "line", "client", "server", "identity", "version", "target", "editor", "cli", "cloud",
    "status", "reasons", "runs_without_asking", "person", "on_offer",
];

pub fn render(inventory: &Inventory) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let rows = inventory.servers.iter().map(|record| {
        let [editor, cli, cloud] =
            Surfaces::NAMES.map(|surface| record.surfaces.get(surface).map_or("", |status| status.status.name()));
        let worst = record.worst().map_or("", |state| state.name());
        let (line, version) = (record.place.line.to_string(), record.package_version.as_deref().unwrap_or_default());
        let (reasons, approved) = (record.reasons().join("; "), record.auto_approved.join(" "));
        let (repository, name) = (&*record.place.repository, &*record.name);
        let person = record.place.person.as_deref().unwrap_or_default();
        [
            repository,
            &record.place.path,
            &line,
            &record.client,
            name,
            &record.identity,
            version,
            &record.target,
            editor,
            cli,
            cloud,
            worst,
            &reasons,
            &approved,
            person,
            if record.is_on_offer() { "yes" } else { "" },
        ]
        .map(as_text)
    });
    for row in std::iter::once(COLUMNS.map(str::to_owned)).chain(rows) {
        writer.write_record(row).expect("rows of one length can be written to memory");
    }
    safe::without_commands(String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned())
}

/// A spreadsheet would run a cell that starts like a formula. Some split at semicolons, whatever the quotes.
fn as_text(cell: &str) -> String {
    let pieces = safe::line(cell).into_owned();
    let pieces =
        pieces.split(';').map(|piece| match piece.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
            true => format!("'{piece}"),
            false => piece.to_owned(),
        });
    pieces.collect::<Vec<_>>().join(";")
}
