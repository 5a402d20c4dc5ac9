//! The servers in use, and of those the ones that Cursor's dashboard governs, each once.

use std::collections::BTreeSet;

use jiff::civil::Date;

use crate::clients::CURSOR;
use crate::commands::servers::{Coverage, Inventory, Record};
use crate::model::advisory::Advisories;
use crate::policy::Subject;

pub struct Fleet {
    /// Every client's.
    pub records: Vec<Record>,
    pub servers: Vec<DistinctServer>,
    pub coverage: Coverage,
    pub advisories: Advisories,
    pub today: Date,
}

pub struct DistinctServer {
    pub subject: Subject,
    pub shown: String,
    /// Says which known malware it runs.
    pub malware: Option<String>,
    pub names: BTreeSet<String>,
    pub repositories: BTreeSet<String>,
}

impl Fleet {
    pub fn of(
        Inventory { servers: mut records, coverage, .. }: Inventory,
        advisories: Advisories,
        today: Date,
    ) -> Self {
        records.retain(|record| record.kind.is_some() && !record.is_on_offer());
        let mut servers = foldhash::HashMap::<_, DistinctServer>::default();
        for record in records.iter_mut().filter(|record| is_under_dashboard(record)) {
            let Some(kind) = record.kind else { continue };
            let subject = record.subject.take().unwrap_or_else(|| Subject::new(kind, &record.target, &CURSOR));
            let key = (kind, record.target.clone(), subject.text.clone());
            let server = servers.entry(key).or_insert_with(|| DistinctServer {
                subject,
                shown: record.target.clone(),
                malware: None,
                names: BTreeSet::new(),
                repositories: BTreeSet::new(),
            });
            server.malware = server.malware.take().or_else(|| record.malware().map(str::to_owned));
            server.names.insert(record.name.clone());
            server.repositories.insert(record.place.label());
        }
        let mut servers: Vec<_> = servers.into_values().collect();
        servers.sort_unstable_by(|a, b| (&a.shown, &a.repositories).cmp(&(&b.shown, &b.repositories)));
        Self { records, servers, coverage, advisories, today }
    }
}

pub fn is_under_dashboard(record: &Record) -> bool {
    record.client().is_some_and(|client| client.has_dashboard)
}
