//! What the name of a variable, header or flag says about its value.

use crate::base::prose::is_one_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Any literal value is a secret.
    Password,
    /// A value that looks generated is a secret.
    Token,
    /// The name mentions a credential without being one's name, as in `API_KEY_BILLING`.
    Related,
    /// The value says where a credential is kept, or is a public one. It may still be the secret, by mistake.
    Pointer,
    /// The value names a tool, a package, a host or the like.
    Name,
    /// The value is an id, which may be as long as a key.
    Id,
    Neutral,
}

impl Meaning {
    pub fn suggests_credential(self) -> bool {
        matches!(self, Self::Password | Self::Token | Self::Related)
    }
}

/// These may end a longer word, as in `PGPASSWORD`.
const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "passcode", "mnemonic", "pass", "pwd", "pswd"];
const TOKENS: &[&str] = &["token", "secret", "key", "authorization", "credential", "credentials", "cookie", "bearer"];
/// Words that merely end as one of those does.
const LOOK_ALIKES: &[&str] = &["bypass", "compass", "overpass", "multipass", "askpass", "sshpass", "oldpwd", "hotkey"];
/// These count only as whole words.
const SHORT_PASSWORDS: &[&str] = &["pw", "psw", "dbpw", "adminpw", "rootpw", "phrase"];
const SHORT_TOKENS: &[&str] =
    &["pat", "auth", "jwt", "sig", "signature", "session", "tokens", "keys", "secrets", "creds", "cookies", "salt"];
/// Names of tokens that no single word gives away.
const WHOLE_NAMES: &[&str] = &["x-honeycomb-team", "auth_string", "--auth-string"];

const IDS: &[&str] = &["id", "ids", "uuid", "guid", "sha", "digest", "checksum", "commit", "rev", "revision"];
const NAMES: &[&str] = &[
    "name", "ref", "project", "tenant", "account", "org", "workspace", "database", "version", "model", "bucket",
    "team", "subscription", "host", "hostname", "region", "cluster", "context", "namespace", "repo", "package",
    "image", "server", "servers", "tool", "tools", "toolsets", "allow", "allowlist", "allowed", "approve", "deny",
    "ask", "excluded",
];
const POINTERS: &[&str] = &[
    "hash", "address", "file", "path", "dir", "method", "type", "mode", "env", "var", "fingerprint", "page", "folder",
    "app",
];
/// After a word for a credential, these name what keeps it, as in `--key-vault`.
const KEEPERS: &[&str] = &["vault", "store", "ring", "manager", "provider", "backend"];

/// `API_KEY_PROD` is as much a key as `API_KEY`.
const VARIANTS: &[&str] = &["prod", "production", "staging", "dev", "test", "local", "old", "new", "ro", "rw", "value"];
/// With one of these in it, a name is that of a public key, a limit or a switch.
const NOT_SECRET: &[&str] = &["public", "publishable", "pub", "anon", "max", "min", "no", "skip", "disable"];
/// A key of one of these is an id.
const KEYED: &[&str] = &["project", "partition", "sort", "primary", "cache", "issue", "space"];

pub fn meaning(name: &str) -> Meaning {
    let words =
        || words(name).map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|word| !word.is_empty());
    let Some(last) = words().reduce(|last, word| if is_one_of(word, VARIANTS) { last } else { word }) else {
        return Meaning::Neutral;
    };
    let mentions_credential =
        || words().any(|word| [PASSWORDS, TOKENS, &["pw", "pat"]].iter().any(|list| is_one_of(word, list)));
    let ends_with_one_of =
        |suffixes: &[&str]| suffixes.iter().any(|suffix| ends_with(last, suffix)) && !is_one_of(last, LOOK_ALIKES);
    if ends_with_one_of(PASSWORDS) || is_one_of(last, SHORT_PASSWORDS) {
        if name.starts_with("--no-") { Meaning::Neutral } else { Meaning::Password }
    } else if ends_with_one_of(TOKENS) || is_one_of(last, SHORT_TOKENS) || is_one_of(name, WHOLE_NAMES) {
        let is_id = |(thing, key): (&str, &str)| is_one_of(thing, KEYED) && is_one_of(key, &["key", "keys"]);
        let is_harmless = words().any(|word| is_one_of(word, NOT_SECRET)) || words().zip(words().skip(1)).any(is_id);
        if is_harmless { Meaning::Pointer } else { Meaning::Token }
    } else if is_one_of(last, IDS) {
        let opens_something = mentions_credential() || words().any(|word| is_one_of(word, &["session", "app"]));
        if opens_something { Meaning::Pointer } else { Meaning::Id }
    } else if is_one_of(last, NAMES) {
        if mentions_credential() { Meaning::Pointer } else { Meaning::Name }
    } else if is_one_of(last, POINTERS) {
        Meaning::Pointer
    } else if mentions_credential() {
        if is_one_of(last, KEEPERS) { Meaning::Pointer } else { Meaning::Related }
    } else {
        Meaning::Neutral
    }
}

/// Whether its value is an address, which may start with a login.
pub fn is_connection(name: &str) -> bool {
    words(name).any(|word| is_one_of(word, &["dsn", "conn", "connection", "proxy"]))
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '-'
}

fn ends_with(name: &str, suffix: &str) -> bool {
    name.len() >= suffix.len() && name.as_bytes()[name.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

/// Splits `snake_case`, `kebab-case` and `camelCase`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let ends_word = |pair: &[u8]| {
            !pair[1].is_ascii_alphanumeric() || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        };
        let length = rest.as_bytes().windows(2).position(ends_word).map_or(rest.len(), |last| last + 1);
        let word;
        (word, rest) = rest.split_at(length);
        (!word.is_empty()).then_some(word)
    })
}
