//! What one surface makes of an entry: the command, folder and environment, or the address and headers.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::LazyLock;

use super::Redactor;
use super::wire::{Address, Program};
use crate::clients::{Client, INHERITED_ON_UNIX, INHERITED_ON_WINDOWS};
use crate::model::{Launch, Remote, Server, Setting, Surfaces, Transport, launch};
use crate::syntax::{Text, env_file};
use crate::values::template::{self, Form, Variable};
use crate::{document, error, prose, secrets, tree};

/// The credentials in this process's environment, which are the same for every server.
static EXPORTED: LazyLock<Redactor> = LazyLock::new(|| {
    let mut redactor = Redactor::default();
    for (name, value) in env::vars_os() {
        redactor.add_if_credential(&canonical(name).to_string_lossy(), &value.to_string_lossy());
    }
    redactor
});

#[derive(Clone, PartialEq, Eq)]
pub enum Target {
    Program(Program),
    Address(Address),
}

pub struct Invocation {
    pub surface: Surfaces,
    pub target: Target,
    pub redactor: Redactor,
    /// References to variables that are not set, which reach the server as they are written.
    pub unset: Vec<String>,
    /// The names that `envFile` supplied.
    pub from_env_file: Vec<String>,
    /// Where the probe and the real surface may differ.
    pub caveats: Vec<String>,
}

/// Where an entry is used.
#[derive(Clone, Copy)]
pub struct Situation<'s> {
    pub client: &'static Client,
    pub surface: Surfaces,
    pub project: &'s Path,
    pub home: Option<&'s Path>,
    /// The entry is in the user's file.
    pub is_users: bool,
}

struct Builder<'s> {
    situation: Situation<'s>,
    redactor: Redactor,
    unset: Vec<String>,
    from_env_file: Vec<String>,
    caveats: Vec<String>,
}

impl Invocation {
    pub fn new(server: &Server, transport: &Transport, situation: Situation) -> Self {
        let (redactor, unset, from_env_file, caveats) = Default::default();
        let mut builder = Builder { situation, redactor, unset, from_env_file, caveats };
        server.values().for_each(|(_, value)| builder.redactor.add_secrets_of(value));
        let target = match transport {
            Transport::Stdio(launch) => Target::Program(builder.program(server, launch)),
            Transport::Remote(remote) => Target::Address(builder.address(server, remote)),
        };
        let Builder { redactor, unset, from_env_file, caveats, .. } = builder;
        Self { surface: situation.surface, target, redactor, unset, from_env_file, caveats }
    }

    pub fn program(&self) -> Option<&Program> {
        match &self.target {
            Target::Program(program) => Some(program),
            Target::Address(_) => None,
        }
    }
}

/// The entries under `headers`. The model keeps the OAuth settings beside them, and those must not be sent.
pub fn headers(server: &Server) -> impl Iterator<Item = &Setting> {
    let object = server.entry.get("headers");
    server.headers.iter().filter(move |header| object.is_some_and(|object| object.at.span.contains(header.name.span())))
}

