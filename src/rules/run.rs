//! Puts a project or a policy before each rule.

use super::{Context, FileContext, PolicyContext, RULES, Rule, ServerContext, Sink};
use crate::finding::{self, Finding};
use crate::model::{Server, Transport};
use crate::parallel;
use crate::syntax::Text;

/// Runs the rules for which `is_on` holds on a project.
pub fn check_project(cx: &Context, is_on: impl Fn(&Rule) -> bool) -> Vec<Finding> {
    const SERVERS_PER_TASK: usize = 128;
    let rules: Vec<_> = RULES.iter().filter(|rule| is_on(rule)).collect();
    let mut out = Sink::default();
    for rule in &rules {
        rule.project.inspect(|check| check(cx, out.for_rule(rule, None, None)));
    }
    for file in &cx.project.files {
        let is_linted = !file.document.is_broken() && cx.policies.lints(file.client());
        let cx = FileContext { context: cx, file };
        for rule in rules.iter().filter(|rule| is_linted || rule.is_binding) {
            rule.file.inspect(|check| check(&cx, out.for_rule(rule, Some(file), None)));
        }
        let tasks: Vec<_> = file.servers.chunks(SERVERS_PER_TASK).collect();
        let found = parallel::map(&tasks, |servers| check_servers(&cx, servers, &rules, is_linted));
        out.findings.extend(found.into_iter().flatten());
    }
    out.findings
}

fn check_servers(cx: &FileContext, servers: &[Server], rules: &[&Rule], is_linted: bool) -> Vec<Finding> {
    let mut out = Sink::default();
    for server in servers.iter().filter(|server| cx.applies(server)) {
        let is_linted = is_linted && !server.is_for_other_readers;
        let cx = ServerContext { file_context: cx, server };
        let start = out.findings.len();
        out.release_claims();
        for rule in rules.iter().filter(|rule| is_linted || rule.is_binding) {
            let Some(check) = rule.server else { continue };
            out.for_rule(rule, Some(cx.file), Some(server)).heeds_claims = !cx.policies.asks_for(rule.id);
            check(&cx, &mut out);
        }
        if out.findings.len() > start {
            let runs = finding::hash(server.transports().flat_map(Transport::words).map(Text::raw).collect::<Vec<_>>());
            out.findings[start..].iter_mut().for_each(|finding| finding.runs = runs);
        }
    }
    out.findings
}

pub fn check_policy(cx: &PolicyContext) -> Vec<Finding> {
    let mut out = Sink::default();
    for rule in RULES {
        rule.policy.inspect(|check| check(cx, out.for_rule(rule, None, None)));
    }
    out.findings
}
