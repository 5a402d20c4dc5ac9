//! Plugins and extensions. Each format is a dialect of the client that installs it, and goes by that client's id.
//! `docs/files.md` gives the source of each fact.

use std::borrow::Cow;

use super::claude::CLAUDE;
use super::gemini::GEMINI;
use super::others::{self, LIGHT};
use super::schema::Shape::{Any, Text, TextMap, Texts};
use super::{CURSOR, Client, Contents, FileKind, FileSpec, Key, Leniency, Runtime, Schema, Tolerance, UserPath};
use crate::model::{Defect, Server, Surfaces};
use crate::syntax::{self, Node};
use crate::values::path;
use crate::values::template::{self, Form};

/// Where two formats read one file, the earlier one judges it.
pub(super) static FORMATS: [&Client; 6] =
    [&AGENT_PLUGIN, &CLAUDE_PLUGIN, &CURSOR_PLUGIN, &GEMINI_EXTENSION, &CODEX_PLUGIN, &COPILOT_PLUGIN];

/// What a file is to a plugin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PluginPart {
    /// Its `mcpServers` holds servers, names files of them, or lists both.
    Manifest,
    /// Each of its `plugins` is a manifest whose `source` may name a folder.
    Marketplace,
    /// A file that a manifest names, or that has one of these names beside it.
    Servers { usual_names: &'static [&'static str] },
}

const KEY: &str = "mcpServers";
const MANIFEST: FileSpec =
    FileSpec { plugin: Some(PluginPart::Manifest), is_mixed: true, keywords: &[KEY], ..FileSpec::USUAL };
const MARKETPLACE: FileSpec = FileSpec { plugin: Some(PluginPart::Marketplace), ..MANIFEST };

const fn servers(usual_names: &'static [&'static str]) -> FileSpec {
    FileSpec { plugin: Some(PluginPart::Servers { usual_names }), ..FileSpec::USUAL }
}

const CLAUDE_VARIABLES: &[&str] = &["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR", "user_config.*"];

static CLAUDE_PLUGIN: Client = Client {
    files: &[
        FileSpec {
            project: Some(".claude-plugin/plugin.json"),
            tolerates: Tolerance { bom: Leniency::Accepted, ..Tolerance::NONE },
            ..claude_file(MANIFEST)
        },
        FileSpec { project: Some(".claude-plugin/marketplace.json"), ..claude_file(MARKETPLACE) },
        FileSpec {
            read: |root, contents| {
                contents.add_with_optional_wrapper(&CLAUDE_PLUGIN, root);
                set_aside_unconfigured(contents);
            },
            ..claude_file(servers(&[".mcp.json"]))
        },
    ],
    schema: Schema { refuses_name: |_| None, ..CLAUDE.schema },
    ..CLAUDE
};

const fn claude_file(spec: FileSpec) -> FileSpec {
    let read = |root: &Node, contents: &mut Contents| {
        add_inline(&CLAUDE_PLUGIN, root, contents);
        set_aside_unconfigured(contents);
    };
    FileSpec { variables: CLAUDE_VARIABLES, tolerates: Tolerance::NONE, read, ..spec }
}

/// An empty `url` holds a place for a server that each user chooses. Claude Code shows it as not configured.
fn set_aside_unconfigured(contents: &mut Contents) {
    for server in contents.servers.iter_mut().filter(|server| server.remote().is_some_and(|it| it.url.is_empty())) {
        (server.transport, server.is_off) = (None, true);
        server.defects.clear();
    }
}

static CURSOR_PLUGIN: Client = Client {
    files: &[
        FileSpec { project: Some(".cursor-plugin/plugin.json"), ..cursor_file(MANIFEST) },
        FileSpec { project: Some(".cursor-plugin/marketplace.json"), ..cursor_file(MARKETPLACE) },
        FileSpec {
            also_in_home: &[".cursor/plugins/local/*/mcp.json", ".cursor/plugins/local/*/.mcp.json"],
            read: |root, contents| contents.add_with_optional_wrapper(&CURSOR_PLUGIN, root),
            ..cursor_file(servers(&[".mcp.json", "mcp.json"]))
        },
        FileSpec { also_in_home: &[".cursor/plugins/local/*/.cursor-plugin/plugin.json"], ..cursor_file(MANIFEST) },
    ],
    schema: Schema { stdio_types: &[], remote_types: &[], prefers_url: true, ..CURSOR.schema },
    runtimes: &[
        Runtime {
            id: "editor",
            name: "Cursor's editor",
            surfaces: Surfaces::EDITOR,
            expands: |form| (CURSOR_LOADER.expands)(form) || form.is_location(),
            ..CURSOR_LOADER
        },
        Runtime { id: "cli", name: "Cursor's CLI", surfaces: Surfaces::CLI, ..CURSOR_LOADER },
    ],
    reference_prefix: Some("${"),
    ..CURSOR
};

