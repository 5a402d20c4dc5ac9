//! What one surface makes of an entry: the command, folder and environment, or the address and headers.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::LazyLock;

use crate::base::{encoding, error};
use crate::clients::{Client, Runtime};
use crate::model::observed::{Address, Destination, Invocation, Program, Redactor, describe};
use crate::model::{Launch, Remote, Server, Setting, Transport, launch};
use crate::secrets;
use crate::syntax::{Text, env_file};
use crate::system;
use crate::values::template::{self, Form, Variable};

/// The credentials in this process's environment, which are the same for every server.
static EXPORTED: LazyLock<Redactor> = LazyLock::new(|| {
    let mut redactor = Redactor::default();
    for (name, value) in env::vars_os() {
        redactor.add_if_credential(&canonical(name).to_string_lossy(), &value.to_string_lossy());
    }
    redactor
});

/// Where an entry is used.
#[derive(Clone, Copy)]
pub struct Situation<'s> {
    pub client: &'static Client,
    pub runtime: &'static Runtime,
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
        let destination = match transport {
            Transport::Stdio(launch) => Destination::Program(builder.program(server, launch)),
            Transport::Remote(remote) => Destination::Address(builder.address(server, remote)),
        };
        let Builder { redactor, unset, from_env_file, caveats, .. } = builder;
        Self { surface: situation.runtime.surfaces, destination, redactor, unset, from_env_file, caveats }
    }
}

impl Builder<'_> {
    fn program(&mut self, server: &Server, launch: &Launch) -> Program {
        let Situation { client, runtime, project, home, is_users } = self.situation;
        let start = home.filter(|_| is_users && runtime.starts_user_servers_at_home).unwrap_or(project);
        let words = launch::words(&launch.command, &launch.args, client.splits_command);
        let mut words = words.iter().map(|word| self.expand_path(word, start)).collect::<Vec<_>>().into_iter();
        let folder = match &server.cwd {
            Some(_) if !runtime.honours_cwd => {
                self.caveats.push("the editor reportedly ignores `cwd`, so the probe did too".to_owned());
                start.to_owned()
            }
            Some(cwd) => start.join(self.expand_path(cwd, start)),
            None => start.to_owned(),
        };
        let env = self.environment(server, start);
        let program = Program { command: words.next().unwrap_or_default(), args: words.collect(), folder, env };
        self.redactor.add_command_line(&program.command, &program.args);
        program
    }

    fn environment(&mut self, server: &Server, start: &Path) -> BTreeMap<OsString, OsString> {
        let runtime = self.situation.runtime;
        let short_list =
            runtime.inherits.as_ref().map(|only| if cfg!(windows) { only.on_windows } else { only.on_unix });
        // A server can also find a credential that it was not given, in a shell's profile for one.
        self.redactor.add_credentials_of(&EXPORTED);
        let mut environment = BTreeMap::new();
        for (name, value) in env::vars_os().map(|(name, value)| (canonical(name), value)) {
            if short_list.is_none_or(|list| list.iter().any(|listed| name == *listed)) {
                environment.insert(name, value);
            }
        }
        // Likewise, many servers load the env file themselves.
        let is_loaded = runtime.loads_env_file;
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
            let value = self.expand(value);
            self.redactor.add_if_credential(name.raw(), &value);
            environment.insert(canonical(name.raw().into()), value.into());
        }
        environment
    }

    fn read_env_file(&self, file: &Text, start: &Path) -> Result<String, String> {
        let written = template::expand(file.raw(), |variable| self.value_of(variable));
        let bytes = system::read_file(&start.join(self.anchored(written, start)), system::MAX_FILE_SIZE);
        bytes.map(|bytes| encoding::decode(&bytes).0.into_owned()).map_err(|failure| error::reason(&failure))
    }

    fn address(&mut self, server: &Server, remote: &Remote) -> Address {
        let project = self.situation.project;
        let headers = server.headers.iter().map(|Setting { name, value }| {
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
            is_sse: remote.is_sse(),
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
        let runtime = self.situation.runtime;
        template::expand(text.raw(), |variable| {
            let (value, written) = (self.value_of(variable), text.slice(variable.range.clone()));
            let is_literal = !(runtime.expands)(variable.form);
            match &value {
                Some(_) if is_literal => {
                    let who = describe(runtime.surfaces);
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
        let Situation { runtime, project, home, .. } = self.situation;
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        match variable.form {
            Form::Workspace => Some(shown(project)),
            Form::WorkspaceName => project.file_name().map(|name| shown(name.as_ref())),
            Form::Home => home.map(shown),
            Form::Separator => Some(MAIN_SEPARATOR_STR.to_owned()),
            form if !(runtime.expands)(form) => None,
            _ => env::var(variable.name).ok().or_else(|| variable.default.map(str::to_owned)),
        }
    }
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
