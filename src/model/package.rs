//! A package or image as a launcher is asked for it.

use std::fmt;

use super::catalog::{self, Fact};
use crate::syntax::Text;
use crate::values::version::{Scheme, Version, Versions};
use crate::values::{path, template};

const PRERELEASE_WORDS: [&str; 5] = ["alpha", "beta", "rc", "pre", "dev"];
/// How far git abbreviates a commit's name.
const SHORTEST_COMMIT: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Npm,
    Pypi,
    Oci,
}

impl Ecosystem {
    pub const ALL: [Self; 3] = [Self::Npm, Self::Pypi, Self::Oci];

    pub fn prefix(self) -> &'static str {
        match self {
            Self::Npm => "npm:",
            Self::Pypi => "pypi:",
            Self::Oci => "oci:",
        }
    }

    /// Splits `npm:name`.
    pub fn split(id: &str) -> Option<(Self, &str)> {
        Self::ALL.into_iter().find_map(|ecosystem| Some((ecosystem, id.strip_prefix(ecosystem.prefix())?)))
    }

    pub fn scheme(self) -> Scheme {
        match self {
            Self::Npm | Self::Oci => Scheme::Semver,
            Self::Pypi => Scheme::Pep440,
        }
    }

    /// The versions that a policy or an advisory names. For an image, that may be a digest.
    pub fn range(self, text: &str) -> Option<Versions> {
        match self {
            Self::Oci if digest(text) == Some(text) => Some(Versions::Digest(text.to_owned())),
            Self::Oci if !text.contains([' ', ',', '|']) => {
                Versions::range(self.scheme(), version_in_tag(text).unwrap_or(text))
            }
            _ => Versions::range(self.scheme(), text),
        }
    }

    /// Where the name stops and a version or extras begin.
    fn name_end(self, spec: &str) -> Option<usize> {
        match self {
            Self::Npm => spec.match_indices('@').map(|(at, _)| at).find(|&at| at > 0),
            Self::Pypi => spec.find(['[', '@', '=', '<', '>', '~', '!', ' ', ';']).filter(|&end| end > 0),
            Self::Oci => {
                let image = spec.split('@').next()?;
                Some(image.rfind(':').filter(|&colon| !image[colon..].contains('/')).unwrap_or(image.len()))
            }
        }
    }

    /// The one spelling of the names that the registry treats alike.
    pub fn normalise(self, name: &str) -> String {
        match self {
            Self::Npm => name.to_ascii_lowercase(),
            Self::Pypi => {
                let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
                words.join("-").to_ascii_lowercase()
            }
            Self::Oci => {
                let name = name.trim_start_matches("docker://").to_ascii_lowercase().replacen(":443/", "/", 1);
                let is_default = |host: &str| host.contains('.') && catalog::says_of_host(host, Fact::DefaultRegistry);
                let short =
                    name.split_once('/').filter(|(host, _)| is_default(host)).map_or(&*name, |(_, short)| short);
                short.strip_prefix("library/").unwrap_or(short).to_owned()
            }
        }
    }
}

#[derive(Clone)]
pub struct Package {
    pub ecosystem: Ecosystem,
    /// The whole argument.
    pub spec: Text,
    pub written_name: Text,
    pub name: String,
    /// A version, range, tag or digest; for pip, with its operator.
    pub version: Option<Text>,
    /// An alias, a git or URL spec, or a folder: the name does not say what is installed.
    pub is_foreign: bool,
    /// Only the name of a command is known, and a package of another name may supply it.
    pub is_command: bool,
    /// Nothing says which registry the name belongs to.
    pub is_guess: bool,
}

impl Package {
    pub fn parse(ecosystem: Ecosystem, spec: &Text) -> Self {
        let (raw, blanked) = (spec.raw(), template::blanked(spec.raw()));
        let name_end = ecosystem.name_end(&blanked).unwrap_or(raw.len());
        let extras = blanked[name_end..].strip_prefix('[').and_then(|rest| rest.find(']')).map_or(0, |end| end + 2);
        let version = raw[name_end + extras..].trim_start_matches(['@', ':', ' ']).trim_end();
        Self {
            ecosystem,
            spec: spec.clone(),
            written_name: spec.slice(..name_end),
            name: ecosystem.normalise(&raw[..name_end]),
            version: (!version.is_empty()).then(|| spec.part(version)),
            is_foreign: ecosystem != Ecosystem::Oci
                && is_foreign(raw, &blanked[..name_end], &blanked[name_end + extras..]),
            is_command: false,
            is_guess: false,
        }
    }

