//! What each server came to, as a table or as JSON, beside the findings.

use std::collections::BTreeMap;

use serde::Serialize;

use super::tools;
use crate::base::{json, prose, safe};
use crate::lint::Report;
use crate::model::Surfaces;
use crate::model::observed::{Invocation, MODERN, Outcome, Probed, Survey, Tool, Visit, describe, passage};
use crate::report::json::JsonReport;
use crate::report::{ReportFormat, Style, table};
use crate::secrets;

const COLUMNS: [&str; 10] =
    ["server", "surface", "transport", "stage", "time", "protocol", "tools", "prompts", "resources", "size"];
const OPTIONAL_COLUMNS: [&str; 4] = ["resources", "prompts", "protocol", "transport"];

#[derive(Serialize)]
struct ProbeReport<'r> {
    #[serde(flatten)]
    report: JsonReport<'r>,
    servers: &'r [Row<'r>],
}

/// One server on one surface.
#[derive(Default, Serialize)]
struct Row<'s> {
    name: String,
    path: &'s str,
    client: &'static str,
    surface: Option<&'static str>,
    transport: Option<&'static str>,
    stage: &'static str,
    milliseconds: Option<u128>,
    protocol: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'s str>,
    tools: Option<Vec<Listed<'s>>>,
    prompts: Option<usize>,
    resources: Option<usize>,
    bytes: Option<usize>,
    call: Option<Called<'s>>,
}

#[derive(Serialize)]
struct Listed<'s> {
    name: &'s str,
    hash: &'s str,
    bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<BTreeMap<String, String>>,
}

#[derive(Serialize)]
struct Called<'s> {
    tool: String,
    outcome: Outcome,
    text: &'s str,
}

/// For standard output, and for standard error where the format has no place for the table.
pub fn render(
    survey: &Survey,
    report: &Report,
    format: ReportFormat,
    shows_tools: bool,
    style: Style,
) -> (String, String) {
    let rows: Vec<_> = survey.servers.iter().flat_map(|probed| rows(survey, probed, shows_tools)).collect();
    let text = || if shows_tools { tools::render(survey, style) + &text(&rows, style) } else { text(&rows, style) };
    match format {
        ReportFormat::Json => {
            let json = json::to_string(&ProbeReport { report: JsonReport::of(report), servers: &rows });
            (passage::escaped_in_json(&json), String::new())
        }
        ReportFormat::Text => (text() + &report.render(format, style), String::new()),
        _ => (report.render(format, style), text()),
    }
}

/// What the reader should know of the probe itself, and is no fault of a server's.
pub fn notices(survey: &Survey) -> impl Iterator<Item = String> {
    survey.servers.iter().flat_map(|probed| {
        let mut notices = Vec::new();
        for (invocation, visit) in probed.attempts() {
            notices.extend(invocation.caveats.iter().cloned());
            if !invocation.unset.is_empty() && visit.tools.as_ref().is_some_and(|tools| !tools.is_empty()) {
                notices.push(format!("not set, so passed as written: {}", prose::list(&invocation.unset, 8)));
            }
            if visit.version == Some(MODERN) && invocation.program().is_some() {
                notices.push(format!("it speaks only revision {MODERN}, which the client may not use on stdio"));
            }
            if visit.tools.is_some() && (visit.prompts.is_none() || visit.resources.is_none()) {
                let surface = Some(invocation.surface).filter(|surface| !surface.is_all());
                let who = surface.map(|surface| format!(" for {}", describe(surface))).unwrap_or_default();
                notices.push(format!("its prompts or resources could not be counted{who}"));
            }
        }
        notices.dedup();
        notices.extend(probed.plan.refusal.map(|why| format!("not probed, since {why}")));
        notices.into_iter().map(|notice| format!("`{}`: {notice}.", probed.plan.name))
    })
}

fn rows<'s>(survey: &'s Survey, probed: &'s Probed, shows_tools: bool) -> Vec<Row<'s>> {
    let name = &probed.plan.name;
    let blank = || Row {
        name: name.to_string(),
        path: &name.source().name,
        client: survey.options.client,
        stage: "rejected",
        ..Row::default()
    };
    let listed = |tool: &'s Tool| {
        let text = shows_tools.then(|| passage::by_place(&tool.passages));
        Listed { name: &tool.name, hash: &tool.hash, bytes: tool.size, text }
    };
    let row = |(invocation, visit): (&Invocation, &'s Visit)| Row {
        surface: Surfaces::names(invocation.surface).next().filter(|_| invocation.surface != Surfaces::all()),
        transport: Some(visit.transport),
        stage: visit.stage().name(),
        milliseconds: Some(visit.elapsed.as_millis()),
        protocol: visit.version,
        instructions: visit.instructions.as_ref().filter(|_| shows_tools).map(|it| it.text.as_str()),
        tools: visit.tools.as_ref().map(|tools| tools.iter().map(listed).collect()),
        prompts: visit.prompts,
        resources: visit.resources,
        bytes: visit.size(),
        call: survey.options.call.as_ref().zip(visit.answer.as_ref()).map(|(call, answer)| Called {
            tool: secrets::masked(&call.tool),
            outcome: answer.outcome,
            text: &answer.text,
        }),
        ..blank()
    };
    if probed.plan.refusal.is_some() { vec![blank()] } else { probed.attempts().map(row).collect() }
}

fn text(rows: &[Row], style: Style) -> String {
    fn or_dash(value: Option<impl ToString>) -> String {
        value.map_or_else(|| "-".to_owned(), |value| value.to_string())
    }
    if rows.is_empty() {
        return String::new();
    }
    let cells = rows.iter().map(|row| {
        let cells = [
            row.name.clone(),
            or_dash(row.surface),
            or_dash(row.transport),
            row.stage.to_owned(),
            or_dash(row.milliseconds.map(|time| format!("{time} ms"))),
            or_dash(row.protocol),
            or_dash(row.tools.as_ref().map(Vec::len)),
            or_dash(row.prompts),
            or_dash(row.resources),
            or_dash(row.bytes.map(prose::size)),
        ];
        cells.map(Into::into).into()
    });
    let mut out = table::render(&COLUMNS, &OPTIONAL_COLUMNS, cells, style) + "\n";
    for Called { tool, outcome, text } in rows.iter().filter_map(|row| row.call.as_ref()) {
        out += &format!("The call to `{}` {}.\n", safe::line(tool), outcome.phrase());
        out.extend(text.lines().map(|line| format!("  {}\n", safe::line(line))));
        out.push('\n');
    }
    safe::without_commands(out)
}
