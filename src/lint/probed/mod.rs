//! What the rules about running servers may look at, and the loop that runs them.

pub mod suspicion;
mod wording;

pub use wording::lock_command;

use super::{FileContext, Finding, RULES, Rule, ServerContext, Sink};
use crate::analysis::Project;
use crate::clients::{Client, FileRole};
use crate::model::observed::{Invocation, Probed, Survey, Tool, Visit};
use crate::model::{Server, Surfaces};
use crate::syntax::Text;

#[derive(Clone, Copy)]
pub enum Hook {
    Visit(fn(&VisitContext, &mut Sink)),
    /// One file's approvals, beside all that the servers answered.
    Approvals(fn(&FileContext, &Survey, &mut Sink)),
}

/// One server, as it answered on one surface.
pub struct VisitContext<'c> {
    pub project: &'c Project,
    pub client: &'static Client,
    pub server: &'c Server,
    pub survey: &'c Survey,
    pub probed: &'c Probed,
    pub invocation: &'c Invocation,
    pub visit: &'c Visit,
}

impl Rule {
    pub(super) const fn on_visit(self, check: fn(&VisitContext, &mut Sink)) -> Self {
        Self { probe: Some(Hook::Visit(check)), ..self }
    }

    pub(super) const fn on_approvals(self, check: fn(&FileContext, &Survey, &mut Sink)) -> Self {
        Self { probe: Some(Hook::Approvals(check)), ..self }
    }
}

pub fn check_probed(project: &Project, survey: &Survey) -> Vec<Finding> {
    let mut out = Sink::default();
    for file in
        project.files().iter().filter(|file| file.client().id == survey.options.client && !file.document.is_broken())
    {
        let file_context = FileContext::new(project, file);
        let start = out.findings.len();
        for rule in RULES {
            match rule.probe {
                Some(Hook::Approvals(check)) => {
                    check(&file_context, survey, out.for_rule(rule, Some(file), None));
                }
                Some(Hook::Visit(check)) => {
                    for ServerContext { client, server, .. } in file_context.servers() {
                        let Some(probed) = survey.of(server) else { continue };
                        for (invocation, visit) in probed.attempts() {
                            let cx = VisitContext { project, client, server, survey, probed, invocation, visit };
                            check(&cx, out.for_rule(rule, Some(file), Some(server)));
                        }
                    }
                }
                None => {}
            }
        }
        if file.role() == FileRole::CliPermissions {
            out.narrow_since(start, Surfaces::CLI);
        }
    }
    // A fault that both surfaces met is one finding, and `probe` applies no fixes.
    out.findings.iter_mut().for_each(|finding| finding.fix = None);
    out.findings.sort_by_cached_key(|it| (it.at.source.name.clone(), it.at.span, it.rule.id, it.message.clone()));
    out.findings.dedup_by(|next, kept| {
        let is_same = next.at.is_in(&kept.at.source) && next.at.span == kept.at.span && next.message == kept.message;
        kept.breaks = if is_same { kept.breaks.union(next.breaks) } else { kept.breaks };
        is_same
    });
    out.findings
}

impl VisitContext<'_> {
    /// Empty if none were listed.
    pub fn tools(&self) -> &[Tool] {
        self.visit.tools.as_deref().unwrap_or_default()
    }

    /// The command or the URL.
    pub fn head(&self) -> &Text {
        self.server.transport.as_ref().map_or(&self.server.name, |transport| transport.head())
    }

    /// The server's words, fit to be shown.
    pub fn quote(&self, text: &str) -> String {
        self.invocation.redactor.quote(text)
    }
}
