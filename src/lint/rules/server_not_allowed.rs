use crate::analysis::Obstacle;
use crate::lint::{Category, Rule, ServerContext, Sink};
use crate::model::Transport;
use crate::policy::advice::{nearest, suggest};
use crate::policy::{Allowance, Breach, Entry, Injection, Objection, Policy, Ruling, SubjectKind};
use crate::secrets;
use crate::syntax::Text;

pub const RULE: Rule =
    rule!("server-not-allowed").on_server(check).category(Category::Policy).explains(&[Obstacle::NotAllowed]);

/// Why the entry that comes closest falls short.
struct Refusal<'p> {
    nearest: Option<&'p Entry>,
    reason: String,
    culprit: Option<Text>,
}

fn check(cx: &ServerContext, out: &mut Sink) {
    for Ruling { policy, denial, allowances, blind_override } in &cx.decision.admission.rulings {
        if let Some(key) = blind_override {
            out.error(
                key,
                format!(
                    "`{}` changes a server that is defined elsewhere, so the policy cannot judge it",
                    cx.server.name
                ),
            )
            .rests_on(cx.project.behaviour(cx.file, cx.server))
            .help("Give this entry its own `command` or `url`, or move it to your own file.")
            .demanded_by = Some(policy.authority);
        }
        // A policy gives one answer: adding an entry would not help a server that it denies.
        if denial.is_some() && policy.level(Objection::Denied.rule()).is_none() {
            continue;
        }
        for (transport, allowance) in cx.running().transports().zip(allowances).filter(|(_, it)| !it.is_allowed()) {
            report(cx, out, policy, transport, allowance);
        }
    }
}

fn report(cx: &ServerContext, out: &mut Sink, policy: &Policy, transport: &Transport, allowance: &Allowance) {
    let (kind, shown) = (SubjectKind::of(transport), transport.to_string());
    let Refusal { nearest, reason, culprit } = explain(cx, policy, transport, &shown, allowance);
    let cure = match suggest::entry_for(kind, &shown, cx.client) {
        _ if cx.decision.malware().is_some() => "Remove the server: it runs known malware.".to_owned(),
        _ if cx.file.document.is_broken() => "Fix the file's syntax to see the entry that would match.".to_owned(),
        _ if let Allowance::Injected(_, injections) = allowance => match suggest::env_line(injections) {
            Some(line) => format!("Remove that, or add `{line}` to the entry in {}.", policy.source.name),
            None => format!(
                "Name a file in the repository by a path without variables, or add `env = [\"*\"]` to the entry in {}.",
                policy.source.name
            ),
        },
        _ if let Allowance::WrongArguments(..) = allowance => "Change the server's arguments.".to_owned(),
        Ok(pattern) => {
            let (line, file) = (suggest::policy_line(kind, &pattern), &policy.source.name);
            let env = suggest::env_line(&cx.project.injections(cx.file, cx.running()))
                .filter(|_| kind == SubjectKind::Command);
            let env = env.map(|line| format!(" and `{line}`")).unwrap_or_default();
            format!("Change the server to match, or add `{line}`{env} under a new [[allow]] in {file}.")
        }
        Err(why) => format!("Change the server: no entry can admit it safely, since {why}."),
    };
    let finding = out
        .error(transport.head(), format!("`{}` matches no allowed entry", cx.server.name))
        .label(format!("compared as: {shown}"))
        .about(&shown)
        .rests_on(cx.project.behaviour(cx.file, cx.running()))
        .help(format!("The string that is compared is `{shown}`; {reason}. {cure}"));
    finding.demanded_by = Some(policy.authority);
    if let Some(culprit) = culprit.filter(|culprit| culprit.span() != transport.head().span()) {
        finding.see(&culprit, "because of this");
    }
    if let Some(nearest) = nearest {
        finding.see(&nearest.text, "the nearest entry");
    }
}

fn explain<'p>(
    cx: &'p ServerContext,
    policy: &'p Policy,
    transport: &Transport,
    shown: &str,
    allowance: &'p Allowance,
) -> Refusal<'p> {
    let (nearest, reason, culprit) = match allowance {
        Allowance::Doubtful(entry, doubt) => {
            (Some(&**entry), format!("the package is allowed, but the launch {}", doubt.reason), Some(doubt.at.clone()))
        }
        Allowance::OtherVersion(entry) => {
            let wanted =
                entry.package().and_then(|pattern| pattern.versions.as_ref()).map(|(range, _)| range.to_string());
            let spec =
                transport.launch().and_then(|launch| launch.packages.first()).map(|package| package.spec.clone());
            (
                Some(&**entry),
                format!("the package is allowed only when pinned to `{}`", wanted.unwrap_or_default()),
                spec,
            )
        }
        Allowance::WrongArguments(entry, Breach::Lacks(pattern)) => {
            (Some(&**entry), format!("the package is allowed only with the argument `{pattern}`"), None)
        }
        Allowance::WrongArguments(entry, Breach::Undoes { pattern, argument }) => {
            let reason = format!("the package is allowed only with `{pattern}`, which `{argument}` may undo");
            (Some(&**entry), reason, Some(argument.clone()))
        }
        Allowance::WrongArguments(entry, Breach::Has { pattern, argument }) => {
            let how =
                if argument.raw().contains('$') { format!(", which `{argument}` could be") } else { String::new() };
            (Some(&**entry), format!("the package is not allowed with `{pattern}`{how}"), Some(argument.clone()))
        }
        Allowance::Injected(entry, injections) => {
            let Injection { name, at, registry_cause, .. } = &injections[0];
            let reason = match name {
                _ if let Some(cause) = registry_cause => format!("an entry matches, but {cause}"),
                Some(name) if *at == **name => format!("an entry matches, but {at} can change what the command runs"),
                Some(name) => format!(
                    "an entry matches, but an env file sets {}, which can change what the command runs",
                    secrets::masked(name)
                ),
                None => "an entry matches, but an env file that cannot be read could change what the command runs"
                    .to_owned(),
            };
            (Some(&**entry), reason, Some(at.clone()))
        }
        Allowance::Uncertain(entry, why) => {
            (Some(&**entry), format!("the nearest entry is not sure to match: {why}"), None)
        }
        Allowance::Lapsed(entry) => match entry.limits.expired(cx.project.today) {
            Some(expiry) => (Some(&**entry), format!("its entry expired on {}", expiry.date), None),
            None => (Some(&**entry), "its entry is limited to other paths or repositories".to_owned(), None),
        },
        Allowance::NoMatch | Allowance::Allowed(_) => {
            let kind = SubjectKind::of(transport);
            let occasion = cx.project.occasion(&cx.file.source().path);
            let nearest = policy.allow.nearest(kind, shown, |entry| entry.limits.covers(occasion));
            let reason = nearest.map(|entry| nearest::difference(entry, kind, shown));
            (nearest, reason.unwrap_or_else(|| "no entry names this server".to_owned()), None)
        }
    };
    Refusal { nearest, reason, culprit }
}
