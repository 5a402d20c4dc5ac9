//! `--show-tools`: all the text that the model will read, for a person to read first.

use crate::base::safe;
use crate::model::observed::passage::{self, DESCRIPTION, INSTRUCTIONS};
use crate::model::observed::{Survey, Visit};

/// Starts each line of a server's own words, so that none can pass for a heading or a finding.
const MARGIN: &str = "│ ";

pub fn render(survey: &Survey) -> String {
    let mut out = String::new();
    for (name, visit) in survey.servers.iter().filter_map(|probed| Some((&probed.plan.name, probed.fullest()?))) {
        out += &format!("{} ({})\n\n{}", safe::line(&name.to_string()), safe::line(&name.source().name), server(visit));
    }
    safe::without_commands(out)
}

fn server(visit: &Visit) -> String {
    let mut out = String::new();
    if let Some(instructions) = &visit.instructions {
        out += &format!("  {INSTRUCTIONS}\n{}\n", quoted(&instructions.text, "    "));
    }
    for tool in visit.tools.iter().flatten() {
        out += &format!("  tool {}\n", one_line(&tool.name));
        for passage in &tool.passages {
            out += &match passage.place.as_str() {
                DESCRIPTION => quoted(&passage.text, "    "),
                place => format!("    {}\n{}", one_line(place), quoted(&passage.text, "      ")),
            };
        }
        out.push('\n');
    }
    out
}

fn one_line(text: &str) -> String {
    safe::line(&passage::visible(text)).into_owned()
}

/// Nothing is cut short, and long lines are wrapped, so that no words can wait beyond the edge of the screen.
fn quoted(text: &str, indent: &str) -> String {
    const WIDTH: usize = 80;
    let margin = format!("{indent}{MARGIN}");
    let options = textwrap::Options::new(WIDTH).initial_indent(&margin).subsequent_indent(&margin);
    let wrap =
        |line: &str| textwrap::fill(&one_line(&line.replace('\t', "    ")), &options).trim_end().to_owned() + "\n";
    text.lines().map(wrap).collect()
}
