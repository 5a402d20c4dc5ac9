//! One client's files around a project: which of them it can load, and how their entries lie over each other.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::{Obstacles, add};
use crate::analysis::discovery::{Found, Scope, Site};
use crate::analysis::{ConfigFile, Obstacle, Project};
use crate::base::encoding::Encoding;
use crate::clients::{Client, FileKind, FileRole, Leniency};
use crate::model::{Server, Surfaces};
use crate::syntax::Format;
use crate::system;

pub struct Layers<'p> {
    client: &'static Client,
    /// From the weakest to the strongest.
    layers: Vec<Layer<'p>>,
    /// The entries of each name, in the same order. Empty unless the client merges them.
    stacks: HashMap<&'p str, Vec<&'p Server>>,
}

pub struct Layer<'p> {
    pub file: &'p ConfigFile,
    pub owner: &'p Project,
    /// Found on demand, so that a fleet does not pay for the user's files in each repository.
    faults: OnceLock<Obstacles>,
}

impl<'p> Layers<'p> {
    pub fn new(project: &'p Project, client: &'static Client) -> Self {
        let mut layers = Vec::new();
        for owner in std::iter::once(project).chain(project.surroundings.counterpart.as_deref()) {
            let files = owner.files_above().iter().chain(owner.files()).filter(|file| file.client() == client);
            layers.extend(files.map(|file| Layer { file, owner, faults: OnceLock::new() }));
        }
        let rank = |file: &ConfigFile| client.files.iter().position(|spec| std::ptr::eq(spec, file.kind.spec));
        layers.sort_by_key(|layer| (rank(layer.file), !layer.owner.is_users()));
        let mut stacks = HashMap::<_, Vec<_>>::default();
        if client.merges_entries && layers.len() > 1 {
            for server in layers.iter().flat_map(|layer| &layer.file.servers) {
                stacks.entry(server.name.raw()).or_default().push(server);
            }
        }
        Self { client, layers, stacks }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Layer<'p>> {
        self.layers.iter()
    }

    pub fn of(&self, file: &ConfigFile) -> &Layer<'p> {
        self.iter().find(|layer| std::ptr::eq(layer.file, file)).expect("each of the project's files is a layer")
    }

    pub fn holding(&self, server: &Server) -> Option<&Layer<'p>> {
        self.iter().find(|layer| Arc::ptr_eq(layer.file.source(), server.name.source()))
    }

    /// The entry laid over those beneath it, if it has any.
    pub fn merged(&self, server: &Server) -> Option<Server> {
        let stack = self.stacks.get(server.name.raw())?;
        let bases = &stack[..stack.iter().position(|other| std::ptr::eq(*other, server))?];
        (!bases.is_empty()).then(|| self.client.merge(bases.iter().copied(), server))
    }

    pub fn is_overridden(&self, server: &Server) -> bool {
        let top = self.stacks.get(server.name.raw()).and_then(|stack| stack.last());
        top.is_some_and(|top| !std::ptr::eq(*top, server))
    }

    /// Where the client does not start at all.
    pub fn stopped_on(&self) -> Surfaces {
        let vital = self.iter().filter(|layer| layer.file.kind.spec.is_vital);
        vital.flat_map(|layer| self.faults(layer)).map(|(_, surfaces)| *surfaces).collect()
    }

    /// What costs a file all that it says.
    pub fn faults<'l>(&self, layer: &'l Layer) -> &'l Obstacles {
        layer.faults.get_or_init(|| {
            let (file, document) = (layer.file, &layer.file.document);
            let readers = |holds: bool| self.client.surfaces_where(|runtime| holds && runtime.reads_files);
            let mut faults = Obstacles::new();
            add(&mut faults, Obstacle::WrongEncoding, readers(document.is_utf16()));
            add(&mut faults, Obstacle::BrokenSyntax, readers(document.is_broken()));
            add(
                &mut faults,
                Obstacle::BrokenSyntax,
                readers(document.root().is_none() && self.client.refuses_empty(file.kind.spec)),
            );
            add(&mut faults, Obstacle::NonstandardJson, readers(has_rejected_extension(file)));
            add(&mut faults, Obstacle::InvalidEntryInFile, self.dropped_on(layer));
            faults
        })
    }

    fn dropped_on(&self, layer: &Layer) -> Surfaces {
        let (client, file) = (self.client, layer.file);
        if file.servers.iter().any(|server| layer.owner.missing_inclusion(file, server).is_some()) {
            return Surfaces::all();
        }
        let over = |server: &Server| client.surfaces_where(|runtime| runtime.drops_file_over(server));
        let over_entry = |entry: &Server| match client.validates_after_merging {
            true if self.is_overridden(entry) => Surfaces::empty(),
            true if let Some(merged) = self.merged(entry) => over(&merged),
            _ => over(entry),
        };
        let is_misshapen = !client.is_plugin_format()
            && matches!(file.role(), FileRole::Servers(key)
            if file.document.root().and_then(|root| root.get(key)).is_some_and(|servers| !servers.is_object()));
        let over_shape = client.surfaces_where(|runtime| is_misshapen && runtime.drops_whole_file);
        file.servers.iter().map(over_entry).chain([over_shape]).collect()
    }
}

/// The files between the tree's root and a nested project, outermost first, of each client here that merges entries.
/// Each is also a project of its own, which reports it if it cannot be read.
pub fn files_above(site: &Site, own: &[ConfigFile], name: impl Fn(&Path) -> String) -> Vec<ConfigFile> {
    if site.scope == Scope::User || !own.iter().any(|file| file.client().merges_entries) {
        return Vec::new();
    }
    let is_merged = |kind: &FileKind| kind.client.merges_entries && own.iter().any(|file| file.client() == kind.client);
    let mut files = Vec::new();
    for folder in site.tree.upwards_from(&site.root).skip(1) {
        for kind in FileKind::all().filter(is_merged) {
            let Some(path) = kind.spec.project.map(|path| system::join(folder, path)) else { continue };
            let Ok(bytes) = site.tree.read(&path) else { continue };
            files.push(ConfigFile::new(&Found { path: path.clone(), kind, is_plain: false }, name(&path), &bytes));
        }
    }
    files.reverse();
    files
}

fn has_rejected_extension(file: &ConfigFile) -> bool {
    let (document, tolerates) = (&file.document, file.kind.spec.tolerates);
    let extensions = [
        (tolerates.comments, !document.parsed.comments.is_empty()),
        (tolerates.trailing_commas, !document.parsed.trailing_commas.is_empty()),
        (tolerates.bom, document.encoding == Encoding::Utf8WithBom),
    ];
    document.format == Format::Json && extensions.contains(&(Leniency::Rejected, true))
}
