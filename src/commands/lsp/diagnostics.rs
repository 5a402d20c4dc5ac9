//! A check's findings as diagnostics, and the record of which ones the editor has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::lines::Lines;
use super::protocol::Range;
use super::session::{Loaded, Session};
use super::wire;
use crate::base::safe;
use crate::commands::Failure;
use crate::lint::{Finding, Rule};
use crate::model::Severity;
use crate::syntax::{Location, Source};

/// The server has the pages itself, so they match its rules and need no network.
pub const PAGE_SCHEME: &str = "mcpolicy";

pub type ByFile = BTreeMap<PathBuf, Vec<Value>>;

/// The diagnostics that the editor has, with the URI under which it has them.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, (String, Vec<Value>)>);

impl Published {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// Sends what has changed. An editor that awaits an answer to its edit gets one even if nothing has.
    pub fn update(&mut self, session: &Session, path: &Path, diagnostics: Vec<Value>, is_awaited: bool) {
        let uri = session.uri_of(path);
        let (old_uri, old) = self.0.remove(path).unwrap_or_else(|| (uri.clone(), Vec::new()));
        if old_uri != uri {
            send(&old_uri, None, &[]);
        }
        if is_awaited || old_uri != uri || old != diagnostics {
            send(&uri, session.documents.get(path).and_then(|document| document.version), &diagnostics);
        }
        if !diagnostics.is_empty() {
            self.0.insert(path.to_owned(), (uri, diagnostics));
        }
    }

    pub fn repeat(&mut self, session: &Session, path: &Path) {
        let known = self.0.get(path).map(|(_, diagnostics)| diagnostics.clone());
        self.update(session, path, known.unwrap_or_default(), true);
    }
}

fn send(uri: &str, version: Option<i64>, diagnostics: &[Value]) {
    let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
    version.inspect(|version| params["version"] = json!(version));
    wire::notify("textDocument/publishDiagnostics", params);
}

pub fn of(session: &Session, mut loaded: Loaded) -> ByFile {
    let mut report = loaded.report();
    let mut by_file = ByFile::new();
    let mut add = |path: PathBuf, diagnostic| by_file.entry(path).or_default().push(diagnostic);
    for unread in &report.unread {
        add(session.path_named(&unread.path), unchecked(&format!("this could not be read: {}", unread.reason)));
    }
    for site in &loaded.workspace.sites {
        for policy in session.missing_policies(&loaded, site) {
            let message =
                format!("this file is not checked against {}, which cannot be used", session.disk.name(policy));
            let files = site.files.iter().filter(|found| !found.kind.is_stray());
            files.for_each(|found| add(found.path.clone(), unchecked(&message)));
        }
    }
    for policy in loaded.unusable.drain(..) {
        let (path, Failure { message, details }) = (session.path_named(&policy.name), Failure::from(policy.error));
        // These are about the policy's earlier text.
        report.findings.retain(|finding| finding.at.source.path != path);
        if details.is_empty() {
            add(path, unchecked(&message));
        }
        report.findings.extend(details);
    }
    let mut renderer = Renderer::new(session);
    report.findings.iter().for_each(|finding| add(finding.at.source.path.clone(), renderer.diagnostic(finding)));
    by_file
}

/// An error at the top of a file, so that it does not look clean.
pub fn unchecked(message: &str) -> Value {
    json!({
        "range": Range::default(),
        "severity": level(Severity::Error),
        "source": "mcpolicy",
        "message": safe::line(message),
    })
}

fn page_uri(rule: &Rule) -> String {
    format!("{PAGE_SCHEME}:/rules/{}.md", rule.id)
}

pub fn page_at(uri: &str) -> Option<&'static Rule> {
    Rule::named(uri.rsplit_once("/rules/")?.1.strip_suffix(".md")?)
}

fn level(severity: Severity) -> u8 {
    match severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    }
}

pub struct Renderer<'r> {
    session: &'r Session,
    lines: HashMap<*const Source, Lines<'r>>,
}

impl<'r> Renderer<'r> {
    pub fn new(session: &'r Session) -> Self {
        Self { session, lines: HashMap::default() }
    }

    pub fn diagnostic(&mut self, finding: &'r Finding) -> Value {
        let message = format!("{}\n{}", safe::line(&finding.message), safe::line(&finding.help));
        let mut diagnostic = json!({
            "range": self.range(&finding.at),
            "severity": level(finding.severity),
            "source": "mcpolicy",
            "code": finding.rule.id,
            "message": message.trim_end(),
        });
        if !finding.rule.page.is_empty() {
            diagnostic["codeDescription"] = json!({ "href": page_uri(finding.rule) });
        }
        if !finding.related.is_empty() {
            let related = finding.related.iter().map(|label| {
                let location =
                    json!({ "uri": self.session.uri_of(&label.at.source.path), "range": self.range(&label.at) });
                json!({ "location": location, "message": safe::line(&label.message) })
            });
            diagnostic["relatedInformation"] = related.collect();
        }
        diagnostic
    }

    fn range(&mut self, Location { source, span }: &'r Location) -> Range {
        let has_bom = || self.session.documents.get(&source.path).is_some_and(|document| document.has_bom);
        self.lines.entry(Arc::as_ptr(source)).or_insert_with(|| Lines::new(&source.text, has_bom())).range(*span)
    }
}