const CURSOR_LOADER: Runtime = Runtime {
    expands: |form| matches!(form, Form::Braced | Form::BracedWithDefault | Form::Env),
    checks_type: false,
    drops_whole_file: true,
    ..Runtime::USUAL
};

const fn cursor_file(spec: FileSpec) -> FileSpec {
    let read = |root: &Node, contents: &mut Contents| add_inline(&CURSOR_PLUGIN, root, contents);
    FileSpec { variables: &["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"], read, ..spec }
}

static GEMINI_EXTENSION: Client = Client {
    files: &[FileSpec {
        project: Some("gemini-extension.json"),
        user: Some(UserPath::same(".gemini/extensions/*/gemini-extension.json")),
        moves_to: &["GEMINI_CLI_HOME/.gemini/extensions/*/gemini-extension.json"],
        variables: &["extensionPath", "workspacePath", "/", "pathSeparator"],
        tolerates: Tolerance::NONE,
        // An extension cannot `trust` its own servers, so it has no approvals.
        read: |root, contents| contents.add_servers(&GEMINI_EXTENSION, root.members_at(KEY)),
        ..MANIFEST
    }],
    schema: Schema { ..GEMINI.schema },
    // A relative path would lead into the user's project, and not into the extension.
    starts_in_project: false,
    shared_env_files: |_| &[],
    ..GEMINI
};

const AGENT_VARIABLES: &[&str] = &["PLUGIN_ROOT", "PLUGIN_DATA"];

/// The cross-client standard. Its `plugin.json` declares no servers, and only shows that `mcp.json` is one of these.
pub static AGENT_PLUGIN: Client = Client {
    id: "agent-plugin",
    name: "Agent Plugins",
    files: &[FileSpec {
        variables: AGENT_VARIABLES,
        tolerates: Tolerance::NONE,
        read: |root, contents| contents.add_servers(&AGENT_PLUGIN, root.members_at(KEY)),
        ..servers(&["mcp.json"])
    }],
    schema: Schema {
        stdio: &[Key("command", Text), Key("args", Texts), Key("env", TextMap), Key("cwd", Text)],
        remote: &[Key("url", Text), Key("headers", TextMap)],
        common: &[Key("type", Any)],
        stdio_types: &["stdio"],
        remote_types: &["streamable-http", "sse"],
        command_needs_type: true,
        url_needs_type: true,
        refine: hold_to_standard,
        ..Schema::USUAL
    },
    runtimes: &[Runtime { id: "agent-plugin", name: "Agent Plugins", ..Runtime::USUAL }],
    reference_prefix: None,
    without_references: "have the server read it itself, since the standard has no variable for a user's value",
    starts_in_project: true,
    ..Client::USUAL
};

fn hold_to_standard(server: &mut Server) {
    let entry = &server.entry;
    let text_fails = |key, holds: fn(&str) -> bool| {
        entry.member(key).filter(|it| it.value.text().is_some_and(|text| !holds(text.raw())))
    };
    let is_anchored = |cwd: &str| ["./", "${PLUGIN_ROOT}", "${PLUGIN_DATA}"].iter().any(|start| cwd.starts_with(start));
    let reserved = entry.members_at("env").iter().find(|it| AGENT_VARIABLES.contains(&it.key.raw()));
    let faults = [
        (text_fails("cwd", is_anchored), "Start it with `./`, `${PLUGIN_ROOT}` or `${PLUGIN_DATA}`."),
        (
            text_fails("command", |it| !it.contains("${")),
            "Write a program's name, or a path from the plugin such as `./bin/server`.",
        ),
        (reserved, "Remove it. The client sets this variable itself."),
    ];
    let forbidden =
        faults.into_iter().filter_map(|(member, cure)| Some(Defect::Forbidden { member: member?.clone(), cure }));
    server.defects.extend(forbidden);
}

static CODEX_PLUGIN: Client = others::light!(
    "codex",
    "Codex",
    FileSpec { project: Some(".codex-plugin/plugin.json"), ..light_file(MANIFEST) },
    FileSpec { project: Some(".agents/plugins/marketplace.json"), ..light_file(MARKETPLACE) },
    LIGHT_SERVERS,
);

