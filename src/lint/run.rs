//! Puts a project or a policy before each rule.

use super::{FileContext, Finding, PolicyContext, RULES, Rule, ServerContext, Sink};
use crate::analysis::{ConfigFile, Obstacle, Project};
use crate::base::{self, parallel};
use crate::clients::Runtime;
use crate::model::Transport;
use crate::syntax::Text;

/// Every finding as its rule made it, before targets, severity and exceptions.
pub fn findings(project: &Project) -> Vec<Finding> {
    let is_large = project.files().iter().any(|file| parallel::are_many(&file.servers));
    let (mut findings, of_servers) = parallel::join_if(is_large, || in_project(project), || in_servers(project));
    findings.extend(of_servers);
    findings
}

fn in_project(project: &Project) -> Vec<Finding> {
    let mut out = Sink::default();
    for rule in RULES {
        rule.project.inspect(|check| check(project, out.for_rule(rule, None, None)));
    }
    for file in project.files() {
        let (cx, is_linted) = (FileContext::new(project, file), is_linted(project, file));
        for rule in RULES.iter().filter(|rule| applies(rule, file, is_linted)) {
            rule.file.inspect(|check| check(&cx, out.for_rule(rule, Some(file), None)));
        }
    }
    out.findings
}

fn in_servers(project: &Project) -> Vec<Finding> {
    let servers: Vec<_> = project.files().iter().flat_map(|file| FileContext::new(project, file).servers()).collect();
    parallel::map_many(&servers, in_server).into_iter().flatten().collect()
}

fn is_linted(project: &Project, file: &ConfigFile) -> bool {
    !file.document.is_broken() && project.policies.lints(file.client())
}

fn applies(rule: &Rule, file: &ConfigFile, is_linted: bool) -> bool {
    (is_linted && (file.kind.spec.is_modelled || rule.needs_no_model)) || rule.is_binding()
}

fn in_server(cx: &ServerContext) -> Vec<Finding> {
    let mut out = Sink::default();
    let is_linted = is_linted(cx.project, cx.file) && !cx.server.is_for_other_readers;
    for rule in RULES.iter().filter(|rule| applies(rule, cx.file, is_linted)) {
        rule.server.inspect(|check| check(cx, out.for_rule(rule, Some(cx.file), Some(cx.server))));
    }
    if cx.decision.merged.is_some() {
        let user = cx.project.surroundings.counterpart.as_ref().filter(|other| other.is_users());
        // The text may lie in the entry beneath, but this entry must answer for what the two run together.
        for finding in out.findings.iter_mut().filter(|finding| finding.rule.is_binding()) {
            let is_personal = user.is_some_and(|user| user.file_at(&finding.at.source.path).is_some());
            finding.depends_on_user_file |= is_personal && finding.demanded_by.is_none();
            finding.lift_to(&cx.server.name);
        }
    }
    if !out.findings.is_empty() {
        let words = cx.running().transports().flat_map(Transport::words).chain(cx.running().args_without_command());
        let launch = base::hash(words.map(Text::raw).collect::<Vec<_>>());
        let starts_on = cx.client.surfaces_where(|runtime| match cx.decision.client_obstacle(runtime) {
            Some(Obstacle::Unmodelled) => !cx.server.is_marked_off(),
            obstacle => obstacle.is_none(),
        });
        let is_on = |runtime: &Runtime| cx.decision.client_obstacle(runtime) != Some(Obstacle::SwitchedOff);
        let switched_on = cx.client.surfaces_where(is_on);
        for Finding { identity, rule, .. } in &mut out.findings {
            identity.launch = launch;
            // Repairing a file should not be blamed for old lint in it, but it is for starting a forbidden server.
            identity.active_on = if rule.is_binding() { starts_on } else { switched_on };
        }
    }
    out.findings
}

pub(super) fn in_policy(cx: &PolicyContext) -> Vec<Finding> {
    let mut out = Sink::default();
    for rule in RULES {
        rule.policy.inspect(|check| check(cx, out.for_rule(rule, None, None)));
    }
    out.findings
}
