//! A package or image as a launcher is asked for it.

use std::fmt;

use super::version::{self, Versions};
use super::{path, template};
use crate::syntax::Text;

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
                let name = name.to_ascii_lowercase();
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
}

impl Package {
    pub fn parse(ecosystem: Ecosystem, spec: &Text) -> Self {
        let raw = spec.raw();
        // A variable may hold any of the separators.
        let blanked = template::expand(raw, |variable| Some("_".repeat(variable.range.len())));
        let name_end = match ecosystem {
            Ecosystem::Npm => blanked.match_indices('@').map(|(at, _)| at).find(|&at| at > 0),
            Ecosystem::Pypi => blanked.find(['[', '@', '=', '<', '>', '~', '!', ' ', ';']).filter(|&end| end > 0),
            Ecosystem::Oci => {
                let image = blanked.split('@').next().unwrap_or(&blanked);
                Some(image.rfind(':').filter(|&colon| !image[colon..].contains('/')).unwrap_or(image.len()))
            }
        };
        let (name, rest) = raw.split_at(name_end.unwrap_or(raw.len()));
        let rest = if rest.starts_with('[') { rest.split_once(']').map_or(rest, |(_, rest)| rest) } else { rest };
        let version = rest.trim_start_matches(['@', ':', ' ']).trim_end();
        let is_foreign = ecosystem != Ecosystem::Oci && {
            let name = &blanked[..name.len()];
            let slashes = usize::from(name.starts_with('@'));
            name.contains([':', '\\'])
                || name.matches('/').count() != slashes
                || path::looks_like_path(raw)
                || path::has_extension(raw, &["tgz", "tar", "gz", "whl", "zip", "git", "py"])
                || blanked[raw.len() - rest.len()..].trim_start_matches(['@', ' ']).starts_with(['.', '/'])
                || blanked[raw.len() - rest.len()..].contains([':', '/', '\\'])
        };
        Self {
            ecosystem,
            spec: spec.clone(),
            written_name: spec.part(name),
            name: ecosystem.normalise(name),
            version: (!version.is_empty()).then(|| spec.part(version)),
            is_foreign,
        }
    }

    /// The real package behind `alias@npm:real`.
    pub fn aliased(&self) -> Option<Self> {
        let (_, real) = self.spec.raw().split_once("npm:")?;
        Some(Self::parse(Ecosystem::Npm, &self.spec.part(real)))
    }

    /// The versions that may run. A tag such as `latest` may be any.
    pub fn versions(&self) -> Versions {
        let Some(written) = self.version.as_ref().map(Text::raw) else { return Versions::full() };
        let versions = match self.ecosystem {
            Ecosystem::Npm => version::range(written),
            Ecosystem::Pypi => version::exact(written).map(Versions::singleton).or_else(|| version::range(written)),
            // A tag's suffix names a variant, as in `1.2-alpine`.
            Ecosystem::Oci => written.split(['-', '@']).next().and_then(version::range),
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
