//! Defaults that a client reads differently from a shell.

use crate::lint::{ServerContext, Sink};
use crate::model::launch::shell::Shell;
use crate::model::{Launch, Surfaces};
use crate::syntax::Text;
use crate::values::template::{self, Form};

pub fn check(cx: &ServerContext, out: &mut Sink) {
    let surfaces = !cx.client.literal_on(Form::BracedWithDefault);
    for (_, value) in cx.server.values().filter(|(_, value)| value.raw().contains('$') && value.raw().contains(":-")) {
        if let Some(range) = template::nested(value.raw()) {
            nested(cx, out, &value.slice(range), surfaces);
        } else if let Some(launch) = cx.server.launch().filter(|_| !surfaces.is_empty()) {
            taken_early(cx, out, launch, value, surfaces);
        }
    }
}

fn is_for_shell(launch: &Launch, text: &Text) -> bool {
    launch.shells_at(text.span()).any(|shell| shell == Shell::Posix)
}

fn nested(cx: &ServerContext, out: &mut Sink, text: &Text, expanded_on: Surfaces) {
    // A shell reads it rightly, wherever the client has not got at it first.
    let has_shell = cx.server.launch().is_some_and(|launch| is_for_shell(launch, text));
    let surfaces = if has_shell { expanded_on } else { Surfaces::all() };
    if !surfaces.is_empty() {
        out.warning(text, format!("{} cannot read a variable inside a default: `{text}`", cx.client.who(surfaces)))
            .breaks(surfaces)
            .help(match has_shell {
                true => "Write the inner variable without braces, as `$NAME`, or move the line into a script.",
                false => "Keep one of the two variables, or make the default plain text.",
            });
    }
}

/// The client fills in `${X:-default}` from its own environment, before the shell that knows X has started.
fn taken_early(cx: &ServerContext, out: &mut Sink, launch: &Launch, line: &Text, surfaces: Surfaces) {
    // A line has a few; the limit keeps a huge one linear.
    const MOST_DEFAULTS: usize = 20;
    let defaults = template::variables(line.raw()).filter(|variable| variable.form == Form::BracedWithDefault);
    for variable in defaults.take(MOST_DEFAULTS) {
        let (name, text) = (variable.name, line.slice(variable.range.clone()));
        let mut assigned = launch.assignments.iter().filter(|it| it.value.span().end < text.span().start);
        let is_own = |setting: &crate::model::Setting| setting.name == *name && !setting.value.raw().contains(name);
        if is_for_shell(launch, &text) && (assigned.any(is_own) || cx.server.env.iter().any(is_own)) {
            let who = cx.client.who(surfaces);
            out.warning(
                &text,
                format!("{who} fills in `{text}` before the shell runs, so the entry's own {name} is lost"),
            )
            .breaks(surfaces)
            .help(format!("Write `${{{name}-...}}`, without the colon, which only the shell reads."));
        }
    }
}
