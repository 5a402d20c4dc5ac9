//! `allowlist check`: each server's verdict, then what is wrong with the list itself.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::AnsiColor;
use serde::Serialize;
use textwrap::core::display_width;

use super::lines::{detail, heading};
use super::list::Verdict;
use super::{DistinctServer, Fleet, List};
use crate::base::{parallel, prose, safe};
use crate::clients::CURSOR;
use crate::commands::servers::Coverage;
use crate::policy::advice::{nearest, suggest, too_broad, unmatchable};
use crate::policy::{Entry, SubjectKind};
use crate::report::Style;
use crate::values::path;

const LAUNCHER_PATHS: &str = "Cursor's documentation expects a launcher's full path, such as /usr/local/bin/npx, where its SDK compares \
    the command as written. These verdicts follow the SDK. A leading `*` satisfies both: see `allowlist suggest --any-path`.";

#[derive(Serialize)]
pub struct Review<'r> {
    version: u32,
    servers: Vec<Row<'r>>,
    entries: Vec<Problem>,
    notices: Vec<String>,
    #[serde(flatten)]
    coverage: &'r Coverage,
}

#[derive(Serialize)]
struct Row<'r> {
    server: &'r str,
    kind: SubjectKind,
    names: BTreeSet<&'r str>,
    repositories: BTreeSet<&'r str>,
    verdict: Verdict,
    /// The entry that admits it, or else the nearest.
    entry: Option<Line>,
    reason: Option<String>,
    would_work: Option<String>,
    malware: Option<&'r str>,
}

#[derive(Clone, PartialEq, Serialize)]
struct Line {
    text: String,
    line: usize,
}

#[derive(Serialize)]
struct Problem {
    #[serde(flatten)]
    entry: Line,
    problem: &'static str,
    detail: String,
}

impl Line {
    fn of(entry: &Entry) -> Self {
        Self { text: entry.text.to_string(), line: entry.text.location().start().line }
    }
}

impl<'r> Review<'r> {
    pub fn of(list: &List, fleet: &'r Fleet) -> Self {
        let mut servers = parallel::map(&fleet.servers, |server| Row::of(list, server));
        servers.sort_by_key(|row| (row.malware.is_none(), row.verdict));
        // Servers that differ only in a masked value look alike.
        servers.dedup_by(|next, kept| {
            let is_same = (next.server, next.verdict, &next.entry) == (kept.server, kept.verdict, &kept.entry);
            if is_same {
                kept.repositories.append(&mut next.repositories);
                kept.names.append(&mut next.names);
            }
            is_same
        });
        let used: BTreeSet<_> = servers
            .iter()
            .filter(|row| row.verdict != Verdict::Blocked)
            .filter_map(|row| Some(row.entry.as_ref()?.line))
            .collect();
        let mut entries: Vec<_> =
            list.entries.iter().enumerate().flat_map(|(index, _)| problems(list, index, &used)).collect();
        entries.dedup_by(|next, kept| next.entry == kept.entry && next.problem == kept.problem);

        let is_bare = |row: &Row| {
            row.kind == SubjectKind::Command
                && !row.server.split(' ').next().unwrap_or_default().contains(path::SEPARATORS)
        };
        let depends_on_path = servers
            .iter()
            .any(|row| is_bare(row) && row.entry.as_ref().is_some_and(|entry| !entry.text.starts_with('*')));
        let mut notices = list.remarks.clone();
        notices.extend(
            list.is_empty.then(|| "The list is empty, and Cursor takes an empty list to allow everything.".to_owned()),
        );
        notices.extend(depends_on_path.then(|| LAUNCHER_PATHS.to_owned()));
        Self { version: 1, servers, entries, notices, coverage: &fleet.coverage }
    }

    /// Whether the list admits every server, and none of them is malware.
    pub fn passes(&self) -> bool {
        self.servers.iter().all(|row| row.verdict == Verdict::Admitted && row.malware.is_none())
    }

    pub fn render(&self, style: Style) -> String {
        let mut out = String::new();
        self.servers.iter().for_each(|row| row.write(&mut out, style));
        for Problem { entry, problem, detail: why } in &self.entries {
            let colour = style.paint(AnsiColor::Yellow);
            let _ = writeln!(out, "{colour}{problem:<13}{colour:#}{} (line {})", safe::line(&entry.text), entry.line);
            if !why.is_empty() {
                detail(&mut out, "", why);
            }
        }
        out.push_str(if self.entries.is_empty() { "" } else { "\n" });
        out.extend(self.notices.iter().map(|notice| format!("{notice}\n")));
        let [admitted, blocked, uncertain] = [Verdict::Admitted, Verdict::Blocked, Verdict::Uncertain]
            .map(|verdict| self.servers.iter().filter(|row| row.verdict == verdict).count());
        let servers = prose::count(self.servers.len(), "distinct server");
        let _ = writeln!(out, "{servers}: {admitted} admitted, {blocked} blocked, {uncertain} uncertain.");
        safe::without_commands(out + &self.coverage.closing())
    }
}

