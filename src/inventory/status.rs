//! Whether a server loads on a surface, read off the findings.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::document::Encoding;
use crate::finding::{Finding, Severity};
use crate::model::{Server, Surfaces};
use crate::project::ConfigFile;
use crate::rules::{Context, Impact, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Loads,
    Off,
    Shadowed,
    AtRisk,
    Blocked,
    /// Lost with its whole file.
    Dropped,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Loads => "loads",
            Self::Off => "off",
            Self::Shadowed => "shadowed",
            Self::AtRisk => "at risk",
            Self::Blocked => "blocked",
            Self::Dropped => "dropped",
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Status {
    pub status: State,
    pub reason: Option<String>,
    /// The rule that explains it.
    pub rule: Option<String>,
}

impl Status {
    fn plain(status: State, reason: Option<&str>) -> Self {
        Self { status, reason: reason.map(str::to_owned), rule: None }
    }

    fn because(status: State, finding: &Finding) -> Self {
        Self { status, reason: Some(finding.message.clone()), rule: Some(finding.rule.to_owned()) }
    }

    pub fn shadowed() -> Self {
        Self::plain(State::Shadowed, Some("another file defines a server of this name, and wins"))
    }
}

/// One file's findings that bear on loading, by server. Those about the whole file have none.
pub struct Verdicts<'f> {
    file: &'f ConfigFile,
    is_users: bool,
    by_server: HashMap<Option<&'f str>, Vec<(Impact, &'f Finding)>>,
    /// For the editor and the CLI, a finding that costs the whole file.
    droppers: [Option<&'f Finding>; 2],
}

impl<'f> Verdicts<'f> {
    pub fn of(file: &'f ConfigFile, findings: &'f [Finding], cx: &Context) -> Self {
        let mut by_server = HashMap::<_, Vec<_>>::default();
        let own = || findings.iter().filter(|finding| finding.at.is_in(file.source()));
        for finding in own() {
            let is_fault = finding.severity > Severity::Note || !finding.breaks.surfaces.is_all();
            let impact = Rule::named(finding.rule).map_or(Impact::None, |rule| rule.impact);
            // What a policy demands, it can also waive. What Cursor does, it cannot.
            let is_waived = finding.demanded_by.is_some() && cx.judge(finding, finding.severity).is_none();
            if is_fault && impact != Impact::None && !is_waived && cx.targets.touched_by(finding.breaks) {
                by_server.entry(finding.server.as_deref()).or_default().push((impact, finding));
            }
        }
        let drops_file = |finding: &Finding| match finding.rule {
            "invalid-server" => file.client().drops_whole_file,
            rule => rule == "file-encoding" && file.document.encoding == Encoding::Utf16,
        };
        let dropper = |surface| own().find(|finding| drops_file(finding) && finding.breaks.surfaces.contains(surface));
        Self {
            file,
            is_users: cx.project.is_users(),
            by_server,
            droppers: [Surfaces::EDITOR, Surfaces::CLI].map(dropper),
        }
    }

    pub fn for_server(&self, server: &Server, surfaces: Surfaces) -> BTreeMap<String, Status> {
        let name = server.name.to_string();
        match self.file.client() {
            client if client.has_surfaces => surfaces
                .names()
                .zip(surfaces)
                .map(|(id, surface)| (id.to_owned(), self.on(server, &name, surface)))
                .collect(),
            client => BTreeMap::from([(client.id.to_owned(), self.on(server, &name, Surfaces::EDITOR))]),
        }
    }

    fn on(&self, server: &Server, name: &str, surface: Surfaces) -> Status {
        // The cloud reads no file: its verdict is for this entry alone, as if added in the dashboard.
        let reads_file = surface != Surfaces::CLOUD;
        if let Some(finding) = self.droppers[usize::from(surface == Surfaces::CLI)].filter(|_| reads_file) {
            return Status::because(State::Dropped, finding);
        } else if server.is_off {
            return Status::plain(State::Off, Some("its entry turns it off"));
        }
        let of = |key| self.by_server.get(&key).into_iter().flatten();
        let relevant = of(Some(name))
            .chain(of(None).filter(|_| reads_file))
            .filter(|(_, finding)| finding.breaks.surfaces.contains(surface));
        match relevant.min_by_key(|(impact, finding)| std::cmp::Reverse((*impact, finding.severity))) {
            Some((Impact::Blocked, finding)) => Status::because(State::Blocked, finding),
            Some((_, finding)) => Status::because(State::AtRisk, finding),
            None if server.is_for_other_readers => {
                Status::plain(State::AtRisk, Some("only other clients that read this file load it"))
            }
            None if surface == Surfaces::CLOUD => {
                Status::plain(State::Loads, Some("once it is added in the dashboard"))
            }
            None if surface == Surfaces::CLI && !self.is_users => {
                Status::plain(State::Loads, Some("after the CLI has asked"))
            }
            None => Status::plain(State::Loads, None),
        }
    }
}
