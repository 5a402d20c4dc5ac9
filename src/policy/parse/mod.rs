//! Reads `mcpolicy.toml`. Every mistake is reported with its span, and nothing unknown is passed over.

mod entry;
mod values;

use std::sync::Arc;

use super::advice::unmatchable;
use super::{Authority, Entries, Exception, Expiry, Globs, Limits, Objection, Policy};
use crate::base::encoding::Encoding;
use crate::base::prose;
use crate::clients::Client;
use crate::model::document::Document;
use crate::model::{ApprovalSyntax, Severity, Surfaces, Systems, ToolPattern};
use crate::syntax::{Location, Member, Node, Text};
use crate::values::wildcard::Wildcard;
use entry::ENTRY_KEYS;

/// Each section, with its keys where they are fixed.
pub const SECTIONS: [(&str, &[&str]); 9] = [
    ("targets", &["surfaces", "systems", "clients"]),
    ("files", &["exclude"]),
    ("servers", &["require"]),
    ("allow", ENTRY_KEYS),
    ("deny", ENTRY_KEYS),
    ("approvals", &["deny"]),
    ("rules", &[]),
    ("exceptions", EXCEPTION_KEYS),
    ("since", &["always"]),
];
const EXCEPTION_KEYS: &[&str] = &["rule", "server", "reason", "expires", "paths", "repos"];
const LEVELS: [&str; 4] = ["error", "warning", "note", "off"];

/// A file that cannot be read is never clean.
pub(super) const ALWAYS_ON: [&str; 2] = ["invalid-syntax", "file-encoding"];
/// A name is not an identity: anything could run under an excepted one.
const NEVER_EXCEPTED: [&str; 2] = [Objection::NotAllowed.rule(), Objection::Denied.rule()];

pub fn can_be_excepted(rule: &str) -> bool {
    !ALWAYS_ON.contains(&rule) && !NEVER_EXCEPTED.contains(&rule)
}

/// The names of all rules. They are passed in, since rules depend on the policy and not the other way.
pub type RuleNames<'r> = &'r [&'static str];

/// Why a policy cannot be used.
pub struct InvalidPolicy {
    pub message: String,
    /// Empty if the file could not be read at all.
    pub mistakes: Vec<Mistake>,
}

pub struct Mistake {
    pub at: Location,
    pub message: String,
    pub help: String,
}

impl Policy {
    pub fn parse(document: &Document, authority: Authority, rules: RuleNames) -> Result<Self, InvalidPolicy> {
        let mut reader = Reader { rules, mistakes: Vec::new() };
        let mut policy = Self {
            source: Arc::clone(&document.source),
            authority,
            targets: Default::default(),
            clients: Vec::new(),
            exclude: Globs::default(),
            require: Vec::new(),
            allow: Entries::default(),
            deny: Entries::default(),
            denied_tools: Vec::new(),
            levels: Vec::new(),
            exceptions: Vec::new(),
            never_old: Vec::new(),
            root: document.root().cloned(),
        };
        if let Some(fault) = &document.parsed.fault {
            reader.mistake(document.source.at(fault.span), fault.cause.clone(), fault.cure);
        } else if document.encoding == Encoding::Unknown {
            reader.mistake(document.start(), "this file is not UTF-8".to_owned(), "Save it as UTF-8.");
        } else if let Some(root) = document.root() {
            reader.known_keys(root, &SECTIONS.map(|(name, _)| name));
            root.members().iter().for_each(|section| reader.section(section, &mut policy));
        }
        if reader.mistakes.is_empty() {
            return Ok(policy);
        }
        reader.mistakes.sort_by_key(|mistake| mistake.at.span);
        let message = format!("{} has {}", document.source.name, prose::count(reader.mistakes.len(), "mistake"));
        Err(InvalidPolicy { message, mistakes: reader.mistakes })
    }
}

struct Reader<'r> {
    rules: RuleNames<'r>,
    mistakes: Vec<Mistake>,
}

