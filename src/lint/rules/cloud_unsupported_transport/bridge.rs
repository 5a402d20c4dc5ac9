//! Rewrites an entry that runs `mcp-remote` as one with a URL.

use crate::lint::ServerContext;
use crate::model::launch::Step;
use crate::syntax::Span;
use crate::syntax::edit::{self, Edit};
use crate::values::template::{self, Form};

/// Options that mean nothing once the bridge has gone.
const NEEDLESS: [&str; 5] = ["--allow-http", "--debug", "--silent", "http-only", "http-first"];

/// `None` if the bridge does anything that a `url` and `headers` cannot.
pub fn replace(cx: &ServerContext, bridge: &Step, url: &str) -> Option<Vec<Edit>> {
    let (server, launch) = (cx.server, cx.server.launch()?);
    let is_all_that_runs = launch.assignments.is_empty() && launch.packages.len() <= 1 && launch.paths.is_empty();
    if !is_all_that_runs || server.env_file.is_some() || !server.alternatives.is_empty() || !server.defects.is_empty() {
        return None;
    }
    let (mut headers, mut used) = (Vec::new(), Vec::new());
    let mut words = bridge.args.iter().map(|word| word.raw());
    while let Some(word) = words.next() {
        if word == "--header" {
            let (name, value) = words.next()?.split_once(':')?;
            // The bridge fills in `${NAME}` from its own environment.
            let value = template::expand(value.trim(), |variable| {
                let setting = server.env.iter().find(|setting| setting.name == *variable.name);
                used.push(variable.name.to_owned());
                let value = setting.map(|setting| setting.value.raw().to_owned());
                value.or_else(|| cx.client.reference(variable.name)).filter(|_| variable.form == Form::Braced)
            });
            headers.push(format!("{}: {}", edit::quote(name.trim()), edit::quote(&value)));
        } else if !word.contains("://") && word != "--transport" && !NEEDLESS.contains(&word) {
            return None;
        }
    }
    if !server.env.iter().all(|setting| used.iter().any(|name| setting.name == **name)) {
        return None;
    }
    let command = server.entry.member("command")?;
    let key = command.key.source().at(command.key.quoted_span()?);
    let mut members = format!("\"url\": {}", edit::quote(url));
    if !headers.is_empty() {
        members += &format!(",{}\"headers\": {{ {} }}", edit::separator(&key), headers.join(", "));
    }
    let mut edits = edit::remove_members(&server.entry, &["type", "args", "env", "cwd"])?;
    edits.push(Edit::new(Span { end: command.value.at.span.end, ..key.span }, members));
    Some(edits)
}
