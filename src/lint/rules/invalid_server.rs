use crate::analysis::Obstacle;
use crate::base::prose;
use crate::clients::{A_BOOLEAN, A_LIST, A_NUMBER, A_STRING, A_WHOLE_NUMBER, AN_OBJECT, looks_like_server};
use crate::lint::{Finding, Rule, Safety, ServerContext, Sink};
use crate::model::launch::{self, shell};
use crate::model::{Defect, Launch, Server, Severity};
use crate::syntax::edit::Edit;
use crate::syntax::{Format, Location, Node, Value, edit};

pub const RULE: Rule =
    rule!("invalid-server").on_server(check).explains(&[Obstacle::InvalidEntry, Obstacle::InvalidEntryInFile]);

/// Other clients' names for `url` and `command`.
const TRANSPORT_KEYS: [(&str, &str); 7] = [
    ("serverUrl", "url"),
    ("httpUrl", "url"),
    ("baseUrl", "url"),
    ("endpoint", "url"),
    ("uri", "url"),
    ("cmd", "command"),
    ("executable", "command"),
];

const WRITE_IN_FULL: &str = "Give the entry its own `command` or `url`, or move it to your own file.";

struct Problem {
    at: Location,
    label: String,
    cure: String,
    edits: Vec<Edit>,
    safety: Safety,
}

fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, client) = (cx.server, cx.client);
    let merged = cx.decision.merged.as_deref().filter(|_| client.validates_after_merging);
    let validated = merged.unwrap_or(server);
    let name = &server.name;
    if !validated.defects.is_empty() {
        let rejected_on = client.rejected_on(validated);
        let (severity, message) = match cx.project.wants(rejected_on) {
            true => (Severity::Error, format!("`{name}` is invalid, so {} {}", client.name, loss(cx, validated))),
            false => {
                (Severity::Note, format!("the editor ignores `type`, but the CLI would drop this file over `{name}`"))
            }
        };
        if let Some(finding) = report(cx, out, &validated.defects, severity, message) {
            finding.depends_on_user_file = merged.is_some() && server.defects.is_empty();
            if severity == Severity::Error {
                finding.breaks(rejected_on);
            }
        }
    } else if server.transport.is_none() && merged.is_some_and(|merged| starts_as_the_users(cx, merged)) {
        let message =
            format!("`{name}` stops {} from starting for anyone whose own file lacks that server", client.name);
        out.warning(name, message).label("has neither `command` nor `url`").help(WRITE_IN_FULL);
    } else if let Some(path) = cx.project.missing_inclusion(cx.file, server) {
        out.error(&path, format!("`{path}` does not exist, so {} does not start", client.name))
            .help("The path starts at this file's folder. If each developer makes the file, list it in .gitignore.");
    } else if !server.tolerated.is_empty() {
        let message = format!("`{name}` is invalid, and {} warns of it at every start", client.name);
        report(cx, out, &server.tolerated, Severity::Warning, message);
    }
}

fn report<'o>(
    cx: &ServerContext,
    out: &'o mut Sink,
    defects: &[Defect],
    severity: Severity,
    message: String,
) -> Option<&'o mut Finding> {
    let problems: Vec<_> = defects.iter().map(|defect| in_this_file(cx, explain(cx, defect))).collect();
    let places = problems.iter().map(|problem| (problem.at.clone(), problem.label.clone()));
    let finding = out.each(severity, places, |_| message)?;
    let mut cures: Vec<_> = problems.iter().map(|problem| problem.cure.as_str()).collect();
    cures.dedup();
    cures.truncate(4);
    finding.help(cures.join(" "));
    // Safe repairs go first; the next round offers the rest.
    let has_safe = problems.iter().any(|problem| problem.safety == Safety::Safe && !problem.edits.is_empty());
    let safety = Safety::safe_if(has_safe);
    let edits = problems.into_iter().filter(|problem| problem.safety == safety).flat_map(|problem| problem.edits);
    Some(finding.fix(safety, edits))
}

/// Whether a merged entry has its command or URL from a file that teammates do not have.
fn starts_as_the_users(cx: &ServerContext, merged: &Server) -> bool {
    let users = cx.project.surroundings.counterpart.as_ref().filter(|_| !cx.project.is_users());
    let source = merged.transport.as_ref().map(|transport| transport.head().source());
    users.zip(source).is_some_and(|(users, source)| users.file_at(&source.path).is_some())
}

