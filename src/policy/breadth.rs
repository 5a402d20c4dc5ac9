//! Entries that admit too much, or nothing at all.

use super::{Entry, Matcher};
use crate::model::{Ecosystem, Launch, path, template};
use crate::syntax::Text;

/// Domains under which anyone can get a host.
const OPEN_DOMAINS: &[&str] = &[
    "com", "net", "org", "io", "dev", "app", "ai", "co.uk", "vercel.app", "netlify.app", "workers.dev", "pages.dev",
    "herokuapp.com", "onrender.com", "fly.dev", "run.app", "up.railway.app", "azurewebsites.net", "amazonaws.com",
    "ngrok.io", "ngrok.app", "ngrok-free.app", "trycloudflare.com", "github.io",
];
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
    let wide_open = |example| Some(Excess { example, is_wide_open: true });
    match &entry.matcher {
        Matcher::Command(_) => of_command(&written),
        Matcher::Url(pattern) => {
            let strangers = OPEN_DOMAINS.iter().map(|domain| format!("{STRANGER}.{domain}"));
            // `*acme.com` lacks the dot that keeps out `notacme.com`.
            let host = written.split("://").last()?.split(['/', ':']).next()?;
            let glued = host
                .strip_prefix('*')
                .filter(|rest| rest.starts_with(char::is_alphanumeric) && rest.matches('.').count() == 1);
            let open_tail = host.ends_with(".*").then(|| format!("{}.com", host.replace('*', STRANGER)));
            let mut hosts = strangers
                .chain(glued.map(|rest| format!("not{rest}")))
                .chain(open_tail)
                .chain(["203.0.113.7".to_owned()]);
            let is_single_network = |host: &str| host.starts_with("203.") && !pattern.admits_host("198.51.100.7");
            wide_open(format!("https://{}/", hosts.find(|host| pattern.admits_host(host) && !is_single_network(host))?))
        }
        Matcher::Package(pattern)
            if pattern.name.literal().is_none() && !is_owned(pattern.ecosystem, pattern.name.prefix()) =>
        {
            wide_open(written.replace('*', STRANGER))
        }
        Matcher::Package(_) => None,
    }
}

/// Whether only one owner can publish names that start with `prefix`.
fn is_owned(ecosystem: Ecosystem, prefix: &str) -> bool {
    let has_registry = ecosystem == Ecosystem::Oci && prefix.split('/').next().is_some_and(|first| first.contains('.'));
    let is_public_registry =
        ["ghcr.io/", "quay.io/", "gcr.io/", "public.ecr.aws/"].iter().any(|r| prefix.starts_with(r));
    ecosystem != Ecosystem::Pypi && prefix.matches('/').count() > usize::from(has_registry && is_public_registry)
}

