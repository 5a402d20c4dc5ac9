//! Clients that are described only by where they keep their servers. Only the rules that hold for any client apply to
//! these files, and nothing is claimed about what loads. `docs/files.md` gives the sources.

use super::schema::Shape::Any;
use super::{
    CURSOR, Client, Contents, FileKind, FileRole, FileSpec, Key, Schema, UserPath, claude, codex, copilot, gemini,
    opencode,
};
use crate::model::{Approval, Launch, Remote, Setting, ToolPattern, Transport};
use crate::syntax::{Format, Member, Node};

/// A client from its id, its name and its files.
macro_rules! light {
    ($id:literal, $name:literal, $($file:expr),+ $(,)?) => {
        Client {
            id: $id,
            name: $name,
            files: &[$($file),+],
            runtimes: &[$crate::clients::Runtime { id: $id, name: $name, ..$crate::clients::Runtime::USUAL }],
            ..$crate::clients::others::ANY
        }
    };
}
pub(super) use light;

/// The paths of a desktop program's file, below each system's folder for settings.
macro_rules! settings {
    ($path:literal) => {
        Some(UserPath {
            linux: concat!(".config/", $path),
            macos: concat!("Library/Application Support/", $path),
            windows: concat!("AppData/Roaming/", $path),
        })
    };
}

pub(super) static KIRO: Client = light!("kiro", "Kiro", in_both(".kiro/settings/mcp.json"));

pub(super) static JUNIE: Client = light!("junie", "Junie", in_both(".junie/mcp/mcp.json"));

pub(super) static ANTIGRAVITY: Client = light!(
    "antigravity",
    "Antigravity",
    FileSpec {
        project: Some(".agents/mcp_config.json"),
        user: Some(UserPath::same(".gemini/config/mcp_config.json")),
        ..LIGHT
    },
);

pub(super) static ROO: Client = light!(
    "roo",
    "Roo Code",
    FileSpec {
        project: Some(".roo/mcp.json"),
        user: settings!("Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"),
        ..LIGHT
    },
);

pub(super) static ZED: Client = light!(
    "zed",
    "Zed",
    FileSpec {
        project: Some(".zed/settings.json"),
        user: Some(UserPath {
            windows: "AppData/Roaming/Zed/settings.json",
            ..UserPath::same(".config/zed/settings.json")
        }),
        read: read_zed,
        ..among_settings(&["context_servers"])
    },
);

pub(super) static AMP: Client = light!(
    "amp",
    "Amp",
    FileSpec {
        project: Some(".amp/settings.json"),
        also_in_project: &[".amp/settings.jsonc"],
        user: Some(UserPath::same(".config/amp/settings.json")),
        also_in_home: &[".config/amp/settings.jsonc"],
        read: |root, contents| add(root.members_at("amp.mcpServers"), contents),
        ..among_settings(&["amp.mcpServers"])
    },
);

pub(super) static DEVIN: Client = light!(
    "devin",
    "Devin",
    FileSpec {
        project: Some(".devin/mcp_config.json"),
        also_in_project: &[".devin/mcp_config.local.json"],
        user: Some(UserPath {
            windows: "AppData/Roaming/devin/mcp_config.json",
            ..UserPath::same(".config/devin/mcp_config.json")
        }),
        ..LIGHT
    },
    FileSpec {
        also_in_project: &[".devin/config.json", ".devin/config.local.json"],
        also_in_home: &[".config/devin/config.json", "AppData/Roaming/devin/config.json"],
        ..among_settings(&["mcpServers"])
    },
);

pub(super) static WINDSURF: Client = light!(
    "windsurf",
    "Windsurf",
    FileSpec { user: Some(UserPath::same(".codeium/windsurf/mcp_config.json")), ..LIGHT }
);

