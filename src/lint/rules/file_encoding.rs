use crate::analysis::Obstacle;
use crate::base::encoding::Encoding;
use crate::lint::{Category, FileContext, Rule, Sink};
use crate::syntax::Span;

pub const RULE: Rule =
    rule!("file-encoding").on_file(check).category(Category::Legibility).explains(&[Obstacle::WrongEncoding]).at_risk();

fn check(cx: &FileContext, out: &mut Sink) {
    let document = &cx.file.document;
    let (text, client) = (&document.source.text, cx.client.name);
    let finding = if cx.file.kind.is_stray() {
        return;
    } else if document.is_utf16() {
        out.error(document.start(), format!("this file is UTF-16, which {client} does not read"))
            .help("Save it as UTF-8. Windows PowerShell's `>` writes UTF-16: use `Set-Content -Encoding utf8` instead.")
    } else if document.encoding == Encoding::Unknown {
        let start = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let span = Span::new(start, text.ceil_char_boundary(start + 1));
        out.error(document.source.at(span), "this file is not UTF-8, so some characters are lost in reading it")
            .label("the first such character")
            .help("Open it in the encoding that it was written in, probably Windows-1252, and save it as UTF-8.")
    } else {
        return;
    };
    finding.about("").rests_on(text.lines().collect::<Vec<_>>());
}
