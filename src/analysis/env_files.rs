//! The env files that reach a server, and the variables by which they or its entry could change what runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::discovery::Scope;
use super::{ConfigFile, Project};
use crate::base::{self, encoding};
use crate::clients::Client;
use crate::model::launch::can_load_code;
use crate::model::{EnvFile, Launch, Server, Setting};
use crate::policy::Injection;
use crate::syntax::{Text, env_file};
use crate::system;
use crate::values::path::{self, SEPARATORS};
use crate::values::template;
use crate::values::wildcard::Wildcard;

/// Each file is read once. No value is kept.
#[derive(Default)]
pub(super) struct EnvFiles(Mutex<HashMap<PathBuf, Arc<Summary>>>);

struct Summary {
    names: EnvFile,
    /// The variables that can load code, each with a hash of its value.
    code_loading: Vec<(String, u64)>,
}

pub struct LoadedEnvFile {
    /// The text that makes it load.
    pub at: Text,
    /// `None` for a file of the project's that cannot be located.
    pub path: Option<PathBuf>,
}

impl Project {
    /// The names that an env file sets.
    pub fn env_file(&self, written: &str) -> EnvFile {
        self.locate(written).map_or(EnvFile::Absent, |path| self.summary(path).names.clone())
    }

    /// The files in this tree that some reader of the entry loads for the server. They need not exist.
    pub fn env_files_of(&self, file: &ConfigFile, server: &Server) -> Vec<LoadedEnvFile> {
        // From the entry itself, since another client that reads this file may honour a key that this one ignores.
        let named = server.entry.text_at("envFile").filter(|_| server.launches().next().is_some());
        let by_wrappers = server.launches().flat_map(Launch::env_files);
        let located = |(at, written): (&Text, &str)| {
            self.candidates(written).into_iter().map(|path| LoadedEnvFile { at: at.clone(), path }).collect::<Vec<_>>()
        };
        let sourced = server.launches().flat_map(|launch| {
            launch.sourced_files().into_iter().flat_map(move |at| located((&at, &self.after_cd(launch, &at))))
        });
        let unasked = server.launch().and_then(|_| self.shared_env_file(file));
        let unasked = unasked.map(|path| LoadedEnvFile { at: server.name.clone(), path: Some(path) });
        named
            .map(|at| (at, at.raw()))
            .into_iter()
            .chain(by_wrappers)
            .flat_map(located)
            .chain(sourced)
            .chain(unasked)
            .collect()
    }

    /// The path of a file that a line names, by way of the project's folder that the line has changed to.
    fn after_cd(&self, launch: &Launch, file: &Text) -> String {
        let is_relative = matches!(path::anchor(file.raw()), path::Anchor::Relative(_));
        let base = launch.paths.iter().find(|it| it.text.span() == file.span()).and_then(|it| it.base.as_ref());
        // A file inside `$(...)` is not among the launch's paths.
        let mut earlier = launch.steps.iter().filter(|step| step.program.span().end <= file.span().start);
        let base = base.or_else(|| earlier.rfind(|step| step.launcher == "cd")?.target.as_ref());
        match base.filter(|base| is_relative && self.locate(base.raw()).is_some()) {
            Some(base) => format!("{}/{}", base.raw(), file.raw()),
            None => file.raw().to_owned(),
        }
    }

    /// The env file that the client passes to every server unasked.
    fn shared_env_file(&self, file: &ConfigFile) -> Option<PathBuf> {
        let names = (file.client().shared_env_files)(file.document.root());
        if names.is_empty() {
            return None;
        }
        let in_tree = self.site.tree.upwards_from(&self.site.root);
        let folders = self.home_of(file.client()).filter(|_| self.is_users()).into_iter().chain(in_tree);
        let mut paths = folders.flat_map(|folder| names.iter().map(|name| system::join(folder, name)));
        paths.find(|path| match self.summary(path.clone()).names {
            EnvFile::Absent => false,
            EnvFile::Unreadable => !self.site.tree.has_entries(path),
            EnvFile::Names(_) => true,
        })
    }

    /// The variables that the client's settings give to every server, from the weakest. Only those in the user's
    /// settings also fill in references.
    pub fn shared_settings<'p>(&'p self, client: &'p Client, scope: Scope) -> impl Iterator<Item = &'p Setting> {
        let layers = std::iter::once(self).chain(self.surroundings.counterpart.as_deref());
        let files = layers.filter(move |layer| layer.site.scope == scope).flat_map(Project::files);
        files.filter(move |file| file.client() == client).flat_map(|file| &file.shared_env)
    }

    /// The folder that holds the client's own folder of user files, if one of those was read.
    pub fn home_of(&self, client: &Client) -> Option<&Path> {
        let mut layers = std::iter::once(self).chain(self.surroundings.counterpart.as_deref());
        let files = layers.find(|layer| layer.is_users())?.files();
        files.iter().find(|file| file.client() == client)?.source().path.ancestors().nth(2)
    }

