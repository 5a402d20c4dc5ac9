//! Gemini CLI has one file of switches, and starts no server at all in a folder that it does not trust.

use std::path::Path;

use super::Question;
use crate::machine::host::Host;
use crate::model::machine::{Consent, Lack};
use crate::syntax::{Format, Member, Node};

pub fn consent(question: &Question) -> Consent {
    let host = question.host;
    let folder = host.folder_from("GEMINI_CLI_HOME", "").join(".gemini");
    let read = |name| host.settings(&folder.join(name), Format::Json);
    let (switches, trust) = (read("mcp-server-enablement.json"), read("trustedFolders.json"));
    let switch = switches.root().and_then(|root| root.get(&question.server.name.raw().to_lowercase())?.get("enabled"));
    if let Some(off) = switch.filter(|enabled| enabled.is(false)) {
        // `gemini mcp enable` was seen to answer that there is no such server.
        return question.switched_off(&off.at.source.path, "take its name out of that file");
    } else if !folder.is_dir() || switches.is_unknown() || trust.is_unknown() {
        return Consent::Unknown;
    }
    let settings = read("settings.json");
    let asks = settings.root().and_then(|root| root.get("security")?.get("folderTrust")?.get("enabled"));
    let is_waived = asks.is_some_and(|asks| asks.is(false))
        || std::env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true");
    if is_waived || trust.root().is_some_and(|rules| is_trusted(host, rules)) {
        return Consent::Given;
    }
    Consent::Lacking { lack: Lack::UntrustedFolder, cure: "run `gemini` in this project, and trust the folder".into() }
}

/// The rule with the longest path decides.
fn is_trusted(host: &Host, rules: &Node) -> bool {
    let is = |rule: &Member, level: &str| rule.value.text().is_some_and(|text| *text == *level);
    let folded = |path: &str| if cfg!(windows) { path.to_lowercase() } else { path.to_owned() };
    let project = folded(&host.folder.to_string_lossy());
    let applies = |rule: &&Member| {
        let path = folded(rule.key.raw());
        let covered = if is(rule, "TRUST_PARENT") { Path::new(&path).parent() } else { Some(Path::new(&path)) };
        covered.is_some_and(|covered| Path::new(&project).starts_with(covered))
    };
    let nearest = rules.members().iter().filter(applies).max_by_key(|rule| rule.key.raw().len());
    nearest.is_some_and(|rule| !is(rule, "DO_NOT_TRUST"))
}
