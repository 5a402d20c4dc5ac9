//! One server entry, in terms that every client shares.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::{Endpoint, Launch};
use crate::syntax::{Member, Node, Text};

pub struct Server {
    pub name: Text,
    pub entry: Node,
    /// What the client uses. `None` when the entry has neither a command nor a URL.
    pub transport: Option<Transport>,
    /// What else some reader of the file could run or contact. The policy sees these too.
    pub alternatives: Vec<Transport>,
    pub env: Vec<Setting>,
    /// Variables that the client is told to pass on from its own environment.
    pub forwarded: Vec<Text>,
    pub headers: Vec<Setting>,
    pub oauth: Vec<Setting>,
    pub cwd: Option<Text>,
    pub env_file: Option<Text>,
    /// Why the client rejects the entry.
    pub defects: Vec<Defect>,
    /// What the client complains of, though it loads the entry.
    pub tolerated: Vec<Defect>,
    /// The entry is under a key that only another reader of the file loads.
    pub is_for_other_readers: bool,
    /// The client honours a switch in the entry that turns it off.
    pub is_off: bool,
    /// For a server in a user's file that applies to one project, that project's folder.
    pub only_in: Option<Text>,
}

pub enum Transport {
    Stdio(Box<Launch>),
    Remote(Box<Remote>),
}

pub struct Remote {
    pub url: Text,
    pub endpoint: Option<Endpoint>,
    /// The value of `type`.
    pub declared: Option<Text>,
}

impl Remote {
    pub fn new(url: &Text, declared: Option<&Text>) -> Self {
        Self { url: url.clone(), endpoint: Endpoint::of_template(url.raw()), declared: declared.cloned() }
    }

    /// Whether the entry asks for the legacy transport. The address decides only where `type` names neither one.
    pub fn is_sse(&self) -> bool {
        match self.declared.as_ref().map(|declared| declared.raw().to_ascii_lowercase()) {
            Some(declared) if declared == "sse" => true,
            Some(declared) if declared.contains("http") => false,
            _ => self.has_sse_address(),
        }
    }

    pub fn has_sse_address(&self) -> bool {
        self.endpoint.as_ref().is_some_and(Endpoint::looks_like_sse)
    }
}

#[derive(Clone)]
pub struct Setting {
    pub name: Text,
    pub value: Text,
}

impl Setting {
    /// The members that hold a string, a number or a boolean.
    pub fn all_in(members: &[Member]) -> impl Iterator<Item = Self> {
        members.iter().filter_map(|member| Some(Self { name: member.key.clone(), value: member.value.scalar()? }))
    }
}

/// What is known of a server's `envFile`.
#[derive(Clone)]
pub enum EnvFile {
    /// There is none, or it is each developer's own.
    Absent,
    Unreadable,
    Names(Arc<[String]>),
}

pub enum Defect {
    NotAnObject,
    NoTransport,
    WrongKind {
        key: String,
        found: Node,
        expected: &'static str,
    },
    MissingKey {
        object: Member,
        key: &'static str,
    },
    /// `type` is unknown, or does not go with the other keys.
    WrongType {
        found: Node,
        wanted: &'static str,
    },
    MissingType {
        /// The command or the URL.
        transport: Member,
        wanted: &'static str,
    },
    Forbidden {
        member: Member,
        cure: &'static str,
    },
}

/// Where in an entry a value stands.
#[derive(Clone, Copy)]
pub enum Field<'s> {
    Command,
    Argument,
    Env(&'s Text),
    Header(&'s Text),
    Url,
    Cwd,
    EnvFile,
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Command => out.write_str("command"),
            Self::Argument => out.write_str("args"),
            Self::Env(name) | Self::Header(name) => name.fmt(out),
            Self::Url => out.write_str("url"),
            Self::Cwd => out.write_str("cwd"),
            Self::EnvFile => out.write_str("envFile"),
        }
    }
}

impl Server {
    pub fn launch(&self) -> Option<&Launch> {
        self.transport.as_ref()?.launch()
    }

    pub fn remote(&self) -> Option<&Remote> {
        match &self.transport {
            Some(Transport::Remote(remote)) => Some(remote),
            _ => None,
        }
    }

    /// Everything that the entry could make a client run or contact.
    pub fn transports(&self) -> impl Iterator<Item = &Transport> {
        self.transport.iter().chain(&self.alternatives)
    }

