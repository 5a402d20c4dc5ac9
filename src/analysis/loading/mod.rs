//! What keeps a client from starting a server, on each of its runtimes.

mod layers;
mod switches;

use super::{ConfigFile, Obstacle, Project};
use crate::clients::Client;
use crate::model::launch::Family;
use crate::model::{Launch, Reach, Remote, Server, Surfaces};
use crate::syntax::Text;
use crate::system;
use crate::values::path::{self, Anchor};
use crate::values::template::{self, Form};
use layers::Layers;
pub use layers::files_above;
use switches::Switches;

/// In order of precedence.
pub type Obstacles = Vec<(Obstacle, Surfaces)>;

/// How one client loads a project's files together with the user's.
pub struct Loading<'p> {
    project: &'p Project,
    client: &'static Client,
    layers: Layers<'p>,
    switches: Switches<'p>,
}

/// What the client makes of one entry.
pub struct Fate {
    pub merged: Option<Box<Server>>,
    pub obstacles: Obstacles,
}

impl<'p> Loading<'p> {
    pub fn new(project: &'p Project, client: &'static Client) -> Self {
        let layers = Layers::new(project, client);
        Self { project, client, switches: Switches::new(project, &layers), layers }
    }

    pub fn fate(&self, file: &ConfigFile, entry: &Server) -> Fate {
        if !file.kind.spec.is_modelled {
            return Fate { merged: None, obstacles: vec![(Obstacle::Unmodelled, Surfaces::all())] };
        }
        let (client, layer) = (self.client, self.layers.of(file));
        let merged = self.layers.merged(entry).map(Box::new);
        let server = merged.as_deref().unwrap_or(entry);
        let validated = if client.validates_after_merging { server } else { entry };
        let is_replaced = file.kind.spec.yields_to.is_some_and(|other| self.project.has(other));

        let mut obstacles = Obstacles::new();
        let mut add = |obstacle, surfaces| add(&mut obstacles, obstacle, surfaces);
        add(Obstacle::FileReplaced, all_if(is_replaced));
        add(Obstacle::Shadowed, self.shadowed_on(entry));
        self.layers.faults(layer).iter().for_each(|&(fault, surfaces)| add(fault, surfaces));
        add(Obstacle::ClientStopped, self.layers.stopped_on());
        add(Obstacle::SwitchedOff, all_if(server.is_off));
        add(Obstacle::SwitchedOffElsewhere, self.switches.off_on(server, client, layer.owner.is_users()));
        add(Obstacle::InvalidEntry, client.rejected_on(validated));
        add(Obstacle::RefusedName, all_if((client.schema.refuses_name)(entry.name.raw()).is_some()));
        add(Obstacle::ForOtherReaders, client.surfaces_where(|it| entry.is_for_other_readers && it.reads_files));
        of_transport(client, server, add);
        Fate { merged, obstacles }
    }

    /// Where another entry takes this one's name. One that does not load itself takes nothing.
    fn shadowed_on(&self, server: &Server) -> Surfaces {
        let client = self.client;
        if client.merges_entries {
            return all_if(self.layers.is_overridden(server) && self.layers.stopped_on().is_empty());
        }
        // A project's server wins its name, unless the user's is for that project alone.
        let wins = |theirs: &&Server| match self.project.is_users() {
            true => server.only_in.is_none(),
            false => theirs.only_in.is_some(),
        };
        let winner = self.project.namesake(client, server).filter(wins);
        let Some(winner) = winner.filter(|winner| !winner.is_for_other_readers) else { return Surfaces::empty() };
        let faults = self.layers.holding(winner).into_iter().flat_map(|layer| self.layers.faults(layer));
        let lost_on: Surfaces = faults.map(|(_, surfaces)| *surfaces).collect();
        let rejected_on = if client.invalid_entry_hides { Surfaces::empty() } else { client.rejected_on(winner) };
        Surfaces::all() - lost_on - rejected_on
    }
}

impl Project {
    /// A `{file:path}` in the entry whose file is not in the project, and is not each developer's own either.
    pub fn missing_inclusion(&self, file: &ConfigFile, server: &Server) -> Option<Text> {
        let folder = file.source().path.parent().filter(|_| file.client().expands(Form::File) && !self.is_users())?;
        let is_missing = |written: &str| {
            let target = system::join(folder, written);
            matches!(path::anchor(written), Anchor::Relative(_))
                && target.starts_with(&self.site.tree.root)
                && !self.may_have(&target)
        };
        server.values().find_map(|(_, text)| {
            let mut included = template::variables(text.raw()).filter(|variable| variable.form == Form::File);
            included.find(|variable| is_missing(variable.name)).map(|variable| text.part(variable.name))
        })
    }
}

fn of_transport(client: &Client, server: &Server, mut add: impl FnMut(Obstacle, Surfaces)) {
    let (launch, remote) = (server.launch(), server.remote());
    let endpoint = remote.and_then(|remote| remote.endpoint.as_ref());
    let is_private = endpoint.is_some_and(|it| matches!(it.reach, Reach::Loopback | Reach::Private));
    let has_sse_address = remote.is_some_and(Remote::has_sse_address);
    let needs_sse = has_sse_address
        || remote.is_some_and(Remote::is_sse)
        || launch.is_some_and(|launch| launch.step(Family::McpRemote).is_some());
    let declared = remote.and_then(|remote| remote.declared.as_ref()).map(|declared| declared.raw());
    let has_no_program = server.transport.is_none() || launch.is_some_and(has_no_program);
    let lacks_scheme = remote.is_some_and(|remote| lacks_scheme(remote.url.raw()));

    add(Obstacle::UnsupportedTransport, client.surfaces_where(|it| needs_sse && !it.speaks_sse));
    add(Obstacle::WrongTransport, client.surfaces_where(|it| has_sse_address && !(it.opens_sse)(declared)));
    add(Obstacle::UnreachableHost, client.surfaces_where(|it| is_private && !it.reaches_private_hosts));
    add(Obstacle::CannotStart, client.surfaces_where(|it| has_no_program || (lacks_scheme && !it.adds_url_scheme)));
}

/// A blank command, or a whole command line where one name is wanted. Only a path can rightly hold a space.
fn has_no_program(launch: &Launch) -> bool {
    let program = launch.steps.first().map_or(&launch.command, |step| &step.program).raw();
    let is_bare_name = |word: &str| path::file_name(word) == word && template::variables(word).next().is_none();
    program.trim().is_empty() || program.split_once(' ').is_some_and(|(first, _)| is_bare_name(first))
}

fn lacks_scheme(url: &str) -> bool {
    !url.contains("://") && template::variables(url).next().is_none()
}

fn all_if(holds: bool) -> Surfaces {
    if holds { Surfaces::all() } else { Surfaces::empty() }
}

fn add(obstacles: &mut Obstacles, obstacle: Obstacle, surfaces: Surfaces) {
    if !surfaces.is_empty() {
        obstacles.push((obstacle, surfaces));
    }
}
