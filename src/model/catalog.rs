//! What is known of popular servers, from `data/catalog.tsv`. `docs/packages.md` explains its columns.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{Ecosystem, Endpoint, Package, tsv};
use crate::values::wildcard::Wildcard;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The vendor has shut the endpoint. The detail is the month.
    Retired,
    Unpublished,
    /// Of the names that the pattern covers, only those in the detail are known to exist.
    Only,
    /// The option in the detail no longer does anything.
    Ignores,
    /// It does not work without one of the terms in the detail.
    Needs,
    IsClient,
    ServesFiles,
    /// The package installs the command in the detail.
    Command,
    /// Many packages install a command of this name, so it says nothing about which one runs.
    Generic,
    /// Anyone can get a host under this domain.
    OpenDomain,
    /// Anyone can publish images on this registry.
    OpenRegistry,
    /// A name for the registry of images that name none.
    DefaultRegistry,
    /// npm runs this host, so a registry there is the public one.
    NpmDomain,
}

pub struct Row {
    subjects: &'static str,
    pub fact: Fact,
    /// The row holds only for an entry that has this.
    pub when: Option<Term>,
    pub detail: Option<&'static str>,
    /// A package, a URL, or a path on the same host.
    pub instead: Option<&'static str>,
    pub advice: Option<&'static str>,
    /// Whether the vendor says so. Only then may the row fail a build.
    pub confirmed: bool,
    pub source: &'static str,
}

/// Something that an entry may have. A `*` in a name or a value is a wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Variable {
        name: &'static str,
        value: Option<&'static str>,
    },
    Argument(&'static str),
    /// Any argument that is not an option. The text says what it is for.
    Operand(&'static str),
    Header(&'static str),
    OauthClient,
    /// The client with this id, which needs nothing more.
    Client(&'static str),
    /// The server reads a `.env` file by itself.
    Dotenv,
    Sse,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Package(Ecosystem),
    Command,
    Host,
    /// With its path, which has no `/` at the end.
    Url(&'static str),
}

#[derive(Default)]
struct Index {
    by_name: HashMap<&'static str, Vec<(Subject, &'static Row)>>,
    by_pattern: Vec<(Wildcard, Subject, &'static Row)>,
    /// The package that installs each command.
    commands: HashMap<&'static str, (Ecosystem, &'static str)>,
}

const TABLE: &str = include_str!("../../data/catalog.tsv");

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| tsv::rows(TABLE).filter_map(Row::parse).collect());
static INDEX: LazyLock<Index> = LazyLock::new(Index::build);

pub fn about_package(package: &Package) -> impl Iterator<Item = &'static Row> {
    let is_about = |subject| {
        subject == Subject::Package(package.ecosystem)
            || (subject == Subject::Command && (package.is_command || package.is_guess))
    };
    INDEX.named(&package.name, move |subject| is_about(subject) && !package.is_foreign)
}

pub fn about_endpoint(endpoint: &Endpoint) -> impl Iterator<Item = &'static Row> {
    let path = endpoint.path.trim_end_matches('/');
    let is_about = move |subject| matches!(subject, Subject::Url(pattern) if matches(pattern, path));
    INDEX.named(&endpoint.host, is_about)
}

pub fn says(package: &Package, fact: Fact) -> bool {
    about_package(package).any(|row| row.fact == fact)
}

pub fn says_of_host(host: &str, fact: Fact) -> bool {
    INDEX.named(host, |subject| subject == Subject::Host).any(|row| row.fact == fact)
}

/// The hosts of which the table says this.
pub fn hosts(fact: Fact) -> impl Iterator<Item = &'static str> {
    let subjects = ROWS.iter().filter(move |row| row.fact == fact).flat_map(|row| row.subjects.split(' '));
    subjects.filter_map(|subject| subject.strip_prefix("host:"))
}

/// The well-known package that installs this command.
pub fn package_of_command(command: &str) -> Option<(Ecosystem, &'static str)> {
    INDEX.commands.get(command).copied()
}

/// The vendor's word that this endpoint is shut.
pub fn retirement(endpoint: &Endpoint) -> Option<&'static Row> {
    about_endpoint(endpoint).find(|row| row.fact == Fact::Retired && row.confirmed)
}

/// The URL that replaces a retired one, if changing the URL is all that it takes.
pub fn successor(endpoint: &Endpoint) -> Option<String> {
    about_endpoint(endpoint).find(|row| row.fact == Fact::Retired && row.advice.is_none())?.url_for(endpoint)
}

/// Whether `text` fits a pattern of the table.
pub fn matches(pattern: &str, text: &str) -> bool {
    pattern == text || (pattern.contains('*') && Wildcard::new(pattern).matches(text))
}

impl Row {
    fn parse(
        [subjects, fact, when, detail, instead, advice, confirmed, _checked, source]: tsv::Row<9>,
    ) -> Option<Self> {
        let fact = match fact? {
            "retired" => Fact::Retired,
            "unpublished" => Fact::Unpublished,
            "only" => Fact::Only,
            "ignores" => Fact::Ignores,
            "needs" => Fact::Needs,
            "is-client" => Fact::IsClient,
            "serves-files" => Fact::ServesFiles,
            "command" => Fact::Command,
            "generic" => Fact::Generic,
            "open-domain" => Fact::OpenDomain,
            "open-registry" => Fact::OpenRegistry,
            "default-registry" => Fact::DefaultRegistry,
            "npm-domain" => Fact::NpmDomain,
            _ => return None,
        };
        let (when, confirmed) = (when.and_then(Term::parse), confirmed == Some("yes"));
        Some(Self { subjects: subjects?, fact, when, detail, instead, advice, confirmed, source: source? })
    }

