//! What the rules about running servers may look at, and the loop that runs them.

mod wording;

use std::ops::Deref;

use super::{Context, FileContext, RULES, Rule, ServerContext, Sink};
use crate::clients::Role;
use crate::finding::Finding;
use crate::lock::Lock;
use crate::model::Surfaces;
use crate::probe::{Invocation, Probed, Survey, Tool, Visit};
use crate::syntax::Text;

#[derive(Clone, Copy)]
pub enum Hook {
    Visit(fn(&VisitContext, &mut Sink)),
    Approvals(fn(&ApprovalsContext, &mut Sink)),
}

/// One server, as it answered on one surface.
pub struct VisitContext<'c> {
    server_context: &'c ServerContext<'c>,
    pub survey: &'c Survey,
    pub probed: &'c Probed,
    pub invocation: &'c Invocation,
    pub visit: &'c Visit,
    pub lock: Option<&'c Lock>,
}

/// One file's approvals, beside all that the servers answered.
pub struct ApprovalsContext<'c> {
    file_context: &'c FileContext<'c>,
    pub survey: &'c Survey,
}

impl Rule {
    pub(super) const fn on_visit(self, check: fn(&VisitContext, &mut Sink)) -> Self {
        Self { probe: Some(Hook::Visit(check)), ..self }
    }

    pub(super) const fn on_approvals(self, check: fn(&ApprovalsContext, &mut Sink)) -> Self {
        Self { probe: Some(Hook::Approvals(check)), ..self }
    }
}

pub fn check_probed(cx: &Context, survey: &Survey, lock: Option<&Lock>) -> Vec<Finding> {
    let mut out = Sink::default();
    for file in cx.project.files.iter().filter(|file| file.client().has_surfaces && !file.document.is_broken()) {
        let file_context = &FileContext { context: cx, file };
        let start = out.findings.len();
        for rule in RULES {
            match rule.probe {
                Some(Hook::Approvals(check)) => {
                    check(&ApprovalsContext { file_context, survey }, out.for_rule(rule, Some(file), None));
                }
                Some(Hook::Visit(check)) => {
                    for (server, probed) in file.servers.iter().filter_map(|server| Some((server, survey.of(server)?)))
                    {
                        let server_context = &ServerContext { file_context, server };
                        for (invocation, visit) in probed.attempts() {
                            let cx = VisitContext { server_context, survey, probed, invocation, visit, lock };
                            check(&cx, out.for_rule(rule, Some(file), Some(server)));
                        }
                    }
                }
                None => {}
            }
        }
        if file.role() == Role::CliPermissions {
            out.narrow_since(start, Surfaces::CLI);
        }
    }
    // A fault that both surfaces met is one finding, and `probe` applies no fixes.
    out.findings.iter_mut().for_each(|finding| finding.fix = None);
    out.findings.sort_by_cached_key(|it| (it.at.source.name.clone(), it.at.span, it.rule, it.message.clone()));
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

impl<'c> Deref for VisitContext<'c> {
    type Target = ServerContext<'c>;

    fn deref(&self) -> &Self::Target {
        self.server_context
    }
}

impl<'c> Deref for ApprovalsContext<'c> {
    type Target = FileContext<'c>;

    fn deref(&self) -> &Self::Target {
        self.file_context
    }
}
