//! Sets up the mock server for the probe's tests. `tests/mock_server/script.rs` says what a script can ask for.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::sandbox::{MCP, Run, Sandbox, config};

/// A plain `cargo test` builds the example; one that names a test target does not.
pub static MOCK: LazyLock<PathBuf> = LazyLock::new(|| {
    let name = format!("mock-server{}", std::env::consts::EXE_SUFFIX);
    let path = Path::new(env!("CARGO_BIN_EXE_mcpolicy")).with_file_name("examples").join(name);
    assert!(path.exists(), "run `cargo build --example mock-server` first");
    path
});

pub fn tool(name: &str) -> Value {
    json!({ "name": name, "description": "Does its job.", "inputSchema": { "type": "object" } })
}

/// `base` with the members of `more`.
pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// A script for a server with one tool, `search`, and these further settings.
pub fn script(more: Value) -> Value {
    with(json!({ "tools": [tool("search")] }), more)
}

/// An entry that runs the mock on the script in this file.
pub fn entry(file: &str) -> Value {
    json!({ "command": "mock-server", "args": [file] })
}

/// A project whose one server, `a`, follows the script `a.json`.
pub fn project(more: Value) -> Sandbox {
    project_with(more, json!({}))
}

pub fn project_with(more: Value, keys: Value) -> Sandbox {
    Sandbox::with(&[("a.json", &script(more).to_string()), (MCP, &config(with(entry("a.json"), keys)))])
}

impl Sandbox {
    /// `mcpolicy probe`, with the mock on PATH.
    pub fn probe_command(&self, args: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = std::iter::once(MOCK.parent().unwrap().to_owned()).chain(std::env::split_paths(&inherited));
        let mut command = self.mcpolicy(&format!("probe {args}"));
        command.env("PATH", std::env::join_paths(folders).unwrap());
        command
    }

    pub fn probe(&self, args: &str) -> Run {
        self.probe_in(&[], args)
    }

    pub fn probe_in(&self, environment: &[(&str, &str)], args: &str) -> Run {
        Run::of(self.probe_command(&format!("--yes {args}")).envs(environment.iter().copied()))
    }

    /// What a mock with `"log": "log"` has received.
    pub fn received(&self) -> Vec<Value> {
        self.read("log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The mock on a loopback port, until this is dropped.
pub struct Listening {
    child: Child,
    pub origin: String,
}

impl Listening {
    pub fn start(sandbox: &Sandbox, file: &str) -> Self {
        let mut child = sandbox.program(&*MOCK).args([file, "--http"]).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, origin: format!("http://{address}") }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
