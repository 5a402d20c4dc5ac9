use super::{FileContext, Rule, Sink};

pub const RULE: Rule = rule!("invalid-syntax").on_file(check).binding().at_risk();

fn check(cx: &FileContext, out: &mut Sink) {
    let document = &cx.file.document;
    let Some(fault) = document.parsed.fault.as_ref().filter(|_| !cx.file.kind.is_stray()) else { return };
    if super::file_encoding::is_utf16_without_mark(document) {
        return;
    }
    out.error(document.source.at(fault.span), fault.cause.clone())
        .help(format!("{} Values are masked until the file parses.", fault.cure))
        .about("")
        // Any change could start a server from a file that is only partly understood.
        .rests_on(document.source.text.lines().collect::<Vec<_>>());
}
