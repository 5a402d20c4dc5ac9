//! Entries and settings that let a tool run without asking, or forbid it.

use crate::syntax::Text;
use crate::values::wildcard::Wildcard;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Allow,
    Deny,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApprovalSyntax {
    /// `server:tool`
    Colon,
    /// `Mcp(server:tool)`
    Token,
    /// `mcp__server__tool`
    Underscores,
    /// A key such as `trust`, which has no spelling to get wrong.
    Setting,
}

impl ApprovalSyntax {
    pub fn spell(self, server: &str, tool: &str) -> String {
        match self {
            Self::Colon | Self::Setting => format!("{server}:{tool}"),
            Self::Token => format!("Mcp({server}:{tool})"),
            Self::Underscores => format!("mcp__{}__{}", identifier(server), identifier(tool)),
        }
    }

    /// The server and tool that `entry` names, if it is in this syntax. An entry for a whole server has no tool.
    pub fn split(self, entry: &Text) -> Option<(Text, Option<Text>)> {
        let halves = |text: &Text| text.split_once(':').map(|(server, tool)| (server.trim(), Some(tool.trim())));
        match self {
            Self::Colon => halves(entry),
            Self::Token => halves(&entry.part(entry.raw().trim().strip_prefix("Mcp(")?.strip_suffix(')')?)),
            Self::Underscores => {
                let name = entry.raw().strip_prefix("mcp__")?;
                let (server, tool) = name.split_once("__").map_or((name, None), |(server, tool)| (server, Some(tool)));
                Some((entry.part(server), tool.map(|tool| entry.part(tool))))
            }
            Self::Setting => None,
        }
    }
}

/// A name as it stands in `mcp__server__tool`, where `my.db` is `my_db`. A `*` stays.
pub fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '*', "_")
}

pub struct Approval {
    /// The entry as written, or the key of the setting.
    pub entry: Text,
    pub syntax: ApprovalSyntax,
    pub effect: Effect,
    /// `None` when the client ignores the entry.
    pub tools: Option<ToolPattern>,
}

impl Approval {
    pub fn written(entry: &Text, syntax: ApprovalSyntax, effect: Effect) -> Self {
        let is_respelled = syntax == ApprovalSyntax::Underscores;
        let pattern = |(server, tool): (Text, Option<Text>)| ToolPattern::of(&server, tool.as_ref());
        let tools = syntax.split(entry).map(|halves| ToolPattern { is_respelled, ..pattern(halves) });
        Self { entry: entry.clone(), syntax, effect, tools }
    }

    pub fn setting(key: &Text, tools: ToolPattern) -> Self {
        Self { entry: key.clone(), syntax: ApprovalSyntax::Setting, effect: Effect::Allow, tools: Some(tools) }
    }

    /// A mode in which nothing asks.
    pub fn everything(mode: &Text) -> Self {
        Self::setting(mode, ToolPattern::new("*", "*"))
    }

    /// The tools that run without asking because of this.
    pub fn allowed(&self) -> Option<&ToolPattern> {
        self.tools.as_ref().filter(|_| self.effect == Effect::Allow)
    }
}

/// `server:tool`, each half a wildcard that ignores case.
#[derive(Clone, Debug)]
pub struct ToolPattern {
    pub server: Wildcard,
    pub tool: Wildcard,
    /// The halves for a report.
    pub server_name: String,
    pub tool_name: String,
    /// The halves as [`identifier`]s.
    identifiers: [Wildcard; 2],
    /// It was written with identifiers, and so stands for every name that gives them.
    is_respelled: bool,
}

impl ToolPattern {
    pub fn new(server: &str, tool: &str) -> Self {
        Self {
            server: Wildcard::new(&server.to_lowercase()),
            tool: Wildcard::new(&tool.to_lowercase()),
            server_name: server.to_owned(),
            tool_name: tool.to_owned(),
            identifiers: [server, tool].map(|half| Wildcard::new(&Self::key_of(half))),
            is_respelled: false,
        }
    }

    /// With no `tool`, all of the server's.
    pub fn of(server: &Text, tool: Option<&Text>) -> Self {
        Self {
            server_name: server.to_string(),
            tool_name: tool.map_or_else(|| "*".to_owned(), Text::to_string),
            ..Self::new(server.raw(), tool.map_or("*", Text::raw))
        }
    }

    /// The same for every spelling of a name, to look patterns up by.
    pub fn key_of(name: &str) -> String {
        identifier(name).to_lowercase()
    }

    /// [`Self::key_of`] the one server that this names, unless it has a wildcard there.
    pub fn server_key(&self) -> Option<&str> {
        self.identifiers[0].literal()
    }

    fn spelling_of(&self, name: &str) -> String {
        if self.is_respelled { Self::key_of(name) } else { name.to_lowercase() }
    }

    pub fn names_server(&self, server: &str) -> bool {
        self.server.matches(&self.spelling_of(server))
    }

    pub fn matches(&self, server: &str, tool: &str) -> bool {
        self.names_server(server) && self.tool.matches(&self.spelling_of(tool))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        match self.is_respelled || other.is_respelled {
            true => self.identifiers.iter().zip(&other.identifiers).all(|(own, theirs)| own.overlaps(theirs)),
            false => self.server.overlaps(&other.server) && self.tool.overlaps(&other.tool),
        }
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.server.covers(&other.server) && self.tool.covers(&other.tool)
    }
}

impl std::fmt::Display for ToolPattern {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.server_name, self.tool_name)
    }
}
