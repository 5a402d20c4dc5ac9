//! `allowlist export`: a policy as one client's own admin list, which never admits more than the policy does.
//!
//! An entry that the client can express is carried over. Any other is narrowed to the servers in use that it admits.

mod admin_list;
mod by_name;
mod judge;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::Fleet;
use crate::base::{parallel, prose};
use crate::clients::Client;
use crate::commands::servers::Record;
use crate::policy::advice::unmatchable;
use crate::policy::{Entries, Entry, Match, Policy, Subject, SubjectKind};
use crate::syntax::Text;
pub use admin_list::AdminList;
use judge::Refusal;
pub use judge::{Judge, line_of};

const PLACES_SHOWN: usize = 3;

/// A clause for each of some entries, by the entry's address.
type Reasons = HashMap<*const Entry, String>;

pub struct Export {
    pub items: Vec<Item>,
    pub denied: Vec<Item>,
    /// The servers in use that the list will block.
    pub omissions: Vec<Omission>,
    /// What became of each entry that could not be carried over.
    pub notes: Vec<String>,
    /// The lines of the entries that admit a server in use.
    pub lines_in_use: Vec<usize>,
}

/// One entry of the client's list.
pub struct Item {
    pub kind: SubjectKind,
    /// The command and each argument, or the URL.
    pub words: Vec<String>,
    /// The words, as an entry of Cursor's list.
    pub entry: Arc<Entry>,
    /// The policy's entry that it comes from.
    pub origin: Option<Arc<Entry>>,
    /// The server's name, for a client whose list goes by names.
    pub name: String,
    pub is_sse: bool,
}

pub struct Omission {
    pub server: String,
    pub places: BTreeSet<String>,
    pub refusal: Refusal,
    /// The policy admits it, and the list cannot.
    pub is_loss: bool,
}

/// The records that share one definition, and what the policy says of it.
struct Use<'f> {
    records: Vec<&'f Record>,
    subject: Subject,
    client: &'static Client,
    verdict: Result<Option<Arc<Entry>>, Refusal>,
}

impl Item {
    fn new(kind: SubjectKind, words: Vec<String>) -> Self {
        let entry = Arc::new(Entry::of_kind(kind, &Text::detached(&words.join(" "))));
        Self { kind, words, entry, origin: None, name: String::new(), is_sse: false }
    }
}

impl Export {
    pub fn of(judge: &Judge, target: AdminList, fleet: &Fleet) -> Self {
        let uses = uses(judge, target, fleet);
        let (mut items, shortfalls) = carry_over(judge, target, &uses);
        let carried: Entries = items.iter().map(|item| Arc::clone(&item.entry)).collect();
        // Gemini CLI starts each server in its list, so it gets other clients' servers only if it has none of its own.
        let only_its_own = target == AdminList::Gemini && uses.iter().any(|used| target.governs(used.client));
        let admitted =
            uses.iter().filter(|used| used.verdict.is_ok() && (!only_its_own || target.governs(used.client)));
        let wanted: Vec<_> = admitted.filter(|used| !target.covers(&carried, used)).collect();
        let narrowed = narrow(judge, target, &wanted, &uses);

        let mut omissions = Vec::new();
        let mut omit = |used: &Use, refusal: Refusal, is_loss| {
            if target.governs(used.client) {
                omissions.push(Omission { server: used.shown().to_owned(), places: used.places(), refusal, is_loss });
            }
        };
        let mut failures = HashMap::default();
        for (used, item) in wanted.into_iter().zip(narrowed) {
            let origin = used.verdict.clone().unwrap_or_default();
            match item {
                Ok(item) => items.push(Item { origin, ..item }),
                Err(cause) => {
                    failures.extend(origin.iter().map(|entry| (Arc::as_ptr(entry), cause.clone())));
                    omit(used, Refusal { cause: Some(cause), entry: origin, is_final: false }, true);
                }
            }
        }
        for used in &uses {
            let Err(refusal) = &used.verdict else { continue };
            // Both sides are masked here, so the policy may well admit it. The list still cannot.
            let spells_secret =
                |entry: &Arc<Entry>| entry.text.holds_secret() && entry.text.to_string() == used.shown();
            if refusal.entry.as_ref().is_some_and(spells_secret) {
                let cause = Some("its entry spells out a secret; put a `*` in its place".to_owned());
                omit(used, Refusal { cause, ..refusal.clone() }, true);
            } else {
                omit(used, refusal.clone(), false);
            }
        }
        items.sort_by(|a, b| (&a.name, a.kind, &a.words).cmp(&(&b.name, b.kind, &b.words)));
        items.dedup_by(|a, b| (&a.name, a.kind) == (&b.name, b.kind) && target.is_same(&a.words, &b.words));

        let mut notes = notes_on_allows(judge, &items, shortfalls, &failures);
        let denied = denies(judge, target, &mut notes);
        if judge.policy.allow.is_empty() {
            notes.push(
                "The policy has no [[allow]], so the list has the servers in use that it does not deny.".to_owned(),
            );
        }
        let lines_in_use = uses.iter().flat_map(|used| used.verdict.iter().flatten()).map(|it| line_of(it)).collect();
        Self { items, denied, omissions, notes, lines_in_use }
    }

