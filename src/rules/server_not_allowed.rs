use super::{Rule, ServerContext, Sink};
use crate::model::Transport;
use crate::policy::{Allowance, Entry, Exposure, Kind, Policy, difference, tight};
use crate::syntax::Text;

pub const RULE: Rule = rule!("server-not-allowed").on_server(check).binding().blocking();

/// Why the entry that comes closest falls short.
struct Refusal<'p> {
    nearest: Option<&'p Entry>,
    reason: String,
    culprit: Option<Text>,
}

fn check(cx: &ServerContext, out: &mut Sink) {
    for policy in cx.policies.iter().filter(|policy| !policy.allow.is_empty()) {
        let env_file = cx.project.env_file_of(cx.server);
        for transport in cx.server.transports() {
            let allowance = policy.allowance(cx.server, transport, &env_file, cx.client(), cx.here());
            if !matches!(allowance, Allowance::Allowed) && !is_denied(cx, policy, transport) {
                report(cx, out, policy, transport, allowance);
            }
        }
    }
}

fn report(cx: &ServerContext, out: &mut Sink, policy: &Policy, transport: &Transport, allowance: Allowance) {
    let (kind, shown) = (Kind::of(transport), transport.to_string());
    let Refusal { nearest, reason, culprit } = explain(cx, policy, transport, &shown, allowance);
    let cure = match tight::entry_for(kind, &shown, cx.client()) {
        _ if cx.file.document.is_broken() => "Fix the file's syntax to see the entry that would match.".to_owned(),
        Ok(pattern) => {
            let (line, file) = (tight::policy_line(kind, &pattern), &policy.source.name);
            format!("Change the server to match, or add `{line}` under a new [[allow]] in {file}.")
        }
        Err(why) => format!("Change the server: no entry can admit it safely, since {why}."),
    };
    let finding = out
        .error(transport.head(), format!("`{}` matches no allowed entry", cx.server.name))
        .label(format!("compared as: {shown}"))
        .about(&shown)
        .rests_on(cx.server.behaviour())
        .help(format!("The string that is compared is `{shown}`; {reason}. {cure}"));
    finding.demanded_by = Some(policy.authority);
    if let Some(culprit) = culprit.filter(|culprit| culprit.span() != transport.head().span()) {
        finding.see(&culprit, "because of this");
    }
    if let Some(nearest) = nearest {
        finding.see(&nearest.text, "the nearest entry");
    }
}

/// A denied server is reported as that, and adding an entry would not help it.
fn is_denied(cx: &ServerContext, policy: &Policy, transport: &Transport) -> bool {
    let is_reported = !policy.deny.is_empty() && policy.level("server-denied").is_none();
    is_reported && {
        let exposure = Exposure::of(transport, cx.client());
        Policy::in_force(&policy.deny, cx.here()).any(|entry| exposure.to(entry).is_some())
    }
}

fn explain<'p>(
    cx: &'p ServerContext,
    policy: &'p Policy,
    transport: &Transport,
    shown: &str,
    allowance: Allowance<'p>,
) -> Refusal<'p> {
    let (nearest, reason, culprit) = match allowance {
        Allowance::Doubtful(entry, doubt) => {
            (Some(entry), format!("the package is allowed, but the launch {}", doubt.reason), Some(doubt.at))
        }
        Allowance::OtherVersion(entry) => {
            let wanted =
                entry.package().and_then(|pattern| pattern.versions.as_ref()).map(|(range, _)| range.to_string());
            let spec =
                transport.launch().and_then(|launch| launch.packages.first()).map(|package| package.spec.clone());
            (Some(entry), format!("the package is allowed only when pinned to `{}`", wanted.unwrap_or_default()), spec)
        }
        Allowance::Uncertain(entry, why) => {
            (Some(entry), format!("the nearest entry is not sure to match: {why}"), None)
        }
        Allowance::Lapsed(entry) => match entry.scope.expired(cx.today) {
            Some(expiry) => (Some(entry), format!("its entry expired on {}", expiry.date), None),
            None => (Some(entry), "its entry is limited to other paths or repositories".to_owned(), None),
        },
        Allowance::NoMatch | Allowance::Allowed => {
            let kind = Kind::of(transport);
            let nearest = difference::nearest(Policy::in_force(&policy.allow, cx.here()), kind, shown);
            let reason = nearest.map(|entry| difference::describe(entry, kind, shown));
            (nearest, reason.unwrap_or_else(|| "no entry is in force here".to_owned()), None)
        }
    };
    Refusal { nearest, reason, culprit }
}
