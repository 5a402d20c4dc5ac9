//! Splits a shell's line into commands and words that keep their places in the file.

use std::iter::Peekable;
use std::str::CharIndices;

use crate::syntax::{Text, TextBuilder};
use crate::values::template;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    Cmd,
    Power,
}

#[derive(Default)]
pub struct Command {
    pub words: Vec<Text>,
    pub is_piped: bool,
}

#[derive(Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// The insides of `$(...)` and backticks.
    pub substitutions: Vec<Text>,
    /// What `<` and `>` lead to.
    pub redirections: Vec<Text>,
}

pub fn script(text: &Text, shell: Shell) -> Script {
    Splitter::new(text, Some(shell)).split()
}

/// Words that honour quotes, with no other syntax.
pub fn words(text: &Text) -> Vec<Text> {
    if !text.raw().contains([' ', '\t', '"', '\'']) {
        return vec![text.clone()];
    }
    Splitter::new(text, None).split().commands.pop().map_or_else(Vec::new, |command| command.words)
}

/// Whether this was meant as `-c` or `/c`. Git Bash takes `/c` for a drive, and turns it into `C:/`.
pub fn is_misspelt_switch(word: &str) -> bool {
    word.trim_matches(['-', '/', '\\', ':', ' ']).eq_ignore_ascii_case("c")
}

/// The line that a shell sees when it is given several arguments.
pub fn join(words: &[Text]) -> Option<Text> {
    let (first, others) = words.split_first()?;
    if others.is_empty() {
        return Some(first.clone());
    }
    let mut line = TextBuilder::new(first.source());
    for word in words {
        let quote = word.raw().contains(' ').then_some('"');
        quote.into_iter().for_each(|quote| line.push_char(quote, word.span().before()));
        line.push(word);
        quote.into_iter().chain([' ']).for_each(|character| line.push_char(character, word.span().after()));
    }
    Some(line.finish(first.span()))
}

struct Splitter<'t> {
    text: &'t Text,
    shell: Option<Shell>,
    characters: Peekable<CharIndices<'t>>,
    script: Script,
    command: Command,
    word: Option<(TextBuilder, usize)>,
    /// The word being read is the target of a redirection, and no argument.
    is_redirected: bool,
}

impl<'t> Splitter<'t> {
    fn new(text: &'t Text, shell: Option<Shell>) -> Self {
        let characters = text.raw().char_indices().peekable();
        let (script, command) = Default::default();
        Self { text, shell, characters, script, command, word: None, is_redirected: false }
    }

    fn split(mut self) -> Script {
        let escape = self.shell.map(|shell| match shell {
            Shell::Posix => '\\',
            Shell::Cmd => '^',
            Shell::Power => '`',
        });
        let mut quote = None;
        while let Some((at, character)) = self.characters.next() {
            let is_live = self.shell.is_some() && quote != Some('\'');
            let is_bare = self.shell.is_some() && quote.is_none();
            let rest = &self.text.raw()[at..];
            match character {
                _ if Some(character) == quote => quote = None,
                '$' if let Some(variable) = template::leading(rest) => self.take(at, at + variable.range.end),
                _ if is_live && Some(character) == escape => match self.characters.next() {
                    Some((_, '\n')) | None => {}
                    Some((next, escaped)) if is_bare || "\"\\$`".contains(escaped) => {
                        self.take(next, next + escaped.len_utf8());
                    }
                    Some((next, other)) => self.take(at, next + other.len_utf8()),
                },
                '$' | '<' if is_live && rest[1..].starts_with('(') => {
                    self.substitution(at, 2, closing_bracket(&rest[2..]))
                }
                '`' if is_live && self.shell == Some(Shell::Posix) => self.substitution(at, 1, rest[1..].find('`')),
                '"' | '\'' if quote.is_none() && (character == '"' || self.shell != Some(Shell::Cmd)) => {
                    quote = Some(character);
                    self.take(at, at);
                }
                '\n' | ';' if is_bare && (character == '\n' || self.shell != Some(Shell::Cmd)) => {
                    self.end_command(false)
                }
                '#' if is_bare && self.word.is_none() && self.shell != Some(Shell::Cmd) => {
                    while self.characters.next_if(|&(_, next)| next != '\n').is_some() {}
                }
                '&' | '(' | ')' if is_bare => self.end_command(false),
                '|' if is_bare => {
                    let is_pipe = self.characters.next_if(|&(_, next)| next == '|').is_none();
                    self.end_command(is_pipe);
                }
                '<' | '>' if is_bare => self.redirection(at),
                _ if quote.is_none() && character.is_ascii_whitespace() => self.end_word(),
                _ => self.take(at, at + character.len_utf8()),
            }
        }
        self.end_command(false);
        self.script
    }

    /// Adds this range to the current word, and moves past it.
    fn take(&mut self, start: usize, end: usize) {
        let (word, _) = self.word.get_or_insert_with(|| (TextBuilder::new(self.text.source()), start));
        word.push(&self.text.slice(start..end));
        while self.characters.next_if(|&(at, _)| at < end).is_some() {}
    }

    fn substitution(&mut self, start: usize, opening: usize, length: Option<usize>) {
        let total = self.text.raw().len();
        let end = length.map_or(total, |length| start + opening + length);
        self.script.substitutions.push(self.text.slice(start + opening..end));
        self.take(start, total.min(end + 1));
    }

    fn redirection(&mut self, at: usize) {
        let is_descriptor =
            |(_, start): &mut (_, usize)| self.text.raw()[*start..at].bytes().all(|b| b.is_ascii_digit());
        self.word.take_if(is_descriptor);
        self.end_word();
        while self.characters.next_if(|&(_, next)| next == '>' || next == '&').is_some() {}
        self.is_redirected = true;
    }

    fn end_word(&mut self) {
        let Some((word, start)) = self.word.take() else { return };
        let list = if std::mem::take(&mut self.is_redirected) {
            &mut self.script.redirections
        } else {
            &mut self.command.words
        };
        list.push(word.finish(self.text.span_of(start..start)));
    }

    fn end_command(&mut self, pipes_on: bool) {
        self.end_word();
        self.is_redirected = false;
        if !self.command.words.is_empty() {
            self.script.commands.push(std::mem::take(&mut self.command));
        }
        self.command.is_piped |= pipes_on;
    }
}

fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    text.bytes().position(|byte| {
        depth += usize::from(byte == b'(');
        let closes = byte == b')' && depth == 0;
        depth = depth.saturating_sub(usize::from(byte == b')'));
        closes
    })
}
