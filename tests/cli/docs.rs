//! Keeps the manual true. With `MCPOLICY_UPDATE=1`, rewrites what is generated.

use std::fs;
use std::path::{Path, PathBuf};

use mcpolicy::clients::Client;
use mcpolicy::lint::{RULES, Rule};
use serde_json::{Value, json};

use crate::sandbox::{ROOT, Sandbox, files_in};

fn pages() -> Vec<PathBuf> {
    let top = ["README.md", "CONTRIBUTING.md"].map(|name| Path::new(ROOT).join(name));
    let all = top.into_iter().chain(files_in(&Path::new(ROOT).join("docs")));
    all.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

#[track_caller]
pub fn keep_in_step(path: &Path, expected: &str) {
    let current = fs::read_to_string(path).unwrap_or_default();
    if current != expected && std::env::var_os("MCPOLICY_UPDATE").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert_eq!(current, expected, "{} is stale: run MCPOLICY_UPDATE=1 cargo test", path.display());
}

#[test]
fn the_output_in_the_docs_is_real() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(Path::new("examples"));
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let parts = text.split("```console\n$ mcpolicy ").enumerate().map(|(index, part)| {
            let Some((args, rest)) = part.split_once('\n').filter(|_| index > 0 && part.contains(" examples/")) else {
                return part.to_owned();
            };
            let (shown, after) = rest.split_once("```").unwrap();
            let printed: String = sandbox.run(args).out.lines().map(|line| format!("{}\n", line.trim_end())).collect();
            let is_excerpt = shown.contains("...\n") && shown.split("...\n").all(|piece| printed.contains(piece));
            assert!(is_excerpt || !shown.contains("...\n"), "{}: not part of\n{printed}", page.display());
            format!("{args}\n{}```{after}", if is_excerpt { shown } else { &printed })
        });
        keep_in_step(&page, &parts.collect::<Vec<_>>().join("```console\n$ mcpolicy "));
    }
}

#[test]
fn the_readmes_example_has_all_five_faults() {
    let run = crate::sandbox::Run::of(
        Sandbox::plain().mcpolicy("check examples/shop --home examples/home").current_dir(ROOT),
    );
    let faults = [
        "relative-path", "env-file-not-loaded", "cloud-unsupported-transport", "allowlist-never-matches",
        "server-not-allowed", "name-collision",
    ];
    run.expect(1, &faults);
}

#[test]
fn the_rule_index_lists_every_rule() {
    let table = |command: &str| {
        let rules = RULES.iter().filter(|rule| rule.command() == command);
        let rows = rules.map(|rule| format!("| [`{0}`](../rules/{0}.md) | {1} |\n", rule.id, rule.summary()));
        format!("## {command}\n\n| Rule | Finds |\n|---|---|\n{}", rows.collect::<String>())
    };
    let intro = "Generated from the pages in `rules/`. `mcpolicy explain RULE` shows the same page.";
    let index = format!("# Rules\n\n{intro}\n\n{}", ["check", "doctor", "probe"].map(table).join("\n"));
    keep_in_step(&Path::new(ROOT).join("docs/rules.md"), &index);
}

#[test]
fn the_schema_names_every_rule_and_client() {
    let path = Path::new(ROOT).join("mcpolicy.schema.json");
    let mut schema: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    schema["definitions"]["rule"]["enum"] = json!(Rule::names());
    schema["properties"]["targets"]["properties"]["clients"]["items"]["enum"] = json!(Client::ids());
    keep_in_step(&path, &format!("{schema:#}\n"));
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.parent().unwrap().join(target).exists(), "{}: {target}", page.display());
        }
    }
}
