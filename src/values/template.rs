//! The one place that understands `${...}` and its kin.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `${env:NAME}`
    Env,
    /// `${env:NAME:-default}`
    EnvWithDefault,
    /// `${NAME}`
    Braced,
    /// `${NAME:-default}`
    BracedWithDefault,
    /// `$NAME`
    Dollar,
    /// `%NAME%`
    Percent,
    /// `{env:NAME}`
    BareEnv,
    /// `{file:path}`
    File,
    /// `${input:id}`
    Input,
    /// `${workspaceFolder}`
    Workspace,
    /// `${workspaceFolderBasename}`
    WorkspaceName,
    /// `${userHome}`
    Home,
    /// `${pathSeparator}` or `${/}`
    Separator,
    /// Anything else in `${...}`, such as `${config:x}` or `${env:api-key}`.
    Other,
}

impl Form {
    /// Whether the value comes from where the project is checked out, and not from the environment.
    pub fn is_location(self) -> bool {
        matches!(self, Self::Workspace | Self::WorkspaceName | Self::Home | Self::Separator)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable<'t> {
    pub form: Form,
    pub range: Range<usize>,
    pub name: &'t str,
    pub default: Option<&'t str>,
}

/// Everything in `text` that some client or shell would take for a variable.
pub fn variables(text: &str) -> impl Iterator<Item = Variable<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next + memchr::memchr3(b'$', b'%', b'{', &text.as_bytes()[next..])?;
            next = start + 1;
            if let Some(variable) = variable_at(text, start) {
                next = variable.range.end;
                return Some(variable);
            }
        }
    })
}

/// `text` with each variable replaced by what `value` gives; `None` leaves it as written.
pub fn expand<S: AsRef<str>>(text: &str, mut value: impl FnMut(&Variable) -> Option<S>) -> String {
    let mut expanded = String::with_capacity(text.len());
    let mut next = 0;
    for variable in variables(text) {
        if let Some(value) = value(&variable) {
            expanded.push_str(&text[next..variable.range.start]);
            expanded.push_str(value.as_ref());
            next = variable.range.end;
        }
    }
    expanded + &text[next..]
}

/// `text` with each variable blanked out, so that a search for a separator passes over it.
pub fn blanked(text: &str) -> String {
    expand(text, |variable| Some("_".repeat(variable.range.len())))
}

/// The variable that `text` starts with.
pub fn leading(text: &str) -> Option<Variable<'_>> {
    variable_at(text, 0)
}

/// The first `${A:-${B}}` in `text`. Clients end it at the first closing brace, or leave the inner variable as it is.
pub fn nested(text: &str) -> Option<Range<usize>> {
    let opens_default = |body: &str| body[name_length(body)..].starts_with(":-");
    let (start, _) = text.match_indices("${").find(|(start, _)| {
        let body = &text[start + 2..];
        opens_default(body.strip_prefix("env:").unwrap_or(body))
            && body.find(['{', '}']).is_some_and(|brace| body[..=brace].ends_with("${"))
    })?;
    let mut depth = 0;
    let length = text[start..].bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'}' && depth == 0
    })?;
    Some(start..start + length + 1)
}

pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name_length(name) == name.len() && !name.starts_with(|c: char| c.is_ascii_digit())
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

fn variable_at(text: &str, start: usize) -> Option<Variable<'_>> {
    let rest = &text[start..];
    if let Some(body) = rest.strip_prefix("${") {
        // Stopping at the next `{` keeps the scan linear, and finds the inner one of two nested variables.
        let end = body.find(['{', '}']).filter(|&end| body[end..].starts_with('}'))?;
        let (form, name, default) = braced(&body[..end]);
        return Some(Variable { form, range: start..start + end + 3, name, default });
    }
    if let Some(body) = rest.strip_prefix('{') {
        let end = body.find(['{', '}']).filter(|&end| body[end..].starts_with('}'))?;
        let (form, name) = match body[..end].split_once(':')? {
            ("env", name) if is_name(name) => (Form::BareEnv, name),
            ("file", path) if path.starts_with(|c: char| c.is_alphanumeric() || "~./".contains(c)) => {
                (Form::File, path)
            }
            _ => return None,
        };
        return Some(Variable { form, range: start..start + end + 2, name, default: None });
    }
    let body = rest.strip_prefix(['$', '%'])?;
    let name = Some(&body[..name_length(body)]).filter(|name| is_name(name))?;
    let end = start + 1 + name.len();
    if rest.starts_with('$') {
        return Some(Variable { form: Form::Dollar, range: start..end, name, default: None });
    }
    let is_percent_encoding = name.len() >= 2 && name.bytes().take(2).all(|byte| byte.is_ascii_hexdigit());
    let reads_as_name = name.len() > 2 && !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_variable = text[end..].starts_with('%') && name.len() > 1 && (!is_percent_encoding || reads_as_name);
    is_variable.then_some(Variable { form: Form::Percent, range: start..end + 1, name, default: None })
}

fn braced(body: &str) -> (Form, &str, Option<&str>) {
    let (head, default) = match body.as_bytes().windows(2).position(|pair| pair == b":-") {
        Some(at) => (&body[..at], Some(&body[at + 2..])),
        None => (body, None),
    };
    let (form, name) = match (head.split_once(':'), default) {
        (None, None) if head == "workspaceFolder" => (Form::Workspace, head),
        (None, None) if head == "workspaceFolderBasename" => (Form::WorkspaceName, head),
        (None, None) if head == "userHome" => (Form::Home, head),
        (None, None) if head == "pathSeparator" || head == "/" => (Form::Separator, head),
        (None, None) if is_name(head) => (Form::Braced, head),
        (None, Some(_)) if is_name(head) => (Form::BracedWithDefault, head),
        (Some(("env", name)), None) if is_name(name) => (Form::Env, name),
        (Some(("env", name)), Some(_)) if is_name(name) => (Form::EnvWithDefault, name),
        (Some(("input", id)), None) => (Form::Input, id),
        _ => (Form::Other, head),
    };
    (form, name, default)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forms(text: &str) -> Vec<(Form, &str)> {
        variables(text).map(|variable| (variable.form, variable.name)).collect()
    }

    #[test]
    fn tells_the_forms_apart() {
        assert_eq!(
            forms("${env:A} ${B:-x} $C/%APPDATA% ${input:d} ${/} ${env:api-key}"),
            [
                (Form::Env, "A"),
                (Form::BracedWithDefault, "B"),
                (Form::Dollar, "C"),
                (Form::Percent, "APPDATA"),
                (Form::Input, "d"),
                (Form::Separator, "/"),
                (Form::Other, "env:api-key"),
            ]
        );
    }

    #[test]
    fn braces_alone_make_a_variable_only_of_two_kinds() {
        let found = forms("{env:A} {file:~/key} {env: 'x'} {file: a} {id:1} {}");
        assert_eq!(found, [(Form::BareEnv, "A"), (Form::File, "~/key")]);
    }

    #[test]
    fn finds_a_variable_inside_a_default() {
        assert_eq!(nested("${A:-a} ${B:-${HOME}/b}:/data"), Some(8..23));
        assert_eq!(nested("${A:-a}/${B} ${C:-{x}}"), None);
    }

    #[test]
    fn percent_encoding_and_prices_are_not_variables() {
        assert_eq!(forms("a%2Cb%2Cc %C3%A9t%C3%A9 100% $5 ${ %Y%m"), []);
    }
}
