//! Inventories that developers sent in.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::civil::Date;
use serde_json::Value;

use super::coverage::Sender;
use super::identity::Identity;
use super::inventory::{FORMAT_NAME, Inventory, VERSION};
use super::record::{Checkout, SurfaceStatus};
use super::{Definition, Place, Record, RiskNote};
use crate::analysis::{Obstacle, State};
use crate::base::{Error, encoding, parallel};
use crate::model::advisory::Advisories;
use crate::policy::{Objection, Occasion, Policies};
use crate::secrets;
use crate::system;
use crate::values::path;

const MAX_INVENTORY_SIZE: u64 = 256 << 20;

/// A command's paths, sorted into inventories and places to search.
pub struct Arguments {
    pub sent: Vec<Inventory>,
    /// `None` when there is nothing to search. With no paths at all, it is the repository.
    pub projects: Option<Vec<PathBuf>>,
}

impl Arguments {
    pub fn sort(paths: &[PathBuf]) -> Result<Self, Error> {
        let (mut sent, mut projects) = (Vec::new(), Vec::new());
        for path in paths {
            let found = Inventory::sent_in(path)?;
            if path.is_dir() || found.is_empty() {
                projects.push(path.clone());
            }
            sent.extend(found);
        }
        Ok(Self { sent, projects: (paths.is_empty() || !projects.is_empty()).then_some(projects) })
    }
}

impl Inventory {
    /// Adds `sent`, after deciding about its servers with our policies and advisories.
    pub fn merge(&mut self, sent: Vec<Self>, policies: &Policies, advisories: Advisories, today: Date) {
        if sent.is_empty() {
            return;
        }
        let ours = self.servers.iter().map(|record| &record.place.repository);
        let ours: HashMap<_, _> =
            ours.map(|name| (path::file_name(name).trim_end_matches(".git").to_owned(), name.clone())).collect();
        for mut inventory in sent {
            let reviews =
                parallel::map_many(&inventory.servers, |record| Review::of(record, policies, advisories, today));
            for (record, review) in inventory.servers.iter_mut().zip(reviews) {
                review.into_iter().for_each(|review| review.apply_to(record));
            }
            // A developer's clone of one of our repositories is not a further repository.
            for place in inventory.places_mut() {
                if let Some(name) = ours.get(&place.repository) {
                    place.repository.clone_from(name);
                }
            }
            self.has_policy |= inventory.has_policy || policies.have_entries();
            self.servers.extend(inventory.servers);
            self.exposures.extend(inventory.exposures);
            self.coverage.add(inventory.coverage);
        }
    }

    /// The inventories that `path` is, or holds directly. Other files are not an error here.
    fn sent_in(path: &Path) -> Result<Vec<Self>, Error> {
        let may_be_sent = |file: &PathBuf| {
            let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden
                && !system::is_token_store(file)
                && file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        };
        let mut files: Vec<_> = match std::fs::read_dir(path) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(may_be_sent).collect(),
            Err(_) => vec![path.to_owned()],
        };
        files.sort();
        files.iter().filter_map(|file| Self::read(file).transpose()).collect()
    }

    fn read(file: &Path) -> Result<Option<Self>, Error> {
        let unusable = |why: String| Error::new(format!("cannot read the inventory {}: {why}", file.display()));
        let bytes = match system::read_file(file, MAX_INVENTORY_SIZE) {
            Ok(bytes) => bytes,
            // A path that is not on disk may be in a commit, and the search for projects will say.
            Err(_) if file.is_dir() || !file.exists() => return Ok(None),
            Err(error) => return Err(unusable(crate::base::error::reason(&error))),
        };
        let (text, _) = encoding::decode(&bytes);
        if !text.contains(&format!("\"{FORMAT_NAME}\"")) {
            return Ok(None);
        }
        let is_other_json = || serde_json::from_str::<Value>(&text).is_ok_and(|json| json["format"] != FORMAT_NAME);
        let mut inventory: Self = match serde_json::from_str(&text) {
            Ok(inventory) => inventory,
            Err(_) if is_other_json() => return Ok(None),
            Err(error) => return Err(unusable(format!("it is damaged at line {}", error.line()))),
        };
        if inventory.version != VERSION {
            return Err(unusable(format!(
                "it has version {}, and this mcpolicy reads version {VERSION}",
                inventory.version
            )));
        }
        if inventory.servers.iter().any(|record| record.client().is_none()) {
            return Err(unusable("one of its servers has a `client` that this mcpolicy does not know".to_owned()));
        }
        inventory.servers.iter_mut().for_each(Record::complete);
        let reasons = inventory.coverage.unread.iter_mut().map(|unread| &mut unread.reason);
        let messages = inventory.exposures.iter_mut().map(|exposure| &mut exposure.message);
        messages.chain(reasons).for_each(|text| *text = secrets::masked(text));
        inventory.attribute_to(&file.file_stem().unwrap_or_default().to_string_lossy());
        Ok(Some(inventory))
    }

    fn attribute_to(&mut self, person: &str) {
        for place in self.places_mut() {
            place.person.get_or_insert_with(|| person.to_owned());
        }
        let coverage = &mut self.coverage;
        coverage.unread.iter_mut().for_each(|unread| unread.path += &format!(" ({person})"));
        coverage.repositories = 0;
        let files = std::mem::take(&mut coverage.files);
        coverage.inventories.push(Sender { person: person.to_owned(), date: self.date.take(), files });
    }
}