static COPILOT_PLUGIN: Client = others::light!(
    "copilot",
    "Copilot CLI",
    FileSpec {
        project: Some(BARE_MANIFEST),
        also_in_project: &[".github/plugin/plugin.json", ".plugin/plugin.json"],
        ..light_file(MANIFEST)
    },
    FileSpec { project: Some(".github/plugin/marketplace.json"), ..light_file(MARKETPLACE) },
    LIGHT_SERVERS,
);

/// Many programs that have nothing to do with agents use this name too.
pub const BARE_MANIFEST: &str = "plugin.json";

const LIGHT_SERVERS: FileSpec = FileSpec {
    read: |root, contents| contents.add_with_optional_wrapper(&others::ANY, root),
    ..light_file(servers(&[".mcp.json"]))
};

const fn light_file(spec: FileSpec) -> FileSpec {
    let read = |root: &Node, contents: &mut Contents| add_inline(&others::ANY, root, contents);
    FileSpec { is_modelled: LIGHT.is_modelled, read, ..spec }
}

impl Client {
    /// Each plugin's servers have names of their own, so they never hide another plugin's.
    pub fn is_plugin_format(&self) -> bool {
        FORMATS.contains(&self)
    }
}

impl FileKind {
    /// The kind of a plugin's own files of servers, and their usual names.
    pub fn servers_of_plugin(client: &'static Client) -> Option<(Self, &'static [&'static str])> {
        client.files.iter().find_map(|spec| match spec.plugin {
            Some(PluginPart::Servers { usual_names }) => Some((Self { client, spec }, usual_names)),
            _ => None,
        })
    }

    /// The variable that leads to the plugin's folder.
    pub fn plugin_root(self) -> Option<&'static str> {
        self.spec.variables.first().copied()
    }

    /// Whether the client fills in `${name}` because the file is a plugin's.
    pub fn supplies(self, name: &str) -> bool {
        let is_this = |own: &&str| own.strip_suffix('*').map_or(*own == name, |start| name.starts_with(start));
        self.spec.variables.iter().any(is_this)
    }

    /// A path in this file as a project's file would have it. In a plugin, that is known only where it starts from the
    /// plugin's folder, since any other is in the project of whoever installs it.
    pub fn own_path(self, written: &str) -> Option<Cow<'_, str>> {
        let from_root = template::leading(written)
            .filter(|it| it.name.ends_with("PLUGIN_ROOT") || Some(it.name) == self.plugin_root());
        match (self.spec.plugin, from_root) {
            (None, _) => Some(written.into()),
            (Some(PluginPart::Marketplace), _) => None,
            // A program with no extension is often a binary that is added at release.
            (Some(_), Some(root)) => {
                path::names_a_file(written).then(|| format!(".{}", &written[root.range.end..]).into())
            }
            (Some(_), None) => (self.client == &AGENT_PLUGIN).then_some(written.into()),
        }
    }

    /// Its place among the formats, the first being the one to judge a file that several read.
    pub fn plugin_rank(self) -> usize {
        FORMATS.iter().position(|format| *format == self.client).unwrap_or(FORMATS.len())
    }
}

/// What a manifest's `mcpServers` lists: maps of servers, and paths.
pub fn declared_in(manifest: &Node) -> &[Node] {
    match manifest.get(KEY) {
        Some(list) if list.is_array() => list.items(),
        Some(one) => std::slice::from_ref(one),
        None => &[],
    }
}

/// A manifest, or each one that a marketplace lists.
pub fn manifests_in(root: &Node) -> impl Iterator<Item = &Node> {
    std::iter::once(root).chain(root.get("plugins").map_or(&[][..], Node::items))
}

/// The folder of a marketplace's entry, unless that is in another repository.
pub fn local_source(entry: &Node) -> Option<&syntax::Text> {
    let source = entry.get("source")?;
    let is_local = source.text_at("source").is_some_and(|kind| *kind == *"local");
    source.text().or(source.text_at("path").filter(|_| is_local)).filter(|path| !path.raw().contains(':'))
}

/// Whether a manifest's path names an archive or a download, and not a file of servers.
pub fn is_bundle(written: &str) -> bool {
    written.contains("://") || path::has_extension(written, &["mcpb", "dxt"])
}

fn add_inline(client: &Client, root: &Node, contents: &mut Contents) {
    for map in manifests_in(root).flat_map(declared_in) {
        contents.add_servers(client, map.get(KEY).unwrap_or(map).members());
    }
}
