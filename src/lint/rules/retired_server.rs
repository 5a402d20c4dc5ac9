use crate::analysis::{Absence, Obstacle};
use crate::base::prose;
use crate::lint::{Depth, Finding, Rule, Safety, ServerContext, Sink};
use crate::model::catalog::{self, Fact, Row};
use crate::model::{Ecosystem, Endpoint, Launch, Severity};
use crate::syntax::{Format, Text, edit};

pub const RULE: Rule =
    rule!("retired-server").on_server(check).for_any_client().explains(&[Obstacle::Gone]).depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    if let Some(launch) = cx.server.launch() {
        ignored_options(out, launch);
    }
    let Some(Absence { at, row }) = &cx.decision.absence else { return };
    let severity = if row.confirmed { Severity::Error } else { Severity::Note };
    let reportedly = if row.confirmed { "" } else { "reportedly " };
    let message = match (row.fact, row.detail) {
        (Fact::Retired, Some(month)) => format!("`{at}` was {reportedly}retired in {month}"),
        (Fact::Retired, None) => format!("`{at}` was {reportedly}retired"),
        (Fact::Only, _) => format!("`{at}` is not among the packages that its scope is known to have"),
        _ => format!("`{at}` {reportedly}does not exist"),
    };
    let finding = out.report(severity, at, message);
    match cx.server.destination().filter(|(url, _)| url.span() == at.span()) {
        Some((_, endpoint)) => other_endpoint(cx, finding, at, row, &endpoint),
        None => other_package(finding, at, row),
    }
}

fn other_endpoint(cx: &ServerContext, finding: &mut Finding, url: &Text, row: &Row, endpoint: &Endpoint) {
    let Some(successor) = row.url_for(endpoint) else { return };
    let spec = cx.file.kind.spec;
    // The one client with a TOML file has no `type`.
    let declared = cx.server.remote().and_then(|remote| remote.declared.as_ref());
    let declared = declared.filter(|it| **it == *"sse" && spec.format == Format::Json);
    let by_hand = match declared {
        Some(_) if !spec.is_modelled => Some(", with the client's `type` for streamable HTTP".to_owned()),
        _ => cx.server.launch().and_then(bridge_change),
    };
    let retyped = declared.map_or("", |_| ", with `\"type\": \"http\"`");
    let (query, also) = (query_of(url), by_hand.as_deref().unwrap_or(retyped));
    let advice = row.advice.map(|advice| format!(" {advice}")).unwrap_or_default();
    finding.help(format!("Use `{successor}{query}`{also}.{advice} See {}", row.source));
    if row.fact == Fact::Retired && row.advice.is_none() && by_hand.is_none() {
        let address = url.slice(..url.raw().len() - query.raw().len());
        let retype = declared.and_then(|declared| edit::replace(declared, "http"));
        finding.fix(Safety::Unsafe, edit::replace(&address, &successor).into_iter().chain(retype));
    }
}

/// The end of the URL from its `?`, or nothing.
pub(super) fn query_of(url: &Text) -> Text {
    url.slice(url.raw().find('?').unwrap_or(url.raw().len())..)
}

/// What a bridge that speaks SSE must be told as well.
fn bridge_change(launch: &Launch) -> Option<String> {
    let is_proxy = launch.steps.iter().any(|step| step.launcher == "mcp-proxy");
    if is_proxy && !launch.args.iter().any(|word| word.raw().ends_with("streamablehttp")) {
        return Some(", with `--transport streamablehttp`".to_owned());
    }
    let word = launch.args.iter().find(|word| matches!(word.raw(), "sse-only" | "--sse"))?;
    Some(format!(", and streamable HTTP in place of `{word}`"))
}

fn other_package(finding: &mut Finding, name: &Text, row: &Row) {
    let known: Vec<_> = row.known_names().collect();
    let nearest = prose::nearest(name.raw(), known.iter().map(String::as_str)).filter(|_| row.fact == Fact::Only);
    let cure = match (row.instead.map(|instead| Ecosystem::split(instead).ok_or(instead)), nearest) {
        (Some(Ok((Ecosystem::Pypi, real))), _) => format!("It is a Python package: run `uvx {real}`."),
        (Some(Ok((_, real))), _) | (None, Some(real)) => format!("The package is `{real}`."),
        (Some(Err(url)), _) => format!("Use the vendor's own server, `{url}`."),
        (None, None) => "Take the name from the server's own documentation.".to_owned(),
    };
    finding.help(format!("{cure} See {}", row.source));
}

fn ignored_options(out: &mut Sink, launch: &Launch) {
    for (package, arguments) in launch.running() {
        for row in catalog::about_package(package).filter(|row| row.fact == Fact::Ignores) {
            let names =
                arguments.iter().map(|word| word.split_once('=').map_or_else(|| word.clone(), |(name, _)| name));
            // An older version may still heed it.
            let severity = if row.confirmed && !package.is_pinned() { Severity::Warning } else { Severity::Note };
            for option in names.filter(|name| Some(name.raw()) == row.detail) {
                out.report(severity, &option, format!("`{}` no longer heeds `{option}`", package.name)).help(format!(
                    "{} See {}",
                    row.advice.unwrap_or("Remove it."),
                    row.source
                ));
            }
        }
    }
}
