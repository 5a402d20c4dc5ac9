//! Takes out of a server's words every value that it was given, and whatever else looks like a secret.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashSet;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use crate::base::safe;
use crate::model::document::Document;
use crate::secrets;
use crate::syntax::{Format, Source, Span, Text};

/// A value this long is no part of another word by chance.
const DISTINCTIVE: usize = 8;
/// Below this, a setting such as `1` or `dev` gives nothing away, and hiding it would garble the rest.
const SHORTEST: usize = 4;
const LONGEST_NAME: usize = 200;
const LONGEST_QUOTE: usize = 300;

#[derive(Clone, Default)]
pub struct Redactor {
    /// The credentials that the server was given.
    credentials: BTreeSet<String>,
    /// Those that it could find by itself, such as the ones that this process inherited.
    within_reach: BTreeSet<String>,
    /// Values that nothing marks as secret, but that the configuration does not show either.
    private: BTreeSet<String>,
}

impl Redactor {
    /// A value from the environment, an env file or a header.
    pub fn add(&mut self, name: &str, value: &str) {
        self.add_if_credential(name, value);
        let is_telling = |form: &String| form.len() >= SHORTEST && !matches!(form.as_str(), "true" | "false");
        self.private.extend(spellings(value).filter(is_telling));
    }

    /// One of the many variables that a server merely inherits.
    pub fn add_if_credential(&mut self, name: &str, value: &str) {
        // The shell's `PWD` is a folder, whatever the name means elsewhere.
        if name == "PWD" {
            return;
        }
        self.add_secrets_in(&serde_json::json!({ "env": { name: value } }));
    }

    /// The credentials in a command's arguments, once their variables are filled in.
    pub fn add_command_line(&mut self, command: &str, args: &[String]) {
        self.add_secrets_in(&serde_json::json!({ "command": command, "args": args }));
    }

    /// Judges the entry as it would be in a file, so that one set of rules says what a credential is.
    fn add_secrets_in(&mut self, entry: &Value) {
        let document = Document::open(Default::default(), String::new(), entry.to_string().as_bytes(), Format::Json);
        let Some(root) = document.root() else { return };
        let settings = root.members_at("env").iter().filter_map(|setting| setting.value.text());
        settings.chain(root.texts_at("args")).for_each(|value| self.add_secrets_of(value));
    }

    pub fn add_credentials_of(&mut self, other: &Self) {
        self.within_reach.extend(other.credentials.union(&other.within_reach).cloned());
    }

    /// The parts of a configuration's value that reports hide.
    pub fn add_secrets_of(&mut self, text: &Text) {
        let is_hidden = |(start, character): (usize, char)| {
            (text.slice(start..start + character.len_utf8()).holds_secret(), character)
        };
        let characters: Vec<_> = text.raw().char_indices().map(is_hidden).collect();
        for run in characters.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0) {
            self.credentials.extend(spellings(&run.iter().map(|(_, character)| character).collect::<String>()));
        }
    }

    /// The credentials among a call's arguments.
    pub fn add_arguments(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(members) => members.iter().for_each(|(name, inner)| self.add_arguments(name, inner)),
            Value::Array(items) => items.iter().for_each(|item| self.add_arguments(name, item)),
            Value::String(text) => self.add_if_credential(name, text),
            Value::Number(number) => self.add_if_credential(name, &number.to_string()),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// At most `most` characters of `text`, fit to be shown. Cutting comes last, since half a secret looks like none.
    pub fn clipped(&self, text: &str, most: usize) -> String {
        // `mysql -phunter2` glues a password to a letter, but `test` is no reason to spoil `latest`.
        let (stock, own): (Vec<_>, Vec<_>) =
            self.all_credentials().partition(|value| secrets::is_stock_password(value));
        let credentials = places(text, own.into_iter(), SHORTEST).chain(places(text, stock.into_iter(), DISTINCTIVE));
        let places = credentials.chain(places(text, self.private.iter(), DISTINCTIVE)).chain(self.fragments(text));
        safe::clip(&secrets::masked(&without(text, places.collect())), most).into_owned()
    }

    /// A tool's name, fit to be shown or recorded. One that is valid is an identity, and loses nothing but a credential.
    pub fn name(&self, name: &str) -> String {
        let is_valid = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        let shown = if is_valid {
            secrets::without_credentials(&self.without_credentials(name))
        } else {
            self.for_review(name)
        };
        safe::clip(&shown, LONGEST_NAME).into_owned()
    }

    /// Text for the model, without the values that the server was given. Nothing goes for its looks, or a server could
    /// hide words from a reviewer by making them look secret.
    pub fn for_review(&self, text: &str) -> String {
        let text = self.without_credentials(text);
        let private =
            self.private.iter().filter(|value| value.len() >= DISTINCTIVE && !secrets::is_stock_password(value));
        secrets::without_credentials(&without(&text, places(&text, private, DISTINCTIVE).collect()))
    }

    /// `text` as it would be with anybody's credentials.
    pub fn without_credentials(&self, text: &str) -> String {
        // Someone's password `postgres` is no reason for their record to lack that word.
        let is_word =
            |value: &str| value.bytes().all(|byte| byte.is_ascii_alphabetic()) && value.len() < 2 * DISTINCTIVE;
        let is_distinctive = |value: &&String| match is_word(value) || value.parse::<f64>().is_ok() {
            true => {
                value.len() >= DISTINCTIVE && self.credentials.contains(*value) && !secrets::is_stock_password(value)
            }
            false => value.len() > SHORTEST,
        };
        without(text, places(text, self.all_credentials().filter(is_distinctive), DISTINCTIVE).collect())
    }

    fn all_credentials(&self) -> impl Iterator<Item = &String> {
        self.credentials.union(&self.within_reach)
    }

    /// A server may cut a value short, or escape parts of it in its own way.
    fn fragments(&self, text: &str) -> Vec<Span> {
        let is_address = |value: &&String| value.contains(":/") || value.contains("%2F") || value.starts_with('/');
        let values = self.all_credentials().chain(self.private.iter().filter(|value| !is_address(value)));
        let known: HashSet<_> = values.flat_map(|value| value.as_bytes().windows(DISTINCTIVE)).collect();
        let shared = text.as_bytes().windows(DISTINCTIVE).enumerate().filter(|(_, window)| known.contains(window));
        shared
            .map(|(at, _)| Span::new(text.floor_char_boundary(at), text.ceil_char_boundary(at + DISTINCTIVE)))
            .collect()
    }

    /// The start of `text`, on one line and without a terminal's colours.
    pub fn quote(&self, text: &str) -> String {
        safe::clip(&self.lines(text).join(" "), LONGEST_QUOTE).into_owned()
    }

    /// The lines of `text` that are not blank, without a terminal's colours.
    pub fn lines(&self, text: &str) -> Vec<String> {
        let shown = self.clipped(&anstream::adapter::strip_str(text).to_string(), usize::MAX);
        let lines = shown.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.map(|line| safe::clip(line, LONGEST_QUOTE).into_owned()).collect()
    }
}