pub(super) static CLAUDE_DESKTOP: Client = light!(
    "claude-desktop",
    "Claude Desktop",
    FileSpec {
        user: settings!("Claude/claude_desktop_config.json"),
        also_in_home: &[
            "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ],
        takes_only_commands: true,
        ..among_settings(&["mcpServers"])
    },
);

/// VS Code's places besides `.vscode/mcp.json`.
static VSCODE: Client = Client {
    reference_prefix: Some("${env:"),
    ..light!(
        "vscode",
        "VS Code",
        FileSpec {
            user: settings!("Code/User/mcp.json"),
            also_in_home: &[
                ".config/Code/User/profiles/*/mcp.json",
                "Library/Application Support/Code/User/profiles/*/mcp.json",
                "AppData/Roaming/Code/User/profiles/*/mcp.json",
                ".vscode-server/data/User/mcp.json",
            ],
            role: FileRole::Servers("servers"),
            read: |root, contents| add(root.members_at("servers"), contents),
            ..LIGHT
        },
        FileSpec { user: settings!("Code/User/settings.json"), ..VSCODE_SETTINGS },
        FileSpec { project: Some(".vscode/settings.json"), role: FileRole::Settings, ..VSCODE_SETTINGS },
        FileSpec {
            project: Some("*.code-workspace"),
            also_in_project: &[".vscode/*.code-workspace"],
            read: |root, contents| {
                add_from_vscode_settings(Some(root), contents);
                add_from_vscode_settings(root.get("settings"), contents);
            },
            ..VSCODE_SETTINGS
        },
        FileSpec {
            project: Some(".devcontainer/devcontainer.json"),
            also_in_project: &[".devcontainer.json", ".devcontainer/*/devcontainer.json"],
            is_for_container: true,
            read: |root, contents| {
                let vscode = root.get("customizations").and_then(|it| it.get("vscode"));
                add_from_vscode_settings(vscode, contents);
                add_from_vscode_settings(vscode.and_then(|it| it.get("settings")), contents);
            },
            ..VSCODE_SETTINGS
        },
    )
};

const VSCODE_SETTINGS: FileSpec = FileSpec {
    keywords: &["\"mcp\"", "mcp.servers\"", "\"mcpServers\"", "\"amp.mcpServers\""],
    read: |root, contents| add_from_vscode_settings(Some(root), contents),
    ..among_settings(&["mcp"])
};

/// Tools that write each client's file from a source of their own.
static GENERATORS: Client = light!(
    "generator",
    "a generator",
    FileSpec {
        project: Some(".rulesync/mcp.json"),
        also_in_project: &[".rulesync/mcp.jsonc", ".rulesync/.mcp.json"],
        generator: Some("rulesync"),
        ..LIGHT
    },
    FileSpec { project: Some(".ruler/mcp.json"), generator: Some("Ruler"), ..LIGHT },
    FileSpec {
        project: Some(".ruler/ruler.toml"),
        generator: Some("Ruler"),
        format: Format::Toml,
        read: |root, contents| add(root.members_at("mcp_servers"), contents),
        ..among_settings(&["mcp_servers"])
    },
    // YAML is not parsed.
    FileSpec { project: Some("apm.yml"), generator: Some("APM"), keywords: &["mcp:"], is_mixed: true, ..UNCLAIMED },
);

static UNKNOWN: Client = light!("unknown", "its client", FileSpec { project: Some("mcp.json"), ..UNCLAIMED });

/// Descriptions whose ids are either another client's, or no client's.
pub(super) static UNLISTED: [&Client; 3] = [&VSCODE, &GENERATORS, &UNKNOWN];

/// Files in a modelled client's folder from which it reads no servers.
pub(super) static WITHOUT_SERVERS: [FileKind; 6] = [
    FileKind {
        client: &CURSOR,
        spec: &FileSpec {
            project: Some(".cursor/settings.json"),
            role: FileRole::Settings,
            is_mixed: true,
            keywords: &["\"plugins\"", "mcpServers"],
            ..FileSpec::USUAL
        },
    },
    FileKind {
        client: &claude::CLAUDE,
        spec: &FileSpec {
            also_in_project: &[".claude-plugin/mcp.json", ".claude-plugin/.mcp.json"],
            ..FileSpec::STRAY
        },
    },
    FileKind { client: &codex::CODEX, spec: &strays(&[".codex/mcp.json", ".codex/.mcp.json", ".codex/config.json"]) },
    FileKind { client: &copilot::COPILOT, spec: &strays(&[".copilot/mcp.json", ".copilot/mcp_config.json"]) },
    FileKind { client: &gemini::GEMINI, spec: &strays(&[".gemini/mcp.json", ".gemini/.mcp.json"]) },
    FileKind { client: &opencode::OPENCODE, spec: &strays(&[".opencode/mcp.json", ".opencode/mcp_config.json"]) },
];

/// Takes every usual spelling of an entry.
pub(super) const ANY: Client = Client {
    schema: Schema {
        stdio: &[Key("command", Any), Key("args", Any), Key("env", Any), Key("envFile", Any), Key("cwd", Any)],
        remote: &[Key("url", Any), Key("serverUrl", Any), Key("headers", Any), Key("oauth", Any)],
        url_keys: &["serverUrl", "url", "httpUrl"],
        refine: |server| server.forwarded = server.entry.texts_at("env_vars").cloned().collect(),
        ..Schema::USUAL
    },
    reference_prefix: None,
    without_references: "refer to it as the client's documentation shows",
    ..Client::USUAL
};

pub(super) const LIGHT: FileSpec = FileSpec {
    is_modelled: false,
    read: |root, contents| add(root.members_at("mcpServers"), contents),
    ..FileSpec::USUAL
};

/// No client is known to read it, so only its credentials matter.
const UNCLAIMED: FileSpec = FileSpec { role: FileRole::Stray, read: |_, _| {}, ..LIGHT };

const fn in_both(path: &'static str) -> FileSpec {
    FileSpec { project: Some(path), user: Some(UserPath::same(path)), ..LIGHT }
}

const fn among_settings(key: &'static [&'static str; 1]) -> FileSpec {
    FileSpec { role: FileRole::Servers(key[0]), is_mixed: true, keywords: key, ..LIGHT }
}

