//! The user and password in front of a host's name.

use crate::values::template;

pub struct Login<'t> {
    pub user: &'t str,
    pub password: Option<&'t str>,
    /// Otherwise the text could also be a port and a path, or a group.
    pub is_sure: bool,
}

impl<'t> Login<'t> {
    fn sure(user: &'t str, password: &'t str) -> Self {
        Self { user, password: Some(password), is_sure: true }
    }
}

/// `scheme://user:password@host`, Go's `user:password@tcp(host)` and Oracle's `user/password@host:1521`.
pub fn find(word: &str) -> Option<Login<'_>> {
    let first_at = word.find('@')?;
    let (scheme, rest) =
        word[..first_at].rfind("://").map_or((None, word), |end| (Some(&word[..end]), &word[end + 3..]));
    let at = rest.find('@')?;
    let host_end = rest[at..].find(['/', '?']).map_or(rest.len(), |end| at + end);
    let (user_info, host) = rest[..host_end].rsplit_once('@')?;
    match scheme {
        Some(scheme) => in_url(scheme, user_info),
        None => without_scheme(user_info, host),
    }
}

/// `--user name:password`, which for a container is `user:group`.
pub fn after_flag(value: &str) -> Option<Login<'_>> {
    let (user, password) =
        value.split_once(':').filter(|(user, password)| !user.contains('$') && password.len() >= 6)?;
    let could_be_group =
        password.parse::<u32>().is_ok() || password.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    Some(Login { user, password: Some(password), is_sure: !could_be_group })
}

fn in_url<'t>(scheme: &str, user_info: &'t str) -> Option<Login<'t>> {
    let after_variable = template::leading(user_info).map_or(0, |variable| variable.range.end);
    let Some(colon) = user_info[after_variable..].find(':').map(|colon| after_variable + colon) else {
        return (!user_info.contains('/')).then_some(Login { user: user_info, password: None, is_sure: false });
    };
    let (user, password) = (&user_info[..colon], &user_info[colon + 1..]);
    let could_be_port =
        password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok() || port.starts_with('$'));
    let is_path = user.contains('/') || (could_be_port && scheme.contains("http"));
    (!is_path).then_some(Login { user, password: Some(password), is_sure: !could_be_port })
}

/// Without a port or a protocol after it, an `@` more likely belongs to a package or an e-mail address.
fn without_scheme<'t>(user_info: &'t str, host: &str) -> Option<Login<'t>> {
    let has_port = host
        .rsplit_once(':')
        .is_some_and(|(name, port)| name != "sha256" && name != "npm" && port.parse::<u16>().is_ok());
    let user_info = user_info.split_once("thin:").map_or(user_info, |(_, login)| login);
    let (user, password) = user_info.split_once(':').or_else(|| user_info.split_once('/'))?;
    let user = user.rsplit('=').next()?;
    let is_address = has_port || host.starts_with("tcp(") || host.starts_with("unix(");
    (is_address && !user.is_empty() && !user.contains('$')).then(|| Login::sure(user, password))
}
