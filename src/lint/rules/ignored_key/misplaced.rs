//! Keys that stand one level too high or too low, and values in the wrong unit.

use crate::lint::{ServerContext, Sink};
use crate::model::Severity;
use crate::secrets;
use crate::syntax::{Member, Text};
use crate::values::template;

pub fn check(cx: &ServerContext, out: &mut Sink) {
    entry_keys_in_settings(cx, out);
    mangled_names(cx, out);
    timeout_in_seconds(cx, out);
}

/// The help for a variable or a header that stands among the entry's own keys.
pub fn setting(cx: &ServerContext, Member { key, value }: &Member) -> Option<String> {
    let name = key.raw();
    let is_variable = template::is_name(name) && name.contains('_') && !name.contains(char::is_lowercase);
    let is_credential = !name.starts_with('_') && secrets::is_credential_name(name) && !name.contains("oauth");
    let is_setting = value.text().is_some() && (is_variable || is_credential || name == "Authorization");
    let places = match cx.server.remote() {
        Some(_) => ["headers", "http_headers"],
        None => ["env", "environment"],
    };
    let place = places.into_iter().find(|place| is_setting && cx.client.schema.knows(place))?;
    Some(format!("Move it into `{place}`, under the name that the server expects."))
}

/// One of the entry's own keys, inside an object that an SDK would take and a client does not.
pub fn wrapped_key<'m>(cx: &ServerContext, wrapper: &'m Member) -> Option<&'m Text> {
    wrapper.value.members().iter().map(|inner| &inner.key).find(|key| cx.client.schema.knows(key.raw()))
}

/// A closing brace came too late, or in TOML a key follows the header of the `env` table.
fn entry_keys_in_settings(cx: &ServerContext, out: &mut Sink) {
    let is_entry_key = |name: &str| {
        let is_common_word = matches!(name, "url" | "type" | "version" | "timeout" | "config" | "env" | "auth" | "dev");
        name.starts_with(char::is_lowercase) && !is_common_word && cx.client.schema.knows(name)
    };
    let names = cx.server.env.iter().chain(&cx.server.headers).map(|setting| &setting.name);
    let found: Vec<_> = names.filter(|name| is_entry_key(name.raw())).collect();
    let message = |_| format!("`{}` stands among the server's settings, where {} ignores it", found[0], cx.client.name);
    if let Some(finding) = out.each(Severity::Warning, found.iter().map(|name| (*name, "")), message) {
        finding.about("too deep").help("Move it out, to stand beside the entry's other keys.");
    }
}

/// No server looks for a variable whose name has a space or a separator in it.
fn mangled_names(cx: &ServerContext, out: &mut Sink) {
    let is_remark = |name: &str| name.starts_with(['/', '#', '_']);
    let is_mangled = |name: &str| {
        let is_option = name.starts_with("--");
        !is_remark(name) && (is_option || name.ends_with(':') || name.contains([' ', '=', '$', '\u{a0}', '\u{200b}']))
    };
    let names = cx.server.env.iter().map(|setting| &setting.name);
    let found: Vec<_> = names.filter(|name| is_mangled(name.raw())).collect();
    let message = |_| format!("no server reads a variable with the name `{}`", found[0]);
    if let Some(finding) = out.each(Severity::Warning, found.iter().map(|name| (*name, "")), message) {
        finding.about("name").help("Write the name alone as the key, with no space or sign. An option goes in `args`.");
    }
}

fn timeout_in_seconds(cx: &ServerContext, out: &mut Sink) {
    const ONE_SECOND: f64 = 1000.0;
    let Some(timeout) = cx.server.entry.get("timeout").filter(|_| cx.client.schema.knows("timeout")) else { return };
    let Some(number) = timeout.at.raw().parse::<f64>().ok().filter(|it| *it > 0.0 && *it < ONE_SECOND) else { return };
    out.warning(timeout, format!("{} counts `timeout` in milliseconds, so this is under a second", cx.client.name))
        .help(format!("For {number} seconds, write {}.", number * ONE_SECOND));
}