const fn strays(paths: &'static [&'static str]) -> FileSpec {
    FileSpec { also_in_project: paths, also_in_home: paths, ..FileSpec::STRAY }
}

fn add(entries: &[Member], contents: &mut Contents) {
    let known = contents.servers.len();
    contents.add_servers(&ANY, entries);
    for server in &mut contents.servers[known..] {
        let tools = server.entry.texts_at("autoApprove").chain(server.entry.texts_at("alwaysAllow"));
        contents.approvals.extend(tools.map(|tool| Approval::setting(tool, ToolPattern::of(&server.name, Some(tool)))));
        // Which of several addresses counts differs between clients, and between their versions.
        let urls = ANY.schema.url_keys.iter().filter_map(|key| server.entry.text_at(key)).skip(1);
        server.alternatives.extend(urls.map(|url| Transport::Remote(Box::new(Remote::new(url, None)))));
    }
}

fn add_from_vscode_settings(settings: Option<&Node>, contents: &mut Contents) {
    let Some(settings) = settings else { return };
    add(settings.get("mcp").map_or(&[], |mcp| mcp.members_at("servers")), contents);
    add(settings.members_at("mcp.servers"), contents);
    add(settings.members_at("amp.mcpServers"), contents);
}

/// An older `command` is an object that holds `path`, `args` and `env`.
fn read_zed(root: &Node, contents: &mut Contents) {
    add(root.members_at("context_servers"), contents);
    for server in &mut contents.servers {
        let Some((command, path)) = server.entry.get("command").and_then(|it| Some((it, it.text_at("path")?))) else {
            continue;
        };
        let launch = Launch::new(path.clone(), command.texts_at("args").cloned().collect(), false);
        server.transport = Some(Transport::Stdio(Box::new(launch)));
        server.env.extend(Setting::all_in(command.members_at("env")));
    }
}
