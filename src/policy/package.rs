//! Package entries, which go by what really runs.

use crate::model::launch::Doubt;
use crate::model::{Ecosystem, Launch, Package, Server};
use crate::syntax::Text;
use crate::values::template;
use crate::values::version::Versions;
use crate::values::wildcard::Wildcard;

pub struct PackagePattern {
    pub ecosystem: Ecosystem,
    pub name: Wildcard,
    pub versions: Option<(Text, Versions)>,
}

impl PackagePattern {
    pub fn names(&self, package: &Package) -> bool {
        package.ecosystem == self.ecosystem && self.name.matches(&package.name)
    }

    pub fn covers_version(&self, package: &Package) -> bool {
        self.versions.as_ref().is_none_or(|(_, allowed)| package.versions().subset_of(allowed))
    }

    pub fn may_be_version(&self, package: &Package) -> bool {
        self.versions.as_ref().is_none_or(|(_, denied)| !package.versions().is_disjoint(denied))
    }

    /// How a launcher is asked for exactly this version.
    pub fn spec(&self, name: &str, version: &str) -> String {
        match self.ecosystem {
            Ecosystem::Pypi => format!("{name}=={}", version.trim_start_matches("==")),
            Ecosystem::Oci if !version.starts_with("sha256:") => format!("{name}:{version}"),
            Ecosystem::Npm | Ecosystem::Oci => format!("{name}@{version}"),
        }
    }

    /// For a deny: the package by which this launch may run what the entry names.
    pub fn may_run<'l>(&self, launch: &'l Launch) -> Option<&'l Text> {
        let may_be_named = |package: &Package| {
            let written = package.written_name.raw();
            let any_name = || {
                let name = template::expand(written, |_| Some("*"));
                Wildcard::new(&self.ecosystem.normalise(if name.contains('$') { "*" } else { &name }))
            };
            self.names(package)
                || (package.has_variable_name()
                    && package.ecosystem == self.ecosystem
                    && self.name.overlaps(&any_name()))
        };
        // `npm:*` does not say that every program comes from npm.
        let suspects = launch.suspects.iter().filter(|package| !package.is_command || !self.name.prefix().is_empty());
        let mut candidates = launch.packages.iter().chain(suspects);
        let found = candidates.find(|package| may_be_named(package) && self.may_be_version(package));
        found.map(|package| &package.spec).or(launch.exceeds_depth.then_some(&launch.command))
    }
}

/// Why this launch could run more than its one package, whatever its variables are.
pub fn doubt(server: &Server, launch: &Launch) -> Option<Doubt> {
    let cwd = server.written_cwd();
    let other_folder = cwd.filter(|cwd| !matches!(cwd.raw().trim_end_matches('/'), "." | "${workspaceFolder}"));
    let reason = "runs in a folder whose files can replace the package";
    launch.doubt.clone().or_else(|| Some(Doubt { at: other_folder?.clone(), reason }))
}
