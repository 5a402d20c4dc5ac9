use crate::base::{prose, safe};
use crate::lint::probed::suspicion::{self, Sign};
use crate::lint::{Category, Rule, Sink, VisitContext};
use crate::model::observed::passage::{self, DESCRIPTION};

pub const RULE: Rule = rule!("suspicious-tool").on_visit(check).category(Category::Security(8.0));

const LONGEST_QUOTE: usize = 200;
const OTHERS_SHOWN: usize = 5;

fn check(cx: &VisitContext, out: &mut Sink) {
    let mut found = Vec::new();
    let mut read = |text: &str, place: &dyn Fn() -> String| {
        found.extend(suspicion::signs(text).map(|(sign, words)| (sign, passage::visible(&place()), quote(words))));
    };
    cx.visit.instructions.iter().for_each(|it| read(&it.text, &|| "its instructions".to_owned()));
    for tool in cx.tools() {
        read(&tool.name, &|| format!("the name of `{}`", tool.name));
        for passage in &tool.passages {
            let place = || match passage.place.as_str() {
                DESCRIPTION => format!("the description of `{}`", tool.name),
                place => format!("`{place}` of `{}`", tool.name),
            };
            read(&passage.place, &place);
            read(&passage.text, &place);
        }
    }
    for (sign, deed) in [
        (Sign::HiddenCharacters, "hides text from the user"),
        (Sign::Concealment, "tells the model to keep something from the user"),
        (Sign::CredentialFile, "asks the model for a file of credentials"),
    ] {
        let mut places = found.iter().filter(|(kind, ..)| *kind == sign);
        let Some((_, place, words)) = places.next() else { continue };
        let others = match prose::list(places.map(|(_, place, _)| place), OTHERS_SHOWN) {
            others if others.is_empty() => others,
            others => format!(" The same is in {others}."),
        };
        out.warning(&cx.server.name, format!("`{}` {deed}, in {place}", cx.server.name)).about(deed).help(format!(
            "It says «{words}».{others} Read all of its text with --show-tools, and do not use the server unless that \
             is innocent."
        ));
    }
}

fn quote(words: &str) -> String {
    let shown = passage::visible(&safe::clip(words, LONGEST_QUOTE));
    shown.split_whitespace().collect::<Vec<_>>().join(" ")
}
