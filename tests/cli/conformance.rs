//! Replays `tests/conformance/record`, which holds what the real clients did, against the model.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use mcpolicy::analysis::discovery::Workspace;
use mcpolicy::analysis::{Analysis, Decided, PolicyFiles, Project, Scan};
use mcpolicy::clients::{Client, Runtime};
use mcpolicy::lint::Rule;
use mcpolicy::model::{Server, Surfaces, Targets};
use mcpolicy::system::{Buffers, Origin, System};
use mcpolicy::values::template;
use serde_json::{Map, Value, json};

use crate::sandbox::{ROOT, Sandbox};

#[test]
fn claude() {
    replay("claude");
}

#[test]
fn codex() {
    replay("codex");
}

#[test]
fn copilot() {
    replay("copilot");
}

#[test]
fn cursor() {
    replay("cursor");
}

#[test]
fn gemini() {
    replay("gemini");
}

#[test]
fn opencode() {
    replay("opencode");
}

/// The trials that the model gets wrong are a snapshot, and the count of the others is a row in the docs.
fn replay(id: &str) {
    let text = fs::read_to_string(format!("{ROOT}/tests/conformance/record/{id}.jsonl")).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (header, trials) = lines.split_first().unwrap();
    let client = Client::named(id).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("sub/.keep", "");
    let replay = Replay {
        client,
        // Cursor's SDK stands for its CLI.
        runtime: client.runtimes_on(Surfaces::CLI).next().unwrap(),
        header,
        root: &dunce::canonicalize(sandbox.path("..")).unwrap(),
    };
    let wrong: Vec<_> = trials.iter().filter_map(|trial| replay.judge(trial).err()).collect();
    insta::assert_snapshot!(id, wrong.join("\n"));

    let (version, right) = (header["version"].as_str().unwrap(), trials.len() - wrong.len());
    let row = format!("| `{id}` | {version} | {right} of {} |", trials.len());
    let page = fs::read_to_string(format!("{ROOT}/docs/clients.md")).unwrap();
    assert!(page.contains(&row), "docs/clients.md should have the row {row}");
}

struct Replay<'r> {
    client: &'static Client,
    runtime: &'static Runtime,
    header: &'r Value,
    root: &'r Path,
}

impl Replay<'_> {
    fn judge(&self, trial: &Value) -> Result<(), String> {
        let analyses = self.analyse(trial);
        let projects = analyses.iter().flat_map(|analysis| &analysis.projects);
        let decided = projects.flat_map(|project| project.decided().map(move |it| (project, it)));
        let started = decided.filter(|(_, it)| it.file.client() == self.client);
        let started = started.filter(|(_, it)| it.decision.client_obstacle(self.runtime).is_none());
        // Where a nested project repeats a server of the root, the nested one comes later and is kept.
        let started: BTreeMap<_, _> = started.map(|(project, it)| (canary(it.running()), (project, it))).collect();
        let subject = trial.get("id").or(trial.get("entry")).unwrap();

        let (predicted, connected) = (started.keys().map(String::as_str).collect(), connected(trial));
        if connected != predicted {
            return Err(format!("{subject}: connected to {connected:?}, not {predicted:?}"));
        }
        for (name, (project, decided)) in &started {
            for (watch, saw) in watched(trial, name) {
                let is_from_file = || env_file_explains(trial, project, *decided, watch, saw);
                if !self.explains(decided.running(), watch, saw) && !is_from_file() {
                    return Err(format!("{subject}: `{name}` saw {watch} = {saw}"));
                }
            }
        }
        Ok(())
    }

    fn analyse(&self, trial: &Value) -> Vec<Analysis> {
        let mut buffers = Buffers::default();
        let project = json!(self.root.join("project")).to_string();
        for (path, content) in &self.files(trial) {
            buffers.insert(self.root.join(path), &render(path, content).replace("\"@ROOT@/project\"", &project));
        }
        let cwd = self.root.join(trial["cwd"].as_str().unwrap_or("project"));
        let system = System {
            cwd,
            home: Some(self.root.join("home")),
            named_folders: Default::default(),
            today: jiff::civil::date(2027, 1, 1),
            buffers,
        };
        let workspace = Workspace::discover(&[], &Origin::WorkingTree, system, true).unwrap();
        let policies = PolicyFiles::default().load_all(&workspace, &Rule::names()).ok().unwrap();
        Scan { workspace: &workspace, policies: &policies, targets: Targets::default() }.analyse()
    }

    /// A trial has files of its own, or else an entry to add to the first of the header's.
    fn files(&self, trial: &Value) -> Map<String, Value> {
        let mut files = trial.get("files").unwrap_or(&self.header["files"]).as_object().unwrap().clone();
        if let Some(entry) = trial.get("entry") {
            let servers = files.values_mut().next().unwrap().as_object_mut().unwrap().values_mut().next().unwrap();
            servers[trial["name"].as_str().unwrap_or("s")] = entry.clone();
        }
        files
    }

    /// Whether the model expects the server to see this.
    fn explains(&self, server: &Server, watch: &str, saw: &Value) -> bool {
        if let Some(is_right) = self.explains_variable(server, saw.get(0).unwrap_or(saw)) {
            return is_right;
        }
        match watch.split_once('.') {
            Some(("env", name)) => {
                let own = server.env.iter().find(|setting| setting.name == *name).map(|it| it.value.raw());
                let is_passed = self.runtime.passes_on(name) || server.forwarded.iter().any(|it| *it == *name);
                saw.as_str() == own.or(self.header["environment"][name].as_str().filter(|_| is_passed))
            }
            Some((_, _)) => saw.as_str() == server.headers.first().map(|header| header.value.raw()),
            None if watch == "args" => {
                *saw == json!(
                    server.launch().iter().flat_map(|it| &it.steps[0].args).map(|arg| arg.raw()).collect::<Vec<_>>()
                )
            }
            None if watch == "query" => server.remote().is_some_and(|it| it.url.raw().ends_with(saw.as_str().unwrap())),
            None => match (server.launch(), server.cwd.as_ref().filter(|_| self.runtime.honours_cwd)) {
                (None, _) => saw == "",
                (Some(_), Some(_)) => saw == "@ROOT@",
                (Some(_), None) => {
                    saw == "@ROOT@/project" || (saw == "@ROOT@/project/sub" && !self.client.starts_in_project)
                }
            },
        }
    }

    /// For an entry with a variable: whether it was filled in, or left empty, as the model expects.
    fn explains_variable(&self, server: &Server, saw: &Value) -> Option<bool> {
        let (field, written, variable) = server
            .values()
            .find_map(|(field, text)| Some((field, text.raw(), template::variables(text.raw()).next()?)))?;
        let (saw, written) = (saw.as_str()?, &written[variable.range.clone()]);
        let has_value = self.header["environment"].get(variable.name).is_some()
            || variable.default.is_some()
            || variable.form == template::Form::File;
        let is_filled_in = !saw.is_empty() && !saw.starts_with('$') && saw != written;
        Some(match (self.runtime.expands)(variable.form) {
            true if has_value => is_filled_in,
            true => saw == if (self.runtime.unset_is_empty)(field) { "" } else { written },
            false => !is_filled_in,
        })
    }
}

