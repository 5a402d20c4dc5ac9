//! Quick fixes, and the action that makes every safe fix. Both go through the loop that `check --fix` uses.

use serde_json::{Value, json};
use similar::Algorithm;

use super::diagnostics::Renderer;
use super::protocol::TextEdit;
use super::query::Query;
use crate::base::{Error, error, safe};
use crate::lint::{Finding, Report, Safety, fix};
use crate::syntax::Span;
use crate::syntax::edit::Edit;
use crate::system::{Buffers, System};

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.mcpolicy";
/// Each one costs a check of the project, and a selection can cover thousands.
const MOST_QUICK_FIXES: usize = 20;

pub fn offer(query: &Query) -> Option<Value> {
    let context = &query.params.context;
    let mut report = check(query, None)?;
    // A link from another project may let a second client read this file, and a fix for one could break the other.
    let has_fixes = report.findings.iter().any(|finding| finding.fix.is_some());
    if !has_fixes || query.session.load(None, None).workspace.has_two_readers(query.path) {
        return None;
    }
    let mut actions = Vec::new();
    // An editor asks for actions whenever its caret moves, and shows this kind only on request.
    if context.names(FIX_ALL).unwrap_or(!context.is_automatic()) {
        actions.extend(fix_all(query, &report));
    }
    if context.names(QUICK_FIX).unwrap_or(true) {
        let selection = query.document.lines().span(query.params.range);
        let is_selected = |span: Span| span.start <= selection.end && selection.start <= span.end;
        let fixes = report.findings.iter_mut().enumerate().filter_map(|(index, finding)| {
            Some((index, finding.fix.take().filter(|_| finding.faulty_spans().any(is_selected))?))
        });
        for (index, fix) in fixes.collect::<Vec<_>>().into_iter().take(MOST_QUICK_FIXES) {
            report.findings[index].fix = Some(fix);
            actions.extend(quick_fix(query, &report, &report.findings[index]));
            report.findings[index].fix = None;
        }
    }
    Some(actions.into())
}

/// The check with this text for the file, or else the editor's. Findings in other files lose their fixes.
fn check(query: &Query, text: Option<&str>) -> Option<Report> {
    let mut loaded = query.session.load_around(query.path, text);
    // Without its policy, nothing says which servers a fix must not start.
    if !loaded.unusable.is_empty() {
        return None;
    }
    // A user's file is fixed only when it is named.
    loaded.workspace.named.push(query.path.to_owned());
    let mut report = loaded.report();
    report.findings.iter_mut().filter(|it| it.at.source.path != query.path).for_each(|finding| finding.fix = None);
    Some(report)
}

fn recheck(query: &Query, trial: &Buffers) -> Result<Report, Error> {
    let system = System { buffers: trial.clone(), ..query.session.disk.clone() };
    let text = system.read(query.path).map_err(|failure| Error::new(error::reason(&failure)))?;
    check(query, Some(&String::from_utf8_lossy(&text))).ok_or_else(|| Error::new("the policy cannot be used"))
}

fn fix_all(query: &Query, report: &Report) -> Option<Value> {
    let rewrite = fix::plan(report, false, |trial| recheck(query, trial)).ok()?.rewrites.pop()?;
    let edit = workspace_edit(query, &difference(&query.document.text, &rewrite.text));
    Some(json!({ "title": "Make all of mcpolicy's safe fixes", "kind": FIX_ALL, "edit": edit }))
}

/// `finding` is the only one in `report` that has a fix.
fn quick_fix(query: &Query, report: &Report, finding: &Finding) -> Option<Value> {
    let is_safe = finding.fix.as_ref()?.safety == Safety::Safe;
    let only_this = |trial: &Buffers| {
        let mut after = recheck(query, trial)?;
        after.findings.iter_mut().for_each(|finding| finding.fix = None);
        Ok(after)
    };
    let rewrite = fix::plan(report, !query.params.context.is_automatic(), only_this).ok()?.rewrites.pop()?;
    let caveat = if is_safe { "" } else { " (may change behaviour)" };
    Some(json!({
        "title": format!("{}{caveat}", safe::line(&finding.fix_title()?)),
        "kind": QUICK_FIX,
        "isPreferred": is_safe,
        "diagnostics": [Renderer::new(query.session).diagnostic(finding)],
        "edit": workspace_edit(query, &difference(&query.document.text, &rewrite.text)),
    }))
}

/// With the version, an editor refuses the edit if the text has changed meanwhile.
fn workspace_edit(query: &Query, edits: &[Edit]) -> Value {
    let (document, lines) = (query.document, query.document.lines());
    let edits: Vec<_> =
        edits.iter().map(|edit| TextEdit { range: lines.range(edit.span), new_text: edit.text.clone() }).collect();
    if query.session.abilities.checks_versions {
        let versioned = json!({ "uri": document.uri, "version": document.version });
        json!({ "documentChanges": [{ "textDocument": versioned, "edits": edits }] })
    } else {
        json!({ "changes": { &document.uri: edits } })
    }
}

/// Edits of a few words each, which leave the caret where it is and repeat no secret from the same line.
fn difference(old: &str, new: &str) -> Vec<Edit> {
    // No position lies between the two characters of a CRLF.
    let ends_word = |character: char| !character.is_alphanumeric() && character != '\r';
    let [old, new] = [old, new].map(|text| text.split_inclusive(ends_word).collect::<Vec<_>>());
    let (mut edits, mut start) = (Vec::new(), 0);
    for step in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (before, after) = (&old[step.old_range()], &new[step.new_range()]);
        let end = start + before.iter().map(|word| word.len()).sum::<usize>();
        if before != after {
            edits.push(Edit::new(Span::new(start, end), after.concat()));
        }
        start = end;
    }
    edits
}
