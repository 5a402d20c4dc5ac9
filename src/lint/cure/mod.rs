//! How to start a server so that it finds the project's files and its env file on every target.
//!
//! Several rules meet this one problem, and give this one answer. `tests/conformance/cures.py` runs each launch.

pub mod env_file;
mod line;

use super::{Finding, Safety, ServerContext};
use crate::analysis::Project;
use crate::base::prose;
use crate::model::{Severity, Targets};
use crate::policy::{Allowance, Charge};
use crate::syntax::Format;
use crate::syntax::edit;
use crate::values::path;
use crate::values::template::Form;
use line::Line;
pub use line::{checkout_length, names_project_root};

const IN_GENERAL: &str = "Write paths relative to the project's root, and start the server there through a package \
    script or a Git alias. `mcpolicy explain relative-path` shows both.";
const BY_PACKAGE: &str = "Keep paths relative to the project's root, and start the client there. The policy allows \
    this server by its package, so a launch that changes folder would need a `command` entry.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// The client is taken to start at the project's root.
    AtRoot,
    Anywhere,
}

impl Start {
    /// `Anywhere` where a plain relative path would fail the check.
    pub fn needed(cx: &ServerContext) -> Self {
        let name = cx.server.name.to_string();
        let charge = Charge {
            rule: "relative-path",
            server: Some(&name),
            severity: Severity::Warning,
            breaks: Targets::ALL,
            demanded_by: None,
        };
        let level = cx.project.policies.severity(charge, cx.project.occasion(&cx.file.source().path));
        let is_accepted = level.is_none_or(|level| level == Severity::Note);
        let may_fail = cx.client.expands(Form::Workspace) && !can_anchor(cx);
        if may_fail && !is_accepted { Self::Anywhere } else { Self::AtRoot }
    }
}

/// Whether `${workspaceFolder}` and its kin work on all of the team's targets.
pub fn can_anchor(cx: &ServerContext) -> bool {
    !cx.project.wants(cx.client.literal_on(Form::Workspace))
}

/// What takes the place of the movable part of the command line.
struct Opening {
    words: Vec<String>,
    /// Opens the help, and leads into the entry.
    advice: String,
    title: &'static str,
    /// It works with no change to another file.
    is_ready: bool,
}

/// Gives the finding its help, and a fix where the entry alone has to change.
pub fn prescribe(cx: &ServerContext, start: Start, finding: &mut Finding) {
    if let Some(root) = cx.file.kind.plugin_root().filter(|_| !env_file::is_needed(cx)) {
        finding.help(format!("Start the path from `${{{root}}}`, which is the plugin's folder."));
        return;
    }
    let Some(line) = Line::of(cx).filter(|_| cx.file.kind.spec.plugin.is_none()) else {
        let has_env_file = env_file::is_needed(cx);
        let for_paths = if is_allowed_by_package(cx) { BY_PACKAGE } else { IN_GENERAL };
        finding.help(if has_env_file { env_file::IN_GENERAL } else { for_paths });
        return;
    };
    let is_held_at_root = start == Start::Anywhere && line.needs_root && is_allowed_by_package(cx);
    if is_held_at_root && line.env_file.is_none() {
        finding.help(BY_PACKAGE);
        return;
    }
    let opening = match start {
        Start::Anywhere if line.needs_root && !is_held_at_root => {
            package_script(cx, &line).unwrap_or_else(|| git_alias(cx, &line))
        }
        _ => Opening {
            words: line.head.clone(),
            advice: "Write".to_owned(),
            title: "Rewrite the launch",
            is_ready: true,
        },
    };
    let shown = opening.words.iter().cloned().chain(line.tail.iter().map(ToString::to_string));
    let words: Vec<_> = shown.map(|word| edit::quote(&word)).collect();
    let (program, args) = (&words[0], words[1..].join(", "));
    let mut help = match cx.file.kind.spec.format {
        Format::Json if !cx.client.schema.knows("args") => {
            format!("{} `\"command\": [{}]`", opening.advice, words.join(", "))
        }
        Format::Json => format!("{} `\"command\": {program}, \"args\": [{args}]`", opening.advice),
        Format::Toml => format!("{} `command = {program}` and `args = [{args}]`", opening.advice),
    };
    if !line.needless_keys.is_empty() {
        help += &format!(", and delete {}", prose::quoted(&line.needless_keys, line.needless_keys.len()));
    }
    if let Some(root) = line.roots_in_env.first() {
        help += &format!(". In `{}`, write `.` for `{root}`", cx.client.schema.env_key);
    }
    finding.help(help + ".");
    // What is only a note works for its team, and is not rewritten.
    if opening.is_ready && finding.severity > Severity::Note && cx.file.kind.spec.format == Format::Json {
        finding.fix(Safety::Unsafe, line.edits(cx, opening.words).into_iter().flatten()).titled(opening.title);
        finding.leaves_to_do(match &line.env_file {
            Some(file) => format!("see that everyone has `{file}`, and approve the changed server in the client"),
            None => "approve the changed server in the client".to_owned(),
        });
    }
}

