//! Reads advisories in the Open Source Vulnerability format: https://ossf.github.io/osv-schema/

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::Value;

use super::{Advisory, AdvisoryKind, Affected};
use crate::model::Ecosystem;
use crate::values::version::{Interval, Scheme, Version};

/// How GitHub's database marks malware: "Embedded Malicious Code".
const MALWARE_WEAKNESS: &str = "CWE-506";

#[derive(Deserialize)]
struct Record {
    id: String,
    withdrawn: Option<String>,
    aliases: Option<Vec<String>>,
    affected: Option<Vec<Subject>>,
    references: Option<Vec<Reference>>,
    #[serde(default)]
    database_specific: Value,
}

#[derive(Deserialize)]
struct Subject {
    package: Option<Name>,
    ranges: Option<Vec<Range>>,
    versions: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Name {
    ecosystem: String,
    name: String,
}

#[derive(Deserialize)]
struct Range {
    r#type: String,
    events: Vec<Event>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Introduced(String),
    Fixed(String),
    LastAffected(String),
    Limit(String),
}

#[derive(Deserialize)]
struct Reference {
    r#type: String,
    url: String,
}

/// The advisories about npm and PyPI in a file. It may hold a record, one on each line, a list, or the API's answer.
pub fn parse(text: &str) -> Result<Vec<Advisory>, String> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>().peekable();
    values.peek().ok_or("it is empty")?;
    let mut advisories = Vec::new();
    for value in values {
        let mut value = value.map_err(|error| error.to_string())?;
        let records = match value.get_mut("vulns").map(Value::take).unwrap_or(value) {
            Value::Array(records) => records,
            // The API's answer when it knows of none.
            Value::Object(answer) if answer.is_empty() => Vec::new(),
            record => vec![record],
        };
        for record in records {
            serde_json::from_value::<Record>(record).map_err(|error| error.to_string())?.add_to(&mut advisories);
        }
    }
    Ok(advisories)
}

impl Record {
    fn add_to(mut self, advisories: &mut Vec<Advisory>) {
        let subjects = self.affected.take().filter(|_| self.withdrawn.is_none());
        for Subject { package, ranges, versions } in subjects.into_iter().flatten() {
            let Some((ecosystem, name)) = package.and_then(Name::normalised) else { continue };
            let (kind, id, source) = (self.kind(), Some(keep(&self.id)), keep(&self.source()));
            let mut add = |intervals, instead, confirmed| {
                let (affected, versions) = (Affected::Intervals(intervals), OnceLock::new());
                advisories.push(Advisory { ecosystem, name, kind, affected, versions, instead, id, confirmed, source });
            };
            for range in ranges.into_iter().flatten().filter(|range| range.r#type != "GIT") {
                match range.intervals(ecosystem.scheme()) {
                    Some(intervals) => intervals.into_iter().for_each(|(one, fixed)| add(vec![one], fixed, true)),
                    // A bound that is no version could be anywhere.
                    None => add(vec![(Unbounded, Unbounded)], None, false),
                }
            }
            // No launch can ask for a version that is not one.
            let listed = versions.iter().flatten().filter(|text| Version::parse(ecosystem.scheme(), text).is_some());
            add(listed.map(|text| keep(text)).map(|text| (Included(text), Included(text))).collect(), None, true);
        }
    }

    fn kind(&self) -> AdvisoryKind {
        let mut ids = std::iter::once(&self.id).chain(self.aliases.iter().flatten());
        let mut weaknesses = self.database_specific["cwe_ids"].as_array().into_iter().flatten();
        let is_malware = ids.any(|id| id.starts_with("MAL-")) || weaknesses.any(|id| id == MALWARE_WEAKNESS);
        if is_malware { AdvisoryKind::Malicious } else { AdvisoryKind::Vulnerable }
    }

    fn source(&self) -> String {
        let advisory = self.references.iter().flatten().find(|reference| reference.r#type == "ADVISORY");
        advisory.map_or_else(|| format!("the record {}.", self.id), |reference| reference.url.clone())
    }
}

impl Name {
    fn normalised(self) -> Option<(Ecosystem, &'static str)> {
        let ecosystem = match self.ecosystem.trim().to_ascii_lowercase().as_str() {
            "npm" => Ecosystem::Npm,
            "pypi" => Ecosystem::Pypi,
            _ => return None,
        };
        Some((ecosystem, keep(&ecosystem.normalise(self.name.trim()))))
    }
}

impl Range {
    /// Each stretch of affected versions, with the version that fixes it. Events may come in any order.
    fn intervals(&self, scheme: Scheme) -> Option<Vec<(Interval<&'static str>, Option<&'static str>)>> {
        let mut events = Vec::new();
        for event in &self.events {
            // At one version, a fix comes before a new start, and a start before its last affected version.
            events.push(match event {
                Event::Limit(text) if text == "*" => continue,
                Event::Introduced(text) if text == "0" => (None, 0, event),
                Event::Fixed(text) | Event::Limit(text) => (Some(Version::parse(scheme, text)?), 0, event),
                Event::Introduced(text) => (Some(Version::parse(scheme, text)?), 1, event),
                Event::LastAffected(text) => (Some(Version::parse(scheme, text)?), 2, event),
            });
        }
        events.sort_by(|(a, a_rank, _), (b, b_rank, _)| (a, a_rank).cmp(&(b, b_rank)));

        let mut intervals = Vec::new();
        let mut start: Option<Bound<&str>> = None;
        for (version, _, event) in events {
            let (end, fixed) = match event {
                Event::Introduced(text) => {
                    start = start.or_else(|| Some(version.map_or(Unbounded, |_| Included(keep(text)))));
                    continue;
                }
                Event::Fixed(text) => (Excluded(keep(text)), Some(keep(text))),
                Event::Limit(text) => (Excluded(keep(text)), None),
                Event::LastAffected(text) => (Included(keep(text)), None),
            };
            intervals.extend(start.take().map(|start| ((start, end), fixed)));
        }
        intervals.extend(start.map(|start| ((start, Unbounded), None)));
        Some(intervals)
    }
}

fn keep(text: &str) -> &'static str {
    text.to_owned().leak()
}
