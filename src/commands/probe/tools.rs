//! `--show-tools`: all the text that the model will read, for a person to read first.

use crate::base::safe;
use crate::model::observed::passage::{self, DESCRIPTION, INSTRUCTIONS};
use crate::model::observed::{Survey, Visit};
use crate::report::Style;

/// Starts each line of a server's own words, so that none can pass for a heading or a finding.
const MARGIN: &str = "│ ";

pub fn render(survey: &Survey, style: Style) -> String {
    let mut out = String::new();
    for (name, visit) in survey.servers.iter().filter_map(|probed| Some((&probed.plan.name, probed.fullest()?))) {
        out += &format!(
            "{} ({})\n\n{}",
            safe::line(&name.to_string()),
            safe::line(&name.source().name),
            server(visit, style)
        );
    }
    safe::without_commands(out)
}

fn server(visit: &Visit, style: Style) -> String {
    let mut out = String::new();
    if let Some(instructions) = &visit.instructions {
        out += &format!("  {INSTRUCTIONS}\n{}\n", quoted(&instructions.text, "    ", style));
    }
    for tool in visit.tools.iter().flatten() {
        out += &format!("  tool {}\n", one_line(&tool.name));
        for passage in &tool.passages {
            out += &match passage.place.as_str() {
                DESCRIPTION => quoted(&passage.text, "    ", style),
                place => format!("    {}\n{}", one_line(place), quoted(&passage.text, "      ", style)),
            };
        }
        out.push('\n');
    }
    out
}

fn one_line(text: &str) -> String {
    safe::line(&passage::visible(text)).into_owned()
}

/// Nothing is cut short.
fn quoted(text: &str, indent: &str, style: Style) -> String {
    let margin = format!("{indent}{MARGIN}");
    text.lines().map(|line| style.wrap(&one_line(&line.replace('\t', "    ")), &margin, &margin)).collect()
}
