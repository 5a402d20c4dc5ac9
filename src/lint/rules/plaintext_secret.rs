use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use crate::analysis::Project;
use crate::base::{encoding, error};
use crate::lint::{Category, FileContext, Rule, Sink};
use crate::model::Server;
use crate::secrets::{self, PASSWORD, Secret};
use crate::syntax::Source;
use crate::system;
use crate::values::template;

pub const RULE: Rule =
    rule!("plaintext-secret").on_file(check).on_project(check_env_files).category(Category::Security(8.5));

fn check(cx: &FileContext, out: &mut Sink) {
    let secrets = &cx.file.document.secrets;
    if secrets.is_empty() {
        return;
    }
    let is_shared = cx.project.shares(cx.file);
    for secret in secrets {
        let span = secret.value.span();
        let is_for_all = is_shared && cx.file.shared_env.iter().any(|setting| setting.value.span().overlaps(span));
        if !is_for_all && !cx.file.concerns_mcp(span) {
            continue;
        }
        let server = cx.file.server_at(span);
        let (kind, variable) = (secret.kind, variable_name(secret, server));
        let advice = match is_for_all {
            true => "set it in the shell, or in settings that git ignores".to_owned(),
            false => cx.client.environment_advice(&variable),
        };
        let finding = if is_shared {
            out.error(&secret.value, format!("{kind} is written in a file that git shares"))
                .help(format!("Rotate it: anyone with the repository or its history can read it. Then {advice}."))
        } else {
            out.note(&secret.value, format!("{kind} is stored here in plain text")).help(format!("Instead, {advice}."))
        };
        finding.about(variable).server = server.map(|server| server.name.to_string());
    }
}

/// An env file is the right place for a credential, as long as git does not share it.
fn check_env_files(project: &Project, out: &mut Sink) {
    let (tree, mut seen) = (&project.site.tree, BTreeSet::new());
    for loaded in project.decided().flat_map(|it| project.env_files_of(it.file, it.server)) {
        let Some(path) = loaded.path.filter(|path| seen.insert(path.clone()) && tree.is_shared(path, false)) else {
            continue;
        };
        let bytes = match tree.read(&path) {
            Ok(bytes) => bytes,
            Err(failure) if system::is_absent(&failure) || tree.has_entries(&path) => continue,
            Err(failure) => {
                out.warning(&loaded.at, "this env file could not be searched for credentials")
                    .label(error::reason(&failure))
                    .help("Make it a plain file in the repository, or list it in .gitignore.");
                continue;
            }
        };
        let name = name_beside(loaded.at.source(), &path);
        let source = Source::new(path, name, encoding::decode(&bytes).0.into_owned());
        for secret in secrets::conceal_env_file(&source) {
            out.error(&secret.value, format!("{} is written in an env file that git shares", secret.kind))
                .see(&loaded.at, "a server loads the file")
                .about(variable_name(&secret, None))
                .help(
                    "Rotate it: anyone with the repository or its history can read it. Then list the file in .gitignore, \
                     and take it out of git with `git rm --cached`.",
                );
        }
    }
}

/// `path` as reports give it, worked out from how they give another file.
fn name_beside(other: &Source, path: &Path) -> String {
    let way = pathdiff::diff_paths(path, &other.path).unwrap_or_else(|| path.to_owned());
    let mut parts: Vec<_> = other.name.split('/').map(Cow::Borrowed).collect();
    for step in way.iter().map(OsStr::to_string_lossy) {
        if step != ".." || parts.pop_if(|last| last != "..").is_none() {
            parts.push(step);
        }
    }
    parts.join("/")
}

/// The variable's own name, or one made from the server's and the flag's or header's.
fn variable_name(secret: &Secret, server: Option<&Server>) -> String {
    let given = secret.name.as_ref().filter(|name| !name.holds_secret()).map_or("", |name| name.raw());
    if template::is_name(given) && !given.contains(char::is_lowercase) {
        return given.to_owned();
    }
    let server = server.filter(|server| !server.name.holds_secret()).map_or("", |server| server.name.raw());
    let given = match given.to_lowercase().trim_start_matches(['x', '-']) {
        _ if secret.kind == PASSWORD => "password".to_owned(),
        "" | "authorization" | "bearer" | "args" | "url" | "command" => "token".to_owned(),
        _ => given.trim_start_matches("X-").to_owned(),
    };
    let words = [server, &given].into_iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_uppercase();
    if template::is_name(&name) && name.len() <= 48 { name } else { "MCP_TOKEN".to_owned() }
}
