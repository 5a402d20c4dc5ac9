//! `check`'s JSON report, with Cursor's versions and a row for each server on each runtime.

use serde::Serialize;

use super::chart::{Case, Chart, Row};
use crate::base::json;
use crate::lint::machine::Health;
use crate::report::json::JsonReport;

#[derive(Serialize)]
struct DoctorReport<'r> {
    #[serde(flatten)]
    report: JsonReport<'r>,
    cursor: Vec<Installed<'r>>,
    servers: Vec<Server<'r>>,
}

#[derive(Serialize)]
struct Installed<'r> {
    surface: Option<&'static str>,
    version: Option<&'r str>,
}

#[derive(Serialize)]
struct Server<'r> {
    name: String,
    path: &'r str,
    origin: Option<&'r str>,
    client: &'static str,
    runtime: &'static str,
    state: Health,
    rule: Option<&'static str>,
    reason: Option<&'r str>,
    launcher: Option<&'r str>,
    last_attempt: Option<&'r str>,
}

pub fn render(chart: &Chart) -> String {
    let installed = chart.machine.installed.iter();
    json::to_string(&DoctorReport {
        report: JsonReport::of(chart.report),
        cursor: installed
            .map(|it| Installed { surface: it.surface.names().next(), version: it.version.as_deref() })
            .collect(),
        servers: chart.cases.iter().flat_map(|case| case.rows.iter().map(|row| server(case, row))).collect(),
    })
}

fn server<'r>(case: &Case<'r>, row: &Row<'r>) -> Server<'r> {
    Server {
        name: case.name.to_string(),
        path: &case.name.source().name,
        origin: case.origin,
        client: case.client.id,
        runtime: row.runtime.id,
        state: row.reason.health,
        rule: row.reason.finding.map(|finding| finding.rule.id),
        reason: row.reason.message,
        launcher: row.launcher,
        last_attempt: row.history.attempt.as_ref().map(|attempt| attempt.time.as_str()).filter(|time| !time.is_empty()),
    }
}
