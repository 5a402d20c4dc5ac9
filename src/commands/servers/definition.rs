//! What an inventory keeps of a server's entry, so that a policy can decide about it later and elsewhere.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::analysis::Risk;
use crate::clients::{Client, Contents, FileKind};
use crate::model::advisory::Advisories;
use crate::model::document::Document;
use crate::model::{Remote, Server};
use crate::policy::{Admission, Candidate, Injection, Occasion, Policies, SubjectKind};
use crate::secrets;
use crate::syntax::Format;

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
}

/// A definition, read as a client's file is.
pub struct Rebuilt {
    pub server: Server,
    pub client: &'static Client,
    pub injections: Vec<Injection>,
}

impl Definition {
    pub(super) fn of(server: &Server, injections: &[Injection]) -> Self {
        Self {
            words: server.transport.iter().flat_map(|transport| transport.words()).map(ToString::to_string).collect(),
            code_variables: injections.iter().filter_map(|it| it.name.as_deref()).map(secrets::masked).collect(),
            cwd: server.cwd.as_ref().map(ToString::to_string),
            has_unreadable_env_file: injections.iter().any(|injection| injection.name.is_none()),
            is_sse: server.remote().is_some_and(Remote::is_sse),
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

    pub fn rebuild(&self, kind: SubjectKind, client: &'static Client) -> Option<Rebuilt> {
        let (head, args) = self.words.split_first()?;
        let mut entry = json!({ kind.key(): head });
        if kind == SubjectKind::Command {
            entry["args"] = json!(args);
        }
        if let Some(cwd) = &self.cwd {
            entry["cwd"] = json!(cwd);
        }
        let text = json!({ "mcpServers": { "server": entry } }).to_string();
        let document = Document::open(PathBuf::new(), String::new(), text.as_bytes(), Format::Json);
        let mut contents = Contents::default();
        (FileKind::in_project(".cursor/mcp.json")?.spec.read)(document.root()?, &mut contents);
        let server = contents.servers.pop()?;
        let names = self.code_variables.iter().cloned().map(Some).chain(self.has_unreadable_env_file.then_some(None));
        let injections = names.map(|name| Injection { name, at: server.name.clone(), shared_value: None }).collect();
        Some(Rebuilt { server, client, injections })
    }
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
