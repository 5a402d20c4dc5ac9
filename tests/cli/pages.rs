//! Runs the examples on every rule's page.

use mcpolicy::lint::{RULES, Rule};

use crate::sandbox::Sandbox;

/// Lays out the files that the page shows under "Given" and under `section`.
pub fn example(rule: &Rule, section: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("tools/server.js", "")]);
    let sections = rule.page.split("\n## ").filter(|text| text.starts_with("Given\n") || text.starts_with(section));
    let mut shown = 0;
    for text in sections {
        for pair in text.split("```").collect::<Vec<_>>().chunks_exact(2) {
            let (caption, content) = (pair[0].trim_end().lines().last().unwrap(), pair[1].split_once('\n').unwrap().1);
            let name = caption.split('`').nth(1).unwrap();
            if caption.contains("UTF-16") {
                sandbox.write(
                    name,
                    format!("\u{feff}{content}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
                );
            } else {
                sandbox.write(name, content);
            }
            shown += usize::from(text.starts_with(section));
        }
    }
    assert!(shown > 0, "{} has no {section} example", rule.id);
    sandbox
}

#[test]
fn each_bad_example_gives_its_rule() {
    for rule in RULES.iter().filter(|rule| rule.is_static()) {
        let findings = example(rule, "Bad").findings("");
        let finding = findings.iter().find(|finding| finding["rule"] == rule.id);
        assert!(finding.is_some_and(|finding| finding["help"] != ""), "{}: {findings:#?}", rule.id);
    }
}

#[test]
fn each_good_example_passes() {
    for rule in RULES.iter().filter(|rule| rule.is_static()) {
        let findings = example(rule, "Good").findings("");
        let passes = findings.iter().all(|finding| finding["rule"] != rule.id && finding["severity"] == "note");
        assert!(passes, "{}: {findings:#?}", rule.id);
    }
}

#[test]
fn a_page_describes_the_fix_that_its_example_has() {
    for rule in RULES.iter().filter(|rule| rule.is_static()) {
        let has_fix = example(rule, "Bad").findings("").iter().any(|f| f["rule"] == rule.id && f["fix"].is_string());
        assert!(!has_fix || rule.page.contains("**Fix:**"), "{}", rule.id);
    }
}

#[test]
fn every_page_is_complete_and_belongs_to_a_rule() {
    for rule in RULES {
        assert!(rule.page.starts_with(&format!("# {}\n\n", rule.id)), "{}", rule.id);
        assert!(rule.page.contains("**Where:**") && rule.page.contains("**Source:**"), "{}", rule.id);
    }
    let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap();
    assert_eq!(pages.count(), RULES.len());
}

#[test]
fn explain_shows_a_page_lists_the_rules_and_corrects_a_slip() {
    let sandbox = Sandbox::plain();
    sandbox.run("explain relative-path").expect(0, &["relative-path\n", "    [[exceptions]]"]);
    for rule in RULES {
        sandbox.run(&format!("explain {}", rule.id)).lacks("```").lacks("**Where").lacks("](").lacks("|---");
    }
    sandbox.run("explain server-denied").expect(0, &["no exceptions"]);
    assert_eq!(sandbox.run("explain").out.lines().count(), RULES.len());
    sandbox.run("explain relative-pth").expect(2, &["Did you mean `relative-path`?"]);
}
