//! `servers`: every server with its verdict on each surface, drawn from the same findings as `check`.

mod csv;
mod html;
mod status;
mod text;
mod usage;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::check::{Check, RuleSet};
use crate::document;
use crate::finding::Finding;
use crate::model::{Server, Surfaces, Transport};
use crate::policy::{Kind, Subject};
use crate::project::{ConfigFile, Unread};
use crate::report::{Style, json, summary};
use crate::rules::Context;
use crate::tree::{self, Places, Scope, Site};
use crate::{Error, prose};
pub use status::{State, Status};

const VERSION: u32 = 1;
const FORMAT_NAME: &str = "mcpolicy-inventory";
const MAX_INVENTORY_SIZE: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// What a developer sends in for `allowlist`
    Json,
    Csv,
    /// One page that needs no network
    Html,
}

#[derive(Serialize, Deserialize)]
pub struct Inventory {
    format: String,
    version: u32,
    pub servers: Vec<Record>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// What was read, and what was not.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub repositories: usize,
    pub files: Vec<String>,
    pub unread: Vec<Unread>,
    pub includes_personal: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub client: String,
    /// `~` for a user's own server.
    pub repository: String,
    pub project: String,
    pub path: String,
    pub line: usize,
    pub kind: Option<Kind>,
    /// The command line or URL, with secrets masked.
    pub target: String,
    /// The package, the URL without its query, or the program.
    pub identity: String,
    pub package_version: Option<String>,
    /// Cursor's three; another client has one, under its own id.
    pub surfaces: BTreeMap<String, Status>,
    pub auto_approved: Vec<String>,
    /// The unmasked string to match, which never leaves this process.
    #[serde(skip)]
    pub subject: Option<Subject>,
}

/// A project's records, and the user's servers that it hides.
#[derive(Default)]
struct Part {
    records: Vec<Record>,
    unread: Vec<Unread>,
    hidden: Vec<(String, usize)>,
    approvals: Vec<(&'static str, crate::model::ToolPattern)>,
}

impl Inventory {
    pub fn take(mut check: Check) -> Self {
        let shown = check.settings.targets.effective().surfaces;
        // Every surface gets its verdict, whatever the team has declared.
        check.settings.targets.surfaces = Surfaces::all();
        let is_judged = check.settings.rules != RuleSet::None;
        let (report, parts) =
            check.run(|cx, findings| part(cx, findings, &check.workspace.places, is_judged.then_some(shown)));
        let report = report.finish();
        let coverage = Coverage {
            repositories: check.workspace.repository_count(),
            includes_personal: check.workspace.user.is_some(),
            files: report.files,
            unread: report.unread,
        };
        let mut inventory = Self { format: FORMAT_NAME.to_owned(), version: VERSION, servers: Vec::new(), coverage };
        let (mut hidden, mut approvals) = (Vec::new(), Vec::new());
        for part in parts {
            inventory.servers.extend(part.records);
            inventory.coverage.unread.extend(part.unread);
            hidden.extend(part.hidden);
            approvals.extend(part.approvals);
        }
        if inventory.is_one_project() {
            for record in inventory.servers.iter_mut().filter(|record| record.is_personal()) {
                if hidden.iter().any(|(path, line)| record.path == *path && record.line == *line) {
                    record.surfaces.values_mut().for_each(|status| *status = Status::shadowed());
                }
                let granted = approvals
                    .iter()
                    .filter(|(client, tools)| *client == record.client && tools.names_server(&record.name));
                record.auto_approved.extend(granted.map(|(_, tools)| tools.tool_name.clone()));
                record.auto_approved.sort();
                record.auto_approved.dedup();
            }
        }
        inventory
    }

