//! Builds an inventory from the analysis of each repository.

use foldhash::{HashMap, HashSet};

use super::inventory::{Exposure, ExposureKind};
use super::record::{Checkout, HOME, SurfaceStatus};
use super::{Inventory, Place, Record};
use crate::analysis::discovery::{Scope, Site, Workspace};
use crate::analysis::{ConfigFile, Decided, Project, Scan, Unread};
use crate::base::parallel;
use crate::lint::Statuses;
use crate::model::{Server, Surfaces, Targets, ToolPattern};
use crate::policy::Subject;
use crate::secrets::Secret;
use crate::syntax::Text;
use crate::system;

/// What each record has, besides what identifies its server.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Statuses,
    /// The string that an allowlist is compared with.
    Subjects,
}

/// What one project adds.
#[derive(Default)]
struct Part {
    records: Vec<Record>,
    exposures: Vec<Exposure>,
    files: Vec<String>,
    unread: Vec<Unread>,
    has_policy: bool,
}

/// The auto-approvals in force, by client and by the server that they name; `None` for a wildcard.
struct Grants<'p>(HashMap<(&'static str, Option<&'p str>), Vec<&'p ToolPattern>>);

impl Inventory {
    pub fn of(scan: Scan, detail: Detail) -> Self {
        let (workspace, shown) = (scan.workspace, scan.targets.effective().surfaces);
        let repositories = workspace.repository_count();
        // Every surface gets its status, whatever the team has declared.
        let scan = Scan { targets: Targets { surfaces: Surfaces::all(), ..scan.targets }, ..scan };
        let parts = scan.stream(|analysis| {
            let parts =
                parallel::map(&analysis.projects, |project| Part::of(project, workspace, repositories, shown, detail));
            match analysis.projects.first() {
                Some(first) if first.is_users() => Vec::from_iter(parts.into_iter().reduce(Part::gravest)),
                _ => parts,
            }
        });
        let mut inventory = Self::empty(workspace.system.today);
        let coverage = &mut inventory.coverage;
        (coverage.repositories, coverage.includes_personal) = (repositories, workspace.user.is_some());
        for part in parts.into_iter().flatten() {
            inventory.servers.extend(part.records);
            inventory.has_policy |= part.has_policy;
            inventory.exposures.extend(part.exposures);
            coverage.files.extend(part.files);
            coverage.unread.extend(part.unread);
        }
        system::sort_names(&mut coverage.files);
        inventory
    }
}

impl Part {
    fn of(project: &Project, workspace: &Workspace, repositories: usize, shown: Surfaces, detail: Detail) -> Self {
        let (repository, folder) = names(&project.site, workspace, repositories);
        let statuses = (detail == Detail::Statuses).then(|| Statuses::of(project));
        let grants = Grants::of(project);
        let has_policy = project.policies.have_entries();
        let mut part = Self { unread: project.unread().to_vec(), has_policy, ..Self::default() };
        for file in project.files() {
            let path = file.source().name.clone();
            if workspace.is_asked_about(&file.source().path, &project.site) {
                part.files.push(path.clone());
            }
            let (repository, checkout) = (repository.clone(), checkout(project, file));
            let place = Place { repository, project: folder.clone(), path, checkout, ..Place::default() };
            let credentials = committed_credentials(project, file);
            part.exposures.extend(exposures(file, &credentials, &place));
            let leaky: HashSet<_> =
                credentials.iter().filter_map(|(_, server)| Some(server.as_ref()?.name.span())).collect();
            let record = |decided: &Decided| {
                let (mut record, client) = (Record::new(project, *decided, &place), file.client());
                match &statuses {
                    Some(statuses) => {
                        let on = |runtime| SurfaceStatus::from(statuses.on(*decided, runtime));
                        record.surfaces = client.runtimes_on(shown).map(|it| (it.id.to_owned(), on(it))).collect();
                    }
                    None => record.subject = decided.running().transport.as_ref().map(|it| Subject::of(it, client)),
                }
                record.auto_approved = grants.tools_of(decided);
                record.has_committed_credential = leaky.contains(&decided.server.name.span());
                record
            };
            if file.kind.is_stray() {
                continue;
            } else if file.document.is_broken() {
                part.unread.push(Unread { path: place.path, reason: why_broken(project, file) });
            } else {
                part.records.extend(parallel::map_many(&project.decided_in(file).collect::<Vec<_>>(), record));
            }
        }
        part
    }