    pub fn has_losses(&self) -> bool {
        self.omissions.iter().any(|omission| omission.is_loss)
    }

    /// All that the list does not say as the policy does, one line for each.
    pub fn remarks(&self, judge: &Judge, target: AdminList) -> Vec<String> {
        let (losses, refused): (Vec<_>, Vec<_>) = self.omissions.iter().partition(|omission| omission.is_loss);
        let mut remarks = self.notes.clone();
        remarks.extend(losses.iter().map(|Omission { server, places, refusal, .. }| {
            let (places, cause) = (prose::list(places, PLACES_SHOWN), refusal.cause.as_deref().unwrap_or_default());
            format!("Not covered: {server} (in {places}): {cause}")
        }));
        remarks.extend(refused.iter().filter_map(|Omission { server, places, refusal, .. }| {
            Some(format!("Refused: {server} (in {}): {}", prose::list(places, PLACES_SHOWN), refusal.cause.as_ref()?))
        }));
        let unlisted = refused.iter().filter(|omission| omission.refusal.cause.is_none()).count();
        if unlisted > 0 {
            let (servers, them) = (prose::count(unlisted, "server"), if unlisted == 1 { "it" } else { "them" });
            remarks.push(format!("The list blocks {servers} in use, because the policy does not allow {them}."));
        }
        remarks.extend(target.caveats(&judge.policy, &self.items));
        remarks
    }
}

impl Use<'_> {
    fn shown(&self) -> &str {
        &self.records[0].target
    }

    fn places(&self) -> BTreeSet<String> {
        self.records.iter().map(|record| record.place.label()).collect()
    }
}

/// `shortfalls` says why an entry was not carried over, and `failures` why one of its servers got no entry either.
fn notes_on_allows(judge: &Judge, items: &[Item], shortfalls: Reasons, failures: &Reasons) -> Vec<String> {
    let mut exported = HashMap::<_, Vec<_>>::default();
    for item in items {
        exported.entry(item.origin.as_ref().map(Arc::as_ptr)).or_default().push(&item.entry.text);
    }
    let outcome = |entry: &Arc<Entry>| {
        let key = Arc::as_ptr(entry);
        if let Some(lapse) = judge.lapse(entry) {
            return Some(format!("is left out: it {lapse}"));
        }
        match (shortfalls.get(&key), exported.get(&Some(key)), failures.get(&key)) {
            (_, Some(texts), _) if texts.iter().all(|text| **text == *entry.text.raw()) => None,
            (Some(why), Some(texts), _) => {
                Some(format!("is narrowed to {} in use: {why}", prose::count(texts.len(), "server")))
            }
            (_, None, Some(why)) | (Some(why), None, None) => Some(format!("is left out: {why}")),
            (None, None, None) if entry.package().is_some() => {
                Some("is left out: no command in use needs it".to_owned())
            }
            (None, ..) => None,
        }
    };
    judge.policy.allow.iter().filter_map(|entry| Some(note(entry, &outcome(entry)?))).collect()
}

fn note(entry: &Entry, outcome: &str) -> String {
    format!("Line {}, `{}`, {outcome}.", line_of(entry), entry.text)
}

