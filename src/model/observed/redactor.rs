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
    credentials: BTreeSet<String>,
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
        // Judged as it would be in a file, so that one set of rules says what a credential is.
        let setting = serde_json::json!({ "env": { name: value } }).to_string();
        let document = Document::open(Default::default(), String::new(), setting.as_bytes(), Format::Json);
        if let Some(value) = document.root().and_then(|root| root.get("env")?.text_at(name)) {
            self.add_secrets_of(value);
        }
    }

    pub fn add_credentials_of(&mut self, other: &Self) {
        self.credentials.extend(other.credentials.iter().cloned());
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

    /// At most `most` characters of `text`, fit to be shown. Cutting comes last, since half a secret looks like none.
    pub fn clipped(&self, text: &str, most: usize) -> String {
        let places = places(text, self.values()).chain(self.fragments(text)).collect();
        safe::clip(&secrets::masked(&without(text, places)), most).into_owned()
    }

    /// Only whole values go from a tool's name: `github_pull` shares a fragment with many a token.
    pub fn name(&self, name: &str) -> String {
        let shown = secrets::masked(&without(name, places(name, self.values()).collect()));
        safe::clip(&shown, LONGEST_NAME).into_owned()
    }

    fn values(&self) -> impl Iterator<Item = &String> {
        self.credentials.union(&self.private)
    }

    /// A server may cut a value short, or escape parts of it in its own way.
    fn fragments(&self, text: &str) -> Vec<Span> {
        let is_address = |value: &&String| value.contains(":/") || value.contains("%2F") || value.starts_with('/');
        let values = self.credentials.iter().chain(self.private.iter().filter(|value| !is_address(value)));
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

    /// `text` as it would be with anybody's credentials.
    pub fn without_credentials(&self, text: &str) -> String {
        let credentials = self.credentials.iter().filter(|credential| credential.len() >= DISTINCTIVE);
        without(text, places(text, credentials).collect())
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

fn places<'v>(text: &str, values: impl Iterator<Item = &'v String>) -> impl Iterator<Item = Span> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    values.flat_map(|value| text.match_indices(value.as_str())).filter_map(move |(start, value)| {
        let end = start + value.len();
        let stands_alone = !text[..start].ends_with(is_word) && !text[end..].starts_with(is_word);
        (stands_alone || value.len() >= DISTINCTIVE).then(|| Span::new(start, end))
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
