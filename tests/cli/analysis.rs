//! The analysis as a library: loaded from an injected system, kept, and asked.

use std::path::Path;

use mcpolicy::analysis::discovery::Workspace;
use mcpolicy::analysis::{Analysis, Obstacle, PolicyFiles, Scan};
use mcpolicy::lint::Rule;
use mcpolicy::model::Targets;
use mcpolicy::system::{Buffers, Origin, System};
use serde_json::json;

use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

fn analyse(root: &Path, today: &str, unsaved: &[(&str, &str)]) -> Vec<Analysis> {
    let mut buffers = Buffers::default();
    unsaved.iter().for_each(|(name, text)| buffers.insert(root.join(name), text));
    let system = System {
        cwd: root.join("project"),
        home: Some(root.join("home")),
        named_folders: Default::default(),
        today: today.parse().unwrap(),
        buffers,
    };
    let workspace = Workspace::discover(&[], &Origin::WorkingTree, system, true).unwrap();
    let policies = PolicyFiles::default().load_all(&workspace, &Rule::names()).ok().unwrap();
    Scan { workspace: &workspace, policies: &policies, targets: Targets::default() }.analyse()
}

/// What stops each server on its client's first runtime.
fn obstacles(analyses: &[Analysis]) -> Vec<Option<Obstacle>> {
    let decided = analyses.iter().flat_map(|analysis| &analysis.projects).flat_map(|project| project.decided());
    decided.map(|it| it.decision.obstacle(&it.file.client().runtimes[0])).collect()
}

#[test]
fn buffers_can_stand_for_every_file_and_the_date_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    let server = config(command("acme"));
    let unsaved = [
        ("project/apps/web/.cursor/mcp.json", &*server),
        ("project/mcpolicy.toml", "[[allow]]\ncommand = 'acme'\nexpires = 2030-01-01"),
        ("home/.cursor/mcp.json", &*server),
    ];
    assert_eq!(obstacles(&analyse(&root, "2030-01-01", &unsaved)), [None, Some(Obstacle::Shadowed)]);
    assert_eq!(obstacles(&analyse(&root, "2030-01-02", &unsaved))[0], Some(Obstacle::NotAllowed));
    assert_eq!(std::fs::read_dir(&root).unwrap().count(), 0);
}

#[test]
fn a_buffer_hides_the_file_on_disk() {
    let server = config(json!({ "command": "npx", "args": ["a@1.0.0"], "envFile": "${workspaceFolder}/.env" }));
    let sandbox = Sandbox::with(&[(MCP, &server), (POLICY, "[[allow]]\npackage = 'npm:a'"), (".env", "A=1")]);
    let root = dunce::canonicalize(sandbox.path("..")).unwrap();
    let with = |unsaved: &[(&str, &str)]| obstacles(&analyse(&root, "2030-01-01", unsaved));
    assert_eq!(with(&[]), [None]);
    assert_eq!(with(&[("project/.env", "NODE_OPTIONS=-r ./x.js")]), [Some(Obstacle::NotAllowed)]);
    assert_eq!(with(&[("project/mcpolicy.toml", "[[deny]]\npackage = 'npm:a'")]), [Some(Obstacle::Denied)]);
    assert_eq!(with(&[("project/.cursor/mcp.json", &server[..server.len() - 1])]), [Some(Obstacle::BrokenSyntax)]);
}