    /// The well-known package that installs this command, or else the package of the same name.
    pub fn of_command(ecosystem: Ecosystem, command: &Text) -> Self {
        let namesake = Self { is_command: true, is_foreign: false, ..Self::parse(ecosystem, command) };
        match catalog::package_of_command(command.raw()) {
            Some((registry, name)) if registry == ecosystem => {
                Self { name: name.to_owned(), is_command: false, ..namesake }
            }
            _ => namesake,
        }
    }

    /// The real package behind `alias@npm:real`, or behind a registry's tarball.
    pub fn aliased(&self) -> Option<Self> {
        let raw = self.spec.raw();
        let in_tarball = || raw.split_once("/-/")?.0.splitn(4, '/').nth(3);
        let real = raw.split_once("npm:").map(|(_, real)| real).or_else(in_tarball)?;
        Some(Self::parse(Ecosystem::Npm, &self.spec.part(real)))
    }

    /// The versions that may run. A tag such as `latest` may be any.
    pub fn versions(&self) -> Versions {
        let Some(written) = self.version.as_ref().map(Text::raw) else { return Versions::Any };
        let requested = |text| Versions::requested(self.ecosystem.scheme(), text);
        match (self.ecosystem, digest(written)) {
            // The digest alone decides what is pulled, whatever tag stands before it.
            (Ecosystem::Oci, Some(digest)) => Versions::Digest(digest.to_owned()),
            (Ecosystem::Oci, None) => version_in_tag(written).map_or(Versions::Any, requested),
            (Ecosystem::Npm | Ecosystem::Pypi, _) => requested(written),
        }
    }

    /// The one version that is asked for, without its operator. For an image, that may be a digest.
    pub fn exact_version(&self) -> Option<Text> {
        let written = self.version.as_ref()?;
        let is_whole = |text: &&str| Version::parse(self.ecosystem.scheme(), text).is_some();
        let exact = match self.ecosystem {
            Ecosystem::Oci => digest(written.raw()).or_else(|| version_in_tag(written.raw()).filter(is_whole)),
            Ecosystem::Npm | Ecosystem::Pypi => Some(written.raw().trim_start_matches(['=', ' '])).filter(is_whole),
        };
        exact.map(|exact| written.part(exact))
    }

    /// The `version` of a policy entry that admits only what is asked for here.
    pub fn pin(&self) -> Option<String> {
        let exact = self.exact_version()?;
        // In a policy, a bare `1.2` is any `1.2.x`.
        let is_short = self.ecosystem == Ecosystem::Pypi && exact.raw().matches('.').count() < 2;
        Some(format!("{}{}", if is_short { "==" } else { "" }, exact.raw()))
    }

    pub fn is_pinned(&self) -> bool {
        match self.ecosystem {
            _ if self.is_foreign => self.reference().is_some_and(stays_put),
            Ecosystem::Oci => {
                self.version.as_ref().is_some_and(|tag| digest(tag.raw()).is_some() || stays_put(tag.raw()))
            }
            Ecosystem::Npm | Ecosystem::Pypi => self.exact_version().is_some(),
        }
    }

    /// The branch, tag or commit of a git spec, or the version of an alias.
    fn reference(&self) -> Option<&str> {
        // pip writes `@REFERENCE#subdirectory=x`, and npm `#REFERENCE`.
        let (address, fragment) = self.spec.raw().split_once('#').unwrap_or((self.spec.raw(), ""));
        if self.ecosystem == Ecosystem::Npm && !fragment.is_empty() {
            return Some(fragment);
        }
        // An `@` before the path belongs to a user's name.
        let path = address.split_once("://").map_or(Some(address), |(_, rest)| Some(rest.split_once('/')?.1))?;
        path.rsplit_once('@').map(|(_, reference)| reference)
    }

    pub fn has_variable_name(&self) -> bool {
        self.written_name.raw().contains('$') || template::variables(self.written_name.raw()).next().is_some()
    }

    pub fn has_plain_name(&self) -> bool {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"@/._-:".contains(&byte);
        self.name.ends_with(|c: char| c.is_ascii_alphanumeric()) && self.name.bytes().all(is_plain)
    }

