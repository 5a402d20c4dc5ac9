//! Times the language server as an editor meets it, beside `agnix-lsp` if that is on the PATH.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;

use crate::{MCPOLICY, input, repository, workloads};

const STARTS: usize = 201;
const EDITS: usize = 1001;
const EDITS_FOR_MEMORY: usize = 10_000;

/// A server, and the words in which it reports the planted fault.
struct Program {
    command: Vec<PathBuf>,
    phrase: &'static str,
}

/// The folder that the editor has open, and the project in it whose file is edited.
struct Input {
    folder: PathBuf,
    project: &'static str,
}

struct Session<'s> {
    program: &'s Program,
    server: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    /// With the fault, and without. Edits go back and forth, so that no answer can be an old one.
    texts: [String; 2],
    version: usize,
}

impl<'s> Session<'s> {
    /// Also gives the time from starting the process to the fault's diagnostic.
    fn open(program: &'s Program, Input { folder, project }: &Input) -> (Self, Duration) {
        let file = folder.join(project).join(".cursor/mcp.json");
        let [root, uri] = [folder, &file].map(|path| String::from(Url::from_file_path(path).unwrap()));
        let faulty = std::fs::read_to_string(&file).unwrap();
        let texts = [faulty.clone(), faulty.replace("http://", "https://")];
        let mut command = Command::new(&program.command[0]);
        command.args(&program.command[1..]).current_dir(folder);
        command.env("HOME", folder.join("no-home")).env_remove("LD_LIBRARY_PATH");

        let start = Instant::now();
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut session = Self { program, server, output, uri, texts, version: 0 };
        session.send(json!({ "id": 0, "method": "initialize", "params": { "rootUri": root, "capabilities": {} } }));
        while !session.receive().contains("\"capabilities\"") {}
        session.send(json!({ "method": "initialized", "params": {} }));
        let document = json!({ "uri": session.uri, "languageId": "json", "version": 0, "text": faulty });
        session.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        session.await_diagnostics();
        (session, start.elapsed())
    }

    fn edit(&mut self) -> Duration {
        self.version += 1;
        let params = json!({
            "textDocument": { "uri": self.uri, "version": self.version },
            "contentChanges": [{ "text": self.texts[self.version % 2] }],
        });
        let start = Instant::now();
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        self.await_diagnostics();
        start.elapsed()
    }

    fn await_diagnostics(&mut self) {
        let has_fault = self.version.is_multiple_of(2);
        loop {
            let message = self.receive();
            let is_about_file = message.contains("publishDiagnostics") && message.contains(&self.uri);
            if is_about_file && message.contains(self.program.phrase) == has_fault {
                return;
            }
        }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> String {
        let (mut header, mut body) = (String::new(), String::new());
        while !header.ends_with("\r\n\r\n") {
            assert!(self.output.read_line(&mut header).unwrap() > 0, "{:?} ended", self.program.command);
        }
        let length = header.split_whitespace().nth(1).unwrap().parse().unwrap();
        self.output.by_ref().take(length).read_to_string(&mut body).unwrap();
        body
    }

    /// Only Linux says.
    fn memory(&self) -> String {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id())).unwrap_or_default();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
        resident.map_or_else(|| "unknown".to_owned(), |size| format!("{size} KiB"))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

/// Each of `subjects` takes its turn in each round. Gives the median of each, in milliseconds.
fn medians<T>(subjects: &mut [T], rounds: usize, time: impl Fn(&mut T) -> Duration) -> Vec<f64> {
    let mut times = vec![Vec::new(); subjects.len()];
    for _ in 0..rounds {
        subjects.iter_mut().zip(&mut times).for_each(|(subject, times)| times.push(time(subject)));
    }
    times.iter_mut().map(|times| times.select_nth_unstable(rounds / 2).1.as_secs_f64() * 1000.0).collect()
}

fn row(what: &str, name: &str, medians: &[f64]) {
    let peer = medians.get(1).map(|theirs| format!("{theirs:.2} ms | {:.1}x", theirs / medians[0]));
    println!("| {what} | {name} | {:.2} ms | {} |", medians[0], peer.as_deref().unwrap_or("not installed |"));
}

fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|bin| bin.join(name)).find(|path| path.is_file())
}

pub fn tables() {
    /// Long enough for each server's first look at the whole folder to end.
    const SETTLING: Duration = Duration::from_secs(3);
    let ours = Program { command: vec![MCPOLICY.as_str().into(), "lsp".into()], phrase: "insecure-url" };
    let agnix = on_path("agnix-lsp").map(|path| Program { command: vec![path], phrase: "insecure HTTP" });
    let mut programs: Vec<_> = std::iter::once(&ours).chain(&agnix).collect();
    let small = input("edited", |root: &Path| {
        workloads::project(root, 0..6, |number| number == 4);
        workloads::commit(root);
    });
    let inputs = [
        ("one project", Input { folder: small, project: "" }),
        ("100,000 files, 20 configs", Input { folder: repository(100_000), project: "packages/pkg-00" }),
    ];

    println!("\n| To a diagnostic | Input | mcpolicy | agnix-lsp | Lead |\n|---|---|---|---|---|");
    for (name, input) in &inputs {
        row("from the start", name, &medians(&mut programs, STARTS, |program| Session::open(program, input).1));
    }
    for (name, input) in &inputs {
        let mut sessions: Vec<_> = programs.iter().map(|program| Session::open(program, input).0).collect();
        std::thread::sleep(SETTLING);
        row("from an edit", name, &medians(&mut sessions, EDITS, Session::edit));
    }

    println!("\n| Memory | After 1,000 edits | After 10,000 more |\n|---|---|---|");
    for (name, program) in ["mcpolicy", "agnix-lsp"].iter().zip(programs) {
        let (mut session, _) = Session::open(program, &inputs[0].1);
        let [before, after] = [EDITS - 1, EDITS_FOR_MEMORY].map(|edits| {
            (0..edits).for_each(|_| _ = session.edit());
            session.memory()
        });
        println!("| {name} | {before} | {after} |");
    }
}
