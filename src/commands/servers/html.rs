//! One page that needs no network. Every row is written here as escaped text; the script only sorts and hides.

use std::fmt::Write;

use super::usage::{self, Usage};
use super::{Inventory, Record};
use crate::analysis::State;
use crate::base::prose::count;
use crate::base::safe;
use crate::model::Surfaces;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = include_str!("page/page.js");
const TOP: usize = 8;

pub fn render(inventory: &Inventory) -> String {
    let groups = usage::by_identity(&inventory.servers);
    let mut blocked: Vec<_> = groups.iter().filter(|usage| !usage.blocked_in.is_empty()).collect();
    blocked.sort_by_key(|usage| std::cmp::Reverse(usage.blocked_in.len()));
    let headline = format!(
        "{} in {}, {} distinct; {} blocked somewhere.",
        count(inventory.servers.len(), "server"),
        count(inventory.coverage.repositories, "repository"),
        groups.len(),
        blocked.len(),
    );
    let fill = |slot: &str| match slot {
        "style" => STYLE.to_owned(),
        "script" => SCRIPT.to_owned(),
        "headline" => headline.clone(),
        "most-used" => ranking(groups.iter(), |usage| usage.repositories.len()),
        "most-blocked" => ranking(blocked.iter().copied(), |usage| usage.blocked_in.len()),
        "rows" => inventory.servers.iter().map(row).collect(),
        _ => inventory.coverage.closing().lines().map(|line| format!("<p>{}</p>", escape(line))).collect(),
    };
    // One pass over the template alone, so that a slot's name in a repository's text is never filled.
    PAGE.split("@@")
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { fill(part) } else { part.to_owned() })
        .collect()
}

fn ranking<'u>(groups: impl Iterator<Item = &'u Usage<'u>>, score: fn(&Usage) -> usize) -> String {
    let top: Vec<_> = groups.take(TOP).collect();
    let Some(most) = top.first().map(|usage| score(usage)) else { return "<li>None</li>".to_owned() };
    let item = |usage: &&Usage| {
        let score = score(usage);
        format!(
            r#"<li><code>{}</code><meter max="{most}" value="{score}"></meter><b>{score}</b></li>"#,
            escape(usage.identity)
        )
    };
    top.iter().map(item).collect()
}

fn row(record: &Record) -> String {
    let worst = record.worst().unwrap_or(State::Loads);
    let mut cells = format!(
        r#"<tr data-status="{}"><td>{}<small>{}:{}</small></td><td>{}<small>{}</small></td><td><code>{}</code><small>{}</small></td><td>{}</td>"#,
        worst.name(),
        escape(&record.repository),
        escape(
            record
                .path
                .strip_prefix(&record.repository)
                .and_then(|rest| rest.strip_prefix('/'))
                .unwrap_or(&record.path)
        ),
        record.line,
        escape(&record.name),
        escape(&record.client),
        escape(&record.identity),
        escape(if record.target == record.identity { "" } else { &record.target }),
        escape(record.package_version.as_deref().unwrap_or_default()),
    );
    for surface in Surfaces::NAMES {
        let name = record.status(surface).map_or("", |status| status.status.name());
        let _ = write!(cells, r#"<td><span data-status="{name}">{name}</span></td>"#);
    }
    cells
        + &format!(
            "<td>{}</td><td>{}</td></tr>\n",
            with_code(&record.reasons().join("; ")),
            escape(&record.auto_approved.join(", "))
        )
}

/// What a message has in backticks is set as code.
fn with_code(message: &str) -> String {
    let parts = message.split('`').map(escape).enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part }).collect()
}

fn escape(text: &str) -> String {
    safe::line(&safe::clip(text, 400))
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
