//! `[[allow]]` and `[[deny]]` entries.

use super::Reader;
use crate::clients::CURSOR;
use crate::model::{Ecosystem, Endpoint, Package};
use crate::policy::package::PackagePattern;
use crate::policy::{ArgumentRules, Entry, Matcher, Network, Subject, SubjectKind};
use crate::syntax::{Node, Text};
use crate::values::wildcard::Wildcard;

pub const ENTRY_KEYS: &[&str] = &[
    "command", "url", "package", "version", "network", "env", "require_args", "forbid_args", "replace_with", "reason",
    "expires", "paths", "repos",
];
/// An entry has exactly one of these.
const FORMS: [&str; 3] = ["command", "url", "package"];
/// The keys that only some entries may have: with which forms, and under which sections.
const NARROW_KEYS: [(&str, &[&str], &[&str]); 6] = [
    ("version", &["package"], &["allow", "deny"]),
    ("network", &["command"], &["allow"]),
    ("env", &["command", "package"], &["allow"]),
    ("require_args", &["package"], &["allow"]),
    ("forbid_args", &["package"], &["allow"]),
    ("replace_with", &["url", "package"], &["deny"]),
];
const NETWORK_MODES: [&str; 4] = ["no-sandbox", "allow-all", "allowlist", "deny-all"];

impl Reader<'_> {
    pub(super) fn entry(&mut self, table: &Node, section: &str) -> Option<Entry> {
        let forms: Vec<_> = FORMS.iter().filter_map(|key| table.member(key)).collect();
        let [form] = forms[..] else {
            let is_misspelt =
                forms.is_empty() && table.members().iter().any(|member| !ENTRY_KEYS.contains(&member.key.raw()));
            if !is_misspelt {
                let message = "an entry needs exactly one of `command`, `url` and `package`".to_owned();
                self.mistake(table, message, "Give each command, URL or package an entry of its own.");
            }
            return None;
        };
        let text = self.text(table, form.key.raw())?;
        for (key, forms, sections) in NARROW_KEYS {
            let fits = forms.contains(&form.key.raw()) && sections.contains(&section);
            if let Some(member) = table.member(key).filter(|_| !fits) {
                let under = if let [only] = sections { format!(" under [[{only}]]") } else { String::new() };
                let help = format!("It goes with `{}`{under}.", forms.join("` or `"));
                self.mistake(&member.key, format!("`{key}` does not apply to this entry"), help);
            }
        }
        let entry = match form.key.raw() {
            "command" => Entry::of_kind(SubjectKind::Command, &text),
            "url" => Entry::of_kind(SubjectKind::Url, &text),
            _ => Entry::new(text.trim(), Matcher::Package(Box::new(self.package(table, &text.trim())?))),
        };
        let network = self.text(table, "network").and_then(|mode| {
            let is_sandboxed = self.one_of(&mode, "network mode", &NETWORK_MODES)? != NETWORK_MODES[0];
            Some(Network { mode, is_sandboxed })
        });
        let arguments =
            ArgumentRules { required: self.texts(table, "require_args"), forbidden: self.texts(table, "forbid_args") };
        Some(Entry {
            network,
            arguments,
            env: self.variable_names(table),
            replacement: self.replacement(table, &entry.matcher),
            reason: self.text(table, "reason"),
            limits: self.limits(table),
            ..entry
        })
    }

    fn package(&mut self, table: &Node, text: &Text) -> Option<PackagePattern> {
        let Some((ecosystem, name)) = Ecosystem::split(text.raw()).filter(|(_, name)| !name.is_empty()) else {
            let help = format!(
                "Start it with `npm:`, `pypi:` or `oci:`, as in `npm:{}`.",
                text.to_string().rsplit(':').next()?
            );
            self.mistake(text, "this package does not say where it comes from".to_owned(), help);
            return None;
        };
        let package = Package::parse(ecosystem, &text.part(name.trim_start()));
        if package.written_name.raw().len() < name.trim_start().len() {
            let help =
                format!("Write `{}{}`, and put any version in `version`.", ecosystem.prefix(), package.written_name);
            self.mistake(text, "`package` takes a name alone".to_owned(), help);
        }
        let versions = self.text(table, "version").and_then(|written| {
            let versions = ecosystem.range(written.raw());
            if versions.is_none() {
                self.mistake(
                    &written,
                    format!("`{written}` is not a version range"),
                    "Write it like `1.4.2`, `>=1.2 <2` or `^1.4`.",
                );
            }
            Some((written, versions?))
        });
        Some(PackagePattern { ecosystem, name: Wildcard::new(&package.name), versions })
    }

    fn variable_names(&mut self, table: &Node) -> Vec<Wildcard> {
        let names = self.texts(table, "env");
        for name in names.iter().filter(|name| name.raw().contains(['=', ' '])) {
            self.mistake(
                name,
                "`env` takes the names of variables".to_owned(),
                "Write it like `env = [\"NODE_OPTIONS\"]`.",
            );
        }
        names.iter().map(|name| Wildcard::new(&name.raw().to_ascii_uppercase())).collect()
    }

    /// A replacement that the entry itself denies would never end the finding.
    fn replacement(&mut self, table: &Node, matcher: &Matcher) -> Option<Text> {
        let text = self.text(table, "replace_with")?.trim();
        let is_plain = !text.raw().contains(['*', '"', '\'', '\\', ' ']);
        let (is_valid, is_denied, example) = match matcher {
            Matcher::Url(pattern) => {
                let is_url = Endpoint::parse(text.raw()).is_ok();
                let is_denied = pattern.may_reach(&Subject::new(SubjectKind::Url, text.raw(), &CURSOR));
                (is_url, is_denied, "a whole URL")
            }
            Matcher::Package(pattern) => {
                let package = Package::parse(pattern.ecosystem, &Text::detached(&pattern.spec("name", text.raw())));
                (package.is_pinned() && !package.is_foreign, pattern.may_be_version(&package), "one exact version")
            }
            Matcher::Command(_) => return None,
        };
        if !is_valid || !is_plain {
            self.mistake(
                &text,
                format!("`replace_with` must be {example} here"),
                "Write what the servers should move to.",
            );
        } else if is_denied {
            let help = "Narrow the entry with a path or a `version`, so that it leaves the replacement alone.";
            self.mistake(&text, "this entry denies its own replacement".to_owned(), help);
        }
        Some(text)
    }
}
