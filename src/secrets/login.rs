//! The user and password in front of a host's name.
//!
//! People paste a password in without encoding it, so any character may be in it. Its end is the `@` that a host follows.

use crate::values::template;

pub struct Login<'t> {
    pub user: &'t str,
    pub password: Option<&'t str>,
    /// Otherwise the text could also be a port and a path, or a group.
    pub is_sure: bool,
}

/// Each `scheme://user:password@host` in `text`.
pub fn in_urls(text: &str, may_have_spaces: bool) -> impl Iterator<Item = Login<'_>> {
    let parts = text.split("://");
    parts.clone().zip(parts.skip(1)).filter_map(move |(before, rest)| {
        let scheme = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '+').next()?;
        let word = rest.split(char::is_whitespace).next()?;
        let found = with_password(scheme, if may_have_spaces { rest } else { word });
        found.or_else(|| {
            let (user, _) = word.split(['/', '?']).next()?.rsplit_once('@')?;
            Some(Login { user, password: None, is_sure: false })
        })
    })
}

/// Go's `user:password@tcp(host)`, Oracle's `user/password@host:1521`, and `user:password@host/db`. `is_connection`
/// says that its name makes `text` an address.
pub fn without_scheme(text: &str, is_connection: bool) -> Option<Login<'_>> {
    // Without a port or a protocol after it, an `@` more likely belongs to a package or an e-mail address.
    let is_known = text.contains("oracle:") || (is_connection && !text.contains("://"));
    let is_address = |host: &str| is_known || host.starts_with("tcp(") || host.starts_with("unix(") || has_port(host);
    let Some((at, _)) = text.rmatch_indices('@').find(|&(at, _)| is_address(text[at + 1..].trim_start_matches('/')))
    else {
        return before_database(text);
    };
    let user_info = text[..at].split_once("thin:").map_or(&text[..at], |(_, login)| login);
    let (user, password) = user_info.split_once([':', '/'])?;
    let user = user.rsplit(['=', '"', '\'']).next()?;
    let is_user = !user.is_empty() && !user.contains(['$', ' ']) && !password.starts_with("//");
    is_user.then_some(Login { user, password: Some(password), is_sure: true })
}

/// `user:password@host/db` or `user:password@/db`, though not a package's `npm:name@latest/bin`.
fn before_database(text: &str) -> Option<Login<'_>> {
    let (login, address) = text.rsplit_once('@')?;
    let ((user, password), (host, _)) = (login.split_once(':')?, address.split_once('/')?);
    let user = user.rsplit('=').next()?;
    let is_login = template::is_name(user) && !matches!(user, "npm" | "jsr") && !password.contains(['/', ' ']);
    (is_login && is_plain_host(host)).then_some(Login { user, password: Some(password), is_sure: false })
}

/// `--user name:password`, which for a container is `user:group`.
pub fn after_flag(value: &str) -> Option<Login<'_>> {
    let (user, password) =
        split_user(value.trim_start_matches("--user=")).filter(|(_, password)| password.len() >= 6)?;
    let could_be_group =
        password.parse::<u32>().is_ok() || password.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    Some(Login { user, password: Some(password), is_sure: !could_be_group })
}

fn with_password<'t>(scheme: &str, rest: &'t str) -> Option<Login<'t>> {
    let (user, rest) = split_user(rest).filter(|(user, _)| !user.contains(['/', '?', '[', ' ']))?;
    let password = &rest[..password_length(rest)?];
    let is_port = |port: &str| {
        port.parse::<u16>().is_ok() || port == "*" || template::leading(port).is_some_and(|v| v.range.end == port.len())
    };
    let after_port =
        password.find(['/', '?', ' ', ',', ';']).filter(|&end| is_port(&password[..end])).map(|end| &password[end..]);
    // A query would have a `=` in it.
    let after_port = after_port.filter(|rest| !rest.starts_with('?') || rest.contains(['=', ' ']));
    // `host:5432/db?user=me@example.com`, `host:8080/@scope/name` and `git@host:owner/name@v1` have no password.
    let is_another_word = |path: &str| path.starts_with(' ') && password.len() - path.len() >= "443".len();
    let is_path = after_port.is_some_and(|path| scheme.contains("http") || is_another_word(path) || is_in_query(path))
        || (user.contains('@') && scheme.contains("ssh"));
    (!is_path).then_some(Login { user, password: Some(password), is_sure: after_port.is_none() })
}

/// Splits at the first colon outside a variable.
fn split_user(text: &str) -> Option<(&str, &str)> {
    let start = template::leading(text).map_or(0, |variable| variable.range.end);
    let colon = start + text[start..].find(':')?;
    Some((&text[..colon], &text[colon + 1..]))
}

/// A later `@` belongs to the password, unless it is plainly in the URL's path or query or in another word.
fn password_length(rest: &str) -> Option<usize> {
    let mut signs = rest.match_indices('@').map(|(at, _)| at);
    let mut end = signs.next()?;
    for at in signs {
        let between = &rest[end + 1..at];
        let (host, after_host) =
            between.split_at(between.find(['/', '?', ' ', ';', '"', '\'']).unwrap_or(between.len()));
        // An e-mail address in a query has no port or path after it.
        let next = &rest[at + 1..];
        let is_address_next = has_port(next) || next.split_once('/').is_some_and(|(name, _)| is_plain_host(name));
        let is_query = is_in_query(after_host) && !is_address_next;
        if !after_host.is_empty() && (is_surely_host(host) || is_query || after_host.contains(" -")) {
            break;
        }
        end = at;
    }
    Some(end)
}

fn is_surely_host(host: &str) -> bool {
    host == "localhost"
        || has_port(host)
        || host.starts_with("${")
        || (is_plain_host(host) && host.len() > 4 && host.contains('.'))
}

fn is_plain_host(host: &str) -> bool {
    host.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b".-".contains(&byte))
}

/// Whether the end of `path` is in the value of a `?name=` or a `;name=`.
fn is_in_query(path: &str) -> bool {
    let name = path.rsplit_once('=').and_then(|(before, _)| before.rsplit_once(['?', '&', ';'])).map(|(_, name)| name);
    name.is_some_and(|name| name.len() >= 4 && template::is_name(name))
}

fn has_port(address: &str) -> bool {
    let is_host = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let after_host = address.trim_start_matches(is_host);
    let host = &address[..address.len() - after_host.len()];
    let port = after_host.strip_prefix(':').and_then(|rest| rest.split(|c| !is_host(c)).next());
    !matches!(host, "" | "sha256" | "npm") && port.is_some_and(|port| port.parse::<u16>().is_ok())
}
