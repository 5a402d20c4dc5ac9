//! The variables that an entry needs and this environment lacks.

use std::env;
use std::ffi::OsStr;

use super::host::Host;
use crate::base::prose;
use crate::clients::Runtime;
use crate::model::launch::Role;
use crate::model::machine::{Hint, Unset};
use crate::model::observed::{Invocation, Redactor};
use crate::model::{Field, Server};
use crate::probe::EXPORTED;
use crate::secrets;
use crate::syntax::{Text, env_file};
use crate::system;
use crate::values::template::{self, Form};

const ENV_FILES: [&str; 3] = [".env", ".env.local", ".envrc"];
const PROFILES: [&str; 6] = [".zshenv", ".zprofile", ".zshrc", ".profile", ".bash_profile", ".bashrc"];

/// The files in which developers set variables, each with its name and its text.
pub struct Definitions {
    env_files: Vec<(String, String)>,
    profiles: Vec<(String, String)>,
}

impl Definitions {
    pub fn read(host: &Host) -> Self {
        // A `.env` may also be a virtual environment's folder.
        let read = |path: std::path::PathBuf| path.is_file().then(|| Some((host.name(&path), host.text(&path)?)))?;
        Self {
            env_files: ENV_FILES.iter().filter_map(|name| read(host.folder.join(name))).collect(),
            profiles: PROFILES.iter().filter_map(|name| read(host.in_home(name))).collect(),
        }
    }

    /// The credentials in these files and in this environment, any of which a log may repeat.
    pub fn credentials(&self) -> Redactor {
        let mut redactor = Redactor::default();
        for (name, value) in self.env_files.iter().chain(&self.profiles).flat_map(|(_, it)| env_file::assignments(it)) {
            redactor.add_if_credential(name, value);
        }
        redactor.add_credentials_of(&EXPORTED);
        redactor
    }

    pub fn unset(&self, host: &Host, server: &Server, runtime: &Runtime, invocation: &Invocation) -> Vec<Unset> {
        let is_exported = |name: &Text| env::var_os(name.raw()).is_some_and(|value| !value.is_empty());
        let is_set = |name: &Text| is_exported(name) || invocation.available.iter().any(|it| *name == **it);
        // A project's settings reach the program, though they fill in no reference.
        let is_passed = |name: &Text| {
            invocation.program().and_then(|it| it.env.get(OsStr::new(name.raw()))).is_some_and(|it| !it.is_empty())
        };
        let mut unset = Vec::<Unset>::new();
        for name in references(server, runtime).chain(named(server).filter(|name| !is_passed(name))) {
            if !is_set(&name) && !unset.iter().any(|it| it.name == *name.raw()) {
                let is_empty = env::var_os(name.raw()).is_some();
                unset.push(Unset { hint: self.hint(host, server, name.raw()), name, is_empty });
            }
        }
        unset
    }

    fn hint(&self, host: &Host, server: &Server, name: &str) -> Option<Hint> {
        let sets = |text: &str| env_file::assignments(text).any(|(found, value)| found == name && !value.is_empty());
        let among =
            |files: &[(String, String)]| files.iter().find(|(_, text)| sets(text)).map(|(file, _)| file.clone());
        let own_file = || {
            let written = server.env_file.as_ref()?.raw();
            let path = system::join(host.folder, written.strip_prefix("${workspaceFolder}").unwrap_or(written));
            (path.is_file() && sets(&host.text(&path)?)).then(|| host.name(&path))
        };
        let similar = || {
            let exported: Vec<_> = env::vars_os().filter_map(|(other, _)| other.into_string().ok()).collect();
            prose::nearest(name, exported.iter().map(String::as_str).filter(|other| *other != name))
                .map(secrets::masked)
        };
        let in_env_file = among(&self.env_files).or_else(own_file).map(Hint::EnvFile);
        in_env_file.or_else(|| among(&self.profiles).map(Hint::Profile)).or_else(|| similar().map(Hint::Similar))
    }
}

/// The names in the references that this runtime fills in from its environment, and that have no default.
fn references<'s>(server: &'s Server, runtime: &'s Runtime) -> impl Iterator<Item = Text> {
    server.values().flat_map(move |(field, text)| {
        template::variables(text.raw()).filter_map(move |variable| {
            let name = text.part(variable.name);
            // A shell, or a bridge such as `mcp-remote`, fills in what the client leaves in an argument.
            let is_for_the_program = matches!(field, Field::Command | Field::Argument)
                && (is_given(server, &name) || server.launch().is_some_and(|launch| launch.is_code(name.span())));
            let is_needed = match variable.form {
                Form::Env | Form::BareEnv => true,
                Form::Braced | Form::Dollar => !is_for_the_program,
                Form::Percent => cfg!(windows) && !is_for_the_program,
                _ => false,
            };
            (is_needed && (runtime.expands)(variable.form)).then_some(name)
        })
    })
}

/// The variables that an entry asks for by their bare names.
fn named(server: &Server) -> impl Iterator<Item = Text> {
    let steps = server.launch().filter(|_| server.env_file.is_none()).into_iter().flat_map(|launch| &launch.steps);
    let flags = steps.filter(|step| step.on_host).flat_map(|step| &step.flags).filter(|flag| flag.role == Role::Env);
    // Many of those that are merely passed on are optional. A credential seldom is.
    let passed_on = flags.filter_map(|flag| flag.value.as_ref()).chain(&server.forwarded);
    let passed_on = passed_on.filter(|name| secrets::is_credential_name(name.raw()) && !is_given(server, name));
    passed_on.chain(server.header_variables()).filter(|name| template::is_name(name.raw())).cloned()
}

fn is_given(server: &Server, name: &Text) -> bool {
    let assigned = server.launch().into_iter().flat_map(|launch| &launch.assignments).filter(|it| !it.value.is_empty());
    server.env.iter().chain(assigned).any(|setting| setting.name == *name.raw())
}
