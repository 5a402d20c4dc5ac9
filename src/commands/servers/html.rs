//! One page that needs no network. Everything is written here as escaped text; the script only sorts and hides.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::concern::{self, Concern, ConcernKind};
use super::record::PluginState;
use super::usage::{self, Usage, Users};
use super::{Coverage, Inventory, Record};
use crate::analysis::State;
use crate::base::prose::{self, count};
use crate::base::{parallel, safe};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = include_str!("page/page.js");
/// Longer lists fold the rest away.
const CONCERNS_SHOWN: usize = 5;
const NAMES_SHOWN: usize = 8;
const VERSIONS_SHOWN: usize = 3;
const LONGEST_TEXT: usize = 400;

pub fn render(inventory: &Inventory) -> String {
    let (groups, concerns) = (usage::by_server(&inventory.servers), concern::all(inventory));
    let of_kind = |kind| concerns.iter().filter(|concern| concern.kind == kind).collect::<Vec<_>>();
    let fill = |slot: &str| match slot {
        "style" => STYLE.to_owned(),
        "script" => SCRIPT.to_owned(),
        "date" => escape(inventory.date.as_deref().unwrap_or_default()),
        "headline" => headline(&groups, &inventory.coverage),
        "tiles" => ConcernKind::ALL.map(|kind| tile(kind, &of_kind(kind), inventory.has_policy)).concat(),
        "risks" => ConcernKind::ALL.map(|kind| section(kind, &of_kind(kind))).concat(),
        "rows" => parallel::map_many(&groups, row).concat(),
        _ => unseen(inventory),
    };
    // One pass over the template alone, so that a slot's name in a repository's text is never filled.
    PAGE.split("@@")
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { fill(part) } else { part.to_owned() })
        .collect()
}

