//! Follows a server's variables from its entry, through shells and wrappers, to the program that finally runs.

use super::launch::{Family, Role, Step, Variables, can_load_code};
use super::{Launch, Server, Setting};
use crate::syntax::Text;
use crate::values::path;

/// Variables that any program on the way may read, such as `docker` itself.
const SYSTEM_VARIABLES: &[&str] = &[
    "USER", "USERNAME", "LOGNAME", "TERM", "TMP", "TEMP", "TMPDIR", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR",
    "PROGRAMDATA", "PROGRAMFILES", "HOMEDRIVE", "HOMEPATH", "WSLENV", "DBUS_SESSION_BUS_ADDRESS", "REGISTRY_AUTH_FILE",
];
const SYSTEM_PREFIXES: &[&str] = &["XDG_", "SSH_", "SSL_", "NPM_", "NODE_AUTH_", "CONTAINER", "WSL_"];

#[derive(Clone, Copy)]
pub struct Flow<'s> {
    server: &'s Server,
    launch: &'s Launch,
    /// The step that starts the server with none of the variables that it was given itself.
    pub boundary: Option<&'s Step>,
    /// The steps that run before that, or all of them.
    before: &'s [Step],
}

/// Whether a variable reaches the server.
pub enum Arrival<'s> {
    /// With its value, if the entry has that.
    Given(Option<&'s Text>),
    /// A file, a vault or a script on the way may set it.
    Unknown,
    /// Only if the client passes it on from the user's environment.
    Inherited,
    Never,
}

impl<'s> Flow<'s> {
    pub fn of(server: &'s Server) -> Option<Self> {
        let launch = server.launch()?;
        // In a script, the commands before the last are only preparation.
        let index = launch.steps.iter().rposition(|step| step.on_host && step.variables() == Variables::Dropped);
        let before = &launch.steps[..index.unwrap_or(launch.steps.len())];
        Some(Self { server, launch, boundary: index.map(|index| &launch.steps[index]), before })
    }

    /// What the entry sets in vain, because the boundary does not pass it on.
    pub fn stranded(self) -> Vec<&'s Setting> {
        if self.boundary.is_none() || self.server.env.is_empty() || self.has_unknown_steps() {
            return Vec::new();
        }
        self.unmentioned()
    }

    /// Whether something runs on the user's machine that may read any variable.
    pub fn has_unknown_steps(self) -> bool {
        self.before.iter().any(|step| step.family == Family::Unknown || step.runs_a_script())
    }

    /// What the entry sets that its command line never names, and that is not meant for a program on the way.
    pub fn unmentioned(self) -> Vec<&'s Setting> {
        let mentioned = self.mentioned();
        let is_used = |name: &str| mentioned.contains(name) || self.is_for_a_launcher(name);
        self.server.env.iter().filter(|setting| !is_used(setting.name.raw())).collect()
    }

    /// Every word of the command line, and of `WSLENV`, that could be a variable's name.
    fn mentioned(self) -> foldhash::HashSet<&'s str> {
        let lists = self.server.env.iter().filter(|setting| setting.name == *"WSLENV").map(|setting| &setting.value);
        let texts = std::iter::once(&self.launch.command).chain(&self.launch.args).chain(lists);
        let words = texts.flat_map(|text| text.raw().split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        // `-eNAME` is one word, and a name for a container may hold a dot or a hyphen.
        words.chain(self.launch.assignments.iter().map(|setting| setting.name.raw())).collect()
    }

    fn is_for_a_launcher(self, name: &str) -> bool {
        let name = name.to_ascii_uppercase();
        let is_its_own = |step: &Step| {
            let program = path::program_name(step.program.raw()).to_ascii_uppercase().replace('-', "_");
            name.strip_prefix(&program).is_some_and(|rest| rest.starts_with('_'))
        };
        SYSTEM_VARIABLES.contains(&&*name)
            || SYSTEM_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || name.ends_with("_PROXY")
            || can_load_code(&name, None)
            || self.before.iter().chain(self.boundary).any(is_its_own)
    }

    /// Whether a variable whose name `is_wanted` reaches the server.
    pub fn arrival(self, is_wanted: impl Fn(&str) -> bool) -> Arrival<'s> {
        let Some(boundary) = self.boundary else { return self.arrival_on_host(is_wanted) };
        let assigned = self.launch.assignments.iter().filter(|setting| is_wanted(setting.name.raw()));
        let options = || boundary.flags.iter().filter_map(|flag| flag.value.as_ref());
        match assigned.rev().find(|setting| options().any(|option| option.span().contains(setting.name.span()))) {
            Some(setting) if setting.value.is_empty() => self.arrival_on_host(is_wanted),
            Some(setting) => Arrival::Given(Some(&setting.value)),
            None if boundary.family != Family::DockerRun || boundary.has(Role::EnvFile) => Arrival::Unknown,
            None if boundary.has(Role::Unknown) || boundary.flags_named(&["--secret"]).next().is_some() => {
                Arrival::Unknown
            }
            None => Arrival::Never,
        }
    }

    /// Whether it reaches the last program that runs on the user's own machine.
    pub fn arrival_on_host(self, is_wanted: impl Fn(&str) -> bool) -> Arrival<'s> {
        let assigned = self.launch.assignments.iter().filter(|setting| !setting.value.is_empty());
        if let Some(setting) = self.server.env.iter().chain(assigned).rfind(|setting| is_wanted(setting.name.raw())) {
            Arrival::Given(Some(&setting.value))
        } else if self.server.forwarded.iter().any(|name| is_wanted(name.raw())) {
            Arrival::Given(None)
        } else if self.has_other_sources() {
            Arrival::Unknown
        } else {
            Arrival::Inherited
        }
    }

    /// Whether a file, a vault, a profile or an unknown wrapper may add variables on the user's machine.
    fn has_other_sources(self) -> bool {
        let last = self.launch.steps.len().saturating_sub(1);
        let may_add = |(index, step): (usize, &Step)| {
            let is_wrapper = index < last && (step.family == Family::Unknown || step.runs_a_script());
            let is_login_shell = step.family == Family::Sh
                && (step.switch("--login", 'l').is_some() || step.switch("--interactive", 'i').is_some());
            is_wrapper || is_login_shell || step.variables() == Variables::Added || step.env_files().next().is_some()
        };
        self.server.env_file.is_some() || self.before.iter().enumerate().any(may_add)
    }
}
