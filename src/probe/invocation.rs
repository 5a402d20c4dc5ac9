//! What one runtime makes of an entry: the command, folder and environment, or the address and headers.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::LazyLock;

use crate::analysis::discovery::Scope;
use crate::analysis::{ConfigFile, Project};
use crate::base::{encoding, error};
use crate::clients::Runtime;
use crate::model::observed::{Address, Destination, Header, Invocation, Program, Redactor, describe};
use crate::model::{Field, Launch, Remote, Server, Setting, Transport, launch};
use crate::secrets;
use crate::syntax::{Text, env_file};
use crate::system;
use crate::values::template::{self, Form, Variable};

/// The credentials in this process's environment, which are the same for every server.
pub static EXPORTED: LazyLock<Redactor> = LazyLock::new(|| {
    let mut redactor = Redactor::default();
    for (name, value) in env::vars_os() {
        redactor.add_if_credential(&canonical(name).to_string_lossy(), &value.to_string_lossy());
    }
    redactor
});

/// Where an entry is used.
#[derive(Clone, Copy)]
pub struct Situation<'s> {
    /// The project or the user's files that `file` belongs to.
    pub owner: &'s Project,
    pub file: &'s ConfigFile,
    pub runtime: &'static Runtime,
    /// The folder that the client has open.
    pub project: &'s Path,
    pub home: Option<&'s Path>,
}

impl Situation<'_> {
    /// The env file that the client loads for itself, whichever of its files has the entry.
    fn shared_env_file(self) -> Option<PathBuf> {
        let client = self.file.client();
        let names = (client.shared_env_files)(self.file.document.root());
        let folders = self.project.ancestors().chain(self.owner.home_of(client).or(self.home));
        folders.flat_map(|folder| names.iter().map(|name| system::join(folder, name))).find(|path| path.is_file())
    }
}

struct Builder<'s> {
    situation: Situation<'s>,
    /// The client's own environment.
    ambient: BTreeMap<OsString, OsString>,
    redactor: Redactor,
    unset: Vec<String>,
    from_env_file: Vec<String>,
    caveats: Vec<String>,
}

impl Invocation {
    pub fn new(server: &Server, transport: &Transport, situation: Situation) -> Self {
        let (ambient, redactor, unset, from_env_file, caveats) = Default::default();
        let mut builder = Builder { situation, ambient, redactor, unset, from_env_file, caveats };
        if let Some(Ok(text)) = situation.shared_env_file().as_deref().map(read_text) {
            builder.ambient = builder.variables_in(&text);
        }
        builder.ambient.extend(env::vars_os().map(|(name, value)| (canonical(name), value)));
        let from_users_settings = builder.shared_settings(Scope::User);
        builder.ambient.extend(from_users_settings);
        let set = builder.ambient.iter().filter(|(_, value)| !value.is_empty());
        let available = set.filter_map(|(name, _)| Some(name.to_str()?.to_owned())).collect();
        server.values().for_each(|(_, value)| builder.redactor.add_secrets_of(value));
        let destination = match transport {
            Transport::Stdio(launch) => Destination::Program(builder.program(server, launch)),
            Transport::Remote(remote) => Destination::Address(builder.address(server, remote)),
        };
        let Builder { ambient, redactor, unset, from_env_file, caveats, .. } = builder;
        let withheld = match &destination {
            Destination::Program(program) => {
                let known = ambient.into_keys().chain(from_env_file.iter().map(OsString::from));
                let lacking: BTreeSet<_> = known.filter(|name| !program.env.contains_key(name)).collect();
                lacking.into_iter().filter_map(|name| name.into_string().ok()).collect()
            }
            Destination::Address(_) => Vec::new(),
        };
        Self {
            surface: situation.runtime.surfaces,
            destination,
            redactor,
            unset,
            from_env_file,
            available,
            withheld,
            caveats,
        }
    }
}