    /// What a server needs one of, with the usual choice first.
    pub fn alternatives(&self) -> impl Iterator<Item = Term> + Clone + use<> {
        self.detail.unwrap_or_default().split(" | ").filter_map(Term::parse)
    }

    /// The URL to use in place of `endpoint`.
    pub fn url_for(&self, endpoint: &Endpoint) -> Option<String> {
        let instead = self.instead?;
        Some(if instead.starts_with('/') { format!("https://{}{instead}", endpoint.host) } else { instead.to_owned() })
    }

    /// For a row of the kind `Only`: whether this name is one of those that exist.
    pub fn lists(&self, name: &str) -> bool {
        let prefix = Ecosystem::split(self.subjects).map_or("", |(_, pattern)| pattern.trim_end_matches('*'));
        name.strip_prefix(prefix).is_some_and(|rest| self.detail.unwrap_or_default().split(' ').any(|it| it == rest))
    }

    /// For a row of the kind `Only`: the names that do exist.
    pub fn known_names(&self) -> impl Iterator<Item = String> {
        self.detail.unwrap_or_default().split(' ').filter_map(|part| {
            let (_, pattern) = Ecosystem::split(self.subjects)?;
            Some(pattern.replace('*', part))
        })
    }
}

impl Term {
    fn parse(text: &'static str) -> Option<Self> {
        Some(match text.split_once(':').unwrap_or((text, "")) {
            ("env", variable) => match variable.split_once('=') {
                Some((name, value)) => Self::Variable { name, value: Some(value) },
                None => Self::Variable { name: variable, value: None },
            },
            ("arg", argument) => Self::Argument(argument),
            ("operand", purpose) => Self::Operand(purpose),
            ("header", name) => Self::Header(name),
            ("client", id) => Self::Client(id),
            ("oauth-client", "") => Self::OauthClient,
            ("dotenv", "") => Self::Dotenv,
            ("sse", "") => Self::Sse,
            _ => return None,
        })
    }
}

impl Subject {
    /// With the name or host that it is found by.
    fn parse(text: &'static str) -> Option<(Self, &'static str)> {
        if let Some(address) = text.strip_prefix("https://") {
            let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
            return Some((Self::Url(path), host));
        }
        if let Some(host) = text.strip_prefix("host:") {
            return Some((Self::Host, host));
        }
        let package = || Ecosystem::split(text).map(|(ecosystem, name)| (Self::Package(ecosystem), name));
        text.strip_prefix("command:").map(|command| (Self::Command, command)).or_else(package)
    }
}

impl Index {
    fn build() -> Self {
        let mut index = Self::default();
        for row in ROWS.iter() {
            for (subject, name) in row.subjects.split(' ').filter_map(Subject::parse) {
                if let (Fact::Command, Subject::Package(ecosystem), Some(command)) = (row.fact, subject, row.detail) {
                    index.commands.insert(command, (ecosystem, name));
                } else if name.contains('*') {
                    index.by_pattern.push((Wildcard::new(name), subject, row));
                } else {
                    index.by_name.entry(name).or_default().push((subject, row));
                }
            }
        }
        index
    }

    /// The rows for the very name come before those for a pattern.
    fn named(&self, name: &str, is_about: impl Fn(Subject) -> bool + Copy) -> impl Iterator<Item = &'static Row> {
        let exact = self.by_name.get(name).into_iter().flatten().filter(move |(subject, _)| is_about(*subject));
        let patterns =
            self.by_pattern.iter().filter(move |(pattern, subject, _)| is_about(*subject) && pattern.matches(name));
        exact.map(|(_, row)| *row).chain(patterns.map(|(.., row)| *row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_complete() {
        assert_eq!(ROWS.len(), TABLE.lines().skip(1).count());
        for cells @ [_, _, when, .., checked, _] in tsv::rows::<9>(TABLE) {
            let row = Row::parse(cells).unwrap();
            for subject in row.subjects.split(' ') {
                match Subject::parse(subject).unwrap() {
                    (Subject::Package(ecosystem), name) => assert_eq!(name, ecosystem.normalise(name)),
                    (Subject::Url(path), _) => assert!(!path.ends_with('/'), "{subject}"),
                    (Subject::Command | Subject::Host, _) => {}
                }
            }
            if row.fact == Fact::Needs {
                assert_eq!(row.alternatives().count(), row.detail.unwrap().split('|').count(), "{cells:?}");
            }
            assert_eq!(row.when.is_some(), when.is_some(), "{cells:?}");
            assert!(row.source.starts_with("https://"), "{cells:?}");
            assert!(checked.unwrap().parse::<jiff::civil::Date>().is_ok(), "{cells:?}");
        }
    }

    #[test]
    fn no_row_leads_to_an_address_that_is_itself_gone() {
        for url in ROWS.iter().filter_map(|row| Endpoint::parse(row.instead?).ok()) {
            assert!(about_endpoint(&url).all(|row| row.fact == Fact::Needs), "{}", url.host);
        }
    }
}