    /// The inventories that `path` is, or holds directly. Other files are not an error here.
    pub fn sent_in(path: &Path) -> Result<Vec<Self>, Error> {
        let mut files: Vec<_> = match std::fs::read_dir(path) {
            Ok(entries) => entries
                .flatten()
                .map(|entry| entry.path())
                .filter(|file| file.extension().is_some_and(|e| e == "json"))
                .collect(),
            Err(_) => vec![path.to_owned()],
        };
        files.sort();
        files.iter().filter_map(|file| Self::read(file).transpose()).collect()
    }

    fn read(file: &Path) -> Result<Option<Self>, Error> {
        let Ok(bytes) = tree::read_file(file, MAX_INVENTORY_SIZE) else { return Ok(None) };
        let (text, _) = document::decode(&bytes);
        if !text[..text.floor_char_boundary(200)].contains(FORMAT_NAME) {
            return Ok(None);
        }
        let unusable = |why: String| Error::new(format!("cannot read the inventory {}: {why}", file.display()));
        let mut inventory: Self =
            serde_json::from_str(&text).map_err(|error| unusable(format!("it is damaged at line {}", error.line())))?;
        if inventory.version != VERSION {
            return Err(unusable(format!(
                "it has version {}, and this mcpolicy reads version {VERSION}",
                inventory.version
            )));
        }
        let sender = file.file_stem().unwrap_or_default().to_string_lossy();
        for record in &mut inventory.servers {
            record.target = crate::secrets::masked(&record.target);
            record.repository = if record.is_personal() {
                format!("{sender} (personal)")
            } else {
                format!("{} ({sender})", record.repository)
            };
        }
        Ok(Some(inventory))
    }

    pub fn render(&self, format: Format, style: Style) -> String {
        match format {
            Format::Text => text::render(self, style),
            Format::Json => json::to_string(self),
            Format::Csv => csv::render(self),
            Format::Html => html::render(self),
        }
    }

    fn is_one_project(&self) -> bool {
        let mut projects = self.servers.iter().filter(|record| !record.is_personal()).map(|record| &record.project);
        self.coverage.repositories <= 1 && projects.next().is_none_or(|first| projects.all(|project| project == first))
    }
}

impl Coverage {
    pub fn closing(&self) -> String {
        let read = format!(
            "Read {} in {}",
            prose::count(self.files.len(), "file"),
            prose::count(self.repositories, "repository")
        );
        let unread = match self.unread.len() {
            0 => String::new(),
            number => format!("; {} could not be read", prose::count(number, "path")),
        };
        let personal = if self.includes_personal {
            ""
        } else {
            " Personal servers, in each developer's home folder, were not seen."
        };
        summary::unread_lines(&self.unread)
            .chain([format!("{read}{unread}.{personal}")])
            .map(|line| line + "\n")
            .collect()
    }
}

impl Record {
    fn is_personal(&self) -> bool {
        self.repository == "~"
    }

    /// Why it does not simply load, each reason once.
    fn reasons(&self) -> Vec<&str> {
        let faults = self.surfaces.values().filter(|status| status.status != State::Loads);
        let mut reasons: Vec<_> = faults.filter_map(|status| status.reason.as_deref()).collect();
        reasons.sort_unstable();
        reasons.dedup();
        reasons
    }

