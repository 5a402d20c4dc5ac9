//! The servers that a dashboard list would govern, each once.

use std::collections::BTreeSet;

use crate::analysis::RiskKind;
use crate::clients::{CURSOR, Client};
use crate::commands::servers::{Coverage, Inventory};
use crate::policy::Subject;

pub struct Fleet {
    pub servers: Vec<DistinctServer>,
    pub coverage: Coverage,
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
    pub fn of(inventories: Vec<Inventory>) -> Self {
        let mut coverage = Coverage::default();
        let mut servers = foldhash::HashMap::<_, DistinctServer>::default();
        for inventory in inventories {
            coverage.repositories += inventory.coverage.repositories;
            coverage.includes_personal |= inventory.coverage.includes_personal;
            coverage.files.extend(inventory.coverage.files);
            coverage.unread.extend(inventory.coverage.unread);
            for record in inventory
                .servers
                .into_iter()
                .filter(|record| Client::named(&record.client).is_some_and(|client| client.has_dashboard))
            {
                let Some(kind) = record.kind else { continue };
                let subject = record.subject.unwrap_or_else(|| Subject::new(kind, &record.target, &CURSOR));
                let server = servers.entry((kind, record.target.clone(), subject.text.clone())).or_insert_with(|| {
                    DistinctServer {
                        subject,
                        shown: record.target,
                        malware: None,
                        names: BTreeSet::new(),
                        repositories: BTreeSet::new(),
                    }
                });
                let malware = record.risks.into_iter().find(|risk| risk.kind == RiskKind::Malware);
                server.malware = server.malware.take().or(malware.map(|risk| risk.message));
                server.names.insert(record.name);
                server.repositories.insert(record.repository);
            }
        }
        let mut servers: Vec<_> = servers.into_values().collect();
        servers.sort_unstable_by(|a, b| (&a.shown, &a.repositories).cmp(&(&b.shown, &b.repositories)));
        Self { servers, coverage }
    }
}
