//! `allowlist check`: the servers that a list blocks, then what is wrong with the list itself.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::AnsiColor;
use jiff::civil::Date;
use serde::Serialize;
use textwrap::core::display_width;

use super::export::line_of;
use super::lines::{detail, heading, paragraphs};
use super::list::Verdict;
use super::{DistinctServer, Fleet, List};
use crate::base::{parallel, prose, safe};
use crate::clients::CURSOR;
use crate::commands::servers::Coverage;
use crate::policy::advice::{nearest, suggest, too_broad, unmatchable};
use crate::policy::{Entry, SubjectKind};
use crate::report::Style;
use crate::values::path;

const LAUNCHER_PATHS: &str = "These verdicts follow Cursor's SDK, which compares a command as written. Cursor's \
    documentation expects a launcher's full path: see `allowlist suggest --any-path`.";
/// Problems that block nothing and let in little, which are counted unless all is asked for.
const MINOR_PROBLEMS: [&str; 3] = ["unused", "redundant", "loose"];

#[derive(Serialize)]
pub struct Review<'r> {
    version: u32,
    servers: Vec<Row<'r>>,
    entries: Vec<Problem>,
    notices: Vec<String>,
    #[serde(flatten)]
    coverage: &'r Coverage,
    #[serde(skip)]
    is_policy: bool,
}

#[derive(Serialize)]
struct Row<'r> {
    server: &'r str,
    kind: SubjectKind,
    names: BTreeSet<&'r str>,
    repositories: BTreeSet<&'r str>,
    verdict: Verdict,
    /// The entry that admits it, or else the nearest one for the same server.
    entry: Option<Line>,
    reason: Option<String>,
    would_work: Option<String>,
    malware: Option<&'r str>,
    /// The entry's text is what differs.
    #[serde(skip)]
    is_slip: bool,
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
        Self { text: entry.text.to_string(), line: line_of(entry) }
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
        let admitted = servers.iter().filter(|row| row.verdict != Verdict::Blocked);
        let mut used: BTreeSet<_> = admitted.filter_map(|row| Some(row.entry.as_ref()?.line)).collect();
        // A policy also serves the other clients.
        used.extend(list.exported.iter().flat_map(|exported| &exported.lines_in_use));
        let mut entries: Vec<_> = parallel::map_many(list.written(), |entry| problems(list, entry, &used, fleet.today))
            .into_iter()
            .flatten()
            .collect();
        entries.dedup_by(|next, kept| next.entry == kept.entry && next.problem == kept.problem);

        let is_bare = |row: &Row| {
            row.kind == SubjectKind::Command
                && !row.server.split(' ').next().unwrap_or_default().contains(path::SEPARATORS)
        };
        let depends_on_path = servers
            .iter()
            .any(|row| is_bare(row) && row.entry.as_ref().is_some_and(|entry| !entry.text.starts_with('*')));
        let mut notices: Vec<_> = list.exported.iter().flat_map(|exported| exported.notes.clone()).collect();
        notices.extend(
            list.is_empty.then(|| "The list is empty, and Cursor takes an empty list to allow everything.".to_owned()),
        );
        notices.extend(depends_on_path.then(|| LAUNCHER_PATHS.to_owned()));
        Self { version: 1, servers, entries, notices, coverage: &fleet.coverage, is_policy: list.exported.is_some() }
    }

    /// Whether the list admits every server, and none of them is malware.
    pub fn passes(&self) -> bool {
        self.servers.iter().all(Row::passes)
    }

    pub fn render(&self, shows_all: bool, style: Style) -> String {
        let mut out = String::new();
        self.servers
            .iter()
            .filter(|row| shows_all || !row.passes())
            .for_each(|row| row.write(&mut out, self.is_policy, style));
        let (shown, counted): (Vec<_>, Vec<_>) =
            self.entries.iter().partition(|entry| shows_all || !MINOR_PROBLEMS.contains(&entry.problem));
        for Problem { entry, problem, detail: why } in &shown {
            let colour = style.paint(AnsiColor::Yellow);
            let _ = writeln!(out, "{colour}{problem:<13}{colour:#}{} (line {})", safe::line(&entry.text), entry.line);
            if !why.is_empty() {
                detail(&mut out, "", why);
            }
        }
        out.push_str(if shown.is_empty() { "" } else { "\n" });
        out += &paragraphs(&self.notices, style);
        let [admitted, blocked, uncertain] = [Verdict::Admitted, Verdict::Blocked, Verdict::Uncertain]
            .map(|verdict| self.servers.iter().filter(|row| row.verdict == verdict).count());
        let servers = prose::count(self.servers.len(), "distinct server");
        let _ = writeln!(out, "{servers}: {admitted} admitted, {blocked} blocked, {uncertain} uncertain.");
        let minor = MINOR_PROBLEMS.map(|name| (counted.iter().filter(|entry| entry.problem == name).count(), name));
        let minor = minor.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}"));
        if !counted.is_empty() {
            let _ = writeln!(out, "Entries: {}.", minor.collect::<Vec<_>>().join(", "));
        }
        if !shows_all && (!counted.is_empty() || self.servers.iter().any(Row::passes)) {
            out += "`--all` lists what is only counted here.\n";
        }
        safe::without_commands(out + &self.coverage.closing(style))
    }
}