    /// The folder that the entry names. Another client that reads the file may honour a `cwd` that this one ignores.
    pub fn written_cwd(&self) -> Option<&Text> {
        self.entry.text_at("cwd").or(self.cwd.as_ref())
    }

    /// Whether the entry says that it is off, even in words that its client ignores.
    pub fn is_marked_off(&self) -> bool {
        self.is_off || self.entry.members().iter().any(turns_off)
    }

    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.transports().filter_map(Transport::launch)
    }

    /// The URL that the server is reached at, directly or through a bridge.
    pub fn destination(&self) -> Option<(Text, Cow<'_, Endpoint>)> {
        self.transport.as_ref()?.destination()
    }

    /// Variables, headers and OAuth settings.
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.env.iter().chain(&self.headers).chain(&self.oauth)
    }

    /// The variables that Codex's keys name, and whose values it sends in headers.
    pub fn header_variables(&self) -> impl Iterator<Item = &Text> {
        let in_headers = self.entry.members_at("env_http_headers").iter().filter_map(|header| header.value.text());
        self.entry.text_at("bearer_token_env_var").into_iter().chain(in_headers)
    }

    /// The `args` of an entry that leaves its command to another of its name.
    pub fn args_without_command(&self) -> impl Iterator<Item = &Text> {
        let args = self.transport.is_none().then(|| self.entry.get("args")).flatten();
        args.into_iter().flat_map(Node::items).filter_map(Node::text)
    }

    /// Everything that decides what runs, secrets included, for telling whether it has changed.
    pub fn behaviour(&self) -> impl std::hash::Hash {
        let words: Vec<_> = self
            .transports()
            .flat_map(Transport::words)
            .chain(self.args_without_command())
            .chain(&self.cwd)
            .chain(&self.env_file)
            .map(Text::raw)
            .collect();
        let mut env: Vec<_> = self.settings().map(|setting| (setting.name.raw(), setting.value.raw())).collect();
        env.sort_unstable();
        (words, env)
    }

    /// Every string that the client uses, and so expands variables in.
    pub fn values(&self) -> impl Iterator<Item = (Field<'_>, &Text)> {
        let launch = self.launch().into_iter().flat_map(|launch| {
            std::iter::once((Field::Command, &launch.command))
                .chain(launch.args.iter().map(|arg| (Field::Argument, arg)))
        });
        launch
            .chain(self.remote().map(|remote| (Field::Url, &remote.url)))
            .chain(self.env.iter().map(|setting| (Field::Env(&setting.name), &setting.value)))
            .chain(self.headers.iter().chain(&self.oauth).map(|setting| (Field::Header(&setting.name), &setting.value)))
            .chain(self.cwd.iter().map(|cwd| (Field::Cwd, cwd)))
            .chain(self.env_file.iter().map(|file| (Field::EnvFile, file)))
    }
}

/// `"disabled": true` or `"enabled": false`.
pub fn turns_off(Member { key, value }: &Member) -> bool {
    (*key == *"disabled" && value.is(true)) || (*key == *"enabled" && value.is(false))
}

impl Transport {
    pub fn launch(&self) -> Option<&Launch> {
        match self {
            Self::Stdio(launch) => Some(launch),
            Self::Remote(_) => None,
        }
    }

    /// The URL that this reaches, directly or through a bridge.
    pub fn destination(&self) -> Option<(Text, Cow<'_, Endpoint>)> {
        match self {
            Self::Remote(remote) => Some((remote.url.clone(), Cow::Borrowed(remote.endpoint.as_ref()?))),
            Self::Stdio(launch) => {
                let url = launch.bridged_url()?;
                Endpoint::of_template(url.raw()).map(|endpoint| (url, Cow::Owned(endpoint)))
            }
        }
    }

    /// The command or the URL.
    pub fn head(&self) -> &Text {
        match self {
            Self::Stdio(launch) => &launch.command,
            Self::Remote(remote) => &remote.url,
        }
    }

    /// The pieces of the string that an allowlist entry is compared with.
    pub fn words(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(self.head()).chain(self.launch().into_iter().flat_map(|launch| &launch.args))
    }
}

/// The command line or the URL, with secrets masked.
impl fmt::Display for Transport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.head().fmt(out)?;
        self.words().skip(1).try_for_each(|word| write!(out, " {word}"))
    }
}
