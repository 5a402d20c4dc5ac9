use crate::analysis::Obstacle;
use crate::base::encoding::Encoding;
use crate::lint::{Category, FileContext, Rule, Sink};

pub const RULE: Rule =
    rule!("invalid-syntax").on_file(check).category(Category::Legibility).explains(&[Obstacle::BrokenSyntax]);

fn check(cx: &FileContext, out: &mut Sink) {
    let document = &cx.file.document;
    if document.root().is_none() && !document.is_broken() && cx.client.refuses_empty(cx.file.kind.spec) {
        out.error(document.start(), format!("this file is empty, which stops {} from starting", cx.client.name))
            .help("Write `{}` in it, or delete it.")
            .about("");
    }
    let Some(fault) = document.parsed.fault.as_ref().filter(|_| !cx.file.kind.is_stray()) else { return };
    // Without its byte order mark, UTF-16 was not decoded, and `file-encoding` has the real cause.
    if document.is_utf16() && document.encoding != Encoding::Utf16 {
        return;
    }
    out.error(document.source.at(fault.span), fault.cause.clone())
        .help(format!("{} Values are masked until the file parses.", fault.cure))
        .about("")
        // Any change could start a server from a file that is only partly understood.
        .rests_on(document.source.text.lines().collect::<Vec<_>>());
}
