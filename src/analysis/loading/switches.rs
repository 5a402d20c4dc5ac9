//! Whether a setting outside a server's entry turns it off.

use std::cell::LazyCell;
use std::path::Path;

use super::layers::Layers;
use crate::analysis::Project;
use crate::clients::{Client, Switch, SwitchKind};
use crate::model::{Server, Surfaces};
use crate::policy::{Subject, SubjectKind, UrlPattern};
use crate::values::wildcard::Wildcard;

pub struct Switches<'p>(Vec<Compiled<'p>>);

struct Compiled<'p> {
    switch: &'p Switch,
    commands: Vec<Wildcard>,
    urls: Vec<UrlPattern>,
}

impl<'p> Switches<'p> {
    pub fn new(project: &Project, layers: &Layers<'p>) -> Self {
        let here = if project.is_users() { project.surroundings.counterpart.as_deref() } else { Some(project) };
        let is_for_here = |switch: &&Switch| {
            switch.only_in.as_ref().is_none_or(|folder| here.is_some_and(|it| Path::new(folder.raw()) == it.site.root))
        };
        let loaded = layers.iter().filter(|layer| !layer.file.switches.is_empty() && layers.faults(layer).is_empty());
        let compile = |switch: &'p Switch| Compiled {
            switch,
            commands: switch.commands.iter().map(|pattern| Wildcard::new(pattern)).collect(),
            urls: switch.urls.iter().map(|pattern| UrlPattern::new(pattern)).collect(),
        };
        Self(loaded.flat_map(|layer| &layer.file.switches).filter(is_for_here).map(compile).collect())
    }

    pub fn off_on(&self, server: &Server, client: &Client, is_users: bool) -> Surfaces {
        let subject = LazyCell::new(|| server.transport.as_ref().map(|transport| Subject::of(transport, client)));
        let lists = |list: &Compiled| {
            let has_patterns = !list.commands.is_empty() || !list.urls.is_empty();
            list.switch.names.contains(server.name.raw())
                || (has_patterns && subject.as_ref().is_some_and(|subject| list.matches(subject)))
        };
        let pooled = || self.0.iter().filter(|list| list.switch.kind == SwitchKind::KeepsOnlyPooled);
        let turns_off = |list: &&Compiled| match list.switch.kind {
            SwitchKind::TurnsOff => lists(list),
            SwitchKind::TurnsOffByLowerCase => list.switch.names.contains(&server.name.raw().to_lowercase()),
            SwitchKind::TurnsOffInProject => !is_users && lists(list),
            SwitchKind::KeepsOnly => !lists(list),
            SwitchKind::KeepsOnlyPooled => !pooled().any(lists),
        };
        self.0.iter().filter(turns_off).map(|list| list.switch.surfaces).collect()
    }
}

impl Compiled<'_> {
    /// Where a variable leaves it open, the answer is the one that keeps the server on.
    fn matches(&self, subject: &Subject) -> bool {
        let keeps = matches!(self.switch.kind, SwitchKind::KeepsOnly | SwitchKind::KeepsOnlyPooled);
        match (subject.kind, keeps) {
            (SubjectKind::Command, true) => self.commands.iter().any(|pattern| subject.may_match(pattern)),
            (SubjectKind::Command, false) => self.commands.iter().any(|pattern| pattern.matches(&subject.text)),
            (SubjectKind::Url, true) => self.urls.iter().any(|pattern| pattern.may_reach(subject)),
            (SubjectKind::Url, false) => self.urls.iter().any(|pattern| pattern.must_match(subject)),
        }
    }
}
