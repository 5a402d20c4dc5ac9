//! The key by which Cursor's CLI remembers an approval: the server's name, and a hash of its entry and its project.

use std::path::Path;

use serde_json::{Map, Value as Json, json};

use crate::clients::Runtime;
use crate::model::{Server, lock};
use crate::syntax::{Node, Value};
use crate::values::template;

const HASH_DIGITS: usize = 16;

// The CLI hashes only these keys, and in this order.
const STDIO: &[&str] = &["type", "command", "args", "env", "envFile", "cwd", "enabledTools", "startupTimeoutSec"];
const REMOTE: &[&str] = &["type", "url", "headers", "auth", "tls", "placement", "enabledTools"];
const AUTH: &[&str] = &["CLIENT_ID", "CLIENT_SECRET", "scopes", "redirectUris"];
const TLS: &[&str] = &["caBundle"];

/// One key for each way in which the CLI may spell `root`.
pub fn all(server: &Server, runtime: &Runtime, root: &Path) -> impl Iterator<Item = String> {
    let entry = known_keys(&server.entry, if server.remote().is_some() { REMOTE } else { STDIO }, runtime);
    spellings(&root.to_string_lossy()).into_iter().map(move |path| {
        let hash = lock::hash(&json!({ "path": path, "server": entry }).to_string());
        format!("{}-{}", server.name.raw(), &hash[..HASH_DIGITS])
    })
}

/// Whether this is the key of any entry with that name.
pub fn is_for(key: &str, name: &str) -> bool {
    let hash = key.strip_prefix(name).and_then(|rest| rest.strip_prefix('-'));
    hash.is_some_and(|hash| hash.len() == HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// On Windows, the drive's letter may have either case, and the slashes may lean either way.
fn spellings(root: &str) -> Vec<String> {
    let Some((drive, rest)) = root.split_once(':').filter(|(drive, _)| drive.len() == 1) else {
        return vec![root.to_owned()];
    };
    let drives = [drive.to_uppercase(), drive.to_lowercase()];
    drives
        .iter()
        .flat_map(|drive| [format!("{drive}:{rest}"), format!("{drive}:{}", rest.replace('\\', "/"))])
        .collect()
}

fn known_keys(object: &Node, keys: &[&str], runtime: &Runtime) -> Json {
    let members = keys.iter().filter_map(|&key| {
        let node = object.get(key)?;
        let value = match key {
            "auth" => known_keys(node, AUTH, runtime),
            "tls" => known_keys(node, TLS, runtime),
            "startupTimeoutSec" => positive_number(node)?,
            _ => filled_in(node, runtime),
        };
        Some((key.to_owned(), value))
    });
    Json::Object(members.collect())
}

/// As JavaScript writes it, with no `.0`.
fn positive_number(node: &Node) -> Option<Json> {
    let number = node.at.raw().parse::<f64>().ok().filter(|number| *number > 0.0)?;
    serde_json::from_str(&number.to_string()).ok()
}

fn filled_in(node: &Node, runtime: &Runtime) -> Json {
    match &node.value {
        Value::String(text) => Json::String(template::expand(text.raw(), |variable| {
            let value = std::env::var(variable.name).ok().or_else(|| variable.default.map(str::to_owned));
            value.filter(|_| (runtime.expands)(variable.form))
        })),
        Value::Array(items) => items.iter().map(|item| filled_in(item, runtime)).collect(),
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            // JavaScript puts the keys that are whole numbers first.
            let index = |key: &str| key.parse::<u32>().ok().filter(|index| index.to_string() == key);
            members.sort_by_key(|member| index(member.key.raw()).unwrap_or(u32::MAX));
            let members = members.iter().map(|it| (it.key.raw().to_owned(), filled_in(&it.value, runtime)));
            Json::Object(members.collect::<Map<_, _>>())
        }
        // Anything else makes the entry invalid, so it is never approved.
        _ => Json::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients::{CURSOR, Contents};
    use crate::model::Surfaces;
    use crate::model::document::Document;
    use crate::syntax::Format;

    fn keys(servers: &str, root: &str) -> Vec<String> {
        let file = format!(r#"{{"mcpServers": {servers}}}"#);
        let document = Document::open(Default::default(), String::new(), file.as_bytes(), Format::Json);
        let mut contents = Contents::default();
        (CURSOR.files[0].read)(document.root().unwrap(), &mut contents);
        all(&contents.servers[0], CURSOR.runtimes_on(Surfaces::CLI).next().unwrap(), root.as_ref()).collect()
    }

    #[test]
    fn gives_the_known_keys_whatever_the_order_in_the_file() {
        let db = r#"{"db": {"envFile": ".env", "env": {"Z": "1", "A": "\u00e9"}, "disabled": false,
            "startupTimeoutSec": 0, "args": ["${workspaceFolder}/db.js"], "command": "node", "type": "stdio"}}"#;
        assert_eq!(keys(db, "/home/ana/shop"), ["db-dcb43f271f9181d8"]);
        let docs = r#"{"docs": {"headers": {"X-Team": "blue"}, "url": "https://a.example/mcp", "type": "http"}}"#;
        assert_eq!(keys(docs, "/home/ana/shop"), ["docs-0f678e8546cf5ea4"]);
    }

    #[test]
    fn writes_numbers_and_orders_keys_as_javascript_does() {
        let written = r#"{"a": {"command": "x", "env": {"B": "", "10": "", "2": ""}, "startupTimeoutSec": 3.0}}"#;
        let hashed = r#"{"path":"/p","server":{"command":"x","env":{"2":"","10":"","B":""},"startupTimeoutSec":3}}"#;
        assert_eq!(keys(written, "/p"), [format!("a-{}", &lock::hash(hashed)[..HASH_DIGITS])]);
    }

    #[test]
    fn tries_each_spelling_of_a_windows_path() {
        assert_eq!(spellings(r"C:\a\b"), [r"C:\a\b", "C:/a/b", r"c:\a\b", "c:/a/b"]);
    }
}
