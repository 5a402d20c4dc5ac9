//! A table of each server on each surface for one repository, and of the distinct servers for a fleet.

use anstyle::AnsiColor;

use super::concern::{self, ConcernKind};
use super::{Inventory, Record, usage};
use crate::analysis::State;
use crate::base::{prose, safe};
use crate::model::Surfaces;
use crate::report::Style;
use crate::report::table::{self, Cell};

const APPROVED: &str = "runs without asking";
const NAMES_SHOWN: usize = 4;
const LONGEST_REASON: usize = 300;
/// Of each kind of risk. The page has them all.
const CONCERNS_SHOWN: usize = 10;

pub fn render(inventory: &Inventory, style: Style) -> String {
    let coverage = &inventory.coverage;
    let is_fleet = coverage.repositories > 1 || !coverage.inventories.is_empty();
    let mut parts = match is_fleet {
        true => vec![concerns(inventory, style), fleet(inventory, style)],
        false => repository(inventory, style),
    };
    if inventory.servers.is_empty() {
        parts.push("No servers found.\n".to_owned());
    }
    parts.push(coverage.closing(style));
    parts.retain(|part| !part.is_empty());
    safe::without_commands(parts.join("\n"))
}

fn repository(inventory: &Inventory, style: Style) -> Vec<String> {
    let (offered, in_use): (Vec<_>, Vec<_>) = inventory.servers.iter().partition(|record| record.is_on_offer());
    let (cursors, others): (Vec<_>, Vec<_>) =
        in_use.into_iter().partition(|record| !record.surfaces.contains_key(&record.client));
    let state = |record: &Record, surface: &str| {
        record.status(surface).map_or_else(|| "".into(), |status| state_cell(status.status, style))
    };
    let on_surfaces = |record: &Record| Surfaces::NAMES.map(|surface| state(record, surface)).into();
    let in_client = |record: &Record| vec![record.client.as_str().into(), state(record, &record.client)];
    let offer = |record: &Record| vec![record.client.as_str().into(), "on offer".into()];
    let mut parts = vec![
        server_table(&cursors, &Surfaces::NAMES, on_surfaces, style),
        server_table(&others, &["client", "status"], in_client, style),
        server_table(&offered, &["client", "plugin"], offer, style),
    ];
    let mut projects = inventory.servers.iter().filter(|it| !it.place.is_personal()).map(|it| &it.place.project);
    let is_monorepo = projects.next().is_some_and(|first| projects.any(|project| project != first));
    let reasons = inventory.servers.iter().flat_map(|record| reasons(record, is_monorepo));
    parts.push(reasons.map(|line| style.wrap_lines(&safe::line(&line))).collect());
    if !cursors.is_empty() {
        let lines = [
            "The CLI asks before it starts a project's server.",
            "A cloud agent has only those added in the dashboard.",
        ];
        parts.push(lines.map(|line| style.wrap_lines(line)).concat());
    }
    parts
}

fn server_table(records: &[&Record], middle: &[&str], cells: impl Fn(&Record) -> Vec<Cell>, style: Style) -> String {
    if records.is_empty() {
        return String::new();
    }
    let row = |record: &&Record| {
        let approved = match record.approves_all_tools() {
            true => "all tools".to_owned(),
            false => prose::list(&record.auto_approved, NAMES_SHOWN),
        };
        let place = format!("{}:{}", record.place.path, record.place.line);
        [vec![record.name.as_str().into()], cells(record), vec![place.into(), approved.into()]].concat()
    };
    table::render(&[&["server"], middle, &["defined in", APPROVED]].concat(), &[], records.iter().map(row), style)
}

/// Why the server does not simply load, and its risks.
fn reasons(record: &Record, names_project: bool) -> Vec<String> {
    let name = if names_project { format!("{} in {}", record.name, record.place.project) } else { record.name.clone() };
    let mut faults: Vec<_> =
        Surfaces::NAMES.into_iter().filter_map(|surface| Some((surface, record.status(surface)?))).collect();
    faults.retain(|(_, status)| status.is_fault());
    let mut lines = Vec::new();
    for group in faults.chunk_by(|(_, a), (_, b)| a.reason == b.reason) {
        let status = group[0].1;
        let who = if record.surfaces.contains_key(&record.client) {
            record.client.clone()
        } else {
            prose::list(group.iter().map(|(surface, _)| surface), group.len())
        };
        let reason = safe::clip(status.reason.as_deref().unwrap_or_default(), LONGEST_REASON);
        let rule = status.rule.as_ref().map(|rule| format!(" [{rule}]")).unwrap_or_default();
        lines.push(format!("{name} ({who}): {reason}{rule}"));
    }
    let is_said = |risk: &str| faults.iter().any(|(_, status)| status.reason.as_deref() == Some(risk));
    let risks = record.risks.iter().filter(|risk| !is_said(&risk.message));
    lines.extend(risks.map(|risk| format!("{name}: {}", risk.message)));
    lines
}

fn state_cell(state: State, style: Style) -> Cell {
    let colour = match state {
        State::Loads => AnsiColor::Green,
        State::Unknown | State::Off | State::Shadowed => AnsiColor::Cyan,
        State::AtRisk => AnsiColor::Yellow,
        State::Blocked | State::Dropped => AnsiColor::Red,
    };
    Cell::painted(state.name(), style.paint(colour))
}

fn fleet(inventory: &Inventory, style: Style) -> String {
    let groups = usage::by_server(&inventory.servers);
    if groups.is_empty() {
        return String::new();
    }
    let number = |count: usize| if count == 0 { String::new() } else { count.to_string() };
    let rows = groups.iter().map(|usage| {
        let users = &usage.users;
        vec![
            usage.title().into(),
            if usage.is_only_on_offer() { "on offer".into() } else { number(users.repositories.len()).into() },
            number(users.people.len()).into(),
            Cell::painted(&number(usage.blocked.count()), style.paint(AnsiColor::Red)),
            usage.describe_versions(NAMES_SHOWN).into(),
            prose::list(users.repositories.iter().chain(&users.people), NAMES_SHOWN).into(),
        ]
    });
    table::render(&["server", "repos", "people", "blocked", "versions", "users"], &["users"], rows, style)
}

fn concerns(inventory: &Inventory, style: Style) -> String {
    let concerns = concern::all(inventory);
    let sections = concerns.chunk_by(|a, b| a.kind == b.kind).map(|group| {
        let kind = group[0].kind;
        let colour = style.paint(if kind == ConcernKind::Malware { AnsiColor::Red } else { AnsiColor::Yellow });
        let mut out = format!("{colour}{}{colour:#}\n", kind.heading());
        let shown = if kind == ConcernKind::Malware { group.len() } else { CONCERNS_SHOWN };
        for concern in group.iter().take(shown) {
            out += &style.wrap(&safe::line(&safe::clip(&concern.message, LONGEST_REASON)), "  ", "  ");
            out += &style.wrap(&safe::line(&concern.users.describe(NAMES_SHOWN)), "    ", "    ");
        }
        if group.len() > shown {
            out += &format!("  and {} more, which `--format html` lists\n", group.len() - shown);
        }
        out
    });
    sections.collect::<Vec<_>>().join("\n")
}