    /// What can change the code that a command runs: in its `env`, its client's settings, its env files and `.npmrc`.
    pub fn injections(&self, file: &ConfigFile, server: &Server) -> Vec<Injection> {
        let mut injections: Vec<_> = server.env.iter().filter_map(Injection::of).collect();
        if server.launch().is_none() && server.launches().next().is_some() {
            // This client takes the URL and ignores `env`, but another reader of the file may run the command with it.
            let settings = Setting::all_in(server.entry.members_at(file.client().schema.env_key));
            injections.extend(settings.filter_map(|setting| Injection::of(&setting)));
        }
        let has_shared_env = |other: &&ConfigFile| !other.shared_env.is_empty() && other.client() == file.client();
        for settings in self.files().iter().filter(has_shared_env).filter(|_| server.launches().next().is_some()) {
            for injection in settings.shared_env.iter().filter_map(Injection::of) {
                let shared_value = injection.shared_value.filter(|_| self.shares(settings));
                injections.push(Injection { shared_value, ..injection });
            }
        }
        for LoadedEnvFile { at, path } in self.env_files_of(file, server) {
            let is_shared = path.as_ref().is_none_or(|path| self.site.tree.is_shared(path, false));
            let injection = |name, value| Injection {
                name,
                at: at.clone(),
                shared_value: is_shared.then_some(value),
                registry_cause: None,
            };
            match path.map(|path| self.summary(path)) {
                Some(summary) if !matches!(summary.names, EnvFile::Unreadable) => {
                    injections
                        .extend(summary.code_loading.iter().map(|(name, value)| injection(Some(name.clone()), *value)));
                }
                _ => injections.push(injection(None, 0)),
            }
        }
        injections.extend(self.registry_injections(server));
        injections
    }

    /// A hash of all that decides what the server runs and that a commit can hold, to tell whether that has changed.
    pub fn behaviour(&self, file: &ConfigFile, server: &Server) -> u64 {
        let injections = self.injections(file, server).into_iter();
        let mut shared: Vec<_> = injections.filter_map(|it| Some((it.name, it.shared_value?))).collect();
        shared.sort_unstable();
        base::hash((server.behaviour(), shared))
    }

    /// Every file that `written` may name. There is none where it is each developer's own, as in the home folder.
    fn candidates(&self, written: &str) -> Vec<Option<PathBuf>> {
        let written = match template::leading(written) {
            // Older and rarer spellings of the project's folder.
            Some(start) if written.starts_with("${workspace") || start.name == "cwd" => {
                format!(".{}", &written[start.range.end..])
            }
            _ => written.to_owned(),
        };
        if let Some(path) = self.locate(&written) {
            return vec![Some(path)];
        }
        if self.climbs_out(&written) {
            return vec![None];
        }
        let name = path::file_name(&written);
        let fixed_start = &written[..template::variables(&written).next().map_or(0, |first| first.range.start)];
        let folder = &written[..written.len() - name.len()];
        match self.locate(if folder.is_empty() { "." } else { folder }) {
            _ if fixed_start.is_empty() => Vec::new(),
            Some(folder) => self.files_like(&folder, name).into_iter().map(Some).collect(),
            None if self.locate(fixed_start.trim_end_matches(SEPARATORS)).is_some() => vec![None],
            None => Vec::new(),
        }
    }

    /// Whether the path starts in the project and leaves the tree. In another clone, `../shop/.env` leads back in.
    fn climbs_out(&self, written: &str) -> bool {
        let leaves = |rest| !system::join(&self.site.root, rest).starts_with(&self.site.tree.root);
        !self.is_users() && matches!(path::anchor(written), path::Anchor::Relative(rest) if leaves(rest))
    }

    /// The files in `folder` that `name` matches for some value of its variables.
    fn files_like(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let pattern = Wildcard::new(&template::expand(name, |_| Some("*")));
        let mut found = Vec::new();
        let listed = self.site.tree.list(folder, &mut |name, kind| {
            let is_match = kind != system::FileType::Folder && pattern.matches(&name.to_string_lossy());
            found.extend(is_match.then(|| folder.join(name)));
        });
        // Reading the folder as a file fails too, and so it counts as unreadable.
        found.extend(listed.is_err_and(|error| !system::is_absent(&error)).then(|| folder.to_owned()));
        found.sort();
        found
    }

    fn summary(&self, path: PathBuf) -> Arc<Summary> {
        let read = |path: &PathBuf| {
            let bytes = match self.site.tree.read(path) {
                Ok(bytes) => bytes,
                Err(error) => {
                    let names = if system::is_absent(&error) { EnvFile::Absent } else { EnvFile::Unreadable };
                    return Arc::new(Summary { names, code_loading: Vec::new() });
                }
            };
            let (text, _) = encoding::decode(&bytes);
            let (mut seen, mut names, mut code_loading) = (HashSet::default(), Vec::new(), Vec::new());
            for (name, _) in env_file::assignments(&text) {
                names.extend(seen.insert(name).then(|| name.to_owned()));
            }
            // Readers disagree on quotes and comments, and what any of them would set counts.
            for (name, value) in env_file::assignments(&text).chain(env_file::by_line(&text)) {
                code_loading.extend(can_load_code(name, Some(value)).then(|| (name.to_owned(), base::hash(value))));
            }
            code_loading.sort_unstable();
            code_loading.dedup();
            Arc::new(Summary { names: EnvFile::Names(names.into()), code_loading })
        };
        let mut known = self.env_files.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(path).or_insert_with_key(read))
    }
}
