//! The words that several rules use for what went wrong with a server, and why.

use super::VisitContext;
use crate::base::prose;
use crate::clients::{CURSOR, Client};
use crate::model::observed::{Difference, Fault, LEGACY, MODERN, MOST_OUTPUT, MOST_PAGES};
use crate::model::signature::{self, Role};

const STDERR_LINES: usize = 6;
const NAMES_SHOWN: usize = 8;

/// The command that records this client's servers.
pub fn lock_command(client: &Client) -> String {
    let option = if *client == CURSOR { String::new() } else { format!(" --client {}", client.id) };
    format!("mcpolicy probe{option} --lock")
}

impl VisitContext<'_> {
    /// What the server did, to follow its name.
    pub fn describe(&self, fault: &Fault) -> String {
        match fault {
            Fault::NoSuchCommand => "cannot start: there is no such command".to_owned(),
            Fault::CannotStart(reason) => format!("cannot be tried: {}", self.quote(reason)),
            Fault::Exited(status) => match status.code() {
                Some(code) => format!("exited with status {code}"),
                None => format!("was ended by {status}"),
            },
            Fault::Closed => "closed the connection".to_owned(),
            Fault::TimedOut => format!("did not answer within {} s", self.survey.options.timeout.as_secs_f64()),
            Fault::TooMuchOutput => format!("sent more than {} MiB", MOST_OUTPUT >> 20),
            Fault::Endless => format!("sent {MOST_PAGES} pages and still had more"),
            Fault::Network(reason) => format!("cannot be reached: {}", self.quote(reason)),
            Fault::Status { code, body } if !body.trim().is_empty() => {
                format!("answered HTTP {code}: {}", self.quote(body))
            }
            Fault::Status { code, .. } | Fault::Refused { code, .. } => format!("answered HTTP {code}"),
            Fault::OtherOrigin(origin) => format!("points to another origin, {}", self.quote(origin)),
            Fault::Rpc(error) => format!("answered with error {}: {}", error.code, self.quote(&error.message)),
            Fault::Versions(offered) => format!(
                "speaks protocol {}, and the known revisions run from {} to {MODERN}",
                self.quote(&prose::list(offered, NAMES_SHOWN)),
                LEGACY[LEGACY.len() - 1],
            ),
            Fault::Rejected { method, reason } => {
                format!("gave an invalid answer to `{method}`: {}", self.quote(reason))
            }
            Fault::Malformed(what) => self.quote(what),
        }
    }

    /// `advice`, after whatever is known of the cause: standard error, and the variables that the server lacked.
    pub fn help(&self, advice: &str) -> String {
        let lines = self.invocation.redactor.lines(&self.visit.output.stderr);
        let last = &lines[lines.len().saturating_sub(STDERR_LINES)..];
        // A server that works may print such a line too.
        let has_failed = self.visit.fault.is_some() || self.tools().is_empty();
        let diagnosis = signature::diagnose(&lines).filter(|it| has_failed && it.role != Role::Follows);
        // A stack trace pushes the line that matters out of the last few.
        let is_error = |line: &&str| line.contains("Error:") || line.starts_with("error");
        let cause = diagnosis.as_ref().map(|it| it.line).or_else(|| lines.iter().map(String::as_str).rfind(is_error));
        let cause = cause.filter(|cause| last.iter().all(|line| line != cause));
        let shown: Vec<_> = cause.iter().map(|line| format!("{line} | …")).chain(last.iter().cloned()).collect();
        let stderr = (!shown.is_empty()).then(|| format!("Its standard error ends: «{}».", shown.join(" | ")));
        let unset = Some(&self.invocation.unset).filter(|names| !names.is_empty());
        let unset = unset.map(|names| format!("Not set, so passed as written: {}.", prose::list(names, NAMES_SHOWN)));
        let cure = diagnosis.map(|it| format!("That means {}. {}", it.meaning, it.cure));
        let advice = self.missing_variables().or(cure).unwrap_or_else(|| advice.to_owned());
        stderr.into_iter().chain(unset).chain([advice]).collect::<Vec<_>>().join(" ")
    }

    fn missing_variables(&self) -> Option<String> {
        self.invocation.program()?;
        let runtime = self.client.runtimes_on(self.invocation.surface).next()?;
        if runtime.inherits.is_none() && self.client.runtimes.len() > 1 {
            return None;
        }
        let list = |names: &[String]| prose::list(names, NAMES_SHOWN);
        let cure = |names: &[String]| {
            let name = names.first().map_or("NAME", String::as_str);
            match self.client.reference(name) {
                Some(reference) => format!("List each in `env`, as in `\"{name}\": \"{reference}\"`, and export it."),
                None => format!("For each, {}.", self.client.without_references),
            }
        };
        match &self.probed.difference {
            Some(Difference::Variables(names)) => {
                Some(format!("It works once it has {}, which only the editor passes. {}", list(names), cure(names)))
            }
            Some(Difference::Suspects(names)) => {
                Some(format!("It works in the editor, which also passes {}. {}", list(names), cure(names)))
            }
            Some(Difference::Elsewhere) => Some(
                "It works in the editor, and no variable is the reason: compare `cwd` and the arguments.".to_owned(),
            ),
            None if self.probed.attempts().count() > 1 => None,
            None => {
                let names = self.invocation.withheld.iter().filter(|name| self.visit.output.mentions(name));
                let names: Vec<_> = names.map(|name| self.quote(name)).collect();
                let who = if self.client.runtimes.len() > 1 { "The CLI" } else { runtime.name };
                (!names.is_empty()).then(|| format!("{who} does not pass {}. {}", list(&names), cure(&names)))
            }
        }
    }
}