    /// The verdict on one of Cursor's surfaces. Another client's verdict stands in the first column.
    fn status(&self, surface: &str) -> Option<&Status> {
        self.surfaces.get(surface).or_else(|| self.surfaces.get(&self.client).filter(|_| surface == Surfaces::NAMES[0]))
    }
}

/// With no `surfaces`, the records get subjects to match in place of verdicts.
fn part(cx: &Context, findings: &[Finding], places: &Places, surfaces: Option<Surfaces>) -> Part {
    let mut part = Part::default();
    let (repository, project) = names(cx.project.site, places);
    let files = || cx.project.files.iter().chain(cx.user.iter().flat_map(|user| &user.files));
    let approvals: Vec<_> =
        files().flat_map(|file| file.approvals.iter().filter_map(|a| Some((file.client(), a.allowed()?)))).collect();
    for file in cx.project.files.iter().filter(|file| !file.kind.is_stray()) {
        if file.document.is_broken() {
            part.unread.push(Unread {
                path: file.source().name.clone(),
                reason: "it does not parse; `mcpolicy check` says why".to_owned(),
            });
            continue;
        }
        let verdicts = status::Verdicts::of(file, findings, cx);
        for server in file.servers.iter().filter(|server| cx.applies(server)) {
            let granted = approvals
                .iter()
                .filter(|(client, tools)| *client == file.client() && tools.names_server(server.name.raw()));
            let mut auto_approved: Vec<_> =
                granted.filter(|_| surfaces.is_some()).map(|(_, tools)| tools.tool_name.clone()).collect();
            auto_approved.sort();
            auto_approved.dedup();
            part.records.push(Record {
                surfaces: surfaces.map(|surfaces| verdicts.for_server(server, surfaces)).unwrap_or_default(),
                subject: server
                    .transport
                    .as_ref()
                    .filter(|_| surfaces.is_none())
                    .map(|transport| Subject::of(transport, file.client())),
                auto_approved,
                ..record(file, server, &repository, &project)
            });
        }
    }
    if cx.user.is_some() {
        part.hidden = status::hidden(findings).collect();
        part.approvals = approvals.into_iter().map(|(client, tools)| (client.id, tools.clone())).collect();
    }
    part
}

/// The names of a site's repository and project.
fn names(site: &Site, places: &Places) -> (String, String) {
    if site.scope == Scope::User {
        return ("~".to_owned(), "~".to_owned());
    }
    let root = if site.tree.is_repository { &site.tree.root } else { &site.root };
    let repository = match places.name(root, Scope::Project) {
        name if name.starts_with(['.', '~']) => root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        name => name,
    };
    (repository, places.name(&site.root, Scope::Project))
}

fn record(file: &ConfigFile, server: &Server, repository: &str, project: &str) -> Record {
    let package = server.launch().and_then(|launch| launch.packages.first());
    let without_query = |url: String| url.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/').to_owned();
    let identity = match (&server.transport, server.launch().and_then(|launch| launch.bridged_url()), package) {
        (Some(Transport::Remote(remote)), ..) => without_query(remote.url.to_string()),
        (_, Some(url), _) => without_query(url.to_string()),
        (_, _, Some(package))
            if server
                .launch()
                .is_some_and(|launch| launch.steps.last().is_some_and(|step| step.launcher != "node")) =>
        {
            package.to_string()
        }
        (Some(Transport::Stdio(launch)), ..) => {
            let step = launch.steps.last();
            let words = step.iter().flat_map(|step| {
                std::iter::once(&step.program).chain(
                    step.flags
                        .last()
                        .filter(|flag| flag.role.runs_its_value())
                        .and_then(|flag| flag.value.as_ref())
                        .or(step.target.as_ref()),
                )
            });
            words.map(ToString::to_string).collect::<Vec<_>>().join(" ")
        }
        (None, ..) => String::new(),
    };
    let version = package.filter(|package| identity.starts_with(package.ecosystem.prefix()) && !package.is_foreign);
    Record {
        name: server.name.to_string(),
        client: file.client().id.to_owned(),
        repository: repository.to_owned(),
        project: project.to_owned(),
        path: file.source().name.clone(),
        line: server.name.location().start().line,
        kind: server.transport.as_ref().map(Kind::of),
        target: server.transport.as_ref().map(ToString::to_string).unwrap_or_default(),
        package_version: version.map(|package| {
            package
                .version
                .as_ref()
                .map_or_else(|| "unpinned".to_owned(), |v| v.to_string().trim_start_matches("==").to_owned())
        }),
        identity,
        surfaces: BTreeMap::new(),
        auto_approved: Vec::new(),
        subject: None,
    }
}
