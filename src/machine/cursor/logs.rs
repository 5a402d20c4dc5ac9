//! Finds the editor's logs, in each of the layouts that its versions have had.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::attempt::{self, Record};
use super::id::Id;
use crate::machine::host::{self, Host};
use crate::model::machine::{Attempt, Ending};
use crate::model::observed::Redactor;

/// Enough for a few hundred stack traces.
const TAIL_BYTES: u64 = 128 << 10;
/// The editor keeps about ten, and an attempt before those says nothing of today.
const MOST_LAUNCHES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Version 3: all that one server did.
    Server,
    /// Version 3: the result of each attempt, for one window.
    Results,
    /// Version 2 and remote windows: one server, perhaps with a suffix after its id.
    Window,
    /// Version 1: every server, with the id before each line.
    Shared,
}

pub struct Log {
    pub path: PathBuf,
    /// From the file's name.
    pub id: Id,
    layout: Layout,
    launch: usize,
    modified: Option<SystemTime>,
}

/// The most recently written first.
#[derive(Default)]
pub struct Logs(Vec<Log>);

impl Logs {
    /// Each folder holds one folder for each launch of the editor.
    pub fn find(host: &Host, folders: &[PathBuf]) -> Self {
        let mut launches: Vec<_> = folders.iter().flat_map(|folder| host.list(folder)).collect();
        launches.sort_unstable();
        let mut logs = Vec::new();
        for (launch, (_, folder)) in launches.iter().rev().take(MOST_LAUNCHES).enumerate() {
            let mut add = |folder: &Path, before: &str, after: &str, layout| {
                for (name, path) in host.list(folder) {
                    let Some(id) = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)) else {
                        continue;
                    };
                    logs.push(Log { id: Id::new(id), layout, launch, modified: host::modified(&path), path });
                }
            };
            add(folder, "mcp-server-", ".log", Layout::Server);
            for (_, window) in host.list(folder).iter().filter(|(name, _)| is_window(name)) {
                add(window, "mcp-server-", ".workbench.log", Layout::Results);
                for extensions in [window.join("exthost"), window.clone()] {
                    add(&extensions.join("anysphere.cursor-mcp"), "MCP ", ".log", Layout::Window);
                    add(&extensions.join("anysphere.cursor-retrieval"), "MCP Logs", ".log", Layout::Shared);
                }
            }
        }
        logs.sort_by_key(|log| std::cmp::Reverse(log.modified));
        Self(logs)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the suffix off each id that has one. A server's name may have a dot too, so the longest known id wins.
    pub fn recognise(&mut self, known: &[Id]) {
        for log in self.0.iter_mut().filter(|log| log.layout == Layout::Window) {
            let id = log.id.and_shorter().find(|id| known.contains(id));
            log.id = id.unwrap_or_else(|| log.id.without_workspace());
        }
    }

    /// The logs of the launch that wrote last.
    pub fn latest(&self) -> impl Iterator<Item = &Log> {
        self.0.iter().filter(|log| log.launch == self.0[0].launch)
    }

    /// The last attempt under any of these ids. `changed` is when the server's file was last written.
    pub fn attempt(
        &self,
        host: &Host,
        ids: &[Id],
        redactor: &Redactor,
        changed: Option<SystemTime>,
    ) -> Option<Attempt> {
        let own: Vec<_> = self.0.iter().filter(|log| log.layout == Layout::Shared || ids.contains(&log.id)).collect();
        own.iter().find_map(|newest| {
            let pair = [Layout::Server, Layout::Results];
            let completes = |other: &&Log| pair.contains(&other.layout) && pair.contains(&newest.layout);
            let partner = own.iter().copied().filter(completes);
            let partner = partner.filter(|it| it.launch == newest.launch && it.layout != newest.layout).take(1);
            let mut logs: Vec<_> = partner.chain([*newest]).collect();
            logs.sort_by_key(|log| log.layout == Layout::Results);
            let attempt = read(host, &logs, ids, redactor)?;
            Some(Attempt { is_outdated: changed > newest.modified, ..attempt })
        })
    }
}

/// A remote host has the extensions' folder of each window, and not the window's own.
fn is_window(name: &str) -> bool {
    name.starts_with("window") || name.starts_with("exthost")
}

/// `None` where the logs hold nothing of this server, so that an older one may be asked.
fn read(host: &Host, logs: &[&Log], ids: &[Id], redactor: &Redactor) -> Option<Attempt> {
    let texts: Vec<_> = logs.iter().filter_map(|log| host.tail(&log.path, TAIL_BYTES)).collect();
    let mut records: Vec<_> = texts.iter().flat_map(|text| attempt::records(text)).collect();
    if logs[0].layout == Layout::Shared {
        records = records.into_iter().filter_map(|record| without_id(record, ids)).collect();
        records.first()?;
    } else if texts.iter().all(|text| text.trim().is_empty()) {
        return None;
    }
    records.sort_by_key(|record| record.stamp);
    let log = redactor.name(&host.name(&logs[0].path));
    let Some(last) = attempt::last(&records) else {
        host.notice(format!("The end of {log} has no line that mcpolicy knows as a start or a result."));
        return Some(Attempt { log, time: String::new(), ending: Ending::Open, words: Vec::new(), is_outdated: false });
    };
    let words = match last.ending {
        Ending::Open | Ending::Connected { .. } => Vec::new(),
        _ => redactor.lines(&last.words.join("\n")).iter().map(|line| host.without_home(line)).collect(),
    };
    Some(Attempt { log, time: last.time.to_owned(), ending: last.ending, words, is_outdated: false })
}

fn without_id<'t>(mut record: Record<'t>, ids: &[Id]) -> Option<Record<'t>> {
    let (id, text) = record.text.split_once(": ")?;
    record.text = text;
    ids.contains(&Id::new(id)).then_some(record)
}