impl<'r> Row<'r> {
    fn of(list: &List, server: &'r DistinctServer) -> Self {
        let (kind, shown) = (server.subject.kind, &server.shown);
        let (verdict, entry, doubt) = list.judge(&server.subject);
        let mut row = Self {
            server: shown,
            kind,
            names: server.names.iter().map(String::as_str).collect(),
            repositories: server.repositories.iter().map(String::as_str).collect(),
            verdict,
            entry: entry.map(Line::of),
            reason: doubt.map(str::to_owned),
            would_work: None,
            malware: server.malware.as_deref(),
            is_slip: false,
        };
        if verdict == Verdict::Admitted || server.malware.is_some() {
            return row;
        }
        let omission = list.exported.as_ref().and_then(|exported| exported.omissions.get(shown));
        if let Some(refusal) = omission.map(|omission| &omission.refusal).filter(|refusal| refusal.cause.is_some())
            && (verdict == Verdict::Blocked || refusal.is_final)
        {
            return Self { entry: refusal.entry.as_deref().map(Line::of), reason: refusal.cause.clone(), ..row };
        }
        let mut reason = row.reason.take().unwrap_or_else(|| "no entry names this server".to_owned());
        if let Some(nearest) = list.written().nearest(kind, shown, |_| true).filter(|_| verdict == Verdict::Blocked) {
            reason = nearest::difference(nearest, kind, shown);
            (row.entry, row.is_slip) = (Some(Line::of(nearest)), nearest.kind() == Some(kind));
        }
        match suggest::entry_for(kind, shown, &CURSOR) {
            Ok(entry) => row.would_work = Some(entry),
            Err(why) => reason += &format!("; no tight entry can admit it, since {why}"),
        }
        Self { reason: Some(reason), ..row }
    }

    fn passes(&self) -> bool {
        self.verdict == Verdict::Admitted && self.malware.is_none()
    }

    fn write(&self, out: &mut String, is_policy: bool, style: Style) {
        let (verdict, colour, label) = match self.verdict {
            _ if self.malware.is_some() => ("malware", AnsiColor::Red, "entry"),
            Verdict::Blocked => ("blocked", AnsiColor::Red, "nearest"),
            Verdict::Uncertain => ("uncertain", AnsiColor::Yellow, "entry"),
            Verdict::Admitted => ("admitted", AnsiColor::Green, "entry"),
        };
        heading(out, verdict, style.paint(colour), self.server, &self.repositories);
        if let Some(Line { text, line }) = &self.entry {
            detail(out, label, &format!("{text} (line {line})"));
            if self.is_slip {
                detail(out, "", &carets(&safe::line(text), &safe::line(self.server)));
            }
        }
        if let Some(malware) = self.malware {
            detail(out, "because", malware);
            let also = if self.entry.is_some() { ", and the entry that admits it" } else { "" };
            detail(out, "remove", &format!("the server{also}"));
        }
        self.reason.iter().for_each(|reason| detail(out, "because", reason));
        if let Some(entry) = &self.would_work {
            detail(out, "add", &if is_policy { suggest::policy_line(self.kind, entry) } else { entry.clone() });
        }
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

fn problems(list: &List, entry: &Entry, used: &BTreeSet<usize>, today: Date) -> Vec<Problem> {
    let line = Line::of(entry);
    let problem = |problem, detail| Problem { entry: line.clone(), problem, detail };
    if let Some(expiry) = entry.limits.expired(today) {
        return vec![problem("expired", format!("its last day was {}", expiry.date))];
    } else if let Some(dead) = unmatchable::diagnose(entry) {
        let instead = dead.instead.map(|instead| format!("; write {instead}")).unwrap_or_default();
        return vec![problem("cannot match", format!("{}{instead}", dead.cause))];
    }
    // Of two entries that cover each other, the later is the redundant one.
    let is_unconditional =
        |wide: &Entry| wide.limits.expires.is_none() && !wide.limits.is_limited() && entry.env.is_empty();
    let wider = list
        .written()
        .covering(entry)
        .find(|wide| is_unconditional(wide) && (line_of(wide) < line.line || !entry.covers(wide)));
    let idle = match wider {
        Some(wide) => Some(problem("redundant", format!("line {} admits all that this does", line_of(wide)))),
        None => (!used.contains(&line.line)).then(|| problem("unused", String::new())),
    };
    let excess = too_broad::excess(entry).map(|excess| {
        problem(if excess.is_wide_open { "too broad" } else { "loose" }, format!("also admits {}", excess.example))
    });
    excess.into_iter().chain(idle).collect()
}
