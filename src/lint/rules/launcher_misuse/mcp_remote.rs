//! `mcp-remote`, which reads its arguments by position, and ignores what it does not know.

use crate::lint::Sink;
use crate::model::Endpoint;
use crate::model::launch::Step;
use crate::syntax::Text;
use crate::values::template;

pub fn check(out: &mut Sink, step: &Step) {
    let mut others = Vec::new();
    let mut words = step.args.iter();
    while let Some(word) = words.next() {
        if *word == *"--header" {
            words.next().into_iter().for_each(|header| header_value(out, header));
        } else if matches!(word.raw(), "-H" | "--headers") || word.raw().starts_with("--header=") {
            out.warning(word, "`mcp-remote` ignores this, so the header is not sent")
                .help("Write `--header` as one argument, and `Name: value` as the next.");
        } else {
            others.push(word);
        }
    }
    let Some(url) = others.iter().find(|word| word.raw().contains("://")) else {
        if let Some(address) = others.first().filter(|word| is_bare_address(word.raw())) {
            out.error(*address, "`mcp-remote` needs a whole URL, and this one has no scheme")
                .help("Start it with `https://`, or `http://` for localhost.");
        }
        return;
    };
    if others[0].raw().starts_with('-') && !others[0].raw().contains(' ') {
        out.warning(others[0], format!("`mcp-remote` takes `{}` for its URL", others[0]))
            .help("Put the URL first, and the options after it.");
    }
    let is_refused =
        |to: Endpoint| to.scheme == "http" && !to.has_open_authority && !matches!(&*to.host, "localhost" | "127.0.0.1");
    if Endpoint::of_template(url.raw()).is_some_and(is_refused) && !others.iter().any(|word| **word == *"--allow-http")
    {
        out.warning(*url, "`mcp-remote` refuses plain HTTP to any host but localhost")
            .help("Use HTTPS. On a network that you trust, add `--allow-http`.");
    }
}

fn is_bare_address(word: &str) -> bool {
    let host = word.split(['/', ':']).next().unwrap_or(word);
    let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    host == "localhost" || (is_plain && host.contains('.') && !host.starts_with(['-', '.']))
}

fn header_value(out: &mut Sink, header: &Text) {
    let blanked = template::blanked(header.raw());
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let is_valid = blanked.split_once(':').is_some_and(|(name, _)| is_name(name));
    if !is_valid && template::leading(header.raw()).is_none() {
        out.warning(header, "`mcp-remote` ignores a header of this form")
            .help("Write `Name: value`, with no quotes around it.");
    }
}
