//! Values that were copied with something that only their source understood: a shell's quoting, or a URL's.

use crate::lint::{ServerContext, Sink};
use crate::model::launch::PathKind;
use crate::model::{Field, Launch, Severity};
use crate::syntax::Text;
use crate::values::path::{self, Anchor};

/// Spaces with no width, and the marks of direction that Windows puts before a copied path.
const INVISIBLE: [char; 7] = ['\u{200b}', '\u{200e}', '\u{200f}', '\u{202a}', '\u{202c}', '\u{2060}', '\u{feff}'];

/// What is wrong, and what to do.
type Slip = (&'static str, &'static str);

pub fn check(cx: &ServerContext, out: &mut Sink) {
    let launch = cx.server.launch();
    let in_values = cx.server.values().filter_map(|(field, value)| Some((value, in_value(launch, field, value)?)));
    let paths = launch.into_iter().flat_map(|launch| launch.paths.iter().filter(|it| !launch.is_code(it.text.span())));
    let paths = paths.filter(|path| path.kind == PathKind::Required).map(|path| &path.text);
    let found: Vec<_> = in_values.chain(paths.filter_map(|path| Some((path, in_path(path.raw())?)))).collect();
    let places = found.iter().map(|(text, (label, _))| (*text, *label));
    let message = |_| format!("`{}` has a value that will not arrive as it was meant", cx.server.name);
    if let Some(finding) = out.each(Severity::Warning, places, message) {
        finding.about("pasted").help(found[0].1.1);
    }
}

fn in_value(launch: Option<&Launch>, field: Field, value: &Text) -> Option<Slip> {
    let raw = value.raw();
    if !raw.is_ascii() && raw.contains(INVISIBLE) {
        return Some(("this has an invisible character", "Type the value again."));
    }
    let inside_quotes = ['"', '\''].into_iter().find_map(|quote| raw.strip_prefix(quote)?.strip_suffix(quote));
    let is_quoted = inside_quotes.is_some_and(|inside| {
        let is_plain = !inside.is_empty() && !inside.contains(['"', '\'']);
        // A program may well want quotation marks in an argument, but never around a path.
        let is_setting = matches!(field, Field::Env(_) | Field::Header(_));
        let is_path = matches!(field, Field::Argument) && path::looks_like_path(inside);
        is_plain && (is_setting || is_path)
    });
    if is_quoted && launch.is_none_or(|launch| launch.scripts.is_empty()) {
        return Some(("the quotation marks are part of the value", "Remove them: no shell is there to do it."));
    }
    let is_one_word =
        || !raw.trim().is_empty() && !raw.trim().contains(char::is_whitespace) && !raw.trim().ends_with(':');
    let is_padded = matches!(field, Field::Env(_)) && raw.trim().len() < raw.len() && is_one_word();
    is_padded.then_some(("this starts or ends with white space", "Remove the space, which is part of the value."))
}

fn in_path(path: &str) -> Option<Slip> {
    let is_absolute = path::anchor(path) == Anchor::Absolute;
    match path.strip_prefix('/') {
        Some(rest) if path::after_drive(rest).is_some() => {
            Some(("a `/` stands before the drive", "Remove the first `/`."))
        }
        Some(rest) if rest.contains("\\ ") => {
            Some(("the `\\` is part of the path", "Write the space alone: no shell reads it."))
        }
        _ if is_absolute && path.contains("%20") => Some(("`%20` is a URL's spelling", "Write a space.")),
        _ => None,
    }
}
