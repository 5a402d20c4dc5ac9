//! Colour and width, as the terminal allows.

use anstyle::AnsiColor;

use crate::model::Severity;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub colour: bool,
    /// A terminal's width. Output to a file or a pipe is not wrapped.
    pub width: Option<usize>,
}

impl Style {
    pub fn of(self, severity: Severity) -> anstyle::Style {
        self.paint(match severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Note => AnsiColor::Cyan,
        })
    }

    pub fn paint(self, colour: AnsiColor) -> anstyle::Style {
        if self.colour { colour.on_default().bold() } else { anstyle::Style::new() }
    }

    pub fn bold(self) -> anstyle::Style {
        if self.colour { anstyle::Style::new().bold() } else { anstyle::Style::new() }
    }

    /// `text` as whole lines, broken only at spaces. `first` goes before the first line, and `rest` before each other.
    pub fn wrap(self, text: &str, first: &str, rest: &str) -> String {
        let Some(width) = self.width else { return format!("{first}{text}\n") };
        let options = textwrap::Options::new(width)
            .initial_indent(first)
            .subsequent_indent(rest)
            .break_words(false)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::fill(text, options) + "\n"
    }

    /// Wraps each line of `text`, with its continuation indented.
    pub fn wrap_lines(self, text: &str) -> String {
        text.lines().map(|line| self.wrap(line, "", "  ")).collect()
    }
}
