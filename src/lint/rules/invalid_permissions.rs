use crate::base::prose;
use crate::clients::FileRole;
use crate::lint::{FileContext, Rule, Sink};
use crate::model::{Severity, Surfaces};
use crate::syntax::{Member, Node};

pub const RULE: Rule = rule!("invalid-permissions").on_file(check);

const KEYS: [&str; 4] = ["mcpAllowlist", "terminalAllowlist", "autoRun", "approvalMode"];
const AUTO_RUN_KEYS: [&str; 2] = ["allow_instructions", "block_instructions"];
const CLI_LISTS: [&str; 2] = ["allow", "deny"];
/// Seen to stop the CLI. The same check is likely to refuse any other key.
const FATAL_CLI_KEYS: [&str; 2] = ["approvalMode", "sandbox"];

fn check(cx: &FileContext, out: &mut Sink) {
    let Some(root) =
        cx.file.document.root().filter(|_| matches!(cx.file.role(), FileRole::Permissions | FileRole::CliPermissions))
    else {
        return;
    };
    if !root.is_object() {
        out.warning(cx.file.document.start(), format!("this file holds {}, and Cursor ignores it", root.kind()))
            .help("Write an object.");
    } else if cx.file.role() == FileRole::Permissions {
        permissions(root, out);
    } else {
        cli(cx, root, out);
    }
}

fn permissions(root: &Node, out: &mut Sink) {
    unknown_keys(root, &KEYS, out);
    KEYS[..2].iter().filter_map(|key| root.member(key)).for_each(|list| string_list(list, out));
    approval_mode(root, &["allowlist", "unrestricted", "manual"], out);
    let Some(auto_run) = root.get("autoRun") else { return };
    if !auto_run.is_object() {
        out.warning(auto_run, format!("`autoRun` is {}, so Cursor ignores it", auto_run.kind()))
            .help("Write an object with `allow_instructions` and `block_instructions`.");
    }
    unknown_keys(auto_run, &AUTO_RUN_KEYS, out);
    AUTO_RUN_KEYS.iter().filter_map(|key| auto_run.member(key)).for_each(|list| string_list(list, out));
}

fn cli(cx: &FileContext, root: &Node, out: &mut Sink) {
    let start = out.findings.len();
    if cx.project.is_users() {
        approval_mode(root, &["allowlist", "auto-review", "unrestricted"], out);
    } else {
        let extra: Vec<_> =
            root.members().iter().map(|member| &member.key).filter(|key| **key != *"permissions").collect();
        let is_fatal = extra.iter().any(|key| FATAL_CLI_KEYS.contains(&key.raw()));
        let (severity, effect) =
            if is_fatal { (Severity::Error, "refuses") } else { (Severity::Warning, "may refuse") };
        let message =
            |_| format!("a project's cli.json may hold only `permissions`, and the CLI {effect} to start with more");
        if let Some(finding) = out.each(severity, extra.iter().map(|key| (*key, "not allowed here")), message) {
            finding.help("Move these settings to ~/.cursor/cli-config.json.");
        }
    }
    if let Some(Member { key, value }) = root.member("permissions") {
        if value.get("allow").is_none() && !cx.project.is_users() {
            out.error(key, "`permissions` has no `allow` list, so the CLI rejects this file")
                .help("Add `\"allow\": []`.");
        }
        unknown_keys(value, &CLI_LISTS, out);
        CLI_LISTS.iter().filter_map(|key| value.member(key)).for_each(|list| string_list(list, out));
    }
    out.narrow_since(start, Surfaces::CLI);
}

fn unknown_keys(object: &Node, known: &[&str], out: &mut Sink) {
    let is_remark = |key: &str| {
        key.starts_with(['_', '$', '/']) || matches!(key, "comment" | "description" | "version" | "mcpServers")
    };
    for Member { key, .. } in
        object.members().iter().filter(|member| !known.contains(&member.key.raw()) && !is_remark(member.key.raw()))
    {
        let help = match key.raw() {
            "permissions" | "allow" | "deny" if known == KEYS => {
                "That is the shape of `.cursor/cli.json`. Here, list `server:tool` under `mcpAllowlist`.".to_owned()
            }
            "instructions" => prose::suggest("", known),
            other => prose::suggest(other, known),
        };
        out.warning(key, format!("Cursor ignores `{key}` here")).help(help);
    }
}

fn string_list(Member { key, value }: &Member, out: &mut Sink) {
    if !value.is_array() {
        out.warning(value, format!("`{key}` is {}, so Cursor ignores it", value.kind()))
            .about(key)
            .help("Write a list of strings.");
    }
    let others = value.items().iter().filter(|item| item.text().is_none()).map(|item| (item, item.kind()));
    if let Some(finding) =
        out.each(Severity::Warning, others, |_| format!("Cursor ignores anything but strings in `{key}`"))
    {
        finding.about(key).help("Write each entry as one string.");
    }
}

fn approval_mode(root: &Node, modes: &[&str], out: &mut Sink) {
    let Some(mode) = root.get("approvalMode") else { return };
    let written = mode.text().map_or("", |text| text.raw());
    if !modes.contains(&written) {
        out.warning(mode, "this is not an approval mode that Cursor knows").help(prose::suggest(written, modes));
    }
}
