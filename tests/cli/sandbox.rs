//! A scratch project and home folder, and the binary's answers about them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const MCP: &str = ".cursor/mcp.json";
pub const PERMISSIONS: &str = ".cursor/permissions.json";
pub const POLICY: &str = "mcpolicy.toml";

/// Without these, Windows opens no socket and runs no `.cmd` file.
const SYSTEM_VARIABLES: [&str; 2] = ["SYSTEMROOT", "COMSPEC"];

/// Spelt as reports spell it. The usual folder on macOS has a long random name, which they would mask as a secret.
static SCRATCH: LazyLock<PathBuf> = LazyLock::new(|| {
    dunce::canonicalize(if cfg!(target_os = "macos") { "/tmp".into() } else { std::env::temp_dir() }).unwrap()
});

/// What `git init` writes on this system. It is run once, since Windows is slow to start a process.
static NEW_REPOSITORY: LazyLock<[(&str, String); 2]> = LazyLock::new(|| {
    let sandbox = Sandbox::plain();
    sandbox.git("init -q -b main --template=");
    [".git/HEAD", ".git/config"].map(|name| (name, sandbox.read(name)))
});

pub struct Sandbox {
    folder: tempfile::TempDir,
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// A file with one server, named `a`.
pub fn config(server: Value) -> String {
    servers(json!({ "a": server }))
}

pub fn servers(entries: Value) -> String {
    serde_json::to_string_pretty(&json!({ "mcpServers": entries })).unwrap()
}

/// An entry from a command line whose words are separated by `|`.
pub fn command(line: &str) -> Value {
    let mut words = line.split('|');
    json!({ "command": words.next(), "args": words.collect::<Vec<_>>() })
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

impl Sandbox {
    /// Not a repository.
    pub fn plain() -> Self {
        let sandbox = Self { folder: tempfile::tempdir_in(&*SCRATCH).unwrap() };
        for name in ["project", "home"] {
            fs::create_dir(sandbox.folder.path().join(name)).unwrap();
        }
        sandbox
    }

    pub fn new() -> Self {
        let sandbox = Self::plain();
        for folder in [".git/objects", ".git/refs"] {
            fs::create_dir_all(sandbox.path(folder)).unwrap();
        }
        for (name, text) in &*NEW_REPOSITORY {
            sandbox.write(name, text);
        }
        sandbox
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    /// `~/x` is in the home folder, and anything else in the project.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(rest) => self.folder.path().join("home").join(rest),
            None => self.folder.path().join("project").join(name),
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Copies a folder of this repository to the same path in the project.
    pub fn copy_in(&self, folder: &Path) {
        for file in files_in(&Path::new(ROOT).join(folder)) {
            self.write(file.strip_prefix(ROOT).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program in the project's folder, with nothing of the caller's environment but `PATH` and the system's own.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path("")).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.envs(SYSTEM_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", self.path("~/")).env("USERPROFILE", self.path("~/"));
        command
    }

    pub fn git(&self, args: &str) -> &Self {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        let run = Run::of(self.program("git").args(identity).args(args.split(' ')));
        assert_eq!(run.status, 0, "git {args}: {}", run.err);
        self
    }

    pub fn commit(&self) -> &Self {
        self.git("add -A").git("commit -q --allow-empty -m change")
    }

    /// The binary, with arguments that are separated by spaces.
    pub fn mcpolicy(&self, args: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_mcpolicy"));
        command.args(args.split_whitespace());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.mcpolicy(args))
    }

    /// The findings of `check` with these further arguments.
    pub fn findings(&self, args: &str) -> Vec<Value> {
        self.run(&format!("check --format json {args}")).json()["findings"].as_array().unwrap().clone()
    }

    /// The rule of each warning and error, in order.
    pub fn failing(&self, args: &str) -> Vec<String> {
        let failing = self.findings(args).into_iter().filter(|finding| finding["severity"] != "note");
        failing.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
    }

    /// The one finding of this rule.
    #[track_caller]
    pub fn finding(&self, rule: &str) -> Value {
        let all = self.findings("");
        let found: Vec<_> = all.iter().filter(|finding| finding["rule"] == rule).collect();
        assert_eq!(found.len(), 1, "{rule} in {all:#?}");
        found[0].clone()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let (out, err) = (text(output.stdout), text(output.stderr));
        Self { status: output.status.code().unwrap_or_else(|| panic!("killed by a signal: {err}")), out, err }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON:\n{}{}", self.out, self.err))
    }

    /// Asserts the exit status, and that the output has each of `parts`.
    #[track_caller]
    pub fn expect(&self, status: i32, parts: &[&str]) -> &Self {
        let said = format!("{}{}", self.out, self.err);
        assert_eq!(self.status, status, "{said}");
        for part in parts {
            assert!(said.contains(part), "no `{part}` in:\n{said}");
        }
        self
    }

    #[track_caller]
    pub fn lacks(&self, part: &str) -> &Self {
        assert!(!self.out.contains(part) && !self.err.contains(part), "`{part}` in:\n{}{}", self.out, self.err);
        self
    }
}
