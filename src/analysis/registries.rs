//! The repository's `.npmrc` and `.yarnrc.yml` files, which can make a launcher fetch an allowed name from another registry.

use std::path::Path;

use super::Project;
use crate::base::{self, encoding};
use crate::model::catalog::{self, Fact};
use crate::model::{Endpoint, Launch, Package, Server};
use crate::policy::Injection;
use crate::syntax::{npmrc, yarnrc};
use crate::system;

/// The variable that does what the file does. A policy permits both by this name.
const VARIABLE: &str = "NPM_CONFIG_REGISTRY";
/// These bring in another file of settings, which could name any registry.
const INCLUDES: &[&str] = &["userconfig", "globalconfig"];

struct SettingsFile {
    name: &'static str,
    /// The launchers that read it.
    readers: &'static [&'static str],
    settings: fn(&str) -> Vec<(String, String)>,
}

static NPMRC: SettingsFile = SettingsFile {
    name: ".npmrc",
    readers: &["npx", "npm exec", "pnpm dlx", "bunx", "deno x"],
    settings: |text| npmrc::settings(text).collect(),
};
static YARNRC: SettingsFile =
    SettingsFile { name: ".yarnrc.yml", readers: &["yarn dlx"], settings: yarnrc::registries };

/// A setting that leads away from the public registry. Its value may hold a token, and is not kept.
pub(super) struct Redirect {
    file: &'static SettingsFile,
    /// As in `@acme:registry`. `None` if it holds for every package.
    scoped_key: Option<String>,
    /// Names the file, and says what it does.
    cause: String,
    value: u64,
}

impl Project {
    /// What the files that git shares do to the packages that the server fetches.
    pub(super) fn registry_injections(&self, server: &Server) -> Vec<Injection> {
        let mut injections = Vec::new();
        for (launcher, package) in server.launches().flat_map(fetched_by) {
            let redirects = self.redirects.get_or_init(|| self.read_redirects());
            injections.extend(redirects.iter().filter(|it| it.applies_to(launcher, package)).map(|redirect| {
                Injection {
                    name: Some(VARIABLE.to_owned()),
                    at: package.spec.clone(),
                    shared_value: Some(redirect.value),
                    registry_cause: Some(redirect.cause.clone()),
                }
            }));
        }
        injections
    }

    /// npm reads the file where it starts, or beside the nearest `package.json`, or at the root of that one's workspace.
    /// Yarn reads its own in every folder above.
    fn read_redirects(&self) -> Vec<Redirect> {
        let (root, tree) = (&self.site.root, &self.site.tree);
        let (mut redirects, mut is_in_package) = (Vec::new(), false);
        for folder in tree.upwards_from(root) {
            let is_package = tree.exists(&folder.join("package.json"));
            if folder == root || (is_package && !is_in_package) || self.is_workspace(folder) {
                redirects.extend(self.redirects_in(folder, &NPMRC));
            }
            redirects.extend(self.redirects_in(folder, &YARNRC));
            is_in_package |= is_package;
        }
        redirects
    }

    fn is_workspace(&self, folder: &Path) -> bool {
        self.site.tree.exists(&folder.join("pnpm-workspace.yaml"))
            || self.json_at(&folder.join("package.json")).is_some_and(|manifest| manifest.get("workspaces").is_some())
    }

    fn redirects_in(&self, folder: &Path, file: &'static SettingsFile) -> Vec<Redirect> {
        let (tree, path) = (&self.site.tree, &folder.join(file.name));
        let read = tree.read(path);
        if read.as_ref().is_err_and(system::is_absent) || !tree.is_shared(path, false) {
            return Vec::new();
        }
        let name = tree.relative(path).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let Ok(bytes) = read else {
            let cause = format!("{name} cannot be read, and could name another registry");
            return vec![Redirect { file, scoped_key: None, cause, value: 0 }];
        };
        let settings = (file.settings)(&encoding::decode(&bytes).0);
        // With `scope`, one scope's registry serves every package that has none of its own.
        let has_default_scope = settings.iter().any(|(key, _)| may_be(key, "scope"));
        let redirect = |(key, value): &(String, String)| {
            let is_scoped = key.starts_with('@') && (key.ends_with(":registry") || key.contains("${"));
            let effect = if is_scoped || may_be(key, "registry") {
                (!is_public_registry(value)).then_some("names another registry")?
            } else {
                INCLUDES
                    .iter()
                    .any(|it| may_be(key, it))
                    .then_some("loads settings that could name another registry")?
            };
            let scoped_key = (is_scoped && !has_default_scope).then(|| key.clone());
            Some(Redirect { file, scoped_key, cause: format!("{name} {effect}"), value: base::hash((key, value)) })
        };
        settings.iter().filter_map(redirect).collect()
    }
}

impl Redirect {
    fn applies_to(&self, launcher: &str, package: &Package) -> bool {
        let scope = package.name.split_once('/').map(|(scope, _)| scope);
        self.file.readers.contains(&launcher)
            && self
                .scoped_key
                .as_ref()
                .is_none_or(|key| scope.is_some_and(|scope| may_be(key, &format!("{scope}:registry"))))
    }
}

/// The packages that a reader of these files fetches on this machine, each with that reader.
fn fetched_by(launch: &Launch) -> impl Iterator<Item = (&'static str, &Package)> {
    let reads = |launcher| [&NPMRC, &YARNRC].iter().any(|file| file.readers.contains(&launcher));
    let readers = launch.steps.iter().filter(move |step| step.on_host && reads(step.launcher));
    let packages = launch.packages.iter().chain(&launch.wrapper_packages);
    packages.filter_map(move |package| Some((readers.clone().rfind(|step| step.concerns(package))?.launcher, package)))
}

/// npm fills in variables in a key too.
fn may_be(key: &str, wanted: &str) -> bool {
    match key.split_once("${").zip(key.rsplit_once('}')) {
        Some(((start, _), (_, end))) => wanted.starts_with(start) && wanted.ends_with(end),
        None => key.eq_ignore_ascii_case(wanted),
    }
}

fn is_public_registry(address: &str) -> bool {
    let is_npms = |it: Endpoint| {
        it.scheme == "https" && matches!(&*it.path, "" | "/") && catalog::says_of_host(&it.host, Fact::NpmDomain)
    };
    !address.contains('$') && Endpoint::parse(address).is_ok_and(is_npms)
}