/// How a server may repeat a value: line by line, without its scheme, decoded, in JSON or in a URL.
fn spellings(value: &str) -> impl Iterator<Item = String> {
    let quoted = Value::from(value).to_string();
    let token = value.split_once(' ').map(|(_, token)| token).filter(|token| token.len() >= DISTINCTIVE);
    let lines = value.lines().filter(|line| line.len() >= DISTINCTIVE);
    let encoded = [
        quoted[1..quoted.len() - 1].to_owned(),
        percent_decode_str(value).decode_utf8_lossy().into_owned(),
        utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
    ];
    let parts = lines.chain(token).chain([value]).map(|part| part.trim().to_owned());
    parts.chain(encoded).chain(basic_password(token.unwrap_or(value))).filter(|form| !form.is_empty())
}

/// The password in the base64 of `user:password`.
fn basic_password(encoded: &str) -> Option<String> {
    let login = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    Some(login.split_once(':')?.1.to_owned())
}

/// Where the values stand. One that is shorter than `least_inside_a_word` must stand alone.
fn places<'v>(
    text: &str,
    values: impl Iterator<Item = &'v String>,
    least_inside_a_word: usize,
) -> impl Iterator<Item = Span> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    values.flat_map(|value| text.match_indices(value.as_str())).filter_map(move |(start, value)| {
        let end = start + value.len();
        let stands_alone = !text[..start].ends_with(is_word) && !text[end..].starts_with(is_word);
        (stands_alone || value.len() >= least_inside_a_word).then(|| Span::new(start, end))
    })
}

fn without(text: &str, places: Vec<Span>) -> String {
    let source = Source::detached(text);
    source.hide(places);
    source.masked(source.whole())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_a_value_however_it_is_spelt_and_spares_other_words() {
        let mut redactor = Redactor::default();
        [("A", "one \"two\"/three"), ("B", "info"), ("C", "1")]
            .iter()
            .for_each(|(name, value)| redactor.add(name, value));
        let said = r#"one \"two\"/three, one%20%22two%22%2Fthree, info, get_info, 1"#;
        assert_eq!(redactor.quote(said), "••••, ••••, ••••, get_info, 1");
    }

    #[test]
    fn removes_a_value_that_was_cut_escaped_or_decoded() {
        let mut redactor = Redactor::default();
        redactor.add("A", "greengageé");
        redactor.add("B", "github_plum-orchard-lane");
        redactor.add("Authorization", &format!("Basic {}", BASE64_STANDARD.encode("bob:sloe")));
        redactor.add("C", "https://a.example/one");
        let said = r"greengage\u00e9, github_plum-or..., bob:sloe, https://b.example";
        assert_eq!(redactor.quote(said), r"••••\u00e9, ••••..., bob:••••, https://b.example");
        assert_eq!(redactor.name("github_pull"), "github_pull");
    }

    #[test]
    fn spares_a_complaint_about_a_credential() {
        let said = "token: undefined; GITHUB_TOKEN: environment variable is required";
        assert_eq!(Redactor::default().quote(said), said);
    }

    #[test]
    fn removes_the_password_out_of_an_inherited_address() {
        let mut redactor = Redactor::default();
        redactor.add_if_credential("DATABASE", &format!("postgres://app:{}@db/shop", "marmalade"));
        redactor.add_if_credential("LANG", "english");
        assert_eq!(redactor.quote("\u{1b}[31mrefused\u{1b}[0m marmalade\nin english"), "refused •••• in english");
    }
}
