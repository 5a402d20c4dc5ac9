use crate::base::prose;
use crate::clients::plugin::{self, PluginPart};
use crate::lint::{FileContext, Rule, ServerContext, Sink};
use crate::model::Severity;
use crate::system;
use crate::values::path::{self, Anchor};
use crate::values::template;

pub const RULE: Rule =
    rule!("invalid-plugin").on_file(check_named_files).on_server(check_variables).at_risk().for_any_client();

const SETTING_PREFIX: &str = "user_config.";

fn check_named_files(cx: &FileContext, out: &mut Sink) {
    let root = cx.file.document.root();
    let is_manifest = cx.file.kind.spec.plugin == Some(PluginPart::Manifest);
    let Some(root) = root.filter(|_| is_manifest && !cx.project.is_users()) else { return };
    let folder = &cx.project.site.root;
    for declared in plugin::declared_in(root).iter().filter(|declared| !declared.is_object()) {
        let Some(written) = declared.text() else {
            out.error(declared, format!("`mcpServers` has {}, which declares no server", declared.kind()))
                .help("Write a map of servers, or the path of a file that has them.");
            continue;
        };
        let (Anchor::Relative(_), false) = (path::anchor(written.raw()), plugin::is_bundle(written.raw())) else {
            continue;
        };
        let file = system::join(folder, written.raw());
        if !file.starts_with(folder) {
            let inside = written.part(written.raw().trim_start_matches("../"));
            let cure = match cx.project.has(inside.raw()) {
                true => format!("Write `./{inside}`."),
                false => "Move the file into the plugin.".to_owned(),
            };
            out.error(written, format!("`{written}` is outside the plugin, so its servers do not load"))
                .help(format!("{cure} The path starts from the plugin's folder, and not the manifest's."));
        } else if !cx.project.may_have(&file) {
            out.error(written, format!("the plugin has no `{written}`, so its servers do not load"))
                .help("Correct the path, which starts from the plugin's folder, or remove it.");
        }
    }
}

fn check_variables(cx: &ServerContext, out: &mut Sink) {
    let Some(root) = cx.file.kind.plugin_root() else { return };
    check_settings(cx, out);
    for (_, value) in cx.server.values().filter(|_| cx.file.kind.supplies(SETTING_PREFIX)) {
        for variable in template::variables(value.raw()).filter(|it| it.name == root && it.default.is_some()) {
            // At a repository's root the file is a project's too, and there the default works.
            let severity =
                if cx.project.site.root == cx.project.site.tree.root { Severity::Note } else { Severity::Warning };
            let text = value.slice(variable.range);
            out.report(severity, &text, format!("in a plugin, `{text}` gives its default and not the plugin's folder"))
                .help(format!("Write `${{{root}}}`, in the manifest's `mcpServers` if this file is also a project's."));
        }
    }
}

/// `${user_config.KEY}` needs that key in the manifest's `userConfig`.
fn check_settings(cx: &ServerContext, out: &mut Sink) {
    if !cx.file.kind.supplies(SETTING_PREFIX) || cx.file.kind.spec.plugin == Some(PluginPart::Marketplace) {
        return;
    }
    for (_, value) in cx.server.values() {
        for variable in template::variables(value.raw()) {
            let Some(key) = variable.name.strip_prefix(SETTING_PREFIX) else { continue };
            let Some(declared) = declared_settings(cx).filter(|declared| !declared.iter().any(|it| it == key)) else {
                continue;
            };
            let text = value.slice(variable.range.clone());
            let slip = prose::suggest(key, &declared.iter().map(String::as_str).collect::<Vec<_>>());
            out.error(&text, format!("`{text}` names no key of the manifest's `userConfig`"))
                .help(format!("Declare it there. {slip}").trim_end());
        }
    }
}

/// `None` where there is no manifest to ask.
fn declared_settings(cx: &ServerContext) -> Option<Vec<String>> {
    let manifest = cx.client.files.iter().find(|spec| spec.plugin == Some(PluginPart::Manifest))?.project?;
    let manifest = cx.project.json_at(&cx.project.locate(manifest)?)?;
    Some(manifest["userConfig"].as_object().into_iter().flat_map(|keys| keys.keys().cloned()).collect())
}
