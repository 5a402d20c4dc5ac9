//! `doctor`, on made-up homes.

mod consent;
mod history;
mod launching;
mod safety;
#[cfg(windows)]
mod windows;

use std::fs;
use std::path::Path;
use std::process::Command;

use mcpolicy::lint::{RULES, Rule};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::pages::example;
use crate::sandbox::{MCP, POLICY, Run, Sandbox, command, config, files_in, servers};
use crate::snapshots::{pin, transcript};

const USERS_MCP: &str = "~/.cursor/mcp.json";
const URL: &str = "https://docs.acme.dev/mcp";
const LAUNCH: &str = "~/.config/Cursor/logs/20261201T090000";

fn remote() -> Value {
    json!({ "url": URL })
}

/// A log, from lines of the form `level text`. A line that starts with a space continues the one above.
fn log(lines: &[&str]) -> String {
    let record = |(second, line): (usize, &&str)| match line.split_once(' ').unwrap() {
        ("", more) => format!("{more}\n"),
        (level, text) => format!("2026-12-01 09:00:{second:02}.000 [{level}] {text}\n"),
    };
    lines.iter().enumerate().map(record).collect()
}

fn slug(path: &Path) -> String {
    let path = dunce::canonicalize(path).unwrap().display().to_string();
    path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

impl Sandbox {
    fn root(&self) -> String {
        dunce::canonicalize(self.path("")).unwrap().display().to_string()
    }

    /// The name of a file in Cursor's folder for this project.
    fn state(&self, file: &str) -> String {
        format!("~/.cursor/projects/{}/{file}", slug(&self.path("")))
    }

    /// What the CLI hashes to approve this entry, whose keys must be in its order.
    fn approval_hash(&self, entry: &Value) -> String {
        let digest = Sha256::digest(json!({ "path": self.root(), "server": entry }).to_string());
        digest[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// A program, which on Windows is a `.cmd` file.
    fn install(&self, name: &str, text: &str) -> &Self {
        self.write(&if cfg!(windows) { format!("{name}.cmd") } else { name.to_owned() }, text);
        #[cfg(unix)]
        fs::set_permissions(self.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    /// With only `~/bin` on PATH.
    fn doctor(&self, args: &str) -> Command {
        let mut command = self.mcpolicy(&format!("doctor {args}"));
        command.arg("--home").arg(self.path("~/")).env("PATH", self.path("~/bin"));
        command
    }

    fn diagnose(&self) -> Diagnosis {
        Diagnosis::of(&mut self.doctor(""))
    }
}

struct Diagnosis(Value);

impl Diagnosis {
    fn of(command: &mut Command) -> Self {
        Self(Run::of(command.args(["--format", "json"])).json())
    }

    fn faults(&self) -> Vec<&Value> {
        self.0["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note").collect()
    }

    /// Asserts that there is one fault, and that its message and help have each of `parts`.
    #[track_caller]
    fn has(&self, rule: &str, parts: &[&str]) -> &Self {
        let faults = self.faults();
        assert!(faults.len() == 1 && faults[0]["rule"] == rule, "not just {rule}: {:#}", self.0);
        let said = format!("{} {}", faults[0]["message"].as_str().unwrap(), faults[0]["help"].as_str().unwrap());
        parts.iter().for_each(|part| assert!(said.contains(part), "no `{part}` in: {said}"));
        self
    }

    #[track_caller]
    fn has_no_fault(&self) -> &Self {
        assert!(self.faults().is_empty() && self.0["unread"] == json!([]), "{:#}", self.0);
        self
    }

    #[track_caller]
    fn notices(&self, part: &str) -> &Self {
        assert!(self.0["notices"].to_string().contains(part), "no `{part}` in {:#}", self.0["notices"]);
        self
    }

    /// One field of each server on each runtime.
    fn column(&self, field: &str) -> Vec<&str> {
        self.0["servers"].as_array().unwrap().iter().map(|row| row[field].as_str().unwrap_or("-")).collect()
    }
}

/// A page's example, with the parts that depend on the project's path filled in.
fn page_example(rule: &Rule, section: &str) -> Sandbox {
    let sandbox = example(rule, section);
    for file in files_in(&sandbox.path("~/")) {
        let name = format!("~/{}", file.strip_prefix(sandbox.path("~/")).unwrap().display());
        let text = sandbox.read(&name).replace("HASH", &sandbox.approval_hash(&remote()));
        if text.starts_with("#!") {
            sandbox.install(&name, &text);
        } else if name.contains("SLUG") {
            sandbox.write(&name.replace("SLUG", &slug(&sandbox.path(""))), text);
        } else if name.ends_with(".log") {
            // A log is newer than the entry that it is about.
            sandbox.write(&name, text);
        }
    }
    sandbox
}

#[test]
fn each_pages_bad_example_gives_its_rule_and_its_good_one_passes() {
    let rules: Vec<_> = RULES.iter().filter(|rule| rule.command() == "doctor").collect();
    assert_eq!(rules.len(), 6);
    for rule in rules {
        page_example(rule, "Bad").diagnose().has(rule.id, &[]);
        page_example(rule, "Good").diagnose().has_no_fault();
    }
}

#[test]
fn the_text_gives_each_server_its_first_reason_within_80_columns() {
    let sandbox = Sandbox::new();
    let wiki = json!({ "url": "https://wiki.acme.dev/mcp", "headers": { "X-Team": "${env:WIKI_TEAM}" } });
    let (orders, charts) = (command("orders-server|--stdio"), command("charts-server|--stdio"));
    sandbox.write(MCP, servers(json!({ "docs": remote(), "wiki": wiki, "orders": orders, "charts": charts })));
    sandbox.write(USERS_MCP, servers(json!({ "docs": remote(), "mail": { "url": "https://mail.acme.dev/mcp" } })));
    sandbox.write(".env", "WIKI_TEAM=blue\n").install("~/.nvm/versions/node/v22.11.0/bin/orders-server", "");
    sandbox.install("~/bin/charts-server", "");
    let keys =
        [("docs", remote()), ("orders", orders)].map(|(name, it)| format!("{name}-{}", sandbox.approval_hash(&it)));
    sandbox.write(&sandbox.state("mcp-approvals.json"), json!(keys).to_string());
    sandbox.write("~/Applications/Cursor.app/Contents/Resources/app/product.json", r#"{"version": "3.20.21"}"#);
    sandbox.write("~/.local/share/cursor-agent/versions/2026.11.19-4f2a9c1/index.js", "");
    sandbox
        .write(&format!("{LAUNCH}/mcp-server-project-0-project-docs.log"), log(&[history::CONNECTED, history::FOUND]));
    let crash = [history::BEGIN, "error ModuleNotFoundError: No module named 'httpx'", history::CLOSED];
    sandbox.write(&format!("{LAUNCH}/mcp-server-project-0-project-charts.log"), log(&crash));

    let run = Run::of(&mut sandbox.doctor(""));
    assert!(run.out.lines().all(|line| line.chars().count() <= 80 || !line.trim().contains(' ')), "{}", run.out);
    // Windows has no note about the desktop's PATH.
    if cfg!(unix) {
        let guide = include_str!("../../../docs/developers.md");
        let excerpt = guide.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
        excerpt.split("\n\n").for_each(|server| assert!(run.out.contains(server), "not printed: {server}"));
        pin("doctor-text", &transcript("doctor", &run).replace(std::env::consts::OS, "linux"));
        pin("doctor-json", &transcript("doctor --format json", &Run::of(&mut sandbox.doctor("--format json"))));
    }
}

#[test]
fn the_decision_comes_first_and_a_refused_server_gets_no_help_to_start() {
    let sandbox = Sandbox::with(&[(POLICY, "[[deny]]\nurl = \"https://docs.acme.dev/*\"\nreason = \"retired\"\n")]);
    sandbox.write(MCP, config(json!({ "url": URL, "headers": { "X-Team": "${env:TEAM}" } })));
    sandbox.write(&sandbox.state("mcp-approvals.json"), "[]");
    assert_eq!(sandbox.diagnose().has("server-denied", &[]).column("state"), ["fails"]);
}

#[test]
fn a_neighbours_invalid_entry_is_the_reason_and_its_cure_is_printed_once() {
    let sandbox = Sandbox::with(&[(MCP, &servers(json!({ "a": remote(), "b": { "url": URL, "type": "remote" } })))]);
    let diagnosis = Diagnosis::of(&mut sandbox.doctor("--surface cli"));
    assert_eq!(diagnosis.column("rule"), ["invalid-server", "invalid-server"]);
    Run::of(&mut sandbox.doctor("--surface cli")).expect(1, &["As above."]);
}

#[test]
fn an_empty_project_has_no_configuration() {
    Run::of(&mut Sandbox::new().doctor("")).expect(0, &["No MCP configuration found."]);
}

#[test]
fn a_file_that_gives_no_server_is_explained() {
    let sandbox = Sandbox::with(&[(".cursor/mcp/mcp.json", &config(remote()))]);
    Run::of(&mut sandbox.doctor("")).expect(1, &["[misplaced-file]", "No MCP server was found"]);
    let sandbox = Sandbox::with(&[(MCP, "nonsense")]);
    Run::of(&mut sandbox.doctor("")).expect(1, &["[invalid-syntax]"]);
}

#[test]
fn an_absent_cursor_is_neither_a_finding_nor_a_clean_bill() {
    let sandbox = Sandbox::with(&[(MCP, &config(remote()))]);
    assert_eq!(sandbox.diagnose().has_no_fault().notices("Cursor was not found").column("state"), ["unknown"; 2]);
    Run::of(&mut sandbox.doctor("")).expect(0, &["1 unconfirmed"]).lacks("✓");
    Run::of(&mut sandbox.doctor("--format concise")).expect(0, &["1 unconfirmed"]);
}

#[test]
fn an_old_version_is_told_its_known_bugs() {
    let sandbox = Sandbox::new();
    for version in ["2025.9.4-aa11", "2026.02.10-bb22"] {
        sandbox.write(&format!("~/AppData/Local/cursor-agent/versions/{version}/index.js"), "");
    }
    sandbox.write("~/AppData/Local/Programs/cursor/resources/app/product.json", r#"{"version": "1.2.4"}"#);
    let diagnosis = sandbox.diagnose();
    diagnosis.has_no_fault().notices("CVE-2025-54136").notices("${NAME}");
    assert!(!diagnosis.0["notices"].to_string().contains("CVE-2025-64109"));
    assert_eq!(diagnosis.0["cursor"][1], json!({ "surface": "cli", "version": "2026.02.10-bb22" }));
}

#[test]
fn remote_ssh_and_wsl_are_mentioned() {
    let sandbox = Sandbox::new();
    Diagnosis::of(sandbox.doctor("").env("SSH_CONNECTION", "x")).notices("Remote SSH");
    Diagnosis::of(sandbox.doctor("").env("WSL_DISTRO_NAME", "Debian")).notices("This is WSL");
    assert!(!sandbox.diagnose().0["notices"].to_string().contains("SSH"));
}

#[test]
fn it_shares_the_exit_statuses_and_exceptions_of_check() {
    let sandbox = Sandbox::with(&[(MCP, &config(json!({ "url": URL, "headers": { "X-Team": "${env:TEAM}" } })))]);
    Run::of(&mut sandbox.doctor("--format concise")).expect(1, &["warning[unset-variable]"]);
    Run::of(&mut sandbox.doctor("--fail-on error")).expect(0, &["[unset-variable]"]);
    sandbox.write(POLICY, "[[exceptions]]\nrule = \"unset-variable\"\nserver = \"a\"\nreason = \"optional\"\n");
    Run::of(&mut sandbox.doctor("")).expect(0, &["excepts 1 finding"]);
    sandbox.write(&sandbox.state("mcp-approvals.json/folder"), "");
    Run::of(&mut sandbox.doctor("")).expect(2, &["could not read"]);
}