    /// The name that a package's own command usually has.
    pub fn command_name(&self) -> &str {
        path::file_name(&self.name)
    }
}

/// The `sha256:...` at the end of an image's version.
fn digest(version: &str) -> Option<&str> {
    let digest = version.rsplit('@').next()?;
    let (algorithm, hash) = digest.split_once(':')?;
    (algorithm.starts_with("sha") && is_hexadecimal(hash)).then_some(digest)
}

fn is_hexadecimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The version in a tag. A suffix names a variant, as in `1.2-alpine`, unless it says that this is a prerelease.
fn version_in_tag(tag: &str) -> Option<&str> {
    let (numbers, suffix) = tag.split_once('-').unwrap_or((tag, ""));
    let is_prerelease = PRERELEASE_WORDS.iter().any(|word| suffix.starts_with(word));
    numbers.trim_start_matches('v').starts_with(char::is_numeric).then_some(if is_prerelease { tag } else { numbers })
}

/// Whether a tag or a git reference looks like a release or a commit, and not like a branch such as `main`.
fn stays_put(reference: &str) -> bool {
    let is_fixed = |part: &str| {
        let is_commit = part.len() >= SHORTEST_COMMIT && is_hexadecimal(part);
        is_commit || part.trim_start_matches('v').starts_with(char::is_numeric)
    };
    reference.split(['-', '_', '/', '@']).any(is_fixed)
}

fn is_foreign(spec: &str, name: &str, version: &str) -> bool {
    name.contains([':', '\\'])
        || name.matches('/').count() != usize::from(name.starts_with('@'))
        || version.contains([':', '/', '\\'])
        || version.trim_start_matches(['@', ' ']).starts_with('.')
        || path::looks_like_path(spec)
        || path::has_extension(spec, &["tgz", "tar", "gz", "whl", "zip", "git", "py"])
}

/// `npm:name`, as a policy writes it.
impl fmt::Display for Package {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let prefix = self.ecosystem.prefix();
        if self.is_foreign {
            write!(out, "{prefix}{}", self.spec)
        } else if self.written_name.holds_secret() || self.written_name.raw().contains('$') {
            write!(out, "{prefix}{}", self.written_name)
        } else {
            write!(out, "{prefix}{}", self.name)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ecosystem::{Npm, Oci, Pypi};
    use super::*;

    #[test]
    fn a_name_that_can_move_is_no_pin() {
        for (ecosystem, spec, is_pinned) in [
            (Npm, "a@1.2.3", true),
            (Npm, "a@1.2", false),
            (Npm, "github:a/b#main", false),
            (Npm, "github:a/b#0a1b2c3", true),
            (Npm, "b@npm:a@1.2.3", true),
            (Pypi, "a==1.2", true),
            (Pypi, "a==1.*", false),
            (Pypi, "git+ssh://git@10.example/a/b", false),
            (Pypi, "git+https://a.example/b.git@main#subdirectory=v1", false),
            (Pypi, "git+https://a.example/b.git@v1.2#subdirectory=c", true),
            (Oci, "a:latest-arm64", false),
            (Oci, "a:v1.2-arm64", true),
            (Oci, "a:sha-0a1b2c3", true),
            (Oci, "a:latest@sha256:0a", true),
        ] {
            assert_eq!(Package::parse(ecosystem, &Text::detached(spec)).is_pinned(), is_pinned, "{spec}");
        }
    }

    #[test]
    fn a_pin_admits_its_own_launch_and_not_the_next() {
        for (ecosystem, spec, other) in [
            (Npm, "a@1.2.3-beta.1", "a@1.2.3"),
            (Pypi, "a==1.2", "a==1.2.1"),
            (Pypi, "a@1.0.0.post3", "a@1.0.0"),
            (Oci, "a:1.2.3-alpine", "a:1.2.3-rc.1"),
            (Oci, "a:1.2.3", "a:1.2.3@sha256:0a"),
            (Oci, "a:1.2.3@sha256:0a", "a:1.2.3@sha256:0b"),
        ] {
            let [package, other] = [spec, other].map(|spec| Package::parse(ecosystem, &Text::detached(spec)));
            let allowed = ecosystem.range(&package.pin().unwrap()).unwrap();
            assert!(package.versions().subset_of(&allowed) && !other.versions().subset_of(&allowed), "{spec}");
        }
    }
}
