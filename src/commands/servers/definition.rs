//! What an inventory keeps of a server's entry, so that a policy can decide about it later and elsewhere.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::analysis::Risk;
use crate::clients::{Client, Contents, FileKind};
use crate::model::advisory::Advisories;
use crate::model::document::Document;
use crate::model::{Launch, Remote, Server, Transport};
use crate::policy::{Admission, Candidate, Injection, Occasion, Policies, SubjectKind};
use crate::secrets;
use crate::syntax::{Format, Text};

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Definition {
    /// The command and each argument, or the URL, with secrets masked.
    pub words: Vec<String>,
    /// The names of the variables that can change what runs. No value is kept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code_variables: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_unreadable_env_file: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_sse: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
}

/// Something else that the entry could make a client run or contact.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Alternative {
    pub kind: SubjectKind,
    /// With secrets masked.
    pub words: Vec<String>,
    /// Its one word is a line for a shell, as a helper that makes headers is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_script: bool,
}

/// A definition, read as a client's file is.
pub struct Rebuilt {
    pub server: Server,
    pub client: &'static Client,
    pub injections: Vec<Injection>,
}

impl Definition {
    pub(super) fn of(server: &Server, client: &Client, injections: &[Injection]) -> Self {
        Self {
            words: server.transport.as_ref().map(words_of).unwrap_or_default(),
            code_variables: injections.iter().filter_map(|it| it.name.as_deref()).map(secrets::masked).collect(),
            cwd: server.written_cwd().map(ToString::to_string),
            has_unreadable_env_file: injections.iter().any(|injection| injection.name.is_none()),
            is_sse: server.remote().is_some_and(Remote::is_sse),
            alternatives: server.alternatives.iter().map(|it| Alternative::of(it, server, client)).collect(),
        }
    }

    /// For a server of which only the command line or the URL is known.
    pub fn of_line(kind: SubjectKind, line: &str) -> Self {
        let words = match kind {
            SubjectKind::Command => line.split(' ').map(str::to_owned).collect(),
            SubjectKind::Url => vec![line.to_owned()],
        };
        let is_sse = kind == SubjectKind::Url && line.trim_end_matches('/').ends_with("/sse");
        Self { words, is_sse, ..Self::default() }
    }

    /// Masks what a sender did not know for a secret. The words are left to whoever has the whole line.
    pub(super) fn mask_again(&mut self) {
        self.cwd.iter_mut().chain(&mut self.code_variables).for_each(|text| *text = secrets::masked(text));
        self.alternatives.iter_mut().for_each(Alternative::mask_again);
    }

    pub fn rebuild(&self, kind: SubjectKind, client: &'static Client) -> Option<Rebuilt> {
        let mut entry = entry_of(kind, &self.words)?;
        if let Some(cwd) = &self.cwd {
            entry["cwd"] = json!(cwd);
        }
        let mut server = read(&entry)?;
        server.alternatives = self.alternatives.iter().filter_map(Alternative::rebuild).collect();
        let names = self.code_variables.iter().cloned().map(Some).chain(self.has_unreadable_env_file.then_some(None));
        let injections = names
            .map(|name| Injection { name, at: server.name.clone(), shared_value: None, registry_cause: None })
            .collect();
        Some(Rebuilt { server, client, injections })
    }
}

impl Alternative {
    fn of(transport: &Transport, server: &Server, client: &Client) -> Self {
        let mut helpers = client.schema.helper_keys.iter().filter_map(|key| server.entry.text_at(key));
        let is_script = helpers.any(|script| transport.words().map(Text::raw).eq([script.raw()]));
        Self { kind: SubjectKind::of(transport), words: words_of(transport), is_script }
    }

    /// A word may show itself to be a secret only by the flag before it.
    fn mask_again(&mut self) {
        let line = self.words.join(" ");
        let masked = secrets::masked(&line);
        if masked != line {
            self.words = if self.is_script { vec![masked] } else { Definition::of_line(self.kind, &masked).words };
        }
    }

    fn rebuild(&self) -> Option<Transport> {
        let transport = read(&entry_of(self.kind, &self.words)?)?.transport?;
        Some(if self.is_script { Transport::Stdio(Box::new(Launch::of_script(transport.head()))) } else { transport })
    }
}

fn words_of(transport: &Transport) -> Vec<String> {
    transport.words().map(Text::to_string).collect()
}

fn entry_of(kind: SubjectKind, words: &[String]) -> Option<Value> {
    let (head, args) = words.split_first()?;
    let mut entry = json!({ kind.key(): head });
    if kind == SubjectKind::Command {
        entry["args"] = json!(args);
    }
    Some(entry)
}

fn read(entry: &Value) -> Option<Server> {
    let text = json!({ "mcpServers": { "server": entry } }).to_string();
    let document = Document::open(PathBuf::new(), String::new(), text.as_bytes(), Format::Json);
    let mut contents = Contents::default();
    (FileKind::in_project(".cursor/mcp.json")?.spec.read)(document.root()?, &mut contents);
    contents.servers.pop()
}

impl Rebuilt {
    pub fn risks(&self, advisories: Advisories) -> Vec<Risk> {
        self.server.launches().flat_map(|launch| Risk::in_launch(launch, advisories)).collect()
    }

    pub fn admission(&self, policies: &Policies, occasion: Occasion) -> Admission {
        let Self { server, client, injections } = self;
        policies.decide(&Candidate { server, client, injections: injections.clone(), occasion })
    }
}
