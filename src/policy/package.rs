//! Package entries, which go by what really runs.

use crate::model::launch::{Doubt, can_load_code};
use crate::model::{Ecosystem, EnvFile, Launch, Package, Server, Setting};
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

    /// For a deny: the package by which this launch may run what the entry names.
    pub fn may_run<'l>(&self, launch: &'l Launch) -> Option<&'l Text> {
        let may_be_named = |package: &Package| {
            let written = package.written_name.raw();
            let is_variable = written.contains('$') || template::variables(written).next().is_some();
            let any_name = || {
                let name = template::expand(written, |_| Some("*"));
                Wildcard::new(&self.ecosystem.normalise(if name.contains('$') { "*" } else { &name }))
            };
            self.names(package)
                || (is_variable && package.ecosystem == self.ecosystem && self.name.overlaps(&any_name()))
        };
        let may_be_version = |package: &Package| {
            self.versions.as_ref().is_none_or(|(_, denied)| !package.versions().is_disjoint(denied))
        };
        // `npm:*` does not say that every program comes from npm.
        let suspects = launch.suspects.iter().filter(|package| !package.is_command || !self.name.prefix().is_empty());
        let mut candidates = launch.packages.iter().chain(suspects);
        let found = candidates.find(|package| may_be_named(package) && may_be_version(package));
        found.map(|package| &package.spec).or(launch.exceeds_depth.then_some(&launch.command))
    }
}

/// Why this launch could run more than its one package.
pub fn doubt(server: &Server, launch: &Launch, env_file: &EnvFile) -> Option<Doubt> {
    let is_injection = |setting: &&Setting| {
        can_load_code(setting.name.raw(), Some(setting.value.raw()).filter(|value| !value.is_empty()))
    };
    let injected = server.env.iter().chain(&launch.assignments).find(is_injection).map(|setting| &setting.name);
    let is_risky_file = match env_file {
        EnvFile::Absent => false,
        EnvFile::Unreadable => true,
        EnvFile::Names(names) => names.iter().any(|name| can_load_code(name, None)),
    };
    let other_folder = server.cwd.as_ref().filter(|cwd| !matches!(cwd.raw(), "." | "${workspaceFolder}"));
    let others = [
        (injected, "sets a variable that can load other code or change the registry"),
        (
            server.env_file.as_ref().filter(|_| is_risky_file),
            "has an env file that can load other code, or cannot be read",
        ),
        (other_folder, "runs in a folder whose files can replace the package"),
    ];
    launch.doubt.clone().or_else(|| others.into_iter().find_map(|(at, reason)| Some(Doubt { at: at?.clone(), reason })))
}