impl Builder<'_> {
    fn program(&mut self, server: &Server, launch: &Launch) -> Program {
        let Situation { owner, file, runtime, project, home } = self.situation;
        let start = home.filter(|_| owner.is_users() && runtime.starts_user_servers_at_home).unwrap_or(project);
        let words = launch::words(&launch.command, &launch.args, file.client().splits_command);
        let mut words =
            words.iter().map(|word| self.expand_path(word, Field::Argument, start)).collect::<Vec<_>>().into_iter();
        let folder = match &server.cwd {
            Some(_) if !runtime.honours_cwd => {
                self.caveats.push(format!("{} reportedly ignores `cwd`, so the probe did too", runtime.name));
                start.to_owned()
            }
            Some(cwd) => start.join(self.expand_path(cwd, Field::Cwd, start)),
            None => start.to_owned(),
        };
        let env = self.environment(server, start);
        let program = Program { command: words.next().unwrap_or_default(), args: words.collect(), folder, env };
        self.redactor.add_command_line(&program.command, &program.args);
        program
    }

    fn environment(&mut self, server: &Server, start: &Path) -> BTreeMap<OsString, OsString> {
        let runtime = self.situation.runtime;
        let is_passed = |name: &str| match &runtime.inherits {
            _ if server.forwarded.iter().any(|forwarded| canonical(forwarded.raw().into()) == name) => true,
            Some(only) if cfg!(windows) => only.on_windows.contains(&name),
            _ => runtime.passes_on(name),
        };
        let mut environment = self.ambient.clone();
        environment.retain(|name, _| is_passed(&name.to_string_lossy()));
        environment.extend(self.shared_settings(Scope::Project));
        // A server can also find a credential that it was not given, in a shell's profile for one.
        self.redactor.add_credentials_of(&EXPORTED);
        for name in &server.forwarded {
            self.given(name.raw());
        }
        // Likewise, many servers load the env file themselves.
        let is_loaded = runtime.loads_env_file;
        match server.env_file.as_ref().map(|file| (file, self.read_env_file(file, start))) {
            Some((_, Ok(text))) => environment.extend(self.variables_in(&text).into_iter().filter(|_| is_loaded)),
            Some((file, Err(reason))) if is_loaded => self.caveats.push(format!("`{file}` was not loaded: {reason}")),
            _ => {}
        }
        for Setting { name, value } in &server.env {
            let value = self.expand(value, Field::Env(name));
            self.redactor.add_if_credential(name.raw(), &value);
            environment.insert(canonical(name.raw().into()), value.into());
        }
        environment
    }

    fn shared_settings(&mut self, scope: Scope) -> Vec<(OsString, OsString)> {
        let Situation { owner, file, .. } = self.situation;
        let take = |Setting { name, value }: &Setting| {
            self.redactor.add_secrets_of(value);
            self.redactor.add_if_credential(name.raw(), value.raw());
            (canonical(name.raw().into()), value.raw().into())
        };
        owner.shared_settings(file.client(), scope).map(take).collect()
    }

    fn read_env_file(&self, file: &Text, start: &Path) -> Result<String, String> {
        let written = template::expand(file.raw(), |variable| self.value_of(variable));
        read_text(&start.join(self.anchored(written, start)))
    }

    fn variables_in(&mut self, text: &str) -> BTreeMap<OsString, OsString> {
        let by_dotenv: Vec<_> = env_file::variables(text).collect();
        let by_line: Vec<_> = env_file::by_line(text).map(|(name, value)| (name, value.to_owned())).collect();
        by_dotenv.iter().chain(&by_line).for_each(|(name, value)| self.redactor.add(name, value));
        self.from_env_file.extend(by_dotenv.iter().map(|(name, _)| (*name).to_owned()));
        let variables = if self.situation.runtime.reads_env_file_by_line { by_line } else { by_dotenv };
        variables.into_iter().map(|(name, value)| (canonical(name.into()), value.into())).collect()
    }

    fn address(&mut self, server: &Server, remote: &Remote) -> Address {
        let Situation { file, runtime, project, .. } = self.situation;
        let mut headers = Vec::new();
        for Setting { name, value } in &server.headers {
            let value = self.expand(value, Field::Header(name));
            self.redactor.add(name.raw(), &value);
            headers.push((name.raw().to_owned(), value));
        }
        headers.extend(self.headers_from_variables(server));
        if let Some(helper) = file.client().schema.helper_keys.iter().find(|key| server.entry.get(key).is_some()) {
            self.caveats.push(format!("its `{helper}` was not run, so the headers that it makes were not sent"));
        }
        let bundle = server.entry.get("tls").and_then(|tls| tls.text_at("caBundle"));
        let url = self.expand(&remote.url, Field::Url);
        let allows_sse = (runtime.opens_sse)(remote.declared.as_ref().map(Text::raw));
        Address {
            url: if runtime.adds_url_scheme && !url.contains("://") { format!("http://{url}") } else { url },
            headers,
            ca_bundle: bundle.map(|bundle| project.join(self.expand_path(bundle, Field::Cwd, project))),
            is_sse: remote.is_sse() && allows_sse,
            allows_sse,
        }
    }

    /// A client with no `${...}` has keys that name the variable behind a header.
    fn headers_from_variables(&mut self, server: &Server) -> Vec<Header> {
        if self.situation.file.client().reference_prefix.is_some() {
            return Vec::new();
        }
        let token = server.entry.text_at("bearer_token_env_var").and_then(|name| self.given(name.raw()));
        let mut headers = Vec::from_iter(token.map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))));
        for header in server.entry.members_at("env_http_headers") {
            let value = header.value.text().and_then(|name| self.given(name.raw()));
            headers.extend(value.map(|value| (header.key.raw().to_owned(), value)));
        }
        headers.iter().for_each(|(name, value)| self.redactor.add(name, value));
        headers
    }

    /// The value of a variable that the entry names, and that the server therefore gets.
    fn given(&mut self, name: &str) -> Option<String> {
        let value = self.variable(name);
        match &value {
            Some(value) => self.redactor.add(name, value),
            None => add_once(&mut self.caveats, format!("{} is not set", secrets::masked(name))),
        }
        value
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.ambient.get(&canonical(name.into()))?.to_str().map(str::to_owned)
    }

    fn expand_path(&mut self, text: &Text, field: Field, start: &Path) -> String {
        let expanded = self.expand(text, field);
        // A client that makes words of a command line also makes paths of them.
        if self.situation.file.client().splits_command { self.anchored(expanded, start) } else { expanded }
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

    fn expand(&mut self, text: &Text, field: Field) -> String {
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
                None if is_literal => {}
                None if variable.form == Form::Input => {
                    add_once(
                        &mut self.caveats,
                        format!("the probe cannot ask for `{written}`, and passed it as written"),
                    );
                }
                None if variable.form == Form::File => {
                    add_once(&mut self.caveats, format!("the file of `{written}` could not be read"));
                }
                None if (runtime.unset_is_empty)(field) => {
                    add_once(&mut self.caveats, format!("`{written}` is not set, so it is empty"));
                    return Some(String::new());
                }
                None => add_once(&mut self.unset, secrets::masked(variable.name)),
                Some(_) => {}
            }
            value
        })
    }

    fn value_of(&self, variable: &Variable) -> Option<String> {
        let Situation { file, runtime, project, home, .. } = self.situation;
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        match variable.form {
            form if !file.client().expands(form) => None,
            Form::Workspace => Some(shown(project)),
            Form::WorkspaceName => project.file_name().map(|name| shown(name.as_ref())),
            Form::Home => home.map(shown),
            Form::Separator => Some(MAIN_SEPARATOR_STR.to_owned()),
            Form::File => {
                let folder = file.source().path.parent()?;
                let text = read_text(&folder.join(self.anchored(variable.name.to_owned(), folder))).ok()?;
                Some(text.trim().to_owned())
            }
            form if !(runtime.expands)(form) || form == Form::Input => None,
            _ => self.variable(variable.name).or_else(|| variable.default.map(str::to_owned)),
        }
    }
}

fn read_text(path: &Path) -> Result<String, String> {
    let bytes = system::read_file(path, system::MAX_FILE_SIZE);
    bytes.map(|bytes| encoding::decode(&bytes).0.into_owned()).map_err(|failure| error::reason(&failure))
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
