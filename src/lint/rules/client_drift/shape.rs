//! What a server runs or reaches, with its client's dialect set aside.

use std::borrow::Cow;

use crate::analysis::ConfigFile;
use crate::model::{Endpoint, Package, Server};
use crate::syntax::Text;
use crate::values::wildcard::UNKNOWN;
use crate::values::{path, template};

pub struct Shape<'s> {
    /// The command or the URL.
    head: Text,
    target: Target<'s>,
    /// The server's own arguments, without its launcher's.
    arguments: Vec<Word>,
}

enum Target<'s> {
    Address(Text, Cow<'s, Endpoint>, Word),
    Package(&'s Package),
    Program(Word),
    Unknown,
}

struct Word {
    at: Text,
    /// `None` where it cannot be compared: it has a variable or a secret, or tells the server which client this is.
    plain: Option<String>,
}

pub struct Difference {
    /// Completes "it has …".
    pub what: &'static str,
    pub here: Text,
    pub there: Text,
}

impl<'s> Shape<'s> {
    pub fn of(file: &ConfigFile, server: &'s Server) -> Self {
        let head = server.transport.as_ref().map_or(&server.name, |transport| transport.head()).clone();
        let word = |text: &Text| Word::new(file, text, text.raw());
        let launch = server.launch().filter(|launch| launch.scripts.is_empty() || !launch.packages.is_empty());
        let (target, arguments) = match (server.destination(), launch.and_then(|it| Some((it, it.steps.last()?)))) {
            (Some((url, endpoint)), _) => {
                let mut parameters: Vec<_> = endpoint.query.iter().flat_map(|query| query.split('&')).collect();
                parameters.retain(|parameter| !names_client(file, parameter) && !parameter.starts_with("utm_"));
                parameters.sort_unstable();
                let rest = format!("{}?{}", endpoint.path.trim_end_matches('/'), parameters.join("&"));
                let rest = Word::new(file, &url, &rest);
                (Target::Address(url, endpoint, rest), Vec::new())
            }
            (None, Some((launch, step))) => match launch.packages.first() {
                Some(package) => (Target::Package(package), step.rest.iter().map(word).collect()),
                None => {
                    let program = Word::new(file, &step.program, path::program_name(step.program.raw()));
                    (Target::Program(program), step.args.iter().map(word).collect())
                }
            },
            (None, None) => (Target::Unknown, Vec::new()),
        };
        Self { head, target, arguments }
    }

    pub fn difference(&self, other: &Self) -> Option<Difference> {
        let differ =
            |what, here: &Text, there: &Text| Some(Difference { what, here: here.clone(), there: there.clone() });
        match (&self.target, &other.target) {
            (Target::Unknown, _) | (_, Target::Unknown) => None,
            (Target::Address(here, ours, our_rest), Target::Address(there, theirs, their_rest)) => {
                let is_open = ours.has_open_authority || theirs.has_open_authority;
                let is_same_host = is_open || (&ours.host, ours.port) == (&theirs.host, theirs.port);
                if is_same_host && our_rest.agrees(their_rest) { None } else { differ("another URL", here, there) }
            }
            (Target::Package(ours), Target::Package(theirs)) if ours.name != theirs.name => {
                differ("another package", &ours.spec, &theirs.spec)
            }
            (Target::Package(ours), Target::Package(theirs)) if version(ours) != version(theirs) => {
                differ("another version", &ours.spec, &theirs.spec)
            }
            (Target::Program(ours), Target::Program(theirs)) if !ours.agrees(theirs) => {
                differ("another command", &ours.at, &theirs.at)
            }
            (Target::Package(_), Target::Package(_)) | (Target::Program(_), Target::Program(_)) => {
                self.other_arguments(other).and_then(|(here, there)| differ("other arguments", here, there))
            }
            (Target::Address(..), _) | (_, Target::Address(..)) => differ("another transport", &self.head, &other.head),
            _ => differ("another command", &self.head, &other.head),
        }
    }

    /// The first word that differs on each side. Order is set aside, since it seldom matters among flags.
    fn other_arguments<'a>(&'a self, other: &'a Self) -> Option<(&'a Text, &'a Text)> {
        let (ours, theirs) = (self.unmatched_in(other), other.unmatched_in(self));
        let open = |shape: &Self| shape.arguments.iter().filter(|word| word.plain.is_none()).count();
        // A word that cannot be compared may stand for any one on the other side.
        (ours.len() > open(other) || theirs.len() > open(self))
            .then(|| (ours.first().copied().unwrap_or(&self.head), theirs.first().copied().unwrap_or(&other.head)))
    }

    fn unmatched_in(&self, other: &Self) -> Vec<&Text> {
        let theirs: foldhash::HashSet<_> = other.arguments.iter().filter_map(Word::pieces).flatten().collect();
        let is_unmatched = |word: &&Word| word.pieces().is_some_and(|mut pieces| pieces.any(|it| !theirs.contains(it)));
        self.arguments.iter().filter(is_unmatched).map(|word| &word.at).collect()
    }
}

impl Word {
    fn new(file: &ConfigFile, at: &Text, written: &str) -> Self {
        // The project's or the plugin's folder is what a relative path starts from.
        let spelled = template::expand(written, |variable| match variable.name {
            "/" | "pathSeparator" => Some("/"),
            name if name.starts_with("workspace") || name == "CLAUDE_PROJECT_DIR" || file.kind.supplies(name) => {
                Some(".").filter(|_| !name.starts_with("user_config."))
            }
            _ => None,
        });
        let is_open = template::variables(&spelled).next().is_some()
            || spelled.contains(UNKNOWN)
            || at.holds_secret()
            || names_client(file, &spelled);
        let plain = spelled.replace('\\', "/").replace("=./", "=");
        Self { at: at.clone(), plain: (!is_open).then(|| plain.trim_start_matches("./").to_owned()) }
    }

    fn agrees(&self, other: &Self) -> bool {
        self.plain.is_none() || other.plain.is_none() || self.plain == other.plain
    }

    /// `--flag=value` is the same as `--flag value`.
    fn pieces(&self) -> Option<impl Iterator<Item = &str>> {
        self.plain.as_ref().map(|plain| plain.splitn(2, '='))
    }
}

fn names_client(file: &ConfigFile, word: &str) -> bool {
    word.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| part.eq_ignore_ascii_case(file.client().id))
}

fn version(package: &Package) -> &str {
    package.version.as_ref().map_or("latest", |version| version.raw().trim_start_matches(['=', '@']))
}
