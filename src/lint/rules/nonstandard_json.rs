use crate::analysis::Obstacle;
use crate::base::encoding::Encoding;
use crate::clients::Leniency;
use crate::lint::{FileContext, Finding, Rule, Safety, Sink};
use crate::model::Severity;
use crate::syntax::edit::Edit;
use crate::syntax::{Format, Span};

pub const RULE: Rule = rule!("nonstandard-json").on_file(check).explains(&[Obstacle::NonstandardJson]).at_risk();

fn check(cx: &FileContext, out: &mut Sink) {
    let (document, spec) = (&cx.file.document, cx.file.kind.spec);
    if spec.format != Format::Json {
        return;
    }
    let commas = &document.parsed.trailing_commas;
    if let Some(finding) = report(cx, out, spec.tolerates.trailing_commas, "a trailing comma", commas) {
        finding.help("Remove the comma.").fix(Safety::Safe, commas.iter().map(|&comma| Edit::new(comma, "")));
    }
    let first_comment = document.parsed.comments.first().map(|comment| Span { end: comment.start + 2, ..*comment });
    if let Some(finding) = report(cx, out, spec.tolerates.comments, "a comment", first_comment.as_slice()) {
        finding.help(match spec.is_mixed {
            true => "Delete the comment, or move its text to a README.",
            false => "Move the text to a `description` key in the server's entry, or to a README.",
        });
    }
    let mark = (document.encoding == Encoding::Utf8WithBom).then(Span::default);
    if let Some(finding) = report(cx, out, spec.tolerates.bom, "a byte order mark", mark.as_slice()) {
        finding.help("Save the file as UTF-8 without a BOM.");
    }
}

fn report<'o>(
    cx: &FileContext,
    out: &'o mut Sink,
    leniency: Leniency,
    what: &str,
    spans: &[Span],
) -> Option<&'o mut Finding> {
    let client = cx.client.name;
    let (severity, effect) = match leniency {
        Leniency::Accepted => return None,
        Leniency::Untested => (Severity::Note, format!("may not load in every version of {client}")),
        Leniency::Risky => (Severity::Warning, format!("can stop this file from loading in {client}")),
        Leniency::Rejected if cx.file.kind.spec.is_vital => (Severity::Error, format!("stops {client} from starting")),
        Leniency::Rejected => (Severity::Error, format!("stops this file from loading in {client}")),
    };
    let places = spans.iter().map(|&span| (cx.file.source().at(span), ""));
    Some(out.each(severity, places, |_| format!("{what} is not standard JSON, and {effect}"))?.about(what))
}
