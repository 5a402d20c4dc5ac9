//! What keeps a client from starting a server, on each of its runtimes.

use super::{ConfigFile, Obstacle, Project};
use crate::base::encoding::Encoding;
use crate::clients::{Leniency, Runtime};
use crate::model::launch::Family;
use crate::model::{Reach, Server, Surfaces};
use crate::syntax::Format;

/// The faults that cost a file all of its servers.
pub fn of_file(file: &ConfigFile) -> Vec<(Obstacle, Surfaces)> {
    let (document, client) = (&file.document, file.client());
    let drops_it =
        |runtime: &Runtime| runtime.drops_whole_file && file.servers.iter().any(|server| rejects(runtime, server));
    let readers = |holds: bool| client.surfaces_where(|runtime| holds && runtime.reads_files);
    let mut faults = Vec::new();
    add(&mut faults, Obstacle::WrongEncoding, readers(document.is_utf16()));
    add(&mut faults, Obstacle::BrokenSyntax, readers(document.is_broken()));
    add(&mut faults, Obstacle::NonstandardJson, readers(has_rejected_extension(file)));
    add(&mut faults, Obstacle::InvalidEntryInFile, client.surfaces_where(drops_it));
    faults
}

/// In order of precedence.
pub fn of_server(
    project: &Project,
    file: &ConfigFile,
    file_faults: &[(Obstacle, Surfaces)],
    server: &Server,
) -> Vec<(Obstacle, Surfaces)> {
    if !file.kind.spec.is_modelled {
        return vec![(Obstacle::Unmodelled, Surfaces::all())];
    }
    let client = file.client();
    let all_if = |holds: bool| if holds { Surfaces::all() } else { Surfaces::empty() };
    let is_private = |reach| matches!(reach, Reach::Loopback | Reach::Private);
    let is_private = server.remote().and_then(|remote| remote.endpoint.as_ref()).is_some_and(|it| is_private(it.reach));
    let needs_sse = server.remote().is_some_and(|remote| remote.is_sse() || remote.has_sse_address())
        || server.launch().is_some_and(|launch| launch.step(Family::McpRemote).is_some());

    let mut obstacles = Vec::new();
    add(&mut obstacles, Obstacle::Shadowed, all_if(is_shadowed(project, file, server)));
    obstacles.extend(file_faults);
    add(&mut obstacles, Obstacle::SwitchedOff, all_if(server.is_off));
    add(&mut obstacles, Obstacle::InvalidEntry, client.surfaces_where(|runtime| rejects(runtime, server)));
    add(&mut obstacles, Obstacle::UnsupportedTransport, client.surfaces_where(|it| needs_sse && !it.speaks_sse));
    add(&mut obstacles, Obstacle::UnreachableHost, client.surfaces_where(|it| is_private && !it.reaches_private_hosts));
    add(&mut obstacles, Obstacle::ForOtherReaders, all_if(server.is_for_other_readers));
    obstacles
}

fn add(obstacles: &mut Vec<(Obstacle, Surfaces)>, obstacle: Obstacle, surfaces: Surfaces) {
    if !surfaces.is_empty() {
        obstacles.push((obstacle, surfaces));
    }
}

fn rejects(runtime: &Runtime, server: &Server) -> bool {
    server.defects.iter().any(|defect| runtime.rejects(defect))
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

/// A project's server wins its name, unless the user's is for that project alone.
fn is_shadowed(project: &Project, file: &ConfigFile, server: &Server) -> bool {
    project.namesake(file.client(), server).is_some_and(|theirs| match project.is_users() {
        true => server.only_in.is_none(),
        false => theirs.only_in.is_some(),
    })
}
