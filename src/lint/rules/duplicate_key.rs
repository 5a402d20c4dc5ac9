use crate::base::prose;
use crate::clients::{FileRole, looks_like_server};
use crate::lint::{FileContext, Rule, Sink};
use crate::model::Severity;
use crate::syntax::Duplicate;

pub const RULE: Rule = rule!("duplicate-key").on_file(check);

fn check(cx: &FileContext, out: &mut Sink) {
    for Duplicate { lost, kept } in &cx.file.document.parsed.duplicates {
        let key = &kept.key;
        let holds_servers = matches!(cx.file.role(), FileRole::Servers(name) if *key == *name);
        let server = cx.file.server_at(kept.value.at.span);
        if cx.file.kind.is_stray()
            || (cx.file.kind.spec.is_mixed && server.is_none() && !holds_servers && *key != *"permissions")
        {
            continue;
        }
        let lost_servers =
            lost.value.members().iter().filter(|member| holds_servers && looks_like_server(&member.value));
        let (severity, label) = match prose::quoted(lost_servers.map(|member| &member.key), 8) {
            names if names.is_empty() => (Severity::Warning, "this one is ignored".to_owned()),
            names => (Severity::Error, format!("this one is ignored, and with it {names}")),
        };
        out.report(severity, key, format!("`{key}` is given twice, and only the last one counts"))
            .label("this one counts")
            .see(&lost.key, label)
            .help(if lost.value.same_as(&kept.value) {
                "They are the same: delete one."
            } else {
                "Merge the two, or rename one."
            })
            .server = server.map(|server| server.name.to_string());
    }
}
