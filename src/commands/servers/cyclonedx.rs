//! The inventory as a CycloneDX bill of materials: packages and programs are components, and URLs are services.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::usage;
use super::{Inventory, Record};
use crate::base::json;
use crate::model::{Ecosystem, Package, Server, Transport};
use crate::syntax::MASK;

/// What a package URL escapes.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Components or services by their reference, each with the servers that run it.
#[derive(Default)]
struct Parts<'i>(BTreeMap<String, (Value, Vec<&'i Record>)>);

impl<'i> Parts<'i> {
    fn add(&mut self, reference: String, fields: Value, record: &'i Record) {
        self.0.entry(reference).or_insert((fields, Vec::new())).1.push(record);
    }

    fn finish(self) -> Value {
        let part = |(reference, (mut fields, records)): (String, (Value, Vec<&Record>))| {
            fields["bom-ref"] = json!(reference);
            fields["properties"] = uses(&records);
            fields
        };
        self.0.into_iter().map(part).collect()
    }
}

pub fn render(inventory: &Inventory) -> String {
    let (mut components, mut services) = (Parts::default(), Parts::default());
    for usage in usage::by_server(&inventory.servers) {
        for &record in &usage.records {
            let server = record.rebuild().map(|rebuilt| rebuilt.server);
            let launch = server.as_ref().and_then(Server::launch);
            // A bridge or a runner is not the server, but a scanner must watch it too.
            let packages: Vec<_> = launch.iter().flat_map(|launch| &launch.packages).filter_map(component).collect();
            if launch.is_none_or(|launch| launch.bridged_url().is_some()) {
                services.add(format!("service:{}", usage.identity), service(usage.identity), record);
            } else if packages.is_empty() || record.package_version.is_none() {
                let program = json!({ "type": "application", "name": usage.title() });
                components.add(format!("program:{}", usage.title()), program, record);
            }
            let alternatives = server.iter().flat_map(|it| &it.alternatives).filter_map(Transport::launch);
            let wrappers = server.iter().flat_map(Server::launches).flat_map(|launch| &launch.wrapper_packages);
            let others = alternatives.flat_map(|launch| &launch.packages).chain(wrappers).filter_map(component);
            packages.into_iter().chain(others).for_each(|(url, fields)| components.add(url, fields, record));
        }
    }
    let coverage = &inventory.coverage;
    let unread = coverage.unread.iter().map(|unread| ("unread", format!("{}: {}", unread.path, unread.reason)));
    let facts = [("read", coverage.extent())].into_iter().chain(inventory.date.clone().map(|date| ("date", date)));
    let facts = facts.chain(unread).chain(coverage.unseen_people().map(|people| ("unseen", people.to_owned())));
    json::to_string(&json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "tools": { "components": [{ "type": "application", "name": "mcpolicy", "version": env!("CARGO_PKG_VERSION") }] },
            "properties": properties(facts),
        },
        "components": components.finish(),
        "services": services.finish(),
    }))
}

fn service(address: &str) -> Value {
    let mut service = json!({ "name": address });
    if let Some(url) = url::Url::parse(address).ok().filter(|_| is_literal(address)) {
        service["endpoints"] = json!([url.as_str()]);
    }
    service
}

/// With its package URL. `None` unless a registry has it under this name.
fn component(package: &Package) -> Option<(String, Value)> {
    if package.is_foreign || !package.has_plain_name() || package.spec.holds_secret() {
        return None;
    }
    // A scanner would take a range or a tag for a version that no advisory affects.
    let written = package.version.as_ref().map(|version| version.raw().trim_start_matches('='));
    let version = written.filter(|version| package.is_pinned() && is_literal(version));
    let url = package_url(package.ecosystem, &package.name, version);
    let kind = if package.ecosystem == Ecosystem::Oci { "container" } else { "application" };
    let mut fields = json!({ "type": kind, "name": package.name, "purl": url });
    if let Some(version) = version {
        fields["version"] = json!(version);
    }
    Some((url, fields))
}

fn is_literal(text: &str) -> bool {
    !text.contains(['$', '{', '<', '|', '^', '\\']) && !text.contains(MASK)
}

fn package_url(ecosystem: Ecosystem, name: &str, version: Option<&str>) -> String {
    let escape = |text: &str| utf8_percent_encode(text, RESERVED).to_string();
    let (kind, registry, name) = match (ecosystem, name.split_once('/')) {
        (Ecosystem::Npm, _) => ("npm", None, name),
        (Ecosystem::Pypi, _) => ("pypi", None, name),
        (Ecosystem::Oci, Some((host, rest))) if host.contains(['.', ':']) => ("docker", Some(host), rest),
        (Ecosystem::Oci, _) => ("docker", None, name),
    };
    let name = name.split('/').map(escape).collect::<Vec<_>>().join("/");
    // Of an image's `tag@digest`, the digest decides what is pulled.
    let version = version.and_then(|version| version.rsplit('@').next()).map(|version| format!("@{}", escape(version)));
    let registry = registry.map(|host| format!("?repository_url={}", escape(host)));
    format!("pkg:{kind}/{name}{}{}", version.unwrap_or_default(), registry.unwrap_or_default())
}

fn uses(records: &[&Record]) -> Value {
    let mut facts = BTreeSet::new();
    for record in records {
        facts.insert((if record.is_on_offer() { "offered-in" } else { "used-in" }, record.place.label()));
        facts.insert(("client", record.client.clone()));
        facts.extend(record.risks.iter().map(|risk| ("risk", risk.message.clone())));
    }
    properties(facts.into_iter())
}

fn properties<'n>(facts: impl Iterator<Item = (&'n str, String)>) -> Value {
    facts.map(|(name, value)| json!({ "name": format!("mcpolicy:{name}"), "value": value })).collect()
}
