use crate::lint::{ExceptionId, PolicyContext, Rule, Sink};

pub const RULE: Rule = rule!("stale-exception").on_policy(check);

fn check(cx: &PolicyContext, out: &mut Sink) {
    let policy = cx.policy;
    for exception in &policy.exceptions {
        if let Some(expiry) = exception.limits.expired(cx.today) {
            out.warning(
                expiry.at.clone(),
                format!("this exception for `{}` expired on {}", exception.rule, expiry.date),
            )
            .about(exception.rule)
            .help("Fix the fault and delete the exception, or review it and move the date.");
        } else if cx.used_exceptions.is_some_and(|used| !used.contains(&ExceptionId::of(exception)))
            && Rule::named(exception.rule).is_some_and(Rule::is_static)
        {
            out.note(exception.at.clone(), format!("this exception for `{}` matches no finding", exception.rule))
                .help("Delete it.");
        }
    }
    for entry in policy.allow.iter().chain(policy.deny.iter()) {
        if let Some(expiry) = entry.limits.expired(cx.today) {
            out.warning(
                expiry.at.clone(),
                format!("the entry `{}` expired on {}, and no longer applies", entry.text, expiry.date),
            )
            .about(&entry.text)
            .help("Delete it, or review it and move the date.");
        }
    }
}