fn headline(groups: &[Usage], coverage: &Coverage) -> String {
    let offered = groups.iter().filter(|usage| usage.is_only_on_offer()).count();
    let in_use = count(groups.len() - offered, "distinct server");
    let offered = if offered == 0 { String::new() } else { format!(", and {offered} on offer in plugins") };
    let unread = match coverage.unread.len() {
        0 => String::new(),
        number => format!(r##" <a class="bad" href="#unseen">{} could not be read.</a>"##, count(number, "path")),
    };
    format!("{in_use} in use{offered}, from {}.{unread}", coverage.extent())
}

fn tile(kind: ConcernKind, concerns: &[&Concern], has_policy: bool) -> String {
    let (name, heading, number) = (kind.name(), kind.heading(), concerns.len());
    if concerns.is_empty() && kind == ConcernKind::Policy && !has_policy {
        return format!("<div class=\"tile\"><b>–</b>{heading}<small>no policy was applied</small></div>\n");
    } else if concerns.is_empty() {
        return format!("<div class=\"tile\"><b>0</b>{heading}<small>none found</small></div>\n");
    }
    let mut users = Users::default();
    for concern in concerns {
        users.repositories.extend(&concern.users.repositories);
        users.people.extend(&concern.users.people);
    }
    let reach = reach(&users);
    format!("<a class=\"tile {name}\" href=\"#{name}\"><b>{number}</b>{heading}<small>{reach}</small></a>\n")
}

/// "3 repositories, 1 person".
fn reach(users: &Users) -> String {
    let repositories = (!users.repositories.is_empty()).then(|| count(users.repositories.len(), "repository"));
    let people = match users.people.len() {
        0 => None,
        1 => Some("1 person".to_owned()),
        number => Some(format!("{number} people")),
    };
    repositories.into_iter().chain(people).map(|part| unbroken(&part)).collect::<Vec<_>>().join(", ")
}

/// A line breaks between such pieces, and not inside one.
fn unbroken(text: &str) -> String {
    format!("<span class=\"unbroken\">{}</span>", escape(text))
}

fn section(kind: ConcernKind, concerns: &[&Concern]) -> String {
    if concerns.is_empty() {
        return String::new();
    }
    let (name, heading, advice) = (kind.name(), kind.heading(), kind.advice());
    let items = |concerns: &[&Concern]| concerns.iter().map(|concern| concern_item(concern)).collect::<String>();
    let shown = if kind == ConcernKind::Malware { concerns.len() } else { CONCERNS_SHOWN.min(concerns.len()) };
    let (first, rest) = concerns.split_at(shown);
    let mut out = format!("<section id=\"{name}\" class=\"risk {name}\"><h3>{heading} <small>{advice}</small></h3>\n");
    let _ = write!(out, "<ul>{}</ul>", items(first));
    if !rest.is_empty() {
        let _ = write!(out, "<details><summary>{} more</summary><ul>{}</ul></details>", rest.len(), items(rest));
    }
    out + "</section>\n"
}

fn concern_item(concern: &Concern) -> String {
    let Users { repositories, people } = &concern.users;
    let users = names("Repositories", repositories) + &names("People", people);
    format!("<li><div>{}</div><div>{users}</div></li>\n", with_code(&concern.message))
}

fn names(label: &str, names: &BTreeSet<&str>) -> String {
    if names.is_empty() {
        return String::new();
    }
    let names: Vec<_> = names.iter().map(|name| unbroken(name)).collect();
    let (first, rest) = names.split_at(NAMES_SHOWN.min(names.len()));
    let rest = match rest.len() {
        0 => String::new(),
        number => format!(" <details><summary>and {number} more</summary>{}</details>", rest.join(", ")),
    };
    format!("<div class=\"names\"><small>{label}</small><div>{}{rest}</div></div>", first.join(", "))
}

fn row(usage: &Usage) -> String {
    let kinds: BTreeSet<_> = usage.records.iter().flat_map(|record| record.concerns()).map(|(kind, _)| kind).collect();
    let mut tags: Vec<_> = kinds.iter().map(|kind| kind.name()).collect();
    tags.extend(usage.is_only_on_offer().then_some("on offer"));
    let badges: String = tags.iter().map(|tag| format!("<span class=\"badge {tag}\">{tag}</span>")).collect();
    let gravity = kinds.first().map_or(0, |kind| ConcernKind::ALL.len() - *kind as usize);
    let owner = usage.owner.as_ref().map(|owner| format!(" <small>in {}</small>", escape(owner))).unwrap_or_default();
    let number = |class: &str, number: usize| match number {
        0 => format!("<span class=\"{class}\"></span>"),
        _ => format!("<span class=\"{class}\">{number}</span>"),
    };
    format!(
        "<details class=\"server\" data-risks=\"{gravity}\"><summary><span class=\"name\"><code>{}</code>{owner}</span>\
         <span class=\"risks\">{badges}</span><span class=\"versions\">{}</span>{}{}{}</summary>\n<ul>{}</ul></details>\n",
        escape(usage.identity),
        escape(&usage.describe_versions(VERSIONS_SHOWN)),
        number("repositories", usage.users.repositories.len()),
        number("people", usage.users.people.len()),
        number("blocked", usage.blocked.count()),
        usage.records.iter().map(|record| use_item(record)).collect::<String>(),
    )
}

fn use_item(record: &Record) -> String {
    let client = record.client();
    let runtimes = client.into_iter().flat_map(|client| client.runtimes);
    let statuses = runtimes.filter_map(|runtime| Some((runtime.id, record.surfaces.get(runtime.id)?.status)));
    let state = |(surface, state): (&str, State)| {
        let surface = if surface == record.client { "" } else { surface };
        format!("<span data-status=\"{0}\"><small>{surface}</small> {0}</span>", state.name())
    };
    let states = if record.is_on_offer() {
        "<span>on offer in a plugin</span>".to_owned()
    } else {
        statuses.map(state).collect()
    };
    let mut notes: Vec<_> = record.reasons().into_iter().map(with_code).collect();
    if record.plugin == Some(PluginState::Installed) {
        notes.push("from an installed plugin".to_owned());
    }
    if record.has_committed_credential {
        notes.push("it has a credential that git shares".to_owned());
    }
    if record.approves_all_tools() {
        notes.push("every tool runs without asking".to_owned());
    } else if !record.auto_approved.is_empty() {
        notes.push(format!("runs without asking: {}", escape(&record.auto_approved.join(", "))));
    }
    format!(
        "<li><div><b>{}</b> <small>{}:{}</small></div> <div><code>{}</code> <small>{} in {}</small>{}</div> \
         <div class=\"states\">{states}</div></li>\n",
        escape(&record.place.label()),
        escape(record.place.file()),
        record.place.line,
        escape(&record.target),
        escape(&record.name),
        client.map_or("", |client| client.name),
        notes.iter().map(|note| format!(" <p>{note}</p>")).collect::<String>(),
    )
}

fn unseen(inventory: &Inventory) -> String {
    let coverage = &inventory.coverage;
    let mut items: Vec<_> = coverage
        .unread
        .iter()
        .map(|unread| {
            format!(
                "<code class=\"bad\">{}</code> could not be read: {}.",
                escape(&unread.path),
                with_code(&unread.reason)
            )
        })
        .collect();
    let empty = inventory.servers.iter().filter(|record| record.identity.is_empty());
    items.extend(empty.map(|record| {
        format!("<code>{}</code> in {} has no command or URL.", escape(&record.name), escape(&record.place.path))
    }));
    items.extend(coverage.unseen_people().map(str::to_owned));
    if !coverage.inventories.is_empty() {
        let senders = coverage.inventories.iter().map(|sender| {
            format!("{} ({})", escape(&sender.person), escape(sender.date.as_deref().unwrap_or("undated")))
        });
        items.push(format!("The personal servers of anyone but {}.", prose::list(senders, coverage.inventories.len())));
    }
    if coverage.inventories.iter().any(|sender| sender.date.is_none()) {
        items.push("Credentials and variables in the undated inventories, which do not record them.".to_owned());
    }
    items.iter().map(|item| format!("<li>{item}</li>\n")).collect()
}

/// What a message has in backticks is set as code.
fn with_code(message: &str) -> String {
    let parts = message.split('`').map(escape).enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part }).collect()
}

fn escape(text: &str) -> String {
    safe::line(&safe::clip(text, LONGEST_TEXT))
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
