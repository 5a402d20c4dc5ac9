//! What makes two entries the same server.

use crate::model::launch::Family;
use crate::model::{Launch, Package, Transport};
use crate::values::path::{self, Anchor};

pub const UNPINNED: &str = "unpinned";

#[derive(Default)]
pub struct Identity {
    /// The package, the URL without its query, or the program.
    pub name: String,
    /// Only a package from a registry has one.
    pub version: Option<String>,
    /// It is code in the project or the home folder, so the same name elsewhere is another server.
    pub is_own_code: bool,
}

impl Identity {
    pub fn of(transport: &Transport) -> Self {
        match transport {
            Transport::Remote(remote) => Self::of_url(&remote.url.to_string()),
            Transport::Stdio(launch) => Self::of_launch(launch),
        }
    }

    fn of_url(url: &str) -> Self {
        let name = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/').to_owned();
        Self { name, ..Self::default() }
    }

    /// What finally runs. A bridge or a runner such as `tsx` is only a means.
    fn of_launch(launch: &Launch) -> Self {
        let Some(step) = launch.steps.last() else { return Self::default() };
        if let Some(url) = launch.bridged_url() {
            return Self::of_url(&url.to_string());
        }
        if let Some(package) = launch.packages.first().filter(|_| step.family != Family::Node) {
            let is_own_code = package.is_foreign && is_local_path(package.spec.raw());
            return Self { name: package.to_string(), version: version_of(package), is_own_code };
        }
        let code = step.flags.last().filter(|flag| flag.role.runs_its_value()).and_then(|flag| flag.value.as_ref());
        match code.or(step.target.as_ref()) {
            Some(what) => {
                let is_own_code = path::anchor(what.raw()) != Anchor::Absolute;
                Self { name: format!("{} {what}", step.program), version: None, is_own_code }
            }
            None => {
                Self { name: step.program.to_string(), version: None, is_own_code: is_local_path(step.program.raw()) }
            }
        }
    }
}

fn version_of(package: &Package) -> Option<String> {
    let version = package.version.as_ref().map(|version| version.to_string().trim_start_matches("==").to_owned());
    (!package.is_foreign).then(|| version.unwrap_or_else(|| UNPINNED.to_owned()))
}

fn is_local_path(text: &str) -> bool {
    match path::anchor(text) {
        Anchor::Workspace(_) | Anchor::Home(_) => true,
        Anchor::Relative(relative) => {
            path::looks_like_path(relative) || (relative.contains(path::SEPARATORS) && !relative.contains(':'))
        }
        Anchor::Unknown => path::looks_like_path(text),
        Anchor::Absolute => false,
    }
}
