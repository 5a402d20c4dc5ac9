use crate::lint::{Category, FileContext, Rule, Sink};

pub const RULE: Rule = rule!("approval-denied").on_file(check).category(Category::Policy);

fn check(cx: &FileContext, out: &mut Sink) {
    for (entry, tools) in cx.file.approvals.iter().filter_map(|approval| Some((&approval.entry, approval.allowed()?))) {
        for policy in cx.project.policies.iter() {
            let Some((line, _)) = policy.denied_tools.iter().find(|(_, denied)| denied.overlaps(tools)) else {
                continue;
            };
            let finding = out
                .error(entry, format!("`{entry}` can approve a tool that the policy says must ask first: `{line}`"))
                .see(line, "denied here")
                .about(tools)
                .help("List the tools that are safe by their full names, or remove the approval.");
            finding.demanded_by = Some(policy.authority);
            finding.server = tools.server.literal().map(|_| tools.server_name.clone());
        }
    }
}
