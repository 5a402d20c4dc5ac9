//! `--lock`: brings `mcpolicy.lock` up to date with what was probed.

use std::collections::BTreeMap;
use std::path::Path;

use crate::analysis::discovery::Workspace;
use crate::base::error::{self, Error};
use crate::base::prose;
use crate::lint::Report;
use crate::model::lock::{LOCK_FILE, Lock};
use crate::model::observed::Survey;
use crate::probe::plan::Plan;
use crate::secrets;

const NAMES_SHOWN: usize = 8;

/// The records of servers that the client no longer has. One that another run adds meanwhile is not among them.
pub fn obsolete_records(workspace: &Workspace, plan: &Plan) -> Result<Vec<String>, Error> {
    let lock = workspace.sites.first().map_or(Ok(None), |site| Lock::read(&site.tree, &site.root));
    let lock = lock.map_err(|failure| Error::new(format!("cannot read {LOCK_FILE}: {}", error::reason(&failure))))?;
    let records = lock.and_then(|mut lock| lock.clients.remove(plan.client.id)).unwrap_or_default();
    Ok(records.into_keys().filter(|name| !plan.defined.contains(name)).collect())
}

/// Returns a sentence that says what was done.
pub fn write(survey: &Survey, obsolete: &[String], folder: &Path, report: &Report) -> Result<String, Error> {
    // The servers in a file that could not be read would seem to be gone.
    if !report.unread.is_empty() {
        return Ok(format!("{LOCK_FILE} was left as it is."));
    }
    let written = Lock::update(folder, |lock| {
        let records = lock.clients.entry(survey.options.client.to_owned()).or_default();
        records.retain(|name, _| !obsolete.contains(name));
        records.extend(survey.records());
    });
    let written =
        written.map_err(|failure| Error::new(format!("cannot write {LOCK_FILE}: {}", error::reason(&failure))))?;
    let Some(lock) = written else {
        return Ok(format!("{LOCK_FILE} was not written: no server of the project's listed any tools."));
    };
    let recorded = prose::count(lock.clients.values().map(BTreeMap::len).sum(), "server");
    Ok(match obsolete {
        [] => format!("{LOCK_FILE} records {recorded}."),
        _ => {
            let gone = prose::quoted(obsolete.iter().map(|name| secrets::without_credentials(name)), NAMES_SHOWN);
            format!("{LOCK_FILE} records {recorded}, and no longer {gone}.")
        }
    })
}