impl Reader<'_> {
    fn mistake(&mut self, at: impl Into<Location>, message: String, help: impl Into<String>) {
        self.mistakes.push(Mistake { at: at.into(), message, help: help.into() });
    }

    fn known_keys(&mut self, table: &Node, known: &[&str]) {
        for Member { key, .. } in table.members().iter().filter(|member| !known.contains(&member.key.raw())) {
            self.mistake(key, format!("unknown key `{key}`"), prose::suggest(key.raw(), known));
        }
    }

    fn section(&mut self, section: &Member, policy: &mut Policy) {
        let Member { key, value } = section;
        let Some((name, keys)) = SECTIONS.into_iter().find(|(name, _)| *key == **name) else { return };
        let is_list = matches!(name, "allow" | "deny" | "exceptions");
        let tables = if is_list { value.items() } else { std::slice::from_ref(value) };
        if is_list != value.is_array() || !tables.iter().all(Node::is_object) {
            let (header, kind) =
                if is_list { (format!("[[{name}]]"), "a list of tables") } else { (format!("[{name}]"), "a table") };
            return self.mistake(key, format!("`{name}` must be {kind}"), format!("Write `{header}` above its keys."));
        }
        let mut entries = Vec::new();
        for table in tables {
            if name != "rules" {
                self.known_keys(table, keys);
            }
            match name {
                "targets" => self.targets(table, policy),
                "files" => policy.exclude = self.globs(table, "exclude"),
                "servers" => policy.require = self.texts(table, "require"),
                "allow" | "deny" => entries.extend(self.entry(table, name).map(Arc::new)),
                "since" => {
                    let names = self.texts(table, "always");
                    policy.never_old = names.iter().filter_map(|name| self.one_of(name, "rule", self.rules)).collect();
                }
                "approvals" => policy.denied_tools = self.denied_tools(table),
                "rules" => policy.levels = table.members().iter().filter_map(|member| self.level(member)).collect(),
                _ => policy.exceptions.extend(self.exception(table)),
            }
        }
        match name {
            "allow" => policy.allow = entries.into_iter().collect(),
            "deny" => policy.deny = Entries::denying(entries),
            _ => {}
        }
    }

    fn targets(&mut self, table: &Node, policy: &mut Policy) {
        for name in self.some_texts(table, "surfaces") {
            policy.targets.surfaces.extend(self.choice(&name, "surface", &Surfaces::NAMES, Surfaces::named));
        }
        for name in self.some_texts(table, "systems") {
            policy.targets.systems.extend(self.choice(&name, "system", &Systems::NAMES, Systems::named));
        }
        for name in self.some_texts(table, "clients") {
            policy.clients.extend(self.choice(&name, "client", &Client::ids(), Client::named));
        }
    }

    fn limits(&mut self, table: &Node) -> Limits {
        let expires = table.get("expires").and_then(|value| {
            let date = value.scalar().and_then(|text| text.raw().parse().ok());
            if date.is_none() {
                self.mistake(value, "`expires` must be a date".to_owned(), "Write it like `expires = 2027-06-30`.");
            }
            Some(Expiry { date: date?, at: value.at.clone() })
        });
        let repos = self.some_texts(table, "repos").iter().map(|name| Wildcard::new(name.raw())).collect();
        Limits { paths: self.globs(table, "paths"), repos, expires }
    }

    fn denied_tools(&mut self, table: &Node) -> Vec<(Text, ToolPattern)> {
        let patterns =
            self.texts(table, "deny").into_iter().filter_map(|text| match ApprovalSyntax::Colon.split(&text) {
                Some((server, Some(tool))) if !server.is_empty() && !tool.is_empty() => {
                    Some((text, ToolPattern::of(&server, Some(&tool))))
                }
                _ => {
                    let meant = unmatchable::in_colon_syntax(&text);
                    let meant = meant.unwrap_or_else(|| format!("*:{}", text.to_string().trim_matches(':')));
                    let help = format!("Write `server:tool`, as in `{meant}`.");
                    self.mistake(&text, "this names no server and tool".to_owned(), help);
                    None
                }
            });
        patterns.collect()
    }

    fn level(&mut self, member: &Member) -> Option<(&'static str, Option<Severity>)> {
        let rule = self.one_of(&member.key, "rule", self.rules)?;
        let Some(text) = member.value.text() else {
            self.mistake(
                &member.value,
                format!("a level is a string, and this is {}", member.value.kind()),
                prose::suggest("", &LEVELS),
            );
            return None;
        };
        let name = self.one_of(text, "level", &LEVELS)?;
        let level = [Severity::Error, Severity::Warning, Severity::Note].into_iter().find(|level| level.name() == name);
        if ALWAYS_ON.contains(&rule) && level < Some(Severity::Warning) {
            self.mistake(
                text,
                format!("`{rule}` must stay a warning or an error"),
                "Fix the file, or list it under `[files] exclude`.",
            );
        }
        Some((rule, level))
    }

    fn exception(&mut self, table: &Node) -> Option<Exception> {
        for (keys, help) in [
            (&["rule"][..], "Name the rule to set aside."),
            (&["reason"], "Say why, for whoever reads this next year."),
            (&["server", "paths", "repos"], "Narrow it, or turn the rule off everywhere under [rules]."),
        ] {
            if keys.iter().all(|key| table.get(key).is_none()) {
                self.mistake(
                    table,
                    format!("an exception needs {}", prose::quoted(keys, 3).replace(" and ", " or ")),
                    help,
                );
            }
        }
        self.text(table, "reason");
        let server = self.text(table, "server").map(|name| Wildcard::new(name.raw()));
        let (limits, name) = (self.limits(table), self.text(table, "rule")?);
        let rule = self.one_of(&name, "rule", self.rules)?;
        if ALWAYS_ON.contains(&rule) {
            self.mistake(
                &name,
                format!("`{rule}` cannot be excepted"),
                "Fix the file, or list it under `[files] exclude`.",
            );
        } else if NEVER_EXCEPTED.contains(&rule) {
            let help = "Anything could run under an excepted name. Add or narrow an entry, with `paths`, `repos` or `expires`.";
            self.mistake(&name, format!("`{rule}` cannot be excepted"), help);
        }
        Some(Exception { at: name.location(), rule, server, limits })
    }
}
