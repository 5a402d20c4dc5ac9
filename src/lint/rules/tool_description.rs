use crate::base::prose;
use crate::lint::{Rule, Sink, VisitContext};

pub const RULE: Rule = rule!("tool-description").on_visit(check);

fn check(cx: &VisitContext, out: &mut Sink) {
    let is_blank = |description: Option<&str>| description.is_none_or(|text| text.trim().is_empty());
    let bare =
        cx.tools().iter().filter(|tool| tool.flaw.is_none() && is_blank(tool.definition["description"].as_str()));
    let names = prose::quoted(bare.map(|tool| &tool.name), 5);
    if !names.is_empty() {
        out.note(&cx.server.name, format!("`{}` gives no description for {names}", cx.server.name))
            .help("The model chooses a tool by its description, and tends to pass over one that has none.");
    }
}
