//! Package entries, which go by what really runs.

use crate::model::launch::{Doubt, can_load_code};
use crate::model::version::Versions;
use crate::model::wildcard::Wildcard;
use crate::model::{Ecosystem, Launch, Package, Server, template};
use crate::syntax::Text;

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
            let is_variable = template::variables(written).next().is_some();
            let any_name = || Wildcard::new(&self.ecosystem.normalise(&template::expand(written, |_| Some("*"))));
            self.names(package)
                || (is_variable && package.ecosystem == self.ecosystem && self.name.overlaps(&any_name()))
        };
        let may_be_version = |package: &Package| {
            self.versions.as_ref().is_none_or(|(_, denied)| !package.versions().is_disjoint(denied))
        };
        let mut candidates = launch.packages.iter().chain(&launch.suspects);
        let found = candidates.find(|package| may_be_named(package) && may_be_version(package));
        found.map(|package| &package.spec).or(launch.is_bottomless.then_some(&launch.command))
    }
}

/// Why this launch could run more than its one package. `env_file_names` are those that its `envFile` sets.
pub fn doubt(server: &Server, launch: &Launch, env_file_names: &[String]) -> Option<Doubt> {
    let doubt = |at: &Text, reason| Doubt { at: at.clone(), reason };
    let mut settings = server.env.iter().chain(&launch.assignments);
    let injected =
        settings.find(|setting| can_load_code(setting.name.raw(), Some(setting.value.raw()).filter(|v| !v.is_empty())));
    let risky_file = server.env_file.as_ref().filter(|_| env_file_names.iter().any(|name| can_load_code(name, None)));
    let other_folder = server.cwd.as_ref().filter(|cwd| !matches!(cwd.raw(), "." | "${workspaceFolder}"));
    launch
        .doubt
        .clone()
        .or_else(|| {
            injected
                .map(|setting| doubt(&setting.name, "sets a variable that can load other code or change the registry"))
        })
        .or_else(|| {
            risky_file.map(|file| doubt(file, "has an env file that can load other code or change the registry"))
        })
        .or_else(|| other_folder.map(|cwd| doubt(cwd, "runs in a folder whose files can replace the package")))
}
