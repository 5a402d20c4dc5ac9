//! A package or image as a launcher is asked for it.

use std::fmt;

use crate::syntax::Text;
use crate::values::version::{self, Versions};
use crate::values::{path, template};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
                let hubs = ["docker.io/", "index.docker.io/", "registry-1.docker.io/", "registry.hub.docker.com/"];
                let name = name.trim_start_matches("docker://").to_ascii_lowercase().replacen(":443/", "/", 1);
                let short = hubs.iter().find_map(|hub| name.strip_prefix(hub)).unwrap_or(&name);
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
        }
    }

    pub fn of_command(ecosystem: Ecosystem, command: &Text) -> Self {
        Self { is_command: true, is_foreign: false, ..Self::parse(ecosystem, command) }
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
        let Some(written) = self.version.as_ref().map(Text::raw) else { return Versions::full() };
        let versions = match self.ecosystem {
            Ecosystem::Npm => version::range(written),
            Ecosystem::Pypi => version::exact(written).map(Versions::singleton).or_else(|| version::range(written)),
            // The digest alone decides what is pulled, whatever tag stands before it.
            Ecosystem::Oci if written.contains(':') => None,
            // A tag's suffix names a variant, as in `1.2-alpine`.
            Ecosystem::Oci => written.split('-').next().and_then(version::range),
        };
        versions.unwrap_or_else(Versions::full)
    }

    pub fn is_pinned(&self) -> bool {
        let Some(written) = self.version.as_ref().map(Text::raw) else {
            return self.is_foreign && self.spec.raw().contains('#');
        };
        match self.ecosystem {
            _ if self.is_foreign => self.spec.raw().rsplit('/').next().is_some_and(|last| last.contains(['#', '@'])),
            Ecosystem::Oci => written.contains(|c: char| c.is_ascii_digit()),
            Ecosystem::Npm | Ecosystem::Pypi => {
                let is_long_python_version = written.starts_with("==") && !written.contains('*');
                is_long_python_version || self.versions().as_singleton().is_some()
            }
        }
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
