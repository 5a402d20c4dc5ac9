//! A rule's page, from Markdown to text for a terminal.

use anstyle::AnsiColor;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::Style;

/// Longer lines are hard to read, however wide the terminal is.
const WIDEST: usize = 100;

pub fn render(markdown: &str, style: Style) -> String {
    let style = Style { width: Some(style.width.map_or(WIDEST, |width| width.min(WIDEST))), ..style };
    let mut page = Page { style, ..Page::default() };
    Parser::new_ext(markdown, Options::ENABLE_TABLES).for_each(|event| page.take(event));
    page.out.trim_end().to_owned() + "\n"
}

#[derive(Default)]
struct Page {
    style: Style,
    out: String,
    /// The paragraph, list item or table row that is being read.
    text: String,
    /// For each list that is open, the number of its next item, or `None` for bullets.
    lists: Vec<Option<u64>>,
    /// What goes before the next line of the open list item.
    marker: String,
    link: String,
    cells: Vec<String>,
}

impl Page {
    fn take(&mut self, event: Event) {
        let (bold, code) = (self.style.bold(), self.style.paint(AnsiColor::Cyan).effects(anstyle::Effects::new()));
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text += &text,
            Event::Code(text) if self.style.colour => self.text += &format!("{code}{text}{code:#}"),
            Event::Code(text) => self.text += &format!("`{text}`"),
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            Event::Start(Tag::Strong | Tag::Heading { .. }) => self.text += &format!("{bold}"),
            Event::End(TagEnd::Strong) => self.text += &format!("{bold:#}"),
            Event::End(TagEnd::Heading(_)) => {
                self.text += &format!("{bold:#}");
                self.end_block();
            }
            Event::Start(Tag::Link { dest_url, .. }) => self.link = dest_url.trim_start_matches("../").to_owned(),
            Event::End(TagEnd::Link) => self.text += &format!(" ({})", self.link),
            Event::End(TagEnd::Paragraph | TagEnd::Table) => self.end_block(),
            Event::End(TagEnd::CodeBlock) => {
                self.out.extend(std::mem::take(&mut self.text).lines().map(|line| format!("    {line}\n")));
                self.out.push('\n');
            }
            Event::Start(Tag::List(first)) => {
                self.end_line();
                self.lists.push(first);
            }
            Event::Start(Tag::Item) => self.start_item(),
            Event::End(TagEnd::Item) | Event::Start(Tag::CodeBlock(_)) => self.end_line(),
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                self.marker.clear();
                self.end_block();
            }
            Event::End(TagEnd::TableCell) => self.cells.push(std::mem::take(&mut self.text)),
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => self.end_row(end == TagEnd::TableHead),
            _ => {}
        }
    }

    fn start_item(&mut self) {
        let indent = "  ".repeat(self.lists.len());
        self.marker = match self.lists.last_mut() {
            Some(Some(number)) => format!("{indent}{}. ", std::mem::replace(number, *number + 1)),
            _ => format!("{indent}- "),
        };
    }

    /// Columns of sentences do not fit a terminal, so each row becomes a list item.
    fn end_row(&mut self, is_head: bool) {
        self.text = std::mem::take(&mut self.cells).join(" | ") + if is_head { ":" } else { "" };
        self.marker = if is_head { "" } else { "  - " }.to_owned();
        self.end_line();
        self.marker.clear();
    }

    fn end_line(&mut self) {
        if !self.text.is_empty() {
            let hanging = " ".repeat(self.marker.len());
            self.out += &self.style.wrap(&std::mem::take(&mut self.text), &self.marker, &hanging);
            self.marker = hanging;
        }
    }

    fn end_block(&mut self) {
        self.end_line();
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }
}
