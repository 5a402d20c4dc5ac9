use foldhash::HashSet;

use crate::base::prose;
use crate::lint::{Finding, Rule, Sink, VisitContext};
use crate::model::Severity;
use crate::model::observed::Tool;

pub const RULE: Rule = rule!("tool-name").on_visit(check);

const LONGEST_NAME: usize = 128;

fn check(cx: &VisitContext, out: &mut Sink) {
    let server = &cx.server.name;
    if let Some(limit) = cx.client.name_limit {
        let room = (limit - 1).saturating_sub(server.raw().chars().count());
        let help = format!(
            "Tools may be filtered out once the two names reach {limit} characters together. Shorten the server's name."
        );
        let is_long = |name: &str| is_valid(name) && name.len() > room;
        report(cx, out, "too long beside the server's name", &help, is_long);
    }
    let help = format!("A name should have 1 to {LONGEST_NAME} ASCII letters, digits, underscores, hyphens or dots.");
    report(cx, out, "not valid as a name", &help, |name| !is_valid(name));

    let help = "Cursor reportedly calls such a tool with underscores, which the server may not know.";
    if let Some(finding) = report(cx, out, "spelt with a dot", help, |name| is_valid(name) && name.contains('.')) {
        finding.severity = Severity::Note;
    }
    let mut seen = HashSet::default();
    let help = "Only one tool of a name can be called. The server must give each its own.";
    report(cx, out, "listed twice", help, |name| !seen.insert(name.to_owned()));

    // The mix-up is reported only of the client that also limits the two names together.
    let earlier = cx.survey.servers.iter().take_while(|other| !other.plan.is_for(cx.server));
    for other in earlier.filter(|_| cx.client.name_limit.is_some()) {
        let taken: HashSet<_> = other.tools().unwrap_or_default().iter().filter_map(Tool::raw_name).collect();
        let help =
            "Cursor has sent calls for such a name to the wrong server. Rename the tools, or turn one server off.";
        let fault = format!("also offered by `{}`", other.plan.name);
        if let Some(finding) = report(cx, out, &fault, help, |name| taken.contains(name)) {
            finding.see(&other.plan.name, "the other server").depends_on_user_file = cx.project.is_users();
        }
    }
}

fn is_valid(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b))
}

/// One finding for all the tools whose names have the fault.
fn report<'o>(
    cx: &VisitContext,
    out: &'o mut Sink,
    fault: &str,
    help: &str,
    mut has_fault: impl FnMut(&str) -> bool,
) -> Option<&'o mut Finding> {
    let faulty = cx.tools().iter().filter(|tool| tool.raw_name().is_some_and(&mut has_fault));
    let names: Vec<_> = faulty.map(|tool| &tool.name).collect();
    let (noun, verb) = if names.len() == 1 { ("tool", "is") } else { ("tools", "are") };
    let message = format!("the {noun} {} {verb} {fault}", prose::quoted(&names, 5));
    (!names.is_empty()).then(|| out.warning(&cx.server.name, message).about(fault).help(help))
}