/// What the client does about an invalid entry.
fn loss(cx: &ServerContext, invalid: &Server) -> String {
    const NAMED: usize = 12;
    let servers = &cx.file.servers;
    let drops_file = cx.client.runtimes.iter().any(|runtime| runtime.drops_file_over(invalid));
    if drops_file && cx.file.kind.spec.is_vital {
        return "does not start".to_owned();
    } else if !drops_file || servers.len() == 1 {
        return "does not load it".to_owned();
    }
    let others = servers.iter().filter(|other| !std::ptr::eq(*other, cx.server)).take(NAMED);
    let names = others.map(|other| format!("`{}`", other.name));
    let more = (servers.len() > NAMED + 1).then(|| format!("{} more", servers.len() - NAMED - 1));
    format!("drops this whole file, and with it {}", prose::list(names.chain(more), NAMED + 1))
}

/// A merged entry's fault may lie in the entry beneath, which this finding can neither show nor repair.
fn in_this_file(cx: &ServerContext, problem: Problem) -> Problem {
    if problem.at.is_in(cx.file.source()) {
        return problem;
    }
    Problem {
        at: cx.server.name.location(),
        label: format!("merged with the entry in {}", problem.at.source.name),
        cure: "The two entries are merged key by key, and the result is invalid. Rename one of them.".to_owned(),
        edits: Vec::new(),
        ..problem
    }
}

fn explain(cx: &ServerContext, defect: &Defect) -> Problem {
    let problem = |at: Location, label: &str, cure: &str| Problem {
        at,
        label: label.to_owned(),
        cure: cure.to_owned(),
        edits: Vec::new(),
        safety: Safety::Unsafe,
    };
    let Server { name, entry, .. } = cx.server;
    match defect {
        Defect::NotAnObject => problem(
            name.location(),
            &format!("this is {}, not a server", entry.kind()),
            "Every member here must be a server's object. Move this one into the server that it belongs to, or delete it.",
        ),
        Defect::NoTransport => no_transport(cx, problem),
        Defect::WrongKind { found, expected: A_LIST, .. } if let Some(launch) = command_as_text(cx, found) => {
            let words = &launch::words(&launch.command, &launch.args, true);
            let cure = "Write one list, with the program and then each argument. There is no `args`.";
            let edits = vec![Edit::new(found.at.span, format!("[{}]", edit::items(words)))];
            let edits = if words.iter().any(|word| word.holds_secret()) { Vec::new() } else { edits };
            Problem { edits, ..problem(found.at.clone(), "`command` must be a list of strings, not a string", cure) }
        }
        Defect::WrongKind { key, found, expected } => {
            let (cure, edits, safety) = convert(found, expected, is_field(entry, found));
            let label = format!(
                "{key} must be {expected}{}",
                if found.text().is_some() && expected.starts_with('"') {
                    String::new()
                } else {
                    format!(", not {}", found.kind())
                }
            );
            Problem { edits, safety, ..problem(found.at.clone(), &label, cure) }
        }
        Defect::MissingKey { object, key } => {
            let cure = match object
                .value
                .members()
                .iter()
                .find(|member| prose::slip_distance(member.key.raw(), key).is_some())
            {
                Some(near) => format!("Rename `{}` to `{key}`.", near.key),
                None => {
                    format!("`{}` is for an OAuth client. A token goes in `headers`, as `Authorization`.", object.key)
                }
            };
            problem(object.key.location(), &format!("has no `{key}`"), &cure)
        }
        Defect::WrongType { found, wanted } => {
            let label = format!("must be \"{wanted}\" for a server with {}", transport_kind(cx, wanted));
            // With both a command and a URL, `type` chooses which of them runs.
            let safety = Safety::safe_if(cx.server.alternatives.is_empty());
            let is_web = cx.server.remote().is_none_or(|remote| !remote.url.raw().starts_with("ws"));
            let edits = is_web.then(|| Edit::new(found.at.span, edit::quote(wanted))).into_iter().collect();
            Problem { edits, safety, ..problem(found.at.clone(), &label, &format!("Write `\"type\": \"{wanted}\"`.")) }
        }
        Defect::MissingType { transport, wanted } => {
            let member = format!("\"type\": \"{wanted}\"");
            let edits = edit::insert_before(transport, [member.clone()]).into_iter().collect();
            Problem {
                edits,
                safety: Safety::Safe,
                ..problem(
                    transport.key.location(),
                    &format!("{} needs a `type`", transport_kind(cx, wanted)),
                    &format!("Add `{member}`."),
                )
            }
        }
        Defect::Forbidden { member, cure } => problem(member.key.location(), "not accepted here", cure),
    }
}

