use super::{Rule, ServerContext, Sink};
use crate::model::Transport;
use crate::policy::{Entry, Exposure, Kind, Policy, Subject, Verdict, admission, difference, tight};
use crate::syntax::Text;

pub const RULE: Rule = rule!("server-not-allowed").on_server(check).binding().blocking();

/// The entry that comes closest, and why it falls short.
struct Refusal<'p> {
    nearest: Option<&'p Entry>,
    reason: String,
    culprit: Option<Text>,
}

fn check(cx: &ServerContext, out: &mut Sink) {
    for policy in cx.policies.iter().filter(|policy| !policy.allow.is_empty()) {
        for transport in cx.server.transports() {
            let Some(refusal) = refuse(cx, policy, transport).filter(|_| !is_denied(cx, policy, transport)) else {
                continue;
            };
            let (kind, shown) = (Kind::of(transport), transport.to_string());
            let file = &policy.source.name;
            let add = match tight::entry_for(kind, &shown, cx.client()) {
                _ if cx.file.document.is_broken() => {
                    "Fix the file's syntax to see the entry that would match.".to_owned()
                }
                Ok(pattern) => format!(
                    "Change the server to match, or add `{}` under a new [[allow]] in {file}.",
                    tight::policy_line(kind, &pattern)
                ),
                Err(why) => format!("Change the server: no entry can admit it safely, since {why}."),
            };
            let finding = out
                .error(transport.head(), format!("`{}` matches no allowed entry", cx.server.name))
                .label(format!("compared as: {shown}"))
                .about(&shown)
                .rests_on(cx.server.behaviour())
                .help(format!("The string that is compared is `{shown}`; {}. {add}", refusal.reason));
            finding.demanded_by = Some(policy.authority);
            if let Some(culprit) = refusal.culprit.filter(|culprit| culprit.span() != transport.head().span()) {
                finding.see(&culprit, "because of this");
            }
            if let Some(nearest) = refusal.nearest {
                finding.see(&nearest.text, "the nearest entry");
            }
        }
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

fn refuse<'p>(cx: &'p ServerContext, policy: &'p Policy, transport: &Transport) -> Option<Refusal<'p>> {
    let (entries, subject) = (Policy::in_force(&policy.allow, cx.here()), Subject::of(transport, cx.client()));
    let refusal = |nearest, reason: String, culprit| Some(Refusal { nearest, reason, culprit });
    let verdict = admission(entries.clone(), &subject);
    if matches!(verdict, Verdict::Admitted(_)) {
        return None;
    }
    if let Some(launch) = transport.launch()
        && let Some((entry, has_version)) = Entry::naming_package(entries.clone(), launch)
    {
        let env_file_names = cx.server.env_file.as_ref().and_then(|file| cx.project.env_file_names(file.raw()));
        return match Entry::package_doubt(cx.server, launch, &env_file_names.unwrap_or_default()) {
            Some(doubt) => {
                refusal(Some(entry), format!("the package is allowed, but the launch {}", doubt.reason), Some(doubt.at))
            }
            None if has_version => None,
            None => {
                let (wanted, _) = entry.package().and_then(|pattern| pattern.versions.as_ref())?;
                refusal(
                    Some(entry),
                    format!("the package is allowed only when pinned to `{wanted}`"),
                    Some(launch.packages[0].spec.clone()),
                )
            }
        };
    }
    if let Verdict::Uncertain(entry, why) = verdict {
        return refusal(Some(entry), format!("the nearest entry is not sure to match: {why}"), None);
    }
    let names_it = |entry: &&Entry| {
        entry.must_match(&subject)
            || transport.launch().is_some_and(|launch| Entry::naming_package([*entry].into_iter(), launch).is_some())
    };
    let lapsed =
        policy.allow.iter().filter(|entry| entry.scope.is_limited() || entry.scope.expires.is_some()).find(names_it);
    if let Some(entry) = lapsed {
        let reason = match entry.scope.expired(cx.today) {
            Some(expiry) => format!("its entry expired on {}", expiry.date),
            None => "its entry is limited to other paths or repositories".to_owned(),
        };
        return refusal(Some(entry), reason, None);
    }
    let shown = transport.to_string();
    let nearest = difference::nearest(entries, subject.kind, &shown);
    let reason = nearest.map_or_else(
        || "no entry is in force here".to_owned(),
        |entry| difference::describe(entry, subject.kind, &shown),
    );
    refusal(nearest, reason, None)
}