/// Such an entry does not see through a package script or a Git alias.
fn is_allowed_by_package(cx: &ServerContext) -> bool {
    let mut allowances = cx.decision.admission.rulings.iter().flat_map(|ruling| &ruling.allowances);
    allowances.any(|allowance| matches!(allowance, Allowance::Allowed(entry) if entry.package().is_some()))
}

/// A package manager runs a script beside its `package.json`, from any folder below.
fn package_script(cx: &ServerContext, line: &Line) -> Option<Opening> {
    let project = cx.project;
    // A script would hide a downloaded package from the policy and the advisories.
    let is_local = cx.server.launch()?.packages.iter().all(|package| project.depends_on(&package.name));
    let is_javascript = ["node", "npx", "tsx", "bun"].contains(&path::program_name(&line.head[0]));
    // No quoting suits both `sh` and `cmd`.
    if !is_local || !is_javascript || line.has_wrapper || !line.head.iter().all(|word| line::is_bare(word)) {
        return None;
    }
    let runner: &[&str] = if project.has("pnpm-workspace.yaml") {
        &["pnpm", "-w", "--silent", "run"]
    } else if project.manifest().is_object() && project.manifest()["workspaces"].is_null() {
        &["npm", "run", "--silent"]
    } else {
        // From inside one of several packages, npm would look for the script in that one.
        return None;
    };
    let script = line.head.join(" ");
    let is_same = |other: &str| other.replace(" ./", " ") == script.replace(" ./", " ");
    let existing = package_scripts(project).find(|(name, other)| line::is_bare(name) && is_same(other));
    let (name, advice) = match existing {
        Some((name, _)) => (name.to_owned(), "To start it from any folder, use its package script:".to_owned()),
        None => {
            let name = format!("mcp:{}", cx.server.name.to_string().replace(|c: char| !c.is_alphanumeric(), "-"));
            let member = format!("\"{name}\": \"{script}\"");
            (name, format!("To start it from any folder, add `{member}` to the scripts in package.json. Then write"))
        }
    };
    let mut words: Vec<_> = runner.iter().map(ToString::to_string).chain([name]).collect();
    words.extend((runner[0] == "npm" && !line.tail.is_empty()).then(|| "--".to_owned()));
    Some(Opening { words, advice, title: "Start it through its package script", is_ready: existing.is_some() })
}

/// The name and the line of each script in `package.json`.
fn package_scripts(project: &Project) -> impl Iterator<Item = (&str, &str)> {
    let scripts = project.manifest()["scripts"].as_object().into_iter().flatten();
    scripts.filter_map(|(name, line)| Some((name.as_str(), line.as_str()?)))
}

/// Git runs an alias at the repository's root, with a shell of its own on Windows too.
fn git_alias(cx: &ServerContext, line: &Line) -> Opening {
    let site = &cx.project.site;
    let below_root = site.tree.relative(&site.root).map(|folder| folder.to_string_lossy().replace('\\', "/"));
    let change = below_root.filter(|folder| !folder.is_empty()).map(|folder| format!("cd {} && ", in_alias(&folder)));
    let script: Vec<_> = line.head.iter().map(|word| in_alias(word)).collect();
    let alias = format!("alias.mcp=!{}{}", change.unwrap_or_default(), script.join(" "));
    Opening {
        words: ["git", "-c", &alias, "mcp"].map(str::to_owned).into(),
        advice: "To start it from any folder, have Git run it at the root:".to_owned(),
        title: "Start it at the repository's root",
        is_ready: site.tree.is_repository,
    }
}

/// The editor reportedly makes a bare `.` or `./x` absolute even inside an argument, and does not quote the result.
fn in_alias(word: &str) -> String {
    let is_rewritten = word == "." || word.starts_with("./");
    if line::is_bare(word) && !is_rewritten { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
