use crate::analysis::{Obstacle, Project};
use crate::lint::probed::lock_command;
use crate::lint::{FileContext, Finding, Rule, ServerContext, Sink};
use crate::model::Severity;
use crate::model::lock::{LOCK_FILE, Staleness};

pub const RULE: Rule = rule!("stale-lock").on_server(check);

fn check(cx: &ServerContext, out: &mut Sink) {
    // A team may lock one client's servers and leave the others.
    if cx.project.lock().is_some_and(|lock| lock.clients.contains_key(cx.client.id)) {
        report(cx, Severity::Note, out);
    }
}

/// For `--locked`: in place of this rule's notes, an error for each server that the lock does not cover.
pub fn require_lock(project: &Project, findings: &mut Vec<Finding>) {
    findings.retain(|finding| finding.rule.id != RULE.id);
    let mut out = Sink::default();
    for file in project.files().iter().filter(|_| !project.is_users()) {
        for cx in FileContext::new(project, file).servers() {
            report(&cx, Severity::Error, out.for_rule(&RULE, Some(file), Some(cx.server)));
        }
    }
    findings.append(&mut out.findings);
}

fn is_idle(cx: &ServerContext) -> bool {
    let is_shadowed = |runtime| cx.decision.client_obstacle(runtime) == Some(Obstacle::Shadowed);
    let is_overridden = cx.client.merges_entries && cx.client.runtimes.iter().all(is_shadowed);
    is_overridden || cx.running().is_off || cx.server.is_for_other_readers || cx.file.kind.is_stray()
}

fn report(cx: &ServerContext, severity: Severity, out: &mut Sink) {
    let (server, name) = (cx.server, &cx.server.name);
    let record = cx.project.lock().and_then(|lock| lock.record(cx.client.id, server));
    // An entry that leaves its command to each developer's own cannot be probed without that, but it can go stale.
    let has_launch = cx.running().transport.is_some() || (cx.client.merges_entries && record.is_some());
    if !has_launch || is_idle(cx) || !cx.client.is_probed() {
        return;
    }
    let (subject, message) = match record.map(|record| record.staleness(server)) {
        Some(None) => return,
        None if cx.project.lock().is_none() => ("unrecorded", format!("there is no {LOCK_FILE} to cover `{name}`")),
        None => ("unrecorded", format!("{LOCK_FILE} has no record of `{name}`")),
        Some(Some(Staleness::EntryChanged)) => {
            ("changed", format!("`{name}` has changed since {LOCK_FILE} recorded it"))
        }
        Some(Some(Staleness::EntryUnverifiable)) => {
            ("changed", format!("the version 1 record of `{name}` in {LOCK_FILE} cannot be matched to this entry"))
        }
        Some(Some(Staleness::NamesLost)) => {
            ("masked", format!("the version 1 record of `{name}` in {LOCK_FILE} has masked names for some tools"))
        }
    };
    let relock = lock_command(cx.client);
    out.report(severity, name, message).about(subject).help(format!(
        "Run `{relock}`, review what changed in the file, and commit it. Until then, approvals are not compared with \
         this server's tools."
    ));
}
