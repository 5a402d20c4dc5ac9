//! Variables that change what a command runs, such as `NODE_OPTIONS` or a registry.

use super::Entry;
use crate::base;
use crate::model::launch::can_load_code;
use crate::model::{Launch, Setting};
use crate::syntax::Text;

#[derive(Clone)]
pub struct Injection {
    /// `None` for an env file that cannot be read, and so could set anything.
    pub name: Option<String>,
    /// The variable's name in the entry, the text that loads its env file, or the package that a settings file redirects.
    pub at: Text,
    /// A hash of the value, unless it stands in a file that git does not share.
    pub shared_value: Option<u64>,
    /// Where a package manager's settings file does what the variable would: a clause that names the file and says so.
    pub registry_cause: Option<String>,
}

impl Injection {
    pub fn of(Setting { name, value }: &Setting) -> Option<Self> {
        let known_value = Some(value.raw()).filter(|value| !value.is_empty());
        can_load_code(name.raw(), known_value).then(|| Self {
            name: Some(name.raw().to_owned()),
            at: name.clone(),
            shared_value: Some(base::hash(value.raw())),
            registry_cause: None,
        })
    }
}

impl Entry {
    /// A command entry that sets a variable, as `env A=1 ...` and `docker run -e A ...` do, has permitted it, though
    /// not a second time in the place of a wildcard.
    pub(super) fn spells_out(&self, name: &str, launch: &Launch) -> bool {
        let settings = || launch.assignments.iter().filter(|setting| setting.name == *name);
        let is_only_passed_on = settings().all(|setting| setting.value.is_empty());
        let sets_it = |word: &&str| {
            let mut spellings =
                ["", "-e", "--env=", "$env:"].iter().filter_map(|start| word.strip_prefix(start)?.strip_prefix(name));
            spellings.any(|rest| rest.starts_with('=') || (rest.is_empty() && is_only_passed_on))
        };
        let words = self.text.raw().split(|c: char| c.is_whitespace() || "\"';&|(!".contains(c));
        self.package().is_none() && words.filter(sets_it).count() >= settings().count()
    }

    /// Whether the entry's `env` lists the variable. Case is ignored, as it is by npm and on Windows.
    pub fn permits(&self, injection: &Injection) -> bool {
        self.env.iter().any(|pattern| match &injection.name {
            Some(name) => pattern.matches(&name.to_ascii_uppercase()),
            None => pattern.matches_everything(),
        })
    }
}
