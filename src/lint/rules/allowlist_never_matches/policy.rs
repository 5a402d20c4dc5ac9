//! Lines of the policy that can match nothing.

use crate::lint::{PolicyContext, Sink};
use crate::policy::advice::unmatchable::{self, Unmatchable};

pub fn check(cx: &PolicyContext, out: &mut Sink) {
    let policy = cx.policy;
    let allows = policy.allow.iter().map(|entry| (&entry.text, "never matches", unmatchable::diagnose(entry)));
    let denies = policy.deny.iter().map(|entry| (&entry.text, "denies nothing", unmatchable::diagnose_deny(entry)));
    let tools = policy.denied_tools.iter().map(|(text, _)| (text, "denies nothing", unmatchable::diagnose_tools(text)));
    for (text, effect, diagnosis) in allows.chain(denies).chain(tools) {
        let Some(Unmatchable { cause, instead }) = diagnosis else { continue };
        let help = instead.map_or_else(|| "Correct the entry, or delete it.".to_owned(), |it| format!("Write `{it}`."));
        out.warning(text, format!("this entry {effect}: {cause}")).help(help);
    }
}