/// The launch, if `value` is its command written as other clients want it.
fn command_as_text<'c>(cx: &ServerContext<'c>, value: &Node) -> Option<&'c Launch> {
    cx.server.launch().filter(|launch| value.text().is_some_and(|text| text.span() == launch.command.span()))
}

fn transport_kind(cx: &ServerContext, wanted_type: &str) -> &'static str {
    if cx.client.schema.stdio_types.contains(&wanted_type) { "a command" } else { "a URL" }
}

fn no_transport(cx: &ServerContext, problem: impl Fn(Location, &str, &str) -> Problem) -> Problem {
    let Server { name, entry, .. } = cx.server;
    let renamed = entry.members().iter().filter(|member| member.value.text().is_some()).find_map(|member| {
        let synonym = TRANSPORT_KEYS.iter().find(|(other, _)| member.key == **other).map(|(_, key)| *key);
        let keys = cx.client.schema.url_keys.iter().copied().chain(["command"]);
        Some((member, synonym.or_else(|| prose::nearest(member.key.raw(), keys))?))
    });
    if let Some((member, key)) = renamed {
        let edits =
            edit::replace(&member.key, key).filter(|_| cx.file.kind.spec.format == Format::Json).into_iter().collect();
        return Problem {
            edits,
            ..problem(member.key.location(), "not a key that is read", &format!("Rename it to `{key}`."))
        };
    }
    let cure = if entry.get("transport").is_some_and(looks_like_server) {
        "Move `url` or `command`, and the keys beside it, out of `transport`. Then delete `transport`."
    } else if entry.members().iter().any(|member| looks_like_server(&member.value)) {
        "The servers inside it are one level too deep: move them up beside it, and delete it."
    } else if cx.client.schema.knows(name.raw()) {
        "This looks like part of the server before it: move it inside that server's braces."
    } else if cx.client.validates_after_merging && !entry.is_blank() {
        WRITE_IN_FULL
    } else if cx.client.merges_entries && entry.get("disabled").is_some() {
        "To turn off a server that is defined elsewhere, write `\"enabled\": false`."
    } else if entry.get("disabled").is_some() || entry.get("enabled").is_some() {
        "An entry cannot turn off a server that is defined elsewhere. Delete it, and use the switch in the client's settings."
    } else {
        "Add a `command` or a `url`, or delete the entry."
    };
    problem(name.location(), "has neither `command` nor `url`", cure)
}

fn is_field(entry: &Node, value: &Node) -> bool {
    entry.members().iter().any(|member| member.value.at.span == value.at.span)
}

/// A number in `args` or `env` means its own digits, but in a field such as `cwd` it means nothing.
fn convert(found: &Node, expected: &str, is_field: bool) -> (&'static str, Vec<Edit>, Safety) {
    let wrap = |open, close| vec![Edit::new(found.at.span.before(), open), Edit::new(found.at.span.after(), close)];
    match (&found.value, expected) {
        (Value::Number | Value::Bool(_), A_STRING) if !is_field => {
            ("Put the value in quotes.", wrap("\"", "\""), Safety::Safe)
        }
        (Value::String(text), A_LIST) => {
            let cure = "Write a list, with each word as a string of its own.";
            match &shell::words(text)[..] {
                [_] => (cure, wrap("[", "]"), Safety::Unsafe),
                words => (cure, vec![Edit::new(found.at.span, format!("[{}]", edit::items(words)))], Safety::Unsafe),
            }
        }
        (Value::String(text), A_BOOLEAN | A_NUMBER | A_WHOLE_NUMBER) if spells(text.raw(), expected) => {
            ("Remove the quotes.", vec![Edit::new(found.at.span, text.raw())], Safety::Safe)
        }
        (Value::Null, _) => ("Delete the key that is null, or give it a value.", Vec::new(), Safety::Unsafe),
        (Value::Array(_), A_STRING) => {
            ("Write one string here; a command's arguments go in `args`.", Vec::new(), Safety::Unsafe)
        }
        (_, AN_OBJECT) => ("Write an object, as in { \"NAME\": \"value\" }.", Vec::new(), Safety::Unsafe),
        _ => ("Correct the value, or delete its key.", Vec::new(), Safety::Unsafe),
    }
}

/// Whether `text` is a value of the expected kind, as JSON and TOML both write it.
fn spells(text: &str, expected: &str) -> bool {
    match expected {
        A_BOOLEAN => matches!(text, "true" | "false"),
        _ => text.parse::<u32>().is_ok_and(|number| number.to_string() == text),
    }
}
