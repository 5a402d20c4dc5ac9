use crate::analysis::Project;
use crate::base::prose;
use crate::clients::FileRole;
use crate::clients::plugin::{self, PluginPart};
use crate::lint::{FileContext, Rule, Sink};
use crate::model::Server;
use crate::syntax::{Member, Node, Span, Text};

pub const RULE: Rule = rule!("unseen-servers").on_file(check).on_project(in_unparsed_sources).for_any_client();

fn check(cx: &FileContext, out: &mut Sink) {
    let Some(root) = cx.file.document.root().filter(|_| !cx.project.is_users()) else { return };
    let spec = cx.file.kind.spec;
    if spec.role == FileRole::Settings {
        enabled_plugins(root, out);
    } else if matches!(spec.plugin, Some(PluginPart::Manifest | PluginPart::Marketplace)) {
        let paths = plugin::manifests_in(root).flat_map(plugin::declared_in).filter_map(Node::text);
        for bundle in paths.filter(|path| plugin::is_bundle(path.raw())) {
            out.note(bundle, "mcpolicy cannot see the server in this bundle")
                .help("Review its manifest by hand, since the policy does not reach it.");
        }
    } else if let Some(generator) = spec.generator {
        not_generated_here(cx, generator, out);
    } else if !spec.is_modelled {
        // Such as an entry for one of Zed's extensions, or for a server in Kiro's registry.
        let is_opaque =
            |server: &&Server| server.transport.is_none() && server.entry.is_object() && !server.is_marked_off();
        for Server { name, .. } in cx.file.servers.iter().filter(is_opaque) {
            out.note(name, format!("`{name}` has no command or URL, so mcpolicy cannot see what it runs"))
                .help("Review it by hand, since the policy does not reach it.")
                .server = Some(name.to_string());
        }
    }
}

fn enabled_plugins(settings: &Node, out: &mut Sink) {
    let is_on = |plugin: &&Member| plugin.value.is(true) || plugin.value.get("enabled").is_some_and(|it| it.is(true));
    for list in ["enabledPlugins", "plugins"].iter().filter_map(|key| settings.member(key)) {
        let names: Vec<_> = list.value.members().iter().filter(is_on).map(|plugin| &plugin.key).collect();
        if !names.is_empty() {
            out.note(&list.key, format!("{} may bring servers that mcpolicy cannot see", prose::quoted(names, 3)))
                .help(
                    "To apply the policy to a plugin, run `mcpolicy check --policy mcpolicy.toml` on its own folder.",
                );
        }
    }
}

fn not_generated_here(cx: &FileContext, generator: &str, out: &mut Sink) {
    let generated = cx.project.servers().filter(|(file, _)| file.kind.configures_client());
    let generated: foldhash::HashSet<_> = generated.map(|(_, server)| server.name.raw()).collect();
    let names = cx.file.servers.iter().map(|server| &server.name);
    let missing: Vec<&Text> = names.filter(|name| !generated.contains(name.raw())).collect();
    let Some(first) = missing.first() else { return };
    let names = prose::quoted(&missing, 3);
    out.note(*first, format!("mcpolicy cannot see the files that {generator} writes for {names}"))
        .help(format!("The policy applies to this source. To check that the servers load, run {generator} first."))
        .about("");
}

/// A source in YAML does not parse, so its list of servers is found by its key's line.
fn in_unparsed_sources(project: &Project, out: &mut Sink) {
    for file in project.files().iter().filter(|file| file.kind.is_stray()) {
        let (Some(generator), source) = (file.kind.spec.generator, file.source()) else { continue };
        let mut lines =
            source.text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#')).peekable();
        while let Some(line) = lines.next() {
            let Some(value) = line.strip_prefix("mcp:") else { continue };
            let value = value.split('#').next().unwrap_or_default().trim();
            if (value.is_empty() && lines.peek().is_some_and(|next| next.starts_with('-'))) || value.len() > "[]".len()
            {
                let start = line.as_ptr().addr() - source.text.as_ptr().addr();
                out.note(
                    source.at(Span::new(start, start + "mcp".len())),
                    format!("mcpolicy cannot see the servers that {generator} installs from here"),
                )
                .help(format!("Have {generator} write the clients' files first, and then check those."))
                .about("");
            }
        }
    }
}
