//! Entries that name a known server, and a tool that it does not have.

use foldhash::HashMap;

use super::{Dead, report, spelling};
use crate::base::prose;
use crate::lint::{FileContext, Sink};
use crate::model::observed::Survey;
use crate::model::{Approval, Effect, Severity};
use crate::syntax::MASK;
use crate::values::wildcard::{UNKNOWN, Wildcard};

/// The tools of all the servers that go by one name, whatever its case.
struct Offer {
    tools: Vec<String>,
    /// The user's entry may be meant for another project's server of that name.
    may_mean_another: bool,
}

pub fn check_locked(cx: &FileContext, out: &mut Sink) {
    let Some(lock) = cx.project.lock() else { return };
    check(cx, out, "If the server has gained the tool, run `mcpolicy probe --lock`.", |name| {
        let lists: Option<Vec<_>> =
            cx.project.servers_named(cx.client, name).map(|server| lock.tools(cx.client.id, server)).collect();
        let tools = lists.filter(|lists| !lists.is_empty())?.into_iter().flat_map(|tools| tools.keys().cloned());
        Some(Offer { tools: tools.collect(), may_mean_another: false })
    });
}

pub fn check_probed(cx: &FileContext, survey: &Survey, out: &mut Sink) {
    check(cx, out, "`mcpolicy probe --format json` lists the server's tools.", |name| {
        let named = || survey.servers.iter().filter(|probed| probed.plan.name.raw().to_lowercase() == name);
        let lists: Option<Vec<_>> = named().map(|probed| probed.tools()).collect();
        let tools: Vec<_> = lists?.into_iter().flatten().map(|tool| tool.name.clone()).collect();
        let may_mean_another = cx.project.is_users() && named().any(|probed| !probed.plan.is_users);
        // An empty list has its own finding.
        (!tools.is_empty()).then_some(Offer { tools, may_mean_another })
    });
}

/// `offer` gives the tools behind a server's name in lower case, if they are known.
fn check(cx: &FileContext, out: &mut Sink, advice: &'static str, offer: impl Fn(&str) -> Option<Offer>) {
    let mut offers = HashMap::default();
    for approval in &cx.file.approvals {
        // A wildcard may be meant for a server that a plugin or a user defines.
        let Some(server) = approval.tools.as_ref().and_then(|pattern| pattern.server.literal()) else { continue };
        if let Some(offer) = offers.entry(server).or_insert_with(|| offer(server))
            && let Some(dead) = judge(approval, offer, advice)
            && spelling::check(cx, approval).is_none()
        {
            report(out, &[dead]);
        }
    }
}

fn judge<'a>(approval: &'a Approval, offer: &Offer, advice: &'static str) -> Option<Dead<'a>> {
    let pattern = approval.tools.as_ref()?;
    let covers = |tool: &String| {
        let name = tool.to_lowercase().replace(MASK, UNKNOWN.encode_utf8(&mut [0; 4]));
        // Cursor reportedly respells a dot in a tool's name.
        [name.replace('.', "_"), name].iter().any(|name| pattern.tool.overlaps(&Wildcard::of_subject(name)))
    };
    let is_denial = approval.effect == Effect::Deny;
    let is_precaution = is_denial && pattern.tool.literal().is_none();
    if pattern.tool.matches_everything()
        || pattern.tool_name.is_empty()
        || is_precaution
        || offer.tools.iter().any(covers)
    {
        return None;
    }
    let near = prose::nearest(&pattern.tool_name, offer.tools.iter().map(String::as_str));
    let is_doubtful = offer.may_mean_another || (is_denial && near.is_none());
    Some(Dead {
        approval,
        severity: if is_doubtful { Severity::Note } else { Severity::Warning },
        cause: format!("`{}` has no tool `{}`", pattern.server_name, pattern.tool_name),
        instead: near.map(|tool| approval.syntax.spell(&pattern.server_name, tool)),
        advice,
        depends_on_user_file: false,
    })
}
