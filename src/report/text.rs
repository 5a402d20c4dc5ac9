//! Findings drawn with their source, through miette.

use std::fmt::{self, Display};

use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::Excerpt;
use super::{Style, changes, concise, summary};
use crate::base::safe;
use crate::lint::{Finding, Report};
use crate::model::Severity;
use crate::policy;
use crate::syntax::{Source, Span};

/// Findings past this many get one line each.
pub const MOST_DRAWN: usize = 100;
const MOST_NOTES_OF_A_RULE: usize = 2;
const MOST_LABELS: usize = 24;
const LONGEST_PARAGRAPH: usize = 1500;
const UNWRAPPED_SOURCE_WIDTH: usize = 140;

/// Errors come first, then warnings, and notes take a few lines at the end.
pub fn render(report: &Report, style: Style) -> String {
    let mut out = String::new();
    let (mut failing, notes): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|finding| finding.severity > Severity::Note);
    failing.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let (drawn, listed) = failing.split_at(failing.len().min(MOST_DRAWN));
    drawn.iter().for_each(|finding| draw(&mut out, finding, style));
    listed.iter().for_each(|finding| concise::write_line(&mut out, finding, style));
    let (note_lines, left_out) = note_lines(&notes, style);
    out += &style.wrap_lines(&note_lines);
    if !listed.is_empty() || !notes.is_empty() {
        out.push('\n');
    }
    out += &changes::render(report);
    let mut closing = failing.first().map(|first| next_steps(first)).unwrap_or_default();
    closing += if left_out { "`--format concise` lists every note.\n" } else { "" };
    safe::without_commands(out + &style.wrap_lines(&(closing + &summary::closing(report))))
}

/// A line for each note, but only one for a rule that has many. Also says whether any was left out.
fn note_lines(notes: &[&Finding], style: Style) -> (String, bool) {
    let mut by_rule = foldhash::HashMap::<&str, usize>::default();
    notes.iter().for_each(|note| *by_rule.entry(note.rule.id).or_default() += 1);
    let left_out = by_rule.values().any(|count| *count > MOST_NOTES_OF_A_RULE);
    let mut out = String::new();
    for note in notes {
        let Some(&count) = by_rule.get(note.rule.id) else { continue };
        concise::write_line(&mut out, note, style);
        if count > MOST_NOTES_OF_A_RULE {
            out.insert_str(out.len() - 1, &format!(" (and {} more of this rule)", count - 1));
            by_rule.remove(note.rule.id);
        }
    }
    (out, left_out)
}

fn next_steps(finding: &Finding) -> String {
    let more = format!("Run `mcpolicy explain {}` for more", finding.rule.id);
    let narrowed = if finding.server.is_some() { "server" } else { "paths" };
    match policy::can_be_excepted(finding.rule.id) && !finding.is_inexcusable {
        true => format!(
            "{more}. To except a finding, add [[exceptions]] with its rule, {narrowed} and a reason to mcpolicy.toml.\n"
        ),
        false => format!("{more}.\n"),
    }
}

pub fn draw(out: &mut String, finding: &Finding, style: Style) {
    let theme = if style.colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let theme =
        GraphicalTheme { styles: if style.colour { miette::ThemeStyles::ansi() } else { theme.styles }, ..theme };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_width(style.width.unwrap_or(usize::MAX))
        .with_wrap_lines(style.width.is_some())
        .with_break_words(false)
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation);
    let width = style.width.map_or(UNWRAPPED_SOURCE_WIDTH, |width| width.saturating_sub(9).max(24));

    let mut files: Vec<(&Source, Vec<(Span, &str)>)> =
        vec![(&finding.at.source, vec![(finding.at.span, &finding.label)])];
    for label in finding.related.iter().take(MOST_LABELS) {
        match files.iter_mut().find(|(source, _)| label.at.is_in(source)) {
            Some((_, labels)) => labels.push((label.at.span, &label.message)),
            None => files.push((&label.at.source, vec![(label.at.span, &label.message)])),
        }
    }
    let colour = style.of(finding.severity);
    out.push_str(&format!(
        "{colour}{}[{}]{colour:#}{}\n",
        finding.severity.name(),
        finding.rule.id,
        safe::line(&scope(finding))
    ));
    let paragraph = |text: &str| safe::line(&safe::clip(text, LONGEST_PARAGRAPH)).into_owned();
    let last = files.len() - 1;
    for (index, (source, labels)) in files.iter().enumerate() {
        let block = Block {
            severity: finding.severity,
            message: if index == 0 { paragraph(&finding.message) } else { String::new() },
            help: (index == last && !finding.help.is_empty()).then(|| paragraph(&finding.help)),
            excerpt: Excerpt::new(source, labels, width),
        };
        let mut drawn = String::new();
        let _ = handler.render_report(&mut drawn, &block);
        // A second file's excerpt follows the first with no headline of its own.
        out.push_str(if index == 0 { &drawn } else { drawn.split_once('\n').map_or("", |(_, excerpt)| excerpt) });
    }
    out.push('\n');
}

/// The server and the targets that are concerned, for the heading.
fn scope(finding: &Finding) -> String {
    let server = finding.server.as_ref().map(|name| format!(" in `{}`", safe::clip(name, 60))).unwrap_or_default();
    let surfaces = finding.surfaces().filter(|_| finding.client.is_some());
    let systems = finding.breaks.systems.names().filter(|_| !finding.breaks.systems.is_all());
    let targets = [surfaces.collect::<Vec<_>>().join(", "), systems.collect::<Vec<_>>().join(", ")];
    match targets.into_iter().filter(|names| !names.is_empty()).collect::<Vec<_>>().join(" on ") {
        targets if targets.is_empty() => server,
        targets => format!("{server} ({targets})"),
    }
}

struct Block {
    severity: Severity,
    message: String,
    help: Option<String>,
    excerpt: Excerpt,
}

impl Display for Block {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl std::error::Error for Block {}

impl Diagnostic for Block {
    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.severity == Severity::Error { miette::Severity::Error } else { miette::Severity::Warning })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpt)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpt.labels.iter().cloned()))
    }
}
