//! A paragraph for each server, the worst first. It is wrapped even in a pipe, since it is made to be pasted.

use std::env::consts::OS;

use anstyle::AnsiColor;
use foldhash::HashSet;

use super::chart::{Case, Chart, Row};
use crate::base::{prose, safe};
use crate::lint::Finding;
use crate::lint::machine::Health;
use crate::model::machine::{Ending, Installed};
use crate::model::{Severity, Surfaces};
use crate::report::{Style, summary};

const WIDTH: usize = 80;
const HEALTHS: [Health; 5] = [Health::Fails, Health::AtRisk, Health::Unknown, Health::Works, Health::Unused];

struct Page<'c> {
    out: String,
    style: Style,
    /// The findings that have had their cure printed. One fault of a file can be the reason of every server in it.
    cured: HashSet<(&'c str, &'c str)>,
}

pub fn render(chart: &Chart, style: Style) -> String {
    let mut page = Page { out: String::new(), style, cured: HashSet::default() };
    page.paragraph("", "", &versions(&chart.machine.installed));
    page.out.push('\n');
    for finding in chart.report.findings.iter().filter(|finding| !is_shown_with_a_server(chart, finding)) {
        let health = if finding.severity == Severity::Error { Health::Fails } else { Health::AtRisk };
        page.heading(health, &finding.at.source.name, &format!("line {}", finding.at.start().line));
        page.fault("", finding);
        page.out.push('\n');
    }
    chart.cases.iter().for_each(|case| page.case(case));
    let notices = summary::unread_lines(&chart.report.unread).chain(chart.report.notices.iter().cloned());
    notices.for_each(|notice| page.paragraph("", "  ", &notice));
    page.paragraph("", "", &counts(chart));
    safe::without_commands(page.out)
}

fn is_shown_with_a_server(chart: &Chart, finding: &Finding) -> bool {
    let is_in_file = |case: &Case| finding.at.is_in(case.name.source());
    finding.server.is_some() || chart.cases.iter().any(is_in_file)
}

impl<'c> Page<'c> {
    fn case(&mut self, case: &Case<'c>) {
        let place = match case.origin {
            Some(origin) => format!("from {origin}"),
            None => format!("{}:{}", case.name.source().name, case.name.location().start().line),
        };
        self.heading(case.health(), &case.name.to_string(), &place);
        let mut shown = Vec::new();
        let said: Vec<_> =
            case.rows.iter().map(|row| (row, row.reason.message.map_or_else(|| seen(row), str::to_owned))).collect();
        for alike in said.chunk_by(|(_, a), (_, b)| a == b) {
            let surfaces: Surfaces = alike.iter().map(|(row, _)| row.runtime.surfaces).collect();
            let ((row, text), who) = (&alike[0], format!("{}: ", case.client.who(surfaces)));
            match row.reason.finding {
                Some(finding) => self.fault(&who, finding),
                None => self.paragraph("  ", "    ", &format!("{who}{text}")),
            }
            shown.push(text.as_str());
        }
        for finding in case.findings.iter().filter(|finding| !shown.contains(&finding.message.as_str())) {
            let lead = if finding.severity == Severity::Note { "Note for" } else { "Also in" };
            self.fault(&format!("{lead} {}: ", case.client.who(finding.breaks.surfaces)), finding);
        }
        self.out.push('\n');
    }

    fn heading(&mut self, health: Health, name: &str, place: &str) {
        let (mark, colour) = match health {
            Health::Fails => ('✗', AnsiColor::Red),
            Health::AtRisk => ('!', AnsiColor::Yellow),
            Health::Unknown => ('?', AnsiColor::Cyan),
            Health::Works => ('✓', AnsiColor::Green),
            Health::Unused => ('-', AnsiColor::BrightBlack),
        };
        let colour = self.style.paint(colour);
        self.out += &format!("{colour}{mark} {}{colour:#} ({})\n", safe::line(name), safe::line(place));
    }

