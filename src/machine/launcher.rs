//! Finds a server's command as its client would, and else where installers put such programs.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::host::{self, Host};
use crate::model::Server;
use crate::model::launch::{self, Family, Launch};
use crate::model::machine::{Elsewhere, Launcher, Lookup};
use crate::model::observed::{Program, Redactor};
use crate::probe::lookup::{executable, is_path};
use crate::syntax::Text;

/// On the PATH of every program, however it was started.
const SYSTEM_FOLDERS: [&str; 4] = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/// Linux desktops have these too. The Dock does not.
const LINUX_FOLDERS: [&str; 3] = ["/usr/local/bin", "/usr/local/sbin", "/snap/bin"];
/// Linux reads no more of a `#!` line.
const LONGEST_SHEBANG: u64 = 256;

/// Where installers put programs. `*` is a version, and a path that is not absolute is in the home folder.
const INSTALL_FOLDERS: &[(&str, Option<&str>)] = &[
    (".local/bin", None),
    (".nvm/versions/node/*/bin", Some("nvm")),
    (".config/nvm/versions/node/*/bin", Some("nvm")),
    (".local/share/mise/shims", Some("mise")),
    (".local/share/mise/installs/*/*/bin", Some("mise")),
    (".asdf/shims", Some("asdf")),
    (".asdf/installs/*/*/bin", Some("asdf")),
    (".local/share/fnm/node-versions/*/installation/bin", Some("fnm")),
    (".volta/bin", Some("Volta")),
    (".pyenv/shims", Some("pyenv")),
    (".bun/bin", Some("Bun")),
    (".deno/bin", Some("Deno")),
    (".cargo/bin", None),
    ("go/bin", None),
    (".docker/bin", Some("Docker Desktop")),
    (".linuxbrew/bin", Some("Homebrew")),
    ("/opt/homebrew/bin", Some("Homebrew")),
    ("/home/linuxbrew/.linuxbrew/bin", Some("Homebrew")),
    ("/usr/local/bin", None),
    ("AppData/Roaming/npm", Some("npm")),
    ("AppData/Roaming/nvm/*", Some("nvm")),
    ("AppData/Local/nvm/*", Some("nvm")),
    ("AppData/Local/mise/shims", Some("mise")),
    ("AppData/Local/Microsoft/WinGet/Links", Some("WinGet")),
    ("scoop/shims", Some("Scoop")),
    ("C:/Program Files/nodejs", None),
];

pub struct Search<'s> {
    pub host: &'s Host<'s>,
    pub server: &'s Server,
    pub program: &'s Program,
    pub redactor: &'s Redactor,
    /// The runtime is an app, which is often started without a shell.
    pub is_desktop_app: bool,
}

impl Search<'_> {
    /// The first program on the way to the server that is missing, or else the command itself.
    pub fn launcher(&self, launch: &Launch, splits_command: bool) -> Option<Launcher> {
        let word = launch::words(&launch.command, &launch.args, splits_command).into_iter().next()?;
        // A variable that was not filled in has a finding of its own.
        if self.program.command.contains("${") {
            return None;
        }
        let command = self.look_up(word, &self.program.command);
        let is_missing = |launcher: &Launcher| !matches!(launcher.lookup, Lookup::Found { .. });
        let inner =
            wrapped(launch).filter(|_| !is_missing(&command)).map(|word| self.look_up(word.clone(), word.raw()));
        Some(inner.filter(is_missing).unwrap_or(command))
    }

    fn look_up(&self, word: Text, name: &str) -> Launcher {
        let Some(path) = self.program.find(name) else {
            return Launcher { word, interpreter: None, lookup: self.missing(name) };
        };
        match interpreter(&path).filter(|interpreter| self.program.find(interpreter).is_none()) {
            Some(name) => Launcher { word, lookup: self.missing(&name), interpreter: Some(self.shown(name.as_ref())) },
            None => {
                let needs_shell = self.is_desktop_app && !cfg!(windows) && !is_path(name) && self.needs_shell(name);
                Launcher { word, interpreter: None, lookup: Lookup::Found { path: self.shown(&path), needs_shell } }
            }
        }
    }

    fn missing(&self, name: &str) -> Lookup {
        if let Some(path) = self.program.candidates(name).iter().find(|path| cfg!(unix) && path.is_file()) {
            return Lookup::NotExecutable { path: self.shown(path) };
        }
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let callers = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&callers).map(|folder| (folder, None, true));
        let installed = INSTALL_FOLDERS.iter().flat_map(|&(pattern, installer)| {
            self.install_folders(pattern).into_iter().map(move |folder| (folder, installer, false))
        });
        // A project's own script is not replaced by a namesake from elsewhere.
        let is_projects = is_path(name) && self.program.folder.join(name).starts_with(self.host.folder);
        let found =
            on_path.chain(installed).find(|(folder, ..)| !is_projects && executable(&folder.join(file)).is_some());
        let elsewhere = found.map(|(folder, installer, is_on_path)| Elsewhere {
            folder: self.shown(&folder),
            installer,
            is_on_path,
        });
        Lookup::Missing { is_path: is_path(name), has_own_path: self.has_own_path(), elsewhere }
    }

    /// The newest version first.
    fn install_folders(&self, pattern: &str) -> Vec<PathBuf> {
        let mut parts = pattern.split("/*");
        let mut folders = vec![self.host.home.join(parts.next().unwrap_or_default())];
        for part in parts {
            let listed = folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
            let mut versions: Vec<_> = listed.map(|entry| entry.path()).collect();
            versions.sort_by_cached_key(|path| super::numbers(&path.file_name().unwrap_or_default().to_string_lossy()));
            folders = versions.iter().rev().map(|version| crate::system::join(version, part)).collect();
        }
        folders
    }

    fn needs_shell(&self, name: &str) -> bool {
        let mut folders = SYSTEM_FOLDERS.iter().chain(LINUX_FOLDERS.iter().filter(|_| cfg!(target_os = "linux")));
        !self.has_own_path() && !folders.any(|folder| executable(&Path::new(folder).join(name)).is_some())
    }

    fn has_own_path(&self) -> bool {
        self.server.env.iter().any(|setting| setting.name.raw().eq_ignore_ascii_case("PATH"))
    }

    fn shown(&self, path: &Path) -> String {
        self.redactor.name(&self.host.name(path))
    }
}

/// The launcher behind `cmd /c` or `env`. A shell's line could change PATH first, so none is followed.
fn wrapped(launch: &Launch) -> Option<&Text> {
    let [outer, inner, ..] = &launch.steps[..] else { return None };
    let sets_path = launch.assignments.iter().any(|setting| setting.name.raw().eq_ignore_ascii_case("PATH"));
    let is_launcher = matches!(inner.family, Family::Runner | Family::Node | Family::DockerRun);
    let is_plain = !inner.program.raw().contains(['/', '\\', '$', '%']);
    (matches!(outer.family, Family::Cmd | Family::Env) && is_launcher && is_plain && !sets_path)
        .then_some(&inner.program)
}

/// The program that a script's `#!` line names: `node` for `npx`.
fn interpreter(script: &Path) -> Option<String> {
    let start = host::read_part(script, |size| 0..size.min(LONGEST_SHEBANG)).ok().filter(|_| cfg!(unix))?;
    let line = str::from_utf8(start.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?).ok()?;
    let mut words = line.split_whitespace();
    let first = words.next()?;
    let program = if first.ends_with("/env") { words.find(|word| *word != "-S")? } else { first };
    (!program.starts_with('-') && !program.contains('=')).then(|| program.to_owned())
}
