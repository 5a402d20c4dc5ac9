//! Servers that are not there to be run: an endpoint that was shut, or a name that was never published.

use super::Project;
use crate::model::catalog::{self, Fact, Row, Term};
use crate::model::{Package, Server};
use crate::syntax::Text;

pub struct Absence {
    /// The URL, or the package's name.
    pub at: Text,
    pub row: &'static Row,
}

impl Absence {
    pub(super) fn of(project: &Project, server: &Server) -> Option<Self> {
        let launch = server.launch();
        // Another registry, or the project's own workspace, may have a package of any name.
        let is_public = |package: &&Package| !project.depends_on(&package.name) && !names_a_registry(server);
        let unpublished = launch.iter().flat_map(|launch| &launch.packages).find_map(|package| {
            let row = catalog::about_package(package).find(|row| denies(row, package))?;
            is_public(&package).then(|| Self { at: package.written_name.clone(), row })
        });
        unpublished.or_else(|| {
            let (url, endpoint) = server.destination()?;
            let is_sse = server.remote().and_then(|remote| remote.declared.as_ref()).is_some_and(|it| *it == *"sse");
            let mut gone =
                catalog::about_endpoint(&endpoint).filter(|row| matches!(row.fact, Fact::Retired | Fact::Unpublished));
            Some(Self { row: gone.find(|row| is_sse || row.when != Some(Term::Sse))?, at: url })
        })
    }
}

fn denies(row: &Row, package: &Package) -> bool {
    row.fact == Fact::Unpublished || (row.fact == Fact::Only && !row.lists(&package.name))
}

fn names_a_registry(server: &Server) -> bool {
    let flags = server.launches().flat_map(|launch| &launch.steps).flat_map(|step| &step.flags).map(|flag| &flag.name);
    let mut names = flags.chain(server.env.iter().map(|setting| &setting.name));
    names.any(|name| name.raw().to_ascii_lowercase().ends_with("registry"))
}
