//! Turns the parser's terse errors into a cause and a cure. Nothing here quotes the file: it may hold secrets.

use jsonc_parser::ParseStringErrorKind as StringError;
use jsonc_parser::errors::{ParseError, ParseErrorKind as Error};

use super::json_tokens::{Kind, Token, tokens};
use super::{Span, SyntaxFault};

const USE_DOUBLE_QUOTES: &str = "Put straight double quotes (\") around every key and string.";

pub fn explain(text: &str, error: &ParseError) -> SyntaxFault {
    let offset = text.floor_char_boundary(error.range().start);
    let meaningful = || tokens(text).filter(|token| token.kind != Kind::Comment);
    let previous = meaningful().take_while(|token| token.span.end as usize <= offset).last();
    let end = previous.map_or(Span::default(), |token| token.span);
    // The parser blames the line end that it meets inside a string.
    let culprit = previous.filter(|token| token.kind == Kind::OpenString);
    let culprit = culprit.or_else(|| meaningful().find(|token| token.span.end as usize > offset));
    let span = culprit.map_or(end, |token| token.span);
    let fault = |span, cause: &str, cure| SyntaxFault { span, cause: cause.to_owned(), cure };

    if let Some(fault) = culprit.and_then(|token| foreign_token(text, token)) {
        return fault;
    }
    match error.kind() {
        Error::ExpectedComma => fault(end, "a comma is missing after this", "Add a comma between the two items."),
        Error::String(StringError::InvalidEscape | StringError::ExpectedFourHexDigits) => fault(
            span,
            "this string has an unescaped backslash",
            "Write each backslash twice (C:\\\\tools), or use forward slashes, which Windows accepts too.",
        ),
        Error::String(_) => fault(
            span,
            "this string holds a tab, another control character or a broken escape",
            "Remove the character, or write it as an escape such as \\t.",
        ),
        Error::UnterminatedObject => fault(span, "this `{` is never closed", "Add the missing `}`."),
        Error::UnterminatedArray => fault(span, "this `[` is never closed", "Add the missing `]`."),
        Error::UnterminatedCommentBlock => {
            fault(Span::new(offset, text.ceil_char_boundary(offset + 2)), "this comment is never closed", "Add `*/`.")
        }
        Error::MultipleRootJsonValues => fault(
            span,
            "more text follows the end of the top-level value",
            "Keep everything inside one pair of braces: merge pasted blocks, and look for a `}` too many.",
        ),
        Error::ExpectedColonAfterObjectKey => {
            fault(end, "this key has no colon after it", "Write each member as \"key\": value.")
        }
        Error::ExpectedObjectValue => {
            fault(end, "a value is missing after this", "Write each member as \"key\": value.")
        }
        Error::UnexpectedComma => {
            fault(span, "this comma has nothing before it", "Remove it, or add the missing value.")
        }
        Error::NestingDepthExceeded => {
            fault(span, "values are nested more than 512 deep", "No MCP setting needs this depth: flatten the value.")
        }
        _ if culprit.is_some_and(|token| token.kind == Kind::Word) => fault(
            span,
            "this text is not in quotes",
            "Put double quotes around every key and string. JSON cannot run code or read variables by itself.",
        ),
        _ => fault(span, "this does not belong here", "Check that the brackets, colons and commas before it pair up."),
    }
}

/// Recognises what comes from word processors, Markdown, git and other languages.
fn foreign_token(text: &str, token: Token) -> Option<SyntaxFault> {
    let written = &text[token.span.range()];
    let (cause, cure) = match token.kind {
        Kind::OddSpace => return Some(odd_space(text, token.span)),
        Kind::OpenString if written.contains(['“', '”']) => ("a curly quote closes this string", USE_DOUBLE_QUOTES),
        Kind::OpenString if written.contains("\\\"") => (
            "this string is not closed: a backslash escapes its last quote",
            "Write each backslash twice, and end the string with a double quote on the same line.",
        ),
        Kind::OpenString => ("this string is not closed", "End it with a double quote on the same line."),
        Kind::Word if written.contains(['“', '”', '‘', '’', '„']) => {
            ("curly quotes are not JSON", USE_DOUBLE_QUOTES)
        }
        Kind::Word if written.starts_with(['，', '：']) => {
            ("full-width punctuation is not JSON", "Type the comma or colon as plain ASCII.")
        }
        Kind::Word if written.starts_with("```") => {
            ("a Markdown code fence was pasted with the JSON", "Delete the lines of backticks.")
        }
        Kind::Word if written.starts_with(['\'', '`']) => {
            ("single quotes and backticks are not JSON", USE_DOUBLE_QUOTES)
        }
        Kind::Word if written.starts_with('#') => ("`#` does not start a comment in JSON", "Delete the comment."),
        Kind::Word if written.starts_with("<<<<<<<") => {
            ("a merge conflict is unresolved", "Keep one side, and delete the conflict markers.")
        }
        _ => return None,
    };
    Some(SyntaxFault { span: token.span, cause: cause.to_owned(), cure })
}

pub fn odd_space(text: &str, span: Span) -> SyntaxFault {
    let code = text[span.range()].chars().next().map_or(0, u32::from);
    SyntaxFault {
        span,
        cause: format!("this is an invisible character (U+{code:04X}), not a plain space"),
        cure: "Replace it with a plain space. It usually arrives with text copied from a web page.",
    }
}
