//! Pins what users read. After a change that you meant, run `INSTA_UPDATE=always cargo test` and review the diff.

use std::path::Path;

use mcpolicy::lint::RULES;

use crate::pages::example;
use crate::sandbox::{Run, Sandbox};

/// Both streams and the exit status, as a terminal would show them.
pub fn transcript(args: &str, run: &Run) -> String {
    format!("$ mcpolicy {args}\n{}{}[exit {}]\n", run.out, run.err, run.status)
}

#[track_caller]
pub fn pin(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

#[test]
fn each_rules_findings_and_fixes() {
    for rule in RULES.iter().filter(|rule| rule.is_static()) {
        let sandbox = example(rule, "Bad");
        let run = |args| transcript(args, &sandbox.run(args));
        pin(&format!("rule-{}", rule.id), &["check", "check --diff --unsafe-fixes", "servers"].map(run).join("\n"));
    }
}

#[test]
fn each_format_of_each_command() {
    const SHOP: &str = "examples/shop --home examples/home";
    const LIST: &str = "examples/fleet/allowlist.txt";
    const NEXT: &str = "examples/fleet/allowlist-next.txt";
    let sandbox = Sandbox::new();
    sandbox.copy_in(Path::new("examples"));
    let formats = |name: &str, command: String, formats: &[&str]| {
        for format in formats {
            let args = format!("{command} --format {format}");
            let mut run = sandbox.run(&args);
            run.out = without_fixed_parts(format, &run).replace(&today(), "TODAY");
            pin(&format!("{name}-{format}"), &transcript(&args, &run));
        }
    };
    formats("check", format!("check {SHOP}"), &["text", "concise", "json", "github", "sarif", "gitlab", "markdown"]);
    formats("servers", format!("servers {SHOP}"), &["text", "json", "csv"]);
    formats(
        "fleet",
        "servers examples/fleet examples/fleet/inventories".to_owned(),
        &["text", "json", "csv", "html", "cyclonedx"],
    );
    formats("allowlist-check", format!("allowlist check {LIST} examples/fleet"), &["text", "json"]);
    formats("allowlist-diff", format!("allowlist diff {LIST} {NEXT} examples/fleet"), &["text", "json"]);
    let suggest = "allowlist suggest examples/fleet";
    pin("allowlist-suggest", &transcript(suggest, &sandbox.run(suggest)));
}

#[test]
fn the_first_policy() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(Path::new("examples/fleet"));
    pin("init", &(transcript("init", &sandbox.run("init")) + &sandbox.read("mcpolicy.toml")));
}

fn today() -> String {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date().to_string()
}

/// Leaves out what is copied from other files of ours: the rules' pages, and the page's style and script.
fn without_fixed_parts(format: &str, run: &Run) -> String {
    match format {
        "sarif" => {
            let mut results = run.json()["runs"][0]["results"].take();
            results.as_array_mut().unwrap().iter_mut().for_each(|result| result["ruleIndex"] = 0.into());
            format!("{results:#}\n")
        }
        "html" => run.out.split("<body>").nth(1).unwrap().split("<script").next().unwrap().to_owned(),
        _ => run.out.clone(),
    }
}
