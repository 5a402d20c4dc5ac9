//! The admin's dry run of Cursor's dashboard list.

mod impact;
mod list;
mod review;
mod suggestion;

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::clients::{CURSOR, Client};
use crate::inventory::{Coverage, Inventory};
use crate::policy::Subject;
use crate::prose;
use crate::report::safe;
pub use impact::Impact;
pub use list::List;
pub use review::Review;
pub use suggestion::Suggestion;

/// The distinct servers that the dashboard would govern.
pub struct Fleet {
    pub servers: Vec<Distinct>,
    pub coverage: Coverage,
}

pub struct Distinct {
    pub subject: Subject,
    pub shown: String,
    pub names: BTreeSet<String>,
    pub repositories: BTreeSet<String>,
}

impl Fleet {
    pub fn of(inventories: Vec<Inventory>) -> Self {
        let mut coverage = Coverage::default();
        let mut servers = foldhash::HashMap::<_, Distinct>::default();
        for inventory in inventories {
            coverage.repositories += inventory.coverage.repositories;
            coverage.includes_personal |= inventory.coverage.includes_personal;
            coverage.files.extend(inventory.coverage.files);
            coverage.unread.extend(inventory.coverage.unread);
            for record in inventory
                .servers
                .into_iter()
                .filter(|record| Client::named(&record.client).is_some_and(|client| client.has_surfaces))
            {
                let Some(kind) = record.kind else { continue };
                let subject = record.subject.unwrap_or_else(|| Subject::new(kind, &record.target, &CURSOR));
                let server = servers.entry((kind, record.target.clone(), subject.text.clone())).or_insert_with(|| {
                    Distinct { subject, shown: record.target, names: BTreeSet::new(), repositories: BTreeSet::new() }
                });
                server.names.insert(record.name);
                server.repositories.insert(record.repository);
            }
        }
        let mut servers: Vec<_> = servers.into_values().collect();
        servers.sort_unstable_by(|a, b| (&a.shown, &a.repositories).cmp(&(&b.shown, &b.repositories)));
        Self { servers, coverage }
    }
}

/// One `label  value` line under a server's heading.
fn detail(out: &mut String, label: &str, value: &str) {
    let _ = writeln!(out, "  {label:<11}{}", safe::line(&safe::clip(value, 500)));
}

fn heading(out: &mut String, verdict: &str, colour: anstyle::Style, server: &str, repositories: &BTreeSet<&str>) {
    let _ = writeln!(out, "{colour}{verdict:<13}{colour:#}{}", safe::line(&safe::clip(server, 500)));
    detail(out, "used in", &prose::list(repositories, 6));
}
