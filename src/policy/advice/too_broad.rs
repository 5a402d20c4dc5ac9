//! Entries that admit more than their author meant.

use crate::model::catalog::{self, Fact};
use crate::model::launch::{Family, Step};
use crate::model::{Ecosystem, Launch};
use crate::policy::url::UrlPattern;
use crate::policy::{Entry, Matcher};
use crate::syntax::Text;
use crate::values::path;

const STRANGER: &str = "anything";

pub struct Excess {
    /// Something unintended that the entry admits.
    pub example: String,
    /// It names no particular server. Otherwise it does, and a contrived command can get past it.
    pub is_wide_open: bool,
}

pub fn excess(entry: &Entry) -> Option<Excess> {
    if !entry.text.raw().contains(['*', '/']) {
        return None;
    }
    let written = entry.text.to_string();
    let wide_open = |example| Excess { example, is_wide_open: true };
    match &entry.matcher {
        Matcher::Command(_) if written.contains('*') => {
            let contrived = || contrived_command(&written).map(|example| Excess { example, is_wide_open: false });
            any_command(&written).map(wide_open).or_else(contrived)
        }
        Matcher::Url(pattern) => strangers_host(pattern, &written).map(|host| wide_open(format!("https://{host}/"))),
        Matcher::Package(pattern)
            if pattern.name.literal().is_none() && !is_owned(pattern.ecosystem, pattern.name.prefix()) =>
        {
            Some(wide_open(written.replace('*', STRANGER)))
        }
        _ => None,
    }
}

fn strangers_host(pattern: &UrlPattern, written: &str) -> Option<String> {
    let host = written.split("://").last()?.split(['/', ':']).next()?;
    // `*acme.com` lacks the dot that keeps out `notacme.com`, and `acme.*` has no owner at all.
    let glued =
        host.strip_prefix('*').filter(|rest| rest.starts_with(char::is_alphanumeric) && rest.matches('.').count() == 1);
    let open_ended = host.ends_with(".*").then(|| format!("{}.com", host.replace('*', STRANGER)));
    let any_address = pattern.admits_host("198.51.100.7").then(|| "203.0.113.7".to_owned());
    let candidates = catalog::hosts(Fact::OpenDomain).map(|domain| format!("{STRANGER}.{domain}"));
    candidates
        .chain(glued.map(|rest| format!("not{rest}")))
        .chain(open_ended)
        .chain(any_address)
        .find(|host| pattern.admits_host(host))
}

/// Whether only one owner can publish names that start with `prefix`.
fn is_owned(ecosystem: Ecosystem, prefix: &str) -> bool {
    let is_on_public_registry =
        prefix.split_once('/').is_some_and(|(host, _)| catalog::says_of_host(host, Fact::OpenRegistry));
    ecosystem != Ecosystem::Pypi && prefix.matches('/').count() > usize::from(is_on_public_registry)
}

fn launch_of(line: &str) -> Launch {
    Launch::new(Text::detached(line), Vec::new(), true)
}

/// An example, if a star stands where the program, the package or the script is chosen.
fn any_command(written: &str) -> Option<String> {
    let fixed = written.trim_start_matches('*');
    let program = path::file_name(fixed.split(' ').next().unwrap_or(fixed));
    let is_fragment = fixed.len() < written.len() && !fixed.contains(' ') && program.contains('*');
    if program.is_empty() || program.starts_with('*') || is_fragment {
        return Some(written.replace('*', STRANGER));
    }
    // A star can continue the word before it, or start a new one.
    let fillings = [fixed.replace('*', STRANGER), fixed.replacen('*', &format!(" {STRANGER}"), 1).replace('*', "")];
    let tried = if program.ends_with('*') || fixed.ends_with('*') { &fillings[..] } else { &fillings[..1] };
    tried.iter().find(|line| runs_strangers_code(&launch_of(line))).cloned()
}

fn runs_strangers_code(launch: &Launch) -> bool {
    let is_strangers = |word: &Text| word.raw().starts_with(STRANGER) && !word.raw().contains(path::SEPARATORS);
    let runs_it = |step: &Step| {
        let code = step.flags.iter().filter(|flag| flag.role.runs_its_value()).filter_map(|flag| flag.value.as_ref());
        std::iter::once(&step.program).chain(&step.target).chain(code).any(is_strangers)
    };
    launch.steps.iter().any(runs_it)
        || launch.packages.iter().filter(|package| package.has_plain_name()).any(|package| {
            package
                .written_name
                .raw()
                .split_once(STRANGER)
                .is_some_and(|(prefix, _)| !is_owned(package.ecosystem, prefix))
        })
}

/// An example of how a star beside a fixed program, package or script lets something else in.
fn contrived_command(written: &str) -> Option<String> {
    let filled = |text: &str| text.replace('*', "x");
    let (before, after) = written.split_once('*')?;
    if before.is_empty() {
        return Some(format!("sh -c {STRANGER}; {}", filled(after)));
    }
    let launch = launch_of(&filled(written));
    let target = launch.steps.iter().rfind(|step| step.family != Family::Unknown)?.target.as_ref()?.span().range();
    let insertion = match launch.packages.first().map(|package| package.ecosystem) {
        _ if before.len() < target.start => format!("x {STRANGER}{}", if after.starts_with(' ') { "" } else { " " }),
        Some(Ecosystem::Npm) if before.len() < target.end && before.ends_with('@') => format!("npm:{STRANGER}"),
        Some(Ecosystem::Npm) if before.len() < target.end => format!("x@npm:{STRANGER}"),
        Some(_) if after.is_empty() => "x --any-option".to_owned(),
        None if before.len() == target.start => format!("/tmp/{STRANGER} "),
        None if before.len() < target.end => format!("../tmp/{STRANGER} "),
        _ => return None,
    };
    Some(format!("{before}{insertion}{}", filled(after)))
}
