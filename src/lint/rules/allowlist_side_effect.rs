use crate::clients::FileRole;
use crate::lint::{FileContext, Rule, Sink};
use crate::model::ApprovalSyntax;

pub const RULE: Rule = rule!("allowlist-side-effect").on_file(check);

fn check(cx: &FileContext, out: &mut Sink) {
    let Some(root) = cx.file.document.root().filter(|_| cx.file.role() == FileRole::Permissions) else { return };
    let lists = ["mcpAllowlist", "terminalAllowlist"]
        .into_iter()
        .filter_map(|key| root.member(key))
        .filter(|list| list.value.is_array());
    let (empty, filled): (Vec<_>, Vec<_>) = lists.partition(|list| list.value.is_blank());
    for list in empty {
        out.note(&list.key, format!("an empty `{}` replaces the list in the editor's settings", list.key))
            .help("Delete the key to use the editor's own list.");
    }
    let Some(list) = filled.first() else { return };
    if !cx.project.is_users() {
        out.note(
            &list.key,
            "this list replaces the one in the editor's settings, but some builds reportedly read only the user's file",
        )
        .help("If tools still ask first, copy the entries to ~/.cursor/permissions.json.");
    } else if cx.file.approvals.iter().all(|approval| approval.syntax != ApprovalSyntax::Setting) {
        out.note(
            &list.key,
            "this list replaces the one in the editor's settings, and reportedly disables Run Everything",
        )
        .help("If the run mode is locked and you did not mean it to be, delete the list.");
    }
}