impl Builder<'_> {
    fn program(&mut self, server: &Server, launch: &Launch) -> Program {
        let Situation { client, surface, project, home, is_users } = self.situation;
        let start = home.filter(|_| is_users && surface == Surfaces::EDITOR).unwrap_or(project);
        let words = launch::words(&launch.command, &launch.args, client.splits_command);
        let mut words = words.iter().map(|word| self.expand_path(word, start)).collect::<Vec<_>>().into_iter();
        let folder = match &server.cwd {
            Some(_) if client.ignores_cwd_on.contains(surface) => {
                self.caveats.push("the editor reportedly ignores `cwd`, so the probe did too".to_owned());
                start.to_owned()
            }
            Some(cwd) => start.join(self.expand_path(cwd, start)),
            None => start.to_owned(),
        };
        let env = self.environment(server, start);
        Program { command: words.next().unwrap_or_default(), args: words.collect(), folder, env }
    }

    fn environment(&mut self, server: &Server, start: &Path) -> BTreeMap<OsString, OsString> {
        let Situation { client, surface, .. } = self.situation;
        let short_list = if cfg!(windows) { INHERITED_ON_WINDOWS } else { INHERITED_ON_UNIX };
        // A server can also find a credential that it was not given, in a shell's profile for one.
        self.redactor.add_credentials_of(&EXPORTED);
        let mut environment = BTreeMap::new();
        for (name, value) in env::vars_os().map(|(name, value)| (canonical(name), value)) {
            if !client.short_environment_on.contains(surface) || short_list.iter().any(|listed| name == *listed) {
                environment.insert(name, value);
            }
        }
        // Likewise, many servers load the env file themselves.
        let is_loaded = !client.ignores_env_file_on.contains(surface);
        match server.env_file.as_ref().map(|file| (file, self.read_env_file(file, start))) {
            Some((_, Ok(text))) => {
                for (name, value) in env_file::assignments(&text) {
                    self.redactor.add(name, value);
                    self.from_env_file.push(name.to_owned());
                    environment.extend(is_loaded.then(|| (canonical(name.into()), value.into())));
                }
            }
            Some((file, Err(reason))) if is_loaded => self.caveats.push(format!("`{file}` was not loaded: {reason}")),
            _ => {}
        }
        for Setting { name, value } in &server.env {
            environment.insert(canonical(name.raw().into()), self.expand(value).into());
        }
        environment
    }

    fn read_env_file(&self, file: &Text, start: &Path) -> Result<String, String> {
        let written = template::expand(file.raw(), |variable| self.value_of(variable));
        let bytes = tree::read_file(&start.join(self.anchored(written, start)), tree::MAX_FILE_SIZE);
        bytes.map(|bytes| document::decode(&bytes).0.into_owned()).map_err(|failure| error::reason(&failure))
    }

    fn address(&mut self, server: &Server, remote: &Remote) -> Address {
        let project = self.situation.project;
        let headers = headers(server).map(|Setting { name, value }| {
            let value = self.expand(value);
            self.redactor.add(name.raw(), &value);
            (name.raw().to_owned(), value)
        });
        let headers = headers.collect();
        let bundle = server.entry.get("tls").and_then(|tls| tls.text_at("caBundle"));
        Address {
            url: self.expand(&remote.url),
            headers,
            ca_bundle: bundle.map(|bundle| project.join(self.expand_path(bundle, project))),
            is_sse: match &remote.declared {
                Some(declared) => declared.raw().eq_ignore_ascii_case("sse"),
                None => remote.endpoint.as_ref().is_some_and(|endpoint| endpoint.looks_like_sse()),
            },
        }
    }

    fn expand_path(&mut self, text: &Text, start: &Path) -> String {
        let expanded = self.expand(text);
        self.anchored(expanded, start)
    }

    /// Makes a leading `~/` or `./`, or a lone `.`, absolute.
    fn anchored(&self, word: String, start: &Path) -> String {
        let path = match (word.split_at_checked(2), self.situation.home) {
            (Some(("~/", rest)), Some(home)) => home.join(rest),
            (Some(("./", rest)), _) => start.join(rest),
            _ if word == "." => PathBuf::from(start),
            _ => return word,
        };
        path.to_string_lossy().into_owned()
    }

    fn expand(&mut self, text: &Text) -> String {
        let Situation { client, surface, .. } = self.situation;
        template::expand(text.raw(), |variable| {
            let (value, written) = (self.value_of(variable), text.slice(variable.range.clone()));
            let is_literal = (client.literal_on)(variable.form).contains(surface);
            match &value {
                Some(_) if is_literal => {
                    let who = describe(surface);
                    let caveat =
                        format!("`{written}` was expanded as documented, but {who} reportedly leaves it as text");
                    add_once(&mut self.caveats, caveat);
                }
                Some(value) if !variable.form.is_location() && variable.default != Some(value) => {
                    self.redactor.add(variable.name, value);
                }
                None if !is_literal => add_once(&mut self.unset, secrets::masked(variable.name)),
                _ => {}
            }
            value
        })
    }

    fn value_of(&self, variable: &Variable) -> Option<String> {
        let Situation { client, surface, project, home, .. } = self.situation;
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        match variable.form {
            Form::Workspace => Some(shown(project)),
            Form::WorkspaceName => project.file_name().map(|name| shown(name.as_ref())),
            Form::Home => home.map(shown),
            Form::Separator => Some(MAIN_SEPARATOR_STR.to_owned()),
            form if (client.literal_on)(form).contains(surface) => None,
            _ => env::var(variable.name).ok().or_else(|| variable.default.map(str::to_owned)),
        }
    }
}

/// "the editor", "the CLI", or both.
pub fn describe(surfaces: Surfaces) -> String {
    prose::list(surfaces.iter().map(|surface| if surface == Surfaces::CLI { "the CLI" } else { "the editor" }), 2)
}

/// Windows ignores the case of a variable's name.
fn canonical(name: OsString) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name }
}

fn add_once(list: &mut Vec<String>, item: String) {
    if !list.contains(&item) {
        list.push(item);
    }
}