    /// Both are the user's files, under two policies. A personal server runs in every project, so each policy counts.
    fn gravest(mut self, other: Self) -> Self {
        for (kept, record) in self.records.iter_mut().zip(other.records) {
            if (record.policy, record.worst()) > (kept.policy, kept.worst()) {
                *kept = record;
            }
        }
        Self { has_policy: self.has_policy || other.has_policy, ..self }
    }
}

fn checkout(project: &Project, file: &ConfigFile) -> Option<Checkout> {
    let occasion = project.occasion(&file.source().path);
    Some(Checkout { name: occasion.repository.to_owned(), path: occasion.path?.to_string_lossy().replace('\\', "/") })
}

type Credential<'f> = (&'f Secret, Option<&'f Server>);

fn committed_credentials<'f>(project: &Project, file: &'f ConfigFile) -> Vec<Credential<'f>> {
    let secrets = file.document.secrets.iter().filter(|secret| file.concerns_mcp(secret.value.span()));
    let found: Vec<_> = secrets.map(|secret| (secret, file.server_at(secret.value.span()))).collect();
    if !found.is_empty() && project.shares(file) { found } else { Vec::new() }
}

fn exposures(file: &ConfigFile, credentials: &[Credential], file_place: &Place) -> Vec<Exposure> {
    let exposure = |kind, message, at: &Text| {
        let place = Place { line: at.location().start().line, ..file_place.clone() };
        Exposure { kind, message, client: file.client().id.to_owned(), place }
    };
    let committed = credentials.iter().map(|(secret, server)| {
        let owner = server.map(|server| format!(" for `{}`", server.name)).unwrap_or_default();
        let message = format!("{}{owner} is committed", secret.kind);
        exposure(ExposureKind::CommittedCredential, message, &secret.value)
    });
    let is_blanket = |tools: &ToolPattern| tools.server.matches_everything() && tools.tool.matches_everything();
    let blankets =
        file.approvals.iter().filter(|approval| approval.allowed().is_some_and(is_blanket)).map(|approval| {
            let message = "every tool of every server runs without asking".to_owned();
            exposure(ExposureKind::BlanketApproval, message, &approval.entry)
        });
    committed.chain(blankets).collect()
}

/// Such a file's servers are not listed, but malware among them is still named.
fn why_broken(project: &Project, file: &ConfigFile) -> String {
    let malware = project.decided_in(file).find_map(|decided| decided.decision.malware());
    let malware = malware.map(|malware| format!(", and {malware}")).unwrap_or_default();
    format!("it does not parse{malware}; `mcpolicy check` says why")
}

impl<'p> Grants<'p> {
    fn of(project: &'p Project) -> Self {
        let mut grants = HashMap::<_, Vec<_>>::default();
        for file in
            project.files().iter().chain(project.surroundings.counterpart.iter().flat_map(|other| other.files()))
        {
            for tools in file.approvals.iter().filter_map(|approval| approval.allowed()) {
                grants.entry((file.client().id, tools.server_key())).or_default().push(tools);
            }
        }
        Self(grants)
    }

    fn tools_of(&self, Decided { file, server, .. }: &Decided) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let key = ToolPattern::key_of(server.name.raw());
        let candidates = [Some(&*key), None].into_iter().filter_map(|key| self.0.get(&(file.client().id, key)));
        let approved = candidates.flatten().filter(|tools| tools.names_server(server.name.raw()));
        let mut tools: Vec<_> = approved.map(|tools| tools.tool_name.clone()).collect();
        tools.sort();
        tools.dedup();
        tools
    }
}

/// The names of a site's repository and project. In a lone repository, its projects are what tell servers apart.
fn names(site: &Site, workspace: &Workspace, repositories: usize) -> (String, String) {
    if site.scope == Scope::User {
        return (HOME.to_owned(), HOME.to_owned());
    }
    let root = if site.tree.is_repository && repositories > 1 { &site.tree.root } else { &site.root };
    let repository = match workspace.system.name(root) {
        name if name.starts_with(['.', '~']) => root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        name => name,
    };
    (repository, workspace.system.name(&site.root))
}
