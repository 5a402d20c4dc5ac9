//! Builds an inventory while a check runs.

use foldhash::HashMap;

use super::status::Verdicts;
use super::{Coverage, FORMAT_NAME, Inventory, Record, VERSION};
use crate::check::{Check, RuleSet};
use crate::clients::Client;
use crate::discovery::{Places, Scope, Site};
use crate::finding::Finding;
use crate::model::{Server, Surfaces, ToolPattern};
use crate::policy::Subject;
use crate::project::Unread;
use crate::rules::Context;

/// What one site adds.
#[derive(Default)]
struct Part {
    records: Vec<Record>,
    unread: Vec<Unread>,
    /// The file, line and name of each user's server that this project hides.
    hidden: Vec<(String, usize, String)>,
    grants: Grants,
}

/// The auto-approvals in force, by client and by the server that they name; `None` for a wildcard.
#[derive(Default)]
struct Grants(HashMap<(&'static str, Option<String>), Vec<ToolPattern>>);

impl Inventory {
    /// With no rules to run, the records get subjects to match in place of verdicts.
    pub fn take(mut check: Check) -> Self {
        let workspace = check.workspace;
        let shown = (check.settings.rules != RuleSet::None).then(|| check.settings.targets.effective().surfaces);
        // Every surface gets its verdict, whatever the team has declared.
        check.settings.targets.surfaces = Surfaces::all();
        let repositories = workspace.repository_count();
        let (report, mut parts) = check.run(|cx, findings| {
            let (repository, project) = names(cx.project.site, &workspace.places, repositories);
            Part::of(cx, findings, shown, &repository, &project)
        });
        let report = report.finish();
        let mut coverage = Coverage {
            repositories,
            includes_personal: workspace.user.is_some(),
            files: report.files,
            unread: report.unread,
        };
        coverage.unread.extend(parts.iter_mut().flat_map(|part| part.unread.drain(..)));
        let servers = parts.iter_mut().flat_map(|part| std::mem::take(&mut part.records)).collect();
        let mut inventory = Self { format: FORMAT_NAME.to_owned(), version: VERSION, servers, coverage };
        if inventory.is_one_project() {
            parts.iter().for_each(|part| part.apply_to_personal(&mut inventory.servers));
        }
        inventory
    }
}

impl Part {
    fn of(cx: &Context, findings: &[Finding], shown: Option<Surfaces>, repository: &str, project: &str) -> Self {
        let mut part = Self { grants: Grants::of(cx), ..Self::default() };
        for file in cx.project.files.iter().filter(|file| !file.kind.is_stray()) {
            if file.document.is_broken() {
                let reason = "it does not parse; `mcpolicy check` says why".to_owned();
                part.unread.push(Unread { path: file.source().name.clone(), reason });
                continue;
            }
            let verdicts = Verdicts::of(file, findings, cx);
            for server in file.servers.iter().filter(|server| cx.applies(server)) {
                let mut record = Record::new(file, server, repository, project);
                match shown {
                    Some(surfaces) => record.surfaces = verdicts.for_server(server, surfaces),
                    None => {
                        record.subject =
                            server.transport.as_ref().map(|transport| Subject::of(transport, file.client()))
                    }
                }
                match cx.user.and_then(|user| cx.project.namesake_in(user, file.client(), server)) {
                    Some(theirs) if theirs.only_in.is_some() => record.shadow(),
                    Some(Server { name, .. }) => {
                        part.hidden.push((name.source().name.clone(), name.location().start().line, name.to_string()))
                    }
                    None => {}
                }
                part.grants.add_to(&mut record);
                part.records.push(record);
            }
        }
        part
    }

    /// Seen from one project, the user's servers may be hidden by its own, and approved by its entries.
    fn apply_to_personal(&self, records: &mut [Record]) {
        let hidden: foldhash::HashSet<_> = self.hidden.iter().map(|(path, line, name)| (path, *line, name)).collect();
        for record in records.iter_mut().filter(|record| record.is_personal()) {
            if hidden.contains(&(&record.path, record.line, &record.name)) {
                record.shadow();
            }
            self.grants.add_to(record);
        }
    }
}

impl Grants {
    fn of(cx: &Context) -> Self {
        let mut grants = Self::default();
        for file in cx.project.files.iter().chain(cx.user.iter().flat_map(|user| &user.files)) {
            for tools in file.approvals.iter().filter_map(|approval| approval.allowed()) {
                grants
                    .0
                    .entry((file.client().id, tools.server.literal().map(str::to_owned)))
                    .or_default()
                    .push(tools.clone());
            }
        }
        grants
    }

    fn add_to(&self, record: &mut Record) {
        let Some(client) = Client::named(&record.client).filter(|_| !self.0.is_empty()) else { return };
        let candidates = [Some(record.name.to_lowercase()), None]
            .into_iter()
            .filter_map(|name| self.0.get(&(client.id, name)))
            .flatten();
        record
            .auto_approved
            .extend(candidates.filter(|tools| tools.names_server(&record.name)).map(|tools| tools.tool_name.clone()));
        record.auto_approved.sort();
        record.auto_approved.dedup();
    }
}

/// The names of a site's repository and project. In a lone repository, its projects are what tell servers apart.
fn names(site: &Site, places: &Places, repositories: usize) -> (String, String) {
    if site.scope == Scope::User {
        return ("~".to_owned(), "~".to_owned());
    }
    let root = if site.tree.is_repository && repositories > 1 { &site.tree.root } else { &site.root };
    let repository = match places.name(root, Scope::Project) {
        name if name.starts_with(['.', '~']) => root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        name => name,
    };
    (repository, places.name(&site.root, Scope::Project))
}