fn of_command(written: &str) -> Option<Excess> {
    let fixed = written.trim_start_matches('*');
    let has_leading_star = fixed.len() < written.len();
    let filled = fixed.replace('*', STRANGER);
    let excess = |example, is_wide_open| Some(Excess { example, is_wide_open });
    let behind_shell = || format!("sh -c {STRANGER}; {}", filled.trim_start());
    let program = path::file_name(fixed.split(' ').next().unwrap_or(fixed));
    if !written.contains('*') {
        return None;
    } else if program.is_empty()
        || program.starts_with('*')
        || (has_leading_star && program.contains('*') && !fixed.contains(' '))
    {
        return excess(
            if has_leading_star { behind_shell().trim_end_matches([';', ' ']).to_owned() } else { filled },
            true,
        );
    }
    let launch = Launch::new(Text::detached(&fixed.replace("* ", " ").replace('*', STRANGER)), Vec::new(), true);
    let exact = Launch::new(Text::detached(&filled), Vec::new(), true);
    let is_open = |launch: &Launch| {
        let open_package = launch.packages.iter().any(|package| {
            package
                .written_name
                .raw()
                .split_once(STRANGER)
                .is_some_and(|(prefix, _)| !is_owned(package.ecosystem, prefix))
        });
        let open_step = launch.steps.iter().any(|step| {
            let is_bare_star = |word: &Text| word.raw().starts_with(STRANGER) && !word.raw().contains(path::SEPARATORS);
            let takes_code = step
                .flags
                .iter()
                .any(|flag| flag.role.runs_its_value() && flag.value.as_ref().is_some_and(is_bare_star));
            let is_unfinished = !step.launcher.is_empty()
                && step.target.is_none()
                && step.args.last().is_some_and(|last| last.raw().ends_with(STRANGER))
                && !step.flags.iter().any(|flag| flag.role.runs_its_value());
            is_bare_star(&step.program) || takes_code || is_unfinished || step.target.as_ref().is_some_and(is_bare_star)
        });
        open_package || open_step
    };
    let is_launcher_then_star = fixed.strip_suffix('*').is_some_and(|program| {
        Launch::new(Text::detached(program), Vec::new(), true)
            .steps
            .last()
            .is_some_and(|step| !step.launcher.is_empty() && step.args.is_empty())
    });
    if is_open(&exact) || is_open(&launch) || is_launcher_then_star {
        return excess(
            if is_launcher_then_star && !fixed.ends_with(" *") {
                fixed.replace('*', &format!(" {STRANGER}"))
            } else {
                filled
            },
            true,
        );
    }
    if has_leading_star {
        return excess(behind_shell(), false);
    }
    let first_star = fixed.find('*')?;
    let (before, after) = (&fixed[..first_star], fixed[first_star + 1..].replace('*', "x"));
    let step = exact.steps.iter().rfind(|step| !step.launcher.is_empty())?;
    let target = step.target.as_ref()?;
    let example = match exact.packages.first() {
        Some(package) if package.ecosystem == Ecosystem::Npm && package.spec.raw().contains(STRANGER) => {
            format!("{before}{}npm:{STRANGER}{after}", if before.ends_with('@') { "" } else { "x@" })
        }
        Some(package) if first_star < package.spec.span().start as usize => {
            format!("{before}x {STRANGER} {}", after.trim_start())
        }
        Some(_) => format!("{before}{}--any-option{after}", if before.ends_with(' ') { "" } else { "1 " }),
        None if target.raw().contains(STRANGER) => format!("{before}/tmp/{STRANGER} {after}"),
        None => return None,
    };
    excess(example, false)
}

pub struct Dead {
    pub cause: &'static str,
    pub instead: Option<String>,
}

/// Why an allow entry can match nothing.
pub fn deadness(entry: &Entry) -> Option<Dead> {
    let (raw, written) = (entry.text.raw(), || entry.text.to_string());
    let dead = |cause, instead: String| Some(Dead { cause, instead: Some(instead) });
    let is_filled_in = |variable: &template::Variable| crate::clients::CURSOR.expands(variable.form);
    if entry.kind().is_some() && template::variables(raw).any(|variable| is_filled_in(&variable)) {
        let instead = template::expand(&written(), |variable| is_filled_in(variable).then_some("*"));
        return dead(
            "Cursor fills in a server's variables before it compares, and leaves the entry's as they are",
            instead,
        );
    }
    if raw.starts_with('^')
        || raw.ends_with('$')
        || raw.contains("\\.") && !raw.contains(":\\")
        || raw.ends_with("/.*")
        || raw.ends_with(" .*")
        || raw.ends_with("@.*")
    {
        let instead = written().trim_matches(['^', '$']).replace("\\.", ".").replace(".*", "*");
        return dead("entries are not regular expressions: only `*` is special", instead);
    }
    match &entry.matcher {
        Matcher::Command(_) if raw.starts_with("http://") || raw.starts_with("https://") => {
            Some(Dead { cause: "a URL needs a `url` entry, and this is a `command` entry", instead: None })
        }
        Matcher::Command(_) if raw.contains(['\u{a0}', '\t', '“', '”', '–', '—']) => {
            let plain =
                written().replace(['\u{a0}', '\t'], " ").replace(['“', '”'], "").replace('–', "-").replace('—', "--");
            dead("it holds a tab, a no-break space, a curly quote or a long dash", plain)
        }
        Matcher::Url(pattern) if !pattern.can_match() => match written().split_once("://") {
            Some(_) => Some(Dead { cause: "a URL with a user name or password matches no entry", instead: None }),
            None if raw.contains(' ') => {
                Some(Dead { cause: "a command needs a `command` entry, and this is a `url` entry", instead: None })
            }
            None if raw.contains(['/', ':']) => {
                let path = if raw.contains('/') { "" } else { "/*" };
                let scheme = if raw.starts_with("localhost") || raw.starts_with("127.") { "http" } else { "https" };
                dead(
                    "an entry with a path or a port needs a scheme",
                    format!("{scheme}://{}{path}", written().trim_start_matches(['*', '.'])),
                )
            }
            None => dead(
                "without a scheme, the only wildcard is a leading `*.`",
                written().trim_matches(['*', '.']).to_owned(),
            ),
        },
        _ => None,
    }
}