impl Record {
    /// Masks what the sender did not know for a secret, in every field that can quote the entry.
    fn mask_again(&mut self) {
        let reasons = self.surfaces.values_mut().filter_map(|status| status.reason.as_mut());
        let risks = self.risks.iter_mut().map(|risk| &mut risk.message);
        let quotes = [&mut self.target, &mut self.identity].into_iter().chain(&mut self.package_version);
        quotes.chain(reasons).chain(risks).for_each(|text| *text = secrets::masked(text));
        let names = std::iter::once(&mut self.name).chain(&mut self.auto_approved);
        names.for_each(|name| *name = secrets::without_credentials(name));
        self.definition.mask_again();
    }

    /// Makes it safe to show, and fills in the fields that an inventory may lack.
    fn complete(&mut self) {
        self.mask_again();
        if let Some(kind) = self.kind.filter(|_| self.definition.words.join(" ") != self.target) {
            self.definition.words = Definition::of_line(kind, &self.target).words;
        }
        let is_cited = |objection: &Objection| {
            self.surfaces.values().any(|status| status.rule.as_deref() == Some(objection.rule()))
        };
        let cited = [Objection::Denied, Objection::NotAllowed].into_iter().find(is_cited);
        self.policy = self.policy.or(cited);
        let Place { repository, checkout, .. } = &self.place;
        if checkout.is_none() && !self.place.is_personal() {
            self.place.checkout = Some(Checkout { name: repository.clone(), path: self.place.file().to_owned() });
        }
    }

    fn block(&mut self, obstacle: Obstacle, rule: Option<&str>) {
        let would_start =
            |status: &&mut SurfaceStatus| matches!(status.status, State::Loads | State::Unknown | State::AtRisk);
        for status in self.surfaces.values_mut().filter(would_start) {
            let reason = Some(obstacle.describe().to_owned());
            *status = SurfaceStatus { status: obstacle.state(), reason, rule: rule.map(str::to_owned) };
        }
    }
}

/// What we know of a server that its sender may not have: the advisories may be newer, and the policy is ours.
struct Review {
    risks: Vec<RiskNote>,
    objection: Option<Objection>,
    identity: Identity,
}

impl Review {
    fn of(record: &Record, policies: &Policies, advisories: Advisories, today: Date) -> Option<Self> {
        let rebuilt = record.rebuild()?;
        let checkout = record.place.checkout.as_ref();
        let occasion = Occasion {
            repository: checkout.map_or("", |checkout| &checkout.name),
            path: checkout.map(|checkout| Path::new(&checkout.path)),
            today,
        };
        Some(Self {
            risks: rebuilt.risks(advisories).iter().map(RiskNote::from).collect(),
            objection: rebuilt.admission(policies, occasion).enforced,
            identity: Identity::of(rebuilt.server.transport.as_ref()?),
        })
    }

    fn apply_to(self, record: &mut Record) {
        record.risks.retain(|theirs| self.risks.iter().all(|ours| ours.kind != theirs.kind));
        record.risks.extend(self.risks);
        record.is_own_code |= self.identity.is_own_code;
        if record.malware().is_some() {
            record.block(Obstacle::Malware, None);
        }
        if let Some(objection) = self.objection {
            record.policy = record.policy.max(Some(objection));
            record.block(objection.into(), Some(objection.rule()));
        }
    }
}
