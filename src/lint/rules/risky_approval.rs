use serde_json::Value;

use crate::base::prose;
use crate::lint::{FileContext, Rule, Sink};
use crate::model::Effect;
use crate::model::observed::{Probed, Survey, Tool};

pub const RULE: Rule = rule!("risky-approval").on_approvals(check);

/// Parts of a parameter's name, in lower case and without separators.
const SWITCHES: [&str; 9] = [
    "yolo", "autoapprove", "skipapproval", "skippermission", "skipconfirm", "noconfirm", "bypassapproval",
    "bypasspermission", "fullauto",
];

fn check(cx: &FileContext, survey: &Survey, out: &mut Sink) {
    let denials = cx.file.approvals.iter().filter(|approval| approval.effect == Effect::Deny);
    let denials: Vec<_> = denials.filter_map(|approval| approval.tools.as_ref()).collect();
    for (entry, pattern) in cx.file.approvals.iter().filter_map(|it| Some((&it.entry, it.allowed()?))) {
        for probed in &survey.servers {
            let server = &probed.plan.name;
            let is_approved = |name: &str| {
                pattern.matches(server.raw(), name) && !denials.iter().any(|denial| denial.matches(server.raw(), name))
            };
            let approved =
                probed.tools().unwrap_or_default().iter().filter(|tool| tool.raw_name().is_some_and(is_approved));
            let risky =
                prose::list(approved.filter_map(|tool| Some(format!("`{}` ({})", tool.name, risk(probed, tool)?))), 5);
            if !risky.is_empty() {
                out.note(entry, format!("`{entry}` lets `{server}` run {risky} without asking"))
                    .help("Approve by name only the tools that are safe to run unseen.")
                    .server = Some(server.to_string());
            }
        }
    }
}

fn risk(probed: &Probed, tool: &Tool) -> Option<String> {
    let hints = &tool.definition["annotations"];
    if hints["destructiveHint"] == true && hints["readOnlyHint"] != true {
        return Some("says it is destructive".to_owned());
    }
    let parameters = tool.definition["inputSchema"].get("properties").and_then(Value::as_object)?;
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    // `yolo_model` names a detector, and is no switch.
    let flags = parameters.iter().filter(|(_, schema)| !matches!(schema["type"].as_str(), Some("string" | "number")));
    let switch = flags.map(|(name, _)| name).find(|name| SWITCHES.iter().any(|part| letters(name).contains(part)))?;
    Some(format!("takes `{}`, which skips its own approvals", probed.quote(switch)))
}
