use crate::lint::machine::{MachineContext, Step};
use crate::lint::{Rule, Sink};
use crate::model::machine::Consent;

pub const RULE: Rule = rule!("server-off").on_machine(Step::Switch, check);

fn check(cx: &MachineContext, out: &mut Sink) {
    let Consent::SwitchedOff { file, cure } = &cx.evidence.consent else { return };
    let name = &cx.server.name;
    out.warning(name, format!("`{name}` is switched off in {file}")).help(format!("To use it, {cure}."));
}
