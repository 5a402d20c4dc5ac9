//! Keeps a repository's text from acting on a terminal or a CI log.

use std::borrow::Cow;

/// Control characters, and the invisible ones that reorder or hide text.
pub fn is_dangerous(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A CI runner obeys this anywhere in a line.
pub const LOG_COMMAND: &str = "##[";

/// `text` on one line, with each dangerous character made visible.
pub fn line(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'#');
    if is_plain || !(text.contains(is_dangerous) || text.contains("##")) {
        return Cow::Borrowed(text);
    }
    let visible = text.chars().map(|character| match character {
        '\0'..='\u{1f}' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if is_dangerous(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    });
    Cow::Owned(visible.collect::<String>().replace(LOG_COMMAND, "## [").replace("##vso[", "## vso["))
}

/// For a whole report: no line may start a workflow command, whatever was wrapped or indented onto it.
pub fn without_commands(report: String) -> String {
    if !report.contains("::") && !report.contains(LOG_COMMAND) {
        return report;
    }
    let lines = report.split_inclusive('\n').map(|line| match line.trim_start().starts_with("::") {
        true => Cow::Owned(line.replacen("::", ": :", 1)),
        false => Cow::Borrowed(line),
    });
    lines.collect::<String>().replace(LOG_COMMAND, "## [")
}

/// At most `most` characters, ending in an ellipsis if there were more.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}
