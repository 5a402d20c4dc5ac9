use crate::lint::machine::{HistoryContext, Step};
use crate::lint::{Rule, Sink};
use crate::model::Severity;
use crate::model::machine::{Attempt, Ending};
use crate::model::signature::{self, Diagnosis, Role};

pub const RULE: Rule = rule!("logged-failure").on_history(Step::Connection, check);

const LINES_QUOTED: usize = 4;
const RETRY: &str = "Then turn the server off and on in Cursor's MCP settings.";

fn check(cx: &HistoryContext, out: &mut Sink) {
    let Some(Attempt { log, time, ending, words, is_outdated }) = &cx.history.attempt else { return };
    let diagnosis = signature::diagnose(words).filter(|_| *ending == Ending::Failed);
    let (outcome, cure) = match (ending, &diagnosis) {
        (Ending::Open | Ending::Connected { .. }, _) => return,
        (Ending::NeedsSignIn, _) => {
            ("stopped for a sign-in".to_owned(), "Sign in to it in Cursor's MCP settings.".to_owned())
        }
        (Ending::Empty, _) => (
            "connected, and found no tools".to_owned(),
            format!("Check the server's arguments and credentials: many offer nothing without them. {RETRY}"),
        ),
        (Ending::Failed, Some(Diagnosis { meaning, cure, .. })) => {
            (format!("failed: {meaning}"), format!("{cure} {RETRY}"))
        }
        (Ending::Failed, None) => {
            ("failed".to_owned(), format!("`mcpolicy probe` tries again, and may say why. {RETRY}"))
        }
    };
    let quoted = telling(words, diagnosis.as_ref());
    let quote = (!quoted.is_empty()).then(|| format!("«{}»", quoted.join(" | ")));
    let edited = is_outdated.then(|| "The file has changed since, so this may be cured already.".to_owned());
    let help: Vec<_> = quote.into_iter().chain(edited).chain([cure, format!("The log is {log}")]).collect();
    let severity = if *is_outdated { Severity::Warning } else { Severity::Error };
    out.report(severity, cx.name, format!("the last attempt, at {time}, {outcome}")).help(help.join(" "));
}

/// The line that gives the cause away, or else the last few that are no part of a stack trace.
fn telling<'w>(words: &'w [String], diagnosis: Option<&Diagnosis<'w>>) -> Vec<&'w str> {
    if let Some(diagnosis) = diagnosis.filter(|diagnosis| diagnosis.role != Role::Follows) {
        return vec![diagnosis.line];
    }
    let is_prose = |line: &&str| !line.starts_with("at ") && line.contains(char::is_alphabetic);
    let mut lines: Vec<_> = words.iter().map(String::as_str).filter(is_prose).collect();
    lines.dedup();
    let last = lines.len().saturating_sub(LINES_QUOTED);
    // Node.js prints an error's fields after it, which pushes the line that matters out of the last few.
    let cause = lines[..last].iter().rfind(|line| line.contains("Error:"));
    cause.into_iter().chain(&lines[last..]).copied().collect()
}