/// Whether an env file that the model has the server load sets the variable to this value.
fn env_file_explains(trial: &Value, project: &Project, decided: Decided, watch: &str, saw: &Value) -> bool {
    let (Some(name), Some(value)) = (watch.strip_prefix("env."), saw.as_str()) else { return false };
    let loaded = project.env_files_of(decided.file, decided.running());
    let files = trial["files"].as_object().into_iter().flatten();
    let mut files = files.filter(|(path, _)| loaded.iter().flat_map(|it| &it.path).any(|it| it.ends_with(path)));
    files.any(|(_, text)| text.as_str().unwrap().lines().any(|line| line == format!("{name}={value}")))
}

/// The name of the test server that an entry leads to: `canary-NAME`, or `http://HOST/NAME/...`.
fn canary(server: &Server) -> String {
    let head = server.transport.as_ref().map_or("", |transport| transport.head().raw());
    let name = head.split_once("canary-").map(|(_, rest)| rest).or(head.split('/').nth(3)).unwrap_or("nothing");
    name.split(' ').next().unwrap().to_owned()
}

fn connected(trial: &Value) -> BTreeSet<&str> {
    match trial["result"].as_str() {
        Some("loads") => ["s", "good", "user"].into(),
        Some("skipped") => ["good", "user"].into(),
        Some("drops the file") => ["user"].into(),
        Some("stops the client") => [].into(),
        Some(other) => panic!("`{other}` is not a result"),
        None => trial["connects"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect(),
    }
}

/// What was recorded of this test server's handshake.
fn watched<'t>(trial: &'t Value, name: &str) -> Vec<(&'t str, &'t Value)> {
    match &trial["watch"] {
        Value::String(watch) if name == "s" => vec![(watch, &trial["saw"])],
        Value::Array(watches) => {
            watches.iter().map(|watch| watch.as_str().unwrap()).zip(trial["saw"][name].as_array().unwrap()).collect()
        }
        _ => Vec::new(),
    }
}

fn render(path: &str, content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Object(members) if path.ends_with(".toml") => toml_pairs(members).join("\n"),
        _ => content.to_string(),
    }
}

fn toml_pairs(members: &Map<String, Value>) -> Vec<String> {
    members.iter().map(|(key, value)| format!("{} = {}", json!(key), toml_value(value))).collect()
}

fn toml_value(value: &Value) -> String {
    match value {
        Value::Object(members) => format!("{{{}}}", toml_pairs(members).join(", ")),
        Value::Array(items) => format!("[{}]", items.iter().map(toml_value).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    }
}