    fn fault(&mut self, lead: &str, finding: &'c Finding) {
        self.paragraph("  ", "    ", &format!("{lead}{} [{}]", finding.message, finding.rule.id));
        if finding.help.is_empty() {
            return;
        } else if !self.cured.insert((&finding.message, &finding.help)) {
            return self.paragraph("    → ", "", "As above.");
        }
        // A help may open with a server's own words, which go line by line.
        let quoted = finding.help.strip_prefix('«').and_then(|rest| rest.rsplit_once("» "));
        for line in quoted.iter().flat_map(|(words, _)| words.split(" | ")) {
            self.paragraph("    │ ", "    │   ", line);
        }
        self.paragraph("    → ", "      ", quoted.map_or(&finding.help, |(_, cure)| cure));
    }

    fn paragraph(&mut self, first: &str, later: &str, text: &str) {
        let style = Style { width: Some(self.style.width.map_or(WIDTH, |width| width.min(WIDTH))), ..self.style };
        self.out += &style.wrap(&safe::line(text), first, later);
    }
}

/// What is known of a server that nothing speaks against.
fn seen(row: &Row) -> String {
    let with =
        |tools: Option<usize>| tools.map(|tools| format!(" with {}", prose::count(tools, "tool"))).unwrap_or_default();
    let mut parts = vec![match row.history.attempt.as_ref().map(|attempt| (attempt.ending, attempt)) {
        Some((Ending::Connected { tools }, attempt)) => {
            let tools = tools.or(row.history.cache.as_ref().map(|cache| cache.tools.len()));
            let since = if attempt.is_outdated { ", before the file last changed" } else { "" };
            format!("connected at {}{}{since}", attempt.time, with(tools))
        }
        Some((Ending::Open, attempt)) if !attempt.time.is_empty() => {
            format!("the attempt that began at {} has no result yet", attempt.time)
        }
        None if row.history.is_logged && !row.is_consent_known => {
            "its logs show no attempt; see that it is switched on in Cursor's MCP settings, where a project's new or edited server is off"
                .to_owned()
        }
        _ if row.is_consent_known => "no fault found".to_owned(),
        _ => "no fault found, but whether it is switched on is not known".to_owned(),
    }];
    parts.extend(row.launcher.map(|path| format!("Its command is {path}")));
    parts.join(". ")
}

pub fn counts(chart: &Chart) -> String {
    if chart.cases.is_empty() {
        return match chart.report.files.len() {
            0 if chart.report.unread.is_empty() => "No MCP configuration found.".to_owned(),
            files => format!("No MCP server was found in {}.", prose::count(files, "file")),
        };
    }
    let count = |health| chart.cases.iter().filter(|case| case.health() == health).count();
    let counts = HEALTHS.into_iter().filter(|health| count(*health) > 0).map(|health| {
        let words = match health {
            Health::Fails => "not working",
            Health::AtRisk => "at risk",
            Health::Unknown => "unconfirmed",
            Health::Works => "seen to connect",
            Health::Unused => "not in use",
        };
        format!("{} {words}", count(health))
    });
    let mut line = format!("{}: {}.", prose::count(chart.cases.len(), "server"), prose::list(counts, HEALTHS.len()));
    if chart.report.waived > 0 {
        line += &format!(" The policy excepts {}.", prose::count(chart.report.waived, "finding"));
    }
    if count(Health::Unknown) > 0 {
        line += " Nothing was started; `mcpolicy probe` does that.";
    }
    line
}

/// What the reader of a bug report asks first.
fn versions(installed: &[Installed]) -> String {
    let programs = installed.iter().map(|Installed { surface, version }| {
        let name = prose::list(surface.names(), 1);
        version.as_ref().map_or_else(|| format!("{name} (no version)"), |version| format!("{name} {version}"))
    });
    let cursor = if installed.is_empty() { "not found".to_owned() } else { prose::list(programs, installed.len()) };
    format!("mcpolicy {} on {OS}. Cursor: {cursor}.", env!("CARGO_PKG_VERSION"))
}
