use std::cmp::Reverse;

use crate::base::prose::{self, size};
use crate::lint::{Rule, Sink, VisitContext};

pub const RULE: Rule = rule!("tool-list-too-large").on_visit(check);

/// Just under the smallest list that is known to have been dropped.
const LIMIT: usize = 200_000;
const HEAVIEST_SHOWN: usize = 3;
const OUTPUT_SCHEMA_KEY: &str = ",\"outputSchema\":";

fn check(cx: &VisitContext, out: &mut Sink) {
    let Some(total) = cx.visit.size().filter(|total| *total >= LIMIT) else { return };
    let mut tools: Vec<_> = cx.tools().iter().collect();
    tools.sort_by_key(|tool| Reverse(tool.size));
    let heaviest = tools.iter().take(HEAVIEST_SHOWN).map(|tool| format!("`{}` ({})", tool.name, size(tool.size)));
    let schemas = tools.iter().filter_map(|tool| tool.definition.get("outputSchema"));
    let spared: usize = schemas.map(|schema| OUTPUT_SCHEMA_KEY.len() + schema.to_string().len()).sum();
    let without = match spared {
        0 => "None has an `outputSchema` to leave out.".to_owned(),
        _ => format!("Without `outputSchema` the list has {}.", size(total.saturating_sub(spared))),
    };
    let (name, heaviest) = (&cx.server.name, prose::list(heaviest, HEAVIEST_SHOWN));
    out.warning(name, format!("`{name}` lists {} of tools, which Cursor may drop without a word", size(total)))
        .help(format!("The heaviest: {heaviest}. {without} Have the server offer fewer or smaller tools."));
}