impl<'r> Row<'r> {
    fn of(list: &List, server: &'r DistinctServer) -> Self {
        let (kind, shown) = (server.subject.kind, &server.shown);
        let (verdict, entry, doubt) = list.judge(&server.subject);
        let is_wanted = server.malware.is_none();
        let nearest = (verdict == Verdict::Blocked && is_wanted)
            .then(|| nearest::entry(list.entries.iter().map(|entry| &**entry), kind, shown))
            .flatten();
        let remedy = (verdict != Verdict::Admitted && is_wanted).then(|| suggest::entry_for(kind, shown, &CURSOR));
        let reason = doubt.map(str::to_owned).or_else(|| Some(nearest::difference(nearest?, kind, shown)));
        let hopeless = remedy
            .as_ref()
            .and_then(|remedy| remedy.as_ref().err())
            .map(|why| format!("; no tight entry can admit it, since {why}"));
        Self {
            server: shown,
            kind,
            names: server.names.iter().map(String::as_str).collect(),
            repositories: server.repositories.iter().map(String::as_str).collect(),
            verdict,
            entry: entry.or(nearest).map(Line::of),
            reason: reason
                .or_else(|| {
                    (verdict == Verdict::Blocked && is_wanted)
                        .then(|| "the list has no Command or URL entry".to_owned())
                })
                .map(|reason| reason + &hopeless.unwrap_or_default()),
            would_work: remedy.and_then(Result::ok),
            malware: server.malware.as_deref(),
        }
    }

    fn write(&self, out: &mut String, style: Style) {
        let (verdict, colour, label) = match self.verdict {
            _ if self.malware.is_some() => ("malware", AnsiColor::Red, "entry"),
            Verdict::Blocked => ("blocked", AnsiColor::Red, "nearest"),
            Verdict::Uncertain => ("uncertain", AnsiColor::Yellow, "entry"),
            Verdict::Admitted => ("admitted", AnsiColor::Green, "entry"),
        };
        heading(out, verdict, style.paint(colour), self.server, &self.repositories);
        if let Some(Line { text, line }) = &self.entry {
            detail(out, label, &format!("{text} (line {line})"));
            if self.verdict == Verdict::Blocked {
                detail(out, "", &carets(&safe::line(text), &safe::line(self.server)));
            }
        }
        if let Some(malware) = self.malware {
            detail(out, "because", malware);
            let also = if self.entry.is_some() { ", and the entry that admits it" } else { "" };
            detail(out, "remove", &format!("the server{also}"));
        }
        self.reason.iter().for_each(|reason| detail(out, "because", reason));
        self.would_work.iter().for_each(|entry| detail(out, "add", entry));
        out.push('\n');
    }
}

/// Marks the part of `entry` between what it shares with `server` at the start and at the end.
fn carets(entry: &str, server: &str) -> String {
    let shared = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| {
        a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let head = shared(&mut entry.chars(), &mut server.chars());
    let tail = shared(&mut entry[head..].chars().rev(), &mut server[head..].chars().rev());
    " ".repeat(display_width(&entry[..head])) + &"^".repeat(display_width(&entry[head..entry.len() - tail]).max(1))
}

fn problems(list: &List, index: usize, used: &BTreeSet<usize>) -> Vec<Problem> {
    let entry = &list.entries[index];
    let line = Line::of(entry);
    let problem = |problem, detail| Problem { entry: line.clone(), problem, detail };
    if let Some(dead) = unmatchable::diagnose(entry) {
        let instead = dead.instead.map(|instead| format!("; write {instead}")).unwrap_or_default();
        return vec![problem("cannot match", format!("{}{instead}", dead.cause))];
    }
    // Of two entries that cover each other, the later is the redundant one.
    let mut others = list.entries.iter().enumerate().filter(|(other, _)| *other != index);
    let wider = others.find(|(other, wide)| wide.covers(entry) && (*other < index || !entry.covers(wide)));
    let idle = match wider {
        Some((_, wide)) => {
            Some(problem("redundant", format!("line {} admits all that this does", Line::of(wide).line)))
        }
        None => (!used.contains(&line.line)).then(|| problem("unused", String::new())),
    };
    let excess = too_broad::excess(entry).map(|excess| {
        problem(if excess.is_wide_open { "too broad" } else { "loose" }, format!("also admits {}", excess.example))
    });
    excess.into_iter().chain(idle).collect()
}
