//! One of a client's files, read by that client's description.

use std::sync::{Arc, OnceLock};

use super::discovery::Found;
use crate::clients::{Client, Contents, FileKind, FileRole, Switch};
use crate::model::document::Document;
use crate::model::{Approval, Server, Setting};
use crate::syntax::{Node, Source, Span, Value};

pub struct ConfigFile {
    pub kind: FileKind,
    pub document: Document,
    pub servers: Vec<Server>,
    pub approvals: Vec<Approval>,
    pub switches: Vec<Switch>,
    pub shared_env: Vec<Setting>,
    inputs: foldhash::HashSet<String>,
    entry_spans: OnceLock<Vec<(Span, usize)>>,
}

impl ConfigFile {
    pub(super) fn new(found: &Found, name: String, bytes: &[u8]) -> Self {
        let spec = found.kind.spec;
        let document = Document::open(found.path.clone(), name, bytes, spec.format);
        let mut contents = Contents::default();
        if let Some(root) = document.root() {
            (spec.read)(root, &mut contents);
        }
        let Contents { servers, approvals, switches, shared_env, inputs } = contents;
        Self {
            kind: found.kind,
            document,
            servers,
            approvals,
            switches,
            shared_env,
            inputs,
            entry_spans: OnceLock::new(),
        }
    }

    pub fn client(&self) -> &'static Client {
        self.kind.client
    }

    pub fn role(&self) -> FileRole {
        self.kind.spec.role
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.document.source
    }

    /// The server whose entry holds the text at `span`.
    pub fn server_at(&self, span: Span) -> Option<&Server> {
        let spans = self.entry_spans.get_or_init(|| {
            let mut spans = Vec::new();
            for (index, server) in self.servers.iter().enumerate() {
                extents(&server.entry, &mut |span| spans.push((span, index)));
            }
            spans.sort_unstable();
            spans
        });
        let (entry, index) = spans[..spans.partition_point(|(entry, _)| entry.start <= span.start)].last()?;
        entry.contains(span).then(|| &self.servers[*index])
    }

    /// Whether the text at `span` has to do with MCP.
    pub fn concerns_mcp(&self, span: Span) -> bool {
        !self.kind.spec.is_mixed || self.server_at(span).is_some()
    }

    /// A file that was opened only for misplaced servers or for credentials, and has none.
    pub(super) fn is_bystander(&self) -> bool {
        let spec = self.kind.spec;
        self.kind.is_stray()
            && spec.generator.is_none()
            && self.document.secrets.is_empty()
            && (!spec.is_modelled || !self.source().text.contains("mcpServers"))
    }

    pub fn declares_input(&self, id: &str) -> bool {
        self.inputs.contains(id)
    }
}

/// A JSON object is one span, but a TOML table's span is only its header.
fn extents(node: &Node, each: &mut dyn FnMut(Span)) {
    match &node.value {
        Value::Object(members) if members.iter().any(|member| !node.at.span.contains(member.value.at.span)) => {
            members.iter().for_each(|member| extents(&member.value, each));
        }
        _ => each(node.at.span),
    }
}
