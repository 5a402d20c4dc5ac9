use crate::clients::FileRole;
use crate::lint::{Category, FileContext, PolicyContext, Rule, Sink};
use crate::model::{ApprovalSyntax, Severity};
use crate::policy::advice::too_broad;

pub const RULE: Rule =
    rule!("allowlist-too-broad").on_file(check_file).on_policy(check_policy).category(Category::Security(5.0));

const SHELLS: &[&str] = &["sh", "bash", "zsh", "cmd", "powershell", "pwsh", "sudo", "env", "eval"];

fn check_file(cx: &FileContext, out: &mut Sink) {
    for approval in &cx.file.approvals {
        if approval.allowed().is_some_and(|tools| tools.server.matches_everything() && tools.tool.matches_everything())
        {
            out.warning(
                &approval.entry,
                "every tool of every server runs without asking, such as a `delete_repository` added later",
            )
            .help(match approval.syntax {
                ApprovalSyntax::Setting => {
                    "Use a mode that asks, and list the servers or tools that you trust.".to_owned()
                }
                syntax => {
                    format!("List the servers or tools that you trust, as in `{}`.", syntax.spell("docs", "search"))
                }
            });
        }
    }
    let Some(root) =
        cx.file.document.root().filter(|_| matches!(cx.file.role(), FileRole::Permissions | FileRole::CliPermissions))
    else {
        return;
    };
    let tokens = root.get("permissions").into_iter().flat_map(|permissions| permissions.texts_at("allow"));
    let tokens = tokens.filter_map(|entry| Some((entry, entry.raw().strip_prefix("Shell(")?.strip_suffix(')')?)));
    let plain = root.texts_at("terminalAllowlist").map(|entry| (entry, entry.raw()));
    let commands: Vec<_> = if cx.file.role() == FileRole::Permissions { plain.collect() } else { tokens.collect() };
    for (entry, _) in commands.iter().filter(|(_, command)| matches!(command.trim(), "*" | "**" | "*:*")) {
        out.warning(*entry, "every terminal command runs without asking, such as `rm -rf ~`")
            .help("List the commands that you trust.");
    }
    let shells = commands.iter().filter(|(_, command)| SHELLS.contains(&command.trim_end_matches(['*', ':', ' '])));
    if let Some(finding) = out.each(Severity::Note, shells.map(|(entry, _)| (*entry, "")), |_| {
        "approving a shell approves any command given to it".to_owned()
    }) {
        finding.help("List the commands themselves.");
    }
}

fn check_policy(cx: &PolicyContext, out: &mut Sink) {
    for entry in cx.policy.allow.iter() {
        let Some(excess) = too_broad::excess(entry) else { continue };
        let example = excess.example;
        if excess.is_wide_open {
            out.warning(
                &entry.text,
                format!("this entry admits servers that nobody has reviewed, such as `{example}`"),
            )
            .help("Name the program and the package, or the host, in full.");
        } else {
            out.note(&entry.text, format!("the wildcard also admits `{example}`"))
                .help("A `package` entry is tighter, where the list need not go in Cursor's dashboard.");
        }
    }
}
