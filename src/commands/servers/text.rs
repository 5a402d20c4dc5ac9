//! A table for one project, and an inventory for many.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anstyle::AnsiColor;

use super::{Inventory, Record, usage};
use crate::analysis::State;
use crate::base::{prose, safe};
use crate::model::Surfaces;
use crate::report::Style;
use crate::report::table::{self, Cell};

pub fn render(inventory: &Inventory, style: Style) -> String {
    let body = match inventory.servers.len() {
        0 => "No servers found.\n".to_owned(),
        _ if inventory.is_one_project() => project(inventory, style),
        _ => fleet(inventory, style),
    };
    safe::without_commands(format!("{body}\n{}", inventory.coverage.closing()))
}

fn project(inventory: &Inventory, style: Style) -> String {
    let (cursor, others): (Vec<_>, Vec<_>) =
        inventory.servers.iter().partition(|record| !record.surfaces.contains_key(&record.client));
    let surfaces: Vec<_> = Surfaces::NAMES
        .into_iter()
        .filter(|surface| cursor.iter().any(|record| record.surfaces.contains_key(*surface)))
        .collect();
    let row = |record: &Record, middle: Vec<Cell>| {
        let approved = if record.auto_approved.iter().any(|tool| tool == "*") {
            "all tools".to_owned()
        } else {
            prose::list(&record.auto_approved, 6)
        };
        [
            vec![record.name.as_str().into()],
            middle,
            vec![format!("{}:{}", record.path, record.line).into(), approved.into()],
        ]
        .concat()
    };
    let state = |record: &Record, surface: &str| {
        record.status(surface).map_or_else(|| "".into(), |status| cell(status.status, style))
    };
    let mut tables = Vec::new();
    if !cursor.is_empty() {
        let columns = [&["server"], &surfaces[..], &["defined in", "runs without asking"]].concat();
        tables.push(table::render(
            &columns,
            cursor.iter().map(|record| row(record, surfaces.iter().map(|surface| state(record, surface)).collect())),
        ));
    }
    if !others.is_empty() {
        let rows =
            others.iter().map(|record| row(record, vec![record.client.as_str().into(), state(record, &record.client)]));
        tables.push(table::render(&["server", "client", "status", "defined in", "runs without asking"], rows));
    }
    let mut reasons = String::new();
    for record in &inventory.servers {
        let mut faults: Vec<_> =
            Surfaces::NAMES.into_iter().filter_map(|surface| Some((surface, record.status(surface)?))).collect();
        faults.retain(|(_, status)| status.status != State::Loads);
        for group in faults.chunk_by(|(_, a), (_, b)| a.reason == b.reason) {
            let status = group[0].1;
            let place = if record.surfaces.contains_key(&record.client) {
                record.client.clone()
            } else {
                prose::list(group.iter().map(|(surface, _)| surface), 3)
            };
            let rule = status.rule.as_ref().map(|rule| format!(" [{rule}]")).unwrap_or_default();
            let line = format!(
                "{} ({place}): {}{rule}",
                record.name,
                safe::clip(status.reason.as_deref().unwrap_or_default(), 300)
            );
            let _ = writeln!(reasons, "{}", safe::line(&line));
        }
        let is_said = |risk: &str| faults.iter().any(|(_, status)| status.reason.as_deref() == Some(risk));
        for risk in record.risks.iter().filter(|risk| !is_said(&risk.message)) {
            let _ = writeln!(reasons, "{}", safe::line(&format!("{}: {}", record.name, risk.message)));
        }
    }
    let footnote =
        "The CLI asks before it starts a project's server. A cloud agent has only those added in the dashboard.\n";
    let parts = tables.into_iter().chain([reasons]).chain((!cursor.is_empty()).then(|| footnote.to_owned()));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn cell(state: State, style: Style) -> Cell {
    let colour = match state {
        State::Loads => AnsiColor::Green,
        State::Unknown | State::Off | State::Shadowed => AnsiColor::Cyan,
        State::AtRisk => AnsiColor::Yellow,
        State::Blocked | State::Dropped => AnsiColor::Red,
    };
    Cell::painted(state.name(), style.paint(colour))
}

fn fleet(inventory: &Inventory, style: Style) -> String {
    let groups = usage::by_identity(&inventory.servers);
    let rows = groups.iter().map(|usage| {
        let has_several = usage.versions.len() > 1;
        let versions = usage.versions.iter().map(|(version, users)| {
            if has_several { format!("{version} ({})", users.len()) } else { (*version).to_owned() }
        });
        let blocked = if usage.blocked_in.is_empty() { String::new() } else { usage.blocked_in.len().to_string() };
        vec![
            usage.identity.into(),
            usage.repositories.len().to_string().into(),
            Cell::painted(&blocked, style.paint(AnsiColor::Red)),
            prose::list(versions, 4).into(),
            prose::list(&usage.repositories, 4).into(),
        ]
    });
    table::render(&["package or URL", "used in", "blocked in", "versions", "repositories"], rows) + &risks(inventory)
}

/// One line for each risk, the gravest first, with the repositories that have it.
fn risks(inventory: &Inventory) -> String {
    let mut users = BTreeMap::<_, BTreeSet<_>>::new();
    for record in &inventory.servers {
        for risk in &record.risks {
            users.entry((Reverse(risk.kind), &risk.message)).or_default().insert(&record.repository);
        }
    }
    let lines = users.iter().map(|((_, risk), users)| format!("{risk}, in {}", prose::list(users, 4)));
    let lines: String = lines.map(|line| format!("{}\n", safe::line(&line))).collect();
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}
