//! Byte edits that keep a file's layout.

use super::{Location, Member, Node, Source, Span, Text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

/// A string as JSON and TOML both write it.
pub fn quote(value: &str) -> String {
    serde_json::Value::from(value).to_string()
}

/// The inside of a list that has each word as a string of its own.
pub fn items(words: &[Text]) -> String {
    words.iter().map(|word| quote(word.raw())).collect::<Vec<_>>().join(", ")
}

/// Replaces part of a string. There is no edit where `value` needs escapes, since TOML's 'literal' strings have none.
pub fn replace(text: &Text, value: &str) -> Option<Edit> {
    (!value.contains(['"', '\'', '\\']) && !value.contains(char::is_control)).then(|| Edit::new(text.span(), value))
}

/// What separates the item at `at` from the one before: a line end and its indentation, or a space.
pub fn separator(at: &Location) -> &str {
    let before = &at.source.text[..at.span.start as usize];
    let code = before.trim_end_matches([' ', '\t']);
    match code.strip_suffix('\n') {
        Some(rest) => &before[rest.strip_suffix('\r').unwrap_or(rest).len()..],
        None => " ",
    }
}

/// Adds JSON members in front of an existing one.
pub fn insert_before(member: &Member, additions: impl IntoIterator<Item = String>) -> Option<Edit> {
    let key = member.key.source().at(member.key.quoted_span()?);
    let text: String = additions.into_iter().map(|addition| format!("{addition},{}", separator(&key))).collect();
    Some(Edit::new(key.span.before(), text))
}

/// Adds variables to a JSON entry's `env`, which is made if there is none.
pub fn add_to_env(entry: &Node, variables: impl IntoIterator<Item = (String, String)>) -> Option<Edit> {
    let members = variables.into_iter().map(|(name, value)| format!("{}: {}", quote(&name), quote(&value)));
    let Some(env) = entry.get("env") else {
        let env = format!("\"env\": {{ {} }}", members.collect::<Vec<_>>().join(", "));
        return insert_before(entry.members().last()?, [env]);
    };
    match env.members().first() {
        Some(first) => insert_before(first, members),
        None if env.is_object() => {
            let inside = Span { start: env.at.span.start + 1, ..env.at.span }.before();
            Some(Edit::new(inside, format!(" {} ", members.collect::<Vec<_>>().join(", "))))
        }
        None => None,
    }
}

/// Removes these keys from a JSON object that has others. There are no edits where a comment would go with them.
pub fn remove_members(object: &Node, keys: &[&str]) -> Option<Vec<Edit>> {
    let (members, source) = (object.members(), &object.at.source);
    let is_removed = |member: &Member| keys.contains(&member.key.raw());
    let last_kept = members.iter().rposition(|member| !is_removed(member))?;
    let mut edits = Vec::new();
    for (index, member) in members.iter().enumerate().filter(|(_, member)| is_removed(member)) {
        let (start, end) = (member.key.quoted_span()?.start, member.value.at.span.end);
        // Each goes with one comma: the one after it, or at the object's end the one before it.
        let comma = match index < last_kept {
            true => Span { start: end, end: members[index + 1].key.quoted_span()?.start },
            false => Span { start: members[index - 1].value.at.span.end, end: start },
        };
        let span = Span { start: start.min(comma.start), end: end.max(comma.end) };
        edits.push((is_plain_comma(source, comma) && !has_comment(member)).then(|| Edit::new(span, ""))?);
    }
    Some(edits)
}

/// Puts `words` in place of a JSON entry's `command` and of its first `replaced` arguments.
pub fn replace_command(entry: &Node, replaced: usize, words: &[String]) -> Option<Vec<Edit>> {
    let (command, (program, args)) = (entry.member("command")?, words.split_first()?);
    let list = |between: &str| args.iter().map(|arg| quote(arg)).collect::<Vec<_>>().join(between);
    let Some(old) = entry.get("args") else {
        let key = entry.at.source.at(command.key.quoted_span()?);
        let text = format!("{},{}\"args\": [{}]", quote(program), separator(&key), list(", "));
        return Some(vec![Edit::new(command.value.at.span, text)]);
    };
    let new_args = match old.items() {
        [] => Edit::new(old.at.span, format!("[{}]", list(", "))),
        all @ [first, ..] => {
            let (between, replaced) = (format!(",{}", separator(&first.at)), all.get(..replaced)?);
            let gap = |pair: &[Node]| Span { start: pair[0].at.span.end, end: pair[1].at.span.start };
            if !replaced.windows(2).all(|pair| is_plain_comma(&entry.at.source, gap(pair))) {
                return None;
            }
            match replaced.last() {
                Some(last) => Edit::new(Span { end: last.at.span.end, ..first.at.span }, list(&between)),
                None => Edit::new(first.at.span.before(), list(&between) + &between),
            }
        }
    };
    let has_args = !args.is_empty() || (replaced == 0 && old.items().is_empty());
    has_args.then(|| vec![Edit::new(command.value.at.span, quote(program)), new_args])
}

/// Outside its strings, a member's JSON has a `/` only where a comment starts.
fn has_comment(Member { key, value }: &Member) -> bool {
    fn slashes_in_strings(node: &Node) -> usize {
        let in_members = node.members().iter().map(|it| slashes(&it.key.location()) + slashes_in_strings(&it.value));
        let in_items = node.items().iter().map(slashes_in_strings);
        node.text().map_or(0, |_| slashes(&node.at)) + in_members.chain(in_items).sum::<usize>()
    }
    fn slashes(at: &Location) -> usize {
        at.raw().matches('/').count()
    }
    slashes(&value.at.source.at(Span { start: key.span().end, ..value.at.span })) > slashes_in_strings(value)
}

/// Whether there is no comment between two items, nor a member that a later one of its name has replaced.
fn is_plain_comma(source: &Source, between: Span) -> bool {
    source.text.get(between.range()).is_some_and(|text| text.trim() == ",")
}
