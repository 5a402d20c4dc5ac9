//! Variables that the launch takes from the user's environment, and that the client does not pass on.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{NAMES_SHOWN, is_filled_in_later};
use crate::base::prose;
use crate::clients::Runtime;
use crate::lint::{Safety, ServerContext, Sink};
use crate::model::flow::{Arrival, Flow};
use crate::model::launch::{Family, Role};
use crate::model::{Launch, Severity};
use crate::secrets;
use crate::syntax::{Text, edit};
use crate::values::template::{self, Form, Variable};

/// Whether anything on the way could read a variable that the entry does not set.
pub fn may_read(launch: &Launch) -> bool {
    !launch.scripts.is_empty()
        || launch.steps.iter().any(|step| step.family == Family::McpRemote || step.has(Role::Env))
}

/// What `docker -e`, a shell or a bridge takes from an environment that this runtime has cut down.
pub fn check(cx: &ServerContext, out: &mut Sink, launch: &Launch, flow: &Flow, runtime: &Runtime) {
    let flags = launch.steps.iter().filter(|step| step.on_host).flat_map(|step| &step.flags);
    let passed = flags.filter(|flag| flag.role == Role::Env).filter_map(|flag| flag.value.clone());
    let read = launch.args.iter().filter(|arg| arg.raw().contains('$')).flat_map(|arg| {
        let is_left_over = |variable: &Variable| {
            matches!(variable.form, Form::Dollar | Form::Braced)
                && !(runtime.expands)(variable.form)
                && secrets::is_credential_name(variable.name)
                && is_filled_in_later(launch, arg, variable)
        };
        let mut names: Vec<_> =
            template::variables(arg.raw()).filter(is_left_over).map(|it| arg.part(it.name)).collect();
        if !names.is_empty() {
            // A script may set a variable in many ways, and each of them has its bare name.
            let rest = template::expand(arg.raw(), |_| Some(" "));
            let bare: HashSet<_> = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
            names.retain(|name| !bare.contains(name.raw()));
        }
        names
    });
    let is_lacking =
        |name: &Text| !runtime.passes_on(name.raw()) && matches!(flow.arrival_on_host(name.raw()), Arrival::Inherited);
    let names: Vec<_> = passed.filter(|name| template::is_name(name.raw())).chain(read).filter(is_lacking).collect();
    // The client may load an env file unasked.
    if names.is_empty() || !cx.project.env_files_of(cx.file, cx.server).is_empty() {
        return;
    }
    let message = |_| {
        let who = cx.client.who(runtime.surfaces);
        format!("{who} does not pass on {}, so the server starts without", prose::list(&names, NAMES_SHOWN))
    };
    let Some(finding) = out.each(Severity::Warning, names.iter().map(|name| (name, "not in `env`")), message) else {
        return;
    };
    let first = names[0].to_string();
    finding.breaks(runtime.surfaces).help(match cx.client.reference(&first) {
        Some(reference) => format!("Add `\"{first}\": \"{reference}\"` to `env`."),
        None => format!("Add `env_vars = [\"{first}\"]`."),
    });
    // An unset variable would arrive as the literal reference.
    let distinct: BTreeSet<_> = names.iter().map(Text::raw).collect();
    let additions: Option<Vec<_>> =
        distinct.iter().map(|name| Some((name.to_string(), cx.client.reference(name)?))).collect();
    let is_showable = names.iter().all(|name| !name.holds_secret());
    let edit = additions.filter(|_| is_showable).and_then(|additions| edit::add_to_env(&cx.server.entry, additions));
    finding.fix(Safety::Unsafe, edit);
}