/// The target's own servers first, and then the most used.
fn uses<'f>(judge: &Judge, target: AdminList, fleet: &'f Fleet) -> Vec<Use<'f>> {
    let mut groups = HashMap::<_, Vec<_>>::default();
    for record in &fleet.records {
        let name = target.goes_by_name().then_some(&record.name);
        groups.entry((&record.client, name, record.kind, &record.definition)).or_default().push(record);
    }
    let groups: Vec<_> = groups.into_values().collect();
    let judged = parallel::map_many(&groups, |records| {
        let rebuilt = records[0].rebuild()?;
        let verdict = match records.iter().find_map(|record| record.malware()) {
            Some(malware) => Err(Refusal { cause: Some(malware.to_owned()), entry: None, is_final: true }),
            None => judge.admit(&rebuilt),
        };
        let subject = Subject::new(records[0].kind?, &records[0].target, rebuilt.client);
        Some(Use { records: records.clone(), subject, client: rebuilt.client, verdict })
    });
    let mut uses: Vec<_> = judged.into_iter().flatten().collect();
    uses.sort_by_key(|used| {
        let Record { target: shown, place, .. } = used.records[0];
        (
            !target.governs(used.client),
            std::cmp::Reverse(used.records.len()),
            shown,
            &place.path,
            place.line,
            &place.person,
        )
    });
    uses
}

/// The entries that the client can take as they are, and for each other Command or URL entry, why not.
fn carry_over(judge: &Judge, target: AdminList, uses: &[Use]) -> (Vec<Item>, Reasons) {
    let allow = &judge.policy.allow;
    let entries: Vec<_> = Policy::in_force(allow, judge.occasion()).filter(|entry| entry.kind().is_some()).collect();
    let translated = parallel::map_many(&entries, |entry| {
        let items = translate(entry, target)?;
        judge.hazard_in(entry).map_or(Ok(items), Err)
    });
    let mut conflicts = conflicts(allow, uses);
    let (mut items, mut shortfalls) = (Vec::new(), HashMap::default());
    for (entry, translated) in entries.into_iter().zip(translated) {
        match conflicts.remove(&Arc::as_ptr(entry)).map_or(translated, Err) {
            Ok(own) => items.extend(own.into_iter().map(|item| Item { origin: Some(Arc::clone(entry)), ..item })),
            Err(why) => drop(shortfalls.insert(Arc::as_ptr(entry), why)),
        }
    }
    (items, shortfalls)
}

fn translate(entry: &Entry, target: AdminList) -> Result<Vec<Item>, String> {
    if entry.text.holds_secret() {
        return Err("it holds a secret, which is never printed".to_owned());
    } else if let Some(dead) = unmatchable::diagnose(entry) {
        return Err(dead.cause.to_owned());
    }
    target.translate(entry)
}

/// An entry for each wanted server alone, or why there is none.
fn narrow(judge: &Judge, target: AdminList, wanted: &[&Use], uses: &[Use]) -> Vec<Result<Item, String>> {
    let mut items = parallel::map_many(wanted, |used| target.exact(judge, used));
    let entries: Entries = items.iter().flatten().map(|item| Arc::clone(&item.entry)).collect();
    let mut conflicts = conflicts(&entries, uses);
    for item in &mut items {
        if let Some(conflict) = item.as_ref().ok().and_then(|item| conflicts.remove(&Arc::as_ptr(&item.entry))) {
            *item = Err(conflict);
        }
    }
    if target.goes_by_name() {
        by_name::keep_one_meaning(target, &mut items);
    }
    items
}

/// The entries that would admit a server which is refused, for instance for a variable that no list can see.
fn conflicts(entries: &Entries, uses: &[Use]) -> Reasons {
    let mut conflicts = HashMap::default();
    for used in uses {
        let Err(Refusal { cause: Some(cause), .. }) = &used.verdict else { continue };
        let is_open = |conflicts: &HashMap<_, _>, entry: &Entry| !conflicts.contains_key(&std::ptr::from_ref(entry));
        while let Match::Admitted(entry) = entries.first_match(&used.subject, |entry| is_open(&conflicts, entry)) {
            let places = prose::list(used.places(), PLACES_SHOWN);
            let conflict = format!("it would also admit `{}` in {places}, where {cause}", used.shown());
            conflicts.insert(Arc::as_ptr(entry), conflict);
        }
    }
    conflicts
}

/// The allowed entries already leave out all that is denied. A client's own deny list also binds its other layers.
fn denies(judge: &Judge, target: AdminList, notes: &mut Vec<String>) -> Vec<Item> {
    let mut denied = Vec::new();
    for entry in Policy::in_force(&judge.policy.deny, judge.occasion()) {
        match translate(entry, target).ok().filter(|_| target.has_deny_list()) {
            Some(items) => denied.extend(items),
            None => {
                let outcome =
                    format!("is a deny that {} cannot express, so the list leaves out what it matches", target.name());
                notes.push(note(entry, &outcome));
            }
        }
    }
    denied
}
