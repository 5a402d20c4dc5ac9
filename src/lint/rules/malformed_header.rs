use crate::base::prose;
use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::Family;
use crate::model::{Server, Setting};
use crate::syntax::Text;
use crate::syntax::edit::Edit;
use crate::values::template;

pub const RULE: Rule = rule!("malformed-header").on_server(check).depth(Depth::Advice);

const AUTHORIZATION: &str = "authorization";
const BEARER: &str = "bearer";
/// A variable with one of these in its name probably holds the scheme too.
const WHOLE_HEADER_WORDS: [&str; 3] = ["HEADER", "AUTHORIZATION", "BASIC"];

fn check(cx: &ServerContext, out: &mut Sink) {
    // Of several, the last one is sent.
    let mut sent = None;
    for Setting { name, value } in cx.server.headers.iter().cloned().chain(bridged_headers(cx.server)) {
        let lower = name.raw().to_ascii_lowercase();
        let has_scheme = value.raw().to_ascii_lowercase().starts_with(BEARER);
        if lower == AUTHORIZATION {
            sent = Some(value);
        } else if lower == BEARER
            || prose::slip_distance(&lower, AUTHORIZATION)
                .is_some_and(|_| !lower.starts_with("x-") && !lower.contains([' ', ':']))
            || (has_scheme && matches!(&*lower, "auth" | "authentication"))
        {
            out.note(&name, format!("servers look for a token in `Authorization`, not in `{name}`"))
                .help("Name the header `Authorization`, and start its value with `Bearer` and a space.");
        }
    }
    sent.inspect(|value| authorization(cx.server, out, value));
}

fn bridged_headers(server: &Server) -> impl Iterator<Item = Setting> {
    let words = server.launch().and_then(|launch| launch.step(Family::McpRemote)).map_or(&[][..], |step| &step.args);
    let headers = words.windows(2).filter(|pair| pair[0] == *"--header").filter_map(|pair| pair[1].split_once(':'));
    headers.map(|(name, value)| Setting { name, value: value.trim() })
}

fn authorization(server: &Server, out: &mut Sink, written: &Text) {
    // A bridge fills in `${NAME}` from the entry's own variables.
    let own = |name: &str| server.env.iter().find(|setting| setting.name == *name).map(|setting| &setting.value);
    let value = only_variable(written).and_then(own).unwrap_or(written);
    let text = template::blanked(value.raw()).to_ascii_lowercase();
    let words: Vec<_> = text.split_whitespace().collect();
    let is_whole = |name: &str| WHOLE_HEADER_WORDS.iter().any(|word| name.to_ascii_uppercase().contains(word));
    let message = match words[..] {
        [BEARER] => "this header has a scheme and no token",
        [BEARER, BEARER, ..] => "this header has its scheme twice",
        [first, ..] if first.starts_with(AUTHORIZATION) => "this header's value repeats its name",
        [first, ..] if first != BEARER && first.starts_with(BEARER) => "`Bearer` must be followed by a space",
        [first, _] if first != BEARER && prose::slip_distance(first, BEARER).is_some() => "this scheme is misspelt",
        // With a default, the header is optional, and its author knows what the server takes.
        [_] if !only_variable(value).is_some_and(is_whole) && !value.raw().contains(":-") => {
            out.note(value, "this token has no scheme, such as `Bearer`, before it")
                .about(AUTHORIZATION)
                .help("Most servers want `Bearer` and a space first. Ignore this if the variable or the server needs none.")
                .fix(Safety::Unsafe, value.quoted_span().map(|_| Edit::new(value.span().before(), "Bearer ")));
            return;
        }
        _ => return,
    };
    out.note(value, message).about(AUTHORIZATION).help("Write `Bearer`, one space, and the token.");
}

/// The name of the variable that is all of `text`.
fn only_variable(text: &Text) -> Option<&str> {
    template::leading(text.raw())
        .filter(|variable| variable.range.end == text.raw().len())
        .map(|variable| variable.name)
}
