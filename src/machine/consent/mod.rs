//! Whether the developer has let a client start a server, for the clients that keep this in plain files.

mod approval_key;
pub mod claude;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;

use std::path::Path;

use super::host::Host;
use crate::clients::Runtime;
use crate::model::machine::Consent;
use crate::model::{Server, Surfaces};
use crate::syntax::Node;

pub struct Question<'q> {
    pub host: &'q Host<'q>,
    pub runtime: &'q Runtime,
    pub server: &'q Server,
    /// The entry is in one of the user's files.
    pub is_users: bool,
    /// The surfaces of Cursor that this machine has.
    pub installed: Surfaces,
}

impl Question<'_> {
    /// Whether the list under `key` has the server's name.
    fn is_listed(&self, settings: &Node, key: &str) -> bool {
        settings.texts_at(key).any(|name| *name == *self.server.name.raw())
    }

    fn switched_off(&self, file: &Path, cure: impl Into<String>) -> Consent {
        Consent::SwitchedOff { file: self.host.name(file), cure: cure.into() }
    }

    /// The name, for a command that the developer will paste. A repository chose it, so it must not act on a shell.
    fn argument(&self) -> String {
        let name = self.server.name.to_string();
        let is_plain = |c: char| c.is_alphanumeric() || " ._-:@/".contains(c);
        match name {
            _ if name.starts_with('-') || !name.chars().all(is_plain) => "NAME".to_owned(),
            _ if name.contains(' ') => format!("\"{name}\""),
            _ => name,
        }
    }
}

/// What a table of settings by folder holds for this one.
fn for_folder<'n>(table: Option<&'n Node>, folder: &Path) -> Option<&'n Node> {
    let is_same = |key: &str| {
        let key = dunce::simplified(Path::new(key));
        let folded = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
        key == folder || (cfg!(windows) && folded(key) == folded(folder))
    };
    table?.members().iter().find(|member| is_same(member.key.raw())).map(|member| &member.value)
}
