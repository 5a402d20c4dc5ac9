//! The keys and values that may stand at a place in a file, from the clients' descriptions and the policy's schema.

use std::sync::LazyLock;

use serde_json::Value;

use crate::clients::keys::{self, Holds, Word};
use crate::clients::{Contents, FileKind};
use crate::lint::Rule;
use crate::model::ApprovalSyntax;
use crate::syntax::{self, Format, Source, edit};

static POLICY_SCHEMA: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../mcpolicy.schema.json")).unwrap_or_default());

const SYNTAXES: [ApprovalSyntax; 3] = [ApprovalSyntax::Colon, ApprovalSyntax::Token, ApprovalSyntax::Underscores];
/// No client has a server's entry or an approval under more keys than this.
const DEEPEST_KEY: usize = 6;

#[derive(Clone, Copy)]
pub enum Vocabulary {
    Client(FileKind),
    Policy,
}

impl Vocabulary {
    pub fn format(self) -> Format {
        match self {
            Self::Client(kind) => kind.spec.format,
            Self::Policy => Format::Toml,
        }
    }

    /// The keys of the object at `path`.
    pub fn keys(self, path: &[String]) -> Vec<Word> {
        match (self, self.below_entry(path)) {
            (Self::Client(kind), _) if !kind.spec.is_modelled => Vec::new(),
            (Self::Client(kind), Some(below)) => keys::in_entry(kind.client, below),
            (Self::Client(kind), None) => keys::in_file(kind, path),
            (Self::Policy, _) => schema_at(path).map(policy_keys).unwrap_or_default(),
        }
    }

    pub fn key(self, path: &[String], name: &str) -> Option<Word> {
        self.keys(path).into_iter().find(|key| key.name == name)
    }

    /// The rest of `path`, if it leads into a server's entry.
    pub fn below_entry(self, path: &[String]) -> Option<&[String]> {
        let is_entry = |&length: &usize| {
            let servers = self.read_with(&path[..length], r#"{ "command": "x" }"#).servers;
            servers.iter().any(|server| server.name == *path[length - 1] && !server.is_for_other_readers)
        };
        (1..=path.len().min(DEEPEST_KEY)).find(is_entry).map(|length| &path[length..])
    }

    /// How the list at `path` spells an approval, if it is a list of them.
    pub fn approval_syntax(self, path: &[String]) -> Option<ApprovalSyntax> {
        if let Self::Policy = self {
            return (path == ["approvals", "deny"]).then_some(ApprovalSyntax::Colon);
        }
        SYNTAXES.into_iter().filter(|_| path.len() <= DEEPEST_KEY).find(|&syntax| {
            let approvals = self.read_with(path, &format!("[{}]", edit::quote(&syntax.spell("a", "b")))).approvals;
            approvals.iter().any(|approval| approval.syntax == syntax && approval.tools.is_some())
        })
    }

    /// What the client makes of a file that has only this JSON at `path`. Its reader alone knows what stands where.
    fn read_with(self, path: &[String], json: &str) -> Contents {
        let mut contents = Contents::default();
        let text = path.iter().rfold(json.to_owned(), |inner, key| format!("{{{}: {inner}}}", edit::quote(key)));
        if let (Self::Client(kind), Some(root)) = (self, syntax::parse(&Source::detached(&text), Format::Json).root) {
            (kind.spec.read)(&root, &mut contents);
        }
        contents
    }
}

fn resolved(schema: &'static Value) -> &'static Value {
    let target = schema["$ref"].as_str().and_then(|reference| POLICY_SCHEMA.pointer(reference.strip_prefix('#')?));
    target.unwrap_or(schema)
}

/// A list's items stand for the list, since a path does not count them.
fn items(schema: &'static Value) -> &'static Value {
    resolved(schema).get("items").map_or(resolved(schema), resolved)
}

fn schema_at(path: &[String]) -> Option<&'static Value> {
    path.iter().try_fold(&*POLICY_SCHEMA, |schema, key| schema["properties"].get(key).map(items))
}

fn choices(schema: &'static Value) -> Vec<String> {
    let listed = items(schema)["enum"].as_array().into_iter().flatten();
    listed.filter_map(Value::as_str).map(str::to_owned).collect()
}

fn policy_keys(table: &'static Value) -> Vec<Word> {
    let named = table["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let about = [schema, resolved(schema)].iter().find_map(|schema| schema["description"].as_str());
        let holds = match (resolved(schema)["type"].as_str(), items(schema)["type"].as_str()) {
            (Some("array"), Some("object")) => Holds::Objects,
            (Some("array"), _) => Holds::List,
            (Some("object"), _) => Holds::Object,
            (Some("string") | None, _) => Holds::Text,
            _ => Holds::Other,
        };
        Word { name: name.clone(), about: about.unwrap_or_default().to_owned(), holds, choices: choices(schema) }
    });
    let rules = choices(&table["propertyNames"]).into_iter().map(|name| Word {
        about: Rule::named(&name).map(Rule::summary).unwrap_or_default(),
        name,
        holds: Holds::Text,
        choices: choices(&table["additionalProperties"]),
    });
    named.chain(rules).collect()
}
