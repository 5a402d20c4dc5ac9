//! Where and until when a line of the policy holds.

use std::path::Path;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use jiff::civil::Date;

use super::Expiry;
use crate::values::wildcard::Wildcard;

/// A file that is being judged, and when.
#[derive(Clone, Copy)]
pub struct Occasion<'p> {
    pub repository: &'p str,
    /// From the repository's root. A user's file has none.
    pub path: Option<&'p Path>,
    pub today: Date,
}

#[derive(Default)]
pub struct Limits {
    pub paths: Globs,
    pub repos: Vec<Wildcard>,
    pub expires: Option<Expiry>,
}

impl Limits {
    // Asked of every entry for every server.
    #[inline]
    pub fn covers(&self, occasion: Occasion) -> bool {
        self.expired(occasion.today).is_none()
            && (self.repos.is_empty() || self.repos.iter().any(|name| name.matches(occasion.repository)))
            && (self.paths.is_empty() || occasion.path.is_some_and(|path| self.paths.matches(path)))
    }

    pub fn expired(&self, today: Date) -> Option<&Expiry> {
        self.expires.as_ref().filter(|expiry| expiry.date < today)
    }

    pub fn is_limited(&self) -> bool {
        !self.repos.is_empty() || !self.paths.is_empty()
    }
}

/// Path globs, compiled when first used.
#[derive(Default)]
pub struct Globs {
    globs: Vec<Glob>,
    compiled: OnceLock<GlobSet>,
}

impl Globs {
    pub fn add(&mut self, pattern: &str) -> Result<(), globset::Error> {
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        let pattern = if pattern == "." || pattern.is_empty() { "**" } else { pattern };
        self.globs.push(GlobBuilder::new(pattern).literal_separator(true).build()?);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// A glob that matches a folder covers everything in it.
    pub fn matches(&self, path: &Path) -> bool {
        if self.is_empty() {
            return false;
        }
        let compiled = self.compiled.get_or_init(|| GlobSet::new(&self.globs).unwrap_or_default());
        path.ancestors().any(|above| !above.as_os_str().is_empty() && compiled.is_match(above))
    }
}
