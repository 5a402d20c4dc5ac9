//! Follows a server's variables from its entry, through shells and wrappers, to the program that finally runs.

use std::cell::{LazyCell, OnceCell};

use foldhash::{HashMap, HashSet};

use super::launch::{Family, Role, Step, Variables, can_load_code};
use super::{Launch, Server, Setting};
use crate::syntax::{Span, Text};
use crate::values::path;

/// Variables that any program on the way may read, such as `docker` itself, or that no server depends on.
const SYSTEM_VARIABLES: &[&str] = &[
    "USER", "USERNAME", "LOGNAME", "TERM", "TMP", "TEMP", "TMPDIR", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR",
    "PROGRAMDATA", "PROGRAMFILES", "HOMEDRIVE", "HOMEPATH", "WSLENV", "LANG", "NO_COLOR", "FORCE_COLOR",
    "DBUS_SESSION_BUS_ADDRESS", "REGISTRY_AUTH_FILE",
];
const SYSTEM_PREFIXES: &[&str] =
    &["XDG_", "SSH_", "SSL_", "NPM_", "NODE_AUTH_", "CONTAINER", "WSL_", "MSYS", "LC_", "PYTHON"];

pub struct Flow<'s> {
    server: &'s Server,
    launch: &'s Launch,
    /// The step that starts the server with none of the variables that it was given itself.
    pub boundary: Option<&'s Step>,
    /// The steps that run before that, or all of them.
    before: &'s [Step],
    /// Most servers are never asked about.
    known: OnceCell<Known<'s>>,
}

struct Known<'s> {
    on_host: HashMap<&'s str, Option<&'s Text>>,
    /// What the boundary is told to pass on. An empty value stands for the host's.
    passed_on: HashMap<&'s str, &'s Text>,
    /// What becomes of any other variable, on the host and beyond the boundary.
    other_on_host: Arrival<'s>,
    other_beyond: Arrival<'s>,
}

/// Whether a variable reaches the server.
#[derive(Clone, Copy)]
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
        Some(Self { server, launch, boundary: index.map(|index| &launch.steps[index]), before, known: OnceCell::new() })
    }

    /// What the entry sets in vain, because the boundary does not pass it on.
    pub fn stranded(&self) -> Vec<&'s Setting> {
        if self.boundary.is_none() || self.server.env.is_empty() || self.has_unknown_steps() {
            return Vec::new();
        }
        self.unmentioned()
    }

    /// Whether something runs on the user's machine that may read any variable.
    pub fn has_unknown_steps(&self) -> bool {
        self.before.iter().any(|step| step.family == Family::Unknown || step.runs_a_script())
    }

    /// What the entry sets that its command line never names, and that is not meant for a program on the way.
    pub fn unmentioned(&self) -> Vec<&'s Setting> {
        let mentioned = LazyCell::new(|| self.mentioned());
        let is_used = |name: &str| {
            self.known().passed_on.contains_key(name) || mentioned.contains(name) || self.is_for_a_launcher(name)
        };
        self.server.env.iter().filter(|setting| !is_used(setting.name.raw())).collect()
    }

    /// Every word of the command line, and of `WSLENV`, that could be a variable's name.
    fn mentioned(&self) -> HashSet<&'s str> {
        let lists = self.server.env.iter().filter(|setting| setting.name == *"WSLENV").map(|setting| &setting.value);
        let texts = std::iter::once(&self.launch.command).chain(&self.launch.args).chain(lists);
        texts.flat_map(|text| text.raw().split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).collect()
    }

    fn is_for_a_launcher(&self, name: &str) -> bool {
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

    /// Whether the variable reaches the server.
    pub fn arrival(&self, name: &str) -> Arrival<'s> {
        let known = self.known();
        match known.passed_on.get(name) {
            Some(value) if !value.is_empty() => Arrival::Given(Some(value)),
            None if self.boundary.is_some() => known.other_beyond,
            _ => self.arrival_on_host(name),
        }
    }

    /// Whether it reaches the last program that runs on the user's own machine.
    pub fn arrival_on_host(&self, name: &str) -> Arrival<'s> {
        let known = self.known();
        known.on_host.get(name).map_or(known.other_on_host, |value| Arrival::Given(*value))
    }

    /// Every variable that the entry sets or passes on.
    pub fn names(&self) -> impl Iterator<Item = &'s str> {
        self.known().on_host.keys().chain(self.known().passed_on.keys()).copied()
    }

    fn known(&self) -> &Known<'s> {
        self.known.get_or_init(|| {
            let own_options = self.boundary.and_then(|step| {
                Some(Span { start: step.args.first()?.span().start, end: step.target.as_ref()?.span().start })
            });
            let is_passed_on =
                |setting: &&Setting| own_options.is_some_and(|options| options.contains(setting.name.span()));
            let (passed_on, assigned): (Vec<_>, Vec<_>) = self.launch.assignments.iter().partition(is_passed_on);
            let set = self.server.env.iter().chain(assigned.into_iter().filter(|setting| !setting.value.is_empty()));
            let forwarded = self.server.forwarded.iter().map(|name| (name.raw(), None));
            let is_sealed = |step: &Step| {
                let may_add = step.has(Role::EnvFile)
                    || step.has(Role::Unknown)
                    || step.flags_named(&["--secret"]).next().is_some();
                step.family == Family::DockerRun && !may_add
            };
            Known {
                on_host: forwarded.chain(set.map(|setting| (setting.name.raw(), Some(&setting.value)))).collect(),
                passed_on: passed_on.into_iter().map(|setting| (setting.name.raw(), &setting.value)).collect(),
                other_on_host: if self.has_other_sources() { Arrival::Unknown } else { Arrival::Inherited },
                other_beyond: if self.boundary.is_some_and(is_sealed) { Arrival::Never } else { Arrival::Unknown },
            }
        })
    }

    /// Whether a file, a vault, a profile or an unknown wrapper may add variables on the user's machine.
    fn has_other_sources(&self) -> bool {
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
